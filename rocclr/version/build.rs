//! Writes the constants of this crate from `versions.toml`.

use std::{env, fs, path::Path};

fn main() {
    let source = "../../versions.toml";
    println!("cargo::rerun-if-changed={source}");
    let text = fs::read_to_string(source).expect("versions.toml is readable");
    let table: toml::Table = text.parse().expect("versions.toml is valid TOML");
    let get = |section: &str, key: &str| {
        let value = table.get(section).and_then(|section| section.get(key));
        value.unwrap_or_else(|| panic!("versions.toml lacks {section}.{key}"))
    };
    let number = |value: &toml::Value| value.as_integer().expect("a version is a whole number");
    let dotted = |section, key| {
        let text = get(section, key).as_str();
        text.unwrap_or_else(|| panic!("{section}.{key} in versions.toml must be a string"))
    };
    let parts = |section, key| dotted(section, key).replace('.', ", ");
    let sonames = get("hip", "sonames")
        .as_array()
        .expect("hip.sonames is a list");
    let constants = format!(
        "/// The release of clr-rs.\npub const PROJECT: &str = {:?};\n\
         /// The OpenCL API level: major, minor.\npub const OPENCL_API: [u32; 2] = [{}];\n\
         /// The OpenCL driver's build number.\npub const OPENCL_BUILD: u32 = {};\n\
         /// The HIP API level: major, minor, patch.\npub const HIP_API: [u32; 3] = [{}];\n\
         /// The sonames of libamdhip64, oldest first.\npub const HIP_SONAMES: &[u32] = &{:?};\n\
         /// The release of ROCm that runs on the emulated GPU.\npub const ROCM: &str = {:?};\n\
         /// That of its device libraries.\npub const ROCM_DEVICE_LIBRARIES: &str = {:?};\n\
         /// The major version of LLVM, clang and lld.\npub const LLVM: u32 = {};\n\
         /// The oldest release of llvm-spirv that is used.\npub const OLDEST_TRANSLATOR: u32 = {};\n",
        dotted("project", "version"),
        parts("opencl", "api"),
        number(get("opencl", "build")),
        parts("hip", "api"),
        sonames.iter().map(number).collect::<Vec<_>>(),
        dotted("rocm", "tested"),
        dotted("rocm", "device-libraries"),
        number(get("llvm", "major")),
        number(get("llvm", "oldest-translator")),
    );
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&out).join("versions.rs"), constants).expect("OUT_DIR is writable");
}
