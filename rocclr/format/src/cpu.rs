//! The interface between the CPU device and the kernels it loads.
