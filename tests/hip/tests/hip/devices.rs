//! Devices, contexts, streams and launches.
