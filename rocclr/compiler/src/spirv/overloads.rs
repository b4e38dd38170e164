//! Points the translator's calls at the builtin library.
//!
//! SPIR-V has no signs, qualifiers or enumerations in its types, so the translator's mangled names
//! are guesses wherever those do not change the operation. It also makes images, samplers and pipes
//! pointers into global or constant memory, and the library takes them as generic ones.

use crate::builtins;
use crate::llvm::{self, Builder, Module, Opcode, Type, Value, ffi};
use anyhow::{Context, Result, bail, ensure};
use llvm_sys::core::{LLVMCountParamTypes, LLVMGetParamTypes, LLVMGetReturnType};

/// Instructions that some translators leave under their SPIR-V names.
const UNTRANSLATED: [(&str, &str); 3] = [
    ("__spirv_BitFieldInsert", "bitfield_insert"),
    ("__spirv_BitFieldSExtract", "bitfield_extract_signed"),
    ("__spirv_BitFieldUExtract", "bitfield_extract_unsigned"),
];

pub fn resolve(module: &Module) -> Result<()> {
    for function in module.functions() {
        if !function.is_declaration() || function.is_intrinsic() {
            continue;
        }
        let given = function.name();
        let name = match builtins::provides(&given)? {
            true => Some(given),
            false => nearest(&given)?,
        };
        if let Some(name) = name
            && let Some(signature) = builtins::signature(&name)?
        {
            let outcome = redirect(module, function, &name, signature);
            outcome.with_context(|| format!("the SPIR-V misuses {}", llvm::demangle(&name)))?;
        }
    }
    Ok(())
}

/// A function's name and the types of its parameters as C++ spells them. A name that is not
/// mangled has none.
fn declaration(name: &str) -> (String, Vec<String>) {
    let text = llvm::demangle(name);
    let (base, params) = text.split_once('(').unwrap_or((&text, ""));
    let params = params.trim_end_matches(')').split_terminator(", ");
    (base.into(), params.map(String::from).collect())
}

/// What SPIR-V knows of a type.
fn outline(ty: &str) -> Vec<&str> {
    let words = ty.split_inclusive([' ', '*']).flat_map(|word| {
        let bare = word.trim_end_matches([' ', '*']);
        [bare, word[bare.len()..].trim()]
    });
    let known = words.filter_map(|word| match word {
        "" | "const" | "volatile" | "_Atomic" | "signed" | "unsigned" | "AS0" | "AS4" => None,
        "memory_order" | "memory_scope" => Some("int"),
        word => Some(word),
    });
    known.collect()
}

/// The library's overload with the same outlines. Of several, the earliest sign decides.
fn nearest(name: &str) -> Result<Option<String>> {
    let (base, params) = declaration(name);
    let renamed = UNTRANSLATED.iter().find(|(spirv, _)| *spirv == base);
    let base = renamed.map_or(&*base, |(_, name)| name);
    let wanted: Vec<_> = params.iter().map(|ty| outline(ty)).collect();
    let sign_changes = |candidate: &str| {
        let (_, offered) = declaration(candidate);
        let fits = offered.iter().map(|ty| outline(ty)).eq(wanted.clone());
        let changes = offered.iter().zip(&params);
        let changes = changes.map(|(a, b)| a.contains("unsigned") != b.contains("unsigned"));
        fits.then(|| changes.collect::<Vec<_>>())
    };
    if !name.starts_with("_Z") {
        return Ok(None);
    }
    let candidates = builtins::starting_with(&format!("_Z{}{base}", base.len()))?;
    let fitting = candidates
        .into_iter()
        .filter_map(|candidate| Some((sign_changes(candidate)?, candidate)));
    Ok(fitting.min().map(|(_, name)| name.into()))
}

/// The result's type and then those of the parameters.
fn parts(function: Type) -> Vec<Type> {
    let count = ffi!(LLVMCountParamTypes(function.0)) as usize;
    let mut types = vec![Type(ffi!(LLVMGetReturnType(function.0))); 1 + count];
    ffi!(LLVMGetParamTypes(
        function.0,
        types[1..].as_mut_ptr().cast()
    ));
    types
}

/// Whether one of the [`parts`] of a builtin, counted from the last, is an opaque object.
fn is_opaque(name: &str, from_last: usize, count: usize) -> bool {
    let (_, params) = declaration(name);
    let index = count - 1 - from_last;
    match params.iter().nth_back(from_last) {
        Some(ty) => ty.starts_with("ocl_") && !ty.ends_with('*'),
        None if name == "__translate_sampler_initializer" => index == 0,
        None => name.starts_with("__") && name.contains("_pipe") && index == 1,
    }
}

fn redirect(module: &Module, function: Value, name: &str, signature: Type) -> Result<()> {
    let (given, mut wanted) = (parts(function.value_type()), parts(signature));
    ensure!(given.len() == wanted.len(), "wrong number of operands");
    let pairs = given.iter().zip(&mut wanted).rev();
    for (from_last, (&ty, wanted)) in pairs.enumerate() {
        let is_object = ty.is_ptr() && is_opaque(name, from_last, given.len());
        let is_number = ty.scalar().bits().is_some() || ty.is_vector();
        if wanted.is_ptr() && !is_object && !is_number {
            *wanted = ty;
        }
    }
    function.set_name("");
    let ty = wanted[0].function(&wanted[1..]);
    let builtin = module.declare(name, ty);
    for call in function.calls().into_iter().filter(|_| given != wanted) {
        let b = Builder::before(call);
        let arguments = call.arguments().into_iter().zip(&wanted[1..]);
        let arguments = arguments.map(|(argument, &ty)| convert(&b, argument, ty));
        let result = b.call_pointer(ty, builtin, &arguments.collect::<Result<Vec<_>>>()?);
        call.replace(convert(&b, result, given[0])?);
    }
    function.replace_uses(builtin);
    function.erase_function();
    Ok(())
}

fn convert(b: &Builder, value: Value, to: Type) -> Result<Value> {
    let from = value.ty();
    let shape = |ty: Type| (ty.scalar().bits()).map(|_| ty.is_vector().then(|| ty.length()));
    Ok(if from == to {
        value
    } else if from.is_ptr() && to.is_ptr() {
        // An object need not be an address, so it must not be converted like one.
        let bits = b.cast(Opcode::LLVMPtrToInt, value, Type::int(64));
        b.cast(Opcode::LLVMIntToPtr, bits, to)
    } else if shape(from).is_some() && shape(from) == shape(to) {
        b.resize(value, to)
    } else if from == to.scalar() {
        // The texels of depth images have one component.
        b.splat(value, to.length())
    } else if from.scalar() == to {
        b.extract(value, 0)
    } else {
        bail!("an operand or the result has the wrong type")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outlines(name: &str) -> Vec<String> {
        let params = declaration(name).1;
        params.iter().map(|ty| outline(ty).concat()).collect()
    }

    #[test]
    fn outlines_keep_only_what_spirv_knows() {
        assert_eq!(
            outlines("_Z1fPU3AS4VU7_Atomicj12memory_order"),
            outlines("_Z1fPKii")
        );
        for other in ["_Z1fPU3AS1i", "_Z1fi", "_Z1fPl", "_Z1fPDv2_i", "_Z1fPii"] {
            assert_ne!(outlines("_Z1fPi"), outlines(other), "{other}");
        }
    }
}
