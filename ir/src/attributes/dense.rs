//! Arrays of numbers, packed as little-endian bytes.

use num_bigint::{BigInt, Sign};

use super::elements::{collapse, element_count, static_layout};
use crate::error::{ensure, or_panic, refuse};
use crate::{
    AttrKind, Attribute, FloatAttr, IntegerAttr, IntegerValue, IrContext, Result, Signedness, Type,
    TypeKind,
};

/// A list of integers or floats. It never collapses to a splat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DenseArrayAttr<'a> {
    /// `i1`, or an integer or float type whose width is a multiple of 8.
    pub element: Type,
    /// The elements, packed as by [`IrContext::pack_element`].
    pub data: &'a [u8],
}

/// The contents of a tensor, vector or memref of static shape, as numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DenseElementsAttr<'a> {
    /// The tensor, vector or memref type.
    pub ty: Type,
    /// The elements in row-major order, packed as by [`IrContext::pack_element`]. If they are all
    /// the same, there is only one.
    pub data: &'a [u8],
}

/// How elements of one type lie in bytes.
#[derive(Clone, Copy)]
pub(crate) struct Packing {
    /// The integer, index or float type of each number.
    pub scalar: Type,
    pub width: u32,
    /// Whether an element is two numbers, the real part first.
    pub is_complex: bool,
}

impl Packing {
    pub fn of(cx: &IrContext, element: Type) -> Result<Self> {
        let (scalar, is_complex) = match element.try_kind(cx)? {
            TypeKind::Complex(complex) => (complex.element, true),
            _ => (element, false),
        };
        match scalar.bit_width(cx) {
            Some(width) => Ok(Self {
                scalar,
                width,
                is_complex,
            }),
            _ => refuse!("{} is not a valid dense element type", element.brief(cx)),
        }
    }

    pub fn scalar_size(self) -> usize {
        self.width.div_ceil(8).max(1) as usize
    }

    pub fn element_size(self) -> usize {
        self.scalar_size() << usize::from(self.is_complex)
    }

    /// The value of one packed integer, read as in [`IntegerAttr`].
    pub fn with_integer<R>(
        self,
        cx: &IrContext,
        bytes: &[u8],
        read: impl FnOnce(IntegerValue<'_>) -> R,
    ) -> R {
        let signedness = or_panic(cx.integer_layout(self.scalar)).signedness;
        let is_signed = signedness != Signedness::Unsigned;
        if self.width + u32::from(!is_signed) <= i64::BITS {
            let (bits, spare) = (little_endian(bytes) as i64, i64::BITS - self.width);
            return read(IntegerValue::Small(if is_signed {
                bits.unbounded_shl(spare).unbounded_shr(spare)
            } else {
                bits
            }));
        }
        let mut value = BigInt::from_bytes_le(Sign::Plus, bytes);
        if is_signed && value.bits() == u64::from(self.width) {
            value -= BigInt::from(1) << self.width;
        }
        read((&value).into())
    }

    /// The bits of one packed float.
    pub fn float_bits(bytes: &[u8]) -> u128 {
        little_endian(bytes)
    }

    /// The bits of a number's last byte that lie within its width.
    fn last_byte_mask(self) -> u8 {
        u8::MAX.unbounded_shr(self.scalar_size() as u32 * 8 - self.width)
    }

    /// Appends a number from its little-endian bytes, cut or extended to the width.
    fn append(self, bytes: &[u8], is_negative: bool, data: &mut Vec<u8>) {
        let end = data.len() + self.scalar_size();
        data.extend_from_slice(bytes);
        data.resize(end, if is_negative { u8::MAX } else { 0 });
        data[end - 1] &= self.last_byte_mask();
    }

    /// Stray bits would give one value two identities.
    fn check(self, cx: &IrContext, data: &[u8]) -> Result<()> {
        let (length, size) = (data.len(), self.element_size());
        ensure!(
            length % size == 0,
            "{length} bytes are no whole number of {size}-byte elements"
        );
        let mut last_bytes = data.chunks(self.scalar_size()).filter_map(<[u8]>::last);
        ensure!(
            self.last_byte_mask() == u8::MAX
                || last_bytes.all(|&byte| byte <= self.last_byte_mask()),
            "an element has bits beyond the width of {}",
            self.scalar.brief(cx)
        );
        Ok(())
    }
}

fn little_endian(bytes: &[u8]) -> u128 {
    bytes
        .iter()
        .rfold(0, |bits, &byte| bits << 8 | u128::from(byte))
}

impl IntegerAttr<'_> {
    pub(super) fn pack(self, cx: &IrContext, data: &mut Vec<u8>) -> Result<()> {
        let packing = Packing::of(cx, self.ty)?;
        match self.value {
            IntegerValue::Small(value) => packing.append(&value.to_le_bytes(), value < 0, data),
            IntegerValue::Big(value) => {
                packing.append(
                    &value.to_signed_bytes_le(),
                    value.sign() == Sign::Minus,
                    data,
                );
            }
        }
        Ok(())
    }
}

