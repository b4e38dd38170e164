//! Sampler objects.

use crate::boundary::{Bytes, Properties, Query, Ref, object};
use crate::context::Context;
use crate::error::{INVALID_VALUE, Result, ensure};
use crate::kernel::arguments::Argument;
use opencl_sys::*;
use rocclr::Param;
use rocclr::image::{Addressing, Sampling};

pub struct Sampler {
    context: Ref<Context>,
    sampling: Sampling,
    addressing: cl_addressing_mode,
    properties: Properties,
}
object!(Sampler, CL_INVALID_SAMPLER);

/// The properties, in the order in which [`new`] takes their values.
const NAMES: [cl_sampler_info; 6] = [
    CL_SAMPLER_NORMALIZED_COORDS,
    CL_SAMPLER_ADDRESSING_MODE,
    CL_SAMPLER_FILTER_MODE,
    CL_SAMPLER_MIP_FILTER_MODE,
    CL_SAMPLER_LOD_MIN,
    CL_SAMPLER_LOD_MAX,
];

fn new(
    context: Ref<Context>,
    values: [Option<u64>; 6],
    properties: Properties,
) -> Result<Ref<Sampler>> {
    let [normalized, addressing, filter, mip_filter, least, most] = values;
    let word = |value: Option<u64>, default| {
        value
            .map_or(Ok(default), u32::try_from)
            .map_err(|_| INVALID_VALUE)
    };
    let is_linear = |filter| match word(filter, CL_FILTER_NEAREST)? {
        CL_FILTER_NEAREST => Ok(false),
        CL_FILTER_LINEAR => Ok(true),
        _ => Err(INVALID_VALUE),
    };
    // A float lies in the low half of its property, and the other half may hold anything.
    let real =
        |value: Option<u64>, default| value.map_or(default, |bits| f32::from_bits(bits as u32));
    let (addressing, detail) = (
        word(addressing, CL_ADDRESS_CLAMP)?,
        [real(least, 0.), real(most, f32::MAX)],
    );
    ensure(
        normalized <= Some(CL_TRUE.into()) && detail[0] <= detail[1],
        CL_INVALID_VALUE,
    )?;
    let sampling = Sampling {
        normalized: normalized != Some(CL_FALSE.into()),
        addressing: [match addressing {
            CL_ADDRESS_NONE => Addressing::Unspecified,
            CL_ADDRESS_CLAMP_TO_EDGE => Addressing::Edge,
            CL_ADDRESS_CLAMP => Addressing::Border,
            CL_ADDRESS_REPEAT => Addressing::Repeat,
            CL_ADDRESS_MIRRORED_REPEAT => Addressing::Mirror,
            _ => return Err(INVALID_VALUE),
        }; 3],
        blends_texels: is_linear(filter)?,
        blends_levels: is_linear(mip_filter)?,
        detail,
    };
    Ok(Ref::new(Sampler {
        context,
        sampling,
        addressing,
        properties,
    }))
}

pub fn create(
    context: Ref<Context>,
    normalized: cl_bool,
    addressing: cl_addressing_mode,
    filter: cl_filter_mode,
) -> Result<Ref<Sampler>> {
    let [a, b, c] = [normalized, addressing, filter].map(|value| Some(value.into()));
    new(context, [a, b, c, None, None, None], Properties::default())
}

pub fn with_properties(context: Ref<Context>, properties: Properties) -> Result<Ref<Sampler>> {
    let values = properties.values(NAMES.map(u64::from), CL_INVALID_VALUE)?;
    new(context, values, properties)
}

pub fn info(sampler: Ref<Sampler>, name: cl_sampler_info, query: Query) -> Result<()> {
    let filter = |blends| {
        if blends {
            CL_FILTER_LINEAR
        } else {
            CL_FILTER_NEAREST
        }
    };
    let sampling = &sampler.sampling;
    match name {
        CL_SAMPLER_REFERENCE_COUNT => query.answer(sampler.retain_count()),
        CL_SAMPLER_CONTEXT => query.answer(&sampler.context),
        CL_SAMPLER_NORMALIZED_COORDS => query.answer(sampling.normalized),
        CL_SAMPLER_ADDRESSING_MODE => query.answer(sampler.addressing),
        CL_SAMPLER_FILTER_MODE => query.answer(filter(sampling.blends_texels)),
        CL_SAMPLER_MIP_FILTER_MODE => query.answer(filter(sampling.blends_levels)),
        CL_SAMPLER_LOD_MIN => query.answer(sampling.detail[0].to_bits()),
        CL_SAMPLER_LOD_MAX => query.answer(sampling.detail[1].to_bits()),
        CL_SAMPLER_PROPERTIES => query.answer(&sampler.properties.0),
        _ => Err(INVALID_VALUE),
    }
}

/// `clSetKernelArg` for a sampler.
pub fn argument(context: &Ref<Context>, _: &Param, value: Bytes) -> Result<Argument> {
    let sampler = super::argument::handle::<Sampler>(&value)?;
    ensure(sampler.context == *context, CL_INVALID_SAMPLER)?;
    Ok(Argument::Bits(sampler.sampling.bits()))
}
