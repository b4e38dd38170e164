//! Functions, global variables and attributes.

use super::value::metadata_kind;
use super::{Block, Linkage, Type, Value, bridge, c_string, context, list};
use llvm_sys::core::*;
use llvm_sys::prelude::*;

/// What an attribute of a function or a call belongs to.
#[derive(Clone, Copy)]
pub enum Slot {
    Function,
    Param(usize),
}

impl Slot {
    fn index(self) -> u32 {
        match self {
            Self::Function => llvm_sys::LLVMAttributeFunctionIndex,
            Self::Param(index) => index as u32 + 1,
        }
    }
}

fn attribute_kind(name: &str) -> u32 {
    ffi!(LLVMGetEnumAttributeKindForName(
        name.as_ptr().cast(),
        name.len()
    ))
}

/// Functions and global variables.
impl Value {
    /// The type of a variable's contents, or of a function.
    pub fn value_type(self) -> Type {
        Type(ffi!(LLVMGlobalGetValueType(self.0)))
    }

    pub fn is_declaration(self) -> bool {
        ffi!(LLVMIsDeclaration(self.0)) != 0
    }

    pub fn linkage(self) -> Linkage {
        ffi!(LLVMGetLinkage(self.0))
    }

    /// Also resets the visibility and leaves any comdat.
    pub fn set_linkage(self, linkage: Linkage) {
        ffi!(LLVMSetVisibility(
            self.0,
            llvm_sys::LLVMVisibility::LLVMDefaultVisibility
        ));
        ffi!(LLVMSetLinkage(self.0, linkage));
        if ffi!(LLVMIsAGlobalAlias(self.0)).is_null() {
            ffi!(llvm_sys::comdat::LLVMSetComdat(
                self.0,
                std::ptr::null_mut()
            ));
        }
    }

    /// Turns the constant expressions that use it into instructions.
    pub fn expand_constant_users(self) {
        ffi!(bridge::clrExpandConstantUsers(self.0));
    }

    /// Attaches a node of constants.
    pub fn set_global_metadata(self, kind: &str, values: &[Value]) {
        let mut parts = Vec::from_iter(values.iter().map(|it| ffi!(LLVMValueAsMetadata(it.0))));
        let node = ffi!(LLVMMDNodeInContext2(
            context(),
            parts.as_mut_ptr(),
            parts.len()
        ));
        ffi!(LLVMGlobalSetMetadata(self.0, metadata_kind(kind), node));
    }

    /// The operands of one of its metadata nodes.
    pub fn global_metadata(self, kind: &str) -> Option<Vec<Value>> {
        let mut count = 0;
        let entries = ffi!(LLVMGlobalCopyAllMetadata(self.0, &mut count));
        let kind = metadata_kind(kind);
        let index = (0..count as u32)
            .find(|&index| ffi!(LLVMValueMetadataEntriesGetKind(entries, index)) == kind);
        let node = index.map(|index| ffi!(LLVMValueMetadataEntriesGetMetadata(entries, index)));
        ffi!(LLVMDisposeValueMetadataEntries(entries));
        node.map(|node| Value(ffi!(LLVMMetadataAsValue(context(), node))).operands())
    }
}

/// Global variables.
impl Value {
    pub fn initializer(self) -> Option<Value> {
        Value::present(ffi!(LLVMIsAGlobalVariable(self.0)))
            .and_then(|_| Value::present(ffi!(LLVMGetInitializer(self.0))))
    }

    /// Leaves only a declaration.
    pub fn remove_initializer(self) {
        ffi!(LLVMSetInitializer(self.0, std::ptr::null_mut()));
        self.set_linkage(Linkage::LLVMExternalLinkage);
    }

    /// Whether neither kernels nor the host can change it.
    pub fn is_immutable(self) -> bool {
        ffi!(LLVMIsGlobalConstant(self.0)) != 0 && ffi!(LLVMIsExternallyInitialized(self.0)) == 0
    }

    pub fn set_constant(self, constant: bool) {
        ffi!(LLVMSetGlobalConstant(self.0, constant.into()));
    }

    pub fn set_thread_local(self) {
        ffi!(LLVMSetThreadLocal(self.0, 1));
    }

    pub fn is_in_section(self, name: &str) -> bool {
        let section = if self.is_global() {
            ffi!(LLVMGetSection(self.0))
        } else {
            std::ptr::null()
        };
        !section.is_null() && ffi!(std::ffi::CStr::from_ptr(section)).to_bytes() == name.as_bytes()
    }

    pub fn set_section(self, name: &str) {
        ffi!(LLVMSetSection(self.0, c_string(name).as_ptr()));
    }

    pub fn erase_variable(self) {
        ffi!(LLVMDeleteGlobal(self.0));
    }
}

/// Functions.
impl Value {
    pub fn is_intrinsic(self) -> bool {
        ffi!(LLVMGetIntrinsicID(self.0)) != 0
    }

    pub fn calling_convention(self) -> u32 {
        ffi!(LLVMGetFunctionCallConv(self.0))
    }

    pub fn set_calling_convention(self, convention: llvm_sys::LLVMCallConv) {
        ffi!(LLVMSetFunctionCallConv(self.0, convention as u32));
    }

    pub fn params(self) -> Vec<Value> {
        (0..ffi!(LLVMCountParams(self.0)))
            .map(|index| Value(ffi!(LLVMGetParam(self.0, index))))
            .collect()
    }

    pub fn blocks(self) -> Vec<Block> {
        list(ffi!(LLVMGetFirstBasicBlock(self.0)), LLVMGetNextBasicBlock)
            .into_iter()
            .map(Block)
            .collect()
    }

    pub fn instructions(self) -> Vec<Value> {
        self.blocks()
            .into_iter()
            .flat_map(Block::instructions)
            .collect()
    }

