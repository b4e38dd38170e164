//! The contents of versions.toml as constants.

include!(concat!(env!("OUT_DIR"), "/versions.rs"));
