//! Builds and runs test programs against the install tree.
