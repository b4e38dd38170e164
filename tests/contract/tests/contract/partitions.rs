//! Queues that keep to some of a device's compute units.

use clr_test_contract::{Rig, compile, isolated, line, on_each_device};
use rocclr::{Domain, Partition, Queue, QueueOptions};

fn divisible(rig: &Rig) -> Option<Partition> {
    let whole = Partition::whole(rig.device).filter(|whole| whole.compute_units() > 1);
    if whole.is_none() {
        eprintln!("skipping {:?}: it cannot be divided", rig.device);
    }
    whole
}

fn within(rig: &Rig, partition: &Partition) -> Rig {
    let queue = Queue::within(partition, QueueOptions::default()).unwrap();
    Rig { queue, ..*rig }
}

/// Gives a queue of each of `parts` many groups, and returns the most that ran at a time.
fn crowd(rig: &Rig, parts: &[&Partition]) -> u32 {
    let text = "kernel void crowd(global uint *counts) {
        uint x = atomic_inc(counts) + 1;
        atomic_max(counts + 1, x);
        for (uint i = 0; i < 100000; i++) x = x * x + 12345;
        atomic_xchg(counts + 2, x);
        atomic_inc(counts + 3);
        atomic_dec(counts);
    }";
    let (kernel, counts) = (compile(text).kernel("crowd").unwrap(), rig.zeros::<u32>(4));
    let rigs = Vec::from_iter(parts.iter().map(|part| within(rig, part)));
    for rig in &rigs {
        rig.send(rig.launch(&kernel, line(200, 1), &[counts.arg()]));
    }
    rigs.iter().for_each(Rig::finish);
    assert_eq!(counts.read()[3], 200 * parts.len() as u32);
    counts.read()[1]
}

#[test]
fn all_queues_of_a_part_and_of_its_parts_stay_within_its_units() {
    isolated(|rig| {
        let Some(whole) = divisible(rig) else { return };
        let one = &whole.by_counts(&[1]).unwrap()[0];
        let inner = [(); 2].map(|()| one.by_counts(&[1]).unwrap().remove(0));
        assert_eq!(crowd(rig, &[one, one, &inner[0], &inner[1]]), 1);
    });
}

#[test]
fn parts_must_fit() {
    on_each_device(|rig| {
        let Some(whole) = divisible(rig) else { return };
        let all = rig.device.info().compute_units;
        let sizes = |counts: &[u32]| {
            let parts = whole.by_counts(counts)?;
            Some(Vec::from_iter(parts.iter().map(Partition::compute_units)))
        };
        assert_eq!(sizes(&[1, all - 1]), Some(vec![1, all - 1]));
        assert_eq!(
            [sizes(&[1, all]), sizes(&[0]), sizes(&[u32::MAX, 2])],
            [None, None, None]
        );
    });
}

/// The affinity of each thread of this process.
fn affinities() -> Vec<String> {
    let threads = std::fs::read_dir("/proc/self/task").unwrap();
    let affinity = |thread: std::io::Result<std::fs::DirEntry>| {
        let status = std::fs::read_to_string(thread.ok()?.path().join("status")).ok()?;
        let found = status
            .lines()
            .find(|line| line.starts_with("Cpus_allowed:"));
        found.map(String::from)
    };
    threads.filter_map(affinity).collect()
}

#[test]
fn the_work_of_a_domain_moves_workers_there_and_not_the_caller() {
    isolated(|rig| {
        let Some(parts) = divisible(rig).and_then(|whole| whole.by_domain(Domain::Cache(1))) else {
            return eprintln!(
                "skipping {:?}: no units with caches of their own",
                rig.device
            );
        };
        let units: u32 = parts.iter().map(Partition::compute_units).sum();
        assert_eq!(units, rig.device.info().compute_units);
        let before = affinities();
        assert!(crowd(rig, &[&parts[0]]) <= parts[0].compute_units());
        let after = affinities();
        assert_eq!(after[..2], before[..2]);
        assert!(
            after.iter().any(|affinity| *affinity != before[0]),
            "{after:?}"
        );
    });
}
