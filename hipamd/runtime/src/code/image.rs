//! Reads the images that hold device code, and says why one cannot be used.

use crate::boundary::{Pointer, Text};
use crate::context::Context;
use crate::error::{Code, Result};
use clr_hip_bundle::{Bundle, Error as BundleError, TargetId};
use rocclr::Program;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

/// A bundle, or the reason why the bytes are none.
pub type Image<'a> = Result<Bundle<'a>, BundleError>;

/// Why code cannot be used. The text goes to the application's log before it is printed.
pub struct Failure {
    pub code: Code,
    pub text: String,
}

impl From<Failure> for Code {
    fn from(failure: Failure) -> Self {
        failure.code.explained(failure.text.trim_end())
    }
}

impl From<BundleError> for Failure {
    fn from(error: BundleError) -> Self {
        use BundleError::*;
        let code = match error {
            NoCode(_) | Compressed | MachineCode => Code::NoBinaryForGpu,
            NotABundle | Damaged => Code::InvalidImage,
        };
        let text = error.to_string();
        Self { code, text }
    }
}

impl From<rocclr::Error> for Failure {
    fn from(error: rocclr::Error) -> Self {
        let text = error.to_string();
        let code = match error {
            rocclr::Error::Build(_) => Code::InvalidImage,
            error => error.into(),
        };
        Self { code, text }
    }
}

/// Reads a bundle whose length only its own table tells.
///
/// # Safety
/// The readable memory from `start` on stays as it is for `'a`.
pub unsafe fn at<'a>(start: Pointer) -> Image<'a> {
    Bundle::read(|offset, size| {
        let part = Pointer(start.0.checked_add(offset as u64)?);
        // SAFETY: the bytes can be read, and the caller vouches for their lifetime.
        is_readable(part, size).then(|| unsafe { std::slice::from_raw_parts(part.cast(), size) })
    })
}

/// The bundle in what clang passes to `__hipRegisterFatBinary`, if `wrapper` is such a thing.
pub fn unwrap(wrapper: Pointer) -> Option<Pointer> {
    /// The magic number and the version. The bundle's address follows.
    const START: &[u8] = b"FPIH\x01\0\0\0";
    if !is_readable(wrapper, START.len() + size_of::<Pointer>()) {
        return None;
    }
    // SAFETY: the bytes can be read. Those after a mismatch, which may be another's, are not.
    let matches = (0..START.len()).all(|at| unsafe { *wrapper.cast::<u8>().add(at) } == START[at]);
    // SAFETY: as above.
    matches.then(|| unsafe { wrapper.cast::<Pointer>().add(1).read_unaligned() })
}

/// Like [`at`], for an argument. It may be null, or a wrapper.
///
/// # Safety
/// As for [`at`].
pub unsafe fn given<'a>(start: Pointer) -> Result<Image<'a>> {
    match start.is_null() {
        true => Err(Code::InvalidValue.because("the image is null")),
        // SAFETY: the caller vouches for it.
        false => Ok(unsafe { at(unwrap(start).unwrap_or(start)) }),
    }
}

/// Asks the kernel, since a damaged table may point anywhere. Where it will not say, assumes so.
fn is_readable(start: Pointer, size: usize) -> bool {
    let mut scratch = [0u8; 16 << 10];
    (0..size).step_by(scratch.len()).all(|offset| {
        let iov_len = scratch.len().min(size - offset);
        let [local, remote] = [
            scratch.as_mut_ptr(),
            start.cast::<u8>().wrapping_add(offset),
        ]
        .map(|base| libc::iovec {
            iov_base: base.cast(),
            iov_len,
        });
        // SAFETY: the call writes at most the scratch space, and checks the other range itself.
        match unsafe { libc::process_vm_readv(libc::getpid(), &local, 1, &remote, 1, 0) } {
            -1 => std::io::Error::last_os_error().raw_os_error() != Some(libc::EFAULT),
            copied => copied as usize == iov_len,
        }
    })
}

pub fn read_file(path: Text) -> Result<Vec<u8>> {
    if path.get()?.is_empty() {
        return Err(Code::InvalidValue.because("the path is empty"));
    }
    let bytes = std::fs::read(OsStr::from_bytes(path.get()?.to_bytes()));
    bytes.map_err(|error| Code::FileNotFound.because(format_args!("{path:?}: {error}")))
}

/// Whether hipcc has made the bundle at `start`, which is found out without reading all of it.
pub fn is_portable(start: Pointer) -> bool {
    type Head = [u8; clr_hip_bundle::HEAD];
    // SAFETY: the bytes can be read.
    is_readable(start, size_of::<Head>()) && clr_hip_bundle::is_portable(unsafe { &*start.cast() })
}

/// What AMD's toolchain has made for the device.
fn machine_code<'a>(context: &Context, image: &'a Image) -> Option<&'a [u8]> {
    let gpu = TargetId::parse(&context.device.processor()?)?;
    image.as_ref().ok()?.code_object(&gpu).ok()
}

/// A new instance, with its own variables, of the code in `image` that suits the device.
pub fn open(context: &Context, image: Image) -> Result<Arc<Program>, Failure> {
    let device = context.device.info();
    let native = (image.as_ref().ok()).and_then(|it| it.native(&context.device.processor()?));
    let bitcode =
        (image.as_ref().map_err(Clone::clone)).and_then(|it| it.portable(device.wave_size));
    if bitcode.is_err()
        && let Some(code) = machine_code(context, &image)
    {
        return Ok(Program::from_foreign(context.device, code)?);
    }
    let bitcode = bitcode.map_err(|error| Failure {
        text: format!("there is no code for {}: {error}", device.name),
        ..error.into()
    })?;
    match native.and_then(|entry| Program::from_native(bitcode, entry)) {
        Some(program) => Ok(program),
        None => Ok(Program::from_bitcode(bitcode.to_vec())?),
    }
}
