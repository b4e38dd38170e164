//! The structs that describe a texture, in the runtime's form and in the driver's.

use super::resource::{Resource, View};
use crate::array::{ArrayId, ChannelDesc, Format, Kind, MipmapId};
use crate::boundary::Pointer;
use crate::error::{Code, Result, check_flags};
use rocclr::image::{Addressing, Sampling, Texture};
use std::fmt;

/// The values of `HIP_TRSF_*`.
const READ_AS_INTEGER: u32 = 0x1;
const NORMALIZED: u32 = 0x2;
const SRGB: u32 = 0x10;

/// The first member of each kind of resource.
#[derive(Clone, Copy)]
#[repr(C)]
union Storage {
    array: ArrayId,
    mipmap: MipmapId,
    pointer: Pointer,
}

impl fmt::Debug for Storage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // SAFETY: every member is any 64 bits.
        unsafe { self.pointer }.fmt(f)
    }
}

/// The members of a resource's union, laid over each other.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Described<Channels> {
    kind: u32,
    storage: Storage,
    channels: Channels,
    /// The size in bytes, or the width, height and pitch.
    sizes: [usize; 3],
}

/// `hipResourceDesc`.
pub type ResourceDesc = Described<ChannelDesc>;

/// `HIP_RESOURCE_DESC`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct DriverResourceDesc {
    described: Described<[u32; 2]>,
    reserved: [u32; 22],
    flags: u32,
}

impl<Channels: Default> Described<Channels> {
    fn read(&self, format: impl FnOnce(&Channels) -> Result<Format>) -> Result<Resource> {
        let (Self { storage, sizes, .. }, format) = (self, || format(&self.channels));
        // SAFETY: every member is any 64 bits.
        let (array, mipmap, pointer) = unsafe { (storage.array, storage.mipmap, storage.pointer) };
        Ok(match self.kind {
            0 => Resource::Array(array),
            1 => Resource::Mipmap(mipmap),
            2 => Resource::Linear(pointer, format()?, sizes[0]),
            3 => Resource::Pitched(pointer, format()?, *sizes),
            kind => {
                return Err(
                    Code::InvalidValue.because(format_args!("{kind} is no kind of resource"))
                );
            }
        })
    }

    fn new(resource: Resource, channels: impl FnOnce(Format) -> Channels) -> Self {
        let (kind, storage, format, sizes) = match resource {
            Resource::Array(array) => (0, Storage { array }, None, [0; 3]),
            Resource::Mipmap(mipmap) => (1, Storage { mipmap }, None, [0; 3]),
            Resource::Linear(pointer, format, size) => {
                (2, Storage { pointer }, Some(format), [size, 0, 0])
            }
            Resource::Pitched(pointer, format, sizes) => {
                (3, Storage { pointer }, Some(format), sizes)
            }
        };
        Self {
            kind,
            storage,
            channels: format.map(channels).unwrap_or_default(),
            sizes,
        }
    }
}

impl ResourceDesc {
    pub fn resource(&self) -> Result<Resource> {
        self.read(Format::from_channels)
    }
}

impl DriverResourceDesc {
    pub fn resource(&self) -> Result<Resource> {
        self.described
            .read(|&[format, count]| Format::from_driver(format, count))
    }
}

impl From<Resource> for ResourceDesc {
    fn from(resource: Resource) -> Self {
        Self::new(resource, Format::channel_desc)
    }
}

impl From<Resource> for DriverResourceDesc {
    fn from(resource: Resource) -> Self {
        let described = Described::new(resource, |it| [it.driver_format(), it.channels]);
        Self {
            described,
            reserved: [0; 22],
            flags: 0,
        }
    }
}

/// `hipResourceViewDesc`. `HIP_RESOURCE_VIEW_DESC` has the same members, and then reserved ones.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct ViewDesc {
    format: u32,
    /// Only a compressed format could have another size than its array.
    _extent: [usize; 3],
    levels: [u32; 2],
    layers: [u32; 2],
}

