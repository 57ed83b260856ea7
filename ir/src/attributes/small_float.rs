//! The float formats without infinities that `rustc_apfloat` lacks. None has over 8 bits, so an `f64`
//! holds every value, and rounding is a search among the encodings.

use crate::FloatType;

#[derive(Clone, Copy)]
pub(super) struct SmallFloat {
    /// The width without the sign.
    magnitude_bits: u32,
    fraction_bits: u32,
    bias: i32,
    specials: Specials,
}

#[derive(Clone, Copy, PartialEq)]
enum Specials {
    /// Every encoding is a number.
    None,
    /// What would be the negative zero is the NaN.
    UnsignedZero,
    /// There is no sign and no zero, and all ones is the NaN.
    PowersOfTwo,
}

impl SmallFloat {
    pub fn of(format: FloatType) -> Option<Self> {
        let (exponent_bits, fraction_bits, bias, specials) = match format {
            FloatType::F4E2M1FN => (2, 1, 1, Specials::None),
            FloatType::F6E2M3FN => (2, 3, 1, Specials::None),
            FloatType::F6E3M2FN => (3, 2, 3, Specials::None),
            FloatType::F8E4M3FNUZ => (4, 3, 8, Specials::UnsignedZero),
            FloatType::F8E4M3B11FNUZ => (4, 3, 11, Specials::UnsignedZero),
            FloatType::F8E5M2FNUZ => (5, 2, 16, Specials::UnsignedZero),
            FloatType::F8E8M0FNU => (8, 0, 127, Specials::PowersOfTwo),
            _ => return None,
        };
        Some(Self {
            magnitude_bits: exponent_bits + fraction_bits,
            fraction_bits,
            bias,
            specials,
        })
    }

    fn sign_bit(self) -> u32 {
        1 << self.magnitude_bits
    }

    fn nan(self) -> Option<u32> {
        match self.specials {
            Specials::None => None,
            Specials::UnsignedZero => Some(self.sign_bit()),
            Specials::PowersOfTwo => Some(self.sign_bit() - 1),
        }
    }

    /// The value of an encoding without its sign. It goes on growing past the greatest number.
    fn magnitude(self, code: u32) -> f64 {
        let (exponent, one) = (code >> self.fraction_bits, 1 << self.fraction_bits);
        let (exponent, significand) = match exponent {
            0 if self.specials != Specials::PowersOfTwo => (1, code),
            _ => (exponent, one + code % one),
        };
        let power = exponent as i32 - self.bias - self.fraction_bits as i32;
        // `powi` is not promised to be exact.
        f64::from(significand) * f64::from_bits(((power + 1023) as u64) << 52)
    }

    pub fn decode(self, bits: u32) -> f64 {
        match bits.checked_sub(self.sign_bit()) {
            _ if Some(bits) == self.nan() => f64::NAN,
            Some(code) => -self.magnitude(code),
            None => self.magnitude(bits),
        }
    }

    /// The nearest number. One that is too great becomes the NaN, or the greatest if there is none.
    /// Gives `None` where the format lacks a sign or a NaN that is needed.
    pub fn encode(self, value: f64) -> Option<u32> {
        let is_unsigned = self.specials == Specials::PowersOfTwo;
        if value.is_nan() {
            return self.nan();
        } else if is_unsigned && value < 0.0 {
            return None;
        }
        let count = self.sign_bit() - u32::from(is_unsigned);
        let nearest = (0..count).find(|&code| {
            let middle = self.magnitude(code).midpoint(self.magnitude(code + 1));
            // A tie goes to the even significand, and that of a power of two is odd.
            value.abs() < middle || value.abs() == middle && code % 2 == 0 && !is_unsigned
        });
        let code = match (nearest, self.nan()) {
            (None, Some(nan)) => return Some(nan),
            (Some(0), Some(_)) => return Some(0),
            (nearest, _) => nearest.unwrap_or(count - 1),
        };
        Some(code + u32::from(value.is_sign_negative()) * self.sign_bit())
    }
}
