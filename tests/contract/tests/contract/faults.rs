//! Kernels that go wrong. A GPU may be of no use afterwards, so each has its own process.

use clr_test_contract::{Arg, Rig, compile, isolated, line};
use rocclr::{DeviceKind, Error, Stage, Status};
use std::sync::mpsc;

/// Runs a kernel of which one work-item does `misdeed`, and returns the error that all see.
fn failure(rig: &Rig, misdeed: &str) -> Error {
    let program = compile(&format!(
        "__attribute__((noreturn)) void __clr_assert_fail(const char *, const char *, uint, const char *);
        kernel void bad(global int *p) {{ if (get_global_id(0) == 70) {{ {misdeed}; }} }}"
    ));
    let launch = rig.launch(
        &program.kernel("bad").unwrap(),
        line(4, 64),
        &[Arg::value(16u64)],
    );
    let (event, (sender, receiver)) = (rig.track(launch, &[]), mpsc::channel());
    event.on(
        Stage::Ended,
        Box::new(move |status| sender.send(status).unwrap()),
    );
    let status = receiver.recv().unwrap();
    let error = event.wait().unwrap_err();
    assert_eq!(status, Status::Failed(error.clone()));
    rig.queue.finish();
    assert_eq!(rig.queue.take_error(), Some(error.clone()));
    error
}

#[test]
fn a_trap_fails_the_launch() {
    isolated(|rig| {
        let error = failure(rig, "__builtin_trap()");
        assert!(matches!(error, Error::Fault(_)), "{error:?}");
    });
}

#[test]
fn a_failed_assertion_is_printed() {
    let outputs = isolated(|rig| {
        let misdeed = r#"char what[] = "n > 0", file[] = "a.hip", function[] = "bad";
            __clr_assert_fail(what, file, 12, function)"#;
        let error = failure(rig, misdeed);
        assert!(matches!(error, Error::Assertion(_)), "{error:?}");
    });
    for output in outputs {
        let said = |text| output.stderr.contains(text);
        assert!(said("a.hip:12") && said("n > 0"), "{output}");
    }
}

#[test]
fn an_unmapped_address_fails_the_launch_and_all_later_use_of_a_gpu() {
    isolated(|rig| {
        let error = failure(rig, "*p = 1");
        assert!(matches!(error, Error::IllegalAddress(_)), "{error:?}");
        let is_gpu = rig.device.info().kind != DeviceKind::Cpu;
        assert_eq!(rig.device.available_memory().err(), is_gpu.then_some(error));
    });
}

#[test]
fn groups_that_wait_for_a_failed_one_give_up() {
    isolated(|rig| {
        let program = compile(
            "kernel void chain(volatile global int *turn) {
                while (*turn != get_group_id(0)) {}
                if (get_group_id(0) == 3) __builtin_trap();
                *turn += 1;
            }",
        );
        let (kernel, turn) = (program.kernel("chain").unwrap(), rig.zeros::<i32>(1));
        let event = rig.track(rig.launch(&kernel, line(16, 1), &[turn.arg()]), &[]);
        assert!(matches!(event.wait(), Err(Error::Fault(_))));
    });
}
