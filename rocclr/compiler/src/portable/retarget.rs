//! Moves a module to a device's triple, data layout and address spaces.
//!
//! An address space is part of a type, and LLVM cannot change types in place. So the module is
//! printed, the numbers are changed in the text, and the text is parsed.

use super::{CONSTANT, GLOBAL, LOCAL};
use crate::llvm::{Machine, Module, Slot};
use anyhow::{Context, Result};

/// Marks the variables in local memory where pointers to it have no address space of their own.
pub const LOCAL_SECTION: &str = "clr.local";

/// A device's numbers for the portable address spaces. Private and generic become 0.
#[derive(Clone, Copy)]
pub struct Spaces {
    pub global: u32,
    pub constant: u32,
    pub local: u32,
}

impl Spaces {
    pub fn of(self, portable: u32) -> u32 {
        match portable {
            GLOBAL => self.global,
            CONSTANT => self.constant,
            LOCAL => self.local,
            _ => 0,
        }
    }
}

pub fn retarget(module: &Module, machine: &Machine, spaces: Spaces) -> Result<Module> {
    for variable in module.variables() {
        if spaces.local == 0 && variable.ty().address_space() == Some(LOCAL) {
            variable.set_section(LOCAL_SECTION);
        }
    }
    retarget_text(&module.text(), machine, |space| spaces.of(space))
}

pub fn retarget_text(text: &str, machine: &Machine, number: impl Fn(u32) -> u32) -> Result<Module> {
    // No module for AMD's GPUs is valid before their back end has moved its stack to space 5.
    let (layout, triple) = match machine.data_layout() {
        layout if layout.contains("-A5") => (layout.replace("-A5", ""), String::new()),
        layout => (layout, machine.triple()),
    };
    let mut out = format!("target datalayout = \"{layout}\"\ntarget triple = \"{triple}\"\n");
    for line in text
        .lines()
        .filter(|line| !line.starts_with("target ") && !line.starts_with("source_filename"))
    {
        rewrite_line(line, &number, &mut out);
        out.push('\n');
    }
    let module = Module::from_text(out.as_bytes())
        .context("cannot move the program to the device's address spaces")?;
    for function in module.functions() {
        for name in [
            "target-cpu",
            "target-features",
            "frame-pointer",
            "stack-protector-buffer-size",
        ] {
            function.remove_attribute(Slot::Function, name);
        }
        if function.has_attribute(Slot::Function, "optnone") {
            function.remove_attribute(Slot::Function, "optnone");
            function.remove_attribute(Slot::Function, "noinline");
        }
    }
    Ok(module)
}

/// The length of the word, quoted string or other character that `text` starts with.
fn token_length(text: &str) -> usize {
    let is_word = |letter: char| letter.is_ascii_alphanumeric() || "_.$%@!-".contains(letter);
    match text.chars().next() {
        None => 0,
        // A quote inside a string is written as an escape.
        Some('"') => text[1..].find('"').map_or(text.len(), |end| end + 2),
        Some(first) if is_word(first) => text.find(|letter| !is_word(letter)).unwrap_or(text.len()),
        Some(first) => first.len_utf8(),
    }
}

fn rewrite_line(mut rest: &str, number: &impl Fn(u32) -> u32, out: &mut String) {
    while !rest.is_empty() {
        let token;
        (token, rest) = rest.split_at(token_length(rest));
        match (token, parenthesised(rest)) {
            ("addrspace", Some((space, after))) => {
                out.push_str(&format!(
                    "addrspace({})",
                    number(space.parse().unwrap_or(0))
                ));
                rest = after;
            }
            // Events, images and samplers.
            ("target", Some((_, after))) => {
                out.push_str("ptr");
                rest = after;
            }
            ("addrspacecast", _)
                if cast_spaces(rest).is_some_and(|(from, to)| number(from) == number(to)) =>
            {
                out.push_str("bitcast");
            }
            ("spir_func", _) => {}
            _ => out.push_str(token),
        }
    }
}

/// Splits `(inside)after`.
fn parenthesised(text: &str) -> Option<(&str, &str)> {
    text.strip_prefix('(')?.split_once(')')
}

/// The address space of the pointer type, or vector of them, that `text` starts with.
fn first_space(text: &str) -> u32 {
    let space = text
        .split_once("ptr")
        .and_then(|(_, after)| parenthesised(after.strip_prefix(" addrspace")?));
    space
        .and_then(|(number, _)| number.parse().ok())
        .unwrap_or(0)
}

/// The two address spaces of the cast whose operand `text` starts with.
fn cast_spaces(text: &str) -> Option<(u32, u32)> {
    let operand = text.trim_start().trim_start_matches('(');
    let (mut rest, mut depth) = (operand, 0);
    while !rest.is_empty() {
        let token;
        (token, rest) = rest.split_at(token_length(rest));
        match token {
            "(" => depth += 1,
            ")" => depth -= 1,
            "to" if depth == 0 => return Some((first_space(operand), first_space(rest))),
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewritten(line: &str) -> String {
        let mut out = String::new();
        rewrite_line(
            line,
            &|space| {
                Spaces {
                    global: 1,
                    constant: 1,
                    local: 3,
                }
                .of(space)
            },
            &mut out,
        );
        out
    }

    #[test]
    fn only_casts_within_one_space_become_bitcasts() {
        assert_eq!(
            rewritten(
                "%1 = addrspacecast ptr addrspace(4) addrspacecast (ptr addrspace(3) @to to ptr addrspace(4)) to ptr"
            ),
            "%1 = bitcast ptr addrspace(0) addrspacecast (ptr addrspace(3) @to to ptr addrspace(0)) to ptr"
        );
    }

    #[test]
    fn strings_and_names_are_left_alone() {
        let line = r#"@addrspace = constant [9 x i8] c"spir_func addrspace(2) \22", ptr %target(ptr @spir_func)"#;
        assert_eq!(rewritten(line), line);
    }
}
