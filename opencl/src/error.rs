//! OpenCL's error codes, and which of them each failure of the core becomes.

use opencl_sys::*;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A negative status code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Error(pub cl_int);

pub const INVALID_VALUE: Error = Error(CL_INVALID_VALUE);

pub fn ensure(condition: bool, code: cl_int) -> Result<()> {
    if condition { Ok(()) } else { Err(Error(code)) }
}

impl From<rocclr::Error> for Error {
    fn from(error: rocclr::Error) -> Self {
        use rocclr::Error::*;
        Self(match error {
            OutOfMemory => CL_MEM_OBJECT_ALLOCATION_FAILURE,
            InvalidGroup(_) => CL_INVALID_WORK_GROUP_SIZE,
            InvalidGrid(_) => CL_INVALID_GLOBAL_WORK_SIZE,
            Build(_) => CL_INVALID_PROGRAM_EXECUTABLE,
            NoSuchSymbol(_) => CL_INVALID_KERNEL_NAME,
            DependencyFailed => CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
            Cancelled(status) => status,
            Unsupported(_) => CL_INVALID_OPERATION,
            OutOfResources(_) | Assertion(_) | IllegalAddress(_) | Fault(_) | System(_) => {
                CL_OUT_OF_RESOURCES
            }
        })
    }
}
