//! A stream's attributes, and the compute units that it keeps to.

use super::{Stream, StreamId, create, number_of};
use crate::boundary::{Out, Pointer, slice};
use crate::context::Context;
use crate::error::{Code, Result};
use crate::kernel::attributes::{COOPERATIVE, PRIORITY, SYNCHRONIZATION, Value};
use parking_lot::Mutex;
use std::collections::BTreeMap;

entry_points! {
    hipStreamSetAttribute(stream: StreamId, id: u32, value: Option<&Value>) =>
        stream.resolve()?.set_attribute(id, *value.ok_or(Code::InvalidValue)?);
    hipStreamGetAttribute(stream: StreamId, id: u32, value: Out<Value>) => value.set(stream.resolve()?.attribute(id)?);
    hipStreamCopyAttributes(to: StreamId, from: StreamId) => {
        let hints = from.resolve()?.hints.0.lock().clone();
        to.resolve().map(|to| *to.hints.0.lock() = hints)
    };
    hipExtStreamCreateWithCUMask(stream: Out<StreamId>, count: u32, words: Pointer) =>
        stream.set_with(|| create(0, 0, Mask::read(count as usize, words)?));
    hipExtStreamGetCUMask(stream: StreamId, count: u32, words: Pointer) => stream.resolve()?.write_mask(count as usize, words);
}

const AUTOMATIC: i32 = 1;

/// The attributes that have been set. None changes how work runs.
#[derive(Default)]
pub struct Hints(Mutex<BTreeMap<u32, Value>>);

/// Some, but not all, of a device's compute units.
pub struct Mask {
    pub words: Vec<u32>,
}

/// The words with a bit for each compute unit.
fn all_units(context: &Context) -> Vec<u32> {
    let units = context.device.info().compute_units;
    let word = |first: u32| u32::MAX >> (32 - (units - first).min(32));
    (0..units).step_by(32).map(word).collect()
}

impl Mask {
    /// As with AMD's runtime, a mask that names none of the device's units stands for all.
    fn read(count: usize, words: Pointer) -> Result<Option<Self>> {
        let context = Context::current()?;
        // SAFETY: the application passed this many words.
        let given = unsafe { slice::<u32>(words, count) }?;
        if given.is_empty() {
            return Err(Code::InvalidValue.because("the mask is empty"));
        }
        let all = all_units(context);
        let given = given.iter().chain(std::iter::repeat(&0));
        let words: Vec<_> = all
            .iter()
            .zip(given)
            .map(|(all, given)| all & given)
            .collect();
        let is_partial = words != all && words.iter().any(|&word| word != 0);
        Ok(is_partial.then_some(Self { words }))
    }
}

impl Stream {
    fn attribute(&self, id: u32) -> Result<Value> {
        let unset = match id {
            COOPERATIVE => {
                return Err(Code::InvalidValue.because("only a launch can be cooperative"));
            }
            PRIORITY => Value::of_number(number_of(self.priority)),
            SYNCHRONIZATION => Value::of_number(AUTOMATIC),
            _ => Value::default().checked(id)?,
        };
        Ok(self.hints.0.lock().get(&id).copied().unwrap_or(unset))
    }

    fn set_attribute(&self, id: u32, value: Value) -> Result<()> {
        let (old, value) = (self.attribute(id)?, value.checked(id)?);
        if id != PRIORITY {
            self.hints.0.lock().insert(id, value);
        } else if (value.0[0] as i32).signum() != old.0[0] as i32 {
            return Err(
                Code::NotSupported.because("a stream keeps the priority that it was made with")
            );
        }
        Ok(())
    }

    fn write_mask(&self, count: usize, target: Pointer) -> Result<()> {
        let all = all_units(self.context);
        if target.is_null() || count < all.len() {
            return Err(
                Code::InvalidValue.because(format_args!("the mask needs {} words", all.len()))
            );
        }
        let words = self.mask.as_ref().map_or(&all, |mask| &mask.words);
        for index in 0..count {
            // SAFETY: the application passed room for `count` words.
            unsafe {
                target
                    .cast::<u32>()
                    .add(index)
                    .write_unaligned(words.get(index).copied().unwrap_or(0))
            };
        }
        Ok(())
    }
}
