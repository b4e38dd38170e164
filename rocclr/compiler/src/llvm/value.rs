//! Values, instructions and blocks.

use super::{Opcode, Predicate, Type, borrowed, bridge, context, list};
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::{LLVMAtomicOrdering, LLVMAtomicRMWBinOp};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(pub LLVMValueRef);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Block(pub LLVMBasicBlockRef);

impl Value {
    pub(super) fn present(raw: LLVMValueRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw))
    }

    pub fn constant_struct(fields: &[Value]) -> Self {
        Self(ffi!(LLVMConstStructInContext(
            context(),
            fields.as_ptr() as *mut _,
            fields.len() as u32,
            0
        )))
    }

    pub fn ty(self) -> Type {
        Type(ffi!(LLVMTypeOf(self.0)))
    }

    pub fn name(self) -> String {
        String::from_utf8_lossy(borrowed(|length| ffi!(LLVMGetValueName2(self.0, length))))
            .into_owned()
    }

    pub fn set_name(self, name: &str) {
        ffi!(LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()));
    }

    pub fn is_constant(self) -> bool {
        ffi!(LLVMIsConstant(self.0)) != 0
    }

    pub fn is_undef(self) -> bool {
        ffi!(LLVMIsUndef(self.0)) != 0
    }

    pub fn is_constant_expression(self) -> bool {
        !ffi!(LLVMIsAConstantExpr(self.0)).is_null()
    }

    pub fn is_function(self) -> bool {
        !ffi!(LLVMIsAFunction(self.0)).is_null()
    }

    /// Whether it is a function, a global variable or an alias.
    pub fn is_global(self) -> bool {
        !ffi!(LLVMIsAGlobalValue(self.0)).is_null()
    }

    pub fn is_inline_asm(self) -> bool {
        !ffi!(LLVMIsAInlineAsm(self.0)).is_null()
    }

    /// The sign-extended value of an integer constant of up to 64 bits.
    pub fn as_int(self) -> Option<i64> {
        let fits = !ffi!(LLVMIsAConstantInt(self.0)).is_null()
            && self.ty().bits().is_some_and(|bits| bits <= 64);
        fits.then(|| ffi!(LLVMConstIntGetSExtValue(self.0)))
    }

    /// The bytes of a constant array of `i8`.
    pub fn as_bytes(self) -> Option<&'static [u8]> {
        let is_text = !ffi!(LLVMIsAConstantDataSequential(self.0)).is_null()
            && ffi!(LLVMIsConstantString(self.0)) != 0;
        is_text.then(|| borrowed(|length| ffi!(LLVMGetAsString(self.0, length))))
    }

    /// The text of a metadata string.
    pub fn as_metadata_string(self) -> String {
        let text = borrowed(|length| {
            let mut short = 0;
            let text = ffi!(LLVMGetMDString(self.0, &mut short));
            *length = short as usize;
            text
        });
        String::from_utf8_lossy(text).into_owned()
    }

    pub fn operand(self, index: usize) -> Value {
        Value(ffi!(LLVMGetOperand(self.0, index as u32)))
    }

    /// The operands of an instruction, a constant or a metadata node.
    pub fn operands(self) -> Vec<Value> {
        (0..ffi!(LLVMGetNumOperands(self.0)) as usize)
            .map(|index| self.operand(index))
            .collect()
    }

    pub fn set_operand(self, index: usize, value: Value) {
        ffi!(LLVMSetOperand(self.0, index as u32, value.0));
    }

    /// One entry for each use.
    pub fn users(self) -> Vec<Value> {
        let uses = list(ffi!(LLVMGetFirstUse(self.0)), LLVMGetNextUse);
        uses.into_iter()
            .map(|each| Value(ffi!(LLVMGetUser(each))))
            .collect()
    }

    pub fn is_used(self) -> bool {
        !ffi!(LLVMGetFirstUse(self.0)).is_null()
    }

    pub fn replace_uses(self, with: Value) {
        ffi!(LLVMReplaceAllUsesWith(self.0, with.0));
    }

    /// The alignment of a global, an alloca or a memory access; zero if none is set.
    pub fn alignment(self) -> u32 {
        ffi!(LLVMGetAlignment(self.0))
    }

    pub fn aligned(self, bytes: u32) -> Self {
        ffi!(LLVMSetAlignment(self.0, bytes));
        self
    }
}

/// Instructions.
impl Value {
    /// `None` if it is no instruction.
    pub fn opcode(self) -> Option<Opcode> {
        (!ffi!(LLVMIsAInstruction(self.0)).is_null())
            .then(|| ffi!(LLVMGetInstructionOpcode(self.0)))
    }

