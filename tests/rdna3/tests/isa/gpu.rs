//! A machine for tests, and the tools that make its code objects.

use std::cell::{Cell, RefCell};
use std::path::Path;
use std::process::Command;
use std::{fs, slice};

use clr_rdna3::{Dispatch, Execution, Fault, Machine, Progress, Region, Scratch};
use object::{Object, ObjectSegment, ObjectSymbol};

/// Runs an LLVM tool in `dir`, and gives what it prints.
pub fn llvm(tool: &str, dir: &Path, arguments: &str) -> String {
    let mut command = Command::new(format!("{tool}-{}", rocclr_version::LLVM));
    command.current_dir(dir).args(arguments.split_whitespace());
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let errors = String::from_utf8_lossy(&output.stderr);
    // The disassembler fails if any of its input is invalid.
    let worst = i32::from(tool == "llvm-mc");
    assert!(
        output.status.code().is_some_and(|code| code <= worst),
        "{command:?}: {errors:.4000}"
    );
    String::from_utf8(output.stdout).unwrap()
}

/// The code object for a source file, whose name says its language.
pub fn compile(name: &str, source: &str, lanes: u32, options: &str) -> Vec<u8> {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join(name), source).unwrap();
    let wave = if lanes == 64 { "-mwavefrontsize64" } else { "" };
    let target = "--target=amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib -fuse-ld=lld";
    llvm(
        "clang",
        dir.path(),
        &format!("{target} {wave} {options} {name} -o out"),
    );
    fs::read(dir.path().join("out")).unwrap()
}

/// The assembly of a kernel that has the address of its arguments in s[0:1], and its group's id in
/// s2 to s4. `settings` are more directives for its descriptor.
pub fn kernel(name: &str, body: &str, lanes: u32, settings: &str) -> String {
    format!(
        ".text\n.p2align 8\n.protected {name}\n.globl {name}\n{name}:\n{}\ns_endpgm\n.rodata\n.p2align 6
        .amdhsa_kernel {name}
        .amdhsa_user_sgpr_kernarg_segment_ptr 1
        .amdhsa_system_sgpr_workgroup_id_y 1
        .amdhsa_system_sgpr_workgroup_id_z 1
        .amdhsa_system_vgpr_workitem_id 2
        .amdhsa_float_denorm_mode_32 3
        .amdhsa_next_free_vgpr 48
        .amdhsa_next_free_sgpr 64
        .amdhsa_wavefront_size32 {}
        {settings}
        .end_amdhsa_kernel\n",
        body.replace(';', "\n"),
        u32::from(lanes == 32)
    )
}

/// Its addresses are not the host's, and each allocation is followed by a hole.
#[derive(Default)]
pub struct Gpu {
    regions: RefCell<Vec<(Region, Vec<u64>)>>,
    ticks: Cell<u64>,
    pub interrupts: RefCell<Vec<u32>>,
}

// SAFETY: the memory lives as long as the machine, and both of its addresses are aligned to 8 bytes.
unsafe impl Machine for Gpu {
    fn region(&self, address: u64) -> Option<Region> {
        let index = (address >> 32).checked_sub(1)?;
        let region = self.regions.borrow().get(index as usize)?.0;
        (address - region.start < region.len).then_some(region)
    }

    fn realtime(&self) -> u64 {
        self.ticks.replace(self.ticks.get() + 1)
    }

    fn interrupt(&self, payload: u32) {
        self.interrupts.borrow_mut().push(payload);
    }
}

impl Gpu {
    pub fn map(&self, bytes: &[u8], writable: bool) -> u64 {
        let mut regions = self.regions.borrow_mut();
        let mut memory = vec![0u64; bytes.len().div_ceil(8)];
        let region = Region {
            start: (regions.len() as u64 + 1) << 32,
            len: bytes.len() as u64,
            host: memory.as_mut_ptr().cast(),
            writable,
        };
        // SAFETY: the new memory is long enough.
        unsafe { region.host.copy_from(bytes.as_ptr(), bytes.len()) };
        regions.push((region, memory));
        region.start
    }

    pub fn buffer(&self, values: &[u64]) -> u64 {
        let bytes: Vec<u8> = values
            .iter()
            .flat_map(|value| value.to_le_bytes())
            .collect();
        self.map(&bytes, true)
    }

    /// The allocation that starts at `address`.
    pub fn read(&self, address: u64) -> Vec<u64> {
        let region = self.region(address).unwrap();
        // SAFETY: no kernel is running, and the memory was allocated as `u64`.
        unsafe { slice::from_raw_parts(region.host.cast(), region.len as usize / 8) }.to_vec()
    }

    /// Loads a code object, and gives a launch of one work-group of its kernel `name`.
    pub fn launch(&self, code: &[u8], name: &str, items: u16, arguments: &[u64]) -> Dispatch {
        let file = object::read::elf::ElfFile64::<object::Endianness>::parse(code).unwrap();
        let mut image = Vec::new();
        for segment in file.segments() {
            image.resize(segment.address() as usize, 0);
            image.extend(segment.data().unwrap());
        }
        let symbol = file
            .symbol_by_name(&format!("{name}.kd"))
            .unwrap()
            .address();
        let word = |at| u32::from_le_bytes(*image[symbol as usize + at..].first_chunk().unwrap());
        let mut block = arguments.to_vec();
        block.resize(64, 0);
        Dispatch {
            kernel_object: self.map(&image, false) + symbol,
            kernarg_address: self.buffer(&block),
            grid_size: [items.into(), 1, 1],
            workgroup_size: [items, 1, 1],
            group_segment_size: word(0),
            private_segment_size: word(4),
            compute_units: 2,
            ..Dispatch::default()
        }
    }

    pub fn run(&self, mut dispatch: Dispatch) -> Result<(), Fault> {
        let (wave_bytes, waves) = (dispatch.scratch_wave_bytes(self)?, 16);
        dispatch.scratch = Scratch {
            base: self.map(&vec![0xa5; wave_bytes as usize * waves as usize], true),
            wave_bytes,
            waves,
        };
        let mut execution = Execution::new(&dispatch, self)?;
        for _ in 0..100_000 {
            if execution.run(self)? == Progress::Done {
                return Ok(());
            }
        }
        panic!("the kernel does not end");
    }
}
