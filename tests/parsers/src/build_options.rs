//! The options of OpenCL's compiler and linker, and of hipRTC.

use clr_opencl::options::{CompileOptions, LinkOptions};

/// How each argument starts that OpenCL's options may give to clang.
const HARMLESS: [&str; 10] = [
    "-D",
    "-U",
    "-I",
    "-Werror",
    "-w",
    "-cl-",
    "-fdenormal-fp-math=",
    "-debug-info-kind=",
    "-dwarf-version=",
    "-gembed-source",
];

pub fn seeds() -> Vec<Vec<u8>> {
    let seeds = [
        r#"-D A=1 -DB="1 + 2" -DC='\n' -DS="\"a\"" -U X -I 'a b' -Id\ e"#,
        "-cl-std=CL3.0 -cl-mad-enable -cl-denorms-are-zero -cl-kernel-arg-info -cl-nv-verbose",
        "-Werror -w -O2 -g",
        "-create-library -enable-link-options -cl-no-signed-zeros",
        "--gpu-architecture=gfx90a -DHIP_A -isystem a -mllvm -print-after-all -Ofast -Rpass=a",
    ];
    seeds.map(Vec::from).into()
}

/// No text makes OpenCL's compiler load a plug-in or write a file, and an error has a message.
pub fn check(text: &[u8]) -> bool {
    let compile = CompileOptions::parse(text).map(|options| {
        for argument in options.clang_args {
            let argument = argument.to_string_lossy();
            assert!(HARMLESS.iter().any(|start| argument.starts_with(start)));
            // Alone, these would take the next argument as their value.
            assert!(!HARMLESS[..3].contains(&&*argument));
        }
    });
    let link = LinkOptions::parse(text).map(drop);
    let rtc = clr_hip::options::Options::parse(String::from_utf8_lossy(text).split(' ')).map(drop);
    let outcomes = [compile, link, rtc];
    assert!(!outcomes.contains(&Err(String::new())));
    outcomes.contains(&Ok(()))
}
