/* Compiles a file twice, with `real` as float and then as double. The file defines SOURCE as its own
 * path and includes this header first.
 *
 * On the CPU every operation here is widened over a packet of work-items. So the functions use
 * selects and polynomials, no tables, and branch only around cases that are rare in real programs.
 *
 * A file that defines one overload of an OpenCL name hides clang's declarations of the others. So the
 * files of this folder share code through headers, and do not call each other by OpenCL's names. */
#ifndef CLR_REAL_H
#define CLR_REAL_H

#include "overloads.h"
#include "math/coefficients.h"

/* The error analyses count on every rounding being where the source puts it. */
#pragma OPENCL FP_CONTRACT OFF
/* Conditions are joined with & and |, which leave no branch. */
#pragma clang diagnostic ignored "-Wbitwise-conditional-parentheses"
#pragma clang diagnostic ignored "-Wparentheses"

#define real BY_PRECISION(float, double)
/* The unsigned integer of the same size, and the casts that keep the bits. */
#define word BY_PRECISION(uint, ulong)
#define as_real BY_PRECISION(as_float, as_double)
#define as_word BY_PRECISION(as_uint, as_ulong)
#define REAL(constant) ((real)(constant))

/* The name that HIP's headers call. */
#define OCML(name) BY_PRECISION(__ocml_##name##_f32, __ocml_##name##_f64)

#define FRACTION_BITS BY_PRECISION(23, 52)
#define FRACTION_MASK (((word)1 << FRACTION_BITS) - 1)
#define SIGN_SHIFT BY_PRECISION(31, 63)
#define SIGN_MASK ((word)1 << SIGN_SHIFT)
#define BIAS BY_PRECISION(127, 1023)
#define LEAST_NORMAL BY_PRECISION(FLT_MIN, DBL_MIN)
#define EPSILON BY_PRECISION(FLT_EPSILON, DBL_EPSILON)
#define INF REAL(INFINITY)
#define NOT_A_NUMBER REAL(NAN)
/* Adding this to a small number rounds it to an integer, which the low bits of the sum then hold. */
#define ROUNDER BY_PRECISION(0x1.8p23f, 0x1.8p52)

/* Constants, each with what rounding it left over. */
#define PI REAL(M_PI)
#define PI_REST BY_PRECISION(-0x1.777a5cp-24f, 0x1.1a62633145c07p-53)
#define LN2 REAL(M_LN2)
#define LN2_REST BY_PRECISION(-0x1.05c61p-29f, 0x1.abc9e3b39803fp-56)
#define LOG2_E REAL(M_LOG2E)
#define LOG2_E_REST BY_PRECISION(0x1.4ae0cp-26f, 0x1.777d0ffda0d24p-56)
#define LOG10_2 REAL(0x1.34413509f79ffp-2)
#define LOG10_2_REST BY_PRECISION(-0x1.ec10cp-27f, -0x1.9dc1da994fd21p-59)

/* Single instructions. */
#define FMA(a, b, c) __builtin_elementwise_fma(REAL(a), REAL(b), REAL(c))
#define COPYSIGN(magnitude, sign) __builtin_elementwise_copysign(REAL(magnitude), sign)
#define ABS __builtin_elementwise_abs
#define SQRT __builtin_elementwise_sqrt
#define FLOOR __builtin_elementwise_floor
#define TRUNC __builtin_elementwise_trunc
#define RINT __builtin_elementwise_rint

/* P(x) by Horner's rule, for a parenthesized list of coefficients. */
#define POLYNOMIAL(x, terms)                                                                    \
    ({                                                                                          \
        const real c_[] = {SPREAD terms};                                                       \
        const int last_ = sizeof c_ / sizeof *c_ - 1;                                           \
        real x_ = (x), sum_ = c_[last_];                                                        \
        _Pragma("unroll") for (int i_ = last_ - 1; i_ >= 0; i_--) sum_ = FMA(sum_, x_, c_[i_]); \
        sum_;                                                                                   \
    })

/* x + x^3 P(x^2). */
#define ODD_POLYNOMIAL(x, terms) FMA((x) * ((x) * (x)), POLYNOMIAL((x) * (x), terms), x)

#define Wide BY_PRECISION(WideFloat, WideDouble)

#define BY_PRECISION(for_float, for_double) for_float
#include SOURCE
#undef BY_PRECISION
#define BY_PRECISION(for_float, for_double) for_double

#endif

/* The unevaluated sum of a number and a much smaller one. */
typedef struct {
    real high, low;
} Wide;

/* a + b without error, if a is zero or has an exponent at least as large as b's. */
INLINE Wide exact_sum(real a, real b) {
    real sum = a + b;
    return (Wide){sum, (a - sum) + b};
}

INLINE Wide exact_product(real a, real b) { return (Wide){a * b, FMA(a, b, -(a * b))}; }

/* These pass a NaN in `x` on. */
INLINE real at_most(real x, real limit) { return x > limit ? limit : x; }
INLINE real at_least(real x, real limit) { return x < limit ? limit : x; }
INLINE real within(real x, real limit) { return at_most(at_least(x, -limit), limit); }

/* Negates x if the top bit of `sign` is set. */
INLINE real flip_sign(real x, word sign) { return as_real(as_word(x) ^ (sign & SIGN_MASK)); }
INLINE bool has_sign(real x) { return as_word(x) >> SIGN_SHIFT; }

/* Adding this to a small number n rounds it into the form that `times_power_of_two` takes. */
#define EXPONENT_ROUNDER (ROUNDER + 2 * BIAS)

/* x 2^n for |n| < 2 BIAS - 1, where `rounded` is n + EXPONENT_ROUNDER. Two factors reach past both ends
 * of the exponent's range, and for x near 1 only the second rounds. */
INLINE real times_power_of_two(real x, real rounded) {
    word first = as_word(rounded) << (FRACTION_BITS - 1) & ~FRACTION_MASK;
    word second = (as_word(rounded) << FRACTION_BITS) - first;
    return x * as_real(first) * as_real(second);
}
