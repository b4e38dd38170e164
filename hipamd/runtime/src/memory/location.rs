//! Where memory is to lie, and who may access it.

use crate::context::Context;
use crate::error::{Code, Result};
use crate::memory::as_value;
use rocclr::Protection;
use rocclr::advice::Residence;

pub const DEVICE: u32 = 1;
const HOST: u32 = 2;
const HOST_NODE: u32 = 3;
const CURRENT_HOST_NODE: u32 = 4;

pub const CPU_DEVICE_ID: i32 = -1;
pub const INVALID_DEVICE_ID: i32 = -2;

pub const PINNED: u32 = 1;
const UNCACHED: u32 = 0x4000_0000;

/// `hipMemLocation`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Location {
    pub kind: u32,
    pub id: i32,
}

impl Location {
    /// An ordinal or `hipCpuDeviceId`.
    pub fn of_device(id: i32) -> Self {
        let kind = if id == CPU_DEVICE_ID { HOST } else { DEVICE };
        Self { kind, id }
    }

    fn is_host(self) -> bool {
        matches!(
            (self.kind, self.id),
            (HOST | CURRENT_HOST_NODE, _) | (HOST_NODE, 0..)
        )
    }

    /// The device that it names. The host counts as the current device, if they share all memory.
    pub fn context(self) -> Result<&'static Context> {
        if self.kind == DEVICE {
            return Context::get(self.id);
        }
        if !self.is_host() {
            return Err(Code::InvalidValue.because(format_args!("{self:?} is no location")));
        }
        let context = Context::current()?;
        match context.device.info().shares_host_memory {
            true => Ok(context),
            false => {
                Err(Code::NotSupported.because("a GPU's pools and mappings cannot be on the host"))
            }
        }
    }

    /// The device that is to hold memory of a `hipMemAllocationType`.
    pub fn holder(self, allocation_type: u32) -> Result<&'static Context> {
        match allocation_type {
            PINNED | UNCACHED => as_value(self.context()),
            other => {
                Err(Code::InvalidValue.because(format_args!("{other} is no type of allocation")))
            }
        }
    }

    pub fn residence(self) -> Result<Residence> {
        match self.is_host() {
            true => Ok(Residence::Host),
            false => Ok(Residence::Device(self.context()?.device)),
        }
    }
}

/// `hipMemAccessDesc`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Grant {
    pub location: Location,
    pub flags: u32,
}

impl Grant {
    /// Who may do what.
    pub fn check(&self) -> Result<(&'static Context, Protection)> {
        let all = [Protection::None, Protection::Read, Protection::ReadWrite];
        let protection = all.into_iter().find(|&one| access_flags(one) == self.flags);
        let unknown =
            || Code::InvalidValue.because(format_args!("unknown access {:#x}", self.flags));
        Ok((self.location.context()?, protection.ok_or_else(unknown)?))
    }
}

/// As `hipMemAccessFlags`.
pub fn access_flags(protection: Protection) -> u32 {
    match protection {
        Protection::None => 0,
        Protection::Read => 1,
        Protection::ReadWrite => 3,
    }
}

/// What each device may do with some memory.
#[derive(Default)]
pub struct Grants(Vec<Protection>);

impl Grants {
    pub fn get(&self, context: &Context) -> Protection {
        self.0
            .get(context.ordinal as usize)
            .copied()
            .unwrap_or_default()
    }

    pub fn set(&mut self, context: &Context, protection: Protection) {
        let index = context.ordinal as usize;
        self.0.resize(self.0.len().max(index + 1), Protection::None);
        self.0[index] = protection;
    }

    /// The most that any device may do.
    pub fn most(&self) -> Protection {
        self.0.iter().copied().max().unwrap_or_default()
    }
}
