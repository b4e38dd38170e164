/* Angles reduced to a quadrant, and their sines and cosines. */

#define Angle BY_PRECISION(AngleFloat, AngleDouble)

/* r + quadrant pi/2, with |r| at most a little over pi/4. Only the quadrant's low two bits count. */
typedef struct {
    real r;
    word quadrant;
} Angle;

INLINE real sine_near_zero(real r) { return ODD_POLYNOMIAL(r, SIN_TERMS); }
INLINE real cosine_near_zero(real r) { return FMA(r * r, POLYNOMIAL(r * r, COS_TERMS), 1); }

INLINE real sine(Angle a) {
    real s = sine_near_zero(a.r), c = cosine_near_zero(a.r);
    return flip_sign(a.quadrant & 1 ? c : s, a.quadrant << (SIGN_SHIFT - 1));
}

INLINE real cosine(Angle a) { return sine((Angle){a.r, a.quadrant + 1}); }

/* The angle |x| pi. */
INLINE Angle half_turns(real x) {
    real turn = FMA(FLOOR(ABS(x) / 2), -2, ABS(x));
    real rounded = FMA(turn, 2, ROUNDER), r = FMA(rounded - ROUNDER, -0.5, turn);
    return (Angle){FMA(r, PI, r * PI_REST), as_word(rounded)};
}

/* Adding zero turns the -0 of odd integers into +0. */
INLINE real sine_of_half_turns(real x) { return flip_sign(sine(half_turns(x)) + 0, as_word(x)); }
