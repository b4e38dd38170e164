//! Signs with a key of GnuPG.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use duct::Expression;
use tempfile::TempDir;

use crate::{host, process};

pub struct Signer {
    key: String,
    /// GnuPG's folder, unless it is the user's.
    home: Option<TempDir>,
}

impl Signer {
    /// Fails unless GnuPG has the secret part of `key`.
    pub fn new(key: &str) -> Result<Self> {
        host::provide(&[("gpg".into(), "gpg".into())].into(), false)?;
        let list = duct::cmd!("gpg", "--list-secret-keys", "--", key);
        process::quietly(&format!("find the secret key `{key}`"), &list)?;
        let key = key.into();
        Ok(Self { key, home: None })
    }

    /// With a new key that is gone when this is dropped.
    pub fn throw_away() -> Result<Self> {
        let signer = Self {
            key: "test@clr-rs.invalid".into(),
            home: Some(TempDir::with_prefix("clr-gpg-")?),
        };
        let options = ["--batch", "--passphrase=", "--quick-generate-key"];
        let arguments = options.into_iter().chain([&*signer.key, "rsa3072", "sign"]);
        signer.run("make a key", duct::cmd("gpg", arguments))?;
        Ok(signer)
    }

    pub fn export(&self, to: &Path) -> Result<()> {
        let gpg = duct::cmd!("gpg", "--armor", "--output", to, "--export", &self.key);
        self.run("export the public key", gpg)
    }

    /// Writes the signature of `file`.
    pub fn detach(&self, file: &Path, to: &Path) -> Result<()> {
        self.sign("--detach-sign", file, to)
    }

    /// Writes `file` with its signature.
    pub fn inline(&self, file: &Path, to: &Path) -> Result<()> {
        self.sign("--clearsign", file, to)
    }

    pub fn sign_rpms(&self, rpms: &[PathBuf]) -> Result<()> {
        // rpm wants a path, and Debian's expects gpg2.
        let gpg = process::read("find gpg", &duct::cmd!("sh", "-c", "command -v gpg"))?;
        let options = [
            "--addsign".into(),
            format!("--define=__gpg {gpg}"),
            format!("--define=_gpg_name {}", self.key),
        ];
        let arguments = options.map(OsString::from).into_iter();
        let arguments = arguments.chain(rpms.iter().map(OsString::from));
        self.run("sign the rpms", duct::cmd("rpmsign", arguments))
    }

    fn sign(&self, manner: &str, file: &Path, to: &Path) -> Result<()> {
        let key = format!("--local-user={}", self.key);
        let gpg = duct::cmd!("gpg", key, "--armor", "--output", to, manner, file);
        let signed = self.run("sign", gpg);
        signed.with_context(|| file.display().to_string())
    }

    fn run(&self, action: &str, command: Expression) -> Result<()> {
        match &self.home {
            Some(home) => process::quietly(action, &command.env("GNUPGHOME", home.path())),
            None => process::quietly(action, &command),
        }
    }
}

impl Drop for Signer {
    fn drop(&mut self) {
        if self.home.is_some() {
            let _ = self.run(
                "stop the agent",
                duct::cmd!("gpgconf", "--kill", "gpg-agent"),
            );
        }
    }
}
