//! A module of CUDA's driver API or of HIP. The two have the same calls under other names.

use std::ffi::{CString, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use anyhow::{Result, ensure};
use libloading::Library;

use super::Prepared;
use crate::workload::{Argument, Workload};

/// The block where a workload leaves it open.
const BLOCK: usize = 256;

/// Calls a function by CUDA's name or HIP's, with arguments of the types given.
macro_rules! call {
    ($driver:expr, $cuda:literal | $hip:literal ($($value:expr => $type:ty),*)) => {{
        let name = if $driver.is_hip { $hip } else { $cuda };
        // SAFETY: the types are those of both prototypes, and each use passes valid values.
        let status = unsafe {
            $driver.library.get::<unsafe extern "C" fn($($type),*) -> i32>(name.as_bytes())?($($value),*)
        };
        ensure!(status == 0, "{name} gave {status}");
    }};
}

#[derive(Clone, Copy)]
pub struct Driver {
    library: &'static Library,
    is_hip: bool,
}

pub struct Launch {
    driver: Driver,
    function: usize,
    /// The output's address comes first.
    values: Vec<u64>,
    buffers: Vec<u64>,
    blocks: [u32; 2],
    threads: [u32; 2],
    shared: u32,
}

impl Driver {
    pub fn open(name: &Path, is_hip: bool) -> Result<Self> {
        // SAFETY: none of these libraries makes demands on the process.
        let library = Box::leak(Box::new(unsafe { Library::new(name) }?));
        let (driver, mut context) = (Self { library, is_hip }, 0);
        call!(driver, "cuInit" | "hipInit"(0 => u32));
        call!(driver, "cuDevicePrimaryCtxRetain" | "hipDevicePrimaryCtxRetain"(&mut context => *mut usize, 0 => i32));
        call!(driver, "cuCtxSetCurrent" | "hipCtxSetCurrent"(context => usize));
        Ok(driver)
    }

    fn write(self, address: u64, words: &[u32]) -> Result<()> {
        call!(self, "cuMemcpyHtoD_v2" | "hipMemcpyHtoD"(address => u64, words.as_ptr() => *const u32, size_of_val(words) => usize));
        Ok(())
    }

    fn free(self, address: u64) -> Result<()> {
        call!(self, "cuMemFree_v2" | "hipFree"(address => u64));
        Ok(())
    }

    fn upload(self, words: &[u32]) -> Result<u64> {
        let mut address = 0;
        call!(self, "cuMemAlloc_v2" | "hipMalloc"(&mut address => *mut u64, size_of_val(words) => usize));
        self.write(address, words).map(|()| address)
    }
}

impl Launch {
    pub fn new(
        driver: Driver,
        file: &Path,
        name: &str,
        workload: &Workload,
        output: &[u32],
    ) -> Result<Self> {
        let (file, name) = (
            CString::new(file.as_os_str().as_bytes())?,
            CString::new(name)?,
        );
        let (mut module, mut function) = (0, 0);
        call!(driver, "cuModuleLoad" | "hipModuleLoad"(&mut module => *mut usize, file.as_ptr() => *const c_char));
        call!(driver, "cuModuleGetFunction" | "hipModuleGetFunction"(&mut function => *mut usize, module => usize, name.as_ptr() => *const c_char));
        let (mut values, mut shared) = (vec![driver.upload(output)?], 0);
        let mut buffers = values.clone();
        for argument in &workload.arguments {
            match argument {
                Argument::Buffer(words) => values.push(*buffers.push_mut(driver.upload(words)?)),
                Argument::Scalar(word) => values.push((*word).into()),
                Argument::Local(words) => shared = 4 * *words as u32,
            }
        }
        let threads =
            [(0, BLOCK), (1, 1)].map(|(d, usual)| *workload.local.get(d).unwrap_or(&usual));
        let blocks = [0, 1].map(|d| workload.global.get(d).unwrap_or(&1) / threads[d]);
        let [blocks, threads] = [blocks, threads].map(|sizes| sizes.map(|size| size as u32));
        Ok(Self {
            driver,
            function,
            values,
            buffers,
            blocks,
            threads,
            shared,
        })
    }
}

impl Drop for Launch {
    fn drop(&mut self) {
        let _ = self.buffers.iter().try_for_each(|&it| self.driver.free(it));
    }
}

impl Prepared for Launch {
    fn write(&mut self, words: &[u32]) -> Result<()> {
        self.driver.write(self.values[0], words)
    }

    fn read(&self, words: &mut [u32]) -> Result<()> {
        let size = size_of_val(words);
        call!(self.driver, "cuMemcpyDtoH_v2" | "hipMemcpyDtoH"(words.as_mut_ptr() => *mut u32, self.values[0] => u64, size => usize));
        Ok(())
    }

    fn launch(&self, count: usize) -> Result<()> {
        let arguments: Vec<_> = self.values.iter().map(std::ptr::from_ref).collect();
        let ([bx, by], [tx, ty]) = (self.blocks, self.threads);
        for _ in 0..count {
            call!(self.driver, "cuLaunchKernel" | "hipModuleLaunchKernel"(
                self.function => usize, bx => u32, by => u32, 1 => u32, tx => u32, ty => u32, 1 => u32,
                self.shared => u32, 0 => usize, arguments.as_ptr() => *const *const u64, 0 => usize
            ));
        }
        call!(self.driver, "cuCtxSynchronize" | "hipDeviceSynchronize"());
        Ok(())
    }
}