    pub fn is(self, opcode: Opcode) -> bool {
        self.opcode() == Some(opcode)
    }

    pub fn is_cast(self) -> bool {
        !ffi!(LLVMIsACastInst(self.0)).is_null()
    }

    pub fn is_binary(self) -> bool {
        !ffi!(LLVMIsABinaryOperator(self.0)).is_null()
    }

    pub fn block(self) -> Block {
        Block(ffi!(LLVMGetInstructionParent(self.0)))
    }

    pub fn next(self) -> Value {
        Value(ffi!(LLVMGetNextInstruction(self.0)))
    }

    pub fn previous(self) -> Option<Value> {
        Value::present(ffi!(LLVMGetPreviousInstruction(self.0)))
    }

    pub fn erase(self) {
        ffi!(LLVMInstructionEraseFromParent(self.0));
    }

    /// Replaces the uses of an instruction and erases it.
    pub fn replace(self, with: Value) {
        self.replace_uses(with);
        self.erase();
    }

    /// Starts a new block with this instruction.
    pub fn split_block(self) -> Block {
        Block(ffi!(bridge::clrSplitBlock(self.0)))
    }

    /// What a call calls; `None` if it is no call.
    pub fn callee(self) -> Option<Value> {
        self.is(Opcode::LLVMCall)
            .then(|| Value(ffi!(LLVMGetCalledValue(self.0))))
    }

    /// The name of the function that a call calls; empty for anything else.
    pub fn callee_name(self) -> String {
        self.callee()
            .filter(|callee| callee.is_function())
            .map(Value::name)
            .unwrap_or_default()
    }

    pub fn arguments(self) -> Vec<Value> {
        (0..ffi!(LLVMGetNumArgOperands(self.0)) as usize)
            .map(|index| self.operand(index))
            .collect()
    }

    /// The values and predecessors of a phi.
    pub fn incoming(self) -> Vec<(Value, Block)> {
        let pair = |index| {
            ffi!((
                Value(LLVMGetIncomingValue(self.0, index)),
                Block(LLVMGetIncomingBlock(self.0, index))
            ))
        };
        (0..ffi!(LLVMCountIncoming(self.0))).map(pair).collect()
    }

    pub fn add_incoming(self, mut value: Value, mut from: Block) {
        ffi!(LLVMAddIncoming(self.0, &mut value.0, &mut from.0, 1));
    }

    /// The condition of a conditional branch.
    pub fn condition(self) -> Option<Value> {
        (self.is(Opcode::LLVMBr) && ffi!(LLVMIsConditional(self.0)) != 0)
            .then(|| Value(ffi!(LLVMGetCondition(self.0))))
    }

    /// The values of a switch's cases, which lead to its successors after the first.
    pub fn case_values(self) -> Vec<Value> {
        let cases = 1..ffi!(LLVMGetNumSuccessors(self.0));
        cases
            .map(|index| Value(ffi!(LLVMGetSwitchCaseValue(self.0, index))))
            .collect()
    }

    pub fn predicate(self) -> Predicate {
        ffi!(LLVMGetICmpPredicate(self.0))
    }

    /// Whether this adds two unsigned numbers whose sum fits their type.
    pub fn is_sum_without_carry(self) -> bool {
        self.is_disjoint_or() || self.is(Opcode::LLVMAdd) && ffi!(LLVMGetNUW(self.0)) != 0
    }

    /// The same for signed numbers.
    pub fn is_sum_without_overflow(self) -> bool {
        self.is_disjoint_or() || self.is(Opcode::LLVMAdd) && ffi!(LLVMGetNSW(self.0)) != 0
    }

    /// Whether it is an `or` whose operands have no bit in common.
    pub fn is_disjoint_or(self) -> bool {
        self.is(Opcode::LLVMOr) && ffi!(LLVMGetIsDisjoint(self.0)) != 0
    }

    /// The type that a `getelementptr` indexes.
    pub fn indexed_type(self) -> Type {
        Type(ffi!(LLVMGetGEPSourceElementType(self.0)))
    }

    /// Whether a `getelementptr` cannot give a lower address than it is given.
    pub fn steps_forwards(self) -> bool {
        ffi!(LLVMGEPGetNoWrapFlags(self.0)) & llvm_sys::LLVMGEPFlagNUW != 0
    }

    pub fn allocated_type(self) -> Type {
        Type(ffi!(LLVMGetAllocatedType(self.0)))
    }

