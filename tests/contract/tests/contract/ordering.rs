//! The order of commands within a queue, between queues and between devices.

use crate::log::{Log, SLOW};
use clr_test_contract::{Rig, devices, line, on_each_device};
use rocclr::{Error, Event, Fill, Operation, Priority, QueueOptions, Status, Transfer};

#[test]
fn a_queue_keeps_its_order_across_kinds_of_work() {
    on_each_device(|rig| {
        let log = Log::new(rig.device);
        rig.send(log.append(rig, 0, SLOW));
        for entry in 1..3000 {
            rig.send(match entry % 500 {
                7 | 8 => log.append_on_host(entry),
                _ => log.append(rig, entry, 0),
            });
        }
        rig.finish();
        assert!(log.entries().into_iter().eq(0..3000));

        let (a, b) = (rig.zeros::<u32>(1 << 20), rig.zeros::<u32>(1 << 20));
        rig.send(Operation::Fill(Fill::linear(
            a.address(),
            4 << 20,
            &[5, 0, 0, 0],
        )));
        rig.send(Operation::Copy(Transfer::linear(
            a.address(),
            b.address(),
            4 << 20,
            false,
        )));
        let text = "kernel void increment(global uint *b) { b[get_global_id(0)]++; }";
        rig.run(text, line(4096, 256), &[b.arg()]);
        assert!(b.read().iter().all(|&value| value == 6));
    });
}

#[test]
fn events_order_queues_of_any_priority() {
    on_each_device(|rig| {
        let rigs = [Priority::Low, Priority::Normal, Priority::High].map(|priority| {
            let out_of_order = false;
            Rig::with(
                rig.device,
                QueueOptions {
                    out_of_order,
                    priority,
                },
            )
        });
        let log = Log::new(rig.device);
        let mut last = rig.track(log.append(rig, 0, SLOW), &[]);
        for (entry, rig) in (1..200).zip(rigs.iter().cycle()) {
            last = rig.track(log.append(rig, entry, 1000), &[&last]);
        }
        assert_eq!(last.wait(), Ok(()));
        assert!(log.entries().into_iter().eq(0..200));
    });
}

#[test]
fn events_order_devices() {
    let rigs: Vec<_> = devices().iter().map(|&device| Rig::new(device)).collect();
    // Host memory that a GPU has pinned is within reach of every device.
    let gpu = devices()
        .iter()
        .find(|device| !device.info().shares_host_memory);
    let log = Log::new(gpu.unwrap_or(&devices()[0]));
    let gate = Event::user();
    let mut last = gate.clone();
    for (entry, rig) in (0..20).zip(rigs.iter().cycle()) {
        last = rig.track(log.append(rig, entry, SLOW / 10), &[&last]);
    }
    gate.set(Ok(()));
    assert_eq!(last.wait(), Ok(()));
    assert!(log.entries().into_iter().eq(0..20));
}

#[test]
fn a_gate_holds_its_queue_and_no_other() {
    on_each_device(|rig| {
        let (gate, log) = (Event::user_on([rig.device]), Log::new(rig.device));
        let first = rig.track(log.append(rig, 0, 0), &[&gate]);
        (1..10_000).for_each(|entry| rig.send(log.append(rig, entry, 0)));
        for _ in 0..16 {
            let (other, own) = (Rig::new(rig.device), Log::new(rig.device));
            other.send(own.append(&other, 1, 0));
            other.finish();
            assert_eq!(own.entries(), [1]);
        }
        assert_eq!((first.status(), log.entries()), (Status::Queued, vec![]));
        assert!(!rig.queue.is_idle());
        gate.set(Ok(()));
        rig.finish();
        assert!(log.entries().into_iter().eq(0..10_000));
    });
}

