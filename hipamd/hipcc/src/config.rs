//! `hipconfig`, which tells build scripts about the installation. It is a link to hipcc.

use crate::toolchain::{self, CLANG_NAMES};
use anyhow::{Result, bail};
use std::path::Path;

const USAGE: &str = "\
Usage: hipconfig [options]

Prints facts about this installation of HIP, each without a line break.

  -p, --path          The prefix; also -R, --rocmpath
  -v, --version       The version of the HIP API
  -P, --platform      amd, which names the interface on every device
  -c, --compiler      clang
  -r, --runtime       rocclr
  -l, --hipclangpath  The folder of the clang++ that compiles HIP
  -C, --cpp_config    The flags that let any compiler include the HIP headers
  -f, --full          All of these, as without options
  -n, --newline       End with a line break
";

const FACTS: [&str; 7] = [
    "version",
    "path",
    "platform",
    "compiler",
    "runtime",
    "cpp_config",
    "hipclangpath",
];

/// In AMD's form, MAJOR.MINOR.PATCH-HASH. The hash stands for the release of clr-rs.
pub fn version() -> String {
    let [major, minor, patch] = rocclr_version::HIP_API;
    let hash = blake3::hash(rocclr_version::PROJECT.as_bytes()).to_hex();
    format!("{major}.{minor}.{patch}-{}", &hash[..9])
}

pub fn run(arguments: &[String]) -> Result<()> {
    let is_newline = |argument: &&String| matches!(argument.as_str(), "-n" | "--newline");
    let (newlines, questions): (Vec<_>, Vec<_>) = arguments.iter().partition(is_newline);
    let answers = match questions.is_empty() {
        true => answer("--full")?,
        false => questions
            .iter()
            .map(|option| answer(option))
            .collect::<Result<_>>()?,
    };
    print!("{answers}{}", if newlines.is_empty() { "" } else { "\n" });
    Ok(())
}

fn answer(option: &str) -> Result<String> {
    let text = |path: &Path| path.display().to_string();
    Ok(match option {
        "-p" | "--path" | "-R" | "--rocmpath" => text(&toolchain::prefix()?),
        "-v" | "--version" => version(),
        "-P" | "--platform" => "amd".into(),
        "-c" | "--compiler" => "clang".into(),
        "-r" | "--runtime" => "rocclr".into(),
        "-l" | "--hipclangpath" => text(&toolchain::prefix()?.join(CLANG_NAMES)),
        "-C" | "--cpp_config" => {
            format!(
                " -D__HIP_PLATFORM_AMD__=1 -I{}",
                text(&toolchain::prefix()?.join("include"))
            )
        }
        "-f" | "--full" | "--check" => {
            let line = |fact| {
                let value = answer(&format!("--{fact}")).unwrap_or_else(|error| error.to_string());
                format!("{fact:13} {}\n", value.trim_start())
            };
            FACTS.map(line).concat()
        }
        "-h" | "--help" => USAGE.into(),
        _ => bail!("unknown option {option}; see hipconfig --help"),
    })
}
