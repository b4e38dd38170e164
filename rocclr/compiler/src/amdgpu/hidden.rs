//! The primitives whose answers come from the hidden arguments, or are known in advance.

use super::GLOBAL;
use crate::gpu;
use crate::llvm::{Builder, Type};
use crate::portable::Part;
use rocclr_format::amdgpu::{Hidden, TargetId};
use rocclr_format::target::Unit;
use std::mem::offset_of;

/// Each primitive with the offset and the bits of its field.
const SINGLES: [(&str, usize, u32); 9] = [
    ("work_dim", offset_of!(Hidden, work_dim), 16),
    ("printf_buffer", offset_of!(Hidden, printf_buffer), 64),
    ("enqueue_log", offset_of!(Hidden, enqueue_log), 64),
    ("heap", offset_of!(Hidden, heap), 64),
    ("grid_barrier", offset_of!(Hidden, grid_barrier), 64),
    ("team_member", offset_of!(Hidden, team_member), 64),
    ("amdgpu_assertion", offset_of!(Hidden, assertion), 64),
    ("amdgpu_clock_scale", offset_of!(Hidden, clock_scale), 32),
    (
        "amdgpu_wall_clock_scale",
        offset_of!(Hidden, wall_clock_scale),
        32,
    ),
];

/// The same for those that exist for each axis.
const TRIPLES: [(&str, usize, u32); 5] = [
    ("amdgpu_block_count", offset_of!(Hidden, block_count), 32),
    ("whole_group", offset_of!(Hidden, group_size), 16),
    ("amdgpu_remainder", offset_of!(Hidden, remainder), 16),
    ("amdgpu_first_group", offset_of!(Hidden, first_group), 32),
    ("global_offset", offset_of!(Hidden, global_offset), 64),
];

pub fn supply(part: &Part, id: &TargetId, wave_size: u32) {
    let calls = |name: &str| part.module.calls_to(&format!("__clr_{name}"));
    let answer = |name: &str, value: u32| {
        for call in calls(name) {
            call.replace(call.ty().constant(value.into()));
        }
    };
    let read = |name: &str, offset: usize, bits: u32| {
        for call in calls(name) {
            let b = Builder::before(call);
            let hidden = b.intrinsic("llvm.amdgcn.implicitarg.ptr", &[], &[]);
            call.replace(match call.ty() == Type::ptr_in(GLOBAL) {
                true => b.load_field(call.ty(), hidden, offset),
                false => b.resize(b.load_field(Type::int(bits), hidden, offset), call.ty()),
            });
        }
    };
    answer("wave_size", wave_size);
    answer("amdgpu_generation", id.generation());
    answer(
        "amdgpu_has_dies",
        ["gfx942", "gfx950", "gfx9-4-generic"]
            .contains(&&*id.processor)
            .into(),
    );
    for (d, axis) in ["x", "y", "z"].into_iter().enumerate() {
        if let (Unit::Kernel { variant, .. }, [kernel]) = (&part.unit, &part.kernels[..]) {
            if let Some(size) = gpu::group_size(&part.unit, kernel) {
                answer(&format!("whole_group_{axis}"), size[d]);
            }
            if variant.group.is_some() {
                answer(&format!("global_offset_{axis}"), 0);
                answer(&format!("amdgpu_first_group_{axis}"), 0);
            }
        }
        for (name, offset, bits) in TRIPLES {
            read(
                &format!("{name}_{axis}"),
                offset + d * bits as usize / 8,
                bits,
            );
        }
    }
    for (name, offset, bits) in SINGLES {
        read(name, offset, bits);
    }
}
