//! The devices of this process, and the core that drives them.
