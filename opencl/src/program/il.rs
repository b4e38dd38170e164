//! Programs that come from neither source nor a binary.

use crate::absent;
use crate::area::{Area, answer};
use crate::boundary::EMPTY;
use crate::context::Context;
use crate::program::Program;
use opencl_sys::*;

pub const AREA: Area = Area {
    device_info: |_, name| match name {
        CL_DEVICE_IL_VERSION | CL_DEVICE_BUILT_IN_KERNELS => answer(""),
        CL_DEVICE_ILS_WITH_VERSION | CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION => answer(EMPTY),
        _ => None,
    },
    ..Area::EMPTY
};

crate::dispatch::entry_points! {
    clCreateProgramWithIL(context | il, size; error) => absent::feature::<Context>;
    clSetProgramSpecializationConstant(program | id, size, value) => absent::feature::<Program>;
    clSetProgramReleaseCallback(program | notify, data) => absent::feature::<Program>;
    clCreateProgramWithBuiltInKernels(context | count, devices, names; error) => absent::choice::<Context>;
}
