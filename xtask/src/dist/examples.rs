//! Tries what went into the packages.

use anyhow::Result;

use crate::workspace::{Workspace, c_compiler};
use crate::{process, stage, tree};

/// Builds an OpenCL and a HIP example and runs them on the first device, which is the best.
pub fn run(workspace: &Workspace) -> Result<()> {
    let folder = workspace.scratch("examples");
    tree::clear(&folder)?;
    let program = folder.join("example");
    let [c, hip] = ["opencl/examples/saxpy.c", "hipamd/examples/saxpy.hip"]
        .map(|path| workspace.root.join(path));
    let hipcc = workspace.stage().join("bin/hipcc");
    for (api, compile) in [
        (
            "OpenCL",
            duct::cmd!(c_compiler(), c, "-o", &program, "-lOpenCL", "-lm"),
        ),
        ("HIP", duct::cmd!(hipcc, hip, "-o", &program)),
    ] {
        println!("Running the {api} example");
        for (verb, command) in [("build", compile), ("run", duct::cmd!(&program))] {
            let command =
                stage::select(workspace, command)?.env("CLR_CACHE_DIR", folder.join("cache"));
            process::run(&format!("{verb} the {api} example"), &command)?;
        }
    }
    Ok(())
}
