//! Emits instructions. Operations on constants are folded.

use super::{Block, Opcode, Predicate, Type, Value, context};
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use std::ffi::c_char;

const UNNAMED: *const c_char = c"".as_ptr();

pub struct Builder(pub LLVMBuilderRef);

macro_rules! binary_operations {
    ($($name:ident $opcode:ident),*) => {$(
        pub fn $name(&self, left: Value, right: Value) -> Value {
            self.binary(Opcode::$opcode, left, right)
        }
    )*};
}

impl Builder {
    pub fn at_end(block: Block) -> Self {
        let builder = Self(ffi!(LLVMCreateBuilderInContext(context())));
        builder.move_to(block);
        builder
    }

    pub fn before(instruction: Value) -> Self {
        let builder = Self::at_end(instruction.block());
        builder.move_before(instruction);
        builder
    }

    pub fn move_to(&self, block: Block) {
        ffi!(LLVMPositionBuilderAtEnd(self.0, block.0));
    }

    pub fn move_before(&self, instruction: Value) {
        ffi!(LLVMPositionBuilderBefore(self.0, instruction.0));
    }

    pub fn block(&self) -> Block {
        Block(ffi!(LLVMGetInsertBlock(self.0)))
    }

    /// Adds a block to the current function.
    pub fn new_block(&self, name: &str) -> Block {
        self.block().function().append_block(name)
    }

    /// Inserts a copy of an instruction, with its first operands replaced.
    pub fn copy(&self, instruction: Value, operands: &[Value]) -> Value {
        let copy = Value(ffi!(LLVMInstructionClone(instruction.0)));
        operands
            .iter()
            .enumerate()
            .for_each(|(index, &operand)| copy.set_operand(index, operand));
        ffi!(LLVMInsertIntoBuilder(self.0, copy.0));
        copy
    }

    /// Moves an instruction here.
    pub fn take(&self, instruction: Value) {
        ffi!(LLVMInstructionRemoveFromParent(instruction.0));
        ffi!(LLVMInsertIntoBuilder(self.0, instruction.0));
    }

    pub fn binary(&self, opcode: Opcode, left: Value, right: Value) -> Value {
        Value(ffi!(LLVMBuildBinOp(
            self.0, opcode, left.0, right.0, UNNAMED
        )))
    }

    binary_operations!(add LLVMAdd, sub LLVMSub, mul LLVMMul, and LLVMAnd, or LLVMOr, udiv LLVMUDiv, urem LLVMURem);

    pub fn not(&self, value: Value) -> Value {
        Value(ffi!(LLVMBuildNot(self.0, value.0, UNNAMED)))
    }

    pub fn fneg(&self, value: Value) -> Value {
        Value(ffi!(LLVMBuildFNeg(self.0, value.0, UNNAMED)))
    }

    pub fn freeze(&self, value: Value) -> Value {
        Value(ffi!(LLVMBuildFreeze(self.0, value.0, UNNAMED)))
    }

    pub fn icmp(&self, predicate: Predicate, left: Value, right: Value) -> Value {
        Value(ffi!(LLVMBuildICmp(
            self.0, predicate, left.0, right.0, UNNAMED
        )))
    }

    /// Compares as the `fcmp` instruction `like` does.
    pub fn fcmp_like(&self, like: Value, left: Value, right: Value) -> Value {
        Value(ffi!(LLVMBuildFCmp(
            self.0,
            LLVMGetFCmpPredicate(like.0),
            left.0,
            right.0,
            UNNAMED
        )))
    }

    pub fn is_zero(&self, value: Value) -> Value {
        self.icmp(Predicate::LLVMIntEQ, value, value.ty().zero())
    }

    pub fn is_nonzero(&self, value: Value) -> Value {
        self.icmp(Predicate::LLVMIntNE, value, value.ty().zero())
    }

    pub fn select(&self, condition: Value, yes: Value, no: Value) -> Value {
        Value(ffi!(LLVMBuildSelect(
            self.0,
            condition.0,
            yes.0,
            no.0,
            UNNAMED
        )))
    }

    pub fn cast(&self, opcode: Opcode, value: Value, to: Type) -> Value {
        Value(ffi!(LLVMBuildCast(self.0, opcode, value.0, to.0, UNNAMED)))
    }

    pub fn bitcast(&self, value: Value, to: Type) -> Value {
        self.cast(Opcode::LLVMBitCast, value, to)
    }

