//! Rewrites a module of any version with only the instructions that every translator gets right.

use super::editor::{Editor, Id};
use super::{arithmetic, memory};
use anyhow::{Context, Result, ensure};
use rocclr_format::kernel::WAVE_SIZE;
use rocclr_format::spirv::{
    Builtin, Capability, Decoration, ExecutionMode, ImageOperands, LinkageType, Module, Op, text,
};
use std::collections::{HashMap, HashSet};

/// The storage class of a function's variables.
const FUNCTION_STORAGE: u32 = 7;

struct Simplifier {
    editor: Editor,
    parameters: HashSet<Id>,
    entry_points: HashMap<String, Id>,
    /// The instruction sets that only describe the program.
    remark_sets: HashSet<Id>,
    /// The image in each pair of one and a sampler.
    sampled_images: HashMap<Id, Id>,
    /// The variables of the current function that await their first value, each with it.
    uninitialised: Vec<[Id; 2]>,
}

pub fn simplify(module: &Module) -> Result<Vec<u32>> {
    let parameters = module
        .instructions()
        .filter(|it| it.op == Op::FunctionParameter);
    let mut simplifier = Simplifier {
        editor: Editor::new(module).context("the SPIR-V module is invalid")?,
        parameters: parameters
            .flat_map(|it| it.operands.get(1).copied())
            .collect(),
        entry_points: HashMap::new(),
        remark_sets: HashSet::new(),
        sampled_images: HashMap::new(),
        uninitialised: Vec::new(),
    };
    for each in module.instructions() {
        if !simplifier.is_dispensable(each.op, each.operands) {
            let outcome = simplifier.rewrite(each.op, each.operands);
            outcome.with_context(|| {
                let (op, byte) = (each.op, 4 * each.position);
                format!("the Op{op:?} at byte {byte} of the SPIR-V module cannot be used")
            })?;
        }
    }
    Ok(simplifier.editor.finish())
}

impl Simplifier {
    /// Whether the program means the same without an instruction.
    fn is_dispensable(&mut self, op: Op, operands: &[u32]) -> bool {
        match (op, operands) {
            (Op::Nop | Op::Line | Op::NoLine | Op::ModuleProcessed | Op::MemberName, _)
            | (Op::Source | Op::SourceContinued | Op::SourceExtension, _)
            | (Op::DecorateString | Op::MemberDecorateString | Op::ExtInstWithForwardRefsKHR, _)
            | (Op::LifetimeStart | Op::LifetimeStop, _) => true,
            // Translators take two functions with one name for one, and rename kernels.
            (Op::Name, [id, ..]) => !self.parameters.contains(id),
            (Op::Capability, &[which]) => {
                use Capability::*;
                matches!(
                    Capability::from_u32(which),
                    Some(
                        UniformDecoration
                            | DotProduct
                            | DotProductInputAll
                            | DotProductInput4x8Bit
                            | DotProductInput4x8BitPacked
                    )
                )
            }
            (Op::Extension, name) => matches!(
                &*text(name),
                "SPV_KHR_non_semantic_info"
                    | "SPV_KHR_relaxed_extended_instruction"
                    | "SPV_KHR_integer_dot_product"
            ),
            (Op::ExtInstImport, &[id, ref name @ ..]) => {
                let name = text(name);
                let remarks = name.starts_with("NonSemantic.")
                    || ["OpenCL.DebugInfo.100", "DebugInfo", "SPIRV.debug"].contains(&&*name);
                remarks && self.remark_sets.insert(id)
            }
            (Op::ExtInst, [_, _, set, ..]) => self.remark_sets.contains(set),
            (Op::Decorate | Op::DecorateId, &[id, kind, ref rest @ ..]) => {
                self.is_dispensable_decoration(id, kind, rest)
            }
            (Op::MemberDecorate, &[_, _, kind, ..]) => kind == Decoration::UserSemantic as u32,
            (Op::ExecutionMode | Op::ExecutionModeId, &[_, mode, ..]) => matches!(
                ExecutionMode::from_u32(mode),
                Some(ExecutionMode::SubgroupsPerWorkgroup | ExecutionMode::SubgroupsPerWorkgroupId)
            ),
            _ => false,
        }
    }

    fn is_dispensable_decoration(&self, id: Id, kind: u32, operands: &[u32]) -> bool {
        use Decoration::*;
        match Decoration::from_u32(kind) {
            Some(Uniform | UniformId | UserSemantic | MaxByteOffsetId) => true,
            // Some producers export a kernel's body under the name of the entry point that calls it.
            Some(LinkageAttributes) => {
                let namesake = self.entry_points.get(&text(operands));
                operands.last() == Some(&(LinkageType::Export as u32))
                    && namesake.is_some_and(|&entry| entry != id)
            }
            _ => false,
        }
    }

