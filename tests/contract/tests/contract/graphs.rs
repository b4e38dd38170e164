//! Graphs: work that is validated once and replayed as one command.

use crate::allocations;
use crate::log::{Log, SLOW};
use clr_test_contract::{Arg, Rig, compile, isolated, line, on_each_device};
use rocclr::{
    Address, Command, Error, Event, Fill, Graph, Node, Operation, Step, Tracking, Transfer, clock,
};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

fn node(operation: Operation) -> Node {
    Node::capture(Command::new(operation)).unwrap()
}

fn host(task: impl Fn() -> rocclr::Result<()> + Send + Sync + 'static) -> Node {
    Node::new(Step::Host(Arc::new(task)))
}

fn chain(rig: &Rig, nodes: impl IntoIterator<Item = Node>) -> Arc<Graph> {
    let nodes = Vec::from_iter(nodes);
    let edges = Vec::from_iter((1..nodes.len()).map(|index| [index - 1, index]));
    Graph::new(rig.device, nodes, &edges).unwrap()
}

fn replay(rig: &Rig, graph: &Arc<Graph>, waits: &[&Event]) -> Event {
    let mut command = graph.replay();
    command.waits.extend(waits.iter().copied().cloned());
    command.tracking = Tracking::Timed;
    rig.enqueue(command).unwrap().unwrap()
}

#[test]
fn nodes_follow_their_edges_in_every_replay_in_flight() {
    on_each_device(|rig| {
        let log = Log::new(rig.device);
        let nodes = [3, 1, 0, 2].map(|entry| node(log.append(rig, entry, 1000)));
        let graph = Graph::new(rig.device, nodes.into(), &[[3, 0], [1, 3], [2, 1]]).unwrap();
        for _ in 0..100 {
            rig.enqueue(graph.replay()).unwrap();
            rig.send(log.append(rig, 4, 0));
        }
        drop(graph);
        rig.finish();
        assert!(log.entries().into_iter().eq((0..5).cycle().take(500)));
    });
}

#[test]
fn large_and_small_nodes_of_every_kind_see_each_others_results() {
    const COUNT: usize = 1 << 16;
    on_each_device(|rig| {
        let text = "kernel void add(global uint *a, uint n) { a[get_global_id(0)] += n; }";
        let add = compile(text).kernel("add").unwrap();
        let (a, b, mut out) = (rig.zeros::<u32>(COUNT), rig.zeros::<u32>(COUNT), [0u32; 65]);
        let copy =
            |from, to, size, pageable| Operation::Copy(Transfer::linear(from, to, size, pageable));
        let operations = [
            Operation::Fill(Fill::linear(a.address(), 4 * COUNT, &[5, 0, 0, 0])),
            rig.launch(&add, line(1, 64), &[a.arg(), Arg::value(10u32)]),
            Operation::Marker,
            copy(a.address(), b.address(), 4 * COUNT, false),
            copy(a.address(), b.address(), 0, false),
            rig.launch(
                &add,
                line(COUNT as u32 / 64, 64),
                &[b.arg(), Arg::value(100u32)],
            ),
            copy(
                b.address(),
                out.as_mut_ptr() as Address,
                size_of_val(&out),
                true,
            ),
            Operation::Fill(Fill::linear(b.address(), 4, &[0])),
        ];
        let graph = chain(rig, operations.map(node));
        for _ in 0..20 {
            assert_eq!(replay(rig, &graph, &[]).wait(), Ok(()));
            assert_eq!((&out[..64], out[64]), (&[115; 64][..], 105));
            let b = b.read();
            assert_eq!([b[0], b[63], b[COUNT - 1]], [0, 115, 105]);
        }
    });
}

#[test]
fn host_steps_take_their_place_and_the_times_cover_all_nodes() {
    on_each_device(|rig| {
        let (log, visit) = (Log::new(rig.device), Arc::new(AtomicUsize::new(0)));
        let note = visit.clone();
        let nodes = [
            node(log.append(rig, 0, SLOW)),
            host(log.appender(1)),
            host(move || {
                note.store(clock::now() as usize, Relaxed);
                Ok(())
            }),
            node(log.append(rig, 2, SLOW)),
            node(log.append(rig, 3, 0)),
        ];
        let graphs = [
            chain(rig, nodes),
            chain(rig, [host(log.appender(4))]),
            chain(rig, []),
        ];
        let events = [0, 1, 2, 0, 1, 2].map(|index| replay(rig, &graphs[index], &[]));
        rig.finish();
        assert_eq!(log.entries(), [0, 1, 2, 3, 4, 0, 1, 2, 3, 4]);
        let times = events[3].times().unwrap();
        let visit = visit.load(Relaxed) as u64;
        assert!(
            (times.started..times.ended).contains(&visit),
            "{times:?} {visit}"
        );
    });
}

