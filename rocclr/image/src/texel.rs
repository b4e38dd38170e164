//! How a colour is stored in a texel.

/// What the bits of a channel mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Signed,
    Unsigned,
    Float,
    Half,
    /// From 0 to 1.
    Unorm,
    /// From -1 to 1.
    Snorm,
    /// Like `Unorm`, with the sRGB curve on all channels but alpha.
    Srgb,
}

/// The bits of a channel in a little-endian texel. An absent channel has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Field {
    pub offset: u32,
    pub width: u32,
}

impl Field {
    pub fn mask(self) -> u32 {
        ((1u64 << self.width) - 1) as u32
    }
}

pub const ALPHA: usize = 3;

#[derive(Clone, Copy, Debug)]
pub struct Texel {
    /// In bytes: a power of two up to 16.
    pub size: usize,
    pub encoding: Encoding,
    /// Red, green, blue and alpha. Several may read the same bits.
    pub fields: [Field; 4],
}

impl Texel {
    /// `count` channels of `width` bits each, from red on.
    pub fn plain(encoding: Encoding, width: u32, count: u32) -> Self {
        let field = |channel| match channel < count {
            true => Field {
                offset: channel * width,
                width,
            },
            false => Field::default(),
        };
        Self {
            size: (count * width / 8) as usize,
            encoding,
            fields: [0, 1, 2, 3].map(field),
        }
    }

    /// The bits in the widest channel.
    pub fn width(&self) -> u32 {
        self.fields
            .iter()
            .fold(0, |most, field| most.max(field.width))
    }

    /// The sign bit of a channel in two's complement, or else zero.
    pub fn sign(&self) -> u32 {
        match self.encoding {
            Encoding::Signed | Encoding::Snorm => 1 << (self.width() - 1),
            _ => 0,
        }
    }

    /// The bits that stand for 1 in a channel.
    pub fn one(&self, channel: usize) -> u32 {
        match self.encoding {
            Encoding::Signed | Encoding::Unsigned => 1,
            Encoding::Float => 1f32.to_bits(),
            Encoding::Half => half_bits(1.),
            Encoding::Snorm => self.sign() - 1,
            Encoding::Unorm | Encoding::Srgb => self.fields[channel].mask().max(1),
        }
    }

    /// The field that a write sets. Of channels that share their bits, only the first is stored.
    pub fn stored(&self, channel: usize) -> Field {
        let field = self.fields[channel];
        match self.fields[..channel].contains(&field) {
            true => Field::default(),
            false => field,
        }
    }

    /// The texel for four integers or the bits of four floats, in the first `size` bytes.
    pub fn pack(&self, colour: [u32; 4]) -> [u8; 16] {
        let placed = |channel| {
            let field = self.stored(channel);
            u128::from(self.encode(channel, colour[channel]) & field.mask()) << field.offset
        };
        (0..4).map(placed).sum::<u128>().to_le_bytes()
    }

    fn encode(&self, channel: usize, bits: u32) -> u32 {
        let real = f32::from_bits(bits);
        // The cast makes NaN zero.
        let scaled = |x: f32, least| {
            (x.clamp(least, 1.) * self.one(channel) as f32).round_ties_even() as i32 as u32
        };
        match self.encoding {
            Encoding::Signed => {
                let most = (self.sign() - 1) as i32;
                (bits as i32).clamp(!most, most) as u32
            }
            Encoding::Unsigned => bits.min(self.fields[channel].mask()),
            Encoding::Float => bits,
            Encoding::Half => half_bits(real),
            Encoding::Snorm => scaled(real, -1.),
            Encoding::Srgb if channel != ALPHA => scaled(to_srgb(real), 0.),
            Encoding::Unorm | Encoding::Srgb => scaled(real, 0.),
        }
    }
}

fn to_srgb(linear: f32) -> f32 {
    match f64::from(linear) {
        x if x < 0.0031308 => (12.92 * x) as f32,
        x => (1.055 * x.powf(1. / 2.4) - 0.055) as f32,
    }
}

/// Rounds to the nearest 16-bit float.
fn half_bits(x: f32) -> u32 {
    /// The biased exponent that the least normal half has as a float.
    const LEAST: u32 = 113;
    let magnitude = match x.abs() {
        size if size.is_nan() => 0x7e00 | (x.to_bits() >> 13 & 0x3ff),
        65520.0.. => 0x7c00,
        size => {
            let exponent = (size.to_bits() >> 23).max(LEAST);
            let last_place = f32::from_bits((exponent - 10) << 23);
            ((exponent - LEAST) << 10) + (size / last_place).round_ties_even() as u32
        }
    };
    (x.to_bits() >> 16 & 0x8000) | magnitude
}

#[cfg(test)]
mod tests {
    use super::half_bits;

    #[test]
    fn halves_round_to_even() {
        let value = |bits: u32| match bits >> 10 {
            0 => bits as f32 * 2f32.powi(-24),
            exponent => (1024 + bits % 1024) as f32 * 2f32.powi(exponent as i32 - 25),
        };
        for bits in 0..0x7c00 {
            let tie = value(bits).midpoint(value(bits + 1));
            let rounded = [value(bits), tie.next_down(), tie, tie.next_up()].map(half_bits);
            assert_eq!(rounded, [bits, bits, bits + bits % 2, bits + 1]);
        }
        assert_eq!([-2., f32::NAN].map(half_bits), [0xc000, 0x7e00]);
    }
}
