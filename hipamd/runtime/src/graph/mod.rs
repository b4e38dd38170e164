//! Graphs, and capturing streams into them.
