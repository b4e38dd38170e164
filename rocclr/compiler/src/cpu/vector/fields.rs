//! Merges the accesses that a work-item makes to adjacent scalars, such as the fields of a struct.
//!
//! One by one, each would pick its lanes out of the same stretch of memory, or be a gather.

use super::source::Source;
use crate::cpu::gep;
use crate::cpu::pointers::{argument_of, is_thread_owned};
use crate::llvm::{Builder, Module, Opcode, Type, Value};

/// The most elements and bytes in one access.
const MAX_COUNT: usize = 16;
const MAX_BYTES: i64 = 64;

/// An address apart from its constant: a pointer, and indices with their extension and scale.
#[derive(PartialEq)]
struct Base(Value, Vec<(Value, Option<Opcode>, i64)>);

struct Field {
    access: Value,
    offset: i64,
    /// Its place in the block.
    order: usize,
}

/// Loads, or stores, of one size that nothing has yet come between.
struct Group {
    base: Base,
    stores: bool,
    size: i64,
    /// The bytes from one lane to the next, if that is known.
    stride: Option<i64>,
    fields: Vec<Field>,
}

pub fn merge(source: &Source) {
    let mut closed = Vec::new();
    for block in &source.cfg.blocks {
        let mut open: Vec<Group> = Vec::new();
        for (order, instruction) in block.instructions().into_iter().enumerate() {
            let new = Group::of(source, instruction, order);
            let ends = |group: &mut Group| group.ends_at(source.module, instruction, new.as_ref());
            closed.extend(open.extract_if(.., ends));
            let Some(new) = new else { continue };
            match open.iter_mut().find(|group| group.is_like(&new)) {
                Some(group) => group.fields.extend(new.fields),
                None => open.push(new),
            }
        }
        closed.extend(open);
    }
    closed.into_iter().for_each(Group::merge);
}

/// Splits an address into its base and a constant.
fn dissect(module: &Module, mut address: Value) -> (Base, i64) {
    let (mut indices, mut offset) = (Vec::new(), 0i64);
    while address.is(Opcode::LLVMGetElementPtr) {
        let (constant, terms) = gep::terms(module, address);
        offset = offset.wrapping_add(constant);
        for (index, scale) in terms {
            let (index, extension, constant) = dissect_index(index);
            offset = offset.wrapping_add(constant.wrapping_mul(scale));
            indices.push((index, extension, scale));
        }
        address = address.operand(0);
    }
    (Base(address, indices), offset)
}

fn dissect_index(index: Value) -> (Value, Option<Opcode>, i64) {
    use Opcode::*;
    let extension = index
        .opcode()
        .filter(|it| matches!(it, LLVMZExt | LLVMSExt));
    let inner = extension.map_or(index, |_| index.operand(0));
    let is_sum = match extension {
        _ if index.ty().bits() != Some(64) => false,
        Some(LLVMZExt) => inner.is_sum_without_carry(),
        Some(_) => inner.is_sum_without_overflow(),
        None => inner.is(LLVMAdd) || inner.is_disjoint_or(),
    };
    match is_sum.then(|| inner.operand(1).as_int()).flatten() {
        Some(constant @ 0..) => (inner.operand(0), extension, constant),
        _ => (inner, extension, 0),
    }
}

impl Group {
    fn of(source: &Source, access: Value, order: usize) -> Option<Self> {
        let (address, ty) = (access.address()?, access.accessed_type());
        let bits = ty
            .bits()
            .or(ty.real_bits())
            .filter(|bits| matches!(bits, 8 | 16 | 32 | 64))?;
        let (size, stride) = (
            i64::from(bits / 8),
            source.shape(address).linear().map(|it| it.stride.abs()),
        );
        if access.is_atomic() || access.is_volatile() || stride.is_some_and(|it| it <= size) {
            return None;
        }
        // Those of a stencil with a clamped index are better off as adjacent lanes.
        if stride.is_none()
            && super::emit::may_be_adjacent(source, address)
            && !is_in_record(source.module, address, size)
        {
            return None;
        }
        let (base, offset) = dissect(source.module, address);
        Some(Self {
            base,
            stores: access.is(Opcode::LLVMStore),
            size,
            stride,
            fields: vec![Field {
                access,
                offset,
                order,
            }],
        })
    }

