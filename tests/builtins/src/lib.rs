//! Checks the builtin library on every device, through the core's API.

#![cfg(test)]

mod atomics;
mod bit_fields;
mod conversions;
mod coverage;
mod geometry;
mod integers;
mod kernels;
mod math;
mod media;
mod memory;
mod relations;
mod samples;
mod sub_groups;
mod types;
mod work_items;
