//! Sorts the command line by the steps that each argument is meant for.

use anyhow::{Context, Result, bail, ensure};
use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

/// Options whose value may be the next argument.
const TAKES_VALUE: &str = "-o -x -I -D -U -L -l -B -T -e -u -z -include -include-pch -imacros \
    -isystem -iquote -idirafter -iprefix -iwithprefix -iwithprefixbefore -isysroot --sysroot -MF \
    -MT -MQ -MJ -Xclang -Xlinker -Xassembler -Xpreprocessor -Xarch_host -Xarch_device -mllvm \
    -target -rpath --param --config --offload-arch -resource-dir";

// In these lists a final `*` matches any ending.
const LINK_ONLY: &str = "-l* -L* -Wl,* -Xlinker -T -e -u -z -rpath -shared -rdynamic -pie -no-pie \
    -static* -fuse-ld=* --ld-path=* -s";

/// What would put paths, instrumentation or a ban on inlining into portable code, or write a file
/// once for each variant.
const HOST_ONLY: &str = "-g* -O* -M* -Wp,-M* -v -H -emit-llvm -fno-inline* -flto* -fsanitize* \
    -fstack-protector* -fstack-clash-protection -fcf-protection* -fprofile-* -fcoverage-* \
    -ftest-coverage --coverage -pg -finstrument-functions* -ftime-trace* -Xarch_host";

/// Options of AMD's toolchain that change nothing here, as portable code runs on every device.
const IGNORED: &str = "--offload-arch* --no-offload-arch=* --amdgpu-target=* --cuda-gpu-arch=* \
    --rocm-path=* --hip-path=* --hip-device-lib* --rocm-device-lib-path=* --hip-link -fno-gpu-rdc \
    --offload-compress --no-offload-compress -mcode-object-version=* -mwavefrontsize64 \
    -mno-wavefrontsize64 -mcumode -mno-cumode -parallel-jobs=* --offload-jobs=*";

const MAX_RESPONSE_FILES: usize = 1000;

/// Where the build stops.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Goal {
    #[default]
    Link,
    Object,
    Assembly,
    /// Only the device code, as a file for `hipModuleLoad`.
    Bundle,
    Syntax,
    Preprocess,
}

/// A file to compile.
#[derive(Debug, PartialEq)]
pub struct Source {
    pub path: PathBuf,
    /// As `-x` spells it.
    pub language: OsString,
}

/// Something on the link line, whose order matters.
#[derive(Debug, PartialEq)]
pub enum LinkItem {
    Argument(OsString),
    /// The object made from the source with this index.
    Compiled(usize),
}

/// A parsed command line.
#[derive(Debug, Default)]
pub struct Options {
    pub goal: Goal,
    pub output: Option<PathBuf>,
    pub sources: Vec<Source>,
    pub host: Vec<OsString>,
    pub device: Vec<OsString>,
    pub link: Vec<LinkItem>,
    /// There is a file or a library to link, besides the sources.
    pub has_link_inputs: bool,
    pub host_only: bool,
    /// Sources are HIP even after `-x c++`, which CMake adds to those with another ending.
    cxx_is_hip: bool,
    pub version: bool,
    pub help: bool,
}

impl Options {
    /// Parses the arguments that follow the program's name.
    pub fn parse(arguments: impl IntoIterator<Item = OsString>) -> Result<Self> {
        let mut options = Self::default();
        let mut language = None;
        let mut arguments = expand_response_files(arguments.into_iter().collect())?.into_iter();
        while let Some(argument) = arguments.next() {
            let name = argument.to_string_lossy().into_owned();
            if name == "-" || !name.starts_with('-') {
                options.add_input(argument.into(), language.clone());
                continue;
            }
            let mut words = vec![argument];
            if listed(TAKES_VALUE, &name) {
                words.push(
                    arguments
                        .next()
                        .with_context(|| format!("{name} needs a value"))?,
                );
            }
            let value = || {
                let joined = || OsStr::from_bytes(&words[0].as_bytes()[2..]).to_owned();
                words.get(1).cloned().unwrap_or_else(joined)
            };
            if name.starts_with("-o") {
                options.output = Some(value().into());
            } else if name.starts_with("-x") {
                language = Some(value()).filter(|language| language != "none");
            } else {
                options.add_option(&name, words)?;
            }
        }
        for source in &mut options.sources {
            if options.cxx_is_hip && source.language == "c++" {
                source.language = "hip".into();
            }
        }
        let one_each = !matches!(options.goal, Goal::Link | Goal::Syntax);
        ensure!(
            !(one_each && options.output.is_some() && options.sources.len() > 1),
            "-o names one file, but each of the {} sources makes its own",
            options.sources.len()
        );
        Ok(options)
    }

