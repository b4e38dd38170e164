//! Builds and runs test programs against the install tree.
//!
//! ```no_run
//! use clr_test_support::{Program, device_kinds};
//!
//! let program = Program::hip("hipamd/examples/saxpy.hip", &["-O2"]);
//! for kind in device_kinds() {
//!     let output = program.run().devices(kind).succeeds();
//!     assert!(!output.stdout.is_empty());
//! }
//! ```
//!
//! Everything here panics on failure, with the command and its output in the message.

mod devices;
mod emulator;
mod endurance;
mod paths;
mod program;
mod run;
mod valgrind;
mod x_server;

pub use devices::{Device, device_kinds, devices, gpu_kinds, has_device, skip};
pub use emulator::{has_emulator, is_emulated, rocm};
pub use endurance::{exits_cleanly, rounds};
pub use paths::{icd_file, prefix, scratch, source, staged};
pub use program::Program;
pub use run::{Output, Run};
pub use valgrind::under_valgrind;
pub use x_server::XServer;
