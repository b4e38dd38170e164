//! What only the AMD device has: the causes of its absence, AMD's code objects, and its bindings.

use std::fs;
use std::path::Path;

use clr_test_support::{Output, Program, Run, has_emulator, rocm, scratch, skip, source, staged};

#[track_caller]
fn assert_says(output: &Output, phrases: &[&str]) {
    for phrase in phrases {
        let said = output.stdout.contains(phrase) || output.stderr.contains(phrase);
        assert!(said, "no {phrase:?} in {output}");
    }
}

#[test]
fn the_doctor_names_why_there_is_no_gpu_and_the_cpu_works() {
    if !has_emulator() {
        return;
    }
    let (cache, folder) = (scratch(), scratch());
    let doctor = || {
        let run = Run::new(staged("bin/clr")).arg("doctor").emulated(1);
        run.devices("hsa,cpu").cache(&cache)
    };
    assert_says(&doctor().succeeds(), &["hsa       ok        Emulated"]);
    fs::write(folder.path().join("libhsa-runtime64.so.1"), "damaged").unwrap();
    for (run, cause) in [
        (
            doctor().env("CLR_EMULATOR_DENY", "1"),
            "no permission to read and write /dev/kfd",
        ),
        (
            doctor().env("ROCR_VISIBLE_DEVICES", "7"),
            "ROCR_VISIBLE_DEVICES is \"7\"",
        ),
        (
            doctor().libraries(&folder).env("ROCM_PATH", folder.path()),
            "(ROCr) did not load",
        ),
    ] {
        assert_says(
            &run.succeeds(),
            &["hsa       missing", cause, "cpu       ok"],
        );
    }
    if !Path::new("/dev/kfd").exists() {
        let output = doctor().env_remove("LD_PRELOAD").succeeds();
        assert_says(&output, &["there is no /dev/kfd", "cpu       ok"]);
    }
}

fn build(flags: &str) -> Program {
    let [headers, library] = [staged("include"), staged("lib/libamdhip64.so.7")];
    let mut all = vec!["-nogpuinc", "-I", headers.to_str().unwrap()];
    all.extend(["-Xlinker", library.to_str().unwrap()]);
    all.extend(flags.split(' '));
    Program::native("tests/amd/programs/native.hip", &all)
}

#[test]
fn amds_code_objects_of_each_version_and_form_run() {
    if !has_emulator() {
        return;
    }
    let (program, cache) = (build("--offload-compress"), scratch());
    let run = |module: &Path| {
        let run = program.run().emulated(1).devices("hsa");
        run.cache(&cache).env("MODULE", module)
    };
    let module = |flags| build(&format!("-DBRIEF --cuda-device-only {flags}"));
    let bundled = module("-mcode-object-version=6");
    let output = run(bundled.path()).succeeds();
    assert_eq!(output.stdout.matches("\nthread 3\n").count(), 2, "{output}");
    assert!(output.stderr.contains("the claim is false\n"), "{output}");

    let bare = module("-mcode-object-version=4 --no-gpu-bundle-output");
    assert_says(&run(bare.path()).arg("module").succeeds(), &["thread 3\n"]);

    let (mut bytes, damaged) = (fs::read(bare.path()).unwrap(), cache.path().join("damaged"));
    let key = bytes.windows(7).position(|it| it == b".symbol").unwrap();
    bytes[key] = b'-';
    fs::write(&damaged, bytes).unwrap();
    let output = run(&damaged).arg("module").output();
    assert_says(
        &output,
        &["code object is invalid", "gave hipErrorInvalidImage"],
    );
}

#[test]
fn the_bindings_are_what_their_script_writes() {
    let version = Run::new("sh").args(["-c", "bindgen --version"]).output();
    if version.stdout != "bindgen 0.60.1\n"
        || !Path::new("/usr/lib/llvm-15/lib/libclang.so.1").exists()
    {
        return skip("the check of hsa-sys: it needs Debian 12's bindgen and libclang1-15");
    }
    if !has_emulator() {
        return;
    }
    let (script, folder) = (source("rocclr/hsa-sys/generate"), scratch());
    Run::new(&script)
        .arg(rocm("include"))
        .arg(folder.path())
        .succeeds();
    for name in ["base.rs", "newer.rs"] {
        let [made, kept] = [folder.path(), &script.with_file_name("src")]
            .map(|it| fs::read(it.join(name)).unwrap());
        assert!(made == kept, "{name} is stale");
    }
}
