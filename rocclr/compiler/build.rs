//! Compiles the C++ bridge, links clang and lld, and records where LLVM is installed.

use std::process::Command;

fn main() {
    let config = std::env::var(format!("DEP_LLVM_{}_CONFIG_PATH", rocclr_version::LLVM))
        .expect("llvm-sys is that of llvm.major; see `cargo xtask version check`");
    let ask = |flag| {
        let output = Command::new(&config)
            .arg(flag)
            .output()
            .expect("llvm-config runs");
        String::from_utf8(output.stdout)
            .expect("llvm-config prints text")
            .trim()
            .to_owned()
    };
    // Distributions that keep clang or lld under a prefix of their own say where.
    let setting = |name: &str, default: String| {
        println!("cargo::rerun-if-env-changed={name}");
        std::env::var(name).unwrap_or(default)
    };
    let version = ask("--version");
    let soname_version = version
        .rsplit_once('.')
        .expect("a version has three parts")
        .0;
    let clang_libdir = setting("CLR_CLANG_LIBDIR", ask("--libdir"));
    let resources = setting(
        "CLR_CLANG_RESOURCE_DIR",
        format!("{clang_libdir}/clang/{}", rocclr_version::LLVM),
    );
    let lld = setting("CLR_LLD", format!("{}/ld.lld", ask("--bindir")));
    let lld_prefix = lld.strip_suffix("/bin/ld.lld").unwrap_or("/usr");

    let sources = [
        "src/llvm/bridge.cpp",
        "src/llvm/linker.cpp",
        "src/llvm/partial.cpp",
    ];
    for source in sources {
        println!("cargo::rerun-if-changed={source}");
    }
    cc::Build::new()
        .cpp(true)
        .std("c++17")
        .opt_level(0)
        .debug(false)
        .flags([
            "-isystem",
            &ask("--includedir"),
            "-idirafter",
            &format!("{lld_prefix}/include"),
            "-fno-exceptions",
            "-fno-rtti",
        ])
        .files(sources)
        .compile("bridge");
    println!("cargo::rustc-link-search=native={clang_libdir}");
    println!("cargo::rustc-link-lib=dylib:+verbatim=libclang-cpp.so.{soname_version}");
    println!("cargo::rustc-env=CLR_CLANG_RESOURCE_DIR={resources}");
    println!("cargo::rustc-link-search=native={lld_prefix}/lib");
    // Where lld's libraries are static, they need the last two.
    for library in ["lldELF", "lldCommon", "z", "zstd"] {
        println!("cargo::rustc-link-lib={library}");
    }
}
