//! `clr trace`, as it is installed.

use clr_test_support::{Output, Program, Run, device_kinds, has_device, scratch, skip, staged};
use serde_json::Value;
use std::fs;
use std::sync::Mutex;

fn clr_trace() -> Run {
    Run::new(staged("bin/clr")).arg("trace")
}

struct Trace {
    output: Output,
    events: Vec<Value>,
}

impl Trace {
    fn of(case: &str, devices: &str) -> Self {
        let flags = ["-O2", "-lOpenCL", "-lhiprtc"];
        static BUILDING: Mutex<()> = Mutex::new(());
        let program = {
            // The first test compiles it, and the others get a copy.
            let _alone = BUILDING.lock();
            Program::hip("rocclr/cli/tests/traced.hip", &flags)
        };
        let folder = scratch();
        let run = clr_trace().arg("--").arg(program.path()).arg(case);
        let output = run.devices(devices).current_dir(&folder).output();
        let text = fs::read(folder.path().join("clr-trace.json"));
        let text = text.unwrap_or_else(|error| panic!("{error}: {output}"));
        let mut timeline: Value = serde_json::from_slice(&text).unwrap();
        let events = serde_json::from_value(timeline["traceEvents"].take()).unwrap();
        Self { output, events }
    }

    fn slices(&self, name: &str) -> Vec<&Value> {
        let is_meant = |event: &&Value| event["ph"] == "X" && event["name"] == name;
        self.events.iter().filter(is_meant).collect()
    }

    /// The table and the timeline both have `count` of these.
    #[track_caller]
    fn has(&self, count: usize, name: &str) -> Vec<&Value> {
        let mut rows = self.output.stderr.lines();
        let row = rows.find(|row| row.ends_with(&format!("  {name}")));
        let counted = row.and_then(|row| row.split_whitespace().nth(3)?.parse().ok());
        assert_eq!(counted, Some(count), "{name}: {}", self.output);
        assert_eq!(self.slices(name).len(), count, "{name}");
        self.slices(name)
    }

    /// The name of the call from which an arrow leads to `slice`.
    fn submitter(&self, slice: &Value) -> &Value {
        let find = |test: &dyn Fn(&Value) -> bool| self.events.iter().find(|it| test(it)).unwrap();
        let head =
            find(&|it| it["ph"] == "f" && it["tid"] == slice["tid"] && it["ts"] == slice["ts"]);
        let tail = find(&|it| it["ph"] == "s" && it["id"] == head["id"]);
        let time = tail["ts"].as_f64().unwrap();
        assert!(time <= span(slice).start);
        &find(&|it| it["cat"] == "call" && it["tid"] == tail["tid"] && span(it).contains(&time))["name"]
    }

    /// The microseconds that the program itself has measured.
    fn measured(&self) -> f64 {
        assert!(self.output.status.success(), "{}", self.output);
        self.output.stdout.trim().parse().unwrap()
    }
}

fn span(slice: &Value) -> std::ops::Range<f64> {
    let [start, length] = ["ts", "dur"].map(|key| slice[key].as_f64().unwrap());
    start..start + length
}

#[test]
fn hip_is_traced_down_to_the_nodes_of_a_graph() {
    for kind in device_kinds() {
        let trace = Trace::of("hip", kind);
        let spin = trace.has(1, "spin<unsigned int>(unsigned int volatile*)")[0];
        let time = spin["dur"].as_f64().unwrap();
        assert!(time > 0.0 && time <= trace.measured() + 5.0, "{spin}");
        assert_eq!(trace.submitter(spin), "hipLaunchKernel");

        let nodes = trace.has(6, "advance(unsigned int*, unsigned int)");
        assert!(nodes.is_sorted_by(|a, b| span(a).end <= span(b).start + 0.01));
        assert_eq!(nodes[0]["args"]["groups"], "2 x 1 x 1");
        assert_eq!(trace.submitter(nodes[0]), "hipGraphLaunch");
        assert_ne!(nodes[0]["tid"], spin["tid"]);
        let names_queue = |it: &Value| it["name"] == "thread_name" && it["tid"] == spin["tid"];
        assert!(trace.events.iter().any(names_queue));

        for (count, name, bytes) in [
            (1, "host to device", 400),
            (3, "fill", 12),
            (3, "device to device", 20),
            (1, "device to host", 400),
        ] {
            assert_eq!(trace.has(count, name)[0]["args"]["bytes"], bytes);
        }
        trace.has(3, "host function");
        trace.has(3, "hipGraphLaunch");
        assert!(trace.output.stderr.contains("hipSetDevice (1 failed)"));
    }
}

#[test]
fn opencl_is_traced_down_to_the_commands_of_a_buffer() {
    for kind in device_kinds() {
        let trace = Trace::of("opencl", kind);
        let (measured, first) = (trace.measured(), trace.has(7, "advance")[0]);
        assert!((first["dur"].as_f64().unwrap() - measured).abs() < 0.01);
        assert_eq!(trace.has(1, "host to device")[0]["args"]["bytes"], 8);
        assert_eq!(trace.has(1, "device to host")[0]["args"]["bytes"], 4);
        trace.has(2, "clEnqueueCommandBufferKHR");
    }
}

#[test]
fn no_record_is_lost_to_threads_a_fork_or_a_crash() {
    let trace = Trace::of("crowd", device_kinds()[0]);
    assert_eq!(trace.output.status.code(), Some(128 + 9));
    let calls = trace.has(60_000, "hipRuntimeGetVersion");
    let from_one = |key| calls.iter().filter(|it| it[key] == calls[0][key]).count();
    assert_eq!(["pid", "tid"].map(from_one), [45_000, 15_000]);
}

#[test]
fn work_that_nobody_asked_about_is_recorded_at_exit() {
    if !has_device("cpu") {
        return skip("a trace of work that nobody asks about: it needs the CPU device");
    }
    Trace::of("unasked", "cpu").has(1, "fill");
}

#[test]
fn a_run_without_a_trace_says_why_and_keeps_an_earlier_timeline() {
    let folder = scratch();
    fs::write(folder.path().join("old"), "kept").unwrap();
    for (line, status, message) in [
        ("-o old -- false", 1, "nothing was traced"),
        ("true", 0, "nothing was traced"),
        ("-o old -- ./absent", 127, "cannot run ./absent"),
        ("-o old/new -- touch ran", 1, "cannot write old/new"),
        ("--fast -- touch ran", 2, "unknown option `--fast`"),
        ("-o -- touch ran", 2, "-o needs a file"),
        ("-o old", 2, "a program is needed"),
    ] {
        let output = clr_trace()
            .args(line.split(' '))
            .current_dir(&folder)
            .output();
        assert_eq!(output.status.code(), Some(status), "{line}: {output}");
        assert!(output.stderr.contains(message), "{line}: {output}");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1, "{line}");
        assert_eq!(fs::read(folder.path().join("old")).unwrap(), b"kept");
    }
}

#[test]
fn a_full_disk_costs_only_the_timeline() {
    let run = clr_trace().args(["-o", "/dev/full", "--", "clinfo", "-l"]);
    let output = run.output();
    assert_eq!(output.status.code(), Some(1), "{output}");
    for text in ["clGetDeviceIDs", "cannot write /dev/full: No space"] {
        assert!(output.stderr.contains(text), "{output}");
    }
}
