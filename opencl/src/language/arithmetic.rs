//! Types and arithmetic.

use crate::area::{Area, V1, V3, answer};
use crate::boundary::NameVersion;
use opencl_sys::CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR as PACKED_ACCELERATION;
use opencl_sys::*;

pub const AREA: Area = Area {
    offers: &[
        NameVersion("cl_amd_media_ops", V1),
        NameVersion("cl_amd_media_ops2", V1),
        NameVersion("cl_khr_extended_bit_ops", V1),
        NameVersion("cl_khr_fp16", V1),
        NameVersion("cl_khr_fp64", V1),
        NameVersion("cl_khr_integer_dot_product", make_version(2, 0, 0)),
        NameVersion("__opencl_c_fp64", V3),
        NameVersion("__opencl_c_int64", V3),
        NameVersion("__opencl_c_integer_dot_product_input_4x8bit", V3),
        NameVersion("__opencl_c_integer_dot_product_input_4x8bit_packed", V3),
    ],
    device_info: |device, name| match name {
        CL_DEVICE_SINGLE_FP_CONFIG => answer(IEEE_754 | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT),
        CL_DEVICE_DOUBLE_FP_CONFIG | CL_DEVICE_HALF_FP_CONFIG => answer(IEEE_754),
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF => answer(1u32),
        CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF => {
            answer((device.core.info().vector_bytes / 2).clamp(1, 16))
        }
        CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES => answer(
            CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT
                | CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED,
        ),
        // No form is faster than the same sum written out.
        CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR | PACKED_ACCELERATION => {
            answer([false; 6])
        }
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