    /// Truncates or zero-extends.
    pub fn resize(&self, value: Value, to: Type) -> Value {
        Value(ffi!(LLVMBuildIntCast2(self.0, value.0, to.0, 0, UNNAMED)))
    }

    /// Truncates or sign-extends.
    pub fn resize_signed(&self, value: Value, to: Type) -> Value {
        Value(ffi!(LLVMBuildIntCast2(self.0, value.0, to.0, 1, UNNAMED)))
    }

    /// Casts a pointer to another address space, or to an integer.
    pub fn pointer_cast(&self, value: Value, to: Type) -> Value {
        Value(ffi!(LLVMBuildPointerCast(self.0, value.0, to.0, UNNAMED)))
    }

    pub fn alloca(&self, ty: Type) -> Value {
        Value(ffi!(LLVMBuildAlloca(self.0, ty.0, UNNAMED)))
    }

    pub fn load(&self, ty: Type, address: Value) -> Value {
        Value(ffi!(LLVMBuildLoad2(self.0, ty.0, address.0, UNNAMED)))
    }

    /// Loads from a structure that does not change while the code runs.
    pub fn load_field(&self, ty: Type, base: Value, offset: usize) -> Value {
        self.load(ty, self.at(base, offset as i64))
            .with_metadata("invariant.load", &[])
    }

    pub fn store(&self, value: Value, address: Value) -> Value {
        Value(ffi!(LLVMBuildStore(self.0, value.0, address.0)))
    }

    pub fn gep(&self, ty: Type, base: Value, indices: &[Value]) -> Value {
        Value(ffi!(LLVMBuildGEP2(
            self.0,
            ty.0,
            base.0,
            indices.as_ptr() as *mut _,
            indices.len() as u32,
            UNNAMED
        )))
    }

    /// Adds a number of bytes to a pointer.
    pub fn offset(&self, base: Value, bytes: Value) -> Value {
        self.gep(Type::int(8), base, &[bytes])
    }

    /// Adds a constant number of bytes to a pointer.
    pub fn at(&self, base: Value, bytes: i64) -> Value {
        if bytes == 0 {
            base
        } else {
            self.offset(base, Type::int(64).constant(bytes))
        }
    }

    pub fn extract_element(&self, vector: Value, index: Value) -> Value {
        Value(ffi!(LLVMBuildExtractElement(
            self.0, vector.0, index.0, UNNAMED
        )))
    }

    /// A member of a vector, an array or a struct.
    pub fn extract(&self, whole: Value, index: u32) -> Value {
        match whole.ty().is_vector() {
            true => self.extract_element(whole, Type::int(64).constant(index.into())),
            false => Value(ffi!(LLVMBuildExtractValue(self.0, whole.0, index, UNNAMED))),
        }
    }

    /// A vector, an array or a struct made of these members.
    pub fn compose(&self, ty: Type, members: impl IntoIterator<Item = Value>) -> Value {
        let start = Value(ffi!(LLVMGetPoison(ty.0)));
        members
            .into_iter()
            .zip(0..)
            .fold(start, |whole, (member, index): (Value, u32)| {
                match ty.is_vector() {
                    true => Value(ffi!(LLVMBuildInsertElement(
                        self.0,
                        whole.0,
                        member.0,
                        Type::int(64).constant(index.into()).0,
                        UNNAMED
                    ))),
                    false => Value(ffi!(LLVMBuildInsertValue(
                        self.0, whole.0, member.0, index, UNNAMED
                    ))),
                }
            })
    }

    /// Picks elements from two vectors laid end to end.
    pub fn shuffle2(
        &self,
        first: Value,
        second: Value,
        picks: impl IntoIterator<Item = i64>,
    ) -> Value {
        Value(ffi!(LLVMBuildShuffleVector(
            self.0,
            first.0,
            second.0,
            Type::int(32).constants(picks).0,
            UNNAMED
        )))
    }

    pub fn shuffle(&self, vector: Value, picks: impl IntoIterator<Item = i64>) -> Value {
        self.shuffle2(vector, Value(ffi!(LLVMGetPoison(vector.ty().0))), picks)
    }

    /// Lays vectors of one type end to end, with undefined elements after them.
    pub fn concatenate(&self, mut vectors: Vec<Value>) -> Value {
        while vectors.len() > 1 {
            let pair = |pair: &[Value]| {
                let second = pair.get(1).copied().unwrap_or(pair[0].ty().undef());
                self.shuffle2(pair[0], second, 0..2 * i64::from(pair[0].ty().length()))
            };
            vectors = vectors.chunks(2).map(pair).collect();
        }
        vectors[0]
    }

