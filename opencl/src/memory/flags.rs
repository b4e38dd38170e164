//! The rules of `cl_mem_flags`.

use crate::error::{Result, ensure};
use opencl_sys::*;

const KERNEL_ACCESS: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
const HOST_ACCESS: cl_mem_flags =
    CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
const STORAGE: cl_mem_flags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

/// A valid combination of flags.
#[derive(Clone, Copy)]
pub struct Flags(cl_mem_flags);

impl Flags {
    pub fn new(bits: cl_mem_flags) -> Result<Self> {
        let valid = bits & !(KERNEL_ACCESS | HOST_ACCESS | STORAGE) == 0
            && (bits & KERNEL_ACCESS).count_ones() <= 1
            && (bits & HOST_ACCESS).count_ones() <= 1
            && (bits & CL_MEM_USE_HOST_PTR == 0 || bits & STORAGE == CL_MEM_USE_HOST_PTR);
        ensure(valid, CL_INVALID_VALUE)?;
        Ok(Self(if bits == 0 { CL_MEM_READ_WRITE } else { bits }))
    }

    /// The flags of a view of this object, which may restrict access and inherits the rest.
    pub fn narrowed(self, bits: cl_mem_flags) -> Result<Self> {
        Self::new(bits)?;
        ensure(bits & STORAGE == 0, CL_INVALID_VALUE)?;
        let group = |mask| {
            if bits & mask == 0 {
                self.0 & mask
            } else {
                bits & mask
            }
        };
        let view = Self(group(KERNEL_ACCESS) | group(HOST_ACCESS) | group(STORAGE));
        let rights = [
            Self::kernels_read,
            Self::kernels_write,
            Self::host_reads,
            Self::host_writes,
        ];
        ensure(
            rights.iter().all(|right| right(self) || !right(view)),
            CL_INVALID_VALUE,
        )?;
        Ok(view)
    }

    pub fn bits(self) -> cl_mem_flags {
        self.0
    }

    pub fn has_any(self, bits: cl_mem_flags) -> bool {
        self.0 & bits != 0
    }

    pub fn kernels_read(self) -> bool {
        !self.has_any(CL_MEM_WRITE_ONLY)
    }

    pub fn kernels_write(self) -> bool {
        !self.has_any(CL_MEM_READ_ONLY)
    }

    pub fn host_reads(self) -> bool {
        !self.has_any(CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)
    }

    pub fn host_writes(self) -> bool {
        !self.has_any(CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)
    }
}
