//! Messages between the runtime and the compiler process: a 64-bit length, then postcard.

use crate::kernel::ProgramInfo;
use crate::target::{Target, Unit};
use serde::{Deserialize, Deserializer, Serialize, de::DeserializeOwned};
use std::borrow::Cow;
use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

pub use serde_bytes::Bytes;

/// A job for the compiler process.
#[derive(Debug, Serialize, Deserialize)]
pub enum Request<'a> {
    /// OpenCL C to portable bitcode.
    Compile(Cow<'a, Source>),
    /// Parses a prelude into [`Output::code`], for [`Request::CompileCxx`].
    Precompile(Cow<'a, Prelude>),
    /// C++ to portable bitcode.
    CompileCxx {
        source: Cow<'a, CxxSource>,
        precompiled: Cow<'a, Bytes>,
    },
    /// SPIR-V to portable bitcode.
    Translate(Spirv),
    /// Asks the SPIR-V translator at this path for its release of LLVM, a `u32` in
    /// [`Output::code`].
    Identify(OsString),
    /// Several portable modules, as bitcode or text, to one.
    Link(Vec<Cow<'a, [u8]>>),
    /// Makes those of these constants that exist into [`ProgramInfo::variables`].
    Expose {
        bitcode: Cow<'a, [u8]>,
        names: Vec<String>,
    },
    /// Only fills in [`Output::info`].
    Describe(Cow<'a, [u8]>),
    /// Portable bitcode to code for a device.
    Lower {
        #[serde(serialize_with = "serde_bytes::serialize", deserialize_with = "owned")]
        bitcode: Cow<'a, [u8]>,
        unit: Unit,
        target: Target,
    },
}

/// Reads bytes in one piece.
fn owned<'de, 'a, D: Deserializer<'de>>(from: D) -> Result<Cow<'a, [u8]>, D::Error> {
    serde_bytes::deserialize(from).map(Cow::Owned)
}

/// OpenCL C with everything that affects its meaning.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Source {
    pub text: Vec<u8>,
    /// Arguments for `clang -cc1`, after those that select the language and the portable target.
    pub args: Vec<OsString>,
    /// Headers that exist only in memory: the name to include and the text.
    pub headers: Vec<(String, Vec<u8>)>,
    /// The directory that relative paths start from.
    pub directory: OsString,
}

/// What precedes many C++ sources, and is parsed once for all of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prelude {
    pub text: String,
    /// Arguments for clang's driver: the language, the portable target and all that could change
    /// what the text means.
    pub args: Vec<OsString>,
    /// A macro whose use [`Findings::used_watched`] reports.
    pub watched: String,
}

/// C++ with everything that affects its meaning.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CxxSource {
    pub prelude: Prelude,
    /// Its arguments are for clang's driver, and follow the prelude's.
    pub source: Source,
    /// What messages call it.
    pub name: String,
    /// Each names a function or a variable, which the program then holds.
    pub expressions: Vec<String>,
    /// Other code will be linked to it, so it keeps all functions and may lack some.
    pub relocatable: bool,
    /// Also optimises a copy, for the remarks in the log and for [`Findings::listing`].
    pub reports: bool,
}

/// What compiling C++ tells besides the code.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Findings {
    /// The symbol of each of [`CxxSource::expressions`].
    pub symbols: Vec<String>,
    pub used_watched: bool,
    /// The optimised copy, as text.
    pub listing: String,
}

/// A SPIR-V module with everything that affects its bitcode.
#[derive(Debug, Serialize, Deserialize)]
pub struct Spirv {
    pub bytes: Vec<u8>,
    /// The path of `llvm-spirv`.
    pub translator: OsString,
    /// Whether every range must be a whole number of work-groups.
    pub uniform_groups: bool,
}

/// The answer to a [`Request`]. An error is the log that explains it.
pub type Response = Result<Output, String>;

/// What a job produced.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Output {
    /// Bitcode or device code.
    #[serde(with = "serde_bytes")]
    pub code: Vec<u8>,
    /// Describes the program; empty for [`Request::Lower`].
    pub info: ProgramInfo,
    pub log: String,
    pub findings: Findings,
    /// The files that the result depends on.
    pub inputs: Vec<Input>,
    /// The result depends on the date or time, and must not be cached.
    pub transient: bool,
}

/// A file that was read or looked for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub path: OsString,
    pub state: InputState,
}

/// What was found at an [`Input`]'s path.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum InputState {
    Missing,
    /// The BLAKE3 hash of a header.
    Content([u8; 32]),
    /// Size and modification time, for tools too large to hash.
    Stamp(u64, i64, i64),
}

impl InputState {
    /// The stamp that `path` has now.
    pub fn stamp(path: &Path) -> Self {
        path.metadata().map_or(Self::Missing, |file| {
            Self::Stamp(file.size(), file.mtime(), file.mtime_nsec())
        })
    }

    /// The state of a file that holds `bytes`.
    pub fn content(bytes: &[u8]) -> Self {
        Self::Content(*blake3::hash(bytes).as_bytes())
    }
}

impl Input {
    /// Whether the file is still as the compiler found it.
    pub fn is_current(&self) -> bool {
        let path = Path::new(&self.path);
        match self.state {
            InputState::Missing => !path.exists(),
            InputState::Content(_) => {
                std::fs::read(path).is_ok_and(|bytes| InputState::content(&bytes) == self.state)
            }
            InputState::Stamp(..) => InputState::stamp(path) == self.state,
        }
    }
}

/// Writes one message.
pub fn send(mut to: impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut frame = postcard::to_extend(message, vec![0; 8]).map_err(io::Error::other)?;
    let length = frame.len() as u64 - 8;
    frame[..8].copy_from_slice(&length.to_le_bytes());
    to.write_all(&frame)
}

/// Reads one message.
pub fn receive<T: DeserializeOwned>(mut from: impl Read) -> io::Result<T> {
    let mut length = [0; 8];
    from.read_exact(&mut length)?;
    let mut frame = Vec::new();
    from.take(u64::from_le_bytes(length))
        .read_to_end(&mut frame)?;
    postcard::from_bytes(&frame).map_err(io::Error::other)
}
