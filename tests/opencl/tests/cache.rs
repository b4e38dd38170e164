//! The kernel cache, as successive and simultaneous processes see it.

use clr_test_support::{Program, Run, device_kinds, scratch, skip, staged};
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

#[test]
fn any_kind_of_file_in_place_of_an_entry_only_costs_time() {
    on_each_device(|project| {
        assert_eq!(project.value(), "1");
        let entries = project.entries();
        for damage in [&["mkfifo"][..], &["truncate", "-s", "64G"], &["mkdir"]] {
            for (path, _) in &entries {
                fs::remove_file(path).unwrap();
                Run::new(damage[0]).args(&damage[1..]).arg(path).succeeds();
            }
            assert_eq!(project.value(), "1");
        }
    });
}

#[test]
fn a_full_or_read_only_disk_only_costs_time() {
    // In a namespace of its own, the script has a small disk on the cache's folder.
    let script = r#"set -e; cd "$2"; mount -t tmpfs -o size=256k tmpfs cache
        head -c 256k /dev/zero > cache/filler; "$1" value; test "$(ls -A cache)" = filler
        rm cache/filler; "$1" value; mount -o remount,bind,ro cache; "$1" value
        echo '#define VALUE 2' > second/value.h; "$1" value"#;
    let unshare = || Run::new("unshare").args(["--map-root-user", "--mount"]);
    let folder = scratch();
    let trial = unshare().args(["mount", "-t", "tmpfs", "tmpfs"]);
    if !trial.arg(folder.path()).output().status.success() {
        return skip("a full and a read-only disk: this user cannot mount one");
    }
    on_each_device(|project| {
        fs::create_dir(project.cache()).unwrap();
        let run = unshare().args(["sh", "-c", script, "sh"]);
        let run = run.args([project.program.path(), project.root]);
        let run = run.devices(project.kind).cache(project.cache());
        assert_eq!(run.env("OPTIONS", "-I second").succeeds().stdout, "1112");
    });
}

#[test]
fn a_folder_that_cannot_be_made_or_that_others_can_write_serves() {
    on_each_device(|project| {
        let nowhere = project.run().cache("/dev/null/cache");
        assert_eq!(nowhere.succeeds().stdout, "1");
        fs::create_dir(project.cache()).unwrap();
        fs::set_permissions(project.cache(), Permissions::from_mode(0o777)).unwrap();
        assert_eq!([project.value(), project.value()], ["1", "1"]);
        for (path, _) in project.entries() {
            assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        }
    });
}

#[test]
fn the_limit_holds_and_clr_cache_shows_and_clears() {
    on_each_device(|project| {
        let with_limit = |limit| project.run().env("CLR_CACHE_SIZE", limit).succeeds();
        assert_eq!(with_limit("0").stdout, "1");
        assert!(!project.cache().exists());
        for value in 2..8 {
            project.define("second", value);
            assert_eq!(with_limit("20K").stdout, value.to_string());
            let size: u64 = project.entries().iter().map(|entry| entry.1).sum();
            assert!((1..=20 << 10).contains(&size), "{size}");
        }
        assert!(
            with_limit("lots")
                .stderr
                .contains("ignoring CLR_CACHE_SIZE=lots")
        );

        let (count, notes) = (project.entries().len(), project.cache().join("notes"));
        fs::write(&notes, "").unwrap();
        let clr = || {
            Run::new(staged("bin/clr"))
                .arg("cache")
                .cache(project.cache())
        };
        let shown = clr().succeeds().stdout;
        let start = format!(
            "folder    {}\nentries   {count}\n",
            project.cache().display()
        );
        assert!(
            shown.starts_with(&start) && shown.ends_with("limit     1 GiB\n"),
            "{shown}"
        );
        let cleared = clr().arg("clear").succeeds().stdout;
        assert!(
            cleared.starts_with(&format!("removed {count} entr")),
            "{cleared}"
        );
        assert_eq!(project.entries(), [(notes.clone(), 0)]);
        let refused = clr().arg("clear").cache(&notes).output();
        assert!(
            refused.status.code() == Some(1) && refused.stderr.contains("cannot clear"),
            "{refused}"
        );
    });
}
