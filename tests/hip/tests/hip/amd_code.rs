//! Code that hipcc makes for AMD's GPUs ahead of time.

use clr_test_support::{Run, has_emulator, scratch, source, staged};

#[test]
fn native_code_is_used_where_it_fits() {
    if !has_emulator() {
        return;
    }
    // The portable code serves where ROCr 6.3 refuses generic code, and for another GPU or wave size.
    for (name, wave32, lowers) in [
        ("native", "1", false),
        ("gfx11-generic", "1", true),
        ("gfx1030", "1", true),
        ("gfx1100", "0", true),
    ] {
        let folder = scratch();
        let [program, dumps] = ["program", "dumps"].map(|file| folder.path().join(file));
        let hipcc = Run::new(staged("bin/hipcc")).emulated(1).devices("hsa");
        let hipcc = hipcc
            .args(["-O0", &format!("--offload-arch={name}"), "-o"])
            .arg(&program);
        let hipcc = hipcc.env_remove("GPU_ENABLE_WAVE32_MODE");
        assert_eq!(
            hipcc
                .arg(source("tests/hip/programs/native.hip"))
                .succeeds()
                .stderr,
            ""
        );

        let run = Run::new(program).emulated(1).devices("hsa");
        let run = run
            .env("GPU_ENABLE_WAVE32_MODE", wave32)
            .env("CLR_DUMP_DIR", &dumps);
        let lanes = if wave32 == "1" { "32 32" } else { "64 64" };
        assert_eq!(run.succeeds().stdout.trim(), lanes, "{name}");
        let lowered = ["_Z5countv.hsaco", "shared.hsaco"].map(|file| dumps.join(file).exists());
        assert_eq!(lowered, [lowers; 2], "{name}");
    }
}
