//! The functions of `bridge.cpp`.

use llvm_sys::prelude::*;
use std::ffi::{CStr, c_char, c_void};

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Bytes {
    pub data: *const u8,
    pub size: usize,
}

impl From<&[u8]> for Bytes {
    fn from(bytes: &[u8]) -> Self {
        Self {
            data: bytes.as_ptr(),
            size: bytes.len(),
        }
    }
}

#[repr(C)]
pub struct MemoryFile {
    pub path: Bytes,
    pub text: Bytes,
}

unsafe extern "C" {
    pub fn clrCompile(
        context: LLVMContextRef,
        args: *const *const c_char,
        arg_count: usize,
        files: *const MemoryFile,
        file_count: usize,
        observer: extern "C" fn(*mut c_void, Bytes, Bytes),
        state: *mut c_void,
        log: &mut *mut c_char,
    ) -> LLVMModuleRef;
    pub fn clrLinkNeeded(module: LLVMModuleRef, library: LLVMModuleRef) -> bool;
    pub fn clrExpandConstantUsers(constant: LLVMValueRef);
    pub fn clrSplitBlock(instruction: LLVMValueRef) -> LLVMBasicBlockRef;
    pub fn clrLowerAtomic(instruction: LLVMValueRef);
    pub fn clrDropAssumptions(instruction: LLVMValueRef);
    pub fn clrDemangle(name: Bytes) -> *mut c_char;
}

/// Copies and frees a string that LLVM or the bridge allocated with `malloc`.
pub fn take_string(text: *mut c_char) -> String {
    if text.is_null() {
        return String::new();
    }
    let copy = ffi!(CStr::from_ptr(text)).to_string_lossy().into_owned();
    ffi!(libc::free(text.cast()));
    copy
}
