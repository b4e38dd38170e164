//! The calls for texture references.

use super::binding::Reference;
use super::descriptions::{Detail, Settings, addressing, blends};
use super::resource::Resource;
use super::{MAX_LINEAR_WIDTH, required};
use crate::array::{ArrayId, ChannelDesc, FlatDescriptor, Format, MipmapId};
use crate::boundary::{Out, Pointer, Text};
use crate::code::module::ModuleId;
use crate::error::{Code, Result};
use crate::memory::ranges;

entry_points! {
    hipGetTextureReference(reference: Out<Reference>, symbol: Pointer) =>
        reference.set_with(|| Reference::registered(symbol));
    hipModuleGetTexRef(reference: Out<Reference>, module: ModuleId, name: Text) =>
        reference.set_with(|| in_module(module, name));

    hipBindTexture(offset: Out<usize>, reference: Reference, pointer: Pointer, channels: Channels, size: usize) =>
        format(channels).and_then(|format| bind_linear(offset, reference, pointer, format, size));
    hipTexRefSetAddress(offset: Out<usize>, reference: Reference, pointer: Pointer, size: usize) =>
        reference.format().and_then(|format| bind_linear(offset, reference, pointer, format, size));
    hipBindTexture2D(
        offset: Out<usize>, reference: Reference, pointer: Pointer, channels: Channels, width: usize, height: usize,
        pitch: usize,
    ) => bind_memory(offset, reference, Resource::Pitched(pointer, format(channels)?, [width, height, pitch]));
    hipTexRefSetAddress2D(reference: Reference, shape: Option<&FlatDescriptor>, pointer: Pointer, pitch: usize) => {
        let shape = required(shape)?.shape()?;
        reference.bind(Resource::Pitched(pointer, shape.format, [shape.extent[0], shape.extent[1], pitch]), None)
    };
    hipBindTextureToArray(reference: Reference, array: ArrayId, channels: Channels) =>
        reference.bind(Resource::Array(array), Some(format(channels)?));
    hipBindTextureToMipmappedArray(reference: Reference, mipmap: MipmapId, channels: Channels) =>
        reference.bind(Resource::Mipmap(mipmap), Some(format(channels)?));
    hipTexRefSetArray(reference: Reference, array: ArrayId, flags: u32) =>
        bind_with_own_format(reference, Resource::Array(array), flags);
    hipTexRefSetMipmappedArray(reference: Reference, mipmap: MipmapId, flags: u32) =>
        bind_with_own_format(reference, Resource::Mipmap(mipmap), flags);
    hipUnbindTexture(reference: Reference) => reference.unbind();

    hipGetTextureAlignmentOffset(offset: Out<usize>, reference: Reference) =>
        offset.set_with(|| reference.resource().map(|_| 0));
    hipTexRefGetAddress(pointer: Out<Pointer>, reference: Reference) =>
        pointer.set_with(|| bound(reference, Resource::pointer));
    hipTexRefGetArray(array: Out<ArrayId>, reference: Reference) => array.set_with(|| {
        bound(reference, |it| if let Resource::Array(array) = it { Some(array) } else { None })
    });
    hipTexRefGetMipMappedArray(mipmap: Out<MipmapId>, reference: Reference) => mipmap.set_with(|| {
        bound(reference, |it| if let Resource::Mipmap(mipmap) = it { Some(mipmap) } else { None })
    });

    hipTexRefSetFormat(reference: Reference, format: u32, channels: u32) =>
        reference.set_format(Format::from_driver(format, channels)?);
    hipTexRefGetFormat(format: Out<u32>, channels: Out<u32>, reference: Reference) => reference.format().map(|it| {
        format.set_if_wanted(it.driver_format());
        channels.set_if_wanted(it.channels);
    });

    hipTexRefSetAddressMode(reference: Reference, axis: u32, mode: u32) =>
        addressing(mode).and_then(|_| reference.change(|it| along(it, axis).map(|own| *own = mode)));
    hipTexRefGetAddressMode(mode: Out<u32>, reference: Reference, axis: u32) =>
        mode.set(*along(&mut reference.settings()?, axis)?);
    hipTexRefSetBorderColor(reference: Reference, colour: Option<&[f32; 4]>) =>
        reference.change(|it| required(colour).map(|&colour| it.border = colour));
    hipTexRefGetBorderColor(colour: Out<[f32; 4]>, reference: Reference) => colour.set(reference.settings()?.border);
    hipTexRefSetFilterMode(reference: Reference, mode: u32) =>
        reference.change(|it| blends(mode).map(|_| it.filter = mode));
    hipTexRefGetFilterMode(mode: Out<u32>, reference: Reference) => mode.set(reference.settings()?.filter);
    hipTexRefSetFlags(reference: Reference, flags: u32) =>
        reference.change(|it| it.with_flags(flags).map(|changed| *it = changed));
    hipTexRefGetFlags(flags: Out<u32>, reference: Reference) => flags.set(reference.settings()?.flags());

    hipTexRefSetMaxAnisotropy(reference: Reference, ratio: u32) =>
        change_detail(reference, |it| it.anisotropy = ratio);
    hipTexRefGetMaxAnisotropy(ratio: Out<u32>, reference: Reference) =>
        ratio.set(reference.settings()?.detail.anisotropy);
    hipTexRefSetMipmapFilterMode(reference: Reference, mode: u32) =>
        blends(mode).and_then(|_| change_detail(reference, |it| it.filter = mode));
    hipTexRefGetMipmapFilterMode(mode: Out<u32>, reference: Reference) => mode.set(reference.settings()?.detail.filter);
    hipTexRefSetMipmapLevelBias(reference: Reference, bias: f32) => change_detail(reference, |it| it.bias = bias);
    hipTexRefGetMipmapLevelBias(bias: Out<f32>, reference: Reference) => bias.set(reference.settings()?.detail.bias);
    hipTexRefSetMipmapLevelClamp(reference: Reference, least: f32, most: f32) =>
        change_detail(reference, |it| it.limits = [least, most]);
    hipTexRefGetMipmapLevelClamp(least: Out<f32>, most: Out<f32>, reference: Reference) => {
        let limits = reference.settings()?.detail.limits;
        least.set(limits[0]).and_then(|()| most.set(limits[1]))
    };
}

