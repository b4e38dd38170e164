//! Scheduling against a device that is stepped by hand.

use super::fake::*;
use crate::*;
use std::sync::{Arc, mpsc};

#[test]
fn a_gate_holds_later_commands_in_the_core() {
    let (queue, device) = Bench::new().queue(false);
    let gate = Event::user();
    send(&queue, command(1, &[]));
    let gated = send(&queue, command(2, &[&gate]));
    send(&queue, command(3, &[]));
    assert_eq!((device.log(), gated.status()), (vec![1], Status::Queued));
    assert!(gate.set(Ok(())) && !gate.set(Ok(())));
    assert_eq!(
        (device.log(), gated.status()),
        (vec![1, 2, 3], Status::Submitted)
    );
    (0..2).for_each(|_| device.step(None));
    assert_eq!(gated.status(), Status::Complete);
    assert!(!queue.is_idle());
}

#[test]
fn out_of_order_commands_pass_a_gate_but_not_a_barrier() {
    let (queue, device) = Bench::new().queue(true);
    let gates = [Event::user(), Event::user()];
    let ordered = |label, order| Command {
        order,
        ..command(label, &[])
    };
    send(&queue, command(1, &[&gates[0]]));
    send(&queue, ordered(2, Order::AfterAll));
    send(&queue, command(3, &[]));
    send(&queue, ordered(4, Order::Barrier));
    send(&queue, command(5, &[&gates[1]]));
    send(&queue, command(6, &[]));
    assert_eq!(device.log(), [3]);
    gates[0].set(Ok(()));
    assert_eq!(device.log(), [3, 1, 2, 4, 6]);
    gates[1].set(Ok(()));
    assert_eq!(device.log(), [3, 1, 2, 4, 6, 5]);
}

#[test]
fn a_failed_gate_skips_only_its_dependants() {
    let (queue, device) = Bench::new().queue(false);
    let gate = Event::user();
    let first = send(&queue, command(1, &[&gate]));
    let second = send(&queue, command(2, &[&first]));
    send(&queue, command(3, &[]));
    gate.set(Err(Error::Cancelled(-5)));
    assert_eq!(second.wait(), Err(Error::DependencyFailed));
    assert_eq!((device.log(), queue.take_error()), (vec![3], None));
}

#[test]
fn failures_reach_the_caller_or_the_event() {
    let (queue, device) = Bench::new().queue(false);
    assert!(matches!(
        // SAFETY: the fake device touches no memory.
        unsafe { queue.enqueue(command(REFUSED, &[])) },
        Err(Error::OutOfMemory)
    ));
    let gate = Event::user();
    let (refused, faulting) = (
        send(&queue, command(REFUSED, &[&gate])),
        send(&queue, command(1, &[])),
    );
    gate.set(Ok(()));
    device.step(Some(Error::Fault("trap".into())));
    assert_eq!(
        (refused.wait(), faulting.wait()),
        (Err(Error::OutOfMemory), Err(Error::Fault("trap".into())))
    );
    assert_eq!(
        [queue.take_error(), queue.take_error()],
        [Some(Error::OutOfMemory), None]
    );
}

#[test]
fn a_device_waits_for_its_own_work_and_the_core_for_another_device() {
    let bench = Bench::new();
    let ((first, first_device), (near, near_device)) = (bench.queue(false), bench.queue(false));
    let (far, far_device) = Bench::new().queue(false);
    let event = send(&first, command(1, &[]));
    send(&near, command(2, &[&event]));
    send(&far, command(3, &[&event]));
    assert_eq!((near_device.log(), far_device.log()), (vec![0, 2], vec![]));
    first_device.step(None);
    far_device.await_submitted(1);
    assert_eq!(far_device.log(), [3]);
}

#[test]
fn a_long_chain_across_queues_needs_no_stack() {
    let bench = Bench::new();
    let queues = [bench.queue(false), bench.queue(false)];
    let gate = Event::user();
    let last = (0..50_000).fold(gate.clone(), |earlier, index| {
        send(&queues[index % 2].0, command(1, &[&earlier]))
    });
    gate.set(Ok(()));
    assert_eq!(last.status(), Status::Submitted);
}

#[test]
fn a_dropped_queue_still_retires_its_commands() {
    let bench = Bench::new();
    let ((queue, device), (dropped, notice)) = (bench.queue(false), mpsc::channel());
    let buffer = Buffer::new(8, &[bench.device]).unwrap();
    buffer.on_drop(Box::new(move || dropped.send(()).unwrap()));
    let mut command = command(1, &[]);
    command.buffers.push(BufferUse {
        buffer,
        range: 0..8,
        place: Place::Device(bench.device),
        access: Access::Read,
    });
    send(&queue, command);
    drop(queue);
    assert!(notice.try_recv().is_err());
    device.step(None);
    notice.recv().unwrap();
}

