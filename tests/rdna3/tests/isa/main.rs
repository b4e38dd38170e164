//! Runs what LLVM assembles and compiles on the interpreter.

mod compiled;
mod decoder;
mod dispatch;
mod gpu;
mod instructions;