type Channels<'a> = Option<&'a ChannelDesc>;

/// `HIP_TRSA_OVERRIDE_FORMAT`.
const OVERRIDE_FORMAT: u32 = 0x1;

fn format(channels: Channels) -> Result<Format> {
    Format::from_channels(required(channels)?)
}

fn in_module(module: ModuleId, name: Text) -> Result<Reference> {
    let (module, name) = (module.get()?, name.get()?.to_string_lossy());
    if name.is_empty() {
        return Err(Code::InvalidValue.because("the name is empty"));
    }
    Reference::in_module(module.context, &module.program, &name)
}

/// The default size is 4 GiB, so a size beyond the allocation means the rest of it.
fn bind_linear(
    offset: Out<usize>,
    reference: Reference,
    pointer: Pointer,
    format: Format,
    size: usize,
) -> Result<()> {
    let block = ranges::get(pointer)?;
    let room = block.size - (pointer.0 - block.address) as usize;
    let size = if size > room {
        room.min(MAX_LINEAR_WIDTH * format.size())
    } else {
        size
    };
    bind_memory(offset, reference, Resource::Linear(pointer, format, size))
}

/// A texture may start at any texel, so kernels never need an offset.
fn bind_memory(offset: Out<usize>, reference: Reference, resource: Resource) -> Result<()> {
    reference
        .bind(resource, None)
        .map(|()| offset.set_if_wanted(0))
}

fn bind_with_own_format(reference: Reference, resource: Resource, flags: u32) -> Result<()> {
    match flags {
        OVERRIDE_FORMAT => reference.bind(resource, None),
        _ => Err(Code::InvalidValue.because("the flags must be HIP_TRSA_OVERRIDE_FORMAT")),
    }
}

fn bound<T>(reference: Reference, pick: impl FnOnce(Resource) -> Option<T>) -> Result<T> {
    let picked = reference.resource()?.and_then(pick);
    picked
        .ok_or_else(|| Code::InvalidValue.because("the reference is not bound to such a resource"))
}

fn along(settings: &mut Settings, axis: u32) -> Result<&mut u32> {
    let mode = settings.addressing.get_mut(axis as usize);
    mode.ok_or_else(|| Code::InvalidValue.because("the axis is not 0, 1 or 2"))
}

fn change_detail(reference: Reference, change: impl FnOnce(&mut Detail)) -> Result<()> {
    reference.change(|settings| {
        change(&mut settings.detail);
        Ok(())
    })
}
