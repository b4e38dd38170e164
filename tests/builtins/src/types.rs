//! OpenCL's scalar types.

/// The host keeps any scalar in a `u64`: an integer extended by its sign, a real as its bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Type {
    pub name: &'static str,
    pub bits: u32,
    pub class: Class,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    Signed,
    Unsigned,
    Real,
}

pub const INT: Type = Type::new("int", 32, Class::Signed);
pub const UINT: Type = Type::new("uint", 32, Class::Unsigned);
pub const ULONG: Type = Type::new("ulong", 64, Class::Unsigned);
pub const HALF: Type = Type::new("half", 16, Class::Real);
pub const FLOAT: Type = Type::new("float", 32, Class::Real);
pub const DOUBLE: Type = Type::new("double", 64, Class::Real);

pub const REALS: [Type; 3] = [HALF, FLOAT, DOUBLE];
pub const INTEGERS: [Type; 8] = [
    Type::new("char", 8, Class::Signed),
    Type::new("uchar", 8, Class::Unsigned),
    Type::new("short", 16, Class::Signed),
    Type::new("ushort", 16, Class::Unsigned),
    INT,
    UINT,
    Type::new("long", 64, Class::Signed),
    ULONG,
];

pub fn all() -> impl Iterator<Item = Type> {
    INTEGERS.into_iter().chain(REALS)
}

impl Type {
    const fn new(name: &'static str, bits: u32, class: Class) -> Self {
        Self { name, bits, class }
    }

    /// OpenCL C for the value that the `ulong` expression `word` holds.
    pub fn read(self, word: &str) -> String {
        match self {
            HALF => format!("as_half((ushort){word})"),
            FLOAT => format!("as_float((uint){word})"),
            DOUBLE => format!("as_double({word})"),
            _ => format!("({}){word}", self.name),
        }
    }

    pub fn real(self, word: u64) -> f64 {
        match self {
            HALF => half_value(word as u16),
            FLOAT => f32::from_bits(word as u32).into(),
            _ => f64::from_bits(word),
        }
    }

    /// The word of the nearest real of this type.
    pub fn nearest(self, value: f64) -> u64 {
        match self {
            HALF => half_bits(Rounding::Nearest.to_format(value, self.precision())).into(),
            FLOAT => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        }
    }

    /// The bits in a real's significand, and its greatest exponent.
    pub fn precision(self) -> (i32, i32) {
        match self {
            HALF => (11, 15),
            FLOAT => (24, 127),
            _ => (53, 1023),
        }
    }

    pub fn integer(self, word: u64) -> i128 {
        match self.class {
            Class::Signed => (word as i64).into(),
            _ => word.into(),
        }
    }

    /// The word of the integer that is congruent to `value`.
    pub fn wrap(self, value: i128) -> u64 {
        let unused = 64 - self.bits;
        match self.class {
            Class::Signed => ((value as i64) << unused >> unused) as u64,
            _ => (value as u64) << unused >> unused,
        }
    }

    /// The word of the integer that is nearest to `value`.
    pub fn saturate(self, value: i128) -> u64 {
        let least = match self.class {
            Class::Signed => -1 << (self.bits - 1),
            _ => 0,
        };
        value.clamp(least, least + (1 << self.bits) - 1) as u64
    }
}

/// Scaled by this, a half is the float whose bits are its own with 13 zeros appended.
const HALF_TO_FLOAT: f64 = 1.0 / (1u128 << 112) as f64;

fn half_value(bits: u16) -> f64 {
    let magnitude = match bits & 0x7fff {
        0x7c00 => f64::INFINITY,
        0x7c01.. => f64::NAN,
        finite => f64::from(f32::from_bits(u32::from(finite) << 13)) / HALF_TO_FLOAT,
    };
    magnitude.copysign((bits as i16).into())
}

/// For a number that a half holds.
fn half_bits(value: f64) -> u16 {
    let magnitude = ((value.abs() * HALF_TO_FLOAT) as f32).to_bits() >> 13;
    magnitude as u16 & 0x7fff | u16::from(value.is_sign_negative()) << 15
}

/// How a conversion rounds.
#[derive(Clone, Copy)]
pub enum Rounding {
    Nearest,
    Zero,
    Up,
    Down,
}

impl Rounding {
    /// Each suffix of a function's name with its meaning; `default` is that of no suffix.
    pub fn suffixes(default: Self) -> [(&'static str, Self); 5] {
        [
            ("", default),
            ("_rte", Self::Nearest),
            ("_rtz", Self::Zero),
            ("_rtp", Self::Up),
            ("_rtn", Self::Down),
        ]
    }

    pub fn to_integer(self, x: f64) -> f64 {
        match self {
            Self::Nearest => x.round_ties_even(),
            Self::Zero => x.trunc(),
            Self::Up => x.ceil(),
            Self::Down => x.floor(),
        }
    }

    /// Rounds to a narrower format with the given [`Type::precision`].
    pub fn to_format(self, x: f64, (digits, greatest): (i32, i32)) -> f64 {
        let exponent = (x.abs().to_bits() >> 52) as i32 - 1023;
        let unit = 2f64.powi(exponent.clamp(1 - greatest, greatest) + 1 - digits);
        let rounded = self.to_integer(x / unit) * unit;
        let largest = (2f64.powi(digits) - 1.0) * unit;
        if !x.is_finite() {
            x
        } else if exponent < greatest || rounded.abs() <= largest {
            rounded
        } else if self.to_integer(0.75f64.copysign(x)) == 0.0 {
            largest.copysign(x)
        } else {
            f64::INFINITY.copysign(x)
        }
    }
}