    fn add_input(&mut self, path: PathBuf, language: Option<OsString>) {
        let extension = path.extension().and_then(OsStr::to_str).unwrap_or_default();
        let by_name = match extension {
            "hip" | "cu" | "cpp" | "cxx" | "cc" | "c++" | "C" => Some("hip"),
            "c" => Some("c"),
            "s" => Some("assembler"),
            "S" => Some("assembler-with-cpp"),
            _ => None,
        };
        // Makefiles written for AMD's hipcc leave `-x hip` in force over their objects.
        let binary = matches!(extension, "o" | "a" | "so");
        match language.filter(|_| !binary).or(by_name.map(OsString::from)) {
            Some(language) => {
                let language = if language == "cu" || language == "cuda" {
                    "hip".into()
                } else {
                    language
                };
                self.link.push(LinkItem::Compiled(self.sources.len()));
                self.sources.push(Source { path, language });
            }
            None => {
                self.has_link_inputs = true;
                self.link.push(LinkItem::Argument(path.into()));
            }
        }
    }

    fn add_option(&mut self, name: &str, words: Vec<OsString>) -> Result<()> {
        match name {
            "-c" => self.stop_at(Goal::Object),
            "-S" => self.stop_at(Goal::Assembly),
            "--genco" | "--cuda-device-only" | "--offload-device-only" => {
                self.stop_at(Goal::Bundle)
            }
            "-fsyntax-only" => self.stop_at(Goal::Syntax),
            "-E" | "-M" | "-MM" => {
                self.stop_at(Goal::Preprocess);
                self.host.extend(words);
            }
            "--cuda-host-only" | "--offload-host-only" => self.host_only = true,
            "--requires-hipcc" => self.cxx_is_hip = true,
            "--version" => self.version = true,
            "--help" | "-h" => self.help = true,
            "-fgpu-rdc" => {
                bail!("-fgpu-rdc is not supported: device code cannot span source files")
            }
            "-Xarch_device" => self.device.extend(words.into_iter().skip(1)),
            _ if listed(IGNORED, name) => {}
            _ => {
                if name == "-Ofast" {
                    self.device.push("-ffast-math".into());
                }
                if listed(LINK_ONLY, name) {
                    self.has_link_inputs |= listed("-l* -Wl,* -Xlinker", name);
                } else {
                    self.host.extend(words.iter().cloned());
                    if !listed(HOST_ONLY, name) {
                        self.device.extend(words.iter().cloned());
                    }
                }
                self.link.extend(words.into_iter().map(LinkItem::Argument));
            }
        }
        Ok(())
    }

    fn stop_at(&mut self, goal: Goal) {
        self.goal = self.goal.max(goal);
    }
}

fn listed(list: &str, name: &str) -> bool {
    list.split(' ').any(|entry| match entry.strip_suffix('*') {
        Some(start) => name.starts_with(start),
        None => name == entry,
    })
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
        Options::parse(line.split(' ').map(OsString::from))
    }

    #[test]
    fn each_step_gets_its_own_flags() {
        let line =
            "-g -I inc -MD -MF a.d -lm --offload-arch=gfx90a -Xarch_device -DD -c a.cu -oa.o";
        let options = parse(line).unwrap();
        assert_eq!(options.host, ["-g", "-I", "inc", "-MD", "-MF", "a.d"]);
        assert_eq!(options.device, ["-I", "inc", "-DD"]);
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
        let (word, object) = (
            |word: &str| LinkItem::Argument(word.into()),
            LinkItem::Compiled,
        );
        let expected = [
            object(0),
            word("-lx"),
            object(1),
            object(2),
            word("d.o"),
            object(3),
        ];
        assert_eq!(options.link, expected);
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
            ("-fgpu-rdc a.hip", "-fgpu-rdc"),
            ("@missing.rsp", "missing.rsp"),
        ] {
            assert!(
                parse(line).unwrap_err().to_string().contains(cause),
                "{line}"
            );
        }
    }
}
