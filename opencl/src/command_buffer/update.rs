//! `clUpdateMutableCommandsKHR`. Either all of its changes take effect, or none.

use super::CommandBuffer;
use super::dispatch::{Dispatch, Settings};
use crate::boundary::{FromC, Ref, array};
use crate::error::{INVALID_VALUE, Result, ensure};
use crate::{kernel, svm};
use opencl_sys::*;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ffi::c_void;

/// The changes to one launch. Its pointers are as the specification demands.
pub struct Change<'a>(&'a cl_mutable_dispatch_config_khr);

type ChangeArguments = (
    cl_uint,
    *const cl_command_buffer_update_type_khr,
    *mut *const c_void,
);

impl FromC<ChangeArguments> for Vec<Change<'_>> {
    unsafe fn from_c((count, kinds, changes): ChangeArguments) -> Result<Self> {
        // SAFETY: passed on from the caller.
        let (kinds, changes) = unsafe { (array(count, kinds)?, array(count, changes)?) };
        let typed = |(&kind, change): (_, &*const c_void)| {
            let is_known = kind == CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR;
            ensure(is_known, CL_INVALID_VALUE)?;
            // SAFETY: that kind stands for this type.
            let change = unsafe { change.cast::<cl_mutable_dispatch_config_khr>().as_ref() };
            change.map(Change).ok_or(INVALID_VALUE)
        };
        kinds.iter().zip(changes).map(typed).collect()
    }
}

impl Change<'_> {
    fn sizes(&self) -> [*const usize; 3] {
        let change = self.0;
        [
            change.global_work_offset,
            change.global_work_size,
            change.local_work_size,
        ]
    }

    fn fields(&self) -> cl_mutable_dispatch_fields_khr {
        let [offset, global, local] = self.sizes().map(|array| !array.is_null());
        let arguments = self.0.num_args > 0 || self.0.num_svm_args > 0;
        let all = [
            (offset, CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR),
            (global, CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR),
            (local, CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR),
            (arguments, CL_MUTABLE_DISPATCH_ARGUMENTS_KHR),
            (self.0.num_exec_infos > 0, CL_MUTABLE_DISPATCH_EXEC_INFO_KHR),
        ];
        let changed = all.into_iter().filter(|(changed, _)| *changed);
        changed.fold(0, |fields, (_, field)| fields | field)
    }

    fn apply(&self, settings: &mut Settings) -> Result<()> {
        let (change, own) = (self.0, || settings.kernel.clone());
        let same_dimensions = [0, settings.sizes.dimensions].contains(&change.work_dim);
        ensure(same_dimensions, CL_INVALID_OPERATION)?;
        // SAFETY: the type's comment covers every pointer.
        unsafe {
            for argument in array(change.num_args, change.arg_list)? {
                let value = FromC::from_c((argument.arg_size, argument.arg_value))?;
                kernel::arguments::set(own(), argument.arg_index, value)?;
            }
            for argument in array(change.num_svm_args, change.arg_svm_list)? {
                svm::set_argument(
                    own(),
                    argument.arg_index,
                    FromC::from_c(argument.arg_value)?,
                )?;
            }
            for info in array(change.num_exec_infos, change.exec_info_list)? {
                let value = FromC::from_c((info.param_value_size, info.param_value))?;
                svm::set_execution_info(own(), info.param_name, value)?;
            }
            settings.sizes.change(self.sizes());
        }
        Ok(())
    }
}

pub fn update(buffer: Ref<CommandBuffer>, changes: Vec<Change>) -> Result<()> {
    buffer.state.lock().contents.graph()?;
    ensure(buffer.properties.is_mutable, CL_INVALID_OPERATION)?;
    let mut changed = BTreeMap::new();
    for change in changes {
        let dispatch = Ref::<Dispatch>::from_handle(change.0.command)?;
        let is_own = dispatch.buffer.upgrade().as_ref() == Some(&buffer);
        ensure(is_own, CL_INVALID_MUTABLE_COMMAND_KHR)?;
        let is_allowed = change.fields() & !dispatch.properties.updatable == 0;
        ensure(is_allowed, CL_INVALID_OPERATION)?;
        let (_, settings) = match changed.entry(dispatch.node) {
            Entry::Occupied(earlier) => earlier.into_mut(),
            Entry::Vacant(place) => {
                let present = dispatch.settings.lock();
                let copy = Settings::new(&present.kernel, present.sizes)?;
                place.insert((dispatch.clone(), copy))
            }
        };
        change.apply(settings)?;
    }
    let nodes = changed
        .values_mut()
        .map(|(_, settings)| settings.node(&buffer));
    let nodes = nodes.collect::<Result<Vec<_>>>()?;
    // Dropping the old nodes and settings may call the application, so it comes after the lock.
    let mut replaced = Vec::new();
    let mut state = buffer.state.lock();
    for ((dispatch, settings), node) in changed.values_mut().zip(nodes) {
        replaced.push(state.contents.graph()?.update(dispatch.node, node));
        state.incomplete += usize::from(!settings.is_complete);
        std::mem::swap(settings, &mut dispatch.settings.lock());
        state.incomplete -= usize::from(!settings.is_complete);
    }
    Ok(())
}
