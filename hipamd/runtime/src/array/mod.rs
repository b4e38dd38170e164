//! Arrays, which textures and surfaces read.
