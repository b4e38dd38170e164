//! Memory, queues, events and programs above the device traits.
