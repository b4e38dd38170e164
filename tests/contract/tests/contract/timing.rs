//! Timestamps. Only their order is checked, never a speed.

use crate::log::{Log, SLOW};
use clr_test_contract::{Rig, on_each_device};
use rocclr::{Command, Event, Fill, Operation, Times, Tracking, clock};

fn timed(rig: &Rig, operation: Operation) -> Event {
    let mut command = Command::new(operation);
    command.tracking = Tracking::Timed;
    rig.enqueue(command).unwrap().unwrap()
}

#[test]
fn times_follow_the_queue_and_lie_on_the_hosts_clock() {
    /// Far more than two clocks' misalignment, and far less than a wrong origin gives.
    const SLACK: u64 = 5_000_000;
    on_each_device(|rig| {
        let (log, memory) = (Log::new(rig.device), rig.zeros::<u8>(1 << 20));
        let operations = [
            Operation::Marker,
            log.append(rig, 1, SLOW),
            Operation::Fill(Fill::linear(memory.address(), 1 << 20, &[1])),
            log.append(rig, 2, 0),
            Operation::Marker,
        ];
        let before = clock::now();
        let events = operations.map(|operation| timed(rig, operation));
        rig.finish();
        let after = clock::now();
        let all = events.map(|event| event.times().expect("it is timed and complete"));
        for times @ Times {
            queued,
            submitted,
            started,
            ended,
        } in all
        {
            assert!(
                [before, queued, submitted, started, ended, after + SLACK].is_sorted(),
                "{times:?}"
            );
        }
        assert!(
            all.is_sorted_by(|one, next| one.ended <= next.started),
            "{all:?}"
        );
        assert!(all[1].started < all[1].ended, "{all:?}");
    });
}

#[test]
fn only_timed_commands_have_times() {
    on_each_device(|rig| {
        let event = rig.track(Operation::Marker, &[]);
        assert_eq!((event.wait(), event.times()), (Ok(()), None));
    });
}
