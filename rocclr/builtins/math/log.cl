/* Logarithms. */
#define SOURCE "math/log.cl"
#include "math/real.h"
#include "math/log.h"

BUILTIN real log(real x) { return log_or_special(x, log_of(split(x))); }
BUILTIN real log1p(real x) { return log_successor(x); }

/* ln(1 + f) (factor + factor_rest) + addend. */
INLINE real scaled_log(real f, real factor, real factor_rest, real addend) {
    return FMA(f, factor, FMA(log_curve(f, REAL(-0.0)), factor, FMA(f, factor_rest, addend)));
}

BUILTIN real log2(real x) {
    Split parts = split(x);
    return log_or_special(x, parts.e + scaled_log(parts.f, LOG2_E, LOG2_E_REST, REAL(-0.0)));
}

BUILTIN real log10(real x) {
    Split parts = split(x);
    real log10_e_rest = BY_PRECISION(-0x1.5b235ep-27f, 0x1.95355baaafad3p-57);
    real fraction = scaled_log(parts.f, REAL(M_LOG10E), log10_e_rest, parts.e * LOG10_2_REST);
    return log_or_special(x, FMA(parts.e, LOG10_2, fraction));
}
