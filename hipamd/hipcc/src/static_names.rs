//! Mends the names of static variables in relocatable device code.
//!
//! Clang adds `.static.HASH` to a static device variable's name once it has seen the host use it.
//! Functions that it emitted before that go on using the old name, which nothing defines.

use crate::relocatable::bitcode_command;
use crate::toolchain::{self, Toolchain};
use anyhow::{Result, ensure};
use std::collections::HashMap;
use std::fs;
use std::path::Path;

const MARK: &str = ".static.";

pub fn mend(toolchain: &Toolchain, bitcode: &mut Vec<u8>, folder: &Path) -> Result<()> {
    // Bitcode keeps names as plain text.
    if !bitcode
        .windows(MARK.len())
        .any(|part| part == MARK.as_bytes())
    {
        return Ok(());
    }
    let convert = |step, from, contents: &[u8], to| {
        fs::write(folder.join(from), contents)?;
        let mut command = bitcode_command(toolchain, folder);
        let converted = toolchain::run(command.args([step, from, "-o", to]))?;
        ensure!(converted, "cannot rename the static device variables");
        Ok(fs::read(folder.join(to))?)
    };
    let text = String::from_utf8(convert("-S", "static.bc", bitcode, "static.ll")?)?;
    *bitcode = convert("-c", "mended.ll", rename(&text).as_bytes(), "mended.bc")?;
    Ok(())
}

/// The global that a line of LLVM's text declares or defines.
fn subject(line: &str) -> Option<&str> {
    Some(line.strip_prefix('@')?.split_once(" = ")?.0)
}

fn rename(module: &str) -> String {
    let new_names: HashMap<_, _> = (module.lines().filter_map(subject))
        .filter_map(|name| Some((name.split_once(MARK)?.0, name)))
        .collect();
    let is_old = |line: &&str| subject(line).is_some_and(|name| new_names.contains_key(name));
    let is_in_name = |it: char| it.is_ascii_alphanumeric() || "_.$".contains(it);
    let mut mended = String::new();
    for line in module.split_inclusive('\n').filter(|line| !is_old(line)) {
        let mut quotes = 0;
        for (index, piece) in line.split('@').enumerate() {
            let (name, rest) = piece.split_at(piece.find(|it| !is_in_name(it)).unwrap_or(0));
            let new_name = new_names.get(name).filter(|_| index > 0 && quotes % 2 == 0);
            mended.extend([
                if index > 0 { "@" } else { "" },
                new_name.unwrap_or(&name),
                rest,
            ]);
            quotes += piece.matches('"').count();
        }
    }
    mended
}

#[cfg(test)]
mod tests {
    use super::rename;

    #[test]
    fn only_the_old_name_changes() {
        let kept = "@v.static.1f = global i32 3\n@text = constant c\"@v \"\n";
        assert_eq!(
            rename(&format!(
                "@v = external global i32\n{kept}  call @f(ptr @v, ptr @vv)\n"
            )),
            format!("{kept}  call @f(ptr @v.static.1f, ptr @vv)\n")
        );
    }
}
