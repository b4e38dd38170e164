/* Sine, cosine and tangent. Calls on the same argument share their work once inlined. */
#define SOURCE "math/trig.cl"
#include "math/real.h"
#include "math/angle.h"
#include "math/huge_angle.h"

/* The angle |x|. Three words of pi/2 serve up to a limit. An infinite x becomes NaN. */
INLINE Angle radians_of(real x) {
    real a = ABS(x), rounded = FMA(a, M_2_PI, ROUNDER), n = rounded - ROUNDER;
    real third_word = BY_PRECISION(-0x1.ee59dap-50f, -0x1.f1976b7ed8fbcp-110);
    Angle angle = {FMA(n, -third_word, FMA(n, -PI_REST / 2, FMA(n, -PI / 2, a))), as_word(rounded)};
    if (UNLIKELY(a > BY_PRECISION(0x1p20f, 0x1p40)) && a < INF) {
        ulong reduced = reduce_huge_angle((double)a);
        angle = (Angle){as_double(reduced | QUADRANT_MASK), reduced >> QUADRANT_SHIFT};
    }
    return angle;
}

INLINE real tangent(Angle a) {
    real s = sine_near_zero(a.r), c = cosine_near_zero(a.r);
    real above = a.quadrant & 1 ? -c : s, below = a.quadrant & 1 ? s : c;
#if BY_PRECISION(1, 0)
    return above / below;
#else
    /* HIP allows a double less error, so the quotient takes in what the last step of each polynomial left over. */
    real square = a.r * a.r;
    real s_rest = FMA(a.r * square, POLYNOMIAL(square, SIN_TERMS), a.r - s);
    real c_rest = FMA(square, POLYNOMIAL(square, COS_TERMS), 1 - c);
    real reciprocal = 1 / below, q = above * reciprocal;
    real rest = a.quadrant & 1 ? -FMA(q, s_rest, c_rest) : FMA(-q, c_rest, s_rest);
    return FMA(FMA(-q, below, above) + rest, reciprocal, q);
#endif
}

BUILTIN real sin(real x) { return flip_sign(sine(radians_of(x)), as_word(x)); }
BUILTIN real cos(real x) { return cosine(radians_of(x)); }
BUILTIN real tan(real x) { return flip_sign(tangent(radians_of(x)), as_word(x)); }

BUILTIN real sincos(real x, private real *cos_x) {
    Angle angle = radians_of(x);
    *cos_x = cosine(angle);
    return flip_sign(sine(angle), as_word(x));
}

BUILTIN real sinpi(real x) { return sine_of_half_turns(x); }
BUILTIN real cospi(real x) { return cosine(half_turns(x)) + 0; }

/* The zeros of the other two give the signs that OpenCL asks for at the zeros and poles. */
BUILTIN real tanpi(real x) { return sinpi(x) / cospi(x); }
