//! Integer attributes of any width.

use std::fmt;
use std::hash::{Hash, Hasher};

use num_bigint::{BigInt, Sign};
use uniquer::Trace;

use crate::error::{ensure, refuse};
use crate::memory::Owning;
use crate::{Attribute, Error, IntegerType, IrContext, Number, Result, Signedness, Type, TypeKind};

/// An integer of an integer type or of `index`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntegerAttr<'a> {
    /// The type.
    pub ty: Type,
    /// The bits, read as signed unless the type is unsigned. So `true` is -1.
    pub value: IntegerValue<'a>,
}

/// An integer of any size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntegerValue<'a> {
    /// Any value that fits an `i64`.
    Small(i64),
    /// A value that does not.
    Big(&'a BigInt),
}

/// An integer beyond `i64`, as an entry holds it.
#[derive(Trace)]
pub(crate) struct Big(#[trace(skip)] pub BigInt);

impl Owning for Big {
    /// A single digit needs no allocation.
    fn owned_bytes(&self) -> usize {
        match self.0.iter_u64_digits().len() {
            ..=1 => 0,
            digits => digits * size_of::<u64>(),
        }
    }
}

impl<'a> IntegerValue<'a> {
    /// The value, if it fits.
    #[inline]
    pub fn to_i64(self) -> Option<i64> {
        match self {
            Self::Small(value) => Some(value),
            Self::Big(_) => None,
        }
    }

    pub(super) fn as_big(self) -> Option<&'a BigInt> {
        match self {
            Self::Small(_) => None,
            Self::Big(value) => Some(value),
        }
    }
}

impl<'a> From<&'a BigInt> for IntegerValue<'a> {
    fn from(value: &'a BigInt) -> Self {
        i64::try_from(value).map_or(Self::Big(value), Self::Small)
    }
}

impl Hash for IntegerValue<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Small(value) => value.hash(state),
            Self::Big(value) => value.hash(state),
        }
    }
}

impl fmt::Display for IntegerValue<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Small(value) => value.fmt(f),
            Self::Big(value) => value.fmt(f),
        }
    }
}

/// Where a value lies in the range that a type accepts.
enum Fit {
    Exact,
    /// It sets the sign bit of a signless type, and stands for the value that is 2^width less.
    Wraps,
}

impl IntegerType {
    /// `bits` is the length of the value in binary, or of its complement if it is negative.
    #[inline]
    fn fit(self, is_negative: bool, bits: u64) -> Option<Fit> {
        let width = u64::from(self.width);
        match (self.signedness, is_negative) {
            (Signedness::Unsigned, true) => None,
            (Signedness::Unsigned, false) => (bits <= width).then_some(Fit::Exact),
            (_, false) if bits == 0 => Some(Fit::Exact),
            (Signedness::Signless, false) if bits == width => Some(Fit::Wraps),
            _ => (bits < width).then_some(Fit::Exact),
        }
    }
}

/// # Integer attributes
impl IrContext {
    /// An integer of an integer type or of `index`.
    ///
    /// # Errors
    ///
    /// The type is neither, or the value is out of its range. A signless type accepts both its signed
    /// and its unsigned range, so `255 : i8` is `-1 : i8`; `index` accepts the range of `i64`.
    #[inline]
    pub fn integer_attr(&self, ty: Type, value: i128) -> Result<Attribute> {
        // Only canonical values are stored, so one that is found needs no check.
        let found = i64::try_from(value).ok().and_then(|small| {
            let value = IntegerValue::Small(small);
            Attribute::find(self, IntegerAttr { ty, value })
        });
        found.map_or_else(|| self.number_attr(ty, Number::Integer(value)), Ok)
    }

    /// Like [`integer_attr`](Self::integer_attr), for a value of any size.
    pub fn big_integer_attr(&self, ty: Type, value: &BigInt) -> Result<Attribute> {
        self.with_big_integer(ty, value, |value| {
            Attribute::get(self, IntegerAttr { ty, value })
        })
    }

