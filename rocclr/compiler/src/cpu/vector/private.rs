//! Moves a work-item's private memory from the stack to its packet's frame.
//!
//! Where it can, an array is interleaved: element `i` of all lanes lies together, so that an index
//! that is the same in every lane gives one vector access.

use crate::cpu::gep;
use crate::cpu::primitives::Primitive;
use crate::llvm::{Builder, Module, Opcode, Type, Value};

/// Gives the bytes of frame used.
pub fn place(module: &Module, item: Value, width: u32) -> u64 {
    let (mut end, long) = (0u64, Type::int(64));
    for alloca in item
        .instructions()
        .into_iter()
        .filter(|instruction| instruction.is(Opcode::LLVMAlloca))
    {
        let align = u64::from(alloca.alignment());
        let size = (module.size_of(alloca.allocated_type())
            * alloca.operand(0).as_int().unwrap_or(0) as u64)
            .next_multiple_of(align);
        let start = end.next_multiple_of(align.max(64));
        end = start + size * u64::from(width);
        let unit = if width > 1 {
            unit(module, alloca)
        } else {
            None
        };
        let b = Builder::before(alloca);
        let slot = b.resize(Primitive::Slot.call(module, &b), long);
        let frame = b.at(Primitive::Frame.call(module, &b), start as i64);
        let own = b.offset(
            frame,
            b.mul(slot, long.constant(unit.unwrap_or(size) as i64)),
        );
        match unit {
            Some(unit) => Interleaver {
                module,
                own,
                unit,
                width,
            }
            .rewrite(alloca, long.zero()),
            None => alloca.replace(own),
        }
    }
    end
}

/// The size of the pieces to interleave an object in; `None` if its address is needed as such.
fn unit(module: &Module, alloca: Value) -> Option<u64> {
    let (mut pointers, mut types, mut unit) = (vec![alloca], Vec::new(), 8u64);
    while let Some(pointer) = pointers.pop() {
        for user in pointer.users() {
            match user.opcode()? {
                Opcode::LLVMGetElementPtr => pointers.push(user),
                Opcode::LLVMStore if user.operand(0) == pointer => return None,
                Opcode::LLVMLoad | Opcode::LLVMStore if !user.is_atomic() => {
                    let ty = user.accessed_type();
                    unit = unit
                        .min(module.access_size(ty.scalar()))
                        .min(user.alignment().into());
                    types.push(ty);
                }
                _ => return None,
            }
        }
    }
    let fits = |ty: &Type| {
        let (scalar, size) = (ty.scalar(), module.access_size(ty.scalar()));
        // Cutting words into bytes would cost more than it gains.
        let divides = size == unit || !scalar.is_ptr() && unit >= 4 && size % unit == 0;
        divides
            && !scalar.is_composite()
            && scalar.bits().is_none_or(|bits| bits % 8 == 0)
            && !(ty.is_vector() && scalar.is_ptr())
    };
    (unit.is_power_of_two() && unit <= alloca.alignment().into() && types.iter().all(fits))
        .then_some(unit)
}

struct Interleaver<'a> {
    module: &'a Module,
    /// This lane's first piece.
    own: Value,
    unit: u64,
    width: u32,
}

impl Interleaver<'_> {
    /// Rewrites and erases a pointer that lies `offset` bytes into the object.
    fn rewrite(&self, pointer: Value, offset: Value) {
        let long = Type::int(64);
        for user in pointer.users() {
            let b = Builder::before(user);
            if user.is(Opcode::LLVMGetElementPtr) {
                let (constant, terms) = gep::terms(self.module, user);
                let add = |sum, (index, scale)| {
                    b.add(
                        sum,
                        b.mul(b.resize_signed(index, long), long.constant(scale)),
                    )
                };
                self.rewrite(
                    user,
                    terms
                        .into_iter()
                        .fold(b.add(offset, long.constant(constant)), add),
                );
            } else {
                self.access(
                    &b,
                    user,
                    b.offset(self.own, b.mul(offset, long.constant(self.width.into()))),
                );
            }
        }
        pointer.erase();
    }

    fn access(&self, b: &Builder, access: Value, first: Value) {
        let (ty, unit) = (access.accessed_type(), self.unit as u32);
        let count = (self.module.access_size(ty) / self.unit) as u32;
        let address = |piece: u32| b.at(first, (piece * unit * self.width).into());
        let pieces = Type::int(8 * unit).vector(count);
        if count == 1 {
            access.set_operand(access.is(Opcode::LLVMStore).into(), first);
            access.aligned(unit);
        } else if access.is(Opcode::LLVMLoad) {
            let loads =
                (0..count).map(|piece| b.load(pieces.scalar(), address(piece)).aligned(unit));
            access.replace(b.bitcast(b.compose(pieces, loads), ty));
        } else {
            let value = b.bitcast(access.operand(0), pieces);
            for piece in 0..count {
                b.store(b.extract(value, piece), address(piece))
                    .aligned(unit);
            }
            access.erase();
        }
    }
}
