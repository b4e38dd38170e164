//! The memory types of allocation nodes, on devices that cannot reserve addresses.

use crate::boundary::Pointer;
use crate::context::Context;
use crate::error::{Code, Result};

pub enum Reserved {}

impl Reserved {
    pub fn new(_: &Context, _: usize) -> Result<Self> {
        Err(Code::NotSupported)
    }
    pub fn address(&self) -> Pointer {
        match *self {}
    }
    pub fn commit(&self) -> Result<()> {
        match *self {}
    }
    pub fn release(&self) {}
}

#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Properties([u64; 11]);

impl Properties {
    pub fn on(_: &Context) -> Self {
        Self([0; 11])
    }
    pub fn check(&self) -> Result<&'static Context> {
        Err(Code::NotSupported)
    }
}

#[repr(C)]
pub struct Grant([u32; 3]);

impl Grant {
    pub fn check(&self) -> Result<(&'static Context, ())> {
        Err(Code::NotSupported)
    }
}

pub fn grant(_: &Context, _: &Context) -> Result<()> {
    Err(Code::NotSupported)
}
