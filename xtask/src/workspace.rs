//! Where the checkout and its build outputs are.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use duct::Expression;

use crate::crates;

/// Where packaged binaries say that their source is: an unpacked source tarball.
const SOURCE_FOLDER: &str = "/usr/src/clr-rs";

#[derive(Clone)]
pub struct Workspace {
    pub root: PathBuf,
    pub target: PathBuf,
    /// Cargo's profile. Tasks share `release`, so nothing is compiled twice.
    pub profile: &'static str,
    /// Variables for cargo.
    settings: Vec<(&'static str, String)>,
}

impl Workspace {
    pub fn locate() -> Result<Self> {
        // The run-time value comes first, since it is still right after the checkout has moved.
        let xtask = variable("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into());
        let root = Path::new(&xtask).parent().context("xtask has no parent")?;
        let target = match variable("CARGO_TARGET_DIR") {
            Some(target) => std::path::absolute(target)?,
            None => root.join("target"),
        };
        Ok(Self {
            root: root.to_owned(),
            target,
            profile: "release",
            settings: Vec::new(),
        })
    }

    /// The same checkout, built as packages need it: with line tables, and no path of this machine.
    pub fn packaged(&self) -> Result<Self> {
        let mut flags: Vec<_> = match env::var("CARGO_ENCODED_RUSTFLAGS") {
            Ok(flags) => flags.split_terminator('\x1f').map(str::to_owned).collect(),
            Err(_) => (env::var("RUSTFLAGS").unwrap_or_default().split_whitespace())
                .map(str::to_owned)
                .collect(),
        };
        let mut remap = |from: &Path, to| {
            let from = from.display();
            flags.push(format!("--remap-path-prefix={from}={SOURCE_FOLDER}{to}"));
        };
        // The last one that matches counts.
        remap(&self.root, "");
        remap(&self.target, "/target");
        for store in crates::stores(self)? {
            remap(&store, "/vendor");
        }
        let mut settings = vec![("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))];
        // Debian and Fedora both have clang's headers here, but LLVM itself in different places.
        let resources = format!("/usr/lib/clang/{}", rocclr_version::LLVM);
        let named = ["CLR_CLANG_RESOURCE_DIR", "CLR_CLANG_LIBDIR"];
        if named.map(variable) == [None, None] && Path::new(&resources).join("include").is_dir() {
            settings.push((named[0], resources));
        }
        Ok(Self {
            profile: "packaged",
            settings,
            ..self.clone()
        })
    }

    /// The install tree.
    pub fn stage(&self) -> PathBuf {
        self.target.join("stage")
    }

    /// The finished packages.
    pub fn dist(&self) -> PathBuf {
        self.target.join("dist")
    }

    /// A place for xtask's own intermediate files.
    pub fn scratch(&self, name: &str) -> PathBuf {
        self.target.join("xtask").join(name)
    }

    /// A file that [`Self::cargo`] has built.
    pub fn artifact(&self, name: &str) -> PathBuf {
        self.target.join(self.profile).join(name)
    }

    /// A cargo command that compiles.
    pub fn cargo<A: Into<OsString>>(
        &self,
        command: &str,
        arguments: impl IntoIterator<Item = A>,
    ) -> Expression {
        let start = [command, "--profile", self.profile].map(OsString::from);
        let arguments = arguments.into_iter().map(Into::into);
        let cargo = self.plain_cargo(start.into_iter().chain(arguments));
        let settings = self.settings.iter();
        settings.fold(cargo, |cargo, (name, value)| cargo.env(name, value))
    }

    pub fn plain_cargo<A: Into<OsString>>(
        &self,
        arguments: impl IntoIterator<Item = A>,
    ) -> Expression {
        duct::cmd(variable("CARGO").unwrap_or("cargo".into()), arguments)
            .dir(&self.root)
            .env("CARGO_TARGET_DIR", &self.target)
    }
}

/// An environment variable, unless it is unset or empty.
pub fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

pub fn c_compiler() -> OsString {
    variable("CC").unwrap_or("cc".into())
}
