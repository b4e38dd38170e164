//! Describes the objects of OpenGL.

use crate::calls::*;
use crate::formats::{self, Texels};
use crate::{Fault, Problem};
use std::ops::RangeInclusive;

const FACES: RangeInclusive<u32> = GL_TEXTURE_CUBE_MAP_POSITIVE_X..=GL_TEXTURE_CUBE_MAP_NEGATIVE_Z;

/// What the application names.
#[derive(Clone, Copy)]
pub enum Object {
    Buffer(u32),
    Renderbuffer(u32),
    /// A negative level stands for all.
    Texture {
        name: u32,
        target: Target,
        level: i32,
    },
}

/// A texture target.
#[derive(Clone, Copy)]
pub struct Target {
    /// Names the image.
    pub code: u32,
    /// Names the texture. It differs for the faces of a cube map.
    pub(crate) binding: u32,
    pub dimensions: usize,
    pub is_array: bool,
}

impl Target {
    pub fn new(code: u32) -> Option<Self> {
        let is_face = FACES.contains(&code);
        let dimensions = match code {
            GL_TEXTURE_1D | GL_TEXTURE_1D_ARRAY | GL_TEXTURE_BUFFER => 1,
            GL_TEXTURE_2D | GL_TEXTURE_2D_ARRAY | GL_TEXTURE_RECTANGLE => 2,
            GL_TEXTURE_3D => 3,
            _ if is_face => 2,
            _ => return None,
        };
        Some(Self {
            code,
            binding: if is_face { GL_TEXTURE_CUBE_MAP } else { code },
            dimensions,
            is_array: matches!(code, GL_TEXTURE_1D_ARRAY | GL_TEXTURE_2D_ARRAY),
        })
    }

    /// Like [`Self::new`], but a cube map gives its six faces.
    pub fn all_of(code: u32) -> Vec<Self> {
        match code {
            GL_TEXTURE_CUBE_MAP => FACES.filter_map(Self::new).collect(),
            _ => Self::new(code).into_iter().collect(),
        }
    }

    /// The dimensions, and one more for an array.
    pub fn axes(self) -> usize {
        self.dimensions + usize::from(self.is_array)
    }

    pub fn is_buffer(self) -> bool {
        self.code == GL_TEXTURE_BUFFER
    }
}

/// Where the contents of an object are.
#[derive(Clone, PartialEq)]
pub enum Store {
    /// The name of a buffer, and an offset into it.
    Buffer(u32, usize),
    Renderbuffer(u32),
    /// The first level of the object's texture.
    Levels(i32),
}

/// What an object holds at some time.
#[derive(Clone, PartialEq)]
pub struct Contents {
    pub(crate) store: Store,
    /// `None` for a buffer, whose elements are bytes.
    pub texels: Option<Texels>,
    /// The size of each level. They are packed one after another.
    pub levels: Vec<[i32; 3]>,
    pub bytes: usize,
}

impl Contents {
    fn new(store: Store, texels: Texels, levels: Vec<[i32; 3]>) -> Self {
        Self {
            bytes: levels.iter().map(|&size| bytes(texels, size)).sum(),
            store,
            texels: Some(texels),
            levels,
        }
    }
}

pub fn bytes(texels: Texels, size: [i32; 3]) -> usize {
    texels.size() * size.iter().map(|&side| side as usize).product::<usize>()
}

impl Object {
    pub fn name(self) -> u32 {
        let (Self::Buffer(name) | Self::Renderbuffer(name) | Self::Texture { name, .. }) = self;
        name
    }

    /// Binds the object while `job` runs. Afterwards our context does not keep it alive.
    pub(crate) fn bound<T>(
        self,
        gl: &Gl,
        job: impl FnOnce() -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let (exists, bind, target) = match self {
            Self::Buffer(_) => (gl.glIsBuffer, gl.glBindBuffer, GL_COPY_WRITE_BUFFER),
            Self::Renderbuffer(_) => (gl.glIsRenderbuffer, gl.glBindRenderbuffer, GL_RENDERBUFFER),
            Self::Texture { target, .. } => (gl.glIsTexture, gl.glBindTexture, target.binding),
        };
        // SAFETY: the functions take only numbers. Binding an unused name would make an object.
        let bind = |name| unsafe {
            (name == 0 || exists(name) != 0) && {
                bind(target, name);
                (gl.glGetError)() == 0
            }
        };
        if self.name() == 0 || !bind(self.name()) {
            return Err(self.fault(Problem::Object, "does not exist as that kind"));
        }
        let outcome = job();
        bind(0);
        outcome
    }

    pub(crate) fn fault(self, problem: Problem, predicate: &str) -> Fault {
        let kind = match self {
            Self::Buffer(_) => "buffer",
            Self::Renderbuffer(_) => "renderbuffer",
            Self::Texture { .. } => "texture",
        };
        let name = self.name();
        Fault::new(problem, format!("OpenGL's {kind} {name} {predicate}"))
    }

