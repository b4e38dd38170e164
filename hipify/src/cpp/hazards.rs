//! Finds code that translates but may not mean the same on another GPU.

use super::Translator;
use super::lexer::Kind;
use crate::Concern;

/// Parts of an assembly template that only PTX has.
const PTX_SIGNS: [&str; 24] = [
    ".b16", ".b32", ".b64", ".u16", ".u32", ".u64", ".s16", ".s32", ".s64", ".f16", ".f32", ".f64",
    ".pred", ".reg", ".sync", ".async", ".global", ".shared", ".cta", "membar", "fence.", "trap;",
    "exit;", "brkpt;",
];

fn contains(text: &[u8], part: &str) -> bool {
    text.windows(part.len())
        .any(|window| window.eq_ignore_ascii_case(part.as_bytes()))
}

fn is_number(text: &[u8], digits: &str) -> bool {
    let suffix = text
        .iter()
        .rev()
        .take_while(|byte| b"uUlL".contains(byte))
        .count();
    text[..text.len() - suffix].eq_ignore_ascii_case(digits.as_bytes())
}

impl Translator<'_> {
    pub(super) fn check_word(&mut self, index: usize) {
        let tokens = self.tokens;
        let after = |distance| tokens.text(index + distance);
        match tokens.text(index) {
            b"asm" | b"__asm" | b"__asm__" => {
                let qualifiers = (1..4)
                    .take_while(|it| tokens.kind(index + it) == Kind::Word)
                    .count();
                let template =
                    (index + qualifiers + 2..).take_while(|it| tokens.kind(*it) == Kind::String);
                let is_ptx = |part: usize| {
                    PTX_SIGNS
                        .iter()
                        .any(|sign| contains(tokens.text(part), sign))
                };
                if { template }.any(is_ptx) {
                    self.note(index, Concern::InlinePtx);
                }
            }
            b"cuda" | b"cu" | b"CU_" | b"CUDA_" | b"cublas" | b"cusparse" | b"cusolverDn"
            | b"cufft" | b"cudnn" | b"nvrtc"
                if after(1) == b"##" =>
            {
                self.note(index, Concern::PastedName)
            }
            word if word.starts_with(b"__")
                && word.ends_with(b"_sync")
                && after(1) == b"("
                && is_number(after(2), "0xffffffff") =>
            {
                self.note(index, Concern::WarpSize)
            }
            _ => {}
        }
    }

    /// Looks for a warp's size or mask given a name, or applied to a thread's index.
    pub(super) fn check_number(&mut self, index: usize) {
        let tokens = self.tokens;
        let is = |digits| is_number(tokens.text(index), digits);
        let operator = tokens.before(index, 1);
        let width = match operator {
            b">" if tokens.before(index, 2) == b">" => 2,
            b"=" | b"%" | b"/" | b"&" => 1,
            _ if tokens.before(index, 2) == b"define" => 0,
            _ => return,
        };
        let first = if tokens.before(index, width + 2) == b"." {
            width + 3
        } else {
            width + 1
        };
        let operand = tokens.before(index, first);
        let names_any = |parts: &[&str]| parts.iter().any(|part| contains(operand, part));
        let is_thread = || {
            matches!(operand, b"threadIdx" | b"blockDim" | b"tid") || names_any(&["lane", "thread"])
        };
        let assumes = match operator {
            b">" => is("5") && is_thread(),
            b"%" | b"/" => is("32") && is_thread(),
            b"&" => (is("31") || is("0x1f")) && is_thread(),
            _ => {
                (is("32") && names_any(&["warp"]))
                    || (is("0xffffffff") && names_any(&["full_mask", "fullmask", "warp"]))
            }
        };
        if assumes {
            let start = tokens.range(index.wrapping_sub(first)).start;
            let subject: Vec<_> = (0..=first)
                .rev()
                .map(|it| tokens.before(index, it))
                .collect();
            let separator: &[u8] = if width == 0 { b" " } else { b"" };
            self.result
                .note(start, Concern::WarpSize, &subject.join(separator));
        }
    }
}
