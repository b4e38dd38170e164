//! Numbers of 128 bits from the system's MPFR, version 4.2 or later.

use std::ffi::{c_int, c_long, c_void};
use std::sync::LazyLock;

use libloading::Library;

const PRECISION: c_long = 128;
const NEAREST: c_int = 0;

/// An `mpfr_t`. Its digits are on the heap, so it can move.
#[repr(C)]
pub struct Big {
    precision: c_long,
    sign: c_int,
    exponent: c_long,
    digits: *mut c_void,
}

/// Calls `mpfr_NAME`, whose C signature must be the one written.
macro_rules! call {
    ($name:expr, ($($argument:expr => $type:ty),*) $(-> $result:ty)?) => {{
        let name = format!("mpfr_{}\0", $name);
        // SAFETY: the signatures in this file are those of mpfr.h, and every `Big` is initialised.
        unsafe {
            let function = LIBRARY.get::<unsafe extern "C" fn($($type),*) $(-> $result)?>(name.as_bytes());
            function.expect("MPFR is version 4.2 or later")($($argument),*)
        }
    }};
}

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    // SAFETY: loading MPFR runs no code that affects this process.
    unsafe { Library::new("libmpfr.so.6") }.expect("these tests need MPFR (Debian: libmpfr6)")
});

impl Big {
    fn with(assign: impl FnOnce(*mut Self) -> c_int) -> Self {
        let mut number = Self {
            precision: 0,
            sign: 0,
            exponent: 0,
            digits: std::ptr::null_mut(),
        };
        call!("init2", (&mut number => *mut Self, PRECISION => c_long));
        assign(&mut number);
        number
    }

    pub fn new(value: f64) -> Self {
        Self::with(
            |out| call!("set_d", (out => *mut Self, value => f64, NEAREST => c_int) -> c_int),
        )
    }

    pub fn pi() -> Self {
        Self::with(|out| call!("const_pi", (out => *mut Self, NEAREST => c_int) -> c_int))
    }

    pub fn to_f64(&self) -> f64 {
        call!("get_d", (self => &Self, NEAREST => c_int) -> f64)
    }

    /// For a finite number other than zero, floor(log2 |self|).
    pub fn exponent(&self) -> i64 {
        self.exponent - 1
    }

    /// `name` is a function of MPFR's that takes one number.
    pub fn apply(&self, name: &str) -> Self {
        Self::with(|out| call!(name, (out => *mut Self, self => &Self, NEAREST => c_int) -> c_int))
    }

    /// `name` is a function of MPFR's that takes two numbers.
    pub fn combine(&self, name: &str, other: &Self) -> Self {
        Self::with(
            |out| call!(name, (out => *mut Self, self => &Self, other => &Self, NEAREST => c_int) -> c_int),
        )
    }

    /// `name` is a function of MPFR's that takes a number and a `long`.
    pub fn with_integer(&self, name: &str, n: c_long) -> Self {
        Self::with(
            |out| call!(name, (out => *mut Self, self => &Self, n => c_long, NEAREST => c_int) -> c_int),
        )
    }

    /// `name` is a function of MPFR's that takes a `long` and a number.
    pub fn of_order(&self, name: &str, n: c_long) -> Self {
        Self::with(
            |out| call!(name, (out => *mut Self, n => c_long, self => &Self, NEAREST => c_int) -> c_int),
        )
    }

    /// ln |gamma(self)|, and the sign of gamma.
    pub fn lgamma(&self) -> (Self, c_int) {
        let mut sign = 0;
        let value = Self::with(
            |out| call!("lgamma", (out => *mut Self, &mut sign => &mut c_int, self => &Self, NEAREST => c_int) -> c_int),
        );
        (value, sign)
    }

    /// The sign and low bits of the quotient that `remainder` uses.
    pub fn quotient_bits(&self, divisor: &Self) -> c_long {
        let mut bits = 0;
        Self::with(
            |out| call!("remquo", (out => *mut Self, &mut bits => &mut c_long, self => &Self, divisor => &Self, NEAREST => c_int) -> c_int),
        );
        bits
    }
}

impl Drop for Big {
    fn drop(&mut self) {
        call!("clear", (self => *mut Self));
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident),*) => {$(
        impl std::ops::$trait for Big {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.combine(stringify!($method), &other)
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);
