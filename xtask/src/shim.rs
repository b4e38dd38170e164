//! Generates the public libraries. Each exported function is one jump into librocclr.so.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::stage::OPENCL_DRIVER;
use crate::workspace::{Workspace, c_compiler};
use crate::{process, tree};

pub struct Shim {
    pub soname: String,
    /// Each list of exports, below the root of the checkout, with what librocclr.so puts before
    /// its names.
    lists: &'static [(&'static str, &'static str)],
    has_version_nodes: bool,
}

#[derive(Debug, PartialEq)]
struct Export<'a> {
    name: &'a str,
    node: Option<&'a str>,
}

const OPENCL: &[(&str, &str)] = &[("opencl/exports.txt", "clr_opencl_")];
const RTC: (&str, &str) = ("hipamd/exports/hiprtc.txt", "clr_hip_");
const RTC_6: (&str, &str) = (RTC.0, "clr_hip6_");
const HIP_6: &[(&str, &str)] = &[("hipamd/exports/hip6.txt", "clr_hip6_"), RTC_6];
const HIP_7: &[(&str, &str)] = &[
    ("hipamd/exports/hip6.txt", "clr_hip_"),
    ("hipamd/exports/hip7.txt", "clr_hip_"),
];

impl Shim {
    pub fn all() -> Vec<Self> {
        let shim = |soname, lists, has_version_nodes| Self {
            soname,
            lists,
            has_version_nodes,
        };
        let mut all = vec![shim(OPENCL_DRIVER.into(), OPENCL, true)];
        for &major in rocclr_version::HIP_SONAMES {
            let (lists, rtc) = if major == 6 {
                (HIP_6, &[RTC_6])
            } else {
                (HIP_7, &[RTC])
            };
            all.push(shim(format!("libamdhip64.so.{major}"), lists, true));
            all.push(shim(format!("libhiprtc.so.{major}"), rtc, false));
        }
        all
    }

    /// The library's contents. `core` must export each listed function.
    pub fn link(&self, workspace: &Workspace, core: &Path) -> Result<Vec<u8>> {
        let read = |(path, _): &(&str, &str)| tree::text(&workspace.root.join(path));
        let texts = self.lists.iter().map(read).collect::<Result<Vec<_>>>()?;
        let mut exports = Vec::new();
        let mut code = String::from(PROLOGUE);
        for (&(path, prefix), text) in self.lists.iter().zip(&texts) {
            for Export { name, node } in parse(text).context(path)? {
                code += &jump(name, prefix);
                let node = node.filter(|_| self.has_version_nodes);
                exports.push(Export { name, node });
            }
        }
        let folder = workspace.scratch(&self.soname);
        tree::clear(&folder)?;
        fs::write(folder.join("shim.s"), code)?;
        fs::write(folder.join("shim.map"), version_script(&exports))?;
        let link = duct::cmd!(
            c_compiler(),
            "-shared",
            "-nostdlib",
            "-Wl,-z,defs,-z,now,-z,relro,--build-id,--version-script=shim.map",
            // Programs call what `dlsym` gave them after `dlclose`, if they also link the other soname.
            "-Wl,-z,nodelete",
            "-Wl,--enable-new-dtags,-rpath,$ORIGIN",
            format!("-Wl,-soname,{}", self.soname),
            "-oshim.so",
            "shim.s",
            core,
            // Distributions expect every library to name libc, even one that calls nothing in it.
            "-Wl,--no-as-needed",
            "-lc",
        );
        process::run(&format!("link {}", self.soname), &link.dir(&folder))?;
        tree::contents(&folder.join("shim.so"))
    }
}

/// Reads one `NAME` or `NAME@@VERSION_NODE` a line; `#` starts a comment.
fn parse(list: &str) -> Result<Vec<Export<'_>>> {
    let is_word = |word: &str| {
        let allowed = |c: char| c.is_ascii_alphanumeric() || "_.".contains(c);
        !word.is_empty() && word.chars().all(allowed)
    };
    let mut exports = Vec::new();
    let mut names = BTreeSet::new();
    for (number, line) in (1..).zip(list.lines()) {
        let line = line.split('#').next().unwrap_or_default().trim();
        if line.is_empty() {
            continue;
        }
        let (name, node) = match line.split_once("@@") {
            Some((name, node)) => (name, Some(node)),
            None => (line, None),
        };
        ensure!(
            is_word(name) && node.is_none_or(is_word),
            "line {number}: `{line}` is neither NAME nor NAME@@VERSION_NODE"
        );
        ensure!(names.insert(name), "line {number}: {name} is listed twice");
        exports.push(Export { name, node });
    }
    Ok(exports)
}

const PROLOGUE: &str = ".file \"shim.s\"\n.section .note.GNU-stack, \"\", @progbits\n.text\n";

/// x86-64. A jump leaves every register and the stack alone, so one form fits all signatures.
fn jump(name: &str, prefix: &str) -> String {
    format!(
        ".globl {name}\n.type {name}, @function\n.p2align 3\n{name}:\n.cfi_startproc\n\
         jmp *{prefix}{name}@GOTPCREL(%rip)\n.cfi_endproc\n.size {name}, . - {name}\n"
    )
}

fn version_script(exports: &[Export]) -> String {
    let mut nodes = BTreeMap::<_, String>::new();
    for export in exports {
        if let Some(node) = export.node {
            *nodes.entry(node).or_default() += &format!("  {};\n", export.name);
        }
    }
    if nodes.is_empty() {
        return "{ global: *; };\n".into();
    }
    let node = |(node, names)| format!("{node} {{\nglobal:\n{names}}};\n");
    nodes.into_iter().map(node).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_grouped_by_version_node() {
        let exports = parse("# memory\nb@@v_1.0\n\nplain # why\nc@@v_2\na@@v_1.0\n").unwrap();
        assert_eq!(exports.len(), 4);
        assert_eq!(
            version_script(&exports),
            "v_1.0 {\nglobal:\n  b;\n  a;\n};\nv_2 {\nglobal:\n  c;\n};\n"
        );
    }

    #[test]
    fn a_bad_line_is_named() {
        for list in ["a\nb@v", "a\nb@@", "a\nb c", "a\na@@v"] {
            let error = parse(list).unwrap_err().to_string();
            assert!(error.starts_with("line 2:"), "{error}");
        }
    }
}
