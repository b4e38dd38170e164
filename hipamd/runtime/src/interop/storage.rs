//! The device's copy of an object of OpenGL.

use crate::array::{Array, ArrayId, Format, Kind, Shape};
use crate::boundary::Pointer;
use crate::context::Context;
use crate::error::{Code, Result};
use crate::memory::allocation;
use crate::memory::ranges::{self, Block, Owner};
use rocclr::gl::{self, Contents, Direction, Object, Session, Texels};
use rocclr::image::Encoding;
use rocclr::{Address, Allocation, DeviceKind, MemoryKind, Transfer};
use rustc_hash::FxBuildHasher;
use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::Arc;

pub struct Storage {
    context: &'static Context,
    /// They lie one after another.
    parts: Vec<(Object, Contents)>,
    memory: Arc<Allocation>,
    /// While it is mapped, a hash of what OpenGL last had in common with it.
    shown: Option<u64>,
    /// Those that the application has asked for, by layer and level.
    arrays: BTreeMap<[usize; 2], Arc<Array>>,
}

impl Storage {
    pub fn new(context: &'static Context, parts: Vec<(Object, Contents)>) -> Result<Self> {
        let size = parts.iter().map(|(_, contents)| contents.bytes).sum();
        let memory = allocation::obtain(context, size, MemoryKind::Device)?;
        let (address, owner) = (memory.address(), Owner::Lent(memory.clone()));
        ranges::insert(Block {
            address,
            size,
            context,
            flags: 0,
            owner,
        });
        Ok(Self {
            context,
            parts,
            memory,
            shown: None,
            arrays: BTreeMap::new(),
        })
    }

    pub fn holds(&self, parts: &[(Object, Contents)]) -> bool {
        self.parts
            .iter()
            .zip(parts)
            .all(|(own, other)| own.1 == other.1)
    }

    pub fn copy(&mut self, session: &Session, direction: Direction) -> Result<()> {
        self.shown = None;
        let is_direct = self.context.device.info().kind == DeviceKind::Cpu;
        let mut staging = vec![0u8; if is_direct { 0 } else { self.memory.size() }];
        let host = match is_direct {
            // SAFETY: the CPU's memory is the host's, and no work uses it at a map or an unmap.
            true => unsafe {
                std::slice::from_raw_parts_mut(self.memory.address() as _, self.memory.size())
            },
            false => &mut staging[..],
        };
        if direction == Direction::ToGl && !is_direct {
            self.stage(direction, host)?;
        }
        self.exchange(session, direction, host)?;
        if direction == Direction::FromGl {
            self.shown = Some(FxBuildHasher.hash_one(&*host));
            if !is_direct {
                self.stage(direction, host)?;
            }
        }
        Ok(())
    }

    /// Copies to OpenGL if the device has changed anything. Work may be writing meanwhile.
    pub fn show(&mut self, session: &Session) -> Result<()> {
        let mut snapshot = vec![0u8; self.memory.size()];
        self.stage(Direction::ToGl, &mut snapshot)?;
        let hash = FxBuildHasher.hash_one(&snapshot[..]);
        match self.shown.replace(hash) == Some(hash) {
            true => Ok(()),
            false => self.exchange(session, Direction::ToGl, &mut snapshot),
        }
    }

    /// The part of a copy that is between the device and the host.
    fn stage(&self, direction: Direction, host: &mut [u8]) -> Result<()> {
        let (own, other) = (self.memory.address(), host.as_mut_ptr() as Address);
        let (from, to) = match direction {
            Direction::FromGl => (other, own),
            Direction::ToGl => (own, other),
        };
        let transfer = Transfer::linear(from, to, host.len(), true);
        // SAFETY: both sides hold that many bytes.
        Ok(unsafe { self.context.device.copy(&transfer) }?)
    }

    /// The part that is between the host and OpenGL.
    fn exchange(&self, session: &Session, direction: Direction, host: &mut [u8]) -> Result<()> {
        let (mut place, parts) = (host.as_mut_ptr() as usize, self.parts.clone());
        Ok(session.run(move |gl| {
            for (object, contents) in &parts {
                // SAFETY: the host's memory has room for all parts, and `run` waits for this.
                unsafe { gl::copy(gl, *object, contents, direction, place as _) }?;
                place += contents.bytes;
            }
            gl.finish();
            Ok(())
        })?)
    }

    /// The start and size of a buffer.
    pub fn range(&self) -> Result<(Pointer, usize)> {
        match self.parts[0].0 {
            Object::Buffer(_) => Ok((Pointer(self.memory.address()), self.memory.size())),
            _ => Err(Code::NotMappedAsPointer),
        }
    }

    /// One level of one layer or face of an image.
    pub fn array(&mut self, index: usize, level: usize) -> Result<ArrayId> {
        if let Some(array) = self.arrays.get(&[index, level]) {
            return Ok(array.id());
        }
        let (shape, offset) = self.locate(index, level)?;
        let address = self.memory.address() + offset as Address;
        let array = Array::over(self.context, shape, address, self.memory.clone())?;
        Ok(self.arrays.entry([index, level]).or_insert(array).id())
    }

    fn locate(&self, index: usize, level: usize) -> Result<(Shape, usize)> {
        let missing = || {
            Code::InvalidValue.because(format_args!(
                "the image has no layer {index} at level {level}"
            ))
        };
        let format = format(self.parts[0].1.texels.ok_or(Code::NotMappedAsArray)?);
        let (dimensions, is_array) = match self.parts[0].0 {
            Object::Texture { target, .. } => (target.dimensions, target.is_array),
            _ => (2, false),
        };
        let (face, layer) = if is_array { (0, index) } else { (index, 0) };
        let (_, contents) = self.parts.get(face).ok_or_else(missing)?;
        let mut extent = contents
            .levels
            .get(level)
            .ok_or_else(missing)?
            .map(|side| side as usize);
        if is_array && layer >= extent[dimensions] {
            return Err(missing());
        }
        extent[dimensions..].fill(0);
        let shape = Shape {
            format,
            extent,
            flags: 0,
        };
        let faces = self.parts[..face]
            .iter()
            .map(|(_, contents)| contents.bytes);
        let texels = |size: &[i32; 3]| size.iter().map(|&side| side as usize).product::<usize>();
        let levels = contents.levels[..level]
            .iter()
            .map(|size| texels(size) * format.size());
        Ok((
            shape,
            faces.chain(levels).sum::<usize>() + layer * shape.bytes(),
        ))
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        self.arrays.values().for_each(|array| array.retire());
        ranges::remove(Pointer(self.memory.address()));
    }
}

fn format(
    Texels {
        encoding,
        bits,
        channels,
        ..
    }: Texels,
) -> Format {
    let kind = match encoding {
        Encoding::Signed | Encoding::Snorm => Kind::Signed,
        Encoding::Unsigned | Encoding::Unorm | Encoding::Srgb => Kind::Unsigned,
        Encoding::Float | Encoding::Half => Kind::Float,
    };
    Format {
        kind,
        bits,
        channels,
    }
}
