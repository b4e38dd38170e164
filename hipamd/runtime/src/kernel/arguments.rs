//! Collects a kernel's arguments into one block.

use crate::boundary::Pointer;
use crate::error::{Code, Result};
use rocclr::KernelInfo;
use smallvec::{SmallVec, smallvec};

/// The keys of `hipModuleLaunchKernel`'s list of extra options.
const BUFFER_POINTER: Pointer = Pointer(1);
const BUFFER_SIZE: Pointer = Pointer(2);
const END: Pointer = Pointer(3);

pub type ArgumentBlock = SmallVec<[u8; 256]>;

/// Lays out the arguments from whichever of `list` and `options` the application has given.
///
/// # Safety
/// That of [`gather`] for `list`, and that of [`unpack`] for `options` unless it is null.
pub unsafe fn collect(
    kernel: &KernelInfo,
    list: Pointer,
    options: Pointer,
) -> Result<ArgumentBlock> {
    match (list.is_null(), options.is_null()) {
        // SAFETY: passed on from the caller.
        (_, true) => unsafe { gather(kernel, list) },
        // SAFETY: passed on from the caller.
        (true, false) => unsafe { unpack(kernel, options) },
        (false, false) => Err(Code::InvalidValue.because("the arguments are given twice")),
    }
}

/// Takes the arguments from the start of `bytes`, where the padding after the last may be absent.
pub fn from_bytes(kernel: &KernelInfo, bytes: &[u8]) -> Result<ArgumentBlock> {
    let needed = kernel
        .params
        .last()
        .map_or(0, |last| last.offset + last.size) as usize;
    let given = bytes.get(..needed).ok_or_else(|| {
        Code::InvalidValue.because(format_args!(
            "{} takes {needed} bytes of arguments",
            kernel.name
        ))
    })?;
    let mut block = ArgumentBlock::from_slice(given);
    block.resize(kernel.args_size as usize, 0);
    Ok(block)
}

/// Lays out the arguments that `list` points to.
///
/// # Safety
/// `list` is null, or has an entry for each parameter that is null or points to its value.
unsafe fn gather(kernel: &KernelInfo, list: Pointer) -> Result<ArgumentBlock> {
    let mut block: ArgumentBlock = smallvec![0; kernel.args_size as usize];
    for (index, parameter) in kernel.params.iter().enumerate() {
        // SAFETY: the list has this entry.
        let value = (!list.is_null()).then(|| unsafe { list.cast::<Pointer>().add(index).read() });
        let value = value.filter(|value| !value.is_null()).ok_or_else(|| {
            Code::InvalidValue.because(format_args!(
                "argument {index} of {} is missing",
                kernel.name
            ))
        })?;
        let place = &mut block[parameter.offset as usize..][..parameter.size as usize];
        // SAFETY: the value has the parameter's size.
        unsafe {
            place
                .as_mut_ptr()
                .copy_from_nonoverlapping(value.cast(), place.len())
        };
    }
    Ok(block)
}

/// Takes the arguments from a buffer in which the application has laid them out.
///
/// # Safety
/// `options` is a list of keys and values that ends with [`END`].
unsafe fn unpack(kernel: &KernelInfo, options: Pointer) -> Result<ArgumentBlock> {
    let (mut buffer, mut size) = (Pointer::NULL, 0);
    // SAFETY: nothing is read beyond the end of the list.
    let option = |index| unsafe { options.cast::<Pointer>().add(index).read() };
    for index in (0..).step_by(2).take_while(|&index| option(index) != END) {
        match option(index) {
            BUFFER_POINTER => buffer = option(index + 1),
            BUFFER_SIZE => {
                // SAFETY: the value of this key points to a size.
                let given = unsafe { option(index + 1).cast::<usize>().as_ref() };
                size = given.copied().unwrap_or(0);
            }
            key => {
                return Err(
                    Code::InvalidValue.because(format_args!("unknown launch option {key:?}"))
                );
            }
        }
    }
    if buffer.is_null() {
        return from_bytes(kernel, &[]);
    }
    let size = size.min(kernel.args_size as usize);
    // SAFETY: the buffer has at least that many bytes.
    from_bytes(kernel, unsafe {
        std::slice::from_raw_parts(buffer.cast(), size)
    })
}
