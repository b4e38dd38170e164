//! Modules: reading, writing, linking, and the sizes of types.

use super::{Linkage, Type, Value, bridge, c_string, check, context, list};
use anyhow::{Context, Result, ensure};
use llvm_sys::analysis::{LLVMVerifierFailureAction, LLVMVerifyModule};
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::target::*;
use std::ptr::null_mut;

/// An owned module.
pub struct Module(pub LLVMModuleRef);

/// Copies and frees a memory buffer.
pub(super) fn take_buffer(buffer: LLVMMemoryBufferRef) -> Vec<u8> {
    let bytes = ffi!(std::slice::from_raw_parts(
        LLVMGetBufferStart(buffer).cast(),
        LLVMGetBufferSize(buffer)
    ))
    .to_vec();
    ffi!(LLVMDisposeMemoryBuffer(buffer));
    bytes
}

fn buffer(bytes: &[u8]) -> LLVMMemoryBufferRef {
    ffi!(LLVMCreateMemoryBufferWithMemoryRangeCopy(
        bytes.as_ptr().cast(),
        bytes.len(),
        c"program".as_ptr()
    ))
}

impl Module {
    pub fn from_bitcode(bitcode: &[u8]) -> Result<Self> {
        let (buffer, mut module) = (buffer(bitcode), null_mut());
        let failed = ffi!(llvm_sys::bit_reader::LLVMParseBitcodeInContext2(
            context(),
            buffer,
            &mut module
        ));
        ffi!(LLVMDisposeMemoryBuffer(buffer));
        check(failed != 0).context("the program is not valid bitcode")?;
        Ok(Self(module))
    }

    /// Leaves out the functions that neither `root` nor a variable leads to, without reading them.
    pub fn part_of_bitcode(bitcode: &[u8], root: &str) -> Option<Self> {
        let (start, root) = (bitcode.as_ptr(), c_string(root));
        let module = ffi!(bridge::clrReadPart(
            context(),
            start,
            bitcode.len(),
            root.as_ptr()
        ));
        let module = (!module.is_null()).then(|| Self(module));
        check(false).ok().and(module)
    }

    pub fn from_text(text: &[u8]) -> Result<Self> {
        // Clang turns this on, and the parser cannot do without names.
        ffi!(LLVMContextSetDiscardValueNames(context(), 0));
        let mut message = null_mut();
        let module = ffi!(bridge::clrParseText(context(), text.into(), &mut message));
        ensure!(!module.is_null(), "{}", bridge::take_string(message));
        Ok(Self(module))
    }

    pub fn bitcode(&self) -> Vec<u8> {
        take_buffer(ffi!(llvm_sys::bit_writer::LLVMWriteBitcodeToMemoryBuffer(
            self.0
        )))
    }

    pub fn text(&self) -> String {
        bridge::take_string(ffi!(LLVMPrintModuleToString(self.0)))
    }

    pub fn triple(&self) -> String {
        ffi!(std::ffi::CStr::from_ptr(LLVMGetTarget(self.0)))
            .to_string_lossy()
            .into_owned()
    }

    /// Adds or replaces a module flag.
    pub fn set_flag(&self, name: &str, value: u32) {
        ffi!(bridge::clrSetModuleFlag(
            self.0,
            name.as_bytes().into(),
            value
        ));
    }

    pub fn verify(&self) -> Result<()> {
        let mut message = null_mut();
        let failed = ffi!(LLVMVerifyModule(
            self.0,
            LLVMVerifierFailureAction::LLVMReturnStatusAction,
            &mut message
        ));
        let message = bridge::take_string(message);
        ensure!(failed == 0, "invalid LLVM IR: {message}");
        Ok(())
    }

    pub fn link(&self, other: Module) -> Result<()> {
        check(ffi!(llvm_sys::linker::LLVMLinkModules2(self.0, other.into_raw())) != 0)
    }

    /// Takes from `library` only the definitions that this module lacks.
    pub fn link_needed(&self, library: Module) -> Result<()> {
        check(ffi!(bridge::clrLinkNeeded(self.0, library.into_raw())))
    }

    fn into_raw(self) -> LLVMModuleRef {
        std::mem::ManuallyDrop::new(self).0
    }

