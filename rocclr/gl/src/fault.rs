//! What can go wrong.

/// The kinds of failure that the APIs tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Problem {
    /// The display has no such context.
    Context,
    /// The object does not exist, or has no storage.
    Object,
    Level,
    Format,
    /// OpenGL or its window system cannot do it.
    Operation,
    Resources,
}

/// A failure, with its cause.
#[derive(Clone, Debug)]
pub struct Fault(pub Problem, pub String);

impl Fault {
    pub fn new(problem: Problem, cause: impl Into<String>) -> Self {
        Self(problem, cause.into())
    }
}
