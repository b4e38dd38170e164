//! Turns memory faults and queue errors, for which the runtime would abort, into errors.

use crate::device::{Gpu, lazily};
use crate::discovery::gpus;
use crate::memory::Block;
use crate::runtime::{check, describe, hsa};
use hsa_sys::*;
use rocclr_core::{Address, Error, Result};
use rocclr_format::amdgpu::Assertion;
use std::ffi::c_void;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static FORKED: AtomicBool = AtomicBool::new(false);

#[derive(Default)]
pub struct Health {
    failure: OnceLock<Error>,
    assertion: OnceLock<Block>,
}

/// Whether this is a copy of the process that opened the driver, whose mappings it lacks.
pub fn is_forked() -> bool {
    FORKED.load(Relaxed)
}

/// Call this once the runtime has started.
pub fn watch() -> Result<()> {
    extern "C" fn in_child() {
        FORKED.store(true, Relaxed);
    }
    // SAFETY: the handlers' library is never unloaded.
    unsafe {
        libc::pthread_atfork(None, None, Some(in_child));
        check(hsa().hsa_amd_register_system_event_handler(Some(on_event), std::ptr::null_mut()))
    }
}

impl Gpu {
    /// Fails once the GPU is of no more use.
    #[inline]
    pub fn check(&self) -> Result<()> {
        match self.health.failure.get() {
            Some(error) => Err(error.clone()),
            None if is_forked() => {
                Err(Error::System("an AMD GPU cannot be used after fork".into()))
            }
            None => Ok(()),
        }
    }

    /// Ends all work. That is stopped first, since the application may free its memory next.
    #[cold]
    pub fn fail(&self, error: Error) -> Error {
        let fail = || {
            self.rings.stop();
            error
        };
        self.health.failure.get_or_init(fail).clone()
    }

    /// Where kernels leave a failed assertion.
    pub fn assertion(&self) -> Result<Address> {
        let make = || self.memory.zeroed_host_block(size_of::<Assertion>());
        lazily(&self.health.assertion, make).map(Block::address)
    }

    fn failed_assertion(&self) -> Option<String> {
        let place = self.health.assertion.get()?.address() as *const Assertion;
        // SAFETY: it is host memory of this size, and any bytes are valid.
        unsafe { place.read_volatile() }.message()
    }
}

fn fatal(cause: &str) -> String {
    format!("{cause}; this process can no longer use the GPU")
}

/// # Safety
/// `gpu` points to the GPU of the queue.
pub unsafe extern "C" fn on_queue_error(
    status: hsa_status_t,
    _: *mut hsa_queue_t,
    gpu: *mut c_void,
) {
    // SAFETY: GPUs live as long as the process.
    let gpu = unsafe { &*gpu.cast::<Gpu>() };
    let failed = || fatal(&format!("a kernel failed: {}", describe(status)));
    gpu.fail(match (gpu.failed_assertion(), status) {
        (Some(message), _) => {
            if gpu.check().is_ok() {
                use std::io::Write;
                let _ = writeln!(std::io::stderr(), "{message}");
            }
            Error::Assertion(fatal("a kernel's assertion failed"))
        }
        (_, HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION | HSA_STATUS_ERROR_MEMORY_FAULT) => {
            Error::IllegalAddress(failed())
        }
        (_, HSA_STATUS_ERROR_OUT_OF_RESOURCES) => {
            Error::OutOfResources(fatal("there is no room for a kernel's private memory"))
        }
        _ => Error::Fault(failed()),
    });
}

/// The runtime reports only the first such event, so it fails every GPU: a second would be a hang.
unsafe extern "C" fn on_event(event: *const hsa_amd_event_t, _: *mut c_void) -> hsa_status_t {
    // SAFETY: the runtime passes a live event.
    let event = unsafe { &*event };
    let error = match event.event_type {
        HSA_AMD_GPU_MEMORY_FAULT_EVENT => {
            // SAFETY: the type says which member it is.
            let fault = unsafe { event.__bindgen_anon_1.memory_fault };
            let reason = match fault.fault_reason_mask {
                mask if mask & HSA_AMD_MEMORY_FAULT_READ_ONLY != 0 => "which is read-only",
                mask if mask & HSA_AMD_MEMORY_FAULT_NX != 0 => "which holds no code",
                mask if mask & (HSA_AMD_MEMORY_FAULT_DRAMECC | HSA_AMD_MEMORY_FAULT_SRAMECC)
                    != 0 =>
                {
                    "and met an ECC error"
                }
                _ => "which is not mapped for it",
            };
            let address = fault.virtual_address;
            Error::IllegalAddress(fatal(&format!(
                "an AMD GPU accessed {address:#x}, {reason}"
            )))
        }
        HSA_AMD_GPU_HW_EXCEPTION_EVENT => {
            Error::Fault(fatal("an AMD GPU was reset after a hang or an ECC error"))
        }
        // This one is about memory that could not be freed. The call that tried fails.
        _ => return HSA_STATUS_SUCCESS,
    };
    gpus().iter().for_each(|gpu| drop(gpu.fail(error.clone())));
    HSA_STATUS_SUCCESS
}
