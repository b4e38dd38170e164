//! Machine code that another toolchain has made for one device. It is loaded as a whole.

use super::Program;
use crate::cache::Code;
use crate::{Device, Result};
use rocclr_format::protocol::Output;
use std::sync::Arc;

impl Program {
    /// Opens machine code for use on `device` alone. Other bytes give [`crate::Error::Build`].
    pub fn from_foreign(device: &Device, code: &[u8]) -> Result<Arc<Self>> {
        let mut program = Self::new(Output {
            info: device.backend.describe(code)?,
            ..Output::default()
        });
        Arc::get_mut(&mut program).expect("it is new").foreign = Some(Code {
            bytes: code.to_vec(),
            path: None,
        });
        Ok(program)
    }

    /// Whether it comes from [`Self::from_foreign`], and so has no bitcode.
    pub fn is_foreign(&self) -> bool {
        self.foreign.is_some()
    }
}
