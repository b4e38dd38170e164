//! Copies, fills and arrays.

use crate::{build, run_cases};
use clr_test_support::gpu_kinds;

#[test]
fn copies_fills_and_arrays_match_the_model() {
    let program = build("copies", &["-O0", "-ldl"]);
    run_cases(&program, &["vector"]);
    for gpu in gpu_kinds() {
        let run = program.run().devices(&format!("{gpu},cpu"));
        run.arg("between_devices").succeeds();
    }
}
