/* A 16-bit floating-point type and its pair, with their conversions.
 *
 * hip_fp16.h and hip_bf16.h each include this and narrow_functions.h once, having defined:
 *   __CLR_ONE, __CLR_TWO          the types
 *   __CLR_ONE_RAW, __CLR_TWO_RAW  their plain structs
 *   __CLR_FORMAT                  the format, from narrow_rounding.h
 *   __CLR_NAME(before, after)     a name with "half" or "bfloat16" in the middle
 *   __CLR_IMPLICIT                whether numbers convert without a call
 *   __CLR_NATIVE_PAIR             if the compiler computes with pairs, its type for them */

struct __CLR_ONE {
    __CLR_ONE() = default;
    __CLR_ANYWHERE constexpr __CLR_ONE(const __CLR_ONE_RAW& raw) : __x(raw.x) {}
    __CLR_ANYWHERE operator __CLR_ONE_RAW() const { return __clr::bits_as<__CLR_ONE_RAW>(__x); }
    __CLR_ANYWHERE operator __CLR_ONE_RAW() const volatile { return __clr::bits_as<__CLR_ONE_RAW>(__x); }

#if __CLR_IMPLICIT
    /* A class that converts both to a float and to this type takes the direct way. */
    __CLR_YIELDING __CLR_ANYWHERE __CLR_ONE(float x) : __x(__CLR_FORMAT::narrow(x)) {}
    __CLR_YIELDING __CLR_ANYWHERE __CLR_ONE(double x) : __CLR_ONE(__clr::odd_float(x)) {}
    template <typename T, __clr::if_same<T, long double> = 0> __CLR_ANYWHERE __CLR_ONE(T x) : __CLR_ONE(__clr::odd_float(x)) {}
    template <typename T, __clr::if_integer<T> = 0> __CLR_ANYWHERE __CLR_ONE(T x) : __CLR_ONE(__clr::odd_float(x)) {}
#ifdef __HIP__
    __CLR_YIELDING __CLR_ANYWHERE __CLR_ONE(_Float16 x) : __CLR_ONE(float(x)) {}
    template <typename T, __clr::if_same<T, __bf16> = 0> __CLR_ANYWHERE __CLR_ONE(T x) : __CLR_ONE(float(x)) {}
#endif
    __CLR_ANYWHERE operator float() const { return __CLR_FORMAT::widen(__x); }
    __CLR_ANYWHERE operator float() const volatile { return __CLR_FORMAT::widen(__x); }
#endif

    /* Old reductions go through volatile shared memory. Being templates, these leave the type trivial. */
    template <typename = void> __CLR_ANYWHERE __CLR_ONE(const volatile __CLR_ONE& other) : __x(other.__x) {}
    template <typename = void> __CLR_ANYWHERE void operator=(__CLR_ONE other) volatile { __x = other.__x; }
    template <typename T, __clr::if_same<T&, volatile __CLR_ONE_RAW&> = 0> __CLR_ANYWHERE __CLR_ONE(T&& raw) : __x(raw.x) {}

    unsigned short __x;
};

struct alignas(4) __CLR_TWO {
    __CLR_TWO() = default;
    __CLR_ANYWHERE constexpr __CLR_TWO(const __CLR_ONE& low, const __CLR_ONE& high) : x(low), y(high) {}
    __CLR_ANYWHERE __CLR_TWO(const __CLR_TWO_RAW& raw) { __builtin_memcpy((void*)this, &raw, sizeof raw); }
    __CLR_ANYWHERE operator __CLR_TWO_RAW() const { return __clr::bits_as<__CLR_TWO_RAW>(*this); }

#ifdef __CLR_NATIVE_PAIR
    __CLR_ANYWHERE __CLR_TWO(__CLR_NATIVE_PAIR pair) : data(pair) {}
    __CLR_ANYWHERE operator __CLR_NATIVE_PAIR() const { return data; }

    __extension__ union {
        struct { __CLR_ONE x, y; };
        __CLR_NATIVE_PAIR data;
    };
#else
    __CLR_ANYWHERE operator float2() const { return {__CLR_FORMAT::widen(x.__x), __CLR_FORMAT::widen(y.__x)}; }

    __CLR_ONE x, y;
#endif
};

__CLR_ANYWHERE unsigned short __CLR_NAME(__, _as_ushort)(__CLR_ONE x) { return x.__x; }
__CLR_ANYWHERE short __CLR_NAME(__, _as_short)(__CLR_ONE x) { return short(x.__x); }
__CLR_ANYWHERE __CLR_ONE __CLR_NAME(__ushort_as_, )(unsigned short bits) { return __clr::bits_as<__CLR_ONE_RAW>(bits); }
__CLR_ANYWHERE __CLR_ONE __CLR_NAME(__short_as_, )(short bits) { return __clr::bits_as<__CLR_ONE_RAW>(bits); }

