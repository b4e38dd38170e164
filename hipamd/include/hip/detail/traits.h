/* Type traits and sized integers, under the names that hipRTC's programs know. */
#pragma once

#include <hip/hip_common.h>

typedef signed char __hip_int8_t;
typedef short __hip_int16_t;
typedef int __hip_int32_t;
typedef long long __hip_int64_t;
typedef unsigned char __hip_uint8_t;
typedef unsigned short __hip_uint16_t;
typedef unsigned __hip_uint32_t;
typedef unsigned long long __hip_uint64_t;

#ifdef __HIPCC_RTC__

namespace __hip_internal {

template <typename T, T constant> struct integral_constant {
    using value_type = T;
    using type = integral_constant;
    static constexpr T value = constant;
    constexpr operator T() const { return constant; }
    constexpr T operator()() const { return constant; }
};
template <bool holds> using bool_constant = integral_constant<bool, holds>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;

template <bool, typename T = void> struct enable_if {};
template <typename T> struct enable_if<true, T> { using type = T; };
template <bool, typename T, typename> struct conditional { using type = T; };
template <typename T, typename U> struct conditional<false, T, U> { using type = U; };
template <typename T> struct remove_cv { using type = __remove_cv(T); };

#define __CLR_TRAIT(name) template <typename T> struct name : bool_constant<__##name(T)> {};
__CLR_TRAIT(is_arithmetic) __CLR_TRAIT(is_floating_point) __CLR_TRAIT(is_integral) __CLR_TRAIT(is_signed)
__CLR_TRAIT(is_standard_layout) __CLR_TRAIT(is_trivial) __CLR_TRAIT(is_void)
#undef __CLR_TRAIT
template <typename T, typename U> struct is_same : bool_constant<__is_same(T, U)> {};
template <typename T, typename U> struct is_convertible : bool_constant<__is_convertible(T, U)> {};

}

#else

#include <type_traits>

namespace __hip_internal {

using std::conditional;
using std::enable_if;
using std::false_type;
using std::integral_constant;
using std::is_arithmetic;
using std::is_convertible;
using std::is_floating_point;
using std::is_integral;
using std::is_same;
using std::is_signed;
using std::is_standard_layout;
using std::is_void;
using std::remove_cv;
using std::true_type;

}

#endif

namespace __clr {

template <bool holds> using only_if = typename __hip_internal::enable_if<holds, int>::type;
template <typename T> using if_integer = only_if<__hip_internal::is_integral<T>::value>;
template <typename T, typename U> using if_same = only_if<__hip_internal::is_same<T, U>::value>;
/* T, in a place from which it is not deduced. */
template <typename T> using given = typename __hip_internal::enable_if<true, T>::type;

template <typename To, typename From> __CLR_ANYWHERE To bits_as(From from) {
    To to;
    __builtin_memcpy((void*)&to, &from, sizeof to);
    return to;
}

}
