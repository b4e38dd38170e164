//! Device code that CMake's HIP language has no setting for: modules, and code that spans sources.

use super::parser::Command;
use super::{Translator, WORDS};

const COMPILE: &[u8] = b"$<$<COMPILE_LANGUAGE:HIP>:-fgpu-rdc>)";
const LINK: &[u8] = b"$<$<LINK_LANGUAGE:HIP>:-fgpu-rdc>)";

impl Translator<'_> {
    /// The first argument that is a word of this kind.
    fn find(&self, command: &Command, kind: &str) -> Option<usize> {
        let is_wanted = |it| WORDS.get(self.value(it)).is_some_and(|it| it.kind == kind);
        command.arguments.iter().position(is_wanted)
    }

    /// Replaces nvcc in a custom command that makes a module, and returns its place.
    pub(super) fn module_compiler(&mut self, command: &Command) -> Option<usize> {
        let flag = self.find(command, "module")?;
        let before = &command.arguments[..flag];
        let index = 1 + before.iter().rposition(|it| self.value(it) == b"COMMAND")?;
        let compiler = before.get(index)?;
        (self.value(compiler) == b"${CMAKE_CUDA_COMPILER}").then(|| {
            let text = "${CMAKE_HIP_COMPILER} -x hip -c";
            self.result.replace(compiler.clone(), text);
            index
        })
    }

    /// Adds the flags of separable compilation where a command turns it on, and returns the setting's place.
    pub(super) fn link_device_code(&mut self, command: &Command) -> Option<usize> {
        let (index, arguments) = (self.find(command, "separable")?, &command.arguments);
        let value = self.value(arguments.get(index + 1)?).to_ascii_uppercase();
        if !matches!(&value[..], b"ON" | b"TRUE" | b"YES" | b"1") {
            return None;
        }
        let first = match &self.name(command)[..] {
            b"set" if index == 0 => {
                self.add_after(command, &[b"add_compile_options(", COMPILE]);
                self.add_after(command, &[b"add_link_options(", LINK]);
                index
            }
            b"set_target_properties" => 0,
            b"set_property" if self.value(&arguments[0]) == b"TARGET" => 1,
            _ => return None,
        };
        for target in &arguments[first..index] {
            if matches!(self.value(target), b"PROPERTIES" | b"PROPERTY" | b"APPEND") {
                break;
            }
            let target = &self.text[target.clone()];
            self.add_after(
                command,
                &[b"target_compile_options(", target, b" PRIVATE ", COMPILE],
            );
            // A static library's device code is joined by whatever links it.
            self.add_after(
                command,
                &[b"target_link_options(", target, b" PUBLIC ", LINK],
            );
        }
        // The new name means nothing to CMake, and keeps a second run from adding the flags again.
        let renamed = WORDS[self.value(&arguments[index])].hip?;
        self.result.replace(self.inside(&arguments[index]), renamed);
        Some(index)
    }
}
