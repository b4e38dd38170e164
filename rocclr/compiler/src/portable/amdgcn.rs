//! Replaces AMD's intrinsics by the functions in the builtin library's `amd` folder.

use crate::builtins;
use crate::llvm::{Builder, Module, Opcode, Type, Value};

/// These move a value of any type between lanes, and the library has them for one word.
const MOVES: [&str; 8] = [
    "readlane",
    "readfirstlane",
    "writelane",
    "update_dpp",
    "mov_dpp8",
    "permlane16",
    "permlanex16",
    "permlane64",
];

/// LLVM's own names for two of them.
const COUNTERS: [(&str, &str); 2] = [
    ("llvm.readcyclecounter", "s_memtime"),
    ("llvm.readsteadycounter", "s_memrealtime"),
];

enum Replacement {
    Whole(String),
    ByWord(String),
    /// It gives a pointer, and the function reads what is at an offset from that.
    ByField(String),
}

fn replacement(intrinsic: &str) -> Option<Replacement> {
    let name = match COUNTERS.iter().find(|entry| entry.0 == intrinsic) {
        Some(entry) => entry.1.into(),
        None => intrinsic.strip_prefix("llvm.amdgcn.")?.replace('.', "_"),
    };
    let defined = |name: &str| {
        let name = format!("__clr_amdgcn_{name}");
        builtins::starting_with(&name)
            .ok()?
            .contains(&&*name)
            .then_some(name)
    };
    match name.rsplit_once('_') {
        Some((stem, _)) if MOVES.contains(&stem) => defined(stem).map(Replacement::ByWord),
        Some((_, "ptr")) => defined(&format!("{name}_field")).map(Replacement::ByField),
        _ => defined(&name).map(Replacement::Whole),
    }
}

pub fn is_lowered(intrinsic: &str) -> bool {
    replacement(intrinsic).is_some()
}

/// Leaves the calls that the device `runs` as they are.
pub fn lower(module: &Module, runs: impl Fn(Value) -> bool) {
    for intrinsic in module
        .functions()
        .into_iter()
        .filter(|function| function.is_intrinsic())
    {
        let Some(replacement) = replacement(&intrinsic.name()) else {
            continue;
        };
        for call in intrinsic.calls().into_iter().filter(|&call| !runs(call)) {
            // The library's parameters may not be undefined.
            let settled = |value: Value| {
                if value.is_undef() {
                    value.ty().zero()
                } else {
                    value
                }
            };
            let (b, arguments): (_, Vec<_>) = (
                Builder::before(call),
                call.arguments().into_iter().map(settled).collect(),
            );
            match &replacement {
                Replacement::Whole(name) => {
                    call.replace(invoke(module, &b, name, call.ty(), &arguments))
                }
                Replacement::ByWord(name) => {
                    call.replace(by_word(module, &b, name, call.ty(), &arguments))
                }
                Replacement::ByField(name) => read_fields(module, name, call, 0),
            }
        }
    }
}

fn invoke(module: &Module, b: &Builder, name: &str, result: Type, arguments: &[Value]) -> Value {
    let params: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
    b.call(module.declare(name, result.function(&params)), arguments)
}

fn by_word(module: &Module, b: &Builder, name: &str, ty: Type, arguments: &[Value]) -> Value {
    let (bits, word) = (8 * module.access_size(ty) as u32, Type::int(32));
    let whole = Type::int(bits);
    let moved = (0..bits).step_by(32).map(|at| {
        let at = whole.constant(at.into());
        let piece = |&argument: &Value| match argument.ty() == ty {
            true => b.resize(
                b.binary(Opcode::LLVMLShr, reinterpret(b, argument, whole), at),
                word,
            ),
            false => argument,
        };
        let pieces: Vec<_> = arguments.iter().map(piece).collect();
        b.binary(
            Opcode::LLVMShl,
            b.resize(invoke(module, b, name, word, &pieces), whole),
            at,
        )
    });
    reinterpret(b, moved.fold(whole.zero(), |low, high| b.or(low, high)), ty)
}

fn reinterpret(b: &Builder, value: Value, to: Type) -> Value {
    match (value.ty().is_ptr(), to.is_ptr()) {
        (true, _) => b.pointer_cast(value, to),
        (_, true) => b.cast(Opcode::LLVMIntToPtr, value, to),
        _ => b.bitcast(value, to),
    }
}

/// Replaces the loads that clang emits for a size. Any other use stays, and needs an AMD GPU.
fn read_fields(module: &Module, name: &str, pointer: Value, offset: i64) {
    let int = Type::int(32);
    for user in pointer.users() {
        if user.is(Opcode::LLVMGetElementPtr) && user.indexed_type() == Type::int(8) {
            if let Some(step) = user.operand(1).as_int() {
                read_fields(module, name, user, offset + step);
            }
        } else if user.is(Opcode::LLVMLoad) && user.has_metadata("invariant.load") {
            let b = Builder::before(user);
            user.replace(b.resize(
                invoke(module, &b, name, int, &[int.constant(offset)]),
                user.ty(),
            ));
        }
    }
    if !pointer.is_used() {
        pointer.erase();
    }
}
