//! Writes intermediate code to the folder in `CLR_DUMP_DIR`, for people who tune kernels.

use std::path::Path;

const VARIABLE: &str = "CLR_DUMP_DIR";

pub fn is_on() -> bool {
    std::env::var_os(VARIABLE).is_some()
}

/// Writes `NAME.EXTENSION`. `contents` is called only if dumps are on.
pub fn write<T: AsRef<[u8]>>(name: &str, extension: &str, contents: impl FnOnce() -> T) {
    if let Some(folder) = std::env::var_os(VARIABLE) {
        let name: String = name.chars().take(200).collect();
        // A dump that cannot be written is no reason to fail the build.
        let _ = std::fs::create_dir_all(&folder);
        let _ = std::fs::write(
            Path::new(&folder).join(format!("{name}.{extension}")),
            contents(),
        );
    }
}
