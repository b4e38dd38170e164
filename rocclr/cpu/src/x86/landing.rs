//! A call that a signal handler can end.

use libc::{REG_RBP, REG_RBX, REG_RIP, REG_RSP, ucontext_t};
use std::arch::asm;
use std::cell::Cell;

/// Where to go on, and the registers that inline assembly may not declare as lost.
#[derive(Default)]
pub struct Landing(Cell<[libc::greg_t; 4]>);

impl Landing {
    /// # Safety
    /// `run` may be left without unwinding.
    #[inline]
    pub unsafe fn call<F: FnMut()>(&self, mut run: F) {
        extern "C" fn enter<F: FnMut()>(run: &mut F) {
            run();
        }
        // SAFETY: on both ways out, every register has its old value or is declared as lost.
        unsafe {
            asm!(
                "lea rax, [rip + 2f]",
                "mov [rsi], rax",
                "mov [rsi + 8], rsp",
                "mov [rsi + 16], rbp",
                "mov [rsi + 24], rbx",
                "call rdx",
                "jmp 3f",
                "2:",
                // Code with `long double` may have left values on the x87 stack.
                "emms",
                "3:",
                in("rdi") &raw mut run,
                in("rsi") self.0.as_ptr(),
                in("rdx") enter::<F> as extern "C" fn(&mut F),
                out("r12") _,
                out("r13") _,
                out("r14") _,
                out("r15") _,
                clobber_abi("C"),
            );
        }
    }

    /// Makes the thread, which is in [`Self::call`], return from that when the handler returns.
    pub fn resume(&self, context: &mut ucontext_t) {
        for (register, value) in [REG_RIP, REG_RSP, REG_RBP, REG_RBX]
            .into_iter()
            .zip(self.0.get())
        {
            context.uc_mcontext.gregs[register as usize] = value;
        }
    }
}

pub fn stack_pointer(context: &ucontext_t) -> usize {
    context.uc_mcontext.gregs[REG_RSP as usize] as usize
}
