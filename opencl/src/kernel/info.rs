//! Queries of kernels.

use super::{Instance, Kernel};
use crate::boundary::{Bytes, Query, Ref};
use crate::device::{Device, features};
use crate::error::{Error, INVALID_VALUE, Result, ensure};
use opencl_sys::*;
use rocclr::{KernelInfo, Param, ParamKind};

fn attributes(kernel: &KernelInfo) -> String {
    let sizes = [
        ("reqd_work_group_size", kernel.required_group),
        ("work_group_size_hint", kernel.group_hint),
    ];
    let spell =
        |(name, size): (_, Option<[u32; 3]>)| size.map(|[x, y, z]| format!("{name}({x},{y},{z})"));
    sizes
        .into_iter()
        .filter_map(spell)
        .chain(
            kernel
                .vector_hint
                .iter()
                .map(|name| format!("vec_type_hint({name})")),
        )
        .collect::<Vec<_>>()
        .join(" ")
}

pub fn kernel(kernel: Ref<Kernel>, name: cl_kernel_info, query: Query) -> Result<()> {
    match name {
        CL_KERNEL_FUNCTION_NAME => query.answer(&kernel.info().name),
        CL_KERNEL_NUM_ARGS => query.answer(kernel.info().params.len() as cl_uint),
        CL_KERNEL_ATTRIBUTES => query.answer(attributes(kernel.info())),
        CL_KERNEL_REFERENCE_COUNT => query.answer(kernel.retain_count()),
        CL_KERNEL_CONTEXT => query.answer(kernel.context()),
        CL_KERNEL_PROGRAM => query.answer(kernel.attachment.program()),
        _ => Err(INVALID_VALUE),
    }
}

fn qualifiers(param: &Param) -> cl_kernel_arg_type_qualifier {
    let bit = |word| match word {
        "const" => CL_KERNEL_ARG_TYPE_CONST,
        "restrict" => CL_KERNEL_ARG_TYPE_RESTRICT,
        "volatile" => CL_KERNEL_ARG_TYPE_VOLATILE,
        "pipe" => CL_KERNEL_ARG_TYPE_PIPE,
        _ => CL_KERNEL_ARG_TYPE_NONE,
    };
    param
        .qualifiers
        .split(' ')
        .fold(0, |all, word| all | bit(word))
}

pub fn argument(
    kernel: Ref<Kernel>,
    index: cl_uint,
    name: cl_kernel_arg_info,
    query: Query,
) -> Result<()> {
    let param = kernel.param(index)?;
    ensure(
        !kernel.attachment.program().hides_arguments(),
        CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
    )?;
    match name {
        CL_KERNEL_ARG_NAME => query.answer(&param.name),
        CL_KERNEL_ARG_TYPE_NAME => query.answer(&param.type_name),
        // The header's type is a 64-bit field, whatever the bindings say.
        CL_KERNEL_ARG_TYPE_QUALIFIER => query.answer(cl_bitfield::from(qualifiers(param))),
        CL_KERNEL_ARG_ACCESS_QUALIFIER => query.answer(match &*param.access {
            "read_only" => CL_KERNEL_ARG_ACCESS_READ_ONLY,
            "write_only" => CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
            "read_write" => CL_KERNEL_ARG_ACCESS_READ_WRITE,
            _ => CL_KERNEL_ARG_ACCESS_NONE,
        }),
        CL_KERNEL_ARG_ADDRESS_QUALIFIER => query.answer(match param.kind {
            ParamKind::Value | ParamKind::Sampler | ParamKind::Queue => {
                CL_KERNEL_ARG_ADDRESS_PRIVATE
            }
            ParamKind::Global | ParamKind::Image | ParamKind::Pipe => CL_KERNEL_ARG_ADDRESS_GLOBAL,
            ParamKind::Constant => CL_KERNEL_ARG_ADDRESS_CONSTANT,
            ParamKind::Local => CL_KERNEL_ARG_ADDRESS_LOCAL,
        }),
        _ => Err(INVALID_VALUE),
    }
}

impl Kernel {
    /// A query need not name the device if there is only one.
    fn queried(&self, device: Option<Ref<Device>>) -> Result<&Instance> {
        let instance = match (device, self.attachment.program().devices()) {
            (Some(device), _) => self.on(&device).ok(),
            (None, [_]) => self.instances.first(),
            (None, _) => None,
        };
        instance.ok_or(Error(CL_INVALID_DEVICE))
    }
}

pub fn work_group(
    kernel: Ref<Kernel>,
    device: Option<Ref<Device>>,
    name: cl_kernel_work_group_info,
    query: Query,
) -> Result<()> {
    let instance = kernel.queried(device)?;
    let info = instance.core.info();
    match name {
        CL_KERNEL_WORK_GROUP_SIZE => query.answer(kernel.limits(instance)?.max_group_size as usize),
        CL_KERNEL_COMPILE_WORK_GROUP_SIZE => query.answer(
            info.required_group
                .unwrap_or_default()
                .map(|size| size as usize),
        ),
        CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => {
            query.answer(instance.device.core.info().wave_size as usize)
        }
        CL_KERNEL_LOCAL_MEM_SIZE => {
            let arguments = kernel.arguments.lock().local_size() as u64;
            query.answer(arguments.saturating_add(info.static_local_size.into()))
        }
        CL_KERNEL_PRIVATE_MEM_SIZE => {
            query.answer(u64::from(kernel.limits(instance)?.private_size))
        }
        _ => Err(INVALID_VALUE),
    }
}

/// The product of the one to `most` sizes in a query's input.
fn product(input: &Bytes, most: usize) -> Result<usize> {
    const WORD: usize = size_of::<usize>();
    ensure(
        (1..=most).any(|count| input.size() == count * WORD),
        CL_INVALID_VALUE,
    )?;
    let (sizes, _) = input.get().ok_or(INVALID_VALUE)?.as_chunks::<WORD>();
    Ok(sizes.iter().fold(1, |total, size| {
        total.saturating_mul(usize::from_ne_bytes(*size))
    }))
}

/// A sub-group is a wave: a run of work-items in linear local order.
pub fn sub_group(
    kernel: Ref<Kernel>,
    device: Option<Ref<Device>>,
    name: cl_kernel_sub_group_info,
    input: Bytes,
    query: Query,
) -> Result<()> {
    let instance = kernel.queried(device)?;
    ensure(features::has("subgroups"), CL_INVALID_OPERATION)?;
    let wave = instance.device.core.info().wave_size as usize;
    let largest = || Ok::<_, Error>(kernel.limits(instance)?.max_group_size as usize);
    match name {
        CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE => query.answer(product(&input, 3)?.min(wave)),
        CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE => query.answer(product(&input, 3)?.div_ceil(wave)),
        CL_KERNEL_MAX_NUM_SUB_GROUPS => query.answer(largest()?.div_ceil(wave)),
        CL_KERNEL_COMPILE_NUM_SUB_GROUPS => query.answer(0usize),
        CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT => {
            let count = product(&input, 1)?;
            let size = match instance.core.info().required_group {
                Some(required) => required.map(|size| size as usize),
                None => [count.saturating_mul(wave), 1, 1],
            };
            let items: usize = size.iter().product();
            let possible = (1..=largest()?).contains(&items) && items.div_ceil(wave) == count;
            let dimensions = query.capacity().map_or(3, |room| room / size_of::<usize>());
            query.answer(&if possible { size } else { [0; 3] }[..dimensions.clamp(1, 3)])
        }
        _ => Err(INVALID_VALUE),
    }
}
