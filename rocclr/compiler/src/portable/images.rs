//! Tells a kernel the formats of its images, so that the code for all others folds away.

use crate::llvm::{Builder, Module, Opcode, Type, Value};
use rocclr_format::kernel::KernelInfo;
use rocclr_format::target::ImageTags;
use std::collections::HashSet;

/// The builtins whose first argument is one of HIP's texture objects.
const TEXTURE_READS: [&str; 5] = [
    "__clr_texture_fetch",
    "__clr_texture_gather",
    "__clr_texture_sample",
    "__clr_texture_sample_gradient",
    "__clr_texture_sample_level",
];

/// Whether a parameter reaches a read of a texture through variables and calls. HIP's types do not
/// say so. A wrong answer costs only speed, since a kernel is lowered for the byte that it is given.
pub fn is_texture(module: &Module, param: Value) -> bool {
    let reads: Vec<_> = TEXTURE_READS
        .iter()
        .filter_map(|name| module.function(name))
        .collect();
    if reads.is_empty() {
        return false;
    }
    let (mut pending, mut seen) = (vec![param], HashSet::new());
    while let Some(value) = pending.pop() {
        if !seen.insert(value) {
            continue;
        }
        for user in value.users() {
            if user.is(Opcode::LLVMStore)
                && user.operand(0) == value
                && !user.operand(1).is_constant()
            {
                let accesses = user.operand(1).users().into_iter();
                pending.extend(accesses.filter(|access| access.is(Opcode::LLVMLoad)));
            } else if user.is(Opcode::LLVMPHI) || user.is(Opcode::LLVMSelect) {
                pending.push(user);
            } else if let Some(callee) = user.callee().filter(|callee| callee.is_function()) {
                if reads.contains(&callee) {
                    return true;
                }
                let pairs = user.arguments().into_iter().zip(callee.params());
                pending.extend(pairs.filter(|pair| pair.0 == value).map(|pair| pair.1));
            }
        }
    }
    false
}

/// Replaces the low byte of each image argument by the constant that it is known to be.
pub fn specialise(module: &Module, kernel: &KernelInfo, tags: ImageTags) {
    let Some(function) = module.function(&kernel.name) else {
        return;
    };
    let (params, long) = (function.params(), Type::int(64));
    for (index, tag) in tags.known(kernel) {
        let b = Builder::before(function.blocks()[0].instructions()[0]);
        let image = params[index];
        let bits = b.cast(Opcode::LLVMPtrToInt, image, long);
        let address = b.and(bits, long.constant(!0xff));
        let tagged = b.or(address, long.constant(tag.into()));
        image.replace_uses(b.cast(Opcode::LLVMIntToPtr, tagged, image.ty()));
        bits.set_operand(0, image);
    }
}

/// Answers the primitives for texture units, which only NVIDIA's GPUs are told of.
pub fn supply_units(module: &Module, has_units: bool) {
    for call in module.calls_to("__clr_has_texture_units") {
        call.replace(call.ty().constant(has_units.into()));
    }
    for call in module.calls_to("__clr_filter_plane") {
        let (b, ty) = (Builder::before(call), call.ty());
        call.replace(if has_units {
            let colour = b.intrinsic("llvm.nvvm.tex.unified.2d.v4f32.f32", &[], &call.arguments());
            b.compose(ty, (0..4).map(|channel| b.extract(colour, channel)))
        } else {
            ty.undef()
        });
    }
}
