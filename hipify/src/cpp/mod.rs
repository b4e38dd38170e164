//! The translator for C and C++. It works on tokens, so it needs no header and no valid program.

mod brackets;
mod calls;
mod hazards;
mod lexer;
mod ownership;
mod splices;

use std::path::Path;

use self::brackets::Brackets;
use self::lexer::{Kind, Tokens, is_word_byte};
use self::splices::Spliced;
use crate::names::{self, Libraries, Name};
use crate::translation::{Reference, line_ending};
use crate::{Concern, Translation};

const RUNTIME_HEADER: &str = "hip/hip_runtime.h";

#[derive(Clone, Copy, Default)]
pub struct Settings {
    pub libraries: Libraries,
    /// Turn `<<<...>>>` into `hipLaunchKernelGGL`.
    pub launches: bool,
    /// Also translate names inside string literals.
    pub strings: bool,
}

/// What the path of a source says about it.
#[derive(Clone, Copy, Default)]
pub struct File<'a> {
    /// A `.cu` file, into which nvcc includes the runtime's header unasked.
    pub is_cu: bool,
    pub is_c: bool,
    /// Where the user's own headers lie, which quoted includes find before CUDA's.
    pub folder: Option<&'a Path>,
}

struct Translator<'a> {
    tokens: &'a Tokens<'a>,
    brackets: &'a Brackets,
    settings: Settings,
    file: File<'a>,
    result: Translation,
    /// The number of open `#if` directives.
    conditionals: usize,
    runtime_included: bool,
    runtime_missing: bool,
}

/// `source` must be shorter than 4 GiB.
pub fn translate(source: &[u8], file: File, settings: Settings) -> Translation {
    let spliced = Spliced::new(source);
    let tokens = &Tokens::new(&spliced);
    let mut translator = Translator {
        tokens,
        brackets: &Brackets::new(tokens),
        settings,
        file,
        result: Translation::default(),
        conditionals: 0,
        runtime_included: false,
        runtime_missing: false,
    };
    translator.run();
    let mut result = translator.result.finish();
    spliced.restore(source, &mut result);
    if translator.runtime_missing {
        result.insert(
            0,
            format!("#include \"{RUNTIME_HEADER}\"{}", line_ending(source)),
        );
        result.edits.rotate_right(1);
    }
    result
}

