//! Graphs and capture.

use crate::{build, run_cases};

#[test]
fn graphs_of_every_type_of_node() {
    run_cases(&build("graphs", &[]), &["vector"]);
}

#[test]
fn stream_capture() {
    run_cases(&build("capture", &[]), &["vector"]);
}