    /// Like [`integer_attr`](Self::integer_attr), from decimal digits or from `0x` and hexadecimal
    /// ones, after an optional `-`.
    pub fn parse_integer_attr(&self, ty: Type, text: &str) -> Result<Attribute> {
        self.number_attr(ty, Number::IntegerText(text))
    }

    /// Checks the range of `value`, and passes on its canonical form.
    pub(super) fn with_integer<R>(
        &self,
        ty: Type,
        value: i128,
        then: impl FnOnce(IntegerValue<'_>) -> Result<R>,
    ) -> Result<R> {
        let integer = self.integer_layout(ty)?;
        let bits = (value ^ (value >> 127)).cast_unsigned().bit_width();
        let canonical = match integer.fit(value < 0, bits.into()) {
            Some(Fit::Exact) => value,
            Some(Fit::Wraps) => value | -1 << integer.width,
            None => return Err(self.out_of_range(ty, &value)),
        };
        match i64::try_from(canonical) {
            Ok(small) => then(IntegerValue::Small(small)),
            Err(_) => then(IntegerValue::Big(&canonical.into())),
        }
    }

    fn with_big_integer<R>(
        &self,
        ty: Type,
        value: &BigInt,
        then: impl FnOnce(IntegerValue<'_>) -> Result<R>,
    ) -> Result<R> {
        let integer = self.integer_layout(ty)?;
        let is_negative = value.sign() == Sign::Minus;
        let bits = if is_negative {
            (!value).bits()
        } else {
            value.bits()
        };
        let canonical = match integer.fit(is_negative, bits) {
            Some(Fit::Exact) => value,
            Some(Fit::Wraps) => &(value - (BigInt::from(1) << integer.width)),
            None if bits <= 256 => return Err(self.out_of_range(ty, value)),
            None => return Err(self.out_of_range(ty, &format_args!("an integer of {bits} bits"))),
        };
        then(canonical.into())
    }

    pub(super) fn with_parsed_integer<R>(
        &self,
        ty: Type,
        text: &str,
        then: impl FnOnce(IntegerValue<'_>) -> Result<R>,
    ) -> Result<R> {
        let unsigned = text.trim_prefix('-');
        let sign: i128 = if unsigned.len() < text.len() { -1 } else { 1 };
        let (digits, radix) = unsigned
            .strip_prefix("0x")
            .map_or((unsigned, 10), |hex| (hex, 16));
        ensure!(
            !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix)),
            "`{}` is not an integer",
            text.escape_debug()
        );
        if let Ok(magnitude) = u64::from_str_radix(digits, radix) {
            return self.with_integer(ty, sign * i128::from(magnitude), then);
        }
        // Each digit after the first adds over three bits. This spares a long parse that must fail.
        let count = digits.trim_start_matches('0').len();
        if count > 80 && (count - 1) * 3 > self.integer_layout(ty)?.width as usize {
            return Err(self.out_of_range(ty, &format_args!("an integer of {count} digits")));
        }
        let magnitude =
            BigInt::parse_bytes(digits.as_bytes(), radix).expect("the digits were checked");
        self.with_big_integer(ty, &(magnitude * sign), then)
    }

    /// The width and signedness with which `ty` holds a constant.
    #[inline]
    pub(crate) fn integer_layout(&self, ty: Type) -> Result<IntegerType> {
        match ty.try_kind(self)? {
            TypeKind::Integer(integer) => Ok(integer),
            TypeKind::Index(_) => Ok(IntegerType {
                width: i64::BITS,
                signedness: Signedness::Signed,
            }),
            _ => refuse!("an integer cannot have the type {}", ty.brief(self)),
        }
    }

    #[cold]
    fn out_of_range(&self, ty: Type, value: &dyn fmt::Display) -> Error {
        Error::invalid(format_args!(
            "{value} is out of range for {}",
            ty.brief(self)
        ))
    }
}
