//! Tells a kernel the formats of its images, so that the code for all others folds away.

use crate::llvm::{Builder, Module, Opcode, Type};
use rocclr_format::kernel::KernelInfo;
use rocclr_format::target::ImageTags;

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
