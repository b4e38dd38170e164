//! Sorts hipRTC's options: those for the built-in headers, those for the source, and those that
//! mean nothing for portable code.

use rocclr::compiler::{self, Prelude};
use std::ffi::OsString;

/// Holds further options, separated by spaces.
pub const APPEND_VARIABLE: &str = "HIPRTC_COMPILE_OPTIONS_APPEND";

const WAVE_SIZE_MACRO: &str = "__CLR_WAVE_SIZE";

const LANGUAGE_FLAGS: [&str; 9] = [
    "-xhip",
    "--offload-arch=amdgcnspirv",
    "-nogpulib",
    "-nogpuinc",
    "-std=c++17",
    "--system-header-prefix=hip/",
    "-D__HIPCC_RTC__=1",
    // One macro stands behind both, and tells whether the wave size matters to a source.
    "-D__AMDGCN_WAVEFRONT_SIZE=__CLR_WAVE_SIZE",
    "-D__AMDGCN_WAVEFRONT_SIZE__=__CLR_WAVE_SIZE",
];

/// What happens to an option that has a value.
#[derive(Clone, Copy)]
enum Role {
    Architecture,
    Macro,
    ForSource,
    ForAll,
    ForLlvm,
}

/// The value may be joined to these, follow after spaces, or be the next option.
const WITH_VALUE: [(&str, Role); 17] = [
    ("--gpu-architecture", Role::Architecture),
    ("--offload-arch", Role::Architecture),
    ("--cuda-gpu-arch", Role::Architecture),
    ("--amdgpu-target", Role::Architecture),
    ("-arch", Role::Architecture),
    ("-mcpu", Role::Architecture),
    ("-D", Role::Macro),
    ("-U", Role::Macro),
    ("-I", Role::ForSource),
    ("-isystem", Role::ForSource),
    ("-iquote", Role::ForSource),
    ("-idirafter", Role::ForSource),
    ("-include", Role::ForSource),
    ("-imacros", Role::ForSource),
    ("-Xclang", Role::ForAll),
    ("-Xarch_device", Role::ForAll),
    ("-mllvm", Role::ForLlvm),
];

/// All give the same portable code.
const ARCHITECTURES: [&str; 5] = ["amdgcnspirv", "gfx", "native", "sm_", "compute_"];

/// The starts of the macros that configure the built-in headers. Others are defined after those
/// headers, so that a `-DT=float` cannot break them.
const HEADER_MACROS: [&str; 4] = ["__", "HIP_", "OCML_", "NDEBUG"];

/// The starts of the options for optimisation and AMD's machine code.
const IGNORED: [&str; 6] = [
    "-O",
    "-m",
    "-save-temps",
    "--save-temps",
    "-hip-pch",
    "--hip-pch",
];

/// The starts of the options that only decide on messages.
const MESSAGES: [&str; 4] = ["-W", "-w", "-R", "-ferror-limit"];

#[derive(Debug, Default, PartialEq)]
pub struct Options {
    for_all: Vec<OsString>,
    pub for_source: Vec<OsString>,
    pub relocatable: bool,
    /// They ask what the optimiser does.
    pub remarks: bool,
    /// They ask for the optimised code on the standard error stream.
    pub listing: bool,
}

impl Options {
    /// An error is the text for the log.
    pub fn parse<'a>(words: impl IntoIterator<Item = &'a str>) -> Result<Self, String> {
        let mut options = Self::default();
        let mut words = words.into_iter().map(str::trim);
        while let Some(word) = words.next() {
            let Some(&(flag, role)) = WITH_VALUE.iter().find(|(flag, _)| word.starts_with(flag))
            else {
                options.add_flag(word);
                continue;
            };
            let value = match word[flag.len()..].trim_start() {
                "" => words.next(),
                joined => Some(joined.strip_prefix('=').unwrap_or(joined)),
            };
            options.add_pair(flag, role, value.ok_or(format!("{flag} needs a value"))?)?;
        }
        Ok(options)
    }

    fn add_flag(&mut self, flag: &str) {
        match flag {
            "" => return,
            "-fgpu-rdc" | "-fno-gpu-rdc" => self.relocatable = flag == "-fgpu-rdc",
            "-Ofast" => return self.add_flag("-ffast-math"),
            "-munsafe-fp-atomics" | "-mno-unsafe-fp-atomics" => {}
            _ if flag.starts_with("-g") => {
                return (self.for_source).extend(clr_hip_bundle::line_flag(flag).map(Into::into));
            }
            _ if starts_with_any(flag, &IGNORED) => return,
            _ if starts_with_any(flag, &MESSAGES) => {
                self.remarks |= flag.starts_with("-Rpass");
                return self.for_source.push(flag.into());
            }
            _ => {}
        }
        self.for_all.push(flag.into());
    }

    fn add_pair(&mut self, flag: &str, role: Role, value: &str) -> Result<(), String> {
        let pair = [flag, value].map(OsString::from);
        match role {
            Role::Architecture if starts_with_any(value, &ARCHITECTURES) => {}
            Role::Architecture => return Err(format!("'{value}' is no GPU architecture")),
            Role::Macro if starts_with_any(value, &HEADER_MACROS) => self.for_all.extend(pair),
            Role::Macro | Role::ForSource => self.for_source.extend(pair),
            Role::ForAll => self.for_all.extend(pair),
            Role::ForLlvm => self.listing |= value.trim_start_matches('-').starts_with("print-"),
        }
        Ok(())
    }

    /// The built-in headers under these options.
    pub fn prelude(&self, wave_size: u32, is_hip6: bool) -> rocclr::Result<Prelude> {
        let fixed = LANGUAGE_FLAGS.iter().chain(clr_hip_bundle::DEVICE_FLAGS);
        let mut args: Vec<OsString> = fixed.map(Into::into).collect();
        args.push(format!("-D{WAVE_SIZE_MACRO}={wave_size}").into());
        args.extend(is_hip6.then(|| "-D__CLR_HIP6".into()));
        args.extend(["-I".into(), compiler::header_folder()?.into()]);
        args.extend_from_slice(&self.for_all);
        Ok(Prelude {
            text: "#include <hip/detail/rtc.h>\n".into(),
            args,
            watched: WAVE_SIZE_MACRO.into(),
        })
    }
}

fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_joined_spaced_or_separate() {
        let joined = Options::parse(["-Idir", "--gpu-architecture=gfx90a:xnack-"]).unwrap();
        assert_eq!(joined.for_source, ["-I", "dir"]);
        assert_eq!(Options::parse(["-I  dir", ""]).unwrap(), joined);
        assert_eq!(
            Options::parse(["-I", "dir", "-arch", "sm_90"]).unwrap(),
            joined
        );
        assert!(Options::parse(["-I"]).is_err());
        assert!(Options::parse(["--offload-arch=z80"]).is_err());
    }

    #[test]
    fn only_what_the_headers_can_see_is_given_to_them() {
        let words = [
            "-DN=4",
            "-DNDEBUG",
            "-Wall",
            "-O0",
            "-ffast-math",
            "-mllvm",
            "-ffoo",
            "-mcumode",
        ];
        let options = Options::parse(words).unwrap();
        assert_eq!(options.for_all, ["-D", "NDEBUG", "-ffast-math"]);
        assert_eq!(options.for_source, ["-D", "N=4", "-Wall"]);
    }
}