    pub fn append_block(self, name: &str) -> Block {
        Block(ffi!(LLVMAppendBasicBlockInContext(
            context(),
            self.0,
            c_string(name).as_ptr()
        )))
    }

    /// The calls to it.
    pub fn calls(self) -> Vec<Value> {
        self.users()
            .into_iter()
            .filter(|user| user.callee() == Some(self))
            .collect()
    }

    pub fn erase_function(self) {
        ffi!(LLVMDeleteFunction(self.0));
    }

    fn attribute(self, slot: Slot, name: &str) -> Option<LLVMAttributeRef> {
        let attribute = ffi!(LLVMGetEnumAttributeAtIndex(
            self.0,
            slot.index(),
            attribute_kind(name)
        ));
        (!attribute.is_null()).then_some(attribute)
    }

    pub fn has_attribute(self, slot: Slot, name: &str) -> bool {
        self.attribute(slot, name).is_some()
    }

    /// The number in an attribute such as `align`.
    pub fn int_attribute(self, slot: Slot, name: &str) -> Option<u64> {
        self.attribute(slot, name)
            .map(|attribute| ffi!(LLVMGetEnumAttributeValue(attribute)))
    }

    /// The type in an attribute such as `byval`.
    pub fn type_attribute(self, slot: Slot, name: &str) -> Option<Type> {
        self.attribute(slot, name)
            .map(|attribute| Type(ffi!(LLVMGetTypeAttributeValue(attribute))))
    }

    /// Adds one of LLVM's own attributes. `value` is zero for those without a number.
    pub fn add_attribute(self, slot: Slot, name: &str, value: u64) {
        let attribute = ffi!(LLVMCreateEnumAttribute(
            context(),
            attribute_kind(name),
            value
        ));
        ffi!(LLVMAddAttributeAtIndex(self.0, slot.index(), attribute));
    }

    /// Adds an attribute such as `byval`.
    pub fn add_type_attribute(self, slot: Slot, name: &str, ty: Type) {
        let attribute = ffi!(LLVMCreateTypeAttribute(
            context(),
            attribute_kind(name),
            ty.0
        ));
        ffi!(LLVMAddAttributeAtIndex(self.0, slot.index(), attribute));
    }

    /// The value of a function's attribute such as `"target-cpu"`.
    pub fn string_attribute(self, name: &str) -> Option<String> {
        let (text, mut length) = (name.as_ptr().cast(), name.len() as u32);
        let attribute = ffi!(LLVMGetStringAttributeAtIndex(
            self.0,
            llvm_sys::LLVMAttributeFunctionIndex,
            text,
            length
        ));
        (!attribute.is_null()).then(|| {
            let value = ffi!(LLVMGetStringAttributeValue(attribute, &mut length));
            match length {
                0 => String::new(),
                _ => String::from_utf8_lossy(ffi!(std::slice::from_raw_parts(
                    value.cast(),
                    length as usize
                )))
                .into(),
            }
        })
    }

    pub fn add_string_attribute(self, name: &str, value: &str) {
        ffi!(LLVMAddTargetDependentFunctionAttr(
            self.0,
            c_string(name).as_ptr(),
            c_string(value).as_ptr()
        ));
    }

    /// Removes an attribute of either kind from a function or a call.
    pub fn remove_attribute(self, slot: Slot, name: &str) {
        let (text, length) = (name.as_ptr().cast(), name.len() as u32);
        match (self.is_function(), attribute_kind(name)) {
            (true, 0) => ffi!(LLVMRemoveStringAttributeAtIndex(
                self.0,
                slot.index(),
                text,
                length
            )),
            (true, kind) => ffi!(LLVMRemoveEnumAttributeAtIndex(self.0, slot.index(), kind)),
            (false, 0) => ffi!(LLVMRemoveCallSiteStringAttribute(
                self.0,
                slot.index(),
                text,
                length
            )),
            (false, kind) => ffi!(LLVMRemoveCallSiteEnumAttribute(self.0, slot.index(), kind)),
        }
    }

    /// Declares that a function's result depends on its arguments alone.
    pub fn mark_pure(self) -> Self {
        for name in ["memory", "nounwind", "willreturn", "speculatable"] {
            self.add_attribute(Slot::Function, name, 0);
        }
        self
    }

    pub fn is_speculatable(self) -> bool {
        self.has_attribute(Slot::Function, "speculatable")
    }

    /// What a call says of the alignment of a pointer that it passes.
    pub fn argument_alignment(self, index: usize) -> u32 {
        let attribute = ffi!(LLVMGetCallSiteEnumAttribute(
            self.0,
            Slot::Param(index).index(),
            attribute_kind("align")
        ));
        if attribute.is_null() {
            1
        } else {
            ffi!(LLVMGetEnumAttributeValue(attribute)) as u32
        }
    }

    pub fn with_argument_alignment(self, index: usize, align: u32) -> Self {
        ffi!(LLVMSetInstrParamAlignment(
            self.0,
            Slot::Param(index).index(),
            align
        ));
        self
    }

    /// Whether what a call calls may write memory that the module can reach.
    pub fn may_write(self) -> bool {
        // Each kind of memory has two bits, the higher for writing. The second is out of reach.
        const WRITES: u64 = 0xaaaa_aaa2;
        let effects = self
            .is_function()
            .then(|| self.int_attribute(Slot::Function, "memory"));
        effects
            .flatten()
            .is_none_or(|effects| effects & WRITES != 0)
    }

    /// Whether a function neither reads nor writes memory.
    pub fn is_pure(self) -> bool {
        self.is_function() && self.int_attribute(Slot::Function, "memory") == Some(0)
    }
}