impl Translator<'_> {
    fn run(&mut self) {
        let tokens = self.tokens;
        let is_qualifier = |index| matches!(tokens.text(index), b"__global__" | b"__device__");
        let has_device_code = (0..tokens.len()).any(is_qualifier);
        let mut names = ownership::cuda_names(tokens, self.brackets)
            .into_iter()
            .peekable();
        let mut in_message = false;
        for index in 0..tokens.len() {
            let name = names.next_if(|(at, _)| *at == index);
            match (tokens.kind(index), tokens.text(index)) {
                (Kind::End, _) => in_message = false,
                _ if in_message => {}
                (Kind::Directive, _) => match tokens.text(index + 1) {
                    b"error" | b"warning" => in_message = true,
                    b"if" | b"ifdef" | b"ifndef" => self.conditionals += 1,
                    b"endif" => self.conditionals = self.conditionals.saturating_sub(1),
                    _ => {}
                },
                (Kind::Header, _) => self.header(index),
                (Kind::String, _) if self.settings.strings => self.string(index),
                (Kind::Number, _) => self.check_number(index),
                (_, b"<<<") if tokens.before(index, 1) != b"operator" => {
                    self.need_runtime(index);
                    if self.settings.launches {
                        self.launch(index);
                    }
                }
                (_, b"__global__" | b"__shared__") => self.need_runtime(index),
                (_, b"__device__" | b"__host__" | b"__constant__") if self.file.is_cu => {
                    self.need_runtime(index)
                }
                (Kind::Word, _) => {
                    self.check_word(index);
                    if let Some((_, name)) =
                        name.filter(|(_, name)| self.is_meant(index, name, has_device_code))
                    {
                        self.name(index, name);
                    }
                }
                _ => {}
            }
        }
    }

    /// Weeds out ordinary words, such as `cub`, `texture` and `sin` in host code.
    fn is_meant(&self, index: usize, name: &Name, has_device_code: bool) -> bool {
        let (before, after) = (self.tokens.before(index, 1), self.tokens.text(index + 1));
        match name.cuda {
            "cub" => {
                after == b"::"
                    || before == b"namespace"
                    || self.tokens.before(index, 3) == b"namespace"
            }
            "curand" => matches!(after, b"(" | b"##"),
            "texture" => after == b"<",
            _ if name.kind == "device_function" => {
                has_device_code && after == b"(" && !self.tokens.is_name(index.wrapping_sub(1))
            }
            _ => true,
        }
    }

    fn name(&mut self, index: usize, name: &'static Name) {
        let counterpart = name.counterpart(self.settings.libraries);
        self.count(name, counterpart.is_some());
        if name.api == names::EXTENSION {
            self.note(index, Concern::Extension);
        } else if counterpart == Some("HIP_VERSION") {
            self.note(index, Concern::Version);
        }
        match counterpart {
            None => self.note(index, Concern::Unsupported),
            Some(same) if same == name.cuda => {}
            Some(counterpart) => {
                let counterpart = self.overload(index, name).unwrap_or(counterpart);
                self.result.replace(self.tokens.range(index), counterpart);
                self.adapt_arguments(index, name);
                if self.file.is_cu {
                    self.need_runtime(index);
                }
            }
        }
    }

    fn header(&mut self, index: usize) {
        let (text, range) = (self.tokens.text(index), self.tokens.range(index));
        let mut path = &text[1..text.len() - 1];
        let is_users = |name: &&Name| {
            text[0] == b'"'
                && self
                    .file
                    .folder
                    .is_some_and(|folder| folder.join(name.cuda).exists())
        };
        if let Some(name) = names::header(path).filter(|name| !is_users(name)) {
            let counterpart = name.counterpart(self.settings.libraries);
            self.count(name, counterpart.is_some());
            if name.api == names::EXTENSION {
                self.result.note(range.start, Concern::Extension, path);
            }
            match counterpart {
                Some(counterpart) => {
                    self.result
                        .replace(range.start + 1..range.end - 1, counterpart);
                    path = counterpart.as_bytes();
                }
                None => self.result.note(range.start, Concern::Unsupported, path),
            }
        }
        // A header's conditional is most often its guard.
        let is_certain = self.conditionals == 0 || !self.file.is_cu;
        let is_included = self.tokens.before(index, 1) != b"(";
        self.runtime_included |= path == RUNTIME_HEADER.as_bytes() && is_certain && is_included;
    }

    fn string(&mut self, index: usize) {
        let text = self.tokens.text(index);
        let has_escapes = text[0] == b'"';
        let mut at = 0;
        while at < text.len() {
            let length = text[at..]
                .iter()
                .take_while(|byte| is_word_byte(byte))
                .count();
            let name = names::identifier(&text[at..at + length]);
            let counterpart = name.and_then(|name| name.counterpart(self.settings.libraries));
            if let Some((name, counterpart)) =
                name.zip(counterpart).filter(|(name, it)| name.cuda != *it)
            {
                let start = self.tokens.range(index).start + at;
                self.result.replace(start..start + length, counterpart);
                self.count(name, true);
            }
            at += if has_escapes && text[at] == b'\\' {
                2
            } else {
                length.max(1)
            };
        }
    }

    /// A directive alone needs nothing: portable headers define `__global__` away.
    fn need_runtime(&mut self, index: usize) {
        self.runtime_missing |= !self.runtime_included && !self.tokens.in_directive(index);
    }

    fn count(&mut self, name: &'static Name, converted: bool) {
        self.result.references.push(Reference { name, converted });
    }

    fn note(&mut self, index: usize, concern: Concern) {
        self.result.note(
            self.tokens.range(index).start,
            concern,
            self.tokens.text(index),
        );
    }
}