#[test]
fn an_update_changes_only_later_replays() {
    on_each_device(|rig| {
        let (log, gate) = (Log::new(rig.device), Event::user());
        let mut graph = chain(rig, [1, 2, 3].map(|entry| node(log.append(rig, entry, 0))));
        replay(rig, &graph, &[&gate]);
        graph.update(1, node(log.append(rig, 20, 0)));
        replay(rig, &graph, &[]);
        graph.update(0, host(log.appender(10)));
        let other = Rig::new(rig.device);
        let last = replay(&other, &graph, &[&rig.track(Operation::Marker, &[])]);
        gate.set(Ok(()));
        assert_eq!(last.wait(), Ok(()));
        assert_eq!(log.entries(), [1, 2, 3, 1, 20, 3, 10, 20, 3]);
    });
}

#[test]
fn a_replay_holds_what_its_nodes_keep() {
    on_each_device(|rig| {
        let (witness, gate, mut marker) = (Arc::new(()), Event::user(), Node::new(Step::Marker));
        marker.keeps.push(witness.clone());
        replay(rig, &chain(rig, [marker]), &[&gate]);
        assert_eq!(Arc::strong_count(&witness), 2);
        gate.set(Ok(()));
        rig.finish();
        assert_eq!(Arc::strong_count(&witness), 1);
    });
}

#[test]
fn a_failed_node_fails_the_replay_and_what_waits_for_it() {
    isolated(|rig| {
        let trap = compile("kernel void trap() { __builtin_trap(); }").kernel("trap");
        let (log, other) = (Log::new(rig.device), Rig::new(rig.device));
        let nodes = [
            node(log.append(rig, 1, SLOW)),
            node(rig.launch(&trap.unwrap(), line(1, 1), &[])),
            node(Operation::Marker),
            host(|| Err(Error::System("a host step ran after a failure".into()))),
        ];
        let event = replay(rig, &chain(rig, nodes), &[]);
        assert_eq!(
            other.track(Operation::Marker, &[&event]).wait(),
            Err(Error::DependencyFailed)
        );
        assert!(
            matches!(event.wait(), Err(Error::Fault(_))),
            "{:?}",
            event.wait()
        );
    });
}

#[test]
fn each_replay_prints() {
    let outputs = isolated(|rig| {
        let speak = compile(r#"kernel void speak(int n) { printf("<%d>", n); }"#).kernel("speak");
        let speak =
            |n: i32| node(rig.launch(speak.as_ref().unwrap(), line(1, 1), &[Arg::value(n)]));
        let graph = chain(rig, [speak(1), speak(2), host(|| Ok(())), speak(3)]);
        for _ in 0..2 {
            replay(rig, &graph, &[]);
        }
        rig.finish();
    });
    for output in outputs {
        assert!(output.stdout.contains("<1><2><3><1><2><3>"), "{output}");
    }
}

#[test]
fn a_replay_allocates_nothing_for_each_node() {
    const NODES: u32 = 2000;
    isolated(|rig| {
        let count = compile("kernel void count(global uint *n) { atomic_inc(n); }").kernel("count");
        let (count, total) = (count.unwrap(), rig.zeros::<u32>(1));
        let launch = |index| rig.launch(&count, line(1 + index % 4 / 3 * 4, 1), &[total.arg()]);
        let graph = chain(rig, (0..NODES).map(launch).map(node));
        // A device may prepare something of its own at the second replay.
        (0..2).for_each(|_| assert_eq!(replay(rig, &graph, &[]).wait(), Ok(())));
        let allocations =
            allocations::during(|| assert_eq!(replay(rig, &graph, &[]).wait(), Ok(())));
        assert!(allocations < 50, "{allocations}");
        assert_eq!(total.read(), [6 * NODES]);
    });
}
