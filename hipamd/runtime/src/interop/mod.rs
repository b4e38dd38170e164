//! Sharing with other APIs.
