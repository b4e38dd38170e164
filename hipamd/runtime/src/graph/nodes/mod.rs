//! The functions for each type of node. Each turns its arguments into a `Task`, and adds that to a
//! graph or puts it in place of another.

mod adding;
mod reading;
mod setting;
