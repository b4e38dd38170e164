//! Checks the emulator with AMD's own runtimes, and then our HIP runtime against AMD's.

mod driver;
mod hip;

/// A path as text, for a compiler's flags.
fn text(path: std::path::PathBuf) -> String {
    path.into_os_string()
        .into_string()
        .expect("the path is UTF-8")
}
