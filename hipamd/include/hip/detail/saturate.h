/* From floating point to integers, on the host and the device. */
#pragma once

#include <hip/hip_common.h>

/* As on a GPU, this truncates, a number that is out of range saturates, and NaN gives 0. */
template <typename Integer, typename T> __CLR_ANYWHERE Integer __clr_saturate(T x) {
    constexpr bool is_signed = Integer(-1) < 1;
    constexpr Integer most = ~0ull >> (64 - 8 * sizeof(Integer) + is_signed), least = Integer(~most);
    return x >= T(most) ? most : x > T(least) ? Integer(x) : x == x ? least : 0;
}
