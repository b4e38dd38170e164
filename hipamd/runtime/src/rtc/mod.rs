//! hipRTC: compiling at run time.