    pub fn describe(self, gl: &Gl) -> Result<Contents, Fault> {
        let contents = self.bound(gl, || match self {
            Self::Buffer(name) => {
                let mut size = 0;
                gl!(gl.glGetBufferParameteri64v(GL_COPY_WRITE_BUFFER, GL_BUFFER_SIZE, &mut size));
                Ok(Contents {
                    store: Store::Buffer(name, 0),
                    texels: None,
                    levels: Vec::new(),
                    bytes: size as usize,
                })
            }
            Self::Renderbuffer(_) => self.describe_renderbuffer(gl),
            Self::Texture { target, level, .. } => self.describe_texture(gl, target, level),
        })?;
        self.check_stored(contents.bytes != 0).map(|()| contents)
    }

    fn check_stored(self, is_stored: bool) -> Result<(), Fault> {
        let fault = || self.fault(Problem::Object, "has no storage there");
        is_stored.then_some(()).ok_or_else(fault)
    }

    fn texels(self, internal: i32, red_bits: i32) -> Result<Texels, Fault> {
        formats::texels(internal as u32, red_bits).ok_or_else(|| {
            let predicate = format!("has the format {internal:#x}, which kernels cannot use");
            self.fault(Problem::Format, &predicate)
        })
    }

    fn describe_renderbuffer(self, gl: &Gl) -> Result<Contents, Fault> {
        let ask = |what| {
            let mut value = 0;
            gl!(gl.glGetRenderbufferParameteriv(GL_RENDERBUFFER, what, &mut value));
            value
        };
        let size = [ask(GL_RENDERBUFFER_WIDTH), ask(GL_RENDERBUFFER_HEIGHT), 1];
        self.check_stored(!size.contains(&0))?;
        if ask(GL_RENDERBUFFER_SAMPLES) > 0 {
            return Err(self.fault(Problem::Operation, "is multisampled"));
        }
        let internal = ask(GL_RENDERBUFFER_INTERNAL_FORMAT);
        let texels = self.texels(internal, ask(GL_RENDERBUFFER_RED_SIZE))?;
        let store = Store::Renderbuffer(self.name());
        Ok(Contents::new(store, texels, vec![size]))
    }

    fn describe_texture(self, gl: &Gl, target: Target, level: i32) -> Result<Contents, Fault> {
        let ask = |level, what| {
            let mut value = 0;
            gl!(gl.glGetTexLevelParameteriv(target.code, level, what, &mut value));
            value
        };
        let size = |level| {
            let sides = [GL_TEXTURE_WIDTH, GL_TEXTURE_HEIGHT, GL_TEXTURE_DEPTH];
            std::array::from_fn(|axis| match axis < target.axes() {
                true => ask(level, sides[axis]),
                false => 1,
            })
        };
        let [mut base, mut last] = [0; 2];
        if !matches!(target.code, GL_TEXTURE_BUFFER | GL_TEXTURE_RECTANGLE) {
            gl!(gl.glGetTexParameteriv(target.binding, GL_TEXTURE_BASE_LEVEL, &mut base));
            gl!(gl.glGetTexParameteriv(target.binding, GL_TEXTURE_MAX_LEVEL, &mut last));
        }
        let largest: [i32; 3] = size(base);
        self.check_stored(!largest.contains(&0))?;
        let longest = largest
            .into_iter()
            .take(target.dimensions)
            .fold(1, i32::max);
        let possible = base..=last.min(base + longest.ilog2() as i32);
        let first = if level < 0 { base } else { level };
        if !possible.contains(&first) || level < 0 && target.code == GL_TEXTURE_BUFFER {
            return Err(self.fault(Problem::Level, &format!("has no level {level}")));
        }
        let mut levels = vec![size(first)];
        self.check_stored(!levels[0].contains(&0))?;
        let internal = ask(first, GL_TEXTURE_INTERNAL_FORMAT);
        let texels = self.texels(internal, ask(first, GL_TEXTURE_RED_SIZE))?;
        for next in possible.skip(1).filter(|_| level < 0) {
            let mut halved = largest;
            for side in &mut halved[..target.dimensions] {
                *side = (*side >> (next - base)).max(1);
            }
            if size(next) != halved || ask(next, GL_TEXTURE_INTERNAL_FORMAT) != internal {
                break;
            }
            levels.push(halved);
        }
        let store = match target.code {
            GL_TEXTURE_BUFFER => Store::Buffer(
                ask(0, GL_TEXTURE_BUFFER_DATA_STORE_BINDING) as u32,
                ask(0, GL_TEXTURE_BUFFER_OFFSET) as usize,
            ),
            _ if ask(first, GL_TEXTURE_BORDER) != 0 => {
                return Err(self.fault(Problem::Operation, "has a border"));
            }
            _ => Store::Levels(first),
        };
        Ok(Contents::new(store, texels, levels))
    }
}