    pub fn strip_debug_info(&self) {
        ffi!(llvm_sys::debuginfo::LLVMStripModuleDebugInfo(self.0));
    }

    pub fn functions(&self) -> Vec<Value> {
        list(ffi!(LLVMGetFirstFunction(self.0)), LLVMGetNextFunction)
            .into_iter()
            .map(Value)
            .collect()
    }

    /// The functions that have a body.
    pub fn definitions(&self) -> Vec<Value> {
        self.functions()
            .into_iter()
            .filter(|function| !function.is_declaration())
            .collect()
    }

    /// The instructions of all functions.
    pub fn instructions(&self) -> Vec<Value> {
        self.functions()
            .into_iter()
            .flat_map(Value::instructions)
            .collect()
    }

    pub fn variables(&self) -> Vec<Value> {
        list(ffi!(LLVMGetFirstGlobal(self.0)), LLVMGetNextGlobal)
            .into_iter()
            .map(Value)
            .collect()
    }

    /// Functions, variables and aliases.
    pub fn globals(&self) -> Vec<Value> {
        let aliases = list(
            ffi!(LLVMGetFirstGlobalAlias(self.0)),
            LLVMGetNextGlobalAlias,
        )
        .into_iter()
        .map(Value);
        self.functions()
            .into_iter()
            .chain(self.variables())
            .chain(aliases)
            .collect()
    }

    pub fn function(&self, name: &str) -> Option<Value> {
        Value::present(ffi!(LLVMGetNamedFunctionWithLength(
            self.0,
            name.as_ptr().cast(),
            name.len()
        )))
    }

    pub fn variable(&self, name: &str) -> Option<Value> {
        Value::present(ffi!(LLVMGetNamedGlobalWithLength(
            self.0,
            name.as_ptr().cast(),
            name.len()
        )))
    }

    /// The calls to the function of this name.
    pub fn calls_to(&self, name: &str) -> Vec<Value> {
        self.function(name).map(Value::calls).unwrap_or_default()
    }

    /// The function of this name, which is added if there is none.
    pub fn declare(&self, name: &str, ty: Type) -> Value {
        self.function(name)
            .unwrap_or_else(|| Value(ffi!(LLVMAddFunction(self.0, c_string(name).as_ptr(), ty.0))))
    }

    pub fn add_variable(&self, name: &str, initializer: Value, linkage: Linkage) -> Value {
        let variable = Value(ffi!(LLVMAddGlobal(
            self.0,
            initializer.ty().0,
            c_string(name).as_ptr()
        )));
        ffi!(LLVMSetInitializer(variable.0, initializer.0));
        variable.set_linkage(linkage);
        variable
    }

    /// Gives internal linkage to every definition that is not to be kept.
    pub fn internalize(&self, keep: impl Fn(&str) -> bool) {
        for global in self
            .globals()
            .into_iter()
            .filter(|global| !global.is_declaration())
        {
            global.set_linkage(match keep(&global.name()) {
                true => Linkage::LLVMExternalLinkage,
                false => Linkage::LLVMInternalLinkage,
            });
        }
    }

    fn layout(&self) -> LLVMTargetDataRef {
        ffi!(LLVMGetModuleDataLayout(self.0))
    }

    /// The distance between neighbours in an array.
    pub fn size_of(&self, ty: Type) -> u64 {
        ffi!(LLVMABISizeOfType(self.layout(), ty.0))
    }

    /// The bytes that a load or store touches.
    pub fn access_size(&self, ty: Type) -> u64 {
        ffi!(LLVMStoreSizeOfType(self.layout(), ty.0))
    }

    pub fn align_of(&self, ty: Type) -> u32 {
        ffi!(LLVMABIAlignmentOfType(self.layout(), ty.0))
    }

    /// Where a member of a composite type starts.
    pub fn offset_of(&self, ty: Type, member: u32) -> u64 {
        match ty.is_struct() {
            true => ffi!(LLVMOffsetOfElement(self.layout(), ty.0, member)),
            false => self.size_of(ty.member(0)) * u64::from(member),
        }
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        ffi!(LLVMDisposeModule(self.0));
    }
}
