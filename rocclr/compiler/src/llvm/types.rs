//! Types, and the constants of each.

use super::{Value, context};
use llvm_sys::LLVMTypeKind as Kind;
use llvm_sys::core::*;
use llvm_sys::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Type(pub LLVMTypeRef);

impl Type {
    pub fn void() -> Self {
        Self(ffi!(LLVMVoidTypeInContext(context())))
    }

    pub fn int(bits: u32) -> Self {
        Self(ffi!(LLVMIntTypeInContext(context(), bits)))
    }

    pub fn double() -> Self {
        Self(ffi!(LLVMDoubleTypeInContext(context())))
    }

    /// A pointer in address space 0.
    pub fn ptr() -> Self {
        Self::ptr_in(0)
    }

    pub fn ptr_in(space: u32) -> Self {
        Self(ffi!(LLVMPointerTypeInContext(context(), space)))
    }

    pub fn vector(self, length: u32) -> Self {
        Self(ffi!(LLVMVectorType(self.0, length)))
    }

    pub fn array(self, length: u64) -> Self {
        Self(ffi!(LLVMArrayType2(self.0, length)))
    }

    /// The type of a function that returns this.
    pub fn function(self, params: &[Type]) -> Self {
        Self(ffi!(LLVMFunctionType(
            self.0,
            params.as_ptr() as *mut _,
            params.len() as u32,
            0
        )))
    }

    fn kind(self) -> Kind {
        ffi!(LLVMGetTypeKind(self.0))
    }

    pub fn is_long_double(self) -> bool {
        self.kind() == Kind::LLVMX86_FP80TypeKind
    }

    pub fn is_void(self) -> bool {
        self.kind() == Kind::LLVMVoidTypeKind
    }

    /// The width of a floating-point type.
    pub fn real_bits(self) -> Option<u32> {
        use llvm_sys::LLVMTypeKind::*;
        match ffi!(LLVMGetTypeKind(self.0)) {
            LLVMHalfTypeKind | LLVMBFloatTypeKind => Some(16),
            LLVMFloatTypeKind => Some(32),
            LLVMDoubleTypeKind => Some(64),
            LLVMX86_FP80TypeKind => Some(80),
            _ => None,
        }
    }

    pub fn is_ptr(self) -> bool {
        self.kind() == Kind::LLVMPointerTypeKind
    }

    pub fn is_vector(self) -> bool {
        self.kind() == Kind::LLVMVectorTypeKind
    }

    pub fn is_struct(self) -> bool {
        self.kind() == Kind::LLVMStructTypeKind
    }

    /// Whether it is a vector, an array or a struct.
    pub fn is_composite(self) -> bool {
        self.is_vector() || self.is_struct() || self.kind() == Kind::LLVMArrayTypeKind
    }

    /// The width of an integer type.
    pub fn bits(self) -> Option<u32> {
        (self.kind() == Kind::LLVMIntegerTypeKind).then(|| ffi!(LLVMGetIntTypeWidth(self.0)))
    }

    pub fn address_space(self) -> Option<u32> {
        self.is_ptr()
            .then(|| ffi!(LLVMGetPointerAddressSpace(self.0)))
    }

    /// The number of members of a composite type.
    pub fn length(self) -> u32 {
        match self.kind() {
            Kind::LLVMVectorTypeKind => ffi!(LLVMGetVectorSize(self.0)),
            Kind::LLVMArrayTypeKind => ffi!(LLVMGetArrayLength2(self.0)) as u32,
            _ => ffi!(LLVMCountStructElementTypes(self.0)),
        }
    }

    /// The type of one member of a composite type.
    pub fn member(self, index: u32) -> Self {
        match self.is_struct() {
            true => Self(ffi!(LLVMStructGetTypeAtIndex(self.0, index))),
            false => Self(ffi!(LLVMGetElementType(self.0))),
        }
    }

    /// The element of a vector type, and any other type itself.
    pub fn scalar(self) -> Self {
        if self.is_vector() {
            self.member(0)
        } else {
            self
        }
    }

    pub fn zero(self) -> Value {
        Value(ffi!(LLVMConstNull(self.0)))
    }

    pub fn undef(self) -> Value {
        Value(ffi!(LLVMGetUndef(self.0)))
    }

    /// An integer, cut to the type's width, or a vector that repeats it.
    pub fn constant(self, value: i64) -> Value {
        if self.is_vector() {
            return self.member(0).constants((0..self.length()).map(|_| value));
        }
        let spare = 64 - self.bits().expect("an integer type").min(64);
        Value(ffi!(LLVMConstInt(
            self.0,
            (value << spare >> spare) as u64,
            1
        )))
    }

    /// A vector of integers of this type.
    pub fn constants(self, values: impl IntoIterator<Item = i64>) -> Value {
        let mut values: Vec<_> = values
            .into_iter()
            .map(|value| self.constant(value).0)
            .collect();
        Value(ffi!(LLVMConstVector(
            values.as_mut_ptr(),
            values.len() as u32
        )))
    }

    /// An array of constants of this type.
    pub fn constant_array(self, values: &[Value]) -> Value {
        Value(ffi!(LLVMConstArray2(
            self.0,
            values.as_ptr() as *mut _,
            values.len() as u64
        )))
    }
}
