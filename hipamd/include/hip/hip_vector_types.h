/* char1 to double4, their make_ functions and, in C++, their operators.
 *
 * A vector of two or four elements is aligned to its size, and any other to its element. */
#pragma once
#define HIP_INCLUDE_HIP_HIP_VECTOR_TYPES_H

#include <hip/hip_common.h>

#ifdef __cplusplus

template <typename T, unsigned N> struct HIP_vector_type;
template <typename T, unsigned N> using HIP_vector_base = HIP_vector_type<T, N>;

#ifdef __HIP__
template <typename T, unsigned N> struct __clr_native {
    typedef T type __attribute__((ext_vector_type(N)));
};
template <typename T> struct __clr_native<T, 3> {
    typedef T type[3];
};

/* HIP 6's member `data`. In a union it would rule out the structured bindings that HIP 7 allows. */
#define __CLR_DATA_AS(constness, N)                                                           \
    template <typename U = T, typename Native = constness typename __clr_native<U, N>::type> \
    __CLR_ANYWHERE Native& __data() constness { return *reinterpret_cast<Native*>(this); }
#define __CLR_DATA(N)                                                                                                \
    __CLR_DATA_AS(, N) __CLR_DATA_AS(const, N)                                                                       \
    template <typename U = T> __CLR_ANYWHERE void __set_data(typename __clr_native<U, N>::type to) { __data() = to; } \
    __declspec(property(get = __data, put = __set_data)) T data;
#else
#define __CLR_DATA(N)
#endif

#define __CLR_VECTOR_MEMBERS(N, ...)                                                        \
    using value_type = T;                                                                   \
    T __VA_ARGS__;                                                                          \
    __CLR_DATA(N)                                                                           \
    HIP_vector_type() = default;                                                            \
    __CLR_ANYWHERE T& operator[](unsigned long i) { return reinterpret_cast<T*>(this)[i]; } \
    __CLR_ANYWHERE const T& operator[](unsigned long i) const { return reinterpret_cast<const T*>(this)[i]; }

/* An element, made from any type without the narrowing error that braces would give. */
template <typename T> struct __clr_element {
    T value;
    template <typename U, typename = decltype(static_cast<T (*)(T)>(nullptr)(*static_cast<U*>(nullptr)))>
    __CLR_ANYWHERE constexpr __clr_element(U from) : value(static_cast<T>(from)) {}
};

template <typename T> struct HIP_vector_type<T, 1> {
    __CLR_VECTOR_MEMBERS(1, x)
    __CLR_ANYWHERE constexpr HIP_vector_type(__clr_element<T> a) : x(a.value) {}
};

template <typename T> struct alignas(2 * sizeof(T)) HIP_vector_type<T, 2> {
    __CLR_VECTOR_MEMBERS(2, x, y)
    __CLR_ANYWHERE constexpr explicit HIP_vector_type(__clr_element<T> all) : x(all.value), y(all.value) {}
    __CLR_ANYWHERE constexpr HIP_vector_type(__clr_element<T> a, __clr_element<T> b) : x(a.value), y(b.value) {}
};

template <typename T> struct HIP_vector_type<T, 3> {
    __CLR_VECTOR_MEMBERS(3, x, y, z)
    __CLR_ANYWHERE constexpr explicit HIP_vector_type(__clr_element<T> all) : x(all.value), y(all.value), z(all.value) {}
    __CLR_ANYWHERE constexpr HIP_vector_type(__clr_element<T> a, __clr_element<T> b, __clr_element<T> c)
        : x(a.value), y(b.value), z(c.value) {}
};

template <typename T> struct alignas(4 * sizeof(T)) HIP_vector_type<T, 4> {
    __CLR_VECTOR_MEMBERS(4, x, y, z, w)
    __CLR_ANYWHERE constexpr explicit HIP_vector_type(__clr_element<T> all)
        : x(all.value), y(all.value), z(all.value), w(all.value) {}
    __CLR_ANYWHERE constexpr HIP_vector_type(__clr_element<T> a, __clr_element<T> b, __clr_element<T> c,
                                             __clr_element<T> d)
        : x(a.value), y(b.value), z(c.value), w(d.value) {}
};

#undef __CLR_VECTOR_MEMBERS
#undef __CLR_DATA
#undef __CLR_DATA_AS

template <typename T, unsigned N> __CLR_ANYWHERE constexpr HIP_vector_type<T, N> make_vector_type(T all) {
    return HIP_vector_type<T, N>(all);
}

#ifdef __clang__
/* The same memory as a vector of clang's, whose size is a power of two. */
#define __CLR_AS_NATIVE(constness)                                                             \
    template <typename T, unsigned N, typename Native = T __attribute__((ext_vector_type(N)))> \
    __CLR_ANYWHERE constness Native& get_native_vector(constness HIP_vector_type<T, N>& a) {   \
        static_assert(N != 3, "a native vector of three has room for four");                   \
        return reinterpret_cast<constness Native&>(a);                                         \
    }
__CLR_AS_NATIVE() __CLR_AS_NATIVE(const)
#undef __CLR_AS_NATIVE
#endif

/* The operators are templates, so a program's own overloads for float4 and the like win. */
#define __CLR_VECTOR HIP_vector_type<T, N>
#define __CLR_SCALAR __clr_element<typename __CLR_VECTOR::value_type>
#define __CLR_FOR_VECTORS template <typename T, unsigned N> __CLR_ANYWHERE

/* Not a loop: thousands of those in one kernel take minutes to optimise. */
#define __CLR_AT(index, step) \
    if (index < N) {          \
        enum { i = index };   \
        step;                 \
    }
#define __CLR_EACH(step) __CLR_AT(0, step) __CLR_AT(1, step) __CLR_AT(2, step) __CLR_AT(3, step)

