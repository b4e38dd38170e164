/* Arithmetic, comparisons, maths and atomics for the types that narrow_types.h has just defined.
 * __CLR_OPERATORS says whether they get operators. At its end, this undefines all these macros.
 *
 * A float has more than twice the digits, so computing in it and then narrowing rounds correctly. */

/* `name2` applies `name` to both halves of its pairs. In `value`, x, y and z are floats. */
#define __CLR_LIFT1(name, name2) \
    __CLR_YIELDING __CLR_ANYWHERE __CLR_TWO name2(__CLR_TWO a) { return {name(a.x), name(a.y)}; }
#define __CLR_FUNCTION1(name, name2, value)                     \
    __CLR_YIELDING __CLR_ANYWHERE __CLR_ONE name(__CLR_ONE a) { \
        float x = __CLR_WIDEN(a);                               \
        return __CLR_NARROW(value);                             \
    }                                                           \
    __CLR_LIFT1(name, name2)
#define __CLR_LIFT2(name, name2) \
    __CLR_YIELDING __CLR_ANYWHERE __CLR_TWO name2(__CLR_TWO a, __CLR_TWO b) { return {name(a.x, b.x), name(a.y, b.y)}; }
#define __CLR_SINGLE2(name, value, ...)                       \
    __CLR_ANYWHERE __CLR_ONE name(__CLR_ONE a, __CLR_ONE b) { \
        __VA_ARGS__                                           \
        float x = __CLR_WIDEN(a), y = __CLR_WIDEN(b);         \
        return __CLR_NARROW(value);                           \
    }
#define __CLR_FUNCTION2(name, name2, value) __CLR_SINGLE2(name, value, ) __CLR_LIFT2(name, name2)
#define __CLR_SINGLE_FMA(suffix, value)                                                             \
    __CLR_YIELDING __CLR_ANYWHERE __CLR_ONE __hfma##suffix(__CLR_ONE a, __CLR_ONE b, __CLR_ONE c) { \
        float x = __CLR_FORMAT::fma(__CLR_WIDEN(a), __CLR_WIDEN(b), __CLR_WIDEN(c));                \
        return __CLR_NARROW(value);                                                                 \
    }
#define __CLR_FMA(suffix, value)                                                                     \
    __CLR_SINGLE_FMA(suffix, value)                                                                  \
    __CLR_YIELDING __CLR_ANYWHERE __CLR_TWO __hfma2##suffix(__CLR_TWO a, __CLR_TWO b, __CLR_TWO c) { \
        return {__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y)};                       \
    }

/* A GPU has single instructions for these. */
#if defined(__CLR_NATIVE_PAIR) && defined(__HIP_DEVICE_COMPILE__)
#define __CLR_PAIRED(name, name2, op, ...) \
    __CLR_YIELDING __CLR_ANYWHERE __CLR_TWO name2(__CLR_TWO a, __CLR_TWO b) { __VA_ARGS__ return a.data op b.data; }
__CLR_SINGLE_FMA(, x)
__CLR_YIELDING __CLR_ANYWHERE __CLR_TWO __hfma2(__CLR_TWO a, __CLR_TWO b, __CLR_TWO c) { return __ocml_fma_2f16(a, b, c); }
#else
#define __CLR_PAIRED(name, name2, op, ...) __CLR_LIFT2(name, name2)
__CLR_FMA(, x)
#endif

