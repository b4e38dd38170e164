/* Arithmetic on the two or four integers that are packed in a word. */
#pragma once

#include <hip/hip_vector_types.h>

template <typename T> __CLR_DEVICE T __clr_clamped(long long x) {
    constexpr long long most = (1ll << (8 * sizeof(T) - (T(-1) < 1))) - 1, least = T(~most);
    return T(x > most ? most : x < least ? least : x);
}

/* Gathers `value` for the parts x and y of the words a and b. `place` is how far it moves up. */
#define __CLR_PARTS(name, T, parameters, b, value, place)                     \
    template <typename Part = T> __CLR_DEVICE unsigned name parameters {      \
        unsigned all = 0;                                                     \
        for (unsigned at = 0; at < 32; at += 8 * sizeof(Part)) {              \
            int x = Part(a >> at), y __attribute__((unused)) = Part(b >> at); \
            all += ((value) & ~0u >> (32 - 8 * sizeof(Part))) << place;       \
        }                                                                     \
        return all;                                                           \
    }
#define __CLR_WIDTHS(name, sign, ...) \
    __CLR_PARTS(__v##name##2, sign short, __VA_ARGS__) __CLR_PARTS(__v##name##4, sign char, __VA_ARGS__)
#define __CLR_OF_ONE(name, value) __CLR_WIDTHS(name, signed, (unsigned a), 0, value, at)
#define __CLR_OF_TWO(name, sign, value) __CLR_WIDTHS(name, sign, (unsigned a, unsigned b), b, value, at)
#define __CLR_SIGNS(name, value) __CLR_OF_TWO(name##s, signed, value) __CLR_OF_TWO(name##u, unsigned, value)
#define __CLR_ORDER(name, op) __CLR_SIGNS(cmp##name, -(x op y)) __CLR_SIGNS(set##name, x op y)
#define __CLR_EQUALITY(name, op) __CLR_OF_TWO(cmp##name, unsigned, -(x op y)) __CLR_OF_TWO(set##name, unsigned, x op y)
#define __CLR_SUMS(name, op)                                    \
    __CLR_OF_TWO(name, unsigned, x op y)                        \
    __CLR_OF_TWO(name##ss, signed, __clr_clamped<Part>(x op y)) \
    __CLR_OF_TWO(name##us, unsigned, __clr_clamped<Part>(x op y))

__CLR_OF_ONE(neg, -x) __CLR_OF_ONE(negss, __clr_clamped<Part>(-x))
__CLR_OF_ONE(abs, __builtin_abs(x)) __CLR_OF_ONE(absss, __clr_clamped<Part>(__builtin_abs(x)))
__CLR_SUMS(add, +) __CLR_SUMS(sub, -)
__CLR_SIGNS(min, x < y ? x : y) __CLR_SIGNS(max, x > y ? x : y) __CLR_SIGNS(absdiff, __builtin_abs(x - y))
/* A tie goes away from zero. */
__CLR_SIGNS(avg, (x + y + (x + y >= 0)) >> 1) __CLR_OF_TWO(haddu, unsigned, (x + y) >> 1)
__CLR_EQUALITY(eq, ==) __CLR_EQUALITY(ne, !=)
__CLR_ORDER(lt, <) __CLR_ORDER(le, <=) __CLR_ORDER(gt, >) __CLR_ORDER(ge, >=)
__CLR_WIDTHS(sads, signed, (unsigned a, unsigned b), b, __builtin_abs(x - y), 0)
__CLR_WIDTHS(sadu, unsigned, (unsigned a, unsigned b), b, __builtin_abs(x - y), 0)

/* The sum of `start` and `count` products of the lowest parts of a and b, which have the signedness of T. */
template <int count, int a_bits, int b_bits, typename T> __CLR_DEVICE T __clr_dot(T a, T b, T start, bool saturate) {
    long long sum = start;
    for (int i = 1; i <= count; ++i) {
        long long x = T(unsigned(a) << (32 - i * a_bits)) >> (32 - a_bits);
        sum += x * (T(unsigned(b) << (32 - i * b_bits)) >> (32 - b_bits));
    }
    return saturate ? __clr_clamped<T>(sum) : T(sum);
}

#define __CLR_MIXED_DOT(T, V, count)                                                              \
    template <typename Word = T> __CLR_DEVICE T amd_mixed_dot(V a, V b, T start, bool saturate) { \
        Word x = __builtin_bit_cast(Word, a), y = __builtin_bit_cast(Word, b);                    \
        return __clr_dot<count, 32 / count, 32 / count>(x, y, start, saturate);                   \
    }
#define __CLR_DOT(T, name, A, B, count, skipped)                                          \
    template <typename Word = T> __CLR_DEVICE T name(A a, B b, T start) {                 \
        Word x = __builtin_bit_cast(Word, a), y = __builtin_bit_cast(Word, b) >> skipped; \
        return __clr_dot<count, 32 / count, 8>(x, y, start, false);                       \
    }
#define __CLR_DOTS(T, Two, Four) \
    __CLR_DOT(T, __dp4a, Four, Four, 4, 0) __CLR_DOT(T, __dp2a_lo, Two, Four, 2, 0) __CLR_DOT(T, __dp2a_hi, Two, Four, 2, 16)
#define __CLR_DOT_FAMILY(T, Two, Four)                                              \
    __CLR_MIXED_DOT(T, Two, 2) __CLR_MIXED_DOT(T, Four, 4) __CLR_MIXED_DOT(T, T, 8) \
    __CLR_DOTS(T, T, T) __CLR_DOTS(T, Two, Four)

__CLR_DOT_FAMILY(int, short2, char4)
__CLR_DOT_FAMILY(unsigned, ushort2, uchar4)

__CLR_YIELDING __CLR_DEVICE char4 __hip_hc_add8pk(char4 a, char4 b) { return a + b; }
__CLR_YIELDING __CLR_DEVICE char4 __hip_hc_sub8pk(char4 a, char4 b) { return a - b; }
__CLR_YIELDING __CLR_DEVICE char4 __hip_hc_mul8pk(char4 a, char4 b) { return a * b; }
