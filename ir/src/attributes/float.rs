//! Float attributes, rounded and written by a port of the arithmetic that MLIR uses.

use rustc_apfloat::ieee::{self, Double, IeeeFloat};
use rustc_apfloat::{Float, FloatConvert};
use uniquer::Trace;

use super::small_float::SmallFloat;
use crate::error::{ensure, or_panic, refuse};
use crate::{Attribute, Error, FloatType, IrContext, Result, Type, TypeKind};

/// A floating-point number. Its identity is its bits, so the two zeros differ and a NaN equals itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Trace)]
pub struct FloatAttr {
    /// The float type.
    pub ty: Type,
    /// The encoding in that type's format.
    pub bits: u128,
}

/// A format that follows IEEE's rules, by its width and that of its exponent.
struct Ieee<const BITS: usize, const EXP_BITS: usize>;

impl<const BITS: usize, const EXP_BITS: usize> ieee::Semantics for Ieee<BITS, EXP_BITS> {
    const BITS: usize = BITS;
    const EXP_BITS: usize = EXP_BITS;
}

/// Evaluates `$body` with `$F` naming the software float of `$format`, which is no [`SmallFloat`].
macro_rules! with_float {
    ($format:expr, $F:ident => $body:expr) => {
        with_float!($format, $F => $body;
            F8E3M4 IeeeFloat<Ieee<8, 3>>, F8E4M3 IeeeFloat<Ieee<8, 4>>, F8E5M2 ieee::Float8E5M2,
            F8E4M3FN ieee::Float8E4M3FN, F16 ieee::Half, BF16 ieee::BFloat,
            TF32 IeeeFloat<Ieee<19, 8>>, F32 ieee::Single, F64 Double, F80 ieee::X87DoubleExtended,
            F128 ieee::Quad)
    };
    ($format:expr, $F:ident => $body:expr; $($Variant:ident $Soft:ty),*) => {
        match $format {
            $(FloatType::$Variant => {
                type $F = $Soft;
                $body
            })*
            small => unreachable!("{small:?} has no software float"),
        }
    };
}

fn convert<From: FloatConvert<To>, To: Float>(bits: u128) -> u128 {
    From::from_bits(bits).convert(&mut false).value.to_bits()
}

fn six_digits(value: impl Float) -> String {
    // The width is the most zeros to pad with before using an exponent. It cannot be a literal 0.
    format!("{value:#padding$.6}", padding = 0)
}

/// Six digits if they read back as the same number, else all of them, provided that they have a point.
fn decimal<F: Float>(bits: u128) -> Option<String> {
    let value = F::from_bits(bits);
    if !value.is_finite() {
        return None;
    }
    let short = six_digits(value);
    if short
        .parse::<F>()
        .is_ok_and(|parsed| parsed.bitwise_eq(value))
    {
        return Some(short);
    }
    Some(value.to_string()).filter(|long| long.contains('.'))
}

impl FloatType {
    pub(super) fn round(self, value: f64) -> Result<u128> {
        let bits = value.to_bits().into();
        Ok(match self {
            Self::F64 => bits,
            Self::F32 if !value.is_nan() => (value as f32).to_bits().into(),
            _ if let Some(small) = SmallFloat::of(self) => {
                let lacking =
                    || Error::invalid(format_args!("{} cannot hold {value:?}", self.name()));
                small.encode(value).ok_or_else(lacking)?.into()
            }
            _ => with_float!(self, F => convert::<Double, F>(bits)),
        })
    }

    /// The nearest `f64`.
    fn narrow(self, bits: u128) -> f64 {
        match SmallFloat::of(self) {
            Some(small) => small.decode(bits as u32),
            None => f64::from_bits(with_float!(self, F => convert::<F, Double>(bits)) as u64),
        }
    }

    /// The decimal form that MLIR prints, or `None` where the bits are printed in hexadecimal.
    pub(crate) fn decimal(self, bits: u128) -> Option<String> {
        if let Some(small) = SmallFloat::of(self) {
            let value = Double::from_bits(small.decode(bits as u32).to_bits().into());
            return value.is_finite().then(|| six_digits(value));
        }
        // MLIR reads a decimal literal as an `f64`, which would lose a wider number's last bits.
        if self.width() > u64::BITS && self.round(self.narrow(bits)) != Ok(bits) {
            return None;
        }
        with_float!(self, F => decimal::<F>(bits))
    }
}

impl FloatAttr {
    /// The nearest `f64`.
    pub fn to_f64(self, cx: &IrContext) -> f64 {
        or_panic(cx.float_format(self.ty)).narrow(self.bits)
    }

    pub(super) fn verify(self, cx: &IrContext) -> Result<()> {
        let Self { ty, bits } = self;
        let format = cx.float_format(ty)?;
        ensure!(
            bits.bit_width() <= format.width(),
            "{bits:#X} has too many bits for {}",
            format.name()
        );
        Ok(())
    }
}

/// # Float attributes
impl IrContext {
    /// The number of the float type `ty` that is nearest to `value`, ties going to even.
    ///
    /// A value that is too great becomes an infinity, or else a NaN, or else the greatest number,
    /// whichever the format has. A NaN or a negative value is an error if the format has none.
    #[inline]
    pub fn float_attr(&self, ty: Type, value: f64) -> Result<Attribute> {
        self.float_attr_from_bits(ty, self.float_format(ty)?.round(value)?)
    }

    /// The number of the float type `ty` with this encoding, which must fit its width.
    #[inline]
    pub fn float_attr_from_bits(&self, ty: Type, bits: u128) -> Result<Attribute> {
        Attribute::get(self, FloatAttr { ty, bits })
    }

    #[inline]
    pub(crate) fn float_format(&self, ty: Type) -> Result<FloatType> {
        match ty.try_kind(self)? {
            TypeKind::Float(format) => Ok(format),
            _ => refuse!("a float cannot have the type {}", ty.brief(self)),
        }
    }
}
