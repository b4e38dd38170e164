//! What `clr` says about an NVIDIA driver in each state, and which code a GPU gets, with a fake driver.

use clr_test_support::{Output, Run, scratch, source, staged};
use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use tempfile::TempDir;

/// A folder with a `libcuda.so.1`.
struct Driver(TempDir);

impl Driver {
    fn complete() -> Self {
        Self::answering(999)
    }

    /// Beyond discovery, its functions do nothing but return `status`.
    fn answering(status: u32) -> Self {
        let fake = include_str!("fake_libcuda.c");
        let bindings = fs::read_to_string(source("rocclr/cuda/src/driver.rs")).unwrap();
        let names = bindings.split(" = cu").skip(1);
        let names = names.map(|rest| format!("cu{}(", rest.split('(').next().unwrap()));
        let others = names
            .filter(|name| !fake.contains(name))
            .map(|name| format!("int {name}void) {{ return {status}; }}\n"));
        Self::build(&(fake.to_owned() + &others.collect::<String>()))
    }

    fn build(text: &str) -> Self {
        let folder = scratch();
        fs::write(folder.path().join("fake.c"), text).unwrap();
        let arguments = ["-shared", "-fPIC", "fake.c", "-o", "libcuda.so.1"];
        Run::new("cc")
            .current_dir(&folder)
            .args(arguments)
            .succeeds();
        Self(folder)
    }

    fn clr(&self, command: &str, settings: &[(&str, &str)]) -> Output {
        self.run(&staged("bin/clr"), settings).arg(command).output()
    }

    fn run(&self, program: &Path, settings: &[(&str, &str)]) -> Run {
        let mut path = self.0.path().as_os_str().to_owned();
        if let Some(rest) = std::env::var_os("LD_LIBRARY_PATH") {
            path.extend([":".into(), rest]);
        }
        let run = Run::new(program)
            .env("LD_LIBRARY_PATH", path)
            .env_remove("CLR_DEVICES")
            .env_remove("CUDA_VISIBLE_DEVICES");
        let set = |run: Run, &(name, value): &(&str, &str)| run.env(name, value);
        settings.iter().fold(run, set)
    }

    /// Checks that the doctor gives this reason and remedy, and that the CPU works all the same.
    #[track_caller]
    fn is_missing(&self, settings: &[(&str, &str)], reason: &str, remedy: &str) {
        let output = self.clr("doctor", settings);
        let mut lines = output
            .stdout
            .lines()
            .skip_while(|line| !line.starts_with("cuda "));
        let [first, second] = [lines.next(), lines.next()].map(Option::unwrap_or_default);
        assert!(
            first.contains("missing") && first.contains(reason),
            "{output}"
        );
        assert!(
            second.contains("remedy:") && second.contains(remedy),
            "{output}"
        );
        assert!(output.status.success(), "{output}");
    }

    fn gpus(&self, settings: &[(&str, &str)]) -> Vec<String> {
        let listing = self.clr("devices", settings).stdout;
        let (gpus, rest) = listing.split_once("cpu\t").expect("the CPU is listed");
        assert_eq!(rest.lines().count(), 1, "the CPU is last");
        gpus.lines().map(String::from).collect()
    }
}

#[test]
fn each_cause_has_its_reason_and_remedy() {
    let driver = Driver::complete();
    let hidden = [("FAKE_INIT", "100"), ("CUDA_VISIBLE_DEVICES", "")];
    driver.is_missing(&hidden, "CUDA_VISIBLE_DEVICES is \"\"", "unset");
    for (setting, reason, remedy) in [
        (("FAKE_INIT", "100"), "found no GPU", "/dev/nvidia"),
        (("FAKE_COUNT", "0"), "found no GPU", "nvidia-smi"),
        (("FAKE_INIT", "34"), "stub", "LD_LIBRARY_PATH"),
        (("FAKE_INIT", "803"), "kernel module", "reboot"),
        (("FAKE_INIT", "304"), "CUDA error 304", "nvidia-smi"),
        (("FAKE_VERSION", "10020"), "CUDA 10.2", "450 or newer"),
        (("FAKE_FIRST_MAJOR", "6"), "sm_61", "sm_70"),
        (("CLR_DEVICES", "cpu"), "CLR_DEVICES", "add cuda"),
    ] {
        driver.is_missing(&[setting], reason, remedy);
    }
}

