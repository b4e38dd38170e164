//! Types and arithmetic.

use crate::area::{Area, V1, V3, answer};
use crate::boundary::NameVersion;
use opencl_sys::*;

pub const AREA: Area = Area {
    offers: &[
        NameVersion("cl_khr_fp64", V1),
        NameVersion("__opencl_c_fp64", V3),
        NameVersion("__opencl_c_int64", V3),
    ],
    device_info: |_, name| match name {
        CL_DEVICE_SINGLE_FP_CONFIG => answer(IEEE_754 | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
        CL_DEVICE_DOUBLE_FP_CONFIG => answer(IEEE_754),
        CL_DEVICE_HALF_FP_CONFIG => answer(0u64),
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF | CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF => answer(0u32),
        _ => None,
    },
    ..Area::EMPTY
};

/// Arithmetic rounds to nearest. The other directions are those of conversions.
const IEEE_754: cl_device_fp_config = CL_FP_DENORM
    | CL_FP_INF_NAN
    | CL_FP_ROUND_TO_NEAREST
    | CL_FP_ROUND_TO_ZERO
    | CL_FP_ROUND_TO_INF
    | CL_FP_FMA;
