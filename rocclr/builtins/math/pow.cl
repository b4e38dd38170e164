/* Powers, as e^(y ln|x|) with the exponent in two words. */
#define SOURCE "math/pow.cl"
#include "math/real.h"
#include "math/exp.h"
#include "math/log.h"

/* |x|^(y + y_rest), for finite x other than zero. */
INLINE real power(real x, real y, real y_rest) {
    Wide ln = log_wide(ABS(x)), product = exact_product(ln.high, y);
    product.low = FMA(ln.low, y, product.low);
    if (y_rest != 0) product.low = FMA(ln.high, y_rest, product.low);
    return exp_wide(product);
}

INLINE bool is_ordinary(real x, real y) { return (x > 0) & (x < INF) & (ABS(y) < INF); }

/* |x|^y where x is zero, infinite or NaN and y is not zero; otherwise `result`. */
INLINE real power_or_limit(real x, real y, real result) {
    real limit = (x == 0) == (y < 0) ? INF : 0;
    return x != x | y != y ? x + y : x == 0 | ABS(x) == INF ? limit : result;
}

BUILTIN real pow(real x, real y) {
    real result = power(x, y, REAL(0));
    if (UNLIKELY(!is_ordinary(x, y))) {
        bool integer = TRUNC(y) == y, odd = integer & (TRUNC(y / 2) != y / 2);
        result = power_or_limit(x, y, result);
        result = odd ? flip_sign(result, as_word(x)) : result;
        result = x < 0 & x > -INF & !integer ? NOT_A_NUMBER : result;
        result = y == 0 | x == 1 | (x == -1 & ABS(y) == INF) ? 1 : result;
    }
    /* Programs often square with a constant exponent, and then all of the above folds away. */
    return y == 2 ? x * x : result;
}

BUILTIN real powr(real x, real y) {
    real result = power(x, y, REAL(0));
    /* 1^inf is NaN already. */
    if (UNLIKELY(!is_ordinary(x, y)))
        result = x < 0 | (y == 0 & (x == 0 | x == INF)) ? NOT_A_NUMBER : power_or_limit(x, y, result);
    return result;
}

BUILTIN real pown(real x, int n) {
    /* A float does not hold every int. */
    Wide y = BY_PRECISION(exact_sum(REAL(n & ~0xff), REAL(n & 0xff)), ((Wide){n, 0}));
    real result = power_or_limit(x, y.high, power(x, y.high, y.low));
    return n == 2 ? x * x : n == 0 ? 1 : flip_sign(result, n & 1 ? as_word(x) : 0);
}

BUILTIN real rootn(real x, int n) {
    real y = 1 / REAL(n), y_rest = FMA(-y, n, 1) * y;
    real result = power_or_limit(x, y, power(x, y, y_rest));
    return n == 0 | (x < 0 & !(n & 1)) ? NOT_A_NUMBER : flip_sign(result, n & 1 ? as_word(x) : 0);
}
