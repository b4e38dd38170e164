//! Turns an application's option strings into arguments for clang. Only known options get through.

use crate::device::features;
use opencl_sys::{cl_version, make_version, version_major, version_minor};
use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

const UNIFORM_GROUPS: &str = "-cl-uniform-work-group-size";

/// Options that clang takes as they are.
const FORWARDED: &[&str] = &[
    "-Werror",
    "-cl-fast-relaxed-math",
    "-cl-finite-math-only",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-single-precision-constant",
    UNIFORM_GROUPS,
    "-cl-unsafe-math-optimizations",
    "-w",
];

/// Options that allow what we need not do, or ask for what we always do.
const WITHOUT_EFFECT: &[&str] = &[
    "-O0",
    "-O1",
    "-O2",
    "-O3",
    "-cl-no-subgroup-ifp",
    "-cl-opt-disable",
    "-cl-strict-aliasing",
];

/// What `-g` means.
const LINE_TABLES: [&str; 3] = [
    "-debug-info-kind=line-tables-only",
    "-dwarf-version=5",
    // `clr check` quotes from it.
    "-gembed-source",
];

/// Tuning hints that applications pass to any device whose vendor is NVIDIA.
const NVIDIA_HINT: &str = "-cl-nv-";

/// Permissions to relax arithmetic, which the linker may decline to use.
const LINK_PERMISSIONS: &[&str] = &[
    "-cl-denorms-are-zero",
    "-cl-fast-relaxed-math",
    "-cl-finite-math-only",
    "-cl-no-signed-zeroes",
    "-cl-no-signed-zeros",
    "-cl-no-subgroup-ifp",
    "-cl-unsafe-math-optimizations",
];

/// The options of `clBuildProgram` and `clCompileProgram`.
#[derive(Debug, PartialEq)]
pub struct CompileOptions {
    /// The version of OpenCL C.
    pub language: cl_version,
    pub clang_args: Vec<OsString>,
    pub describes_arguments: bool,
}

impl CompileOptions {
    /// An error is a sentence for the build log.
    pub fn parse(text: &[u8]) -> Result<Self, String> {
        let mut language = make_version(1, 2, 0);
        let mut clang_args = Vec::new();
        let mut describes_arguments = false;
        let mut has_lines = rocclr::check::is_on();
        let mut words = split(text)?.into_iter();
        while let Some(mut word) = words.next() {
            let option = String::from_utf8_lossy(&word).into_owned();
            if let Some(flag @ ("-D" | "-U" | "-I")) = option.get(..2) {
                if option == flag {
                    let value = words.next().filter(|value| !value.is_empty());
                    word.extend(value.ok_or(format!("the option {flag} needs a value"))?);
                }
                clang_args.push(OsString::from_vec(word));
            } else if let Some(name) = option.strip_prefix("-cl-std=") {
                language = language_named(name).ok_or_else(|| unknown(&option))?;
            } else if option == "-cl-denorms-are-zero" {
                clang_args.push("-fdenormal-fp-math=preserve-sign,preserve-sign".into());
            } else if option == "-cl-kernel-arg-info" {
                describes_arguments = true;
            } else if option == "-g" {
                has_lines = true;
            } else if FORWARDED.contains(&&*option) {
                clang_args.push(option.into());
            } else if !WITHOUT_EFFECT.contains(&&*option) && !option.starts_with(NVIDIA_HINT) {
                return Err(unknown(&option));
            }
        }
        clang_args.extend(LINE_TABLES.iter().filter(|_| has_lines).map(Into::into));
        Ok(Self {
            language,
            clang_args,
            describes_arguments,
        })
    }

    pub fn asks_for_uniform_groups(&self) -> bool {
        self.clang_args.iter().any(|arg| arg == UNIFORM_GROUPS)
    }
}

/// The options of `clLinkProgram`.
#[derive(Debug, PartialEq)]
pub struct LinkOptions {
    pub library: bool,
}

