//! What an AMD GPU does while a kernel holds one of the hardware queues that all queues share.

use crate::log::Log;
use clr_test_contract::{Array, Rig, compile, isolated, line};
use rocclr::{DeviceKind, Event, MemoryKind, Operation, Stage, Status};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc;

/// A word for which kernels spin.
struct Gate(Array<u32>);

impl Gate {
    fn new(rig: &Rig) -> Option<Self> {
        let is_amd = rig.device.info().kind == DeviceKind::Hsa;
        is_amd.then(|| Self(Array::new(rig.device, MemoryKind::Host, &[0])))
    }

    fn hold(&self, rig: &Rig) {
        let text = "kernel void spin(global atomic_uint *gate) {
            while (!atomic_load_explicit(gate, memory_order_acquire, memory_scope_all_svm_devices)) {}
        }";
        let kernel = compile(text).kernel("spin").unwrap();
        rig.send(rig.launch(&kernel, line(1, 1), &[self.0.arg()]));
    }

    fn open(&self) {
        // SAFETY: it is a word of host memory.
        unsafe { AtomicU32::from_ptr(self.0.address() as *mut u32) }.store(1, Ordering::Release);
    }
}

#[test]
fn more_events_than_the_driver_has_signals_complete() {
    isolated(|rig| {
        let Some(gate) = Gate::new(rig) else { return };
        let (log, (sender, receiver)) = (Log::new(rig.device), mpsc::channel());
        gate.hold(rig);
        let events: Vec<Event> = (0..10_000)
            .map(|entry| rig.track(log.append(rig, entry, 0), &[]))
            .collect();
        events[9000].on(
            Stage::Ended,
            Box::new(move |status| sender.send(status).unwrap()),
        );
        assert_eq!(events[0].status(), Status::Submitted);
        gate.open();
        assert_eq!(
            (events[8000].wait(), receiver.recv()),
            (Ok(()), Ok(Status::Complete))
        );
        rig.finish();
        assert!(log.entries().into_iter().eq(0..10_000));
    });
}

#[test]
fn no_wait_includes_the_later_work_of_another_queue() {
    isolated(|rig| {
        let Some(gate) = Gate::new(rig) else { return };
        let (log, others) = (Log::new(rig.device), [(); 8].map(|()| Rig::new(rig.device)));
        (0..3).for_each(|entry| rig.send(log.append(rig, entry, 1000)));
        others.iter().for_each(|other| gate.hold(other));
        rig.finish();
        // Nor does a copy outside any queue.
        assert_eq!(
            (log.entries(), rig.array(&[7u8]).read()),
            (vec![0, 1, 2], vec![7])
        );
        gate.open();
        others.iter().for_each(Rig::finish);
    });
}

#[test]
fn a_full_ring_takes_the_rest_when_it_drains() {
    isolated(|rig| {
        let Some(gate) = Gate::new(rig) else { return };
        let (log, (sender, receiver)) = (Log::new(rig.device), mpsc::channel());
        gate.hold(rig);
        std::thread::scope(|scope| {
            scope.spawn(|| {
                for entry in 0..19_000 {
                    rig.send(log.append(rig, entry, 0));
                    rig.send(Operation::Marker);
                    sender.send(()).unwrap();
                }
            });
            // The sender falls silent when it has to wait.
            while receiver
                .recv_timeout(std::time::Duration::from_millis(300))
                .is_ok()
            {}
            gate.open();
        });
        rig.finish();
        assert!(log.entries().into_iter().eq(0..19_000));
    });
}
