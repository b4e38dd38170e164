//! The functions of the C++ files beside this one.

use llvm_sys::prelude::*;
use llvm_sys::target_machine::LLVMTargetMachineRef;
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

#[repr(C)]
pub struct Job {
    pub args: *const *const c_char,
    pub arg_count: usize,
    pub files: *const MemoryFile,
    pub file_count: usize,
    pub observer: extern "C" fn(*mut c_void, Bytes, Bytes),
    pub state: *mut c_void,
    pub watched_macro: Bytes,
}

#[repr(C)]
pub struct Outcome {
    pub module: LLVMModuleRef,
    pub log: *mut c_char,
    pub succeeded: bool,
    pub used_macro: bool,
}

unsafe extern "C" {
    pub fn clrAskDriver(
        args: *const *const c_char,
        arg_count: usize,
        each: extern "C" fn(*mut c_void, Bytes),
        state: *mut c_void,
    ) -> *mut c_char;
    pub fn clrCompile(context: LLVMContextRef, job: &Job) -> Outcome;
    pub fn clrReadPart(
        context: LLVMContextRef,
        bitcode: *const u8,
        size: usize,
        root: *const c_char,
    ) -> LLVMModuleRef;
    pub fn clrParseText(
        context: LLVMContextRef,
        text: Bytes,
        message: &mut *mut c_char,
    ) -> LLVMModuleRef;
    pub fn clrLinkNeeded(module: LLVMModuleRef, library: LLVMModuleRef) -> bool;
    pub fn clrExpandConstantUsers(constant: LLVMValueRef);
    pub fn clrSplitBlock(instruction: LLVMValueRef) -> LLVMBasicBlockRef;
    pub fn clrLowerAtomic(instruction: LLVMValueRef);
    pub fn clrDropAssumptions(instruction: LLVMValueRef);
    pub fn clrSetType(instruction: LLVMValueRef, ty: LLVMTypeRef);
    pub fn clrSetModuleFlag(module: LLVMModuleRef, name: Bytes, value: u32);
    pub fn clrHasFeature(machine: LLVMTargetMachineRef, feature: Bytes) -> bool;
    pub fn clrSetScheduling(is_on: bool);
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