    /// The path of an `extractvalue` or `insertvalue`.
    pub fn indices(self) -> Vec<u32> {
        ffi!(std::slice::from_raw_parts(
            LLVMGetIndices(self.0),
            LLVMGetNumIndices(self.0) as usize
        ))
        .to_vec()
    }

    /// What a `shufflevector` picks for one element.
    pub fn shuffle_source(self, element: u32) -> Option<usize> {
        ffi!(LLVMGetMaskValue(self.0, element)).try_into().ok()
    }

    /// The address of a load, a store or an atomic update.
    pub fn address(self) -> Option<Value> {
        match self.opcode()? {
            Opcode::LLVMLoad | Opcode::LLVMAtomicRMW | Opcode::LLVMAtomicCmpXchg => {
                Some(self.operand(0))
            }
            Opcode::LLVMStore => Some(self.operand(1)),
            _ => None,
        }
    }

    /// The type that a load or a store moves.
    pub fn accessed_type(self) -> Type {
        if self.is(Opcode::LLVMStore) {
            self.operand(0).ty()
        } else {
            self.ty()
        }
    }

    pub fn is_volatile(self) -> bool {
        self.address().is_some() && ffi!(LLVMGetVolatile(self.0)) != 0
    }

    pub fn is_atomic(self) -> bool {
        self.opcode().is_some() && ffi!(LLVMIsAtomic(self.0)) != 0
    }

    /// Whether it is a fence, or an atomic access that is more than relaxed.
    pub fn is_ordered(self) -> bool {
        let orders =
            |ordering| ordering as u32 > LLVMAtomicOrdering::LLVMAtomicOrderingMonotonic as u32;
        match self.is(Opcode::LLVMAtomicCmpXchg) {
            true => ffi!(
                orders(LLVMGetCmpXchgSuccessOrdering(self.0))
                    || orders(LLVMGetCmpXchgFailureOrdering(self.0))
            ),
            false => self.is_atomic() && orders(ffi!(LLVMGetOrdering(self.0))),
        }
    }

    /// The operation of an `atomicrmw`.
    pub fn atomic_operation(self) -> LLVMAtomicRMWBinOp {
        ffi!(LLVMGetAtomicRMWBinOp(self.0))
    }

    /// Whether an atomic instruction's scope is one of those named.
    pub fn has_scope(self, names: &[&str]) -> bool {
        let scope = ffi!(LLVMGetAtomicSyncScopeID(self.0));
        names.iter().any(|name| {
            scope
                == ffi!(LLVMGetSyncScopeID(
                    context(),
                    name.as_ptr().cast(),
                    name.len()
                ))
        })
    }

    /// Sets an atomic instruction's scope; the empty name is the whole system.
    pub fn set_scope(self, name: &str) {
        ffi!(LLVMSetAtomicSyncScopeID(
            self.0,
            LLVMGetSyncScopeID(context(), name.as_ptr().cast(), name.len())
        ));
    }

    /// Makes an atomic access an ordinary one, and returns its result if it has one.
    pub fn make_plain(self) -> Value {
        if self.is(Opcode::LLVMLoad) || self.is(Opcode::LLVMStore) {
            self.set_scope("");
            ffi!(LLVMSetOrdering(
                self.0,
                LLVMAtomicOrdering::LLVMAtomicOrderingNotAtomic
            ));
            return self;
        }
        // The freeze keeps hold of the result while the instruction is replaced.
        let holder = super::Builder::at_end(self.block());
        if let Some(next) = Value::present(self.next().0) {
            holder.move_before(next);
        }
        let result = holder.freeze(self);
        ffi!(bridge::clrLowerAtomic(self.0));
        result
    }

    /// Removes the flags, attributes and metadata that promise something about the operands.
    pub fn without_assumptions(self) -> Self {
        ffi!(bridge::clrDropAssumptions(self.0));
        self
    }

    /// None for what cannot have any.
    pub fn math_flags(self) -> llvm_sys::LLVMFastMathFlags {
        match self.opcode().is_some() && ffi!(LLVMCanValueUseFastMathFlags(self.0)) != 0 {
            true => ffi!(LLVMGetFastMathFlags(self.0)),
            false => 0,
        }
    }

    /// Takes over the fast-math flags of `original`, if both can have them.
    pub fn with_math_flags_of(self, original: Value) -> Self {
        if self.opcode().is_some()
            && ffi!(LLVMCanValueUseFastMathFlags(self.0) & LLVMCanValueUseFastMathFlags(original.0))
                != 0
        {
            ffi!(LLVMSetFastMathFlags(
                self.0,
                LLVMGetFastMathFlags(original.0)
            ));
        }
        self
    }