#[test]
fn threads_that_wait_for_user_events_get_their_outcomes() {
    on_each_device(|rig| {
        // More than a device backs with its own signals.
        let gates: Vec<_> = (0..3000).map(|_| Event::user_on([rig.device])).collect();
        let outcome = |index: usize| match index % 3 {
            0 => Err(Error::Cancelled(-7)),
            _ => Ok(()),
        };
        std::thread::scope(|scope| {
            for index in [0, 0, 1, 1, 1, 2997, 2999] {
                let gate = &gates[index];
                scope.spawn(move || assert_eq!(gate.wait(), outcome(index)));
            }
            std::thread::sleep(std::time::Duration::from_millis(20));
            assert!(gates.iter().all(|gate| gate.status() == Status::Queued));
            for (index, gate) in gates.iter().enumerate() {
                assert!(gate.set(outcome(index)) && !gate.set(Ok(())));
            }
        });
    });
}

#[test]
fn out_of_order_work_passes_a_gated_command() {
    on_each_device(|rig| {
        let options = QueueOptions {
            out_of_order: true,
            ..QueueOptions::default()
        };
        let rig = &Rig::with(rig.device, options);
        let (gate, log) = (Event::user_on([rig.device]), Log::new(rig.device));
        let gated = rig.track(log.append(rig, 2, 0), &[&gate]);
        assert_eq!(rig.track(log.append(rig, 1, 0), &[]).wait(), Ok(()));
        gate.set(Ok(()));
        assert_eq!((gated.wait(), log.entries()), (Ok(()), vec![1, 2]));
    });
}

#[test]
fn failure_skips_what_depends_on_it_and_the_queue_lives() {
    on_each_device(|rig| {
        let (gate, log, other) = (
            Event::user_on([rig.device]),
            Log::new(rig.device),
            Rig::new(rig.device),
        );
        let direct = rig.track(log.append(rig, 1, 0), &[&gate]);
        let indirect = other.track(log.append(&other, 2, 0), &[&direct]);
        let independent = rig.track(log.append(rig, 3, 0), &[]);
        gate.set(Err(Error::Cancelled(-5)));
        assert_eq!(direct.wait(), Err(Error::DependencyFailed));
        assert_eq!(indirect.wait(), Err(Error::DependencyFailed));
        assert_eq!((independent.wait(), log.entries()), (Ok(()), vec![3]));
    });
}

#[test]
fn polling_alone_sees_work_end() {
    on_each_device(|rig| {
        let log = Log::new(rig.device);
        let first = rig.track(log.append(rig, 1, SLOW), &[]);
        rig.send(log.append(rig, 2, SLOW));
        while first.status() != Status::Complete || !rig.queue.is_idle() {
            std::thread::yield_now();
        }
        assert_eq!(log.entries(), [1, 2]);
    });
}

#[test]
fn an_event_outlives_its_queue() {
    on_each_device(|rig| {
        let (log, brief) = (Log::new(rig.device), Rig::new(rig.device));
        let first = brief.track(log.append(&brief, 1, SLOW), &[]);
        drop(brief);
        assert_eq!(rig.track(log.append(rig, 2, 0), &[&first]).wait(), Ok(()));
        assert_eq!((first.wait(), log.entries()), (Ok(()), vec![1, 2]));
    });
}

#[test]
fn threads_share_a_queue() {
    on_each_device(|rig| {
        let log = Log::new(rig.device);
        let work = |thread: u32| {
            for step in 0..200 {
                let append = log.append(rig, thread * 1000 + step, 0);
                match step % 3 {
                    0 => rig.track(append, &[]).wait().unwrap(),
                    1 => rig.send(append),
                    _ => {
                        rig.send(append);
                        rig.finish();
                    }
                }
            }
        };
        std::thread::scope(|scope| {
            (0..6).for_each(|thread| drop(scope.spawn(move || work(thread))))
        });
        rig.finish();
        let mut entries = log.entries();
        entries.sort_by_key(|entry| entry / 1000);
        let expected = (0..6).flat_map(|thread| thread * 1000..thread * 1000 + 200);
        assert!(entries.into_iter().eq(expected));
    });
}
