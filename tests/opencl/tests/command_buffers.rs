//! Command buffers, on each kind of device and with all devices in the context.

use clr_test_support::{Program, device_kinds};
use std::collections::BTreeSet;

#[test]
fn command_buffers() {
    let program = Program::opencl("tests/opencl/programs/command_buffers.c", &[]);
    let (kinds, all) = (device_kinds(), device_kinds().join(","));
    for selection in BTreeSet::from_iter(kinds.into_iter().chain([&*all])) {
        assert_eq!(program.run().devices(selection).succeeds().stdout, "4;8;");
    }
}
