//! Line tables.

use super::{Builder, Module, Value, borrowed, context};
use llvm_sys::core::*;
use llvm_sys::debuginfo::*;
use llvm_sys::prelude::*;
use std::collections::HashSet;
use std::ffi::{c_char, c_uint};
use std::ptr::null_mut;

/// A place in the source.
pub struct Line {
    pub function: String,
    pub file: String,
    pub number: u32,
    /// The whole file, if the program holds it.
    pub source: &'static [u8],
}

/// An instruction's location, and those of the calls that it was inlined through.
fn locations(instruction: Value) -> impl Iterator<Item = LLVMMetadataRef> {
    let present = |location: LLVMMetadataRef| (!location.is_null()).then_some(location);
    let own = present(ffi!(LLVMInstructionGetDebugLoc(instruction.0)));
    std::iter::successors(own, move |&at| {
        present(ffi!(LLVMDILocationGetInlinedAt(at)))
    })
}

/// One of a scope's fields: the second is the scope around it, and the third a function's name.
fn field(scope: LLVMMetadataRef, index: usize) -> Option<Value> {
    Value::present(
        Value(ffi!(LLVMMetadataAsValue(context(), scope)))
            .operand(index)
            .0,
    )
}

/// The description of the function that a location is in.
fn function_of(location: LLVMMetadataRef) -> Option<LLVMMetadataRef> {
    let mut scope = ffi!(LLVMDILocationGetScope(location));
    let kind = |scope| ffi!(LLVMGetMetadataKind(scope));
    while !matches!(kind(scope), LLVMMetadataKind::LLVMDISubprogramMetadataKind) {
        scope = ffi!(LLVMValueAsMetadata(field(scope, 1)?.0));
    }
    Some(scope)
}

/// The same for the function that an instruction has been inlined into, or else its own.
fn subprogram(instruction: Value) -> Option<LLVMMetadataRef> {
    function_of(locations(instruction).last()?)
}

impl Value {
    /// Where an instruction comes from, the innermost place first.
    pub fn lines(self) -> impl Iterator<Item = Line> {
        type Get = unsafe extern "C" fn(LLVMMetadataRef, *mut c_uint) -> *const c_char;
        locations(self).filter_map(|location| {
            let file = ffi!(LLVMDIScopeGetFile(LLVMDILocationGetScope(location)));
            let text = |get: Get| {
                borrowed(|length| {
                    let mut short = 0;
                    let text = ffi!(get(file, &mut short));
                    *length = short as usize;
                    text
                })
            };
            let number = ffi!(LLVMDILocationGetLine(location));
            let name = field(function_of(location)?, 2);
            (number != 0 && !file.is_null()).then(|| Line {
                function: name.map(Value::as_metadata_string).unwrap_or_default(),
                file: String::from_utf8_lossy(text(LLVMDIFileGetFilename)).into(),
                number,
                source: text(LLVMDIFileGetSource),
            })
        })
    }
}

impl Builder {
    /// Gives what it emits from now on the location of an instruction, or none.
    pub fn locate(&self, like: Option<Value>) {
        let location = like.and_then(|instruction| locations(instruction).next());
        ffi!(LLVMSetCurrentDebugLocation2(
            self.0,
            location.unwrap_or(null_mut())
        ));
    }
}

impl Module {
    pub fn has_lines(&self) -> bool {
        ffi!(LLVMGetModuleDebugMetadataVersion(self.0)) != 0
    }

    /// Lets each function of the compiler's making pass for the one whose code it has taken in, and
    /// removes the locations that are then out of place.
    pub fn settle_lines(&self) {
        if !self.has_lines() {
            return;
        }
        // Later versions would hold the source of OpenCL programs, in a form that binutils refuses.
        self.set_flag("Dwarf Version", 4);
        let described = |function: &Value| ffi!(LLVMGetSubprogram(function.0));
        let functions = self.definitions();
        let mut taken: HashSet<_> = functions.iter().map(described).collect();
        for function in functions {
            let instructions = function.instructions();
            let mut inner = instructions.iter().copied().filter_map(subprogram);
            if described(&function).is_null()
                && let Some(free) = inner.find(|&it| taken.insert(it))
            {
                ffi!(LLVMSetSubprogram(function.0, free));
            }
            let own = described(&function);
            for instruction in instructions {
                // Loops have locations of their own, and are not optimised any further.
                instruction.remove_metadata("llvm.loop");
                if subprogram(instruction) == Some(own) {
                    continue;
                }
                // A call must have a location, if only line 0.
                let location = match instruction.callee().is_some() && !own.is_null() {
                    true => ffi!(LLVMDIBuilderCreateDebugLocation(
                        context(),
                        0,
                        0,
                        own,
                        null_mut()
                    )),
                    false => null_mut(),
                };
                ffi!(LLVMInstructionSetDebugLoc(instruction.0, location));
            }
        }
    }
}