#define __CLR_FROM_BITS __CLR_NAME(__ushort_as_, )
#define __CLR_WIDEN __CLR_NAME(__, 2float)
#define __CLR_NARROW __CLR_NAME(__float2, )

__CLR_ANYWHERE float __CLR_WIDEN(__CLR_ONE x) { return __CLR_FORMAT::widen(x.__x); }
__CLR_ANYWHERE __CLR_ONE __CLR_NARROW(float x) { return __CLR_FROM_BITS(__CLR_FORMAT::narrow(x)); }
__CLR_YIELDING __CLR_ANYWHERE __CLR_ONE __CLR_NAME(__double2, )(double x) { return __CLR_NARROW(__clr::odd_float(x)); }

#define __CLR_FROM(name, T, mode)                                                                        \
    __CLR_YIELDING __CLR_ANYWHERE __CLR_ONE __CLR_NAME(__##name##2, _##mode)(T x) {                      \
        return __CLR_FROM_BITS(__clr::narrow<__CLR_FORMAT>(__clr::odd_float(x), __clr::Rounding::mode)); \
    }
#define __CLR_INTEGER(name, T, mode, whole)                                         \
    __CLR_FROM(name, T, mode)                                                       \
    __CLR_YIELDING __CLR_ANYWHERE T __CLR_NAME(__, 2##name##_##mode)(__CLR_ONE x) { \
        return __clr_saturate<T>(__builtin_##whole(__CLR_WIDEN(x)));                \
    }
#define __CLR_MODE(mode, whole)                        \
    __CLR_FROM(float, float, mode)                     \
    __CLR_INTEGER(short, short, mode, whole)           \
    __CLR_INTEGER(ushort, unsigned short, mode, whole) \
    __CLR_INTEGER(int, int, mode, whole)               \
    __CLR_INTEGER(uint, unsigned, mode, whole)         \
    __CLR_INTEGER(ll, long long, mode, whole)          \
    __CLR_INTEGER(ull, unsigned long long, mode, whole)

__CLR_MODE(rn, rintf) __CLR_MODE(rz, truncf) __CLR_MODE(ru, ceilf) __CLR_MODE(rd, floorf)

#undef __CLR_MODE
#undef __CLR_INTEGER
#undef __CLR_FROM

__CLR_ANYWHERE __CLR_TWO __CLR_NAME(__halves2, 2)(__CLR_ONE low, __CLR_ONE high) { return {low, high}; }
__CLR_YIELDING __CLR_ANYWHERE __CLR_TWO __CLR_NAME(make_, 2)(__CLR_ONE low, __CLR_ONE high) { return {low, high}; }
__CLR_YIELDING __CLR_ANYWHERE __CLR_TWO __CLR_NAME(__floats2, 2_rn)(float low, float high) {
    return {__CLR_NARROW(low), __CLR_NARROW(high)};
}
__CLR_YIELDING __CLR_ANYWHERE __CLR_TWO __CLR_NAME(__float2, 2_rn)(float x) { return {__CLR_NARROW(x), __CLR_NARROW(x)}; }
__CLR_ANYWHERE __CLR_TWO __CLR_NAME(__float22, 2_rn)(float2 a) { return {__CLR_NARROW(a.x), __CLR_NARROW(a.y)}; }
__CLR_ANYWHERE float2 __CLR_NAME(__, 22float2)(__CLR_TWO a) { return {__CLR_WIDEN(a.x), __CLR_WIDEN(a.y)}; }

__CLR_ANYWHERE float __low2float(__CLR_TWO a) { return __CLR_WIDEN(a.x); }
__CLR_ANYWHERE float __high2float(__CLR_TWO a) { return __CLR_WIDEN(a.y); }
__CLR_ANYWHERE __CLR_ONE __CLR_NAME(__low2, )(__CLR_TWO a) { return a.x; }
__CLR_ANYWHERE __CLR_ONE __CLR_NAME(__high2, )(__CLR_TWO a) { return a.y; }
__CLR_ANYWHERE __CLR_TWO __CLR_NAME(__low2, 2)(__CLR_TWO a) { return {a.x, a.x}; }
__CLR_ANYWHERE __CLR_TWO __CLR_NAME(__high2, 2)(__CLR_TWO a) { return {a.y, a.y}; }
__CLR_ANYWHERE __CLR_TWO __CLR_NAME(__lows2, 2)(__CLR_TWO a, __CLR_TWO b) { return {a.x, b.x}; }
__CLR_ANYWHERE __CLR_TWO __CLR_NAME(__highs2, 2)(__CLR_TWO a, __CLR_TWO b) { return {a.y, b.y}; }
__CLR_ANYWHERE __CLR_TWO __lowhigh2highlow(__CLR_TWO a) { return {a.y, a.x}; }
