//! Copies, fills and arrays.

use crate::{build, run_cases};
use clr_test_support::has_device;

#[test]
fn copies_fills_and_arrays_match_the_model() {
    let program = build("copies", &["-O0", "-ldl"]);
    run_cases(&program, &["vector"]);
    if has_device("cuda") && has_device("cpu") {
        let run = program.run().devices("cuda,cpu");
        run.arg("between_devices").succeeds();
    }
}