    pub fn has_metadata(self, kind: &str) -> bool {
        !ffi!(LLVMGetMetadata(self.0, metadata_kind(kind))).is_null()
    }

    pub fn remove_metadata(self, kind: &str) {
        ffi!(LLVMSetMetadata(
            self.0,
            metadata_kind(kind),
            std::ptr::null_mut()
        ));
    }

    /// Attaches a node of constants.
    pub fn with_metadata(self, kind: &str, values: &[Value]) -> Self {
        let parts: Vec<_> = values
            .iter()
            .map(|value| ffi!(LLVMValueAsMetadata(value.0)))
            .collect();
        self.with_node(kind, parts)
    }

    /// Adds to a list of alias scopes. They are numbered within their domain.
    pub fn with_scopes(
        self,
        kind: &str,
        domain: &str,
        numbers: impl IntoIterator<Item = usize>,
    ) -> Self {
        let text = |text: &str| {
            ffi!(LLVMMDStringInContext2(
                context(),
                text.as_ptr().cast(),
                text.len()
            ))
        };
        let node = |parts: &mut [LLVMMetadataRef]| {
            ffi!(LLVMMDNodeInContext2(
                context(),
                parts.as_mut_ptr(),
                parts.len()
            ))
        };
        let scope = |number| {
            node(&mut [
                text(&format!("{domain} {number}")),
                node(&mut [text(domain)]),
            ])
        };
        let earlier = Value::present(ffi!(LLVMGetMetadata(self.0, metadata_kind(kind))));
        let earlier = earlier.into_iter().flat_map(Value::operands);
        let earlier = earlier.map(|scope| ffi!(LLVMValueAsMetadata(scope.0)));
        self.with_node(
            kind,
            earlier.chain(numbers.into_iter().map(scope)).collect(),
        )
    }

    /// Says that a conditional branch nearly always goes to its first target.
    pub fn likely(self) {
        let name = "branch_weights";
        let weights =
            [2000, 1].map(|weight| ffi!(LLVMValueAsMetadata(Type::int(32).constant(weight).0)));
        let name = ffi!(LLVMMDStringInContext2(
            context(),
            name.as_ptr().cast(),
            name.len()
        ));
        self.with_node("prof", vec![name, weights[0], weights[1]]);
    }

    fn with_node(self, kind: &str, mut parts: Vec<LLVMMetadataRef>) -> Self {
        let node = ffi!(LLVMMDNodeInContext2(
            context(),
            parts.as_mut_ptr(),
            parts.len()
        ));
        ffi!(LLVMSetMetadata(
            self.0,
            metadata_kind(kind),
            LLVMMetadataAsValue(context(), node)
        ));
        self
    }
}

pub(super) fn metadata_kind(name: &str) -> u32 {
    ffi!(LLVMGetMDKindIDInContext(
        context(),
        name.as_ptr().cast(),
        name.len() as u32
    ))
}

impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(bridge::take_string(ffi!(LLVMPrintValueToString(self.0))).trim())
    }
}

impl Block {
    pub fn function(self) -> Value {
        Value(ffi!(LLVMGetBasicBlockParent(self.0)))
    }

    pub fn instructions(self) -> Vec<Value> {
        list(
            ffi!(LLVMGetFirstInstruction(self.0)),
            LLVMGetNextInstruction,
        )
        .into_iter()
        .map(Value)
        .collect()
    }

    pub fn phis(self) -> Vec<Value> {
        let first = Value(ffi!(LLVMGetFirstInstruction(self.0)));
        let all = std::iter::successors(Some(first), |instruction| {
            Value::present(instruction.next().0)
        });
        all.take_while(|instruction| instruction.is(Opcode::LLVMPHI))
            .collect()
    }

    pub fn terminator(self) -> Value {
        Value(ffi!(LLVMGetBasicBlockTerminator(self.0)))
    }

    /// Counts edges, so a block that branches here both ways counts twice.
    pub fn predecessor_count(self) -> usize {
        Value(ffi!(LLVMBasicBlockAsValue(self.0))).users().len()
    }

    pub fn successors(self) -> Vec<Block> {
        let terminator = self.terminator().0;
        (0..ffi!(LLVMGetNumSuccessors(terminator)))
            .map(|index| Block(ffi!(LLVMGetSuccessor(terminator, index))))
            .collect()
    }
}
