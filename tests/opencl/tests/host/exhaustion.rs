//! The limits of the process. A GPU's driver would meet them first, in its own way.

use crate::{only_on_cpu, program};

#[test]
fn exhausted_memory_and_descriptors_give_errors_that_pass() {
    if !only_on_cpu("exhaustion") {
        return;
    }
    let program = program("exhaustion");
    for case in [
        "descriptors",
        "file_size",
        "heap",
        "address_space",
        "large_buffers",
    ] {
        program.run().arg(case).devices("cpu").succeeds();
    }
}
