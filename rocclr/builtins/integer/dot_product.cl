/* cl_khr_integer_dot_product. Four products of bytes cannot overflow, so only the last sum saturates. */
#include "overloads.h"

#define DOT(signs, Result, A, B)                                                                          \
    BUILTIN Result dot(A a, B b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }                \
    BUILTIN Result dot_acc_sat(A a, B b, Result sum) { return add_sat(dot(a, b), sum); }                  \
    BUILTIN Result dot_4x8packed_##signs##_##Result(uint a, uint b) { return dot(as_##A(a), as_##B(b)); } \
    BUILTIN Result dot_acc_sat_4x8packed_##signs##_##Result(uint a, uint b, Result sum) {                 \
        return dot_acc_sat(as_##A(a), as_##B(b), sum);                                                    \
    }

DOT(uu, uint, uchar4, uchar4)
DOT(ss, int, char4, char4)
DOT(us, int, uchar4, char4)
DOT(su, int, char4, uchar4)
