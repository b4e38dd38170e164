//! The local memory that builtins need, which OpenCL C cannot declare outside a kernel.

use super::{LOCAL_SECTION, Spaces};
use crate::llvm::{Linkage, Module, Type, Value, ffi};
use llvm_sys::core::{LLVMAddGlobalInAddressSpace, LLVMSetInitializer};

const GROUP_SCRATCH_SIZE: u64 = 512;

/// Replaces `__clr_group_scratch` by a variable, in a module that has been retargeted.
pub fn supply_group_scratch(module: &Module, spaces: Spaces) {
    let calls = module.calls_to("__clr_group_scratch");
    if calls.is_empty() {
        return;
    }
    let ty = Type::int(8).array(GROUP_SCRATCH_SIZE);
    let scratch = Value(ffi!(LLVMAddGlobalInAddressSpace(
        module.0,
        ty.0,
        c"clr.group_scratch".as_ptr(),
        spaces.local
    )));
    ffi!(LLVMSetInitializer(scratch.0, ty.undef().0));
    scratch.aligned(8).set_linkage(Linkage::LLVMInternalLinkage);
    if spaces.local == 0 {
        scratch.set_section(LOCAL_SECTION);
    }
    calls.into_iter().for_each(|call| call.replace(scratch));
}

/// The bytes of local memory that the builtins among a kernel's `globals` need.
pub fn scratch_size(globals: &[Value]) -> u64 {
    let is_collective = |global: &Value| {
        let name = global.name();
        let name = name.trim_start_matches("_Z");
        let name = name.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == '_');
        global.is_declaration()
            && (name.starts_with("work_group_") || name.starts_with("ockl_wgred_"))
            && !name.starts_with("work_group_barrier")
    };
    u64::from(globals.iter().any(is_collective)) * GROUP_SCRATCH_SIZE
}