#[test]
fn only_stale_bytes_migrate() {
    let bench = Bench::new();
    let (queue, device) = bench.queue(false);
    let buffer = Buffer::new(100, &[bench.device]).unwrap();
    let on_device = Place::Device(bench.device);
    let uses = [
        (0..100, on_device, Access::ReadWrite),
        (10..30, Place::Host, Access::Read),
        (0..50, Place::Host, Access::ReadWrite),
        (0..45, on_device, Access::Overwrite),
        (0..100, on_device, Access::Read),
    ];
    for (count, (range, place, access)) in (1..).zip(uses) {
        let mut command = command(1, &[]);
        command.buffers.push(BufferUse {
            buffer: buffer.clone(),
            range,
            place,
            access,
        });
        send(&queue, command);
        device.await_submitted(count);
        device.step(None);
    }
    queue.finish();
    assert_eq!(*bench.copied.lock(), [20, 10, 20, 5]);
}

#[test]
fn a_failure_on_another_queue_is_seen_before_that_queue_is_asked() {
    let bench = Bench::new();
    let [first, second, third] = [(); 3].map(|()| bench.queue(false));
    let faulting = send(&first.0, command(1, &[]));
    let dependent = send(&second.0, command(2, &[&faulting]));
    let indirect = send(&third.0, command(3, &[&dependent]));
    first.1.step(Some(Error::Fault("trap".into())));
    for device in [&second.1, &second.1, &third.1, &third.1] {
        device.step(None);
    }
    assert_eq!(indirect.status(), Status::Failed(Error::DependencyFailed));
}

#[test]
fn a_host_task_is_skipped_after_a_failure_on_the_device() {
    let bench = Bench::new();
    let ((first, first_device), (second, second_device)) = (bench.queue(false), bench.queue(false));
    let faulting = send(&first, command(1, &[]));
    let tasks = [&first, &second].map(|queue| {
        let operation = Operation::Host(Box::new(|| Err(Error::System("it ran".into()))));
        let task = Command {
            operation,
            ..command(0, &[&faulting])
        };
        send(queue, task)
    });
    first_device.step(Some(Error::Fault("trap".into())));
    second_device.step(None);
    for task in tasks {
        assert_eq!(task.wait(), Err(Error::DependencyFailed));
    }
}

#[test]
fn a_graph_keeps_the_failure_of_an_early_node_until_its_last_has_ended() {
    let (queue, device) = Bench::new().queue(false);
    let event = replay(&queue, vec![fill(1), fill(2)]);
    device.step(Some(Error::OutOfMemory));
    assert_eq!(event.status(), Status::Submitted);
    device.step(None);
    assert_eq!(event.status(), Status::Failed(Error::OutOfMemory));
}

#[test]
fn a_graph_that_is_refused_halfway_fails_once_the_rest_has_ended() {
    let (queue, device) = Bench::new().queue(false);
    let event = replay(&queue, vec![fill(1), fill(REFUSED), fill(2)]);
    assert_eq!(event.status(), Status::Queued);
    device.step(None);
    assert_eq!(
        (event.wait(), device.log()),
        (Err(Error::OutOfMemory), vec![1])
    );
}

#[test]
fn a_command_that_passes_a_graph_is_not_blamed_for_its_failure() {
    let (queue, device) = Bench::new().queue(true);
    let task = Node::new(Step::Host(Arc::new(|| Ok(()))));
    let graph = replay(&queue, vec![fill(1), task, fill(2)]);
    let other = send(&queue, command(3, &[]));
    device.step(Some(Error::OutOfMemory));
    device.step(None);
    assert_eq!(
        (other.wait(), graph.wait()),
        (Ok(()), Err(Error::OutOfMemory))
    );
    assert_eq!(device.log(), [1, 3]);
}

#[test]
fn a_graph_migrates_what_each_section_reads_and_has_not_written() {
    let bench = Bench::new();
    let (queue, device) = bench.queue(false);
    let mut memory = [0u8; 100];
    // SAFETY: the fake device touches no memory.
    let buffer = unsafe { Buffer::over(memory.as_mut_ptr() as Address, 100, &[bench.device]) };
    let (buffer, on_device) = (buffer.unwrap(), Place::Device(bench.device));
    let uses = [
        (0..30, on_device, Access::Overwrite),
        (10..50, on_device, Access::Read),
        (40..55, on_device, Access::ReadWrite),
        (20..45, Place::Host, Access::Read),
    ];
    let node = |(range, place, access)| {
        let mut node = fill(1);
        node.buffers.push(BufferUse {
            buffer: buffer.clone(),
            range,
            place,
            access,
        });
        node
    };
    let event = replay(&queue, uses.map(node).into());
    for count in 1..=4 {
        device.await_submitted(count);
        device.step(None);
    }
    assert_eq!(event.wait(), Ok(()));
    assert_eq!(*bench.copied.lock(), [25, 10, 5]);
}
