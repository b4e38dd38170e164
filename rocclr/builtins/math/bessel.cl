/* Bessel functions. Below 8 the zeros are factored out, so that the error is relative even beside them. */
#define SOURCE "math/bessel.cl"
#include "math/real.h"
#include "math/bessel_terms.h"
#include "math/exp.h"
#include "math/log.h"

#define BY_ORDER(n, kind, name) ((n) ? kind##1_##name : kind##0_##name)
#define SERIES(n, x, kind, name) ((n) ? POLYNOMIAL(x, kind##1_##name) : POLYNOMIAL(x, kind##0_##name))

INLINE real less(real x, Wide zero) { return (x - zero.high) - zero.low; }
INLINE real square_less(real x, Wide zero) { return FMA(x, x, -zero.high) - zero.low; }

/* In the next four, the order n is 0 or 1. */
INLINE real j_below_8(int n, real x) {
    real zeros = square_less(x, BY_ORDER(n, J, SQUARED_ZERO_A)) * square_less(x, BY_ORDER(n, J, SQUARED_ZERO_B)) *
                 square_less(x, BY_ORDER(n, J, SQUARED_ZERO_C));
    return zeros * SERIES(n, FMA(x, -x, 64), J, TERMS) * (n ? x : 1);
}

INLINE real y_below_8(int n, real x) {
    if (x > 2 + n) return less(x, BY_ORDER(n, Y, ZERO_B)) * less(x, BY_ORDER(n, Y, ZERO_C)) * SERIES(n, x - 5, Y, TERMS);
    Wide zero = BY_ORDER(n, Y, ZERO_A);
    real distance = less(x, zero);
    bool close = x > zero.high / 2;
    real ln = close ? log_of(split_successor(distance / zero.high)) : log_of(split(x)) - BY_ORDER(n, Y, LOG_ZERO_A);
    real rest = distance * (x + zero.high) * SERIES(n, x * x, Y, NEAR_TERMS) / (n ? x : 1);
    return x > 0 ? FMA(ln * REAL(M_2_PI), j_below_8(n, x), rest) : x == 0 ? -INF : NOT_A_NUMBER;
}

/* J or else Y, for x >= 8. */
INLINE real wave(int n, bool first_kind, real x) {
    real cosine, sine = sincos(x, (private real *)&cosine), u = 64 / (x * x);
    real p = SERIES(n, u, H, P_TERMS), q = SERIES(n, u, H, Q_TERMS) / x;
    /* sqrt(2) times the cosine and the sine of the phase. */
    real along = n ? sine - cosine : sine + cosine, across = n ? -(sine + cosine) : sine - cosine;
    return x == INF ? 0 : (first_kind ? FMA(p, along, -q * across) : FMA(p, across, q * along)) / SQRT(x);
}

INLINE real modified(int n, real x) {
    real a = ABS(x);
    if (!(a > 8)) {
        /* The series would magnify the error of the square. That is about the slope of its logarithm. */
        Wide square = exact_product(a, a);
        real sum = SERIES(n, square.high, I, TERMS);
        return FMA(sum, square.low * REAL(0.06), sum) * (n ? x : 1);
    }
    /* e^a overflows before the result does. */
    a = at_most(a, EXP_LIMIT);
    return flip_sign(exp_in_range(a, -8) * (SERIES(n, 16 / a - 1, I, FAR_TERMS) / SQRT(a)) * 256, n ? as_word(x) : 0);
}

real OCML(j0)(real x) { return ABS(x) < 8 ? j_below_8(0, x) : wave(0, true, ABS(x)); }
real OCML(j1)(real x) { return ABS(x) < 8 ? j_below_8(1, x) : flip_sign(wave(1, true, ABS(x)), as_word(x)); }
real OCML(y0)(real x) { return x < 8 ? y_below_8(0, x) : wave(0, false, x); }
real OCML(y1)(real x) { return x < 8 ? y_below_8(1, x) : wave(1, false, x); }
real OCML(i0)(real x) { return modified(0, x); }
real OCML(i1)(real x) { return modified(1, x); }

/* The recurrences lose a little with each step, so float uses those of double. */
#if BY_PRECISION(0, 1)

/* The function of order n, from those of orders 0 and 1. */
INLINE double ascend(uint n, double x, double zeroth, double first) {
    double lower = zeroth, current = first, step = 2 / x;
    for (uint k = 1; k < n & ABS(current) < INF; k++) {
        double next = FMA(k * step, current, -lower);
        lower = current;
        current = next;
    }
    return n ? current : zeroth;
}

/* Negating the order or the argument changes the sign of an odd order's function. */
INLINE double by_parity(int n, bool negated, double value) { return n & negated ? -value : value; }

/* Ascending is stable up to the order x. Beyond it, the ratios of successive orders come from a continued fraction. */
double __ocml_jn_f64(int n, double x) {
    double a = ABS(x);
    uint order = abs(n), reached = a < order ? (uint)a : order;
    double value = ascend(reached, a, __ocml_j0_f64(a), __ocml_j1_f64(a)), ratio = 0;
    for (uint k = reached < order ? order + 10 + 8 * (uint)(cbrt((float)order) + 1) : 0; k > reached; k--) {
        ratio = a / FMA(-a, ratio, 2.0 * k);
        value *= k <= order ? ratio : 1;
    }
    return by_parity(n, (n < 0) != has_sign(x), a == INF ? 0 : value);
}

double __ocml_yn_f64(int n, double x) {
    return by_parity(n, n < 0, x == INF ? 0 : ascend(abs(n), x, __ocml_y0_f64(x), __ocml_y1_f64(x)));
}

float __ocml_jn_f32(int n, float x) { return __ocml_jn_f64(n, x); }
float __ocml_yn_f32(int n, float x) { return __ocml_yn_f64(n, x); }

#endif
