//! Maps the install tree onto a system's folders.

use std::os::unix::ffi::OsStringExt;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};

use crate::components::Components;
use crate::packages::Description;
use crate::stage::hip::OWN_PREFIX_ONLY;
use crate::stage::{ICD_FILE, OPENCL_DRIVER};
use crate::tree::{self, Entry, Tree};
use crate::workspace::Workspace;

pub const EXAMPLES: &str = "share/doc/clr-rs/examples";
pub const LICENCES: &str = "share/licenses/clr-rs";
/// The file in [`LICENCES`] with those of other projects.
pub const NOTICES: &str = "THIRD-PARTY";

/// CMake 3.25 looks for this package only in `lib`, wherever the libraries are.
const LANGUAGE_PACKAGE: &str = "lib/cmake/hip-lang";

pub struct Layout {
    prefix: PathBuf,
    libdir: PathBuf,
}

impl Layout {
    /// `libdir` is absolute, or relative to `prefix`.
    pub fn new(prefix: &Path, libdir: &Path) -> Result<Self> {
        let plain = |path: &Path| path.components().all(|part| part != Component::ParentDir);
        ensure!(
            prefix.is_absolute() && plain(prefix),
            "--prefix takes an absolute path without `..`"
        );
        let libdir = prefix.join(libdir);
        let depth = libdir
            .strip_prefix(prefix)
            .map(|below| below.iter().count());
        ensure!(
            matches!(depth, Ok(1 | 2)) && plain(&libdir),
            "--libdir must be one or two folders below the prefix, \
             or the libraries cannot find the compiler"
        );
        let prefix = prefix.to_owned();
        Ok(Self { prefix, libdir })
    }

    /// Where a path of the install tree goes below the system's root, unless it is left out.
    pub fn path(&self, staged: &Path) -> Option<PathBuf> {
        let shared_prefix = self.prefix == Path::new("/usr");
        if shared_prefix && OWN_PREFIX_ONLY.map(Path::new).contains(&staged) {
            return None;
        }
        let path = match staged.strip_prefix("lib") {
            Ok(library) if !staged.starts_with(LANGUAGE_PACKAGE) => self.libdir.join(library),
            _ if staged.starts_with("etc") && shared_prefix => staged.to_owned(),
            _ => self.prefix.join(staged),
        };
        Some(path.strip_prefix("/").unwrap_or(&path).to_owned())
    }

    /// Files of the install tree, by their path below the system's root.
    pub fn place(&self, staged: Tree) -> Tree {
        let mut placed = Tree::default();
        for (path, mut entry) in staged {
            if path == Path::new(ICD_FILE) {
                let driver = self.libdir.join(OPENCL_DRIVER).into_os_string();
                entry = Entry::Data([driver.into_vec(), b"\n".into()].concat());
            } else if path.starts_with("lib/pkgconfig") {
                // pkg-config leaves out the system's folders only if they are spelt plainly.
                let text = String::from_utf8_lossy(entry.bytes())
                    .replace("${pcfiledir}/../..", &self.prefix.to_string_lossy())
                    .replace("${pcfiledir}/..", &self.libdir.to_string_lossy());
                entry = Entry::text(&text);
            } else if path.starts_with(LANGUAGE_PACKAGE) {
                let libdir = self.libdir.strip_prefix(&self.prefix);
                let libdir = libdir.unwrap_or(&self.libdir).display();
                let text = String::from_utf8_lossy(entry.bytes())
                    .replace("/../lib/", &format!("/../{libdir}/"));
                entry = Entry::text(&text);
            }
            if let Some(path) = self.path(&path) {
                placed.add(path, entry);
            }
        }
        placed
    }
}

/// What is installed: the install tree, the licences and the examples.
pub fn files(workspace: &Workspace, description: &Description) -> Result<Tree> {
    let source = |path: &Path| tree::contents(&workspace.root.join(path)).map(Entry::Data);
    let mut files = Tree::read(&workspace.stage())?;
    let components = Components::survey(workspace, description)?;
    let licences = Path::new(LICENCES);
    files.add(licences.join("LICENSE"), source("LICENSE".as_ref())?);
    files.add(licences.join(NOTICES), Entry::text(&components.notices()));
    for package in &description.packages {
        for (example, name) in package.examples() {
            files.add(Path::new(EXAMPLES).join(name), source(example.as_ref())?);
        }
    }
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn placed(prefix: &str, libdir: &str) -> Result<Vec<(PathBuf, Entry)>> {
        let mut staged = Tree::default();
        for path in [ICD_FILE, "lib/a.so", "libexec/b"] {
            staged.add(path, Entry::Data(Vec::new()));
        }
        let layout = Layout::new(prefix.as_ref(), libdir.as_ref())?;
        Ok(layout.place(staged).into_iter().collect())
    }

    #[test]
    fn under_usr_the_icd_file_goes_to_etc_and_names_the_driver() {
        let (paths, entries): (Vec<_>, Vec<_>) =
            placed("/usr", "lib/arch").unwrap().into_iter().unzip();
        assert_eq!(
            paths,
            [ICD_FILE, "usr/lib/arch/a.so", "usr/libexec/b"].map(PathBuf::from)
        );
        assert_eq!(
            entries[0],
            Entry::Data(b"/usr/lib/arch/libamdocl64.so\n".into())
        );
    }

    #[test]
    fn the_pkg_config_file_names_the_installed_folders() {
        let mut staged = Tree::default();
        staged.add(
            "lib/pkgconfig/hip.pc",
            Entry::text(include_str!("../../hipamd/lib/pkgconfig/hip.pc")),
        );
        let layout = Layout::new("/usr".as_ref(), "lib/arch".as_ref()).unwrap();
        let (_, placed) = layout.place(staged).into_iter().next().unwrap();
        assert!(
            placed
                .bytes()
                .starts_with(b"prefix=/usr\nlibdir=/usr/lib/arch\n")
        );
    }

    #[test]
    fn the_language_package_stays_in_lib_and_finds_the_others() {
        let config = include_str!("../../hipamd/lib/cmake/hip-lang/hip-lang-config.cmake");
        let mut staged = Tree::default();
        staged.add("lib/cmake/hip-lang/config", Entry::text(config));
        staged.add("llvm", Entry::Link("libexec".into()));
        let layout = Layout::new("/usr".as_ref(), "lib/arch".as_ref()).unwrap();
        let placed: Vec<_> = layout.place(staged).into_iter().collect();
        let [(path, config)] = &placed[..] else {
            panic!("{placed:?}");
        };
        assert_eq!(path, Path::new("usr/lib/cmake/hip-lang/config"));
        assert!(String::from_utf8_lossy(config.bytes()).contains("/../../../lib/arch/cmake/hip/"));
    }

    #[test]
    fn any_other_prefix_holds_everything() {
        let placed = placed("/opt/clr", "/opt/clr/lib64").unwrap();
        assert!(placed.iter().all(|(path, _)| path.starts_with("opt/clr")));
    }

    #[test]
    fn folders_that_cannot_work_are_refused() {
        for (prefix, libdir) in [
            ("usr", "lib"),
            ("/usr", "/lib"),
            ("/usr", "a/b/c"),
            ("/usr", "../lib"),
        ] {
            assert!(placed(prefix, libdir).is_err(), "{prefix} {libdir}");
        }
    }
}
