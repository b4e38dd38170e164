//! Races between the application's threads, the devices and the service threads.

use super::device::{FAULTS, Flag, Hardware, Log};
use super::schedules::explore;
use crate::backend::Latch;
use crate::queue::fake::{Bench, REFUSED, command, fill, replay, send};
use crate::*;
use shuttle::sync::mpsc;
use shuttle::thread::{JoinHandle, spawn};
use std::sync::Arc;

struct World {
    devices: [&'static Device; 2],
    log: Log,
}

fn check(scenario: fn(&World)) {
    let devices = [(); 2].map(|()| Bench::new().device);
    explore(move || {
        let log = Log::default();
        scenario(&World { devices, log })
    });
}

impl World {
    fn queue_on(&self, device: usize, out_of_order: bool) -> Arc<Queue> {
        let options = QueueOptions {
            out_of_order,
            ..QueueOptions::default()
        };
        let hardware = Hardware::start(self.log.clone());
        Arc::new(Queue::over(self.devices[device], hardware, options))
    }

    fn queue(&self) -> Arc<Queue> {
        self.queue_on(0, false)
    }

    fn ran(&self) -> Vec<Address> {
        self.log.lock().clone()
    }

    /// A host function that is logged like a fill.
    fn task(&self, label: Address) -> impl Fn() -> Result<()> + Send + Sync + use<> {
        let log = self.log.clone();
        move || {
            log.lock().push(label);
            Ok(())
        }
    }

