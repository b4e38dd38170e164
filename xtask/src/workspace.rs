//! Where the checkout and its build outputs are.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use duct::Expression;

pub struct Workspace {
    pub root: PathBuf,
    pub target: PathBuf,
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
        self.target.join("release").join(name)
    }

    /// A cargo command. Everything uses the release profile, so nothing is compiled twice.
    pub fn cargo<A: Into<OsString>>(
        &self,
        command: &str,
        arguments: impl IntoIterator<Item = A>,
    ) -> Expression {
        let mut all = vec![OsString::from(command), "--release".into()];
        all.extend(arguments.into_iter().map(Into::into));
        duct::cmd(variable("CARGO").unwrap_or("cargo".into()), all)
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
