//! Arrays, which textures and surfaces read.
//!
//! An array is device memory without gaps: row after row, and slice after slice. Layers and the
//! faces of a cube are slices. Programs see only a handle, so nothing outside depends on that.

mod format;
mod mipmap;
mod shape;

pub use format::{ChannelDesc, Format, Kind};
pub use mipmap::MipmapId;
pub use shape::{LIMITS, Shape};

use crate::boundary::{Handle, Object, Out};
use crate::context::Context;
use crate::copy::pitched::Extent;
use crate::error::{Code, Result};
use crate::memory::allocation;
use crate::{graph, thread};
use rocclr::{Address, MemoryKind, Region};
use std::any::Any;
use std::sync::{Arc, OnceLock};

entry_points! {
    hipCreateChannelDesc(x: i32, y: i32, z: i32, w: i32, kind: u32) -> ChannelDesc =>
        Ok(ChannelDesc { bits: [x, y, z, w], kind });

    hipMallocArray(array: Out<ArrayId>, channels: Option<&ChannelDesc>, width: usize, height: usize, flags: u32) =>
        array.set_with(|| create(described(channels, Extent([width, height, 0]), flags)?));
    hipMalloc3DArray(array: Out<ArrayId>, channels: Option<&ChannelDesc>, extent: Extent, flags: u32) =>
        array.set_with(|| create(described(channels, extent, flags)?));
    hipArrayCreate(array: Out<ArrayId>, description: Option<&FlatDescriptor>) =>
        array.set_with(|| create(required(description)?.shape()?));
    hipArray3DCreate(array: Out<ArrayId>, description: Option<&Descriptor>) =>
        array.set_with(|| create(required(description)?.shape()?));
    hipFreeArray(array: ArrayId) => free(array);
    hipArrayDestroy(array: ArrayId) => free(array);

    hipGetChannelDesc(channels: Out<ChannelDesc>, array: ArrayId) =>
        channels.set_with(|| Ok(array.get()?.shape.format.channel_desc()));
    hipArrayGetInfo(channels: Out<ChannelDesc>, extent: Out<Extent>, flags: Out<u32>, array: ArrayId) =>
        array.get().map(|array| {
            channels.set_if_wanted(array.shape.format.channel_desc());
            extent.set_if_wanted(Extent(array.shape.extent));
            flags.set_if_wanted(array.shape.flags);
        });
    hipArrayGetDescriptor(description: Out<FlatDescriptor>, array: ArrayId) =>
        description.set_with(|| Ok(array.get()?.shape.into()));
    hipArray3DGetDescriptor(description: Out<Descriptor>, array: ArrayId) =>
        description.set_with(|| Ok(array.get()?.shape.into()));
}

/// A `hipArray_t`.
pub type ArrayId = Handle<Array>;

pub struct Array {
    pub context: &'static Context,
    pub shape: Shape,
    address: Address,
    id: OnceLock<ArrayId>,
    /// It belongs to something else, such as a mipmap, which ends its handle.
    is_lent: bool,
    _memory: Arc<dyn Any + Send + Sync>,
}

object!(Array, b'A', "array");

impl Array {
    /// An array to lend to the application until [`Self::retire`], in the [`Shape::bytes`] at
    /// `address` that `memory` keeps alive.
    pub fn over(
        context: &'static Context,
        shape: Shape,
        address: Address,
        memory: Arc<dyn Any + Send + Sync>,
    ) -> Result<Arc<Self>> {
        shape.check()?;
        Self::at(context, shape, address, memory).enter()
    }

    fn allocate(context: &'static Context, shape: Shape) -> Result<Self> {
        shape.check()?;
        let memory = allocation::obtain(context, shape.bytes(), MemoryKind::Device)?;
        Ok(Self::at(context, shape, memory.address(), memory))
    }

