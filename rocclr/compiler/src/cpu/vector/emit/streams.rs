//! Writes a launch's output past the caches if it would not fit in them. That saves reading each
//! line from memory only to overwrite it.

use super::Emitter;
use crate::cpu::pointers::argument_of;
use crate::cpu::vector::source::Source;
use crate::cpu::x86::{self, CACHE_LINE};
use crate::llvm::{Builder, Opcode, Predicate, Type, Value};
use rocclr_format::cpu::Context;
use std::collections::HashSet;

pub struct Streams {
    stores: HashSet<Value>,
    /// Whether this launch writes enough.
    is_on: Value,
    /// The fewest bytes to write at a time. Single lines are slow unless the next one follows.
    least: u64,
}

impl Streams {
    /// Finds the stores, outside loops, to buffers that the kernel does not read. They are weakly
    /// ordered, so a kernel that may synchronise with other threads has none.
    pub fn find(source: &Source, b: &Builder, context: Value, sweeps_rows: bool) -> Option<Self> {
        let (module, cfg) = (source.module, &source.cfg);
        let instructions = cfg.instructions(&(0..=cfg.blocks.len() - 1));
        let synchronises =
            |it: &Value| it.is_volatile() || it.is_atomic() && !it.has_scope(&["singlethread"]);
        let calls_unseen = |it: &Value| {
            it.callee()
                .is_some_and(|callee| !callee.is_declaration() && callee.may_write())
        };
        if instructions
            .iter()
            .any(|it| synchronises(it) || calls_unseen(it))
        {
            return None;
        }
        let buffer = |access: &Value| argument_of(module, access.address()?);
        let loads = instructions.iter().filter(|it| it.is(Opcode::LLVMLoad));
        let read: HashSet<_> = loads.filter_map(buffer).collect();
        let size = |store: &Value| module.access_size(store.accessed_type()) as i64;
        let streams = |store: &Value| {
            let place = cfg.place(store.block());
            store.is(Opcode::LLVMStore)
                && buffer(store).is_some_and(|buffer| !read.contains(&buffer))
                && !source.shape(store.operand(1)).is_uniform()
                && place.is_some_and(|place| source.frequency(place) == 1)
        };
        let stores: HashSet<_> = instructions.iter().copied().filter(streams).collect();
        let (int, bytes) = (Type::int(32), stores.iter().map(size).sum());
        (bytes > 0).then(|| {
            let room = b.load_field(int, context, std::mem::offset_of!(Context, cache_per_item));
            let is_on = b.icmp(Predicate::LLVMIntUGT, int.constant(bytes), room);
            let least = CACHE_LINE as u64 * if sweeps_rows { 1 } else { 2 };
            Self {
                stores,
                is_on,
                least,
            }
        })
    }
}

impl Emitter<'_> {
    /// Writes what all lanes of `store` write together.
    pub(super) fn store_whole(&self, store: Value, whole: Value, start: Value, align: u32) {
        let (b, long) = (&self.b, Type::int(64));
        let size = self.source.module.access_size(whole.ty());
        let streams = self.streams.as_ref();
        let Some(streams) =
            streams.filter(|it| size.is_multiple_of(it.least) && it.stores.contains(&store))
        else {
            b.store(whole, start).aligned(align);
            return;
        };
        let [past, cached, after] = ["past", "cached", ""].map(|name| b.new_block(name));
        let misalignment = b.and(b.pointer_cast(start, long), long.constant(CACHE_LINE - 1));
        b.branch(b.and(streams.is_on, b.is_zero(misalignment)), past, cached);
        b.move_to(past);
        (b.store(whole, start).aligned(CACHE_LINE as u32))
            .with_metadata("nontemporal", &[Type::int(32).constant(1)]);
        b.jump(after);
        b.move_to(cached);
        b.store(whole, start).aligned(align);
        b.jump(after);
        b.move_to(after);
    }

    /// Orders those stores before whatever the thread does next.
    pub(super) fn end_streams(&self) {
        if self.streams.is_some() {
            x86::fence_stores(&self.b);
        }
    }
}
