//! The child process: takes one measurement on one runtime, through the ICD loader.

use std::ptr;
use std::time::Instant;

use anyhow::{Context as _, Result, anyhow};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU, Device};
use opencl3::kernel::Kernel;
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE, ClMem};
use opencl3::program::Program;
use opencl3::types::CL_BLOCKING;
use serde::{Deserialize, Serialize};

use crate::cases::Case;
use crate::options::Options;
use crate::statistics::median;
use crate::workload::{Argument, Expected, Random};

/// Times are in seconds.
#[derive(Serialize, Deserialize)]
pub struct KernelTimes {
    /// From source text to the end of the first launch, less the time of a later launch.
    pub build: f64,
    pub launch: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Overheads {
    pub description: String,
    pub launch_and_wait: f64,
    pub back_to_back: f64,
}

pub struct Session {
    description: String,
    queue: CommandQueue,
    context: Context,
}

impl Session {
    /// Insists on the platform's name, since not every loader honours `OCL_ICD_VENDORS`.
    pub fn open(platform_name: &str, gpu: bool) -> Result<Self> {
        let platforms = opencl3::platform::get_platforms().context("the loader has no platform")?;
        let platform = platforms
            .into_iter()
            .find(|platform| {
                platform
                    .name()
                    .is_ok_and(|name| name.contains(platform_name))
            })
            .with_context(|| format!("the loader has no platform called {platform_name}"))?;
        let devices = platform.get_devices(if gpu {
            CL_DEVICE_TYPE_GPU
        } else {
            CL_DEVICE_TYPE_CPU
        })?;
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

    pub fn kernel_times(&self, case: &Case, options: &Options) -> Result<KernelTimes> {
        let workload = (case.workload)(options.scale(), &mut Random::default());
        let initial = workload.expected.initial();
        let mut output = self.upload(&initial)?;
        let upload = |argument: &Argument| match argument {
            Argument::Buffer(words) => self.upload(words).map(Some),
            _ => Ok(None),
        };
        let inputs = workload.arguments.iter().map(upload);
        let inputs = inputs.collect::<Result<Vec<_>>>()?;

        let start = Instant::now();
        let kernel = self.build(case.source, case.name)?;
        let mut buffers = inputs.iter().flatten().map(ClMem::get);
        // SAFETY: each argument has the size of the kernel's parameter, and the buffers outlive
        // every launch.
        unsafe {
            kernel.set_arg(0, &output.get())?;
            for (index, argument) in (1..).zip(&workload.arguments) {
                match argument {
                    Argument::Buffer(_) => {
                        kernel.set_arg(index, &buffers.next().context("a buffer")?)
                    }
                    Argument::Scalar(word) => kernel.set_arg(index, word),
                    Argument::Local(words) => kernel.set_arg_local_buffer(index, 4 * words),
                }?;
            }
        }
        let launch = || self.time(&kernel, &workload.global, &workload.local, 1);
        launch()?;
        let first = start.elapsed().as_secs_f64();
        self.check(&output, initial.len(), &workload.expected)?;

        // The timed launches must produce the result anew. The first of them only warms up.
        let mut times = Vec::new();
        for run in 0..=options.runs {
            if run == 0 || matches!(workload.expected, Expected::Counts(_)) {
                self.write(&mut output, &initial)?;
            }
            times.push(launch()?);
        }
        self.check(&output, initial.len(), &workload.expected)?;
        let launch = median(&times[1..]);
        let build = (first - launch).max(0.0);
        Ok(KernelTimes { build, launch })
    }

    pub fn overheads(&self) -> Result<Overheads> {
        let kernel = self.build("__kernel void empty(void) {}", "empty")?;
        let per_launch = |batches, launches| {
            let times = (0..batches).map(|_| self.time(&kernel, &[1], &[1], launches));
            anyhow::Ok(median(&times.collect::<Result<Vec<_>>>()?) / launches as f64)
        };
        Ok(Overheads {
            description: self.description.clone(),
            launch_and_wait: per_launch(2001, 1)?,
            back_to_back: per_launch(11, 1000)?,
        })
    }

    fn build(&self, source: &str, name: &str) -> Result<Kernel> {
        let program = Program::create_and_build_from_source(&self.context, source, "");
        Ok(Kernel::create(&program.map_err(|log| anyhow!(log))?, name)?)
    }

    /// The wall-clock time to enqueue `launches` launches and wait for them.
    fn time(
        &self,
        kernel: &Kernel,
        global: &[usize],
        local: &[usize],
        launches: usize,
    ) -> Result<f64> {
        let local = if local.is_empty() {
            ptr::null()
        } else {
            local.as_ptr()
        };
        let start = Instant::now();
        for _ in 0..launches {
            let (id, dimensions) = (kernel.get(), global.len() as u32);
            // SAFETY: a workload has as many local sizes as global ones, or none, and buffers of
            // the lengths that its kernel touches.
            unsafe {
                self.queue.enqueue_nd_range_kernel(
                    id,
                    dimensions,
                    ptr::null(),
                    global.as_ptr(),
                    local,
                    &[],
                )
            }?;
        }
        self.queue.finish()?;
        Ok(start.elapsed().as_secs_f64())
    }

    fn upload(&self, words: &[u32]) -> Result<Buffer<u32>> {
        // SAFETY: no host pointer is given.
        let mut buffer = unsafe {
            Buffer::create(
                &self.context,
                CL_MEM_READ_WRITE,
                words.len(),
                ptr::null_mut(),
            )
        }?;
        self.write(&mut buffer, words)?;
        Ok(buffer)
    }

    fn write(&self, buffer: &mut Buffer<u32>, words: &[u32]) -> Result<()> {
        // SAFETY: the call blocks, so `words` is not used after it.
        unsafe {
            self.queue
                .enqueue_write_buffer(buffer, CL_BLOCKING, 0, words, &[])
        }?;
        Ok(self.queue.finish()?)
    }

    fn check(&self, output: &Buffer<u32>, length: usize, expected: &Expected) -> Result<()> {
        let mut words = vec![0; length];
        // SAFETY: the call blocks, so `words` is not used after it.
        unsafe {
            self.queue
                .enqueue_read_buffer(output, CL_BLOCKING, 0, &mut words, &[])
        }?;
        expected.check(&words).context("wrong result")
    }
}