    fn at(
        context: &'static Context,
        shape: Shape,
        address: Address,
        memory: Arc<dyn Any + Send + Sync>,
    ) -> Self {
        Self {
            context,
            shape,
            address,
            id: OnceLock::new(),
            is_lent: true,
            _memory: memory,
        }
    }

    fn enter(self) -> Result<Arc<Self>> {
        let array = Arc::new(self);
        let id = Handle::new(array.clone())?;
        array.id.get_or_init(|| id);
        Ok(array)
    }

    pub fn id(&self) -> ArrayId {
        self.id.get().copied().unwrap_or_default()
    }

    /// Ends the handle, unless a reset has done so.
    pub fn retire(&self) {
        drop(self.id().remove());
    }

    pub fn region(&self) -> Region {
        let [width, height, _] = self.shape.size_in_bytes();
        Region {
            address: self.address,
            row_pitch: width,
            slice_pitch: width * height,
        }
    }
}

/// `HIP_ARRAY_DESCRIPTOR`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct FlatDescriptor {
    extent: [usize; 2],
    format: u32,
    channels: u32,
}

/// `HIP_ARRAY3D_DESCRIPTOR`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
struct Descriptor {
    extent: [usize; 3],
    format: u32,
    channels: u32,
    flags: u32,
}

impl FlatDescriptor {
    pub fn shape(&self) -> Result<Shape> {
        let format = Format::from_driver(self.format, self.channels)?;
        Ok(Shape {
            format,
            extent: [self.extent[0], self.extent[1], 0],
            flags: 0,
        })
    }
}

impl Descriptor {
    fn shape(&self) -> Result<Shape> {
        let format = Format::from_driver(self.format, self.channels)?;
        Ok(Shape {
            format,
            extent: self.extent,
            flags: self.flags,
        })
    }
}

impl From<Shape> for FlatDescriptor {
    fn from(
        Shape {
            format,
            extent: [width, height, _],
            ..
        }: Shape,
    ) -> Self {
        Self {
            extent: [width, height],
            format: format.driver_format(),
            channels: format.channels,
        }
    }
}

impl From<Shape> for Descriptor {
    fn from(
        Shape {
            format,
            extent,
            flags,
        }: Shape,
    ) -> Self {
        Self {
            extent,
            format: format.driver_format(),
            channels: format.channels,
            flags,
        }
    }
}

fn required<T>(description: Option<&T>) -> Result<&T> {
    description.ok_or_else(|| Code::InvalidValue.because("the description is null"))
}

fn described(channels: Option<&ChannelDesc>, Extent(extent): Extent, flags: u32) -> Result<Shape> {
    let format = Format::from_channels(required(channels)?)?;
    Ok(Shape {
        format,
        extent,
        flags,
    })
}

fn create(shape: Shape) -> Result<ArrayId> {
    graph::check_unsafe()?;
    let array = Array {
        is_lent: false,
        ..Array::allocate(Context::current()?, shape)?
    };
    Ok(array.enter()?.id())
}

/// Checks that the calling thread may free something, and has named it.
fn check_may_free(is_null: bool) -> Result<()> {
    if is_null {
        return Err(Code::InvalidValue.because("the array is null"));
    }
    graph::check_unsafe()?;
    thread::check_may_wait()
}

/// What the calls that free give for a handle that is not live.
fn already_freed(code: Code) -> Code {
    match code {
        Code::InvalidHandle => Code::ContextIsDestroyed,
        _ => code,
    }
}

fn free(id: ArrayId) -> Result<()> {
    check_may_free(id.value() == 0)?;
    // Programs for AMD's runtime free each level that they have asked for.
    if id.get().map_err(already_freed)?.is_lent {
        return Ok(());
    }
    // Any kernel may hold the address, so `array` keeps the memory until they have all ended.
    let array = id.remove().map_err(already_freed)?;
    array.context.finish()
}

/// Ends the arrays and mipmaps of a device.
pub fn reset(context: &'static Context) {
    mipmap::reset(context);
    Array::table().remove_where(|array| array.context == context);
}
