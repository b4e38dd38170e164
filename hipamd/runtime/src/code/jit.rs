//! The lists of `hipJitOption`. Kernels are always optimised alike, so only the reports matter.

use super::image::Failure;
use crate::boundary::{Pointer, slice};
use crate::error::{Code, Result};
use std::time::Instant;

const WALL_TIME: u32 = 2;
/// Each is followed by the option for its size.
const INFO_LOG: u32 = 3;
const ERROR_LOG: u32 = 5;
const OPTION_COUNT: u32 = 29;
const BACK_END_OPTIONS: [u32; 2] = [10000, 10001];

/// One list of options with their values.
pub struct Options {
    list: Vec<(u32, Pointer)>,
    /// The application's array, through which some options answer.
    values: Pointer,
    start: Instant,
}

impl Options {
    /// Checks the list, and empties the logs.
    ///
    /// # Safety
    /// `keys` and `values` are null or have `count` entries. The logs among them last as long as
    /// the result is used.
    pub unsafe fn read(count: u32, keys: Pointer, values: Pointer) -> Result<Self> {
        // SAFETY: the caller vouches for both arrays.
        let (keys, given) = unsafe {
            let count = count as usize;
            (slice::<u32>(keys, count)?, slice::<Pointer>(values, count)?)
        };
        let is_unknown = |key: &&u32| **key >= OPTION_COUNT && !BACK_END_OPTIONS.contains(key);
        if let Some(key) = keys.iter().find(is_unknown) {
            return Err(Code::InvalidValue.because(format_args!("{key} is no hipJitOption")));
        }
        let options = Self {
            list: keys.iter().copied().zip(given.iter().copied()).collect(),
            values,
            start: Instant::now(),
        };
        options.write_log(INFO_LOG, "");
        options.write_log(ERROR_LOG, "");
        Ok(options)
    }

    /// Writes the text of a failure to the error log.
    pub fn report<T>(&self, outcome: Result<T, Failure>) -> Result<T> {
        if let Err(failure) = &outcome {
            self.write_log(ERROR_LOG, &failure.text);
        }
        Ok(outcome?)
    }

    /// Like [`Self::report`], during the call that passed the list. It also replaces the values
    /// that are results: the lengths of the logs, and the milliseconds since the list was read.
    pub fn answer<T>(self, outcome: Result<T, Failure>) -> Result<T> {
        let text = outcome.as_ref().err().map_or("", |failure| &failure.text);
        let length = self.write_log(ERROR_LOG, text);
        for (index, &(key, _)) in self.list.iter().enumerate() {
            let value = match key {
                WALL_TIME => (self.start.elapsed().as_secs_f32() * 1e3).to_bits().into(),
                _ if key == INFO_LOG + 1 => 0,
                _ if key == ERROR_LOG + 1 => length as u64,
                _ => continue,
            };
            // SAFETY: the array has this entry, and the call that passed it has not returned.
            unsafe { self.values.cast::<u64>().add(index).write(value) };
        }
        Ok(outcome?)
    }

    /// Writes as much as fits with a NUL, and returns the length of that.
    fn write_log(&self, key: u32, text: &str) -> usize {
        let value = |wanted| self.list.iter().rfind(|(key, _)| *key == wanted);
        let (Some(&(_, log)), Some(&(_, Pointer(size)))) = (value(key), value(key + 1)) else {
            return 0;
        };
        let room = (size as u32 as usize).checked_sub(1);
        let Some(room) = room.filter(|_| !log.is_null()) else {
            return 0;
        };
        let length = text.len().min(room);
        // SAFETY: the application gave a buffer of that size.
        unsafe {
            log.cast::<u8>()
                .copy_from_nonoverlapping(text.as_ptr(), length);
            log.cast::<u8>().add(length).write(0);
        }
        length
    }
}
