//! Rewrites that go beyond one name: launches, and arguments that HIP takes in another form.

use std::ops::Range;

use super::Translator;
use super::lexer::Kind;
use crate::Concern;
use crate::names::{self, Name};

const SYMBOL: &str = "HIP_SYMBOL(";
const KERNEL: &str = "reinterpret_cast<const void*>(";

static LAUNCH: Name = Name {
    cuda: "<<<>>>",
    hip: Some("hipLaunchKernelGGL"),
    roc: None,
    kind: "kernel_launch",
    api: names::RUNTIME,
};

/// The argument of a function that needs wrapping, and the wrapper.
fn wrapped_argument(function: &str) -> Option<(usize, &'static str)> {
    Some(match function.strip_prefix("cuda")? {
        "MemcpyToSymbol" | "MemcpyToSymbolAsync" => (0, SYMBOL),
        "GetSymbolAddress"
        | "GetSymbolSize"
        | "GetTextureReference"
        | "MemcpyFromSymbol"
        | "MemcpyFromSymbolAsync"
        | "GraphMemcpyNodeSetParamsToSymbol" => (1, SYMBOL),
        "GraphExecMemcpyNodeSetParamsToSymbol" | "GraphMemcpyNodeSetParamsFromSymbol" => {
            (2, SYMBOL)
        }
        "GraphExecMemcpyNodeSetParamsFromSymbol" => (3, SYMBOL),
        "GraphAddMemcpyNodeToSymbol" => (4, SYMBOL),
        "GraphAddMemcpyNodeFromSymbol" => (5, SYMBOL),
        "FuncSetAttribute"
        | "FuncSetCacheConfig"
        | "FuncSetSharedMemConfig"
        | "LaunchKernel"
        | "LaunchCooperativeKernel" => (0, KERNEL),
        "FuncGetAttributes" => (1, KERNEL),
        _ => return None,
    })
}