impl LinkOptions {
    pub fn parse(text: &[u8]) -> Result<Self, String> {
        let (mut library, mut needs_library) = (false, false);
        for word in split(text)? {
            match &*String::from_utf8_lossy(&word) {
                "-create-library" => library = true,
                "-enable-link-options" => needs_library = true,
                option if LINK_PERMISSIONS.contains(&option) => {}
                option => return Err(unknown(option)),
            }
        }
        if needs_library && !library {
            return Err("-enable-link-options needs -create-library".into());
        }
        Ok(Self { library })
    }
}

fn unknown(option: &str) -> String {
    format!("unknown option '{option}'")
}

fn language_named(name: &str) -> Option<cl_version> {
    features::LANGUAGES.into_iter().find(|&version| {
        let (major, minor) = (version_major(version), version_minor(version));
        name.eq_ignore_ascii_case(&format!("CL{major}.{minor}"))
    })
}

/// Splits at white space outside quotes and removes the quotes, except those of a character
/// constant. A backslash protects a following quote or space, and is otherwise itself.
fn split(mut text: &[u8]) -> Result<Vec<Vec<u8>>, String> {
    let mut words = Vec::new();
    let mut word: Option<Vec<u8>> = None;
    let mut quote = None;
    while let Some(&first) = text.first() {
        let (kept, used) = match (quote, text) {
            (None, [b'\'', b'\\', _, b'\'', ..]) if is_macro(&word) => (&text[..4], 4),
            (None, [b'\'', _, b'\'', ..]) if is_macro(&word) => (&text[..3], 3),
            (_, [b'\\', b'"' | b'\'' | b' ', ..]) => (&text[1..2], 2),
            (None, [b'"' | b'\'', ..]) => {
                quote = Some(first);
                (&text[..0], 1)
            }
            (Some(open), _) if open == first => {
                quote = None;
                (&text[..0], 1)
            }
            (None, _) if first.is_ascii_whitespace() => {
                words.extend(word.take());
                text = &text[1..];
                continue;
            }
            _ => (&text[..1], 1),
        };
        word.get_or_insert_default().extend(kept);
        text = &text[used..];
    }
    if let Some(open) = quote {
        return Err(format!("the options lack a closing {}", char::from(open)));
    }
    words.extend(word);
    Ok(words)
}

/// Whether `word` has reached the body of a macro definition.
fn is_macro(word: &Option<Vec<u8>>) -> bool {
    word.as_ref().is_some_and(|word| word.contains(&b'='))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn args(text: &str) -> Vec<OsString> {
        CompileOptions::parse(text.as_bytes()).unwrap().clang_args
    }

    #[test]
    fn quotes_group_words() {
        assert_eq!(args(" \t-D A=1\r\n-DB  -w "), ["-DA=1", "-DB", "-w"]);
        assert_eq!(args(r#"-I "a b" -I'c' -Id\ e"#), ["-Ia b", "-Ic", "-Id e"]);
        assert_eq!(args(r#"-DA="1 + 2" -DB='3 4'"#), ["-DA=1 + 2", "-DB=3 4"]);
        assert_eq!(args(r#"-DS="\"a b\n\"""#), [r#"-DS="a b\n""#]);
        assert_eq!(args(r"-DA=' ' -DB='\n'"), ["-DA=' '", r"-DB='\n'"]);
    }

    #[test]
    fn a_value_cannot_become_an_option() {
        assert_eq!(args("-I -load"), ["-I-load"]);
    }

    #[test]
    fn errors_name_their_cause() {
        for (text, cause) in [
            ("-w -load x.so", "'-load'"),
            ("-cl-std=CL9.9", "CL9.9"),
            ("-D", "-D needs"),
            ("-I '' -w", "-I needs"),
            ("-I \"a", "closing \""),
        ] {
            let error = CompileOptions::parse(text.as_bytes()).unwrap_err();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }

    #[test]
    fn link_options_are_checked_together() {
        let library = LinkOptions::parse(b"-enable-link-options -create-library");
        assert_eq!(library, Ok(LinkOptions { library: true }));
        assert!(LinkOptions::parse(b"-enable-link-options").is_err());
        assert!(LinkOptions::parse(b"-DA").is_err());
    }
}
