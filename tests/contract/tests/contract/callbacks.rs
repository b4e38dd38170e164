//! Callbacks and host tasks, which happen though nobody waits for the queue.

use crate::log::{Log, SLOW};
use clr_test_contract::{Rig, on_each_device};
use rocclr::{Error, Event, Operation, Stage, Status};
use std::sync::mpsc;
use std::time::Duration;

const HANG_GUARD: Duration = Duration::from_secs(120);

#[test]
fn each_callback_runs_once_after_its_command() {
    on_each_device(|rig| {
        let (log, (sender, receiver)) = (Log::new(rig.device), mpsc::channel());
        for entry in 0..500 {
            let rounds = if entry == 0 { SLOW } else { 0 };
            let sender = sender.clone();
            let callback = move |status| sender.send((entry, status)).unwrap();
            rig.track(log.append(rig, entry, rounds), &[])
                .on(Stage::Ended, Box::new(callback));
        }
        drop(sender);
        let mut seen = Vec::new();
        while let Ok((entry, status)) = receiver.recv_timeout(HANG_GUARD) {
            assert_eq!(status, Status::Complete);
            assert!(log.entries().len() > entry as usize);
            seen.push(entry);
        }
        seen.sort();
        assert!(seen.into_iter().eq(0..500));
    });
}

#[test]
fn a_callback_may_open_a_gate() {
    on_each_device(|rig| {
        let (gate, log) = (Event::user(), Log::new(rig.device));
        let first = rig.track(log.append(rig, 1, SLOW), &[]);
        let second = rig.track(log.append(rig, 2, 0), &[&gate]);
        first.on(Stage::Ended, Box::new(move |_| assert!(gate.set(Ok(())))));
        assert_eq!((second.wait(), log.entries()), (Ok(()), vec![1, 2]));
    });
}

#[test]
fn a_host_task_that_blocks_holds_only_its_own_queue() {
    on_each_device(|rig| {
        let (log, other) = (Log::new(rig.device), Rig::new(rig.device));
        let (started, release) = (Event::user(), Event::user());
        let events = (started.clone(), release.clone());
        rig.send(log.append(rig, 1, SLOW));
        rig.send(Operation::Host(Box::new(move || {
            events.0.set(Ok(()));
            events.1.wait()
        })));
        rig.send(log.append(rig, 3, 0));
        assert_eq!(
            other.track(log.append(&other, 2, 0), &[&started]).wait(),
            Ok(())
        );
        release.set(Ok(()));
        rig.finish();
        assert_eq!(log.entries(), [1, 2, 3]);
    });
}

#[test]
fn a_failed_host_task_reaches_its_event_its_callback_and_its_queue() {
    on_each_device(|rig| {
        let failure = || Error::System("on purpose".into());
        let (sender, receiver) = mpsc::channel();
        let task = rig.track(Operation::Host(Box::new(move || Err(failure()))), &[]);
        task.on(
            Stage::Ended,
            Box::new(move |status| sender.send(status).unwrap()),
        );
        assert_eq!(
            receiver.recv_timeout(HANG_GUARD),
            Ok(Status::Failed(failure()))
        );
        assert_eq!(task.wait(), Err(failure()));
        assert_eq!(rig.queue.take_error(), Some(failure()));
    });
}
