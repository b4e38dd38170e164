//! Living in the application's process.

use crate::log::{Log, SLOW};
use clr_test_contract::{Rig, isolated};
use rocclr::{Command, Stage};

#[test]
fn exit_is_clean_with_work_callbacks_and_threads_under_way() {
    isolated(|rig| {
        let (device, log) = (rig.device, &*Box::leak(Box::new(Log::new(rig.device))));
        let (started, all_started) = std::sync::mpsc::channel();
        for _ in 0..3 {
            let (own, started) = (Rig::new(device), started.clone());
            let own_log = Log::new(device);
            std::thread::spawn(move || {
                for _ in 0..10_000 {
                    let _ = own.enqueue(Command::new(own_log.append(&own, 0, 1000)));
                    own.queue.finish();
                    let _ = started.send(());
                }
            });
        }
        all_started.iter().take(30).for_each(drop);
        for entry in 0..20 {
            rig.track(log.append(rig, entry, SLOW), &[])
                .on(Stage::Ended, Box::new(drop));
        }
        std::process::exit(0);
    });
}
