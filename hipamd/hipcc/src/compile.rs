//! Compiles one source file.
//!
//! The host's and the device's runs of clang start together. The host's needs the device code only
//! once it has parsed the source, and reads it then from a pipe.

use crate::dependencies::Rule;
use crate::options::{Goal, Manner, Options, Sides, Source};
use crate::toolchain::{self, Toolchain};
use crate::variants::{self, Run, Variants};
use crate::{native, relocatable, scratch, static_names};
use anyhow::{Context, Result};
use clr_hip_bundle::{DEVICE_FLAGS, HOST_LAYOUT_FLAGS, WAVE_SIZES};
use std::fs;
use std::io::{self, IsTerminal, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// What all sources of one command line are compiled with.
pub struct Compiler<'a> {
    toolchain: &'a Toolchain,
    options: &'a Options,
    header_flags: Vec<PathBuf>,
    language_flags: Vec<PathBuf>,
}

impl<'a> Compiler<'a> {
    pub fn new(toolchain: &'a Toolchain, options: &'a Options) -> Result<Self> {
        let mut header_flags = toolchain.header_flags()?;
        // A second definition with another value would draw a warning.
        if !options.has("-D__HIP_PLATFORM_AMD__* __HIP_PLATFORM_AMD__*") {
            header_flags.push("-D__HIP_PLATFORM_AMD__=1".into());
        }
        let mut language_flags = toolchain.language_flags()?;
        language_flags.extend(options.relocatable.then(|| "-fgpu-rdc".into()));
        Ok(Self {
            toolchain,
            options,
            header_flags,
            language_flags,
        })
    }

    /// Compiles `source`, and returns whether that succeeded. Clang has explained a failure.
    pub fn compile(&self, source: &Source, output: Option<&Path>) -> Result<bool> {
        let options = self.options;
        let rule = Rule::new(options, source, output);
        let device_only = source.is_hip() && options.sides == Sides::Device;
        if device_only && options.goal == Goal::Object && !options.unbundled {
            let output = output.expect("an object has a name");
            return self.compile_bundle(source, output, &rule);
        }
        let mut command = match device_only {
            true => self.device_command(source),
            false => self.host_command(source),
        };
        if source.is_hip() {
            variants::define_wave_size(&mut command, WAVE_SIZES[0]);
        }
        command.args(match options.goal {
            Goal::Link | Goal::Object => Some("-c"),
            Goal::Assembly => Some("-S"),
            Goal::Syntax => Some("-fsyntax-only"),
            Goal::Preprocess if device_only => Some("-E"),
            Goal::Preprocess => None,
        });
        rule.ask(&mut command);
        if let Some(output) = output {
            command.arg("-o").arg(output);
        }
        if device_only || !source.is_hip() || options.goal == Goal::Preprocess {
            return toolchain::run(&mut command);
        }
        let built = self.compile_both(source, command, &rule);
        if let Some(output) = output.filter(|path| !matches!(built, Ok(true)) && path.is_file()) {
            // The host's part may have compiled, and must not pass for an up-to-date object.
            let _ = fs::remove_file(output);
        }
        built
    }

    fn compile_bundle(&self, source: &Source, output: &Path, rule: &Rule) -> Result<bool> {
        let folder = scratch()?;
        let Some((bundle, files)) = self.bundle(source, folder.path(), &mut Vec::new())? else {
            return Ok(false);
        };
        fs::write(output, bundle).with_context(|| format!("cannot write {}", output.display()))?;
        rule.complete(false, &files)?;
        Ok(true)
    }

    fn compile_both(&self, source: &Source, mut host: Command, rule: &Rule) -> Result<bool> {
        let folder = scratch()?;
        let folder = folder.path();
        let embed: &[&str] = match self.options.relocatable {
            // The link must find the device code in a section, which bitcode objects lack.
            true => &["-fno-lto", "-Xclang", "-fembed-offload-object=/dev/stdin"],
            false => &[
                "-Xclang",
                "-fcuda-include-gpubinary",
                "-Xclang",
                "/dev/stdin",
            ],
        };
        let mut host = Run::start(
            host.args(embed).stdin(Stdio::piped()),
            folder.join("host.log"),
        )?;
        let mut printed = Vec::new();
        let (mut bundle, files) = match self.bundle(source, folder, &mut printed) {
            Ok(Some(compiled)) => compiled,
            // As with clang's own driver, the first side that fails is the last to speak.
            failure => {
                host.abandon();
                return failure.map(|_| false);
            }
        };
        if self.options.relocatable {
            bundle = relocatable::record(&bundle);
        }
        // Clang leaves the pipe unread after an error, and when there is no device code.
        let _ = host
            .child
            .stdin
            .take()
            .map(|mut pipe| pipe.write_all(&bundle));
        let succeeded = host.finish(&mut printed)?;
        if succeeded {
            rule.complete(true, &files)?;
        }
        Ok(succeeded)
    }

