//! Sorts the command line by the steps that each argument is meant for.

use crate::dependencies;
use crate::flags::{self, listed};
use anyhow::{Context, Result, ensure};
use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

const MAX_RESPONSE_FILES: usize = 1000;

/// Whose defaults apply, by the name that the program was started with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Manner {
    /// C++ sources are HIP, code is optimised, and every link gets the runtime.
    #[default]
    Hipcc,
    ClangCxx,
    ClangC,
}

/// Where the build stops.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Goal {
    #[default]
    Link,
    Object,
    Assembly,
    Syntax,
    Preprocess,
}

/// Which of a HIP source's two sides are compiled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sides {
    #[default]
    Both,
    Host,
    Device,
}

/// A file to compile.
#[derive(Debug, PartialEq)]
pub struct Source {
    pub path: PathBuf,
    /// As `-x` spells it.
    pub language: OsString,
}

impl Source {
    pub fn is_hip(&self) -> bool {
        self.language == "hip"
    }

    /// A file in the current folder that is named after it.
    pub fn namesake(&self, extension: &str) -> PathBuf {
        Path::new(self.path.file_name().unwrap_or_default()).with_extension(extension)
    }
}

/// Something on the link line, whose order matters.
#[derive(Debug, PartialEq)]
pub enum LinkItem {
    Flag(OsString),
    File(PathBuf),
    /// The object made from the source with this index.
    Compiled(usize),
}

/// A parsed command line.
#[derive(Debug, Default)]
pub struct Options {
    pub manner: Manner,
    pub goal: Goal,
    pub sides: Sides,
    pub output: Option<PathBuf>,
    pub sources: Vec<Source>,
    pub host: Vec<OsString>,
    pub device: Vec<OsString>,
    pub link: Vec<LinkItem>,
    pub dependencies: dependencies::Request,
    /// The processors that get native code.
    pub architectures: Vec<String>,
    /// There is a file or a library to link, besides the sources.
    pub has_link_inputs: bool,
    pub links_runtime: bool,
    /// Device code is joined when the program is linked.
    pub relocatable: bool,
    pub static_library: bool,
    /// Device code that is compiled alone is written as plain bitcode.
    pub unbundled: bool,
    pub version: bool,
    pub help: bool,
}

impl Options {
    /// Parses the arguments that follow the program's name.
    pub fn parse(manner: Manner, arguments: impl IntoIterator<Item = OsString>) -> Result<Self> {
        let mut options = Self {
            manner,
            ..Self::default()
        };
        let mut language = None;
        let arguments = expand_response_files(arguments.into_iter().collect())?;
        let has = |flag: &str| arguments.iter().any(|argument| argument == flag);
        let (cxx_is_hip, no_runtime) = (has("--requires-hipcc"), has("-no-hip-rt") || has("-r"));
        let mut arguments = arguments.into_iter();
        while let Some(argument) = arguments.next() {
            let name = argument.to_string_lossy().into_owned();
            if name == "-" || !name.starts_with('-') {
                options.add_input(argument.into(), language.clone(), cxx_is_hip);
                continue;
            }
            let mut words = vec![argument];
            if listed(flags::TAKES_VALUE, &name) {
                let value = arguments.next();
                words.push(value.with_context(|| format!("{name} needs a value"))?);
            }
            if name.starts_with("-o") {
                options.output = Some(value(&words, "-o").into());
            } else if name.starts_with("-x") {
                language = Some(value(&words, "-x")).filter(|language| language != "none");
            } else {
                options.add_option(&name, words);
            }
        }
        if options.sides == Sides::Device {
            options.stop_at(Goal::Object);
        }
        let implied = manner == Manner::Hipcc || options.sources.iter().any(Source::is_hip);
        options.links_runtime = (options.links_runtime || implied) && !no_runtime;
        let one_each = !matches!(options.goal, Goal::Link | Goal::Syntax);
        ensure!(
            !(one_each && options.output.is_some() && options.sources.len() > 1),
            "-o names one file, but each of the {} sources makes its own",
            options.sources.len()
        );
        Ok(options)
    }

    /// Whether the host's compile gets a flag that is in `list`.
    pub fn has(&self, list: &str) -> bool {
        (self.host.iter()).any(|flag| listed(list, &flag.to_string_lossy()))
    }