#define __CLR_BINARY(op)                                                                             \
    __CLR_FOR_VECTORS __CLR_VECTOR& operator op##=(__CLR_VECTOR& a, __CLR_VECTOR b) {                \
        __CLR_EACH(a[i] op##= b[i])                                                                  \
        return a;                                                                                    \
    }                                                                                                \
    __CLR_FOR_VECTORS __CLR_VECTOR& operator op##=(__CLR_VECTOR& a, __CLR_SCALAR b) {                \
        return a op##= __CLR_VECTOR(b.value);                                                        \
    }                                                                                                \
    __CLR_FOR_VECTORS __CLR_VECTOR operator op(__CLR_VECTOR a, __CLR_VECTOR b) { return a op##= b; } \
    __CLR_FOR_VECTORS __CLR_VECTOR operator op(__CLR_VECTOR a, __CLR_SCALAR b) { return a op##= b; } \
    __CLR_FOR_VECTORS __CLR_VECTOR operator op(__CLR_SCALAR a, __CLR_VECTOR b) { return __CLR_VECTOR(a.value) op b; }

#define __CLR_UNARY(op)                                          \
    __CLR_FOR_VECTORS __CLR_VECTOR operator op(__CLR_VECTOR a) { \
        __CLR_EACH(a[i] = op a[i])                               \
        return a;                                                \
    }

#define __CLR_STEP(op)                                                 \
    __CLR_FOR_VECTORS __CLR_VECTOR& operator op(__CLR_VECTOR& a) {     \
        __CLR_EACH(op a[i])                                            \
        return a;                                                      \
    }                                                                  \
    __CLR_FOR_VECTORS __CLR_VECTOR operator op(__CLR_VECTOR& a, int) { \
        __CLR_VECTOR before = a;                                       \
        op a;                                                          \
        return before;                                                 \
    }

__CLR_BINARY(+) __CLR_BINARY(-) __CLR_BINARY(*) __CLR_BINARY(/) __CLR_BINARY(%)
__CLR_BINARY(&) __CLR_BINARY(|) __CLR_BINARY(^) __CLR_BINARY(<<) __CLR_BINARY(>>)
__CLR_UNARY(+) __CLR_UNARY(-) __CLR_UNARY(~)
__CLR_STEP(++) __CLR_STEP(--)

__CLR_FOR_VECTORS bool operator==(__CLR_VECTOR a, __CLR_VECTOR b) {
    bool equal = true;
    __CLR_EACH(equal &= a[i] == b[i])
    return equal;
}
__CLR_FOR_VECTORS bool operator==(__CLR_VECTOR a, __CLR_SCALAR b) { return a == __CLR_VECTOR(b.value); }
__CLR_FOR_VECTORS bool operator==(__CLR_SCALAR a, __CLR_VECTOR b) { return b == __CLR_VECTOR(a.value); }
__CLR_FOR_VECTORS bool operator!=(__CLR_VECTOR a, __CLR_VECTOR b) { return !(a == b); }
__CLR_FOR_VECTORS bool operator!=(__CLR_VECTOR a, __CLR_SCALAR b) { return !(a == __CLR_VECTOR(b.value)); }
__CLR_FOR_VECTORS bool operator!=(__CLR_SCALAR a, __CLR_VECTOR b) { return !(b == __CLR_VECTOR(a.value)); }

#undef __CLR_STEP
#undef __CLR_UNARY
#undef __CLR_BINARY
#undef __CLR_EACH
#undef __CLR_AT
#undef __CLR_FOR_VECTORS
#undef __CLR_SCALAR
#undef __CLR_VECTOR

#define __CLR_VECTOR_TYPE(name, T, count, alignment, ...) using name = HIP_vector_type<T, count>;

#else

#define __CLR_VECTOR_TYPE(name, T, count, alignment, ...) \
    typedef struct __attribute__((aligned(alignment * sizeof(T)))) { T __VA_ARGS__; } name;

#endif

#define __CLR_MAKE(name, parameters, ...)               \
    static __CLR_ANYWHERE name make_##name parameters { \
        name made = {__VA_ARGS__};                      \
        return made;                                    \
    }

#define __CLR_VECTOR_FAMILY(name, T)                \
    __CLR_VECTOR_TYPE(name##1, T, 1, 1, x)          \
    __CLR_VECTOR_TYPE(name##2, T, 2, 2, x, y)       \
    __CLR_VECTOR_TYPE(name##3, T, 3, 1, x, y, z)    \
    __CLR_VECTOR_TYPE(name##4, T, 4, 4, x, y, z, w) \
    __CLR_MAKE(name##1, (T x), x)                   \
    __CLR_MAKE(name##2, (T x, T y), x, y)           \
    __CLR_MAKE(name##3, (T x, T y, T z), x, y, z)   \
    __CLR_MAKE(name##4, (T x, T y, T z, T w), x, y, z, w)

__CLR_VECTOR_FAMILY(char, char)
__CLR_VECTOR_FAMILY(uchar, unsigned char)
__CLR_VECTOR_FAMILY(short, short)
__CLR_VECTOR_FAMILY(ushort, unsigned short)
__CLR_VECTOR_FAMILY(int, int)
__CLR_VECTOR_FAMILY(uint, unsigned int)
__CLR_VECTOR_FAMILY(long, long)
__CLR_VECTOR_FAMILY(ulong, unsigned long)
__CLR_VECTOR_FAMILY(longlong, long long)
__CLR_VECTOR_FAMILY(ulonglong, unsigned long long)
__CLR_VECTOR_FAMILY(float, float)
__CLR_VECTOR_FAMILY(double, double)

#undef __CLR_VECTOR_FAMILY
#undef __CLR_MAKE
#undef __CLR_VECTOR_TYPE
