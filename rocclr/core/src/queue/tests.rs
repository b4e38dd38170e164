//! Scheduling against a device that is stepped by hand.