    fn add_input(&mut self, path: PathBuf, language: Option<OsString>, cxx_is_hip: bool) {
        let extension = path.extension().and_then(OsStr::to_str).unwrap_or_default();
        let by_name = match extension {
            "hip" | "cu" => Some("hip"),
            "cpp" | "cxx" | "cc" | "c++" | "C" if self.manner == Manner::Hipcc => Some("hip"),
            "cpp" | "cxx" | "cc" | "c++" | "C" => Some("c++"),
            "c" => Some("c"),
            "s" => Some("assembler"),
            "S" => Some("assembler-with-cpp"),
            _ => None,
        };
        // Makefiles written for AMD's hipcc leave `-x hip` in force over their objects.
        let binary = matches!(extension, "o" | "a") || is_shared_library(&path);
        match language.filter(|_| !binary).or(by_name.map(OsString::from)) {
            Some(mut language) => {
                if language == "cu" || language == "cuda" || (cxx_is_hip && language == "c++") {
                    language = "hip".into();
                }
                self.link.push(LinkItem::Compiled(self.sources.len()));
                self.sources.push(Source { path, language });
            }
            None => {
                self.has_link_inputs = true;
                self.link.push(LinkItem::File(path));
            }
        }
    }

    fn add_option(&mut self, name: &str, words: Vec<OsString>) {
        let last = words[words.len() - 1].to_string_lossy().into_owned();
        match name {
            "-c" => self.stop_at(Goal::Object),
            "-S" => self.stop_at(Goal::Assembly),
            "-fsyntax-only" => self.stop_at(Goal::Syntax),
            "-E" | "-M" | "-MM" => {
                self.stop_at(Goal::Preprocess);
                self.host.extend(words);
            }
            "--genco" | "--cuda-device-only" | "--offload-device-only" => {
                self.sides = Sides::Device
            }
            "--cuda-host-only" | "--offload-host-only" => self.sides = Sides::Host,
            "--cuda-compile-host-device" | "--offload-host-device" => self.sides = Sides::Both,
            "--no-gpu-bundle-output" => self.unbundled = true,
            "-fgpu-rdc" | "-fcuda-rdc" => self.relocatable = true,
            "-fno-gpu-rdc" | "-fno-cuda-rdc" => self.relocatable = false,
            "--emit-static-lib" => self.static_library = true,
            "--hip-link" => self.links_runtime = true,
            "--requires-hipcc" | "-no-hip-rt" => {}
            "-MD" | "-MMD" => self.dependencies.flag = Some(name.into()),
            "-MP" => self.dependencies.phony = true,
            "--version" => self.version = true,
            "--help" | "-h" => self.help = true,
            "-use_fast_math" | "--use_fast_math" => {
                self.device.push("-fgpu-approx-transcendentals".into())
            }
            // Clang's buffered form is not lowered. This gives `printf` its result: 0, or -1.
            "-mprintf-kind=buffered" => {
                let flags = [
                    "-Xclang",
                    "-default-function-attr",
                    "-Xclang",
                    "clr-printf-status",
                ];
                self.device.extend(flags.map(OsString::from));
            }
            "-Xarch_device" if listed(flags::IGNORED, &last) => {}
            "-Xarch_device" => self.device.extend(words.into_iter().skip(1)),
            "-mllvm" | "-Xclang" if listed(flags::IGNORED_VALUES, &last) => {}
            _ if listed(flags::IGNORED, name) => {}
            _ if listed(flags::ARCHITECTURES, name) => {
                let names = last.split_once('=').map_or(&*last, |(_, names)| names);
                for processor in names.split(',').filter(|processor| !processor.is_empty()) {
                    self.architectures
                        .retain(|other| other != processor && processor != "all");
                    if !name.starts_with("--no-") {
                        self.architectures.push(processor.into());
                    }
                }
            }
            _ if name.starts_with("-MF") => {
                self.dependencies.file = Some(value(&words, "-MF").into())
            }
            _ if name.starts_with("-MT") => {
                let target = value(&words, "-MT");
                self.dependencies
                    .targets
                    .push(target.to_string_lossy().into());
            }
            _ if name.starts_with("-MQ") => {
                let target = dependencies::escape(value(&words, "-MQ").as_ref());
                self.dependencies.targets.push(target);
            }
            _ => self.pass_on(name, words),
        }
    }

    /// Gives an option of clang's to the steps that it suits.
    fn pass_on(&mut self, name: &str, words: Vec<OsString>) {
        self.unbundled |= name == "-emit-llvm";
        if name == "-Ofast" {
            self.device.push("-ffast-math".into());
        }
        (self.device).extend(clr_hip_bundle::line_flag(name).map(Into::into));
        if listed(flags::LINK_ONLY, name) {
            self.has_link_inputs |= listed("-l* -Wl,* -Xlinker", name);
        } else {
            self.host.extend(words.iter().cloned());
            if !listed(flags::HOST_ONLY, name) {
                self.device.extend(words.iter().cloned());
            }
        }
        self.link.extend(words.into_iter().map(LinkItem::Flag));
    }

    fn stop_at(&mut self, goal: Goal) {
        self.goal = self.goal.max(goal);
    }
}

/// The value of the option `name`, which is its second word or the rest of its first.
fn value(words: &[OsString], name: &str) -> OsString {
    let joined = || OsStr::from_bytes(&words[0].as_bytes()[name.len()..]).to_owned();
    words.get(1).cloned().unwrap_or_else(joined)
}

