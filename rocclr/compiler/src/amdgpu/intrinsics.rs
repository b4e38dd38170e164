//! AMD's intrinsics in portable code, which was compiled as if one processor had them all.

use crate::llvm::{Builder, Machine, Module, Type, Value, context, ffi};
use anyhow::{Result, ensure};
use llvm_sys::core::*;
use rocclr_format::amdgpu::TargetId;

/// The starts of names, with the feature that their instructions need. The first match counts.
const FEATURES: [(&str, &str); 19] = [
    ("sdot2", "dot2-insts"),
    ("udot2", "dot2-insts"),
    ("sdot", "dot1-insts"),
    ("udot", "dot7-insts"),
    ("sudot", "dot8-insts"),
    ("fdot2.f16", "dot9-insts"),
    ("fdot2.bf16", "dot9-insts"),
    ("fdot2.f32", "dot12-insts"),
    ("fdot2c", "dot13-insts"),
    ("fdot2", "dot10-insts"),
    ("mov.dpp8", "gfx10-insts"),
    ("permlane16.swap", "permlane16-swap"),
    ("permlane16", "gfx10-insts"),
    ("permlanex16", "gfx10-insts"),
    ("permlane64", "gfx11-insts"),
    ("s.memtime", "s-memtime-inst"),
    ("mfma", "mai-insts"),
    ("smfmac", "gfx940-insts"),
    ("wmma", "gfx11-insts"),
];

fn has_feature(name: &str, machine: &Machine) -> bool {
    let needed = FEATURES.iter().find(|(start, _)| name.starts_with(start));
    needed.is_none_or(|(_, feature)| machine.has(feature))
}

/// Whether the GPU has an instruction that does what `call` means in portable code.
pub fn has_instruction(call: Value, id: &TargetId, wave_size: u32, machine: &Machine) -> bool {
    let (callee, generation) = (call.callee_name(), id.generation());
    let Some(name) = callee.strip_prefix("llvm.amdgcn.") else {
        return false;
    };
    let number = |index| call.operand(index).as_int().unwrap_or(-1);
    match name {
        // A grid may take several dispatches, and the clocks have one rate on all devices.
        "dispatch.ptr" | "implicitarg.ptr" | "s.memrealtime" => false,
        _ if name.starts_with("workgroup.id.") => false,
        // LLVM 22 takes the sum of a constant over all lanes for that constant.
        _ if name.starts_with("wave.reduce.") => false,
        "ballot.i32" | "inverse.ballot.i32" => wave_size == 32,
        "inverse.ballot.i64" => wave_size == 64,
        // On these two, they stay within each half of a wave of 64.
        "ds.bpermute" | "ds.permute" => wave_size == 32 || !matches!(generation, 10 | 11),
        "ds.swizzle" => number(1) < 0xc000 || generation >= 9,
        // Later generations have other fields, and count stores apart.
        "s.waitcnt" => generation <= 9,
        _ if name.starts_with("update.dpp.") => match number(2) {
            0..=0xff | 0x101..=0x10f | 0x111..=0x11f | 0x121..=0x12f | 0x140 | 0x141 => true,
            0x130 | 0x134 | 0x138 | 0x13c | 0x142 | 0x143 => generation <= 9,
            0x150..=0x16f => generation >= 10,
            _ => false,
        },
        _ => has_feature(name, machine),
    }
}

/// Retargeting has made the pointers that intrinsics take and give flat.
pub fn restore_spaces(module: &Module) {
    for old in module.functions() {
        let (name, id) = (old.name(), ffi!(LLVMGetIntrinsicID(old.0)));
        if id == 0 || ffi!(LLVMIntrinsicIsOverloaded(id)) != 0 {
            continue;
        }
        let ty = Type(ffi!(LLVMIntrinsicGetType(
            context(),
            id,
            std::ptr::null_mut(),
            0
        )));
        if ty == old.value_type() {
            continue;
        }
        old.set_name("");
        let new = module.declare(&name, ty);
        for call in old.calls() {
            let b = Builder::before(call);
            let convert = |value: Value, to: Type| match to.is_ptr() {
                true => b.pointer_cast(value, to),
                false => value,
            };
            let pairs = call.arguments().into_iter().zip(new.params());
            let arguments: Vec<_> = pairs
                .map(|(given, param)| convert(given, param.ty()))
                .collect();
            call.replace(convert(b.call(new, &arguments), call.ty()));
        }
        old.erase_function();
    }
}

/// Names what optimisation has left of the intrinsics that the processor lacks.
pub fn check(module: &Module, id: &TargetId, machine: &Machine) -> Result<()> {
    for function in module.functions().into_iter().filter(|it| it.is_used()) {
        let name = function.name();
        let rest = name.strip_prefix("llvm.amdgcn.");
        ensure!(
            rest.is_none_or(|rest| has_feature(rest, machine)),
            "{name} is not supported on {}",
            id.processor
        );
    }
    Ok(())
}