    /// The source's device code and the files that went into it, or none if clang failed.
    fn bundle(
        &self,
        source: &Source,
        folder: &Path,
        printed: &mut Vec<String>,
    ) -> Result<Option<(Vec<u8>, Vec<PathBuf>)>> {
        let keep = may_name_constant(&source.path).then_some(["-Xclang", "-fkeep-static-consts"]);
        let command = || {
            let mut command = self.device_command(source);
            command.args(keep.iter().flatten());
            command
        };
        let compiled = match self.options.sides {
            Sides::Host => Some(Variants::default()),
            _ => variants::compile(&source.path, folder, command, printed)?,
        };
        let Some(Variants { mut code, files }) = compiled else {
            return Ok(None);
        };
        for bitcode in code.iter_mut().filter(|_| self.options.relocatable) {
            static_names::mend(self.toolchain, bitcode, folder)?;
        }
        let variants = native::variants(&code);
        if self.options.has("-save-temps* --save-temps*") {
            self.save(source, &variants)?;
        }
        let bundle = match self.options.relocatable {
            // Native code is made once the link has joined the parts.
            true => clr_hip_bundle::write(&variants),
            false => native::bundle(self.options, &code)?,
        };
        Ok(Some((bundle, files)))
    }

    /// Puts the device's bitcode where clang keeps the host's intermediate files.
    fn save(&self, source: &Source, variants: &[(u32, &[u8])]) -> Result<()> {
        let by_object = self.options.has("-save-temps=obj --save-temps=obj");
        let beside = self.options.output.as_deref().filter(|_| by_object);
        for (wave_size, code) in variants {
            let mut name = source.namesake("").into_os_string();
            name.push(format!("-hip-amdgcnspirv-wave{wave_size}.bc"));
            let path = beside.unwrap_or(Path::new("")).with_file_name(name);
            fs::write(&path, code).with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }

    fn host_command(&self, source: &Source) -> Command {
        let mut command = self.command(source);
        if source.is_hip() {
            command.arg("--cuda-host-only");
            // As with AMD's hipcc, code is optimised unless a later flag says otherwise.
            command.args((self.options.manner == Manner::Hipcc).then_some("-O3"));
        }
        command.args(&self.options.host);
        command
    }

    fn device_command(&self, source: &Source) -> Command {
        let mut command = self.command(source);
        // The caller says where the run stops, and preprocessing makes no bitcode.
        let preprocess = self.options.goal == Goal::Preprocess;
        let applies = |flag: &&&str| **flag != "-c" && !(preprocess && **flag == "-emit-llvm");
        command
            .args(&self.options.device)
            .args(DEVICE_FLAGS.iter().filter(applies))
            .args(HOST_LAYOUT_FLAGS);
        command
    }

    fn command(&self, source: &Source) -> Command {
        let mut command = self.toolchain.clang();
        if io::stderr().is_terminal() {
            command.arg("-fcolor-diagnostics");
        }
        command.args(&self.header_flags);
        if source.is_hip() {
            command.args(&self.language_flags);
            command.arg(format!("-cuid={}", self.unit_id(source)));
        }
        command.arg("-x").arg(&source.language).arg(&source.path);
        command
    }

    /// Names the compilation in symbols that must agree between its runs and differ between objects.
    fn unit_id(&self, source: &Source) -> String {
        let path = source
            .path
            .canonicalize()
            .unwrap_or_else(|_| source.path.clone());
        let output = self.options.output.iter().map(|path| path.as_os_str());
        let flags = self.options.host.iter().map(|flag| flag.as_os_str());
        let mut hash = blake3::Hasher::new();
        for part in flags.chain(output).chain([path.as_os_str()]) {
            hash.update(part.as_bytes()).update(&[0]);
        }
        hash.finalize().to_hex()[..16].to_owned()
    }
}

/// Whether a source seems to ask for the symbol of a `const` device variable. Clang drops one that
/// kernels use only by value, and keeping all constants would multiply the size of most bitcode.
fn may_name_constant(source: &Path) -> bool {
    let declares = |line: &str| {
        let start = line.split(['=', '{']).next().unwrap_or_default();
        let has = |words: [&str; 2]| start.split_whitespace().any(|word| words.contains(&word));
        has(["__device__", "__constant__"]) && has(["const", "constexpr"]) && !start.contains('(')
    };
    let bytes = fs::read(source).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    text.contains("Symbol") && text.split([';', '\n']).any(declares)
}
