//! The translator for CMake files. FindCUDA and the language CUDA both become the language HIP.

mod device_code;
mod parser;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use self::parser::Command;
use crate::names::{self, Libraries, Name};
use crate::translation::{Reference, line_ending};
use crate::{Concern, Translation};

static WORDS: LazyLock<FxHashMap<&[u8], Name>> = LazyLock::new(|| {
    let rows = names::rows("CMake", include_str!("../../names/cmake.txt"));
    rows.map(|name| (name.cuda.as_bytes(), name)).collect()
});

/// Holds a target's `.cu` files where variables hide which they are.
const SOURCES: &str = "HIPIFY_SOURCES";
/// Added commands are indented like their neighbours, up to this.
const MOST_INDENT: usize = 64;
/// A flag with a longer value is only reported, which keeps the time linear.
const LONGEST_VALUE: usize = 256;

struct Translator<'a> {
    text: &'a [u8],
    newline: &'a str,
    libraries: Libraries,
    result: Translation,
}

pub fn translate(text: &[u8], libraries: Libraries) -> Translation {
    let (newline, result) = (line_ending(text), Translation::default());
    let mut translator = Translator {
        text,
        newline,
        libraries,
        result,
    };
    let commands = parser::commands(text);
    commands
        .iter()
        .for_each(|command| translator.command(command));
    let mut arguments = commands.iter().flat_map(|command| &command.arguments);
    if !translator.result.edits.is_empty()
        || arguments.any(|it| translator.value(it).ends_with(b".cu"))
    {
        for (index, command) in commands.iter().enumerate() {
            translator.set_language(command, commands.get(index + 1));
            translator.link_runtime(command);
        }
    }
    translator.result.finish()
}

impl<'a> Translator<'a> {
    fn name(&self, command: &Command) -> Vec<u8> {
        self.text[command.name.clone()].to_ascii_lowercase()
    }

    /// An argument without its quotation marks.
    fn inside(&self, argument: &Range<usize>) -> Range<usize> {
        match self.text[argument.clone()] {
            [b'"', .., b'"'] => argument.start + 1..argument.end - 1,
            _ => argument.clone(),
        }
    }