    fn rewrite(&mut self, op: Op, operands: &[u32]) -> Result<()> {
        let e = &mut self.editor;
        if op != Op::Variable {
            for store in self.uninitialised.drain(..) {
                e.put(Op::Store, &store);
            }
        }
        match (op, operands) {
            (Op::MemoryModel, _) => {
                e.import_builtins();
                e.put(op, operands);
            }
            (Op::EntryPoint, &[_, id, ref name @ ..]) => {
                self.entry_points.insert(text(name), id);
                e.put(op, operands);
            }
            (Op::ExecutionMode | Op::ExecutionModeId, &[id, mode, ref rest @ ..]) => {
                execution_mode(e, id, mode, rest)?
            }
            (Op::DecorateId, &[id, kind, value]) if kind == Decoration::AlignmentId as u32 => {
                let alignment = e.value_of(value)?;
                e.put(Op::Decorate, &[id, Decoration::Alignment as u32, alignment]);
            }
            // Clang writes 128 as -128. Its lowest bit is right.
            (Op::Decorate, &[id, kind, bytes]) if kind == Decoration::Alignment as u32 => {
                e.put(op, &[id, kind, bytes & bytes.wrapping_neg()])
            }
            (Op::ConstantNull, &[ty, id]) => match e.definition(ty)?.0 {
                Op::TypeBool => e.put(Op::ConstantFalse, operands),
                Op::TypeInt | Op::TypeFloat => {
                    e.put(Op::Constant, &[vec![ty, id], e.literal(ty, 0)?].concat())
                }
                _ => e.put(op, operands),
            },
            // Otherwise it becomes one variable for all work-items.
            (Op::Variable, &[ty, id, FUNCTION_STORAGE, value]) => {
                e.put(op, &[ty, id, FUNCTION_STORAGE]);
                self.uninitialised.push([id, value]);
            }
            (Op::CopyMemory, &[target, source, ref access @ ..]) => {
                memory::copy(e, target, source, access)?
            }
            (Op::CopyMemorySized, &[target, source, size, ref access @ ..]) => {
                let [mask, alignment] = memory::common_access(access);
                e.put(op, &[target, source, size, mask, alignment]);
            }
            (Op::GroupAsyncCopy, &[ty, id, scope, to, from, count, stride, event]) => {
                let (count, stride) = (memory::as_size(e, count)?, memory::as_size(e, stride)?);
                e.put(op, &[ty, id, scope, to, from, count, stride, event]);
            }
            (Op::ExtInst, &[ty, id, set, which, format, ref rest @ ..])
                if e.builtin_set() == Some(set) && which == Builtin::printf as u32 =>
            {
                let format = memory::as_text(e, format)?;
                e.put(op, &[&[ty, id, set, which, format], rest].concat());
            }
            (Op::SampledImage, &[_, id, image, _]) => {
                self.sampled_images.insert(id, image);
                e.put(op, operands);
            }
            (Op::Image, &[ty, id, pair]) => {
                let image = self.sampled_images.get(&pair);
                e.put(
                    Op::CopyObject,
                    &[ty, id, *image.context("its operand is no OpSampledImage")?],
                );
            }
            (Op::ImageRead, _) => e.put(op, &without_hint(operands, 4)),
            (Op::ImageWrite, _) => e.put(op, &without_hint(operands, 3)),
            (Op::ImageSampleExplicitLod, &[ty, id, ref rest @ ..]) => {
                sample(e, ty, id, &without_hint(rest, 2))?
            }
            (_, &[ty, id, ref rest @ ..]) => {
                let expanded = match arithmetic::expand(e, op, ty, rest)? {
                    None => memory::expand(e, op, ty, rest)?,
                    value => value,
                };
                match expanded {
                    Some(value) => e.put(Op::CopyObject, &[ty, id, value]),
                    None => e.put(op, operands),
                }
            }
            _ => e.put(op, operands),
        }
        Ok(())
    }
}

fn execution_mode(e: &mut Editor, entry: Id, mut mode: u32, operands: &[u32]) -> Result<()> {
    let mut literals = operands.to_vec();
    let plain = match ExecutionMode::from_u32(mode) {
        Some(ExecutionMode::LocalSizeId) => Some(ExecutionMode::LocalSize),
        Some(ExecutionMode::LocalSizeHintId) => Some(ExecutionMode::LocalSizeHint),
        Some(ExecutionMode::SubgroupSize) => {
            let fits = operands == [WAVE_SIZE];
            ensure!(
                fits,
                "a kernel can require only sub-groups of {WAVE_SIZE} items"
            );
            None
        }
        _ => None,
    };
    if let Some(plain) = plain {
        mode = plain as u32;
        for operand in &mut literals {
            *operand = e.value_of(*operand)?;
        }
    }
    e.put(Op::ExecutionMode, &[vec![entry, mode], literals].concat());
    Ok(())
}

/// The operands of an image access, whose mask is at `index`, without the hint to bypass caches.
fn without_hint(operands: &[u32], index: usize) -> Vec<u32> {
    let mut operands = operands.to_vec();
    if let Some(mask) = operands.get_mut(index) {
        *mask &= !ImageOperands::NONTEMPORAL.bits();
        if *mask == 0 {
            operands.truncate(index);
        }
    }
    operands
}

/// Translators expect four components also of a depth image.
fn sample(e: &mut Editor, ty: Id, id: Id, operands: &[u32]) -> Result<()> {
    let op = Op::ImageSampleExplicitLod;
    if e.components(ty)?.1.is_some() {
        e.put(op, &[&[ty, id], operands].concat());
    } else {
        let vector = e.declare(Op::TypeVector, &[ty, 4]);
        let texel = e.compute(op, vector, operands)?;
        e.put(Op::CompositeExtract, &[ty, id, texel, 0]);
    }
    Ok(())
}
