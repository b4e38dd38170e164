//! Calls to the device's [`Table`], and the constants that they pass.

use crate::cpu::item::context_field;
use crate::cpu::primitives::{Primitive, replace_calls};
use crate::llvm::{Builder, Line, Linkage, Module, Slot, Type, Value};
use rocclr_format::check::{Extent, Hooks as Table};
use rocclr_format::cpu::Context;
use std::collections::HashMap;
use std::mem::offset_of;

/// A site names at most this many of the calls that lead to it.
const CALLERS: usize = 3;

/// A longer line of source is not quoted.
const QUOTE_LIMIT: usize = 160;

/// The value of the attribute `memory` for a function that touches none that the module can reach.
const ONLY_INACCESSIBLE_MEMORY: u64 = 0b1100;

#[derive(Clone, Copy)]
pub enum Hook {
    Locate,
    Stray,
    Touch,
    Arrive,
    Leave,
    Allocated,
    Freeing,
}

/// In the order of [`Hook`].
const HOOKS: [(&str, usize); 7] = [
    ("clr.check.locate", offset_of!(Table, locate)),
    ("clr.check.stray", offset_of!(Table, stray)),
    ("clr.check.touch", offset_of!(Table, touch)),
    ("clr.check.arrive", offset_of!(Table, arrive)),
    ("clr.check.leave", offset_of!(Table, leave)),
    ("clr.check.allocated", offset_of!(Table, allocated)),
    ("clr.check.freeing", offset_of!(Table, freeing)),
];

impl Hook {
    pub fn name(self) -> &'static str {
        HOOKS[self as usize].0
    }
}

pub struct Hooks<'a> {
    module: &'a Module,
    texts: HashMap<String, Value>,
    places: HashMap<(String, u32), String>,
}

impl<'a> Hooks<'a> {
    pub fn new(module: &'a Module) -> Self {
        let (texts, places) = Default::default();
        Self {
            module,
            texts,
            places,
        }
    }

    /// `args` follow the context.
    pub fn call(&self, b: &Builder, hook: Hook, args: &[Value]) -> Value {
        let long = Type::int(64);
        let result = match hook {
            Hook::Locate => Value::constant_struct(&[long.zero(); 2]).ty(),
            Hook::Stray => Type::ptr(),
            Hook::Allocated | Hook::Freeing => long,
            Hook::Touch | Hook::Arrive | Hook::Leave => Type::void(),
        };
        let args = [&[Primitive::Context.call(self.module, b)], args].concat();
        let params: Vec<_> = args.iter().map(|arg| arg.ty()).collect();
        let function = self.module.declare(hook.name(), result.function(&params));
        match hook {
            Hook::Locate => _ = function.mark_pure(),
            Hook::Stray => {
                function.add_attribute(Slot::Function, "memory", ONLY_INACCESSIBLE_MEMORY)
            }
            _ => {}
        }
        b.call(function, &args)
    }

    pub fn name_kernel(&mut self, b: &Builder, name: &str) {
        let table = context_field(self.module, b, Type::ptr(), offset_of!(Context, checker));
        b.store(
            self.text(name),
            b.at(table, offset_of!(Table, kernel) as i64),
        );
    }

    fn constant(&self, contents: Value) -> Value {
        let linkage = Linkage::LLVMInternalLinkage;
        let variable = self
            .module
            .add_variable("clr.check.data", contents, linkage);
        variable.set_constant(true);
        variable
    }

    fn text(&mut self, text: &str) -> Value {
        if let Some(&known) = self.texts.get(text) {
            return known;
        }
        let (byte, bytes) = (Type::int(8), text.bytes().chain([0]));
        let bytes: Vec<_> = bytes.map(|it| byte.constant(it.into())).collect();
        let variable = self.constant(byte.constant_array(&bytes));
        self.texts.insert(text.into(), variable);
        variable
    }

    /// The address of an `Object`.
    pub fn object(&mut self, extent: Extent, place: usize, name: &str) -> Value {
        let [extent, place] = [extent as i64, place as i64].map(|it| Type::int(32).constant(it));
        let name = self.text(name);
        self.constant(Value::constant_struct(&[extent, place, name]))
    }

    /// The `Site` of an instruction. It starts in the user's code, and not in HIP's headers.
    pub fn site(&mut self, instruction: Value) -> Value {
        let mut lines: Vec<_> = instruction.lines().collect();
        let own = lines
            .iter()
            .position(|it| !it.file.contains("include/hip/"));
        lines.drain(..own.unwrap_or(0));
        // Clang makes an OpenCL kernel of two functions, of which the outer has only the heading.
        if let [.., inner, outer] = &lines[..]
            && inner.function == outer.function
        {
            lines.pop();
        }
        let place = |line: &Line| {
            let known = self.places.entry((line.file.clone(), line.number));
            known.or_insert_with(|| describe(line)).clone()
        };
        let places: Vec<_> = lines.iter().take(1 + CALLERS).map(place).collect();
        match places.is_empty() {
            true => Type::ptr().zero(),
            false => self.text(&places.join(", called from ")),
        }
    }
}

/// An OpenCL program is no file that the user could look into, so its line is quoted.
fn describe(line: &Line) -> String {
    let place = format!("{}:{}", line.file, line.number);
    let source = String::from_utf8_lossy(line.source);
    let renumbers = |text: &str| {
        let directive = text.trim_start().strip_prefix('#').map(str::trim_start);
        directive.is_some_and(|it| it.starts_with("line") || it.starts_with(char::is_numeric))
    };
    match source.lines().nth(line.number as usize - 1).map(str::trim) {
        Some(text) if text.len() <= QUOTE_LIMIT && !source.lines().any(renumbers) => {
            format!("{place} `{text}`")
        }
        _ => place,
    }
}

/// Makes the calls go through the table. Until now they must not look like a kernel's own calls
/// through pointers, before which a wave meets.
pub fn bind(module: &Module) {
    for (name, offset) in HOOKS {
        replace_calls(module, name, |b, call| {
            let (args, ptr) = (call.arguments(), Type::ptr());
            let table = b.load_field(ptr, args[0], offset_of!(Context, checker));
            let ty = call.callee().expect("it is a call").value_type();
            b.call_pointer(ty, b.load_field(ptr, table, offset), &args)
        });
    }
}
