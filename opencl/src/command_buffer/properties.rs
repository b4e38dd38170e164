//! The property lists of command buffers and of their commands.

use crate::boundary::FromC;
use crate::error::{INVALID_VALUE, Result, ensure};
use opencl_sys::*;

/// `CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR`, for which the bindings have a wrong number.
const BUFFER_ASSERTS: cl_properties = 0x12B7;

const ALL_FLAGS: cl_command_buffer_flags_khr =
    CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR | CL_COMMAND_BUFFER_MUTABLE_KHR;
const ALL_ASSERTS: cl_mutable_dispatch_asserts_khr =
    CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR;
pub const ALL_FIELDS: cl_mutable_dispatch_fields_khr = CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR
    | CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR
    | CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR
    | CL_MUTABLE_DISPATCH_ARGUMENTS_KHR
    | CL_MUTABLE_DISPATCH_EXEC_INFO_KHR;

/// A copy of a list, and the value of each of the `known` names, which come with the bits that
/// they allow. Nothing is read beyond the first mistake, since such a list may not end.
///
/// # Safety
/// `list` is null or a list of properties.
pub unsafe fn read<const N: usize>(
    list: *const cl_properties,
    known: [(cl_properties, cl_bitfield); N],
) -> Result<(Vec<cl_properties>, [Option<cl_bitfield>; N])> {
    let (mut copy, mut values) = (Vec::new(), [None; N]);
    let mut next = || {
        // SAFETY: the list goes on until a name is zero.
        let word = unsafe { list.add(copy.len()).read() };
        copy.push(word);
        word
    };
    while !list.is_null()
        && let name @ 1.. = next()
    {
        let index = known.iter().position(|(known, _)| *known == name);
        let (index, value) = (index.ok_or(INVALID_VALUE)?, next());
        let is_first = values[index].replace(value).is_none();
        ensure(is_first && value & !known[index].1 == 0, CL_INVALID_VALUE)?;
    }
    Ok((copy, values))
}

pub struct BufferProperties {
    pub list: Vec<cl_properties>,
    pub is_mutable: bool,
    /// The application promises that no update adds work-groups.
    pub bounds_groups: bool,
}

impl FromC<*const cl_properties> for BufferProperties {
    unsafe fn from_c(list: *const cl_properties) -> Result<Self> {
        let known = [
            (CL_COMMAND_BUFFER_FLAGS_KHR, ALL_FLAGS),
            (BUFFER_ASSERTS, ALL_ASSERTS),
        ];
        // SAFETY: passed on from the caller.
        let (list, [flags, asserts]) = unsafe { read(list, known) }?;
        Ok(Self {
            list,
            is_mutable: flags.unwrap_or(0) & CL_COMMAND_BUFFER_MUTABLE_KHR != 0,
            bounds_groups: asserts > Some(0),
        })
    }
}

pub struct LaunchProperties {
    pub list: Vec<cl_properties>,
    pub updatable: cl_mutable_dispatch_fields_khr,
    pub bounds_groups: bool,
}

impl FromC<*const cl_properties> for LaunchProperties {
    unsafe fn from_c(list: *const cl_properties) -> Result<Self> {
        let known = [
            (CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR, ALL_FIELDS),
            (CL_MUTABLE_DISPATCH_ASSERTS_KHR, ALL_ASSERTS),
        ];
        // SAFETY: passed on from the caller.
        let (list, [fields, asserts]) = unsafe { read(list, known) }?;
        Ok(Self {
            list,
            updatable: fields.unwrap_or(ALL_FIELDS),
            bounds_groups: asserts > Some(0),
        })
    }
}