/// Whether the file's name ends in `.so`, with or without a version.
pub fn is_shared_library(path: &Path) -> bool {
    let name = path.to_string_lossy();
    let unversioned = name.trim_end_matches(|it: char| it == '.' || it.is_ascii_digit());
    unversioned.ends_with(".so")
}

/// Replaces each `@FILE` by the words in that file.
fn expand_response_files(mut pending: VecDeque<OsString>) -> Result<Vec<OsString>> {
    let mut expanded = Vec::new();
    let mut files = 0;
    while let Some(argument) = pending.pop_front() {
        let Some(path) = argument.as_bytes().strip_prefix(b"@") else {
            expanded.push(argument);
            continue;
        };
        let path = Path::new(OsStr::from_bytes(path));
        files += 1;
        ensure!(
            files <= MAX_RESPONSE_FILES,
            "{} includes itself",
            path.display()
        );
        let text =
            std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let words = shlex::bytes::split(&text)
            .with_context(|| format!("{} has an unclosed quote", path.display()))?;
        for word in words.into_iter().rev() {
            pending.push_front(OsString::from_vec(word));
        }
    }
    Ok(expanded)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Result<Options> {
        Options::parse(Manner::Hipcc, line.split(' ').map(OsString::from))
    }

    #[test]
    fn each_step_gets_its_own_flags() {
        let line =
            "-g -I inc -MD -MF a.d -lm --offload-arch=gfx90a -Xarch_device -DD -c a.cu -oa.o";
        let options = parse(line).unwrap();
        assert_eq!(options.host, ["-g", "-I", "inc"]);
        assert_eq!(options.dependencies.file, Some("a.d".into()));
        assert_eq!(options.device, ["-gline-tables-only", "-I", "inc", "-DD"]);
        assert_eq!(
            (options.goal, options.output),
            (Goal::Object, Some("a.o".into()))
        );
    }

    #[test]
    fn the_link_line_keeps_its_order() {
        let options = parse("a.cpp -lx b.c -x c++ c.hip d.o -x none e.hip").unwrap();
        let languages: Vec<_> = options
            .sources
            .iter()
            .map(|source| &source.language)
            .collect();
        assert_eq!(languages, ["hip", "c", "c++", "hip"]);
        let expected = [
            LinkItem::Compiled(0),
            LinkItem::Flag("-lx".into()),
            LinkItem::Compiled(1),
            LinkItem::Compiled(2),
            LinkItem::File("d.o".into()),
            LinkItem::Compiled(3),
        ];
        assert_eq!(options.link, expected);
    }

    #[test]
    fn flags_for_amd_machine_code_reach_no_step() {
        let line = "--rocm-path=/r -mcode-object-version=5 -mprintf-kind=hostcall \
            -munsafe-fp-atomics -mllvm -amdgpu-early-inline-all=true -Xarch_gfx90a -DX \
            -Xoffload-linker --whole-archive -Xarch_device -mcumode";
        let options = parse(line).unwrap();
        assert!(options.host.is_empty() && options.device.is_empty() && options.link.is_empty());
    }

    #[test]
    fn architectures_are_added_and_taken_back() {
        let line = "--offload-arch=sm_70 --no-offload-arch=all --offload-arch=sm_80,gfx90a:xnack+ \
            --offload-arch sm_90 --amdgpu-target=sm_90 --no-offload-arch=sm_80";
        assert_eq!(
            parse(line).unwrap().architectures,
            ["gfx90a:xnack+", "sm_90"]
        );
    }

    #[test]
    fn as_clang_it_takes_only_hip_for_hip() {
        for (line, hip, runtime) in [
            ("a.cpp", false, false),
            ("a.cpp --hip-link", false, true),
            ("a.cpp --requires-hipcc", true, true),
            ("-x hip a.cpp libb.so.1.2 -no-hip-rt", true, false),
        ] {
            let words = line.split(' ').map(OsString::from);
            let options = Options::parse(Manner::ClangCxx, words).unwrap();
            let languages: Vec<_> = options.sources.iter().map(Source::is_hip).collect();
            assert_eq!((languages, options.links_runtime), (vec![hip], runtime));
        }
    }

    #[test]
    fn response_files_are_expanded() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "-c 'two words.hip'\n").unwrap();
        let options = parse(&format!("@{}", file.path().display())).unwrap();
        assert_eq!(options.sources[0].path, Path::new("two words.hip"));
    }

    #[test]
    fn mistakes_are_named() {
        for (line, cause) in [
            ("a.hip -o", "-o needs a value"),
            ("-c a.hip b.hip -o c.o", "2 sources"),
            ("@missing.rsp", "missing.rsp"),
        ] {
            assert!(
                parse(line).unwrap_err().to_string().contains(cause),
                "{line}"
            );
        }
    }
}
