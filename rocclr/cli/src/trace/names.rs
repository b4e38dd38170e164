//! Gives kernels the names that they have in C++, with the demangler of the system's C++ library.

use libloading::Library;
use rocclr::trace::{Record, Subject};
use std::collections::HashMap;
use std::ffi::{CStr, CString, c_char, c_int};
use std::ptr::null_mut;

type Demangle =
    unsafe extern "C" fn(*const c_char, *mut c_char, *mut usize, *mut c_int) -> *mut c_char;

pub struct Names {
    library: Option<Library>,
    known: HashMap<String, String>,
}

impl Names {
    pub fn new() -> Self {
        Self {
            // SAFETY: its initialisers are those that every C++ program runs.
            library: unsafe { Library::new("libstdc++.so.6") }.ok(),
            known: HashMap::new(),
        }
    }

    pub fn of<'a>(&'a mut self, record: &Record<'a>) -> &'a str {
        let symbol = record.name;
        if !(matches!(record.subject, Subject::Kernel { .. }) && symbol.starts_with("_Z")) {
            return symbol;
        }
        if !self.known.contains_key(symbol) {
            let name = self.demangle(symbol).unwrap_or_else(|| symbol.into());
            self.known.insert(symbol.into(), name);
        }
        &self.known[symbol]
    }

    fn demangle(&self, symbol: &str) -> Option<String> {
        let (library, symbol) = (self.library.as_ref()?, CString::new(symbol).ok()?);
        // SAFETY: the C++ ABI fixes the function's type, and it gives null or a string from `malloc`.
        unsafe {
            let demangle = library.get::<Demangle>(b"__cxa_demangle").ok()?;
            let text = demangle(symbol.as_ptr(), null_mut(), null_mut(), &mut 0);
            let name = (!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy());
            // Only a template's name includes the return type, which all kernels share.
            let name = name.map(|name| name.trim_start_matches("void ").into());
            libc::free(text.cast());
            name
        }
    }
}
