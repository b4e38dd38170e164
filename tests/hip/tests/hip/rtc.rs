//! hipRTC.
