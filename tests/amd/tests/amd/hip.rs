//! Executables built by plain clang, on AMD's HIP runtime and on ours.

use std::path::PathBuf;

use clr_test_support::{Program, Run, has_emulator, rocm, staged};

use crate::text;

/// One of AMD's runtimes, and the headers with which programs are built for it.
struct Peer {
    flags: Vec<String>,
    /// The folder of `libamdhip64`.
    libraries: PathBuf,
    soname: u32,
}

impl Peer {
    /// conda-forge's HIP 6, which comes without headers.
    fn without_headers() -> Self {
        let flags = [
            "-nogpuinc".into(),
            "-DPEER_IS_6_3".into(),
            "-I".into(),
            text(staged("include")),
        ];
        Self {
            flags: flags.into(),
            libraries: rocm("lib"),
            soname: 6,
        }
    }

    /// `variable` names the `usr` folder of unpacked packages.
    fn with_headers(variable: &str, soname: u32) -> Self {
        let prefix = std::env::var(variable).unwrap_or_else(|_| panic!("set {variable}"));
        let flags = [
            "-DAMD_HEADERS".into(),
            format!("--hip-path={prefix}"),
            format!("-I{prefix}/include"),
        ];
        let libraries = format!("{prefix}/lib/x86_64-linux-gnu").into();
        Self {
            flags: flags.into(),
            libraries,
            soname,
        }
    }

    fn build(&self, name: &str, lanes: u32) -> Program {
        let mut flags = self.flags.clone();
        flags.push(format!("-DLANES={lanes}"));
        flags.extend((self.soname == 6).then(|| format!("-D__AMDGCN_WAVEFRONT_SIZE={lanes}")));
        flags.extend((lanes == 64).then(|| "-mwavefrontsize64".into()));
        let library = self
            .libraries
            .join(format!("libamdhip64.so.{}", self.soname));
        flags.extend(["-Xlinker".into(), text(library)]);
        let flags: Vec<_> = flags.iter().map(String::as_str).collect();
        Program::native(format!("tests/amd/programs/{name}.hip"), &flags)
    }

    /// A runtime from another release of Debian brings its own C library and loader.
    fn run(&self, program: &Program) -> Run {
        let loader = self.libraries.join("ld-linux-x86-64.so.2");
        let run = match loader.exists() {
            true => Run::new(loader).arg(program.path()),
            false => program.run(),
        };
        machine(run).libraries(&self.libraries)
    }

    fn compare(&self, name: &str, lanes: u32) {
        let program = self.build(name, lanes);
        let theirs = self.run(&program).succeeds().stdout;
        let ours = machine(program.run()).devices("hsa").succeeds().stdout;
        let only = |sign, these: &str, those: &str| -> String {
            let lines = these
                .lines()
                .filter(|line| !those.lines().any(|other| other == *line));
            lines.map(|line| format!("{sign} {line}\n")).collect()
        };
        let differences = only("AMD's:", &theirs, &ours) + &only("ours: ", &ours, &theirs);
        assert!(
            ours == theirs,
            "{name} differs with {lanes} lanes:\n{differences}"
        );
    }

    fn compare_both(&self) {
        self.compare("results", 32);
        self.compare("codes", 32);
    }
}

fn machine(run: Run) -> Run {
    run.emulated(2).env("CLR_EMULATOR_SVM", "1")
}

/// The check on the emulator: nothing of our runtime or compiler takes part.
#[test]
fn amds_runtime_computes_right_results() {
    if !has_emulator() {
        return;
    }
    let peer = Peer::without_headers();
    for (lanes, svm) in [(32, "0"), (64, "1")] {
        let program = peer.build("results", lanes);
        let output = peer.run(&program).env("CLR_EMULATOR_SVM", svm).succeeds();
        let printed = "# printing\nsay    -7 10000000000 0.667 x%\n";
        assert!(
            output.stdout.contains(printed) && output.stdout.contains("# peers\n64"),
            "{output}"
        );
    }
}

#[test]
fn our_runtime_prints_what_amds_does() {
    if has_emulator() {
        let peer = Peer::without_headers();
        peer.compare_both();
        // AMD's headers refuse this width on gfx1100.
        peer.compare("results", 64);
    }
}

#[test]
#[ignore = "needs AMD's HIP 6.4 in CLR_TEST_AMD_HIP6"]
fn also_with_amds_headers_of_hip_6() {
    Peer::with_headers("CLR_TEST_AMD_HIP6", 6).compare_both();
}

#[test]
#[ignore = "needs AMD's HIP 7 in CLR_TEST_AMD_HIP7"]
fn also_with_amds_headers_of_hip_7() {
    Peer::with_headers("CLR_TEST_AMD_HIP7", 7).compare_both();
}