impl FloatAttr {
    pub(super) fn pack(self, cx: &IrContext, data: &mut Vec<u8>) -> Result<()> {
        Packing::of(cx, self.ty)?.append(&self.bits.to_le_bytes(), false, data);
        Ok(())
    }
}

impl DenseArrayAttr<'_> {
    /// The elements of an array of integers, with `None` for one that does not fit an `i64`.
    ///
    /// # Panics
    ///
    /// If the elements are floats.
    pub fn integers(self, cx: &IrContext) -> impl ExactSizeIterator<Item = Option<i64>> {
        let packing = or_panic(Packing::of(cx, self.element));
        let numbers = self.data.chunks(packing.scalar_size());
        numbers.map(move |bytes| packing.with_integer(cx, bytes, |value| value.to_i64()))
    }

    pub(super) fn verify(self, cx: &IrContext) -> Result<()> {
        let packing = Packing::of(cx, self.element)?;
        ensure!(
            matches!(
                self.element.kind(cx),
                TypeKind::Integer(_) | TypeKind::Float(_)
            ) && (packing.width.is_multiple_of(8) || packing.width == 1),
            "a dense array holds booleans, or integers or floats of whole bytes, not {}",
            self.element.brief(cx)
        );
        packing.check(cx, self.data)
    }
}

impl DenseElementsAttr<'_> {
    /// Whether one element is stored, which stands for all.
    pub fn is_splat(self, cx: &IrContext) -> bool {
        self.data.len() == or_panic(self.layout(cx)).1.element_size()
    }

    /// Every integer in row-major order, also of a splat, with `None` for one that does not fit an
    /// `i128`. A complex element gives two.
    ///
    /// # Panics
    ///
    /// If the elements are floats.
    pub fn integers(self, cx: &IrContext) -> impl ExactSizeIterator<Item = Option<i128>> + Clone {
        let (shape, packing) = or_panic(self.layout(cx));
        let count = element_count(shape).saturating_mul(1 + u64::from(packing.is_complex));
        let size = packing.scalar_size();
        let stored = self.data.len() / size;
        (0..count.try_into().unwrap_or(usize::MAX)).map(move |position| {
            let bytes = &self.data[position % stored * size..][..size];
            packing.with_integer(cx, bytes, |value| match value {
                IntegerValue::Small(value) => Some(value.into()),
                IntegerValue::Big(value) => value.try_into().ok(),
            })
        })
    }

    /// The shape and the element type.
    pub(crate) fn layout(self, cx: &IrContext) -> Result<(&[i64], Packing)> {
        let (shape, element) = static_layout(cx, self.ty)?;
        Ok((shape, Packing::of(cx, element)?))
    }
}

/// # Dense attributes
impl IrContext {
    /// Appends an integer or float attribute to `data`, little-endian, in as few whole bytes as hold
    /// its type, with zeros in any spare bits. A complex element is two of these.
    pub fn pack_element(&self, number: Attribute, data: &mut Vec<u8>) -> Result<()> {
        match number.try_kind(self)? {
            AttrKind::Float(float) => float.pack(self, data),
            AttrKind::Integer(integer) => integer.pack(self, data),
            _ => refuse!("{} is not an integer or a float", number.brief(self)),
        }
    }

    /// `array<element: ...>`, from elements packed as by [`pack_element`](Self::pack_element).
    pub fn dense_array_attr(&self, element: Type, data: &[u8]) -> Result<Attribute> {
        Attribute::get(self, DenseArrayAttr { element, data })
    }

    /// `array<i32: ...>`
    pub fn dense_i32_array_attr(&self, values: &[i32]) -> Attribute {
        self.dense_array_of(
            self.i32_type(),
            values.iter().map(|value| value.to_le_bytes()),
        )
    }

    /// `array<i64: ...>`
    pub fn dense_i64_array_attr(&self, values: &[i64]) -> Attribute {
        self.dense_array_of(
            self.i64_type(),
            values.iter().map(|value| value.to_le_bytes()),
        )
    }

    fn dense_array_of<const N: usize>(
        &self,
        element: Type,
        values: impl Iterator<Item = [u8; N]>,
    ) -> Attribute {
        let values: smallvec::SmallVec<_, 16> = values.collect();
        or_panic(self.dense_array_attr(element, values.as_flattened()))
    }

    /// `dense<...> : ty`, from every element or from one that stands for all, packed as by
    /// [`pack_element`](Self::pack_element). Elements whose bits are all equal collapse to one.
    pub fn dense_elements_attr(&self, ty: Type, data: &[u8]) -> Result<Attribute> {
        let (_, packing) = DenseElementsAttr { ty, data }.layout(self)?;
        packing.check(self, data)?;
        let data = collapse(self, ty, data, packing.element_size())?;
        Attribute::get(self, DenseElementsAttr { ty, data })
    }
}