    fn is_like(&self, other: &Self) -> bool {
        (self.stores, self.size, self.stride) == (other.stores, other.size, other.stride)
            && self.base == other.base
    }

    /// Loads move up to the first, and stores down to the last. Neither may pass `instruction`.
    fn ends_at(&self, module: &Module, instruction: Value, as_group: Option<&Self>) -> bool {
        if instruction.is_atomic() || instruction.is_volatile() {
            return true;
        }
        let Some(address) = instruction.address() else {
            return instruction.callee().is_some_and(|callee| !callee.is_pure());
        };
        if instruction.is(Opcode::LLVMLoad)
            && (!self.stores || instruction.has_metadata("invariant.load"))
        {
            return as_group.is_some_and(|other| self.is_like(other) && self.overlaps(other));
        }
        if let Some(other) = as_group.filter(|other| self.stores && self.base == other.base) {
            return self.overlaps(other);
        }
        let own = self.fields[0].access.address().unwrap_or(address);
        let are_apart = |one, other| is_thread_owned(one) && argument_of(module, other).is_some();
        !are_apart(own, address) && !are_apart(address, own)
    }

    /// `other` has one field and the same base.
    fn overlaps(&self, other: &Self) -> bool {
        let distance = |field: &Field| other.fields[0].offset.wrapping_sub(field.offset);
        (self.fields.iter()).any(|field| (1 - other.size..self.size).contains(&distance(field)))
    }

    fn merge(mut self) {
        self.fields.sort_by_key(|field| field.offset);
        let most = (self.stride.unwrap_or(MAX_BYTES).min(MAX_BYTES) / self.size) as usize;
        let runs =
            (self.fields).chunk_by(|one, next| next.offset.wrapping_sub(one.offset) == self.size);
        for run in runs.flat_map(|run| run.chunks(most.clamp(1, MAX_COUNT))) {
            if run.len() > 1 {
                self.merge_run(run);
            }
        }
    }

    fn merge_run(&self, run: &[Field]) {
        let place = |field: &&Field| {
            if self.stores {
                !field.order
            } else {
                field.order
            }
        };
        let anchor = run.iter().min_by_key(place).unwrap_or(&run[0]);
        let b = Builder::before(anchor.access);
        let address = anchor.access.operand(usize::from(self.stores));
        let (address, align) = (
            b.at(address, run[0].offset - anchor.offset),
            run[0].access.alignment(),
        );
        let element = run[0].access.accessed_type();
        let ty: Type = element.vector(run.len() as u32);
        if self.stores {
            let values = run
                .iter()
                .map(|field| b.bitcast(field.access.operand(0), element));
            b.store(b.compose(ty, values), address).aligned(align);
        } else {
            let whole = b.load(ty, address).aligned(align);
            for (Field { access, .. }, index) in run.iter().zip(0..) {
                access.replace_uses(b.bitcast(b.extract(whole, index), access.ty()));
            }
        }
        run.iter().for_each(|field| field.access.erase());
    }
}

/// Whether an address is indexed in steps of more than one element of `size` bytes.
fn is_in_record(module: &Module, address: Value, size: i64) -> bool {
    let (Base(_, indices), _) = dissect(module, address);
    let is_scaled = |index: Value| match index.opcode() {
        Some(Opcode::LLVMShl) => index.operand(1).is_constant(),
        Some(Opcode::LLVMAnd) => index.operand(1).as_int().is_some_and(|mask| mask % 2 == 0),
        _ => false,
    };
    indices
        .iter()
        .all(|&(index, _, scale)| scale > size || is_scaled(index))
}
