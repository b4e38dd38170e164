//! The formats of elements, and the two ways in which the API describes them.

use crate::error::{Code, Result};

/// `hipChannelFormatDesc`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct ChannelDesc {
    pub bits: [i32; 4],
    pub kind: u32,
}

/// The values are those of `hipChannelFormatKind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Signed = 0,
    Unsigned = 1,
    Float = 2,
}

/// A format that an array can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub kind: Kind,
    /// Of each channel: 8, 16 or 32.
    pub bits: u32,
    /// 1, 2 or 4.
    pub channels: u32,
}

/// Every type of channel, with its `hipArray_Format`.
const CHANNELS: [(u32, Kind, u32); 8] = [
    (1, Kind::Unsigned, 8),
    (2, Kind::Unsigned, 16),
    (3, Kind::Unsigned, 32),
    (8, Kind::Signed, 8),
    (9, Kind::Signed, 16),
    (10, Kind::Signed, 32),
    (16, Kind::Float, 16),
    (32, Kind::Float, 32),
];

impl Format {
    /// Every format, with its `hipArray_Format`.
    fn all() -> impl Iterator<Item = (u32, Self)> {
        CHANNELS.into_iter().flat_map(|(number, kind, bits)| {
            [1, 2, 4].map(|channels| {
                (
                    number,
                    Self {
                        kind,
                        bits,
                        channels,
                    },
                )
            })
        })
    }

    pub fn from_channels(description: &ChannelDesc) -> Result<Self> {
        let mut formats = Self::all().map(|(_, format)| format);
        formats.find(|format| format.channel_desc() == *description).ok_or_else(|| {
            Code::InvalidValue.because(format_args!(
                "{description:?} is not 1, 2 or 4 equal integers of 8, 16 or 32 bits, or floats of 16 or 32"
            ))
        })
    }

    pub fn from_driver(number: u32, channels: u32) -> Result<Self> {
        let found = Self::all().find(|(own, format)| *own == number && format.channels == channels);
        found.map(|(_, format)| format).ok_or_else(|| {
            Code::InvalidValue.because(format_args!(
                "format {number:#x} is unknown, or {channels} channels are not 1, 2 or 4"
            ))
        })
    }

    pub fn channel_desc(self) -> ChannelDesc {
        ChannelDesc {
            bits: [0, 1, 2, 3].map(|channel| {
                if channel < self.channels {
                    self.bits as i32
                } else {
                    0
                }
            }),
            kind: self.kind as u32,
        }
    }

    /// The `hipArray_Format`.
    pub fn driver_format(self) -> u32 {
        let found = Self::all().find(|(_, format)| *format == self);
        found.map_or(0, |(number, _)| number)
    }

    /// The bytes of an element.
    pub fn size(self) -> usize {
        (self.bits / 8 * self.channels) as usize
    }
}