    pub fn splat(&self, value: Value, length: u32) -> Value {
        self.shuffle(
            self.compose(value.ty().vector(1), [value]),
            (0..length).map(|_| 0),
        )
    }

    pub fn call(&self, function: Value, args: &[Value]) -> Value {
        self.call_pointer(function.value_type(), function, args)
    }

    pub fn call_pointer(&self, ty: Type, pointer: Value, args: &[Value]) -> Value {
        Value(ffi!(LLVMBuildCall2(
            self.0,
            ty.0,
            pointer.0,
            args.as_ptr() as *mut _,
            args.len() as u32,
            UNNAMED
        )))
    }

    /// Calls an intrinsic. `overloads` are the types that its full name is mangled with.
    pub fn intrinsic(&self, name: &str, overloads: &[Type], args: &[Value]) -> Value {
        let id = ffi!(LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()));
        assert_ne!(id, 0, "LLVM has no intrinsic {name}");
        let module = ffi!(LLVMGetGlobalParent(self.block().function().0));
        self.call(
            Value(ffi!(LLVMGetIntrinsicDeclaration(
                module,
                id,
                overloads.as_ptr() as *mut _,
                overloads.len()
            ))),
            args,
        )
    }

    /// Passes a value through empty assembly with these constraints.
    pub fn through_assembly(&self, value: Value, constraints: &str) -> Value {
        let (ty, dialect) = (
            value.ty().function(&[value.ty()]),
            llvm_sys::LLVMInlineAsmDialect::LLVMInlineAsmDialectATT,
        );
        let (text, length) = (constraints.as_ptr().cast(), constraints.len());
        let assembly = ffi!(LLVMGetInlineAsm(
            ty.0, UNNAMED, 0, text, length, 0, 0, dialect, 0
        ));
        self.call_pointer(ty, Value(assembly), &[value])
    }

    pub fn phi(&self, ty: Type, incoming: &[(Value, Block)]) -> Value {
        let phi = Value(ffi!(LLVMBuildPhi(self.0, ty.0, UNNAMED)));
        incoming
            .iter()
            .for_each(|&(value, from)| phi.add_incoming(value, from));
        phi
    }

    pub fn jump(&self, to: Block) {
        ffi!(LLVMBuildBr(self.0, to.0));
    }

    pub fn branch(&self, condition: Value, yes: Block, no: Block) -> Value {
        Value(ffi!(LLVMBuildCondBr(self.0, condition.0, yes.0, no.0)))
    }

    /// Goes to `cases[value]`, or to `otherwise` if there is no such case.
    pub fn switch(&self, value: Value, cases: &[Block], otherwise: Block) {
        let switch = ffi!(LLVMBuildSwitch(
            self.0,
            value.0,
            otherwise.0,
            cases.len() as u32
        ));
        for (case, number) in cases.iter().zip(0..) {
            ffi!(LLVMAddCase(switch, value.ty().constant(number).0, case.0));
        }
    }

    pub fn ret(&self, value: Option<Value>) {
        ffi!(LLVMBuildRet(
            self.0,
            value.map_or(std::ptr::null_mut(), |value| value.0)
        ));
    }

    /// Opens a loop whose counter runs from 0 by `step` while it is below `end`, at least once.
    pub fn open_loop(&self, name: &str, end: Value, step: i64) -> CountedLoop {
        let (before, header) = (self.block(), self.new_block(name));
        self.jump(header);
        self.move_to(header);
        CountedLoop {
            counter: self.phi(end.ty(), &[(end.ty().zero(), before)]),
            end,
            step,
        }
    }

    pub fn close_loop(&self, CountedLoop { counter, end, step }: CountedLoop) {
        let next = Value(ffi!(LLVMBuildNUWAdd(
            self.0,
            counter.0,
            end.ty().constant(step).0,
            UNNAMED
        )));
        counter.add_incoming(next, self.block());
        let after = self.new_block("");
        self.branch(
            self.icmp(Predicate::LLVMIntULT, next, end),
            counter.block(),
            after,
        );
        self.move_to(after);
    }
}

/// A loop that is being emitted.
pub struct CountedLoop {
    pub counter: Value,
    end: Value,
    step: i64,
}

impl Drop for Builder {
    fn drop(&mut self) {
        ffi!(LLVMDisposeBuilder(self.0));
    }
}
