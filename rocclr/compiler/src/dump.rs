//! Writes intermediate code to the folder in `CLR_DUMP_DIR`, for people who tune kernels.

use std::path::Path;

/// Writes `NAME.EXTENSION`. `contents` is called only if dumps are on.
pub fn write<T: AsRef<[u8]>>(name: &str, extension: &str, contents: impl FnOnce() -> T) {
    if let Some(folder) = std::env::var_os("CLR_DUMP_DIR") {
        let name: String = name.chars().take(200).collect();
        // A dump that cannot be written is no reason to fail the build.
        let _ = std::fs::create_dir_all(&folder);
        let _ = std::fs::write(
            Path::new(&folder).join(format!("{name}.{extension}")),
            contents(),
        );
    }
}
