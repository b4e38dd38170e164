/* Integer intrinsics. */
#pragma once

#include <hip/hip_common.h>

__CLR_DEVICE unsigned __popc(unsigned x) { return __builtin_popcount(x); }
__CLR_DEVICE unsigned __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__CLR_DEVICE int __clz(int x) { return __builtin_clzg((unsigned)x, 32); }
__CLR_DEVICE int __clzll(long long x) { return __builtin_clzg((unsigned long long)x, 64); }
__CLR_DEVICE int __ffs(unsigned x) { return __builtin_ctzg(x, -1) + 1; }
__CLR_DEVICE int __ffsll(unsigned long long x) { return __builtin_ctzg(x, -1) + 1; }
__CLR_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__CLR_DEVICE unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }
__CLR_DEVICE unsigned __lastbit_u32_u64(unsigned long long x) { return __builtin_ctzg(x, -1); }

/* The place of the nth set bit from `start`, upwards or for a negative n downwards, or -1. An n of 0 tests `start`. */
__CLR_DEVICE int __fns64(unsigned long long x, unsigned start, int n) {
    if (n == 0) return x >> start % 64 & 1 ? start : -1;
    x = n > 0 ? x >> start % 64 : __brevll(x) >> (63 - start % 64);
    for (unsigned left = n > 0 ? n - 1 : ~n; left && x; --left) x &= x - 1;
    return !x ? -1 : n > 0 ? start + __builtin_ctzll(x) : start - __builtin_ctzll(x);
}
__CLR_DEVICE int __fns32(unsigned long long x, unsigned start, int n) { return __fns64((unsigned)x, start, n); }
__CLR_DEVICE int __fns(unsigned x, unsigned start, int n) { return __fns64(x, start, n); }

__CLR_DEVICE unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffff) * (y & 0xffffff); }
__CLR_DEVICE int __mul24(int x, int y) {
    return unsigned(int(unsigned(x) << 8) >> 8) * unsigned(int(unsigned(y) << 8) >> 8);
}
__CLR_DEVICE int __mulhi(int x, int y) { return (long long)x * y >> 32; }
__CLR_DEVICE unsigned __umulhi(unsigned x, unsigned y) { return (unsigned long long)x * y >> 32; }

/* In 32-bit halves, since not every device multiplies to 128 bits. */
__CLR_DEVICE unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
    unsigned long long x_low = (unsigned)x, y_low = (unsigned)y;
    unsigned long long first = (x >> 32) * y_low + (x_low * y_low >> 32);
    unsigned long long second = x_low * (y >> 32) + (unsigned)first;
    return (x >> 32) * (y >> 32) + (first >> 32) + (second >> 32);
}
__CLR_DEVICE long long __mul64hi(long long x, long long y) {
    return __umul64hi(x, y) - (x < 0 ? y : 0) - (y < 0 ? x : 0);
}

/* Averages that cannot overflow, rounded down and up. */
__CLR_DEVICE int __hadd(int x, int y) { return (x & y) + ((x ^ y) >> 1); }
__CLR_DEVICE int __rhadd(int x, int y) { return (x | y) - ((x ^ y) >> 1); }
__CLR_DEVICE unsigned __uhadd(unsigned x, unsigned y) { return (x & y) + ((x ^ y) >> 1); }
__CLR_DEVICE unsigned __urhadd(unsigned x, unsigned y) { return (x | y) - ((x ^ y) >> 1); }

__CLR_DEVICE unsigned __usad(unsigned x, unsigned y, unsigned sum) { return sum + (x > y ? x - y : y - x); }
__CLR_DEVICE unsigned __sad(int x, int y, unsigned sum) { return __usad(x ^ 1u << 31, y ^ 1u << 31, sum); }

__CLR_DEVICE unsigned long long __clr_join(unsigned low, unsigned high) { return (unsigned long long)high << 32 | low; }

/* Each of the selector's low four nibbles picks one of the eight bytes of `high` and `low`. */
__CLR_DEVICE unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
    unsigned picked = 0;
    for (unsigned i = 0; i < 4; ++i) picked |= (__clr_join(low, high) >> (selector >> 4 * i & 7) * 8 & 0xff) << 8 * i;
    return picked;
}

/* The shift wraps at 32, or with `c` is clamped to it. */
__CLR_DEVICE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
    return __clr_join(low, high) << (shift < 32 ? shift : 32) >> 32;
}
__CLR_DEVICE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
    return __clr_join(low, high) >> (shift < 32 ? shift : 32);
}
__CLR_DEVICE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
    return __funnelshift_lc(low, high, shift & 31);
}
__CLR_DEVICE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
    return __funnelshift_rc(low, high, shift & 31);
}

/* The offset and the width are taken modulo the number of bits. The field must end within the word. */
#define __CLR_BIT_FIELDS(T, bits)                                                         \
    __CLR_DEVICE T __bitextract_u##bits(T x, unsigned offset, unsigned width) {           \
        return width % bits ? x << (0 - offset - width) % bits >> (0 - width) % bits : 0; \
    }                                                                                     \
    __CLR_DEVICE T __bitinsert_u##bits(T x, T field, unsigned offset, unsigned width) {   \
        T mask = (((T)1 << width % bits) - 1) << offset % bits;                           \
        return (x & ~mask) | (field << offset % bits & mask);                             \
    }

__CLR_BIT_FIELDS(unsigned, 32)
__CLR_BIT_FIELDS(unsigned long, 64)
