//! Runs programs, with errors that say what was being done.

use anyhow::{Context, Result, ensure};
use duct::Expression;

/// Runs `command`, whose own output explains a failure. `action` completes "could not ...".
pub fn run(action: &str, command: &Expression) -> Result<()> {
    let output = command.unchecked().run();
    let status = output
        .with_context(|| format!("could not {action}: {command:?} did not start"))?
        .status;
    ensure!(status.success(), "could not {action} ({status})");
    Ok(())
}

/// Like [`run`], and returns the standard output without its last newline.
pub fn read(action: &str, command: &Expression) -> Result<String> {
    command
        .read()
        .with_context(|| format!("could not {action}"))
}

/// Like [`run`], for a talkative command: what it prints is shown only if it fails.
pub fn quietly(action: &str, command: &Expression) -> Result<()> {
    let captured = command.stderr_to_stdout().stdout_capture().unchecked();
    let output = captured
        .run()
        .with_context(|| format!("could not {action}: {command:?} did not start"))?;
    let (status, text) = (output.status, String::from_utf8_lossy(&output.stdout));
    ensure!(status.success(), "could not {action} ({status}):\n{text}");
    Ok(())
}