    fn on_host(&self, label: Address, waits: &[&Event]) -> Command {
        Command {
            operation: Operation::Host(Box::new(self.task(label))),
            ..command(0, waits)
        }
    }
}

/// A user event that another thread sets at any time.
fn gate(outcome: Result<()>) -> Event {
    let gate = Event::user();
    beside(&gate, |gate| gate.set(outcome));
    gate
}

fn beside<T: Clone + Send + 'static, R: Send + 'static>(
    shared: &T,
    action: impl FnOnce(T) -> R + Send + 'static,
) -> JoinHandle<R> {
    let shared = shared.clone();
    spawn(move || action(shared))
}

/// Gets the status that a callback is given. Unlike a wait, this asks nothing of the queue.
fn notice(event: &Event, stage: Stage) -> mpsc::Receiver<Status> {
    let (sender, receiver) = mpsc::channel();
    event.on(stage, Box::new(move |status| sender.send(status).unwrap()));
    receiver
}

/// Makes `command` keep something, and gives the flag that is opened when that is dropped.
fn watch_release(command: &mut Command) -> Arc<Flag> {
    struct Kept(Arc<Flag>);
    impl Drop for Kept {
        fn drop(&mut self) {
            if !std::thread::panicking() {
                self.0.open();
            }
        }
    }
    let flag = Arc::<Flag>::default();
    command.keeps.push(Arc::new(Kept(flag.clone())));
    flag
}

#[test]
fn one_of_two_setters_wins_and_everyone_sees_its_outcome() {
    fn race(event: Event) {
        let failure = beside(&event, |event| event.set(Err(Error::Cancelled(-1))));
        let waiter = beside(&event, |event| event.wait());
        let called = notice(&event, Stage::Ended);
        let succeeded = event.set(Ok(()));
        assert_ne!(succeeded, failure.join().unwrap());
        assert_eq!(succeeded, waiter.join().unwrap().is_ok());
        assert_eq!(succeeded, called.recv().unwrap() == Status::Complete);
    }
    check(|_| race(Event::user()));
    check(|_| race(Event::user_with(Some(Arc::new(Flag::default())))));
}

#[test]
fn a_gate_that_opens_at_any_time_keeps_the_order() {
    check(|world| {
        let queue = world.queue();
        let first = send(&queue, command(1, &[&gate(Ok(()))]));
        let waiter = beside(&first, |first| first.wait());
        let second = send(&queue, command(2, &[]));
        queue.finish();
        assert!(matches!(second.phase(), event::Phase::Ended(Ok(()))));
        assert_eq!((world.ran(), waiter.join().unwrap()), (vec![1, 2], Ok(())));
    });
}

#[test]
fn a_gate_that_fails_at_any_time_skips_only_its_dependants() {
    check(|world| {
        let (queue, other) = (world.queue(), world.queue());
        let first = send(&queue, command(1, &[&gate(Err(Error::Cancelled(-1)))]));
        let second = send(&other, command(2, &[&first]));
        send(&other, command(3, &[]));
        other.finish();
        assert_eq!(second.status(), Status::Failed(Error::DependencyFailed));
        assert_eq!((world.ran(), other.take_error()), (vec![3], None));
    });
}

#[test]
fn two_threads_each_finish_their_own_commands_on_one_queue() {
    check(|world| {
        let queue = world.queue();
        let use_queue = |queue: Arc<Queue>, label, waits: &[&Event]| {
            let event = send(&queue, command(label, waits));
            queue.finish();
            assert!(matches!(event.phase(), event::Phase::Ended(Ok(()))));
        };
        let other = beside(&queue, move |queue| use_queue(queue, 1, &[&gate(Ok(()))]));
        use_queue(queue.clone(), 2, &[]);
        other.join().unwrap();
        assert!(queue.is_idle() && world.ran().len() == 2);
    });
}

#[test]
fn queues_that_wait_for_each_other_are_finished_from_both_ends() {
    check(|world| {
        let queues = [world.queue(), world.queue()];
        let follow = |last, label| send(&queues[label as usize % 2], command(label, &[&last]));
        let last = (1..=3).fold(gate(Ok(())), follow);
        let other = beside(&queues[0], |queue| queue.finish());
        queues[1].finish();
        assert!(matches!(last.phase(), event::Phase::Ended(Ok(()))));
        other.join().unwrap();
        assert_eq!(world.ran(), [1, 2, 3]);
    });
}

#[test]
fn a_fault_reaches_dependants_whoever_asks_first() {
    check(|world| {
        let (queue, other) = (world.queue(), world.queue());
        let fault = send(&queue, command(FAULTS, &[]));
        let asker = beside(&fault, |fault| fault.wait());
        let on_device = send(&other, command(1, &[&fault]));
        let on_host = send(&other, world.on_host(2, &[&fault]));
        assert_eq!(on_device.wait(), Err(Error::DependencyFailed));
        assert_eq!(on_host.wait(), Err(Error::DependencyFailed));
        assert_eq!(asker.join().unwrap(), Err(Error::OutOfMemory));
        assert_eq!(queue.take_error(), Some(Error::OutOfMemory));
        assert!(!world.ran().contains(&2));
    });
}

#[test]
fn a_refusal_goes_to_the_caller_or_the_event_and_holds_nothing_up() {
    check(|world| {
        let queue = world.queue();
        // SAFETY: the device touches no memory.
        let refused = unsafe { queue.enqueue(command(REFUSED, &[&gate(Ok(()))])) };
        send(&queue, command(1, &[])).wait().unwrap();
        assert_eq!(queue.take_error().is_some(), refused.is_ok());
        assert_eq!(
            refused.and_then(|it| it.unwrap().wait()),
            Err(Error::OutOfMemory)
        );
    });
}

#[test]
fn work_passes_between_devices_though_nobody_waits() {
    check(|world| {
        let (near, far) = (world.queue(), world.queue_on(1, false));
        let first = send(&near, command(1, &[&gate(Ok(()))]));
        let second = send(&far, command(2, &[&first]));
        assert_eq!(notice(&second, Stage::Ended).recv(), Ok(Status::Complete));
        assert_eq!(world.ran(), [1, 2]);
    });
}

#[test]
fn callbacks_for_both_stages_come_though_nobody_waits() {
    check(|world| {
        let queue = world.queue();
        let event = send(&queue, command(1, &[&gate(Ok(()))]));
        let ended = beside(&event, |event| notice(&event, Stage::Ended).recv());
        assert_ne!(notice(&event, Stage::Submitted).recv(), Ok(Status::Queued));
        assert_eq!(ended.join().unwrap(), Ok(Status::Complete));
    });
}

#[test]
fn a_callback_may_use_its_own_queue() {
    check(|world| {
        let (queue, next) = (world.queue(), Event::user());
        let first = send(&queue, command(1, &[]));
        send(&queue, command(2, &[&next]));
        let (own, (sender, done)) = (queue.clone(), mpsc::channel());
        let callback = move |_| {
            send(&own, command(3, &[]));
            next.set(Ok(()));
            own.finish();
            sender.send(()).unwrap();
        };
        first.on(Stage::Ended, Box::new(callback));
        queue.finish();
        done.recv().unwrap();
        assert_eq!(world.ran(), [1, 2, 3]);
    });
}

#[test]
fn host_functions_keep_their_place() {
    check(|world| {
        let queue = world.queue();
        send(&queue, command(1, &[]));
        send(&queue, world.on_host(2, &[]));
        send(&queue, command(3, &[]));
        let other = beside(&queue, |queue| queue.finish());
        let blocking = Command {
            blocking: true,
            ..world.on_host(4, &[])
        };
        send(&queue, blocking);
        assert_eq!(world.ran(), [1, 2, 3, 4]);
        other.join().unwrap();
    });
}

#[test]
fn nothing_passes_a_barrier_whichever_gate_opens_first() {
    check(|world| {
        let queue = world.queue_on(0, true);
        send(&queue, command(1, &[&gate(Ok(()))]));
        send(&queue, world.on_host(1, &[&gate(Ok(()))]));
        let barrier = Command {
            order: Order::Barrier,
            ..command(2, &[])
        };
        send(&queue, barrier);
        send(&queue, command(3, &[])).wait().unwrap();
        assert_eq!(world.ran(), [1, 1, 2, 3]);
    });
}

#[test]
fn a_graph_keeps_its_order_while_another_command_passes() {
    check(|world| {
        let queue = world.queue_on(0, true);
        let passing = beside(&queue, |queue| send(&queue, command(FAULTS, &[])).wait());
        let task = Node::new(Step::Host(Arc::new(world.task(2))));
        assert_eq!(replay(&queue, vec![fill(1), task, fill(3)]).wait(), Ok(()));
        assert_eq!(passing.join().unwrap(), Err(Error::OutOfMemory));
        let mut ran = world.ran();
        ran.retain(|&label| label != FAULTS);
        assert_eq!(ran, [1, 2, 3]);
    });
}

#[test]
fn a_queue_that_is_dropped_or_hurried_releases_what_its_commands_keep() {
    fn race(world: &World, is_dropped: bool) {
        let (queue, mut last) = (world.queue(), command(2, &[&gate(Ok(()))]));
        let released = watch_release(&mut last);
        send(&queue, world.on_host(1, &[]));
        send(&queue, last);
        match is_dropped {
            true => drop(queue),
            false => queue.retire_soon(),
        }
        released.wait();
        assert_eq!(world.ran(), [1, 2]);
    }
    check(|world| race(world, true));
    check(|world| race(world, false));
}
