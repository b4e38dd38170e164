//! The program, on files.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

const CUDA: &str = "cudaFree(p); // é\n";
const HIP: &str = "hipFree(p); // é\n";

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files
            .iter()
            .for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Standard output and error of a command that starts with the program's name.
    #[track_caller]
    fn exits(&self, status: i32, command: &[&str]) -> (Vec<u8>, String) {
        let mut program = Command::new(env!("CARGO_BIN_EXE_hipify"));
        let output = program
            .arg0(command[0])
            .args(&command[1..])
            .current_dir(&self.0)
            .output()
            .unwrap();
        let report = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(status), "{report}");
        (output.stdout, report)
    }

    #[track_caller]
    fn run(&self, command: &str) -> (Vec<u8>, String) {
        self.exits(0, &command.split(' ').collect::<Vec<_>>())
    }
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in {text}");
}

#[test]
fn encodings_are_kept() {
    let encoders: [fn(&str) -> Vec<u8>; 6] = [
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.chars().map(|it| it as u8).collect(),
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect()
        },
    ];
    let folder = Folder::with(&[]);
    for encode in encoders {
        folder.write(
            "a b.cu",
            encode(&format!("#include <a.h>\n{CUDA}cudaGetExportTable\n")),
        );
        let (result, report) = folder.exits(0, &["hipify", "a b.cu"]);
        let expected =
            format!("#include \"hip/hip_runtime.h\"\n#include <a.h>\n{HIP}cudaGetExportTable\n");
        assert_eq!(result, encode(&expected));
        assert_has(
            &report,
            "a b.cu:3: warning: no HIP counterpart: cudaGetExportTable",
        );
    }
}

#[test]
fn a_tree_is_ported_and_the_rest_copied() {
    let own_header = "#include \"vector_types.h\"\n";
    let folder = Folder::with(&[
        ("in/a b/x.cpp", CUDA),
        ("in/notes.txt", CUDA),
        ("in/vendor/y.h", CUDA),
        ("in/data.h", "\0cudaFree"),
        ("in/vector_types.h", own_header),
        ("in/CMakeLists.txt", "project(a CUDA)"),
    ]);
    symlink("..", folder.path("in/a b/up")).unwrap();
    symlink("self", folder.path("in/self")).unwrap();
    symlink(folder.path("in/a b/x.cpp"), folder.path("in/vendor/x.cpp")).unwrap();
    let command = "hipify in -o in/out -exclude-dirs=in/vendor";
    let (_, report) = folder.run(command);
    for (name, expected) in [
        ("a b/x.cpp", HIP),
        ("vendor/x.cpp", HIP),
        ("notes.txt", CUDA),
        ("vendor/y.h", CUDA),
        ("data.h", "\0cudaFree"),
        ("vector_types.h", own_header),
        ("CMakeLists.txt", "project(a HIP)"),
    ] {
        assert_eq!(folder.read(&format!("in/out/{name}")), expected);
    }
    assert_has(&report, "data.h: note: skipped, as it is binary");
    assert_eq!(report.matches("symbolic link loop").count(), 2);

    folder.write("in/out/a b/x.cpp", "edited");
    folder.run(command);
    assert_eq!(folder.read("in/out/a b/x.cpp.prehip"), "edited");
    assert!(
        !folder.path("in/out/out").exists() && !folder.path("in/out/notes.txt.prehip").exists()
    );
    assert_has(
        &folder.exits(1, &["hipify", "in", "-o", "."]).1,
        "the output folder holds in",
    );
}

#[test]
fn a_second_run_in_place_keeps_edits_and_every_original() {
    let folder = Folder::with(&[("a.cpp", CUDA), ("plain.h", "int x;")]);
    fs::set_permissions(folder.path("a.cpp"), PermissionsExt::from_mode(0o640)).unwrap();
    // As after a run that was stopped between the backup and the rewrite.
    folder.write("a.cpp.prehip", CUDA);
    folder.run("hipconvertinplace.sh . -- -I include");
    folder.run("hipify-perl -inplace a.cpp");
    let edited = format!("{HIP}{CUDA}");
    folder.write("a.cpp", &edited);
    folder.run("hipify -inplace a.cpp");
    assert_eq!(folder.read("a.cpp"), HIP.repeat(2));
    assert_eq!(folder.read("a.cpp.prehip"), CUDA);
    assert_eq!(folder.read("a.cpp.prehip.1"), edited);
    assert_eq!(
        folder
            .path("a.cpp")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o640
    );
    assert_eq!(folder.path(".").read_dir().unwrap().count(), 4);
}