    fn value(&self, argument: &Range<usize>) -> &'a [u8] {
        &self.text[self.inside(argument)]
    }

    fn line_break(&self, command: &Command) -> Vec<u8> {
        let before = &self.text[..command.name.start];
        let blanks = before
            .iter()
            .rev()
            .take(MOST_INDENT)
            .take_while(|byte| b" \t".contains(byte));
        [
            self.newline.as_bytes(),
            &before[before.len() - blanks.count()..],
        ]
        .concat()
    }

    fn add_after(&mut self, command: &Command, parts: &[&[u8]]) {
        self.result.insert(
            command.end,
            [self.line_break(command), parts.concat()].concat(),
        );
    }

    fn command(&mut self, command: &Command) {
        let (name, arguments) = (self.name(command), &command.arguments);
        let first = arguments.first().map_or(&b""[..], |it| self.value(it));
        match &name[..] {
            b"find_package" if matches!(first, b"CUDA" | b"CUDAToolkit") => {
                return self.find_package(command);
            }
            b"cuda_add_executable" | b"cuda_add_library" | b"cuda_include_directories" => {
                self.result
                    .replace(command.name.start..command.name.start + "cuda_".len(), "");
            }
            b"cuda_compile"
            | b"cuda_compile_ptx"
            | b"cuda_compile_fatbin"
            | b"cuda_compile_cubin"
            | b"cuda_wrap_srcs"
            | b"cuda_select_nvcc_arch_flags"
            | b"cuda_add_cublas_to_target"
            | b"cuda_add_cufft_to_target" => {
                self.result.note(command.name.start, Concern::Build, &name)
            }
            _ => {}
        }

        let compiler = self.module_compiler(command);
        let holds_flags = compiler.is_some()
            || arguments.iter().any(|argument| {
                let value = self.value(argument);
                WORDS.get(value).is_some_and(|it| it.kind == "flags")
                    || value.starts_with(b"$<$<COMPILE_LANGUAGE:CUDA>")
                    || value.starts_with(b"-gencode")
            });
        let separable = self.link_device_code(command);
        let mut packages = BTreeSet::new();
        for (index, argument) in arguments.iter().enumerate() {
            let is_language = match &name[..] {
                b"enable_language" | b"check_language" => true,
                b"project" => index > 0,
                _ => index > 0 && self.value(&arguments[index - 1]) == b"LANGUAGE",
            };
            match self.value(argument) {
                _ if [compiler, separable].contains(&Some(index)) => {}
                b"CUDA" if is_language => self.result.replace(self.inside(argument), "HIP"),
                b"OPTIONS" if name.starts_with(b"cuda_add") => {
                    self.result.note(argument.start, Concern::Build, b"OPTIONS")
                }
                _ => self.words(argument.clone(), &name, holds_flags, &mut packages),
            }
        }
        for package in packages {
            let find = format!("find_package({package} REQUIRED)").into_bytes();
            self.result.insert(
                command.name.start,
                [find, self.line_break(command)].concat(),
            );
        }
    }

    /// CUDA's version and components mean nothing to HIP's package.
    fn find_package(&mut self, command: &Command) {
        let arguments = &command.arguments;
        self.result.replace(self.inside(&arguments[0]), "hip");
        for pair in arguments.windows(2) {
            if !matches!(self.value(&pair[1]), b"REQUIRED" | b"QUIET") {
                self.result.replace(pair[0].end..pair[1].end, "");
            }
        }
        if self.value(&arguments[0]) == b"CUDA" {
            let lines: &[&[u8]] = match arguments.iter().any(|it| self.value(it) == b"REQUIRED") {
                true => &[b"enable_language(HIP)"],
                false => &[b"if(hip_FOUND)", b"  enable_language(HIP)", b"endif()"],
            };
            lines
                .iter()
                .for_each(|line| self.add_after(command, &[line]));
        }
    }

    fn words(
        &mut self,
        argument: Range<usize>,
        command: &[u8],
        holds_flags: bool,
        packages: &mut BTreeSet<&str>,
    ) {
        let text = &self.text[..argument.end];
        let mut at = argument.start;
        while at < text.len() {
            let length = word(&text[at..], holds_flags);
            let (range, word) = (at..at + length, &text[at..at + length]);
            at += length.max(1);
            let Some(name) = WORDS.get(word) else {
                if word == b"CUDA" && text[..range.start].ends_with(b"_LANGUAGE:") {
                    self.result.replace(range, "HIP");
                } else if word.starts_with(b"CUDA::") {
                    self.result.note(range.start, Concern::Unsupported, word);
                }
                continue;
            };
            // Setting the compiler names nvcc, and running it passes nvcc's options.
            let means_nvcc =
                name.kind == "compiler" && !matches!(command, b"if" | b"elseif" | b"message");
            // A variable that held the runtime library gives way to a target, where it is read.
            let is_read =
                text[..range.start].ends_with(b"${") && text.get(range.end) == Some(&b'}');
            let (range, fits) = match name.kind {
                "runtime" if is_read => (range.start - 2..range.end + 1, true),
                "runtime" | "separable" => (range, false),
                "module" => (range, command.starts_with(b"add_custom_")),
                // HIP's architectures are chosen apart from the flags.
                "architecture" => {
                    let length = flag_value(&text[range.end..]);
                    at = range.end + length;
                    (range.start..at, length > 0)
                }
                _ => (range, !means_nvcc),
            };
            let counterpart = name.counterpart(self.libraries).filter(|_| fits);
            self.result.references.push(Reference {
                name,
                converted: counterpart.is_some(),
            });
            match counterpart {
                Some(counterpart) => {
                    self.result.replace(range, counterpart);
                    packages.extend(
                        counterpart
                            .rsplit("::")
                            .next()
                            .filter(|_| name.kind == "library"),
                    );
                }
                None => self.result.note(range.start, Concern::Build, word),
            }
        }
    }

    /// FindCUDA linked the runtime unasked.
    fn link_runtime(&mut self, command: &Command) {
        if let (b"cuda_add_executable" | b"cuda_add_library", [target, ..]) =
            (&self.name(command)[..], &command.arguments[..])
        {
            self.add_after(
                command,
                &[
                    b"target_link_libraries(",
                    &self.text[target.clone()],
                    b" hip::host)",
                ],
            );
        }
    }

    /// Files keep their names, so CMake must be told that `.cu` now means HIP.
    fn set_language(&mut self, command: &Command, next: Option<&Command>) {
        let name = self.name(command);
        let name = name.strip_prefix(b"cuda_").unwrap_or(&name);
        if !matches!(name, b"add_executable" | b"add_library" | b"target_sources") {
            return;
        }
        let is_ours =
            |it: &Range<usize>| self.value(it) == b"HIP" || self.value(it) == SOURCES.as_bytes();
        let is_set = |next: &Command| {
            self.name(next).starts_with(b"set") && next.arguments.iter().any(is_ours)
        };
        let is_variable = |it: &&Range<usize>| {
            self.value(it).starts_with(b"${") && self.value(it).ends_with(b"}")
        };
        let sources = command.arguments.iter().skip(1);
        let sources = sources.filter(|it| is_variable(it) || self.value(it).ends_with(b".cu"));
        let list: Vec<_> = sources.clone().map(|it| &self.text[it.clone()]).collect();
        if list.is_empty() || next.is_some_and(is_set) {
            return;
        }
        let mut list = list.join(&b' ');
        if { sources }.any(|it| is_variable(&it)) {
            let variable = SOURCES.as_bytes();
            self.add_after(command, &[b"set(", variable, b" ", &list, b")"]);
            self.add_after(
                command,
                &[b"list(FILTER ", variable, br#" INCLUDE REGEX "[.]cu$")"#],
            );
            list = [b"${", variable, b"}"].concat();
        }
        self.add_after(
            command,
            &[
                b"set_source_files_properties(",
                &list,
                b" PROPERTIES LANGUAGE HIP)",
            ],
        );
    }
}

/// The length of the variable, target or compiler flag that `rest` starts with.
fn word(rest: &[u8], holds_flags: bool) -> usize {
    let mut at = 0;
    loop {
        at += match &rest[at..] {
            [b':', b':', ..] => 2,
            [b'-', ..] if holds_flags => 1,
            [byte, ..] if byte.is_ascii_alphanumeric() || *byte == b'_' => 1,
            _ => return at,
        };
    }
}

/// The length of the value that follows a flag in the same argument, with its `=` or blank.
fn flag_value(rest: &[u8]) -> usize {
    let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-=,[]${}".contains(byte);
    let [b'=' | b' ', value @ ..] = rest else {
        return 0;
    };
    let length = value.iter().take(LONGEST_VALUE).take_while(is_part).count();
    match value.get(length) {
        None | Some(b' ' | b'"' | b';' | b'>') if length > 0 => length + 1,
        _ => 0,
    }
}
