/* Payne and Hanek's reduction of angles too large for a few words of pi. */
#ifndef CLR_HUGE_ANGLE_H
#define CLR_HUGE_ANGLE_H

/* 2/pi, from 64 bits before the point. */
static constant ulong two_over_pi[] = {
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
    0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
};

INLINE ulong two_over_pi_from(uint bit) {
    return two_over_pi[bit / 64] << bit % 64 | two_over_pi[bit / 64 + 1] >> 1 >> (63 - bit % 64);
}

/* Both of these bits are set in every double between 2^-255 and 1, so they can carry the quadrant. */
#define QUADRANT_SHIFT 60
#define QUADRANT_MASK (3UL << QUADRANT_SHIFT)

/* For finite x = r + quadrant pi/2 >= 1, the bits of r, with the quadrant in QUADRANT_MASK. */
COLD __attribute__((const)) ulong reduce_huge_angle(double x) {
    ulong significand = (as_ulong(x) & (1UL << 52) - 1) | 1UL << 52;
    /* Earlier bits of 2/pi contribute whole turns. */
    uint bit = (as_ulong(x) >> 52) - 1075 + 62;
    ulong w0 = two_over_pi_from(bit), w1 = two_over_pi_from(bit + 64), w2 = two_over_pi_from(bit + 128);

    /* x 2/pi modulo 4, with 126 bits after the point. */
    ulong low = significand * w1 + mul_hi(significand, w2);
    ulong high = significand * w0 + mul_hi(significand, w1) + (low < significand * w1);
    ulong quadrant = (high + (1UL << 61)) >> 62;

    /* The distance to the nearest integer, in two doubles. */
    ulong negative = -(high >> 61 & 1);
    high = (high << 2 | low >> 62) ^ negative;
    low = low << 2 ^ negative;
    double a = (high >> 11) * 0x1p-53, b = (high << 53 | low >> 11) * 0x1p-117;
    double r = __builtin_fma(a, M_PI_2, __builtin_fma(b, M_PI_2, a * 0x1.1a62633145c07p-54));
    return (as_ulong(negative ? -r : r) & ~QUADRANT_MASK) | quadrant << QUADRANT_SHIFT;
}

#endif
