//! The kernel cache, as successive and simultaneous processes see it.

use clr_test_support::{Program, Run, device_kinds, scratch, staged};
use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

const LIBEXEC: &str = "libexec/clr-rs";

/// A folder for headers and a cache, and a program that prints the `VALUE` of `value.h`.
struct Project<'a> {
    program: &'a Program,
    kind: &'static str,
    root: &'a Path,
}

impl Project<'_> {
    fn define(&self, folder: &str, value: u32) {
        let folder = self.root.join(folder);
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("value.h"), format!("#define VALUE {value}\n")).unwrap();
    }

    fn cache(&self) -> PathBuf {
        self.root.join("cache")
    }

    fn run(&self) -> Run {
        let run = self
            .program
            .run()
            .arg("value")
            .env("OPTIONS", "-I first -I second");
        run.devices(self.kind)
            .current_dir(self.root)
            .cache(self.cache())
    }

    fn value(&self) -> String {
        self.run().succeeds().stdout
    }

    fn entries(&self) -> Vec<(PathBuf, u64)> {
        let entries = fs::read_dir(self.cache()).unwrap().map(Result::unwrap);
        let mut entries: Vec<_> = entries
            .map(|entry| (entry.path(), entry.metadata().unwrap().len()))
            .collect();
        entries.sort();
        entries
    }
}

/// Runs `test` for each kind of device, with 1 defined in the second include folder.
fn on_each_device(test: impl Fn(&Project)) {
    let program = Program::opencl("tests/opencl/programs/steps.c", &[]);
    for kind in device_kinds() {
        let folder = scratch();
        let project = Project {
            program: &program,
            kind,
            root: folder.path(),
        };
        project.define("second", 1);
        test(&project);
    }
}

#[test]
fn a_second_run_starts_no_compiler() {
    on_each_device(|project| {
        let tree = project.root.join("tree");
        fs::create_dir_all(tree.join("libexec")).unwrap();
        Run::new("cp")
            .arg("-RL")
            .args([staged(LIBEXEC), tree.join(LIBEXEC)])
            .succeeds();
        let run = || project.run().env("CLR_PREFIX", &tree);
        assert_eq!(run().succeeds().stdout, "1");

        let compiler = tree.join(LIBEXEC).join("clr-compiler");
        fs::set_permissions(compiler, Permissions::from_mode(0o644)).unwrap();
        assert_eq!(run().succeeds().stdout, "1");

        // Anything that does need the compiler now fails, and says why.
        project.define("second", 2);
        let output = run().output();
        assert!(
            !output.status.success() && output.stderr.contains("clr-compiler"),
            "{output}"
        );
    });
}

#[test]
fn an_edited_or_newly_shadowing_header_rebuilds() {
    on_each_device(|project| {
        assert_eq!(project.value(), "1");
        project.define("second", 2);
        assert_eq!(project.value(), "2");
        project.define("first", 3);
        assert_eq!(project.value(), "3");
        fs::remove_file(project.root.join("first/value.h")).unwrap();
        assert_eq!(project.value(), "2");
    });
}

#[test]
fn the_same_relative_path_in_another_folder_rebuilds() {
    on_each_device(|project| {
        assert_eq!(project.value(), "1");
        project.define("other/second", 4);
        let elsewhere = project.run().current_dir(project.root.join("other"));
        assert_eq!(elsewhere.succeeds().stdout, "4");
    });
}

#[test]
fn options_from_the_environment_rebuild() {
    on_each_device(|project| {
        project.define("third", 5);
        let run = || project.run().env("OPTIONS", "");
        let appended = |options| {
            run()
                .env("AMD_OCL_BUILD_OPTIONS_APPEND", options)
                .succeeds()
                .stdout
        };
        assert_eq!([appended("-Isecond"), appended("-Ithird")], ["1", "5"]);
    });
}

#[test]
fn a_truncated_entry_is_rebuilt() {
    on_each_device(|project| {
        assert_eq!(project.value(), "1");
        let whole = project.entries();
        assert!(
            whole.len() >= 2,
            "the bitcode and the device's code: {whole:?}"
        );
        for (path, size) in &whole {
            File::options()
                .write(true)
                .open(path)
                .unwrap()
                .set_len(size / 2)
                .unwrap();
            assert_eq!(project.value(), "1");
            assert_eq!(project.entries(), whole);
        }
    });
}

#[test]
fn eight_processes_share_one_cache() {
    on_each_device(|project| {
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| assert_eq!(project.value(), "1"));
            }
        });
        let shared = project.entries();
        fs::remove_dir_all(project.cache()).unwrap();
        assert_eq!(project.value(), "1");
        assert_eq!(shared, project.entries());
    });
}
