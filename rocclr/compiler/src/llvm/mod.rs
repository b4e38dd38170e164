//! Handles to LLVM's objects, over its C interface.
//!
//! The handles are plain copies without lifetimes, and a misuse can crash. That is a deliberate
//! trade: this process holds nothing of the user's, and the runtime turns its death into a build error.

/// Calls LLVM.
macro_rules! ffi {
    ($call:expr) => {{
        // SAFETY: handles come from LLVM, and none outlives the `with_context` call that made it.
        unsafe { $call }
    }};
}
pub(crate) use ffi;

pub mod bridge;
mod builder;
mod global;
mod lines;
pub mod linker;
mod machine;
mod module;
mod types;
mod value;

pub use builder::{Builder, CountedLoop};
pub use global::Slot;
pub use lines::Line;
pub use llvm_sys::{LLVMIntPredicate as Predicate, LLVMLinkage as Linkage, LLVMOpcode as Opcode};
pub use machine::Machine;
pub use module::Module;
pub use types::Type;
pub use value::{Block, Value};

use llvm_sys::core::*;
use llvm_sys::prelude::*;
use std::cell::{Cell, RefCell};
use std::ffi::{CString, c_void};

thread_local! {
    static CONTEXT: Cell<LLVMContextRef> = const { Cell::new(std::ptr::null_mut()) };
    static ERRORS: RefCell<String> = const { RefCell::new(String::new()) };
}

pub fn context() -> LLVMContextRef {
    CONTEXT.get()
}

/// Runs one job in a context of its own.
pub fn with_context<T>(job: impl FnOnce() -> T) -> T {
    CONTEXT.set(ffi!(LLVMContextCreate()));
    ffi!(LLVMContextSetDiagnosticHandler(
        context(),
        Some(record_error),
        std::ptr::null_mut()
    ));
    let result = job();
    ffi!(LLVMContextDispose(CONTEXT.replace(std::ptr::null_mut())));
    ERRORS.take();
    result
}

/// Without them, no more text can be parsed in this context.
pub fn keep_value_names(keep: bool) {
    ffi!(LLVMContextSetDiscardValueNames(context(), (!keep).into()));
}

extern "C" fn record_error(info: LLVMDiagnosticInfoRef, _: *mut c_void) {
    if ffi!(LLVMGetDiagInfoSeverity(info)) == llvm_sys::LLVMDiagnosticSeverity::LLVMDSError {
        let text = bridge::take_string(ffi!(LLVMGetDiagInfoDescription(info)));
        ERRORS.with_borrow_mut(|errors| errors.extend([text.trim_end(), "\n"]));
    }
}

/// Fails with what LLVM has reported since the last check, or if a call said that it `failed`.
fn check(failed: bool) -> anyhow::Result<()> {
    let errors = ERRORS.take();
    anyhow::ensure!(errors.is_empty() && !failed, "{}", errors.trim_end());
    Ok(())
}

/// Sets LLVM's global options.
pub fn set_options() {
    let options = [
        c"clr-compiler",
        // Unrolling is what turns a kernel's small private arrays into registers.
        c"-unroll-threshold-default=400",
        // On a GPU it also folds what depends only on the round, as NVIDIA's compiler does.
        c"-unroll-threshold-aggressive=1000",
        // A GPU hides the latency of loads with those of later rounds.
        c"-unroll-partial-threshold=250",
        c"-unroll-max-count=16",
        // A jump through a table is slow on a GPU.
        c"-min-jump-table-entries=16",
        // Scheduling takes time that is quadratic in the memory accesses of a block, and the CPU
        // reorders instructions itself.
        c"-post-RA-scheduler=false",
        c"-dag-maps-huge-region=128",
    ];
    let pointers = options.map(|option| option.as_ptr());
    ffi!(llvm_sys::support::LLVMParseCommandLineOptions(
        pointers.len() as i32,
        pointers.as_ptr(),
        std::ptr::null()
    ));
}

pub fn demangle(name: &str) -> String {
    bridge::take_string(ffi!(bridge::clrDemangle(name.as_bytes().into())))
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).unwrap_or_default()
}

/// Walks one of LLVM's linked lists. The result is a copy, so the list may change while it is used.
fn list<T>(first: *mut T, next: unsafe extern "C" fn(*mut T) -> *mut T) -> Vec<*mut T> {
    let present = |item: *mut T| (!item.is_null()).then_some(item);
    std::iter::successors(present(first), |&item| present(ffi!(next(item)))).collect()
}

/// A string that LLVM keeps.
fn borrowed(get: impl FnOnce(&mut usize) -> *const std::ffi::c_char) -> &'static [u8] {
    let mut length = 0;
    let text = get(&mut length);
    if text.is_null() {
        &[]
    } else {
        ffi!(std::slice::from_raw_parts(text.cast(), length))
    }
}
