//! OpenCL, through the ICD loader.

use std::ptr;

use anyhow::{Context as _, Result, anyhow};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU, Device};
use opencl3::kernel::Kernel;
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE, ClMem};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;

use super::Prepared;
use crate::workload::{Argument, Workload};

pub struct Session {
    pub description: String,
    queue: CommandQueue,
    context: Context,
}

/// The output, and then the inputs.
pub struct Buffers(Vec<Buffer<u32>>);

pub struct Launch<'a> {
    session: &'a Session,
    workload: &'a Workload,
    kernel: Kernel,
    buffers: Buffers,
}

impl Session {
    /// Insists on the platform's name, since not every loader honours `OCL_ICD_VENDORS`.
    pub fn open(name: &str, gpu: bool) -> Result<Self> {
        let platforms = opencl3::platform::get_platforms().context("the loader has no platform")?;
        let platform = (platforms.into_iter())
            .find(|platform| platform.name().is_ok_and(|own| own.contains(name)))
            .with_context(|| format!("the loader has no platform called {name}"))?;
        let kind = if gpu {
            CL_DEVICE_TYPE_GPU
        } else {
            CL_DEVICE_TYPE_CPU
        };
        let devices = platform.get_devices(kind)?;
        let device = Device::new(*devices.first().context("the platform has no such device")?);
        let context = Context::from_device(&device)?;
        Ok(Self {
            description: format!(
                "{} {} on {}, {} compute units",
                platform.name()?,
                device.driver_version()?,
                device.name()?.trim(),
                device.max_compute_units()?,
            ),
            queue: CommandQueue::create_default(&context, 0)?,
            context,
        })
    }

    pub fn upload(&self, workload: &Workload, output: &[u32]) -> Result<Buffers> {
        let upload = |words: &[u32]| {
            // SAFETY: no host pointer is given.
            let mut buffer = unsafe {
                Buffer::create(
                    &self.context,
                    CL_MEM_READ_WRITE,
                    words.len(),
                    ptr::null_mut(),
                )
            }?;
            self.write(&mut buffer, words).map(|()| buffer)
        };
        let all = [output].into_iter().chain(workload.inputs());
        all.map(upload).collect::<Result<_>>().map(Buffers)
    }

    pub fn build<'a>(
        &'a self,
        source: &str,
        name: &str,
        workload: &'a Workload,
        buffers: Buffers,
    ) -> Result<Launch<'a>> {
        let program = Program::create_and_build_from_source(&self.context, source, "");
        let kernel = Kernel::create(&program.map_err(|log| anyhow!(log))?, name)?;
        let mut handles = buffers.0.iter().map(ClMem::get);
        let mut next = || handles.next().context("a buffer");
        // SAFETY: each argument has the size of the kernel's parameter, and the buffers outlive
        // every launch.
        unsafe {
            kernel.set_arg(0, &next()?)?;
            for (index, argument) in (1..).zip(&workload.arguments) {
                match argument {
                    Argument::Buffer(_) => kernel.set_arg(index, &next()?),
                    Argument::Scalar(word) => kernel.set_arg(index, word),
                    Argument::Local(words) => kernel.set_arg_local_buffer(index, 4 * words),
                }?;
            }
        }
        Ok(Launch {
            session: self,
            workload,
            kernel,
            buffers,
        })
    }

    fn write(&self, buffer: &mut Buffer<u32>, words: &[u32]) -> Result<()> {
        // SAFETY: the call blocks, so `words` is not used after it.
        unsafe { (self.queue).enqueue_write_buffer(buffer, CL_BLOCKING, 0, words, &[]) }?;
        Ok(self.queue.finish()?)
    }
}

impl Prepared for Launch<'_> {
    fn write(&mut self, words: &[u32]) -> Result<()> {
        self.session.write(&mut self.buffers.0[0], words)
    }

    fn read(&self, words: &mut [u32]) -> Result<()> {
        let (queue, output) = (&self.session.queue, &self.buffers.0[0]);
        // SAFETY: the call blocks, so `words` is not used after it.
        unsafe { queue.enqueue_read_buffer(output, CL_BLOCKING, 0, words, &[]) }?;
        Ok(())
    }

    fn launch(&self, count: usize) -> Result<()> {
        let (queue, Workload { global, local, .. }) = (&self.session.queue, self.workload);
        let local = if local.is_empty() {
            ptr::null()
        } else {
            local.as_ptr()
        };
        let (id, dimensions) = (self.kernel.get(), global.len() as u32);
        for _ in 0..count {
            // SAFETY: a workload has as many local sizes as global ones, or none, and buffers of
            // the lengths that its kernel touches.
            unsafe {
                queue.enqueue_nd_range_kernel(
                    id,
                    dimensions,
                    ptr::null(),
                    global.as_ptr(),
                    local,
                    &[],
                )
            }?;
        }
        Ok(queue.finish()?)
    }
}
