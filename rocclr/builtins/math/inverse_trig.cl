/* Inverse trigonometric functions. */
#define SOURCE "math/inverse_trig.cl"
#include "math/real.h"

/* quarters pi/2 + angle. */
INLINE real add_quarter_turns(real quarters, real angle) {
    return FMA(quarters, PI / 2, FMA(quarters, PI_REST / 2, angle));
}

INLINE real in_half_turns(real angle) {
    real a = ABS(angle);
    return COPYSIGN(FMA(a, M_1_PI, a * BY_PRECISION(0x1.b9391p-27f, -0x1.6b01ec5417056p-56)), angle);
}

BUILTIN real atan(real x) {
    real a = ABS(x), t = a > 1 ? -1 / a : a, angle = ODD_POLYNOMIAL(t, ATAN_TERMS);
    return COPYSIGN(a > 1 ? PI / 2 + (PI_REST / 2 + angle) : angle, x);
}

BUILTIN real atan2(real y, real x) {
    real ax = ABS(x), ay = ABS(y);
    bool steep = ay > ax;
    real t = (steep ? ax : ay) / (steep ? ay : ax);
    /* Two zeros or two infinities. */
    t = ax == ay ? (ax == 0 ? 0 : 1) : t;
    real angle = flip_sign(ODD_POLYNOMIAL(t, ATAN_TERMS), steep ? ~as_word(x) : as_word(x));
    return COPYSIGN(add_quarter_turns(steep ? 1 : has_sign(x) ? REAL(2) : 0, angle), y);
}

/* asin(a) for a <= 1/2, and otherwise acos(a) / 2, which is asin(sqrt((1 - a) / 2)). */
INLINE real small_arcsine(real a) {
    real square = a > REAL(0.5) ? FMA(a, -0.5, 0.5) : a * a, t = a > REAL(0.5) ? SQRT(square) : a;
    return FMA(t * square, POLYNOMIAL(square, ASIN_TERMS), t);
}

BUILTIN real asin(real x) {
    real angle = small_arcsine(ABS(x));
    return COPYSIGN(ABS(x) > REAL(0.5) ? FMA(angle, -2, PI / 2) + PI_REST / 2 : angle, x);
}

BUILTIN real acos(real x) {
    real angle = COPYSIGN(small_arcsine(ABS(x)), x);
    bool far = ABS(x) > REAL(0.5);
    return add_quarter_turns(far ? (x < 0 ? REAL(2) : 0) : 1, far ? 2 * angle : -angle);
}

BUILTIN real asinpi(real x) { return in_half_turns(asin(x)); }
BUILTIN real acospi(real x) { return in_half_turns(acos(x)); }
BUILTIN real atanpi(real x) { return in_half_turns(atan(x)); }
BUILTIN real atan2pi(real y, real x) { return in_half_turns(atan2(y, x)); }