#[test]
fn a_library_that_is_damaged_or_lacks_a_function_is_explained() {
    let driver = Driver::build("int cuInit(void) { return 0; }");
    driver.is_missing(&[], "lacks cuDriverGetVersion", "450 or newer");
    fs::write(driver.0.path().join("libcuda.so.1"), "damaged").unwrap();
    driver.is_missing(&[], "did not load", "install its driver");
}

#[test]
fn usable_gpus_are_listed_first_without_opening_a_context() {
    let (driver, two) = (Driver::complete(), ("FAKE_COUNT", "2"));
    assert_eq!(
        driver.gpus(&[two]),
        ["cuda\tFirst Fake", "cuda\tSecond Fake"]
    );
    let one_is_old = [two, ("FAKE_FIRST_MAJOR", "6")];
    assert_eq!(driver.gpus(&one_is_old), ["cuda\tSecond Fake"]);
    let reordered = driver.clr("devices", &[("CLR_DEVICES", "cpu,cuda")]);
    assert!(
        reordered.stdout.ends_with("\ncuda\tFirst Fake\n"),
        "{reordered}"
    );
}

#[test]
fn a_gpu_that_cannot_run_a_kernel_fails_the_check() {
    let output = Driver::complete().clr("doctor", &[]);
    assert_eq!(output.status.code(), Some(1), "{output}");
    for expected in ["FAILED    First Fake", "CUDA error 999", "cpu       ok"] {
        assert!(output.stdout.contains(expected), "{output}");
    }
}

#[test]
fn native_code_spares_the_compiler_only_where_it_fits() {
    let (driver, folder) = (Driver::answering(0), scratch());
    let program = folder.path().join("launch");
    let hipcc = driver.run(&staged("bin/hipcc"), &[]);
    let hipcc = hipcc
        .arg(source("rocclr/cli/tests/launch.hip"))
        .arg("--offload-arch=native,gfx90a");
    assert_eq!(hipcc.arg("-o").arg(&program).succeeds().stderr, "");
    let compiles = |settings: &[(&str, &str)]| {
        let cache = scratch();
        driver
            .run(&program, settings)
            .devices("cuda")
            .cache(&cache)
            .succeeds();
        fs::read_dir(&cache).unwrap().count()
    };
    // The description, the two kernels, and the variant for a large block.
    const ALL: usize = 4;
    assert_eq!(compiles(&[]), 0);
    assert_eq!(compiles(&[("FAKE_FIRST_LIMIT", "512")]), 1);
    assert_eq!(compiles(&[("FAKE_FIRST_MAJOR", "9")]), ALL);

    let other = folder.path().join("libexec/clr-rs");
    fs::create_dir_all(&other).unwrap();
    for name in [
        "clr-compiler",
        "builtins-cpu.bc",
        "builtins-nvptx.bc",
        "builtins-amdgpu.bc",
    ] {
        symlink(staged("libexec/clr-rs").join(name), other.join(name)).unwrap();
    }
    fs::write(other.join("identity"), "another build").unwrap();
    assert_eq!(
        compiles(&[("CLR_PREFIX", folder.path().to_str().unwrap())]),
        ALL
    );

    let mut bytes = fs::read(&program).unwrap();
    let ptx = bytes.windows(10).position(|part| part == b".target sm");
    bytes[ptx.expect("the program holds PTX")] ^= 1;
    fs::write(&program, bytes).unwrap();
    assert_eq!(compiles(&[]), ALL);
}
