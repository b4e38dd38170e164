//! Decides which fibers of a wave go on, and answers them.

use super::{Fiber, Request, State};
use rocclr_core::WAVE_SIZE;
use rocclr_format::cpu::Meeting;
use std::cmp::Reverse;

/// How deep a call is, and its site. The least place is the one that lock step reaches first.
type Place = (Reverse<usize>, u32);

/// Where it waits for its wave.
fn waiting(fiber: &Fiber) -> Option<(Place, &Request)> {
    let State::Waiting(request) = &fiber.state else {
        return None;
    };
    let place = (
        Reverse(fiber.stack_base - request.stack_pointer),
        request.site,
    );
    (!matches!(request.meeting, Meeting::Barrier | Meeting::Poll)).then_some((place, request))
}

fn lanes_where(wave: &[Fiber], test: impl Fn(&Fiber) -> bool) -> u32 {
    wave.iter()
        .rfold(0, |lanes, fiber| lanes << 1 | u32::from(test(fiber)))
}

/// The first place after `passed` where lanes wait, one of their requests, and all of them.
fn next_place(wave: &[Fiber], passed: Option<Place>) -> Option<(Place, Request, u32)> {
    let later = wave
        .iter()
        .filter_map(waiting)
        .filter(|&(place, _)| Some(place) > passed);
    let (first, &request) = later.min_by_key(|&(place, _)| place)?;
    let lanes = lanes_where(wave, |fiber| {
        waiting(fiber).is_some_and(|(place, _)| place == first)
    });
    Some((first, request, lanes))
}

/// Those of `lanes` whose members have all made the same call or returned, with those members.
fn complete(wave: &[Fiber], mut lanes: u32) -> u32 {
    let live = lanes_where(wave, |fiber| !matches!(fiber.state, State::Done));
    let call = |fiber: &Fiber| {
        waiting(fiber).map(|(_, request)| (request.meeting, request.members as u32))
    };
    let mut going = 0;
    while let Some(own @ (_, members)) = wave.get(lanes.trailing_zeros() as usize).and_then(call) {
        let callers = lanes_where(wave, |fiber| call(fiber) == Some(own));
        if members & live & !callers == 0 {
            going |= callers;
        }
        lanes &= !callers;
    }
    going
}

/// The lanes at the earliest place that need wait for no other.
fn choose(wave: &[Fiber]) -> Option<u32> {
    let polling = lanes_where(wave, |fiber| fiber.waits_for(Meeting::Poll));
    let mut passed = None;
    while let Some((place, request, lanes)) = next_place(wave, passed) {
        match request.meeting {
            Meeting::Step => return Some(lanes),
            Meeting::SyncJoin | Meeting::SyncBallot | Meeting::SyncShuffle => {
                match complete(wave, lanes) {
                    0 => passed = Some(place),
                    going => return Some(going),
                }
            }
            // A lane that polls may yet arrive here.
            _ => return (request.members as u32 & polling == 0).then_some(lanes),
        }
    }
    // The masks name lanes that will never come. As on AMD's GPUs, lock step goes on without them.
    let (_, _, lanes) = next_place(wave, None)?;
    (polling == 0).then_some(lanes)
}

/// Lets some lanes go on. Returns false if none can.
pub fn answer(wave: &mut [Fiber]) -> bool {
    let Some(going) = choose(wave) else {
        return false;
    };
    let mut present = [None; WAVE_SIZE as usize];
    for (lane, fiber) in wave.iter().enumerate() {
        present[lane] = waiting(fiber)
            .filter(|_| going >> lane & 1 == 1)
            .map(|(_, &request)| request);
    }
    let value_of =
        |lane: u32| present[(lane % WAVE_SIZE) as usize].map_or(0, |request| request.value);
    let votes = (0..WAVE_SIZE).fold(0, |votes, lane| {
        votes | u64::from(value_of(lane) != 0) << lane
    });
    for (fiber, request) in wave.iter_mut().zip(&present) {
        if let Some(request) = request {
            fiber.state = State::Ready(match request.meeting {
                Meeting::Shuffle | Meeting::SyncShuffle => value_of(request.lane).into(),
                _ => votes & request.members,
            });
        }
    }
    true
}