impl Translator<'_> {
    fn wrap(&mut self, tokens: Range<usize>, opening: &str) {
        self.result
            .insert(self.tokens.range(tokens.start).start, opening);
        self.result
            .insert(self.tokens.range(tokens.end - 1).end, ")");
    }

    /// The HIP name of a call that picks one of CUDA's C++ overloads, where HIP has none.
    pub(super) fn overload(&self, index: usize, function: &Name) -> Option<&'static str> {
        let (count, counterpart) = match function.cuda {
            "cudaEventCreate" => (2, "hipEventCreateWithFlags"),
            "cudaGraphInstantiate" => (3, "hipGraphInstantiateWithFlags"),
            _ => return None,
        };
        let open = Some(index + 1).filter(|open| self.tokens.text(*open) == b"(")?;
        (self.brackets.arguments(self.tokens, open)?.len() == count).then_some(counterpart)
    }

    /// HIP's search for a block size takes no function that gives the shared memory of each.
    fn drop_callback(&mut self, index: usize) -> Option<()> {
        let open = Some(index + 1).filter(|open| self.tokens.text(*open) == b"(")?;
        let arguments = self.brackets.arguments(self.tokens, open)?;
        let [_, _, _, callback, _, _, ..] = &arguments[..] else {
            return None;
        };
        match self.tokens.text(callback.start) {
            b"0" | b"NULL" | b"nullptr" if callback.len() == 1 => {
                for token in [callback.start, callback.end] {
                    self.result.replace(self.tokens.range(token), "");
                }
            }
            _ => self.note(callback.start, Concern::Unsupported),
        }
        Some(())
    }

    /// Adapts the arguments, if the token at `index` is a call of `function`.
    pub(super) fn adapt_arguments(&mut self, index: usize, function: &Name) -> Option<()> {
        if function
            .cuda
            .starts_with("cuOccupancyMaxPotentialBlockSize")
        {
            return self.drop_callback(index);
        }
        let (position, wrapper) = wrapped_argument(function.cuda)?;
        let tokens = self.tokens;
        let is_declared = tokens.is_name(index.wrapping_sub(1)) || !tokens.is_name(index);
        if is_declared || tokens.text(index + 1) != b"(" || (wrapper == KERNEL && self.file.is_c) {
            return None;
        }
        let arguments = self.brackets.arguments(tokens, index + 1)?;
        // A lone argument is a macro that stands for several.
        let argument = arguments.get(position).filter(|_| arguments.len() > 1)?;
        let would_split = wrapper == SYMBOL && self.has_bare_comma(argument.clone());
        if !would_split && !matches!(tokens.text(argument.start), b"HIP_SYMBOL" | b"__VA_ARGS__") {
            self.wrap(argument.clone(), wrapper);
        }
        Some(())
    }

    /// Whether a macro might take the tokens for several arguments. A long run is assumed to,
    /// which keeps the time linear.
    fn has_bare_comma(&self, mut tokens: Range<usize>) -> bool {
        for _ in 0..256 {
            let Some(index) = tokens.next() else {
                return false;
            };
            match self.tokens.text(index) {
                b"," => return true,
                b"(" => tokens.start = self.brackets.partner(index).unwrap_or(index) + 1,
                _ => {}
            }
        }
        true
    }

    /// Turns the launch whose `<<<` is at `open` into `hipLaunchKernelGGL`.
    pub(super) fn launch(&mut self, open: usize) {
        let converted = self.rewrite_launch(open).is_some();
        self.count(&LAUNCH, converted);
        if !converted {
            self.note(open, Concern::Launch);
        }
    }

    fn rewrite_launch(&mut self, open: usize) -> Option<()> {
        let tokens = self.tokens;
        let settings = self.brackets.arguments(tokens, open)?;
        let defaults = [", 0, 0", ", 0", ""].get(settings.len().checked_sub(2)?)?;
        let close = self.brackets.partner(open)?;
        let call = Some(close + 3).filter(|call| tokens.text(*call) == b"(")?;
        let has_arguments = self.brackets.partner(call)? > call + 1;
        let kernel = self.kernel_before(open)?;

        self.result
            .insert(tokens.range(kernel).start, "hipLaunchKernelGGL(");
        if tokens.before(open, 1) == b">" || self.has_bare_comma(kernel..open) {
            self.wrap(kernel..open, "HIP_KERNEL_NAME(");
        }
        self.result.replace(tokens.range(open), ", ");
        for setting in settings {
            if self.has_bare_comma(setting.clone()) {
                self.wrap(setting, "(");
            }
        }
        let separator = if has_arguments { ", " } else { "" };
        for (index, text) in (close..).zip([defaults, "", "", separator]) {
            self.result.replace(tokens.range(index), text);
        }
        Some(())
    }

    /// The first token of the postfix expression that ends before `end`.
    fn kernel_before(&self, end: usize) -> Option<usize> {
        let tokens = self.tokens;
        let mut start = end;
        loop {
            let last = start.checked_sub(1)?;
            start = match tokens.text(last) {
                b">" | b"]" | b")" => self.brackets.partner(last).filter(|open| *open < last)?,
                _ => Some(last).filter(|last| tokens.kind(*last) == Kind::Word)?,
            };
            let follows_name = |index: usize| tokens.is_name(index.wrapping_sub(1));
            match (tokens.text(start), tokens.before(start, 1)) {
                (b"<<<", _) => return None,
                (b"<" | b"[", _) => {}
                (b"(", b">" | b"]") => {}
                (b"(", _) if follows_name(start) => {}
                (b"(", _) => return Some(start),
                (_, b"::") if !follows_name(start - 1) && tokens.before(start, 2) != b">" => {
                    return Some(start - 1);
                }
                (_, b"::" | b"." | b"->" | b"##") => start -= 1,
                _ => return Some(start),
            }
        }
    }
}