#[test]
fn a_diff_changes_nothing() {
    let source = format!("__global__\n{}cudaFree", "x\n".repeat(8));
    let folder = Folder::with(&[("a.cu", &source)]);
    let expected = "--- a.cu\t\n+++ a.cu\t\n@@ -1,4 +1,5 @@\n-__global__\n+#include \"hip/hip_runtime.h\"\n\
        +__global__\n x\n x\n x\n@@ -7,4 +8,4 @@\n x\n x\n x\n-cudaFree\n\\ No newline at end of file\n\
        +hipFree\n\\ No newline at end of file\n";
    assert_eq!(
        String::from_utf8(folder.run("hipify a.cu --diff -inplace").0).unwrap(),
        expected
    );
    assert_eq!(folder.read("a.cu"), source);
}

#[test]
fn statistics_have_the_usual_rows_and_names_stay_text() {
    let folder = Folder::with(&[
        ("=1;\"x\n.h", "cudaFree(p);\ncudaGetExportTable;\n"),
        ("b.h", CUDA),
    ]);
    let (printed, report) = folder.run("hipexamine . -o-stats s.csv");
    assert!(printed.is_empty());
    assert_has(&report, "  CONVERTED refs count: 2\n");
    let csv = folder.read("s.csv");
    let start = "\n\"file './=1;\"\"x\\n.h' statistics:\"\nCONVERTED refs count;1\nUNCONVERTED refs count;1\n\
        CONVERSION %;50.0\nREPLACED bytes;8\nTOTAL bytes;33\nCHANGED lines of code;1\nTOTAL lines of code;2\n\
        CODE CHANGED (in bytes) %;24.2\nCODE CHANGED (in lines) %;50.0\nTIME ELAPSED s;";
    assert!(csv.starts_with(start), "{csv}");
    assert_has(
        &csv,
        "CUDA ref type;Count\nmemory;1\n\nCUDA API;Count\nCUDA RT API;1\n\nCUDA ref name;Count\ncudaFree;1\n",
    );
    assert_has(&csv, "file 'GLOBAL' statistics:\nCONVERTED refs count;2\n");
    assert_eq!(folder.read("b.h"), CUDA);
}

#[test]
fn the_other_names_have_their_own_defaults() {
    let folder = Folder::with(&[("a.h", CUDA), ("rules", "enable_language(CUDA)")]);
    folder.run("hipify-clang a.h --cuda-path=/none -I include -DX=1 -- -x cuda -std=c++17");
    assert_eq!(folder.read("a.h.hip"), HIP);
    folder.run("hipify-perl -o=b.h a.h");
    assert_eq!(folder.read("b.h"), HIP);
    assert_eq!(
        folder.run("hipify-cmakefile rules").0,
        b"enable_language(HIP)"
    );
}

#[test]
fn bad_input_is_named_and_the_rest_still_ported() {
    let folder = Folder::with(&[("a.h", CUDA)]);
    fs::File::create(folder.path("huge.cu"))
        .unwrap()
        .set_len((32 << 20) + 1)
        .unwrap();
    let (printed, report) = folder.exits(1, &["hipify", "huge.cu", "none.cu", "a.h"]);
    assert_eq!(printed, HIP.as_bytes());
    assert_has(
        &report,
        "huge.cu: error: it is larger than the limit of 32 MiB",
    );
    assert_has(&report, "none.cu: error: No such file");
    for (argument, message) in [
        ("-python", "not supported"),
        ("-x", "unknown option"),
        ("-o", "needs a value"),
        (".", "is a folder"),
    ] {
        assert_has(&folder.exits(2, &["hipify", "a.h", argument]).1, message);
    }
}

#[test]
fn the_manual_and_completions_have_every_option() {
    let help = String::from_utf8(Folder::with(&[]).run("hipify --help").0).unwrap();
    let options = help
        .lines()
        .filter_map(|line| line.strip_prefix("  -")?.split(' ').next());
    for page in [
        &include_str!("../share/man/man1/hipify.1").replace("\\-", "-"),
        include_str!("../share/bash-completion/completions/hipify"),
        include_str!("../share/zsh/vendor-completions/_hipify"),
        &include_str!("../share/fish/vendor_completions.d/hipify.fish").replace("-o ", "-"),
        include_str!("../../docs/hipify.md"),
    ] {
        options
            .clone()
            .for_each(|option| assert_has(page, &format!("-{option}")));
    }
}
