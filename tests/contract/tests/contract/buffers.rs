//! Buffers, whose contents follow the commands that use them.

use clr_test_contract::{Arg, Rig, compile, devices, line};
use rocclr::{Access, Address, Buffer, BufferUse, Command, Event, Operation, Place, Tracking};
use std::ops::Range;
use std::sync::Arc;

const COUNT: usize = 4096;

/// Enqueues `operation` as a user of `buffer`.
fn using(rig: &Rig, operation: Operation, buffer: BufferUse, after: Option<Event>) -> Event {
    let mut command = Command::new(operation);
    command.buffers.push(buffer);
    command.waits.extend(after);
    command.tracking = Tracking::Event;
    rig.enqueue(command).unwrap().unwrap()
}

fn words(buffer: &Arc<Buffer>, words: Range<usize>, place: Place, access: Access) -> BufferUse {
    BufferUse {
        buffer: buffer.clone(),
        range: 4 * words.start..4 * words.end,
        place,
        access,
    }
}

/// Has the devices in turn change overlapping parts of `buffer`, and compares it with `model`.
fn pass_around(buffer: &Arc<Buffer>, mut model: Vec<u32>) {
    let text =
        "kernel void stir(global uint *a, uint n) { a += get_global_id(0); *a = *a * 3 + n; }";
    let stir = compile(text).kernel("stir").unwrap();
    let rigs: Vec<_> = devices().iter().map(|&device| Rig::new(device)).collect();
    let mut last = None;
    for (round, rig) in (0..9).zip(rigs.iter().cycle()) {
        let part = round as usize * 300..round as usize * 300 + 1024;
        let place = Place::Device(rig.device);
        let start = buffer.address(place).unwrap() + 4 * part.start as Address;
        let launch = rig.launch(&stir, line(16, 64), &[Arg::value(start), Arg::value(round)]);
        model[part.clone()]
            .iter_mut()
            .for_each(|word| *word = *word * 3 + round);
        last = Some(using(
            rig,
            launch,
            words(buffer, part, place, Access::ReadWrite),
            last,
        ));
    }
    let all = words(buffer, 0..COUNT, Place::Host, Access::Read);
    assert_eq!(using(&rigs[0], Operation::Marker, all, last).wait(), Ok(()));
    let host = buffer.address(Place::Host).unwrap() as *const [u32; COUNT];
    // SAFETY: the host's replica has this size, and all commands have ended.
    assert!(unsafe { *host } == *model);
}

#[test]
fn contents_move_between_devices_and_to_the_host() {
    let contents = Vec::from_iter(0..COUNT as u32);
    let buffer = Buffer::from_bytes(bytemuck::cast_slice(&contents), devices()).unwrap();
    pass_around(&buffer, contents);
}

#[test]
fn the_applications_memory_can_be_the_hosts_replica() {
    let mut memory = vec![7u32; COUNT];
    let (model, address) = (memory.clone(), memory.as_mut_ptr() as Address);
    // SAFETY: the memory outlives the buffer's commands.
    let buffer = unsafe { Buffer::over(address, 4 * COUNT, devices()) }.unwrap();
    assert_eq!(buffer.address(Place::Host), Ok(address));
    pass_around(&buffer, model);
}
