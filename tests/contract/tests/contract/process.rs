//! Living in the application's process.

use crate::log::{Log, SLOW};
use clr_test_contract::{Rig, isolated};
use rocclr::{Command, DeviceKind, Stage};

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

#[test]
fn the_applications_own_cuda_context_stays_current() {
    isolated(|rig| {
        if rig.device.info().kind != DeviceKind::Cuda {
            return;
        }
        type Create = unsafe extern "C" fn(*mut usize, u32, i32) -> u32;
        type GetCurrent = unsafe extern "C" fn(*mut usize) -> u32;
        // SAFETY: the library is loaded already and stays so, and these are its prototypes.
        let (create, get_current) = unsafe {
            let driver = libloading::Library::new("libcuda.so.1").unwrap();
            let create = *driver.get::<Create>(b"cuCtxCreate_v2").unwrap();
            (
                create,
                *driver.get::<GetCurrent>(b"cuCtxGetCurrent").unwrap(),
            )
        };
        let current_after_work = || {
            let (log, mut context) = (Log::new(rig.device), 1);
            rig.send(log.append(rig, 7, 0));
            rig.finish();
            assert_eq!(log.entries(), [7]);
            // SAFETY: the pointer is to a live handle.
            assert_eq!(unsafe { get_current(&mut context) }, 0);
            context
        };
        assert_eq!(current_after_work(), 0);
        let mut own = 0;
        // SAFETY: the pointer is to a live handle.
        assert_eq!(unsafe { create(&mut own, 0, 0) }, 0);
        assert_eq!(current_after_work(), own);
    });
}
