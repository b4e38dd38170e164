//! What a texture or surface reads, and its descriptor.

use super::descriptions::Settings;
use crate::array::{Array, ArrayId, Format, Kind, LIMITS, MipmapId};
use crate::boundary::Pointer;
use crate::context::Context;
use crate::error::{Code, Result};
use crate::memory::{peer, ranges};
use rocclr::Address;
use rocclr::image::{Descriptor, Encoding, Level, Texel, Uploaded};
use std::ops::Range;
use std::sync::Arc;

/// The most texels in linear memory. The sampler needs twice as many to fit an `int`.
pub const MAX_LINEAR_WIDTH: usize = 1 << 29;

#[derive(Clone, Copy)]
pub enum Resource {
    Array(ArrayId),
    Mipmap(MipmapId),
    /// With its size in bytes.
    Linear(Pointer, Format, usize),
    /// With its width, height and pitch.
    Pitched(Pointer, Format, [usize; 3]),
}

/// How a resource is seen, where that differs from what it is.
#[derive(Clone, Copy, Default)]
pub struct View {
    pub format: Option<Format>,
    /// The first and the last.
    pub levels: Option<[u32; 2]>,
    pub layers: Option<[u32; 2]>,
}

/// The texels of a resource.
pub struct Layout {
    pub format: Format,
    /// The device of an array.
    owner: Option<&'static Context>,
    /// How many axes follow the address modes.
    axes: usize,
    is_cube: bool,
    levels: Vec<Level>,
}

impl Resource {
    pub fn layout(self, view: View) -> Result<Layout> {
        match self {
            Self::Array(array) => of_arrays(
                &[array.get()?],
                View {
                    levels: None,
                    ..view
                },
            ),
            Self::Mipmap(mipmap) => of_arrays(mipmap.get()?.levels(), view),
            Self::Linear(pointer, format, size) => {
                let format = view.format.unwrap_or(format);
                let width = size / format.size();
                let sizes = [width, 1, width * format.size()];
                of_memory(pointer, format, sizes, &[MAX_LINEAR_WIDTH])
            }
            Self::Pitched(pointer, format, sizes) => {
                of_memory(pointer, view.format.unwrap_or(format), sizes, &LIMITS.plane)
            }
        }
    }

    /// `None` for an array or mipmap.
    pub fn pointer(self) -> Option<Pointer> {
        match self {
            Self::Linear(pointer, ..) | Self::Pitched(pointer, ..) => Some(pointer),
            Self::Array(_) | Self::Mipmap(_) => None,
        }
    }
}

/// `limits` has the greatest size along each axis.
fn of_memory(
    pointer: Pointer,
    format: Format,
    sizes: [usize; 3],
    limits: &[usize],
) -> Result<Layout> {
    let ([width, height, pitch], texel) = (sizes, format.size());
    let invalid = |cause| {
        Err(Code::InvalidValue.because(format_args!(
            "{width} by {height} texels at {pointer:?}: {cause}"
        )))
    };
    if !sizes
        .iter()
        .zip(limits)
        .all(|(size, &most)| (1..=most).contains(size))
    {
        return invalid("a texture cannot have that size");
    }
    if !(pointer.0 as usize | pitch).is_multiple_of(texel) {
        return invalid("the address or the pitch is not a multiple of a texel's size");
    }
    if pitch < width * texel {
        return invalid("a row is longer than the pitch");
    }
    let bytes = pitch
        .saturating_mul(height - 1)
        .saturating_add(width * texel);
    ranges::get(pointer)?.check_holds(pointer, bytes)?;
    let level = Level {
        start: pointer.0,
        size: [width, height, 1],
        steps: [pitch, 0],
    };
    Ok(Layout {
        format,
        owner: None,
        axes: limits.len(),
        is_cube: false,
        levels: vec![level],
    })
}

/// The part of `count` things that a view names.
fn part(named: Option<[u32; 2]>, count: usize, things: &str) -> Result<Range<usize>> {
    match named.map(|ends| ends.map(|end| end as usize)) {
        None => Ok(0..count),
        Some([first, last]) if first <= last && last < count => Ok(first..last + 1),
        Some([first, last]) => Err(Code::InvalidValue.because(format_args!(
            "the view has {things} {first} to {last} of {count}"
        ))),
    }
}

fn of_arrays(levels: &[Arc<Array>], view: View) -> Result<Layout> {
    let (shape, owner) = (levels[0].shape, Some(levels[0].context));
    let format = view.format.unwrap_or(shape.format);
    if format.size() != shape.format.size() {
        return Err(Code::InvalidValue.because(format_args!(
            "{format:?} has another size than the array's {:?}",
            shape.format
        )));
    }
    let faces = if shape.is_cubemap() { 6 } else { 1 };
    let layers = shape
        .is_layered()
        .then(|| part(view.layers, shape.size()[2] / faces, "layers"))
        .transpose()?;
    let level = |array: &Arc<Array>| {
        let (region, [width, height, depth]) = (array.region(), array.shape.size());
        let slices = layers
            .as_ref()
            .map_or(0..depth, |layers| layers.start * faces..layers.end * faces);
        Level {
            start: region.address + (slices.start * region.slice_pitch) as Address,
            size: [width, height, slices.len()],
            steps: [region.row_pitch, region.slice_pitch],
        }
    };
    let levels = &levels[part(view.levels, levels.len(), "levels")?];
    Ok(Layout {
        format,
        owner,
        axes: if shape.is_cubemap() {
            0
        } else {
            shape.dimensions()
        },
        is_cube: shape.is_cubemap(),
        levels: levels.iter().map(level).collect(),
    })
}

impl Layout {
    /// Puts on a device the descriptor of a texture, or without settings that of a surface.
    pub fn upload(self, context: &Context, settings: Option<&Settings>) -> Result<Uploaded> {
        if self.owner.is_some_and(|it| !peer::reaches(context, it)) {
            return Err(Code::InvalidValue.because("the array is on another device"));
        }
        let Format {
            kind,
            bits,
            channels,
        } = self.format;
        // Narrow integers are normalised only for a kernel that asks for floats.
        let encoding = match (kind, bits) {
            (Kind::Float, 16) => Encoding::Half,
            (Kind::Float, _) => Encoding::Float,
            (Kind::Signed, 32) => Encoding::Signed,
            (Kind::Unsigned, 32) => Encoding::Unsigned,
            (Kind::Unsigned, 8) if settings.is_some_and(|it| it.srgb != 0) => Encoding::Srgb,
            (Kind::Signed, _) => Encoding::Snorm,
            (Kind::Unsigned, _) => Encoding::Unorm,
        };
        let rules = |settings: &Settings| {
            let mut rules = settings.rules(self.axes, self.levels.len())?;
            rules.sampling.normalized |= self.is_cube;
            // A fetch outside linear memory gives zero, whatever the border.
            if self.owner.is_none() && self.axes == 1 {
                rules.border = [0; 4];
            }
            Ok::<_, Code>(rules)
        };
        let descriptor = Descriptor {
            texel: Texel::plain(encoding, bits, channels),
            names: [0; 2],
            texture: settings.map(rules).transpose()?,
            levels: self.levels,
        };
        Ok(descriptor.upload(context.device)?)
    }
}
