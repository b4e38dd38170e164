//! Writing a graph in Graphviz's DOT language.

use super::structure::{Graph, GraphId, Node};
use super::task::Task;
use crate::boundary::Text;
use crate::copy::End;
use crate::error::{Code, Result};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

entry_points! {
    hipGraphDebugDotPrint(graph: GraphId, path: Text, flags: u32) => print(&*graph.graph()?, path, flags);
}

/// `hipGraphDebugDotFlags`. The first stands for all.
const VERBOSE: u32 = 0x1;
const KERNELS: u32 = 0x4;
const COPIES: u32 = 0x8;
const FILLS: u32 = 0x10;
const HOST_FUNCTIONS: u32 = 0x20;
const EVENTS: u32 = 0x40;
const KERNEL_ATTRIBUTES: u32 = 0x200;
const HANDLES: u32 = 0x400;

fn print(graph: &Graph, path: Text, flags: u32) -> Result<()> {
    let path = OsStr::from_bytes(path.get()?.to_bytes());
    let mut document = Document {
        lines: vec!["digraph dot {".into()],
        flags: if flags & VERBOSE == 0 { flags } else { !0 },
        graphs: 0,
    };
    document.add(graph);
    document.lines.push("}\n".into());
    std::fs::write(path, document.lines.join("\n")).map_err(|error| {
        Code::OperatingSystem.because(format_args!("cannot write {}: {error}", path.display()))
    })
}

struct Document {
    lines: Vec<String>,
    flags: u32,
    graphs: usize,
}

impl Document {
    /// Adds a cluster for a graph, after those for its children, and returns its number.
    fn add(&mut self, graph: &Graph) -> usize {
        let number = self.graphs;
        self.graphs += 1;
        let mut lines = vec![
            format!("subgraph cluster_{number} {{"),
            format!("  label=\"graph {number}\";"),
        ];
        for (key, node) in &graph.contents.lock().nodes {
            let label = self.label(node).join("\n");
            let label = label.escape_default();
            lines.push(format!(
                "  node_{number}_{key} [shape=box, label=\"{key} {label}\"];"
            ));
            let edge = |to| format!("  node_{number}_{key} -> node_{number}_{to};");
            lines.extend(node.dependents.keys().map(edge));
        }
        lines.push("}".into());
        self.lines.append(&mut lines);
        number
    }

    fn label(&mut self, node: &Node) -> Vec<String> {
        let mut details = vec![(HANDLES, format!("handle {:?}", node.id))];
        let mut detail = |flag, text| details.push((flag, text));
        let title = match &node.task {
            Task::Kernel(kernel) => {
                let launch = &kernel.invocation.launch;
                let grid = &launch.grid;
                let (blocks, threads) = (grid.group_count, grid.group_size);
                let shared = launch.dynamic_local_size;
                detail(KERNELS, format!("<<<{blocks:?}, {threads:?}, {shared}>>>"));
                detail(KERNEL_ATTRIBUTES, kernel.attributes.describe());
                format!("KERNEL {}", launch.kernel.info().name)
            }
            Task::Copy(copy) => {
                let [from, to] = copy.ends().map(|end| end.region.address);
                detail(
                    COPIES,
                    format!("{:?} bytes from {from:#x} to {to:#x}", copy.extent),
                );
                format!("MEMCPY {}to{}", letter(&copy.from), letter(&copy.to))
            }
            Task::Fill(fill) => {
                let (extent, size, to) = (fill.extent, fill.element_size, fill.to.pointer);
                detail(
                    FILLS,
                    format!("{extent:?} elements of size {size} at {to:?}"),
                );
                detail(FILLS, format!("value {:#x}", fill.value));
                "MEMSET".into()
            }
            &Task::Host(function, data) => {
                detail(HOST_FUNCTIONS, format!("{function:?}({data:?})"));
                "HOST".into()
            }
            Task::Child(child) => format!("CHILD graph {}", self.add(&child.graph)),
            Task::Empty => "EMPTY".into(),
            Task::Wait(event, _) => {
                detail(EVENTS, format!("for {event:?}"));
                "EVENT_WAIT".into()
            }
            Task::Record(event, _) => {
                detail(EVENTS, format!("of {event:?}"));
                "EVENT_RECORD".into()
            }
            Task::Allocate(allocate) => {
                let block = &allocate.block;
                format!("MEM_ALLOC {} bytes at {:?}", block.size, block.address())
            }
            Task::Free(block) => format!("MEM_FREE {:?}", block.address()),
            Task::MemoryOperations(batch, _) => {
                format!("BATCH_MEM_OP of {}", batch.parameters.len())
            }
        };
        let wanted = details
            .into_iter()
            .filter(|(flag, _)| self.flags & flag != 0);
        [title]
            .into_iter()
            .chain(wanted.map(|(_, text)| text))
            .collect()
    }
}

/// Whether a side of a copy is an array, on a device or on the host.
fn letter(end: &End) -> char {
    match (end.spot.array(), end.owner()) {
        (Some(_), _) => 'A',
        (_, Some(_)) => 'D',
        _ => 'H',
    }
}
