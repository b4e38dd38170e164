//! Kernel objects.

pub mod arguments;
mod group;
pub mod info;
pub mod launch;

use crate::boundary::{Listing, Ref, object};
use crate::context::Context;
use crate::device::Device;
use crate::error::{Error, INVALID_VALUE, Result, ensure};
use crate::program::{Attachment, Program};
use arguments::Arguments;
use opencl_sys::*;
use parking_lot::Mutex;
use rocclr::KernelInfo;

pub struct Kernel {
    /// One for each device that has an executable. All have the same parameters.
    instances: Vec<Instance>,
    arguments: Mutex<Arguments>,
    attachment: Attachment,
}
object!(Kernel, CL_INVALID_KERNEL);

/// A kernel on one device.
struct Instance {
    device: Ref<Device>,
    core: rocclr::Kernel,
    /// The last global size for which a group size was chosen, and that size.
    last_choice: Mutex<([usize; 3], [u32; 3])>,
}

impl Kernel {
    fn new(program: Ref<Program>, name: &str) -> Result<Self> {
        let attachment = Attachment::new(program);
        let executables = attachment.executables()?;
        let instances: Vec<_> = executables
            .iter()
            .filter_map(|(device, program)| {
                let core = program.kernel(name).ok()?;
                Some(Instance {
                    device: device.clone(),
                    core,
                    last_choice: Mutex::default(),
                })
            })
            .collect();
        let first = instances
            .first()
            .ok_or(Error(CL_INVALID_KERNEL_NAME))?
            .core
            .info();
        let alike = instances
            .iter()
            .filter(|other| other.core.info().params == first.params);
        ensure(
            alike.count() == executables.len(),
            CL_INVALID_KERNEL_DEFINITION,
        )?;
        Ok(Self {
            arguments: Mutex::new(Arguments::new(first)),
            instances,
            attachment,
        })
    }

    pub fn info(&self) -> &KernelInfo {
        self.instances[0].core.info()
    }

    pub fn context(&self) -> &Ref<Context> {
        &self.attachment.program().context
    }

    /// Whether it enqueues other kernels, as built for `device`.
    pub fn enqueues(&self, device: &Ref<Device>) -> Result<bool> {
        Ok(self.on(device)?.core.info().enqueues)
    }

    /// A sub-device without an executable of its own uses its parent's.
    fn on(&self, device: &Ref<Device>) -> Result<&Instance> {
        let found = device.lineage().find_map(|device| {
            let mut instances = self.instances.iter();
            instances.find(|instance| instance.device == *device)
        });
        found.ok_or(Error(CL_INVALID_PROGRAM_EXECUTABLE))
    }

    fn limits(&self, instance: &Instance) -> Result<rocclr::KernelLimits> {
        let limits = instance.core.limits(instance.device.core);
        limits.map_err(|error| self.context().report(error))
    }
}

pub fn create(program: Ref<Program>, name: Option<&[u8]>) -> Result<Ref<Kernel>> {
    let name = String::from_utf8_lossy(name.ok_or(INVALID_VALUE)?);
    Kernel::new(program, &name).map(Ref::new)
}

/// Leaves out the kernels whose definition differs between devices.
pub fn create_all(program: Ref<Program>, out: Listing<cl_kernel>) -> Result<()> {
    let attachment = Attachment::new(program.clone());
    let executables = attachment.executables()?;
    let described = executables[0].1.info().kernels.iter();
    let kernels: Vec<_> = described
        .filter_map(|info| Kernel::new(program.clone(), &info.name).ok())
        .collect();
    ensure(
        out.capacity().is_none_or(|room| room >= kernels.len()),
        CL_INVALID_VALUE,
    )?;
    out.fill(
        kernels
            .into_iter()
            .map(|kernel| Ref::new(kernel).into_handle()),
    );
    Ok(())
}

pub fn duplicate(kernel: Ref<Kernel>) -> Result<Ref<Kernel>> {
    let mut copy = Kernel::new(kernel.attachment.program().clone(), &kernel.info().name)?;
    copy.arguments
        .get_mut()
        .clone_from(&kernel.arguments.lock());
    Ok(Ref::new(copy))
}
