//! Writes the constants of this crate from `versions.toml`.

mod schema;

use std::{env, fs, path::Path};

use schema::Versions;

fn main() {
    let source = "../../versions.toml";
    println!("cargo::rerun-if-changed={source}");
    let text = fs::read_to_string(source).map_err(|error| format!("versions.toml: {error}"));
    let Versions {
        project,
        opencl_api,
        opencl_build,
        hip_api,
        hip_sonames,
        rocm,
        rocm_device_libraries,
        llvm,
        oldest_translator,
    } = match text.and_then(|text| Versions::parse(&text)) {
        Ok(versions) => versions,
        Err(problem) => return println!("cargo::error={problem}"),
    };
    let [project, rocm, libraries] = [project, rocm, rocm_device_libraries]
        .map(|[major, minor, patch]| format!("{major}.{minor}.{patch}"));
    let constants = format!(
        "/// The release of clr-rs.\npub const PROJECT: &str = \"{project}\";\n\
         /// The OpenCL API level: major, minor.\npub const OPENCL_API: [u32; 2] = {opencl_api:?};\n\
         /// The OpenCL driver's build number.\npub const OPENCL_BUILD: u32 = {opencl_build};\n\
         /// The HIP API level: major, minor, patch.\npub const HIP_API: [u32; 3] = {hip_api:?};\n\
         /// The sonames of libamdhip64, oldest first.\npub const HIP_SONAMES: &[u32] = &{hip_sonames:?};\n\
         /// The release of ROCm that runs on the emulated GPU.\npub const ROCM: &str = \"{rocm}\";\n\
         /// That of its device libraries.\npub const ROCM_DEVICE_LIBRARIES: &str = \"{libraries}\";\n\
         /// The major version of LLVM, clang and lld.\npub const LLVM: u32 = {llvm};\n\
         /// The oldest release of llvm-spirv that is used.\npub const OLDEST_TRANSLATOR: u32 = {oldest_translator};\n",
    );
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&out).join("versions.rs"), constants).expect("OUT_DIR is writable");
}
