//! The OpenCL driver.
