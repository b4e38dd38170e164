//! Why a dispatch ends early.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    Execute,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// A page fault. `mapped` is set for a write to read-only memory.
    Memory {
        address: u64,
        access: Access,
        mapped: bool,
    },
    /// An access outside the wave's scratch or the group's local memory, or a misaligned atomic.
    Violation(String),
    /// `s_trap` with this id. `llvm.trap`, and so `abort` and `assert`, use 2.
    Trap(u8),
    /// An instruction that is invalid or that the interpreter lacks.
    Instruction(String),
    /// The packet or the kernel descriptor cannot be launched.
    Launch(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub cause: Cause,
    /// The address of the instruction, or of the kernel descriptor if no wave had started.
    pub pc: u64,
    /// The address of the kernel's first instruction, or 0 if no wave had started.
    pub entry: u64,
    pub group: [u32; 3],
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Memory {
                address,
                access,
                mapped,
            } => {
                let verb = match access {
                    Access::Read => "read of",
                    Access::Write => "write to",
                    Access::Execute => "instruction fetch from",
                };
                let state = if *mapped { "read-only" } else { "unmapped" };
                write!(f, "{verb} {state} address {address:#x}")
            }
            Self::Trap(id) => write!(f, "s_trap {id}"),
            Self::Violation(text) | Self::Instruction(text) | Self::Launch(text) => {
                f.write_str(text)
            }
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            cause,
            pc,
            entry,
            group,
        } = self;
        if *entry == 0 {
            return write!(f, "{cause}, launching the kernel at {pc:#x}");
        }
        let offset = pc.wrapping_sub(*entry) as i64;
        let sign = if offset < 0 { '-' } else { '+' };
        let offset = offset.unsigned_abs();
        write!(
            f,
            "{cause}, at {pc:#x} (kernel entry {sign} {offset:#x}) in work-group {group:?}"
        )
    }
}

impl std::error::Error for Fault {}
