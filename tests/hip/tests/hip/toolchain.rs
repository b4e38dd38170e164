//! Separate compilation and examples.
