//! Copies, fills and arrays.
