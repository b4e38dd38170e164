//! Textures, surfaces and interop.
