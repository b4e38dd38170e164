//! Programs from SPIR-V, which every device takes if a translator is installed.

use super::{Origin, Program};
use crate::absent;
use crate::area::{Area, V1, answer};
use crate::boundary::{Bytes, EMPTY, NameVersion, Ref};
use crate::context::Context;
use crate::dispatch::TABLE;
use crate::error::{Error, INVALID_VALUE, Result};
use opencl_sys::*;
use parking_lot::Mutex;
use rocclr::compiler::Translator;
use rocclr::compiler::spirv::{Mismatch, Module, NEWEST_MINOR};
use std::sync::Arc;

const EXTENSIONS: [&str; 4] = [
    "cl_khr_expect_assume",
    "cl_khr_il_program",
    "cl_khr_spirv_linkonce_odr",
    "cl_khr_spirv_no_integer_wrap_decoration",
];

pub const AREA: Area = Area {
    extensions_of: |_| {
        let offered = EXTENSIONS.iter().filter(|_| Translator::find().is_ok());
        offered.map(|name| NameVersion(name, V1)).collect()
    },
    device_info: |_, name| match name {
        CL_DEVICE_IL_VERSION => {
            let names = minor_versions().map(|minor| format!("SPIR-V_1.{minor}"));
            answer(names.collect::<Vec<_>>().join(" "))
        }
        CL_DEVICE_ILS_WITH_VERSION => {
            let named = |minor| NameVersion("SPIR-V", make_version(1, minor, 0));
            answer(minor_versions().map(named).collect::<Vec<_>>())
        }
        CL_DEVICE_BUILT_IN_KERNELS => answer(""),
        CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION => answer(EMPTY),
        _ => None,
    },
    function: |name| match name {
        b"clCreateProgramWithILKHR" => TABLE.clCreateProgramWithIL.map(|it| it as *mut _),
        _ => None,
    },
    ..Area::EMPTY
};

crate::dispatch::entry_points! {
    clCreateProgramWithIL(context, il & size; error) => create;
    clSetProgramSpecializationConstant(program, id, size & value) => specialize;
    clSetProgramReleaseCallback(program | notify, data) => absent::feature::<Program>;
    clCreateProgramWithBuiltInKernels(context | count, devices, names; error) => absent::choice::<Context>;
}

fn minor_versions() -> impl Iterator<Item = u32> {
    (0..=NEWEST_MINOR).filter(|_| Translator::find().is_ok())
}

pub struct Il {
    pub given: Vec<u8>,
    /// With the specialization constants that have been set.
    specialized: Mutex<Module>,
    translator: &'static Translator,
}

impl Il {
    pub fn translate(&self, uniform_groups: bool) -> rocclr::Result<Arc<rocclr::Program>> {
        let module = self.specialized.lock().clone();
        self.translator.translate(&module, uniform_groups)
    }
}

fn translator(context: &Context) -> Result<&'static Translator> {
    Translator::find().map_err(|why| {
        let (reason, remedy) = (&why.reason, &why.remedy);
        context.explain(format!("SPIR-V cannot be read: {reason}; {remedy}"));
        Error(CL_INVALID_OPERATION)
    })
}

fn create(context: Ref<Context>, il: Bytes) -> Result<Ref<Program>> {
    let translator = translator(&context)?;
    let given = il.get().ok_or(INVALID_VALUE)?;
    let module = Module::parse(given).map_err(|cause| {
        context.explain(cause);
        INVALID_VALUE
    })?;
    let il = Il {
        given: given.into(),
        specialized: Mutex::new(module),
        translator,
    };
    Ok(Program::unbuilt(context, Origin::Il(il)))
}

fn specialize(program: Ref<Program>, id: cl_uint, value: Bytes) -> Result<()> {
    translator(&program.context)?;
    let il = program.il().ok_or(Error(CL_INVALID_PROGRAM))?;
    let value = value.get().ok_or(INVALID_VALUE)?;
    let outcome = il.specialized.lock().specialize(id, value);
    outcome.map_err(|mismatch| match mismatch {
        Mismatch::Id => Error(CL_INVALID_SPEC_ID),
        Mismatch::Size(size) => {
            let cause = format!("the size of specialization constant {id} is {size}");
            program.context.explain(cause);
            INVALID_VALUE
        }
    })
}
