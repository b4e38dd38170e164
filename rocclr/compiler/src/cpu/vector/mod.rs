//! The vector path.

use super::Compiled;
use crate::llvm::{Machine, Module, Value};
use anyhow::Result;
use rocclr_format::kernel::KernelInfo;
use rocclr_format::target::CpuPath;

pub fn compile(
    _: &Module,
    _: Value,
    _: &KernelInfo,
    _: Option<[u32; 3]>,
    _: CpuPath,
    _: &Machine,
) -> Result<Option<Compiled>> {
    Ok(None)
}
