//! The attributes that launches, streams and kernel nodes share.

use crate::error::{Code, Result};

pub const ACCESS_WINDOW: u32 = 1;
pub const COOPERATIVE: u32 = 2;
pub const SYNCHRONIZATION: u32 = 3;
pub const PRIORITY: u32 = 8;
pub const DOMAIN_MAP: u32 = 9;
pub const DOMAIN: u32 = 10;

/// `hipLaunchAttributeValue`, as words.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(8))]
pub struct Value(pub [u32; 16]);

/// `hipLaunchAttribute`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Attribute {
    pub id: u32,
    pub value: Value,
}

impl Value {
    pub fn of_number(number: i32) -> Self {
        let mut value = Self::default();
        value.0[0] = number as u32;
        value
    }

    /// The part of the value that the attribute `id` uses, if that is valid.
    pub fn checked(self, id: u32) -> Result<Self> {
        let [first, _, hit, ratio, miss, ..] = self.0;
        let (valid, bytes) = match id {
            ACCESS_WINDOW => (
                hit <= 2 && miss <= 1 && (0.0..=1.0).contains(&f32::from_bits(ratio)),
                32,
            ),
            COOPERATIVE | PRIORITY => (true, 4),
            SYNCHRONIZATION => ((1..=4).contains(&first), 4),
            DOMAIN_MAP => return Ok(Self::of_number(first as u16 as i32)),
            DOMAIN => (first <= 1, 4),
            _ => {
                return Err(Code::InvalidValue.because(format_args!("{id} is no launch attribute")));
            }
        };
        let mut value = self;
        value.0[bytes / 4..].fill(0);
        match valid {
            true => Ok(value),
            false => {
                Err(Code::InvalidValue
                    .because(format_args!("attribute {id} cannot have this value")))
            }
        }
    }
}
