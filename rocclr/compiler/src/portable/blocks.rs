//! OpenCL C's blocks. Each that is enqueued or asked about becomes a kernel with a number, and no
//! address of code is left, so that programs with blocks need no function pointers.

use crate::llvm::{Builder, Linkage, Module, Opcode, Slot, Type, Value, ffi};
use anyhow::{Context, Result, ensure};
use llvm_sys::LLVMCallConv;
use llvm_sys::core::*;

/// With a block's number appended, the name of its kernel. That takes the block's literal by value,
/// and then its local arguments.
pub const KERNEL_PREFIX: &str = "clr.block.";

/// The builtins that take a block, and which argument is its kernel. The next is its literal.
const TAKERS: [(&str, usize); 8] = [
    ("__enqueue_kernel_basic", 3),
    ("__enqueue_kernel_varargs", 3),
    ("__enqueue_kernel_basic_events", 6),
    ("__enqueue_kernel_events_varargs", 6),
    ("__get_kernel_work_group_size_impl", 0),
    ("__get_kernel_preferred_work_group_size_multiple_impl", 0),
    ("__get_kernel_sub_group_count_for_ndrange_impl", 1),
    ("__get_kernel_max_sub_group_size_for_ndrange_impl", 1),
];

/// A call that takes a block.
struct Use {
    call: Value,
    position: usize,
    kernel: Value,
    literal: Value,
}

fn uses(module: &Module) -> Result<Vec<Use>> {
    let mut all = Vec::new();
    for (name, position) in TAKERS {
        for call in module.calls_to(name) {
            let arguments = call.arguments();
            let operand = |index| arguments.get(index).copied().map(without_casts);
            let kernel = operand(position).filter(|kernel| {
                kernel.is_function() && !kernel.is_declaration() && !kernel.params().is_empty()
            });
            let (kernel, literal) = kernel
                .zip(operand(position + 1))
                .with_context(|| format!("{name} is not given a block"))?;
            all.push(Use {
                call,
                position,
                kernel,
                literal,
            });
        }
    }
    Ok(all)
}

fn without_casts(mut value: Value) -> Value {
    loop {
        let opcode = match ffi!(LLVMIsAConstantExpr(value.0)).is_null() {
            true => value.opcode(),
            false => Some(ffi!(LLVMGetConstOpcode(value.0))),
        };
        let keeps_address = match opcode {
            Some(Opcode::LLVMAddrSpaceCast | Opcode::LLVMBitCast) => true,
            Some(Opcode::LLVMGetElementPtr) => {
                let indices = &value.operands()[1..];
                indices.iter().all(|index| index.as_int() == Some(0))
            }
            _ => false,
        };
        if !keeps_address {
            return value;
        }
        value = value.operand(0);
    }
}

/// Whether a kernel that reaches `global` needs the driver to act on what it logs.
pub fn needs_log(global: Value) -> bool {
    global.is_function() && global.is_declaration() && {
        let name = global.name();
        TAKERS.iter().any(|&(taker, _)| taker == name)
            || name.contains("12ocl_clkevent")
            || ["_Z17get_default_queuev", "_Z17create_user_eventv"].contains(&&*name)
    }
}

/// Whether the module declares a builtin that takes a block.
pub fn may_be_in(module: &Module) -> bool {
    TAKERS
        .iter()
        .any(|(name, _)| module.function(name).is_some())
}

/// Adds the kernels of blocks to the end of the module, in the order of their numbers.
pub fn make_launchable(module: &Module) -> Result<()> {
    let (uses, functions) = (uses(module)?, module.definitions());
    // Unlike the order of uses, that of functions survives in bitcode.
    let first_uses = functions
        .iter()
        .filter_map(|&function| uses.iter().find(|each| each.kernel == function));
    for (number, first) in first_uses.enumerate() {
        wrap(module, first, number)?;
        for each in uses.iter().filter(|each| each.kernel == first.kernel) {
            let ty = each.call.operand(each.position).ty();
            let number = Type::int(64).constant(number as i64);
            let pointer = Builder::before(each.call).cast(Opcode::LLVMIntToPtr, number, ty);
            each.call.set_operand(each.position, pointer);
        }
    }
    clear_addresses(module, &functions);
    Ok(())
}

fn wrap(module: &Module, block: &Use, number: usize) -> Result<()> {
    let (body, literal) = (block.kernel, block.literal);
    ensure!(
        literal.is(Opcode::LLVMAlloca) || literal.initializer().is_some(),
        "what {} captures is not known at compile time",
        body.name()
    );
    let literal_type = match literal.is_global() {
        true => literal.value_type(),
        false => literal.allocated_type(),
    };
    body.set_calling_convention(LLVMCallConv::LLVMCCallConv);
    body.set_linkage(Linkage::LLVMInternalLinkage);

    let mut types: Vec<_> = body.params().into_iter().map(Value::ty).collect();
    let generic = std::mem::replace(&mut types[0], Type::ptr());
    let name = format!("{KERNEL_PREFIX}{number}");
    let kernel = module.declare(&name, Type::void().function(&types));
    kernel.set_calling_convention(LLVMCallConv::LLVMSPIRKERNELCallConv);
    for name in ["convergent", "nounwind"] {
        kernel.add_attribute(Slot::Function, name, 0);
    }
    let bytes = Type::int(8).array(module.size_of(literal_type));
    kernel.add_type_attribute(Slot::Param(0), "byval", bytes);
    kernel.add_attribute(Slot::Param(0), "align", literal.alignment().max(8).into());

    let (b, mut arguments) = (Builder::at_end(kernel.append_block("")), kernel.params());
    arguments[0] = b.pointer_cast(arguments[0], generic);
    b.call(body, &arguments);
    b.ret(None);
    Ok(())
}

/// A literal holds the address of its function, but clang always calls that by name.
fn clear_addresses(module: &Module, functions: &[Value]) {
    let bodies = functions
        .iter()
        .filter(|function| function.name().contains("_block_invoke"));
    let casts: Vec<_> = bodies
        .flat_map(|body| body.users())
        .filter(|user| user.is(Opcode::LLVMAddrSpaceCast) || user.opcode().is_none())
        .filter(|user| user.ty().is_ptr() && !user.is_global())
        .collect();
    let calls_pointer = |call: &Value| call.callee().is_some_and(|callee| !callee.is_global());
    if casts.is_empty() || module.instructions().iter().any(calls_pointer) {
        return;
    }
    for cast in casts {
        cast.replace_uses(cast.ty().zero());
        if !cast.is_constant() {
            cast.erase();
        }
    }
}

/// Mends what clang emits for device-side enqueue: comparisons of events and of queues, which are
/// not valid on their opaque types, and kernels of blocks whose names could clash in a link.
pub fn mend_clang_output(module: &Module) -> Result<()> {
    for each in uses(module)? {
        each.kernel.set_linkage(Linkage::LLVMInternalLinkage);
    }
    let is_opaque = |ty: Type| !ty.is_ptr() && !ty.is_vector() && ty.bits().is_none();
    for comparison in module.instructions() {
        if !comparison.is(Opcode::LLVMICmp) || !is_opaque(comparison.operand(0).ty()) {
            continue;
        }
        let entry = comparison.block().function().blocks()[0];
        let slot = Builder::before(entry.instructions()[0]).alloca(Type::int(64));
        let b = Builder::before(comparison);
        let [left, right] = [0, 1].map(|side| {
            b.store(comparison.operand(side), slot);
            b.load(Type::int(64), slot)
        });
        comparison.replace(b.icmp(comparison.predicate(), left, right));
    }
    Ok(())
}