impl ViewDesc {
    pub fn view(&self) -> Result<View> {
        use Kind::*;
        const CHANNELS: [(Kind, u32); 8] = [
            (Unsigned, 8),
            (Signed, 8),
            (Unsigned, 16),
            (Signed, 16),
            (Unsigned, 32),
            (Signed, 32),
            (Float, 16),
            (Float, 32),
        ];
        let format = match self.format {
            0 => None,
            number @ 1..=24 => {
                let (kind, bits) = CHANNELS[(number as usize - 1) / 3];
                Some(Format {
                    kind,
                    bits,
                    channels: 1 << ((number - 1) % 3),
                })
            }
            25..=34 => {
                return Err(Code::NotSupported.because("textures cannot be block-compressed"));
            }
            _ => return Err(Code::InvalidValue.because("the view has an unknown format")),
        };
        Ok(View {
            format,
            levels: Some(self.levels),
            layers: Some(self.layers),
        })
    }
}

/// What both forms say about the levels of a mipmap, in this order.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Detail {
    /// Is kept, but no filter is anisotropic.
    pub anisotropy: u32,
    pub filter: u32,
    pub bias: f32,
    pub limits: [f32; 2],
}

/// `hipTextureDesc`.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Settings {
    pub addressing: [u32; 3],
    pub filter: u32,
    /// Is kept, but the type that a kernel reads decides whether values are normalised.
    pub read_mode: u32,
    pub srgb: i32,
    pub border: [f32; 4],
    pub normalized: i32,
    pub detail: Detail,
}

/// `HIP_TEXTURE_DESC`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct DriverSettings {
    addressing: [u32; 3],
    filter: u32,
    flags: u32,
    detail: Detail,
    border: [f32; 4],
    reserved: [i32; 12],
}

pub fn addressing(mode: u32) -> Result<Addressing> {
    use Addressing::*;
    let found = [Repeat, Edge, Mirror, Border].get(mode as usize).copied();
    found.ok_or_else(|| Code::InvalidValue.because(format_args!("{mode} is no address mode")))
}

/// Whether a filter mode is the linear one.
pub fn blends(mode: u32) -> Result<bool> {
    match mode {
        0 | 1 => Ok(mode == 1),
        _ => Err(Code::InvalidValue.because(format_args!("{mode} is no filter mode"))),
    }
}

impl Settings {
    pub fn flags(&self) -> u32 {
        let flag = |is_set: bool, flag: u32| if is_set { flag } else { 0 };
        flag(self.read_mode == 0, READ_AS_INTEGER)
            | flag(self.normalized != 0, NORMALIZED)
            | flag(self.srgb != 0, SRGB)
    }

    pub fn with_flags(self, flags: u32) -> Result<Self> {
        check_flags(flags, READ_AS_INTEGER | NORMALIZED | SRGB)?;
        Ok(Self {
            read_mode: (flags & READ_AS_INTEGER == 0).into(),
            normalized: (flags & NORMALIZED != 0).into(),
            srgb: (flags & SRGB != 0).into(),
            ..self
        })
    }

    /// How to sample so many axes and levels. What concerns others is not looked at, since programs
    /// leave it unset.
    pub fn rules(&self, axes: usize, levels: usize) -> Result<Texture> {
        let (normalized, mut modes) = (self.normalized != 0, [Addressing::Edge; 3]);
        for (own, &mode) in modes.iter_mut().zip(&self.addressing[..axes]) {
            *own = match addressing(mode)? {
                Addressing::Repeat | Addressing::Mirror if !normalized => Addressing::Edge,
                mode => mode,
            };
        }
        let detail = if levels > 1 {
            self.detail
        } else {
            Detail::default()
        };
        Ok(Texture {
            sampling: Sampling {
                normalized,
                addressing: modes,
                blends_texels: blends(self.filter)?,
                blends_levels: blends(detail.filter)?,
                detail: detail.limits,
            },
            border: self.border.map(f32::to_bits),
            bias: detail.bias,
        })
    }
}

impl DriverSettings {
    pub fn settings(&self) -> Result<Settings> {
        let Self {
            addressing,
            filter,
            detail,
            border,
            ..
        } = *self;
        Settings {
            addressing,
            filter,
            detail,
            border,
            ..Settings::default()
        }
        .with_flags(self.flags)
    }
}

impl From<Settings> for DriverSettings {
    fn from(settings: Settings) -> Self {
        let Settings {
            addressing,
            filter,
            detail,
            border,
            ..
        } = settings;
        Self {
            addressing,
            filter,
            flags: settings.flags(),
            detail,
            border,
            reserved: [0; 12],
        }
    }
}