/* Clamps to between 0 and 1, and makes NaN 0. */
#define __CLR_CLAMP(x) ((x) > 1 ? 1.0f : (x) > 0 ? (x) : 0.0f)
#ifdef __clang__
#define __CLR_UNFUSED _Pragma("clang fp contract(off)")
#else
#define __CLR_UNFUSED
#endif
#define __CLR_ARITHMETIC(name, op)                                                                                        \
    __CLR_SINGLE2(__h##name, x op y, ) __CLR_PAIRED(__h##name, __h##name##2, op, )                                        \
    __CLR_SINGLE2(__h##name##_rn, x op y, __CLR_UNFUSED) __CLR_PAIRED(__h##name##_rn, __h##name##2_rn, op, __CLR_UNFUSED) \
    __CLR_FUNCTION2(__h##name##_sat, __h##name##2_sat, __CLR_CLAMP(x op y))

__CLR_ARITHMETIC(add, +) __CLR_ARITHMETIC(sub, -) __CLR_ARITHMETIC(mul, *)
__CLR_FUNCTION2(__hdiv, __h2div, x / y)
__CLR_FMA(_sat, __CLR_CLAMP(x)) __CLR_FMA(_relu, x < 0 ? 0.0f : x)

__CLR_ANYWHERE __CLR_ONE __hneg(__CLR_ONE a) { return __CLR_FROM_BITS(a.__x ^ 0x8000); }
__CLR_ANYWHERE __CLR_ONE __habs(__CLR_ONE a) { return __CLR_FROM_BITS(a.__x & 0x7fff); }
__CLR_LIFT1(__hneg, __hneg2) __CLR_LIFT1(__habs, __habs2)

/* The plain forms pass over a NaN. Of two zeros, the negative one is the lesser. */
#define __CLR_X_IS_LESS (x < y || (x == y && a.__x > b.__x))
#define __CLR_X_IS_MORE (x > y || (x == y && a.__x < b.__x))
__CLR_FUNCTION2(__hmin, __hmin2, __CLR_X_IS_LESS || y != y ? x : y)
__CLR_FUNCTION2(__hmax, __hmax2, __CLR_X_IS_MORE || y != y ? x : y)
__CLR_FUNCTION2(__hmin_nan, __hmin2_nan, __CLR_X_IS_LESS || x != x ? x : y)
__CLR_FUNCTION2(__hmax_nan, __hmax2_nan, __CLR_X_IS_MORE || x != x ? x : y)

/* On pairs, __hNAME2 gives 1 or 0 in each half, and __hbNAME2 whether it holds for both. */
#define __CLR_COMPARISON(name, holds)                                                  \
    __CLR_ANYWHERE bool __h##name(__CLR_ONE a, __CLR_ONE b) {                          \
        float x = __CLR_WIDEN(a), y = __CLR_WIDEN(b);                                  \
        return holds;                                                                  \
    }                                                                                  \
    __CLR_ANYWHERE __CLR_TWO __h##name##2(__CLR_TWO a, __CLR_TWO b) {                  \
        return {__CLR_NARROW(__h##name(a.x, b.x)), __CLR_NARROW(__h##name(a.y, b.y))}; \
    }                                                                                  \
    __CLR_ANYWHERE bool __hb##name##2(__CLR_TWO a, __CLR_TWO b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }
/* The `u` form also holds if an operand is NaN. */
#define __CLR_COMPARISONS(name, op) __CLR_COMPARISON(name, x op y) __CLR_COMPARISON(name##u, x op y || x != x || y != y)

__CLR_COMPARISONS(eq, ==) __CLR_COMPARISONS(ne, !=) __CLR_COMPARISONS(lt, <)
__CLR_COMPARISONS(le, <=) __CLR_COMPARISONS(gt, >) __CLR_COMPARISONS(ge, >=)

#define __CLR_CLASS(name)                                                                   \
    __CLR_ANYWHERE bool __h##name(__CLR_ONE a) { return __builtin_##name(__CLR_WIDEN(a)); } \
    __CLR_ANYWHERE __CLR_TWO __h##name##2(__CLR_TWO a) { return {__CLR_NARROW(__h##name(a.x)), __CLR_NARROW(__h##name(a.y))}; }

__CLR_CLASS(isnan) __CLR_CLASS(isinf)

#define __CLR_MATHS(name) __CLR_FUNCTION1(h##name, h2##name, ::name##f(x))

__CLR_MATHS(ceil) __CLR_MATHS(floor) __CLR_MATHS(trunc) __CLR_MATHS(rint) __CLR_MATHS(sqrt)
__CLR_MATHS(sin) __CLR_MATHS(cos) __CLR_MATHS(tanh) __CLR_MATHS(exp) __CLR_MATHS(exp2) __CLR_MATHS(exp10)
__CLR_MATHS(log) __CLR_MATHS(log2) __CLR_MATHS(log10)
__CLR_FUNCTION1(hrcp, h2rcp, 1 / x)
__CLR_FUNCTION1(hrsqrt, h2rsqrt, 1 / ::sqrtf(x))

#if __CLR_OPERATORS

/* These give way to a program's own, and to those of `float` for a type that converts to both. */
#define __CLR_OPERATOR(T, op, function)                                                                   \
    __CLR_YIELDING __CLR_ANYWHERE T operator op(T a, T b) { return function(a, b); }                      \
    __CLR_ANYWHERE T& operator op##=(T& a, T b) { return a = function(a, b); }
/* A relation holds for pairs if it does for both halves. */
#define __CLR_RELATION(op, name)                                                                          \
    __CLR_YIELDING __CLR_ANYWHERE bool operator op(__CLR_ONE a, __CLR_ONE b) { return __h##name(a, b); }  \
    __CLR_YIELDING __CLR_ANYWHERE bool operator op(__CLR_TWO a, __CLR_TWO b) { return __hb##name##2(a, b); }
#define __CLR_OPERATORS_OF(T, two, divide, one)                                                           \
    __CLR_OPERATOR(T, +, __hadd##two) __CLR_OPERATOR(T, -, __hsub##two) __CLR_OPERATOR(T, *, __hmul##two) \
    __CLR_OPERATOR(T, /, divide) __CLR_STEPS(T, one)                                                      \
    __CLR_YIELDING __CLR_ANYWHERE T operator+(T a) { return a; }                                          \
    __CLR_YIELDING __CLR_ANYWHERE T operator-(T a) { return __hneg##two(a); }                             \
    __CLR_YIELDING __CLR_ANYWHERE bool operator!=(T a, T b) { return !(a == b); }

__CLR_RELATION(==, eq) __CLR_RELATION(<, lt) __CLR_RELATION(<=, le) __CLR_RELATION(>, gt) __CLR_RELATION(>=, ge)
__CLR_OPERATORS_OF(__CLR_ONE, , __hdiv, __CLR_NARROW(1))
__CLR_OPERATORS_OF(__CLR_TWO, 2, __h2div, __CLR_NAME(__float2, 2_rn)(1))

#undef __CLR_OPERATORS_OF
#undef __CLR_RELATION
#undef __CLR_OPERATOR

#endif

#ifdef __HIP__

/* The shuffles and __ldg take these types as they take any other. */
#define __CLR_IN_MEMORY(T, Bits, add)                                                                     \
    __CLR_DEVICE T unsafeAtomicAdd(T* address, T value) {                                                 \
        Bits* word = reinterpret_cast<Bits*>(address);                                                    \
        Bits seen = __hip_atomic_load(word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT), old;             \
        do {                                                                                              \
            old = seen;                                                                                   \
            seen = atomicCAS(word, old, __clr::bits_as<Bits>(add(__builtin_bit_cast(T, old), value)));    \
        } while (seen != old);                                                                            \
        return __builtin_bit_cast(T, old);                                                                \
    }                                                                                                     \
    __CLR_YIELDING __CLR_DEVICE T atomicAdd(T* address, T value) { return unsafeAtomicAdd(address, value); }

__CLR_IN_MEMORY(__CLR_ONE, unsigned short, __hadd_rn)
__CLR_IN_MEMORY(__CLR_TWO, unsigned, __hadd2_rn)

#undef __CLR_IN_MEMORY

#endif

#undef __CLR_MATHS
#undef __CLR_CLASS
#undef __CLR_COMPARISONS
#undef __CLR_COMPARISON
#undef __CLR_X_IS_MORE
#undef __CLR_X_IS_LESS
#undef __CLR_ARITHMETIC
#undef __CLR_UNFUSED
#undef __CLR_CLAMP
#undef __CLR_PAIRED
#undef __CLR_FMA
#undef __CLR_SINGLE_FMA
#undef __CLR_FUNCTION2
#undef __CLR_SINGLE2
#undef __CLR_LIFT2
#undef __CLR_FUNCTION1
#undef __CLR_LIFT1
#undef __CLR_NARROW
#undef __CLR_WIDEN
#undef __CLR_FROM_BITS
#undef __CLR_OPERATORS
#undef __CLR_NATIVE_PAIR
#undef __CLR_IMPLICIT
#undef __CLR_NAME
#undef __CLR_FORMAT
#undef __CLR_TWO_RAW
#undef __CLR_ONE_RAW
#undef __CLR_TWO
#undef __CLR_ONE
