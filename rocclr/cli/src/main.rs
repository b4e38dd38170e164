//! The clr command.

fn main() {}
