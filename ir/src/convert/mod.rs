//! The type converter: its callbacks and its cache.

mod cache;
mod call;
mod containers;
mod structs;

use std::any::Any;
use std::borrow::Cow;
use std::fmt;

use self::cache::Cache;
pub use self::call::{Conversion, MAX_CONVERSION_DEPTH};
use crate::error::refuse;
use crate::{IrContext, Result, Type};

/// A callback's answer: `Ok(None)` declines, so that older callbacks are tried; `Err` fails the
/// conversion; `Ok(Some(types))` gives none, one or several types.
pub type Converted = Result<Option<Vec<Type>>>;

type Callback<'c> =
    dyn Fn(&mut Conversion<'_, 'c>, Type, Option<&dyn Any>) -> Converted + Send + Sync + 'c;

/// What the callbacks made of one type.
#[derive(Clone, PartialEq)]
struct Answer {
    types: Result<Vec<Type>>,
    /// The position of the callback that answered, or `None` if all declined.
    callback: Option<usize>,
}

/// Converts types by callbacks, newest first, and remembers the answers.
///
/// Threads share a converter through `&self`. The cache is an interner, so a type that was converted
/// before is answered without a lock, and no lock is held while a callback runs.
///
/// A callback should give the same answer whenever the types that it converts do. It may run more
/// than once for a type, when threads race or the type is part of a recursive struct.
///
/// ```
/// use uniquer_ir::{IrContext, TypeConverter};
///
/// let cx = IrContext::new();
/// let mut converter = TypeConverter::new(&cx);
/// converter.add_conversion(|_, ty| Ok(Some(vec![ty])));
/// converter.add_container_conversions();
/// converter.add_conversion(|_, ty| Ok((ty == cx.index_type()).then(|| vec![cx.i64_type()])));
///
/// let signature = cx.function_type(&[cx.index_type()], &[cx.f32_type()]);
/// let converted = converter.convert_one(signature)?;
/// assert_eq!(converted.display(&cx).to_string(), "(i64) -> f32");
/// assert!(converter.is_legal(converted));
/// # Ok::<(), uniquer_ir::Error>(())
/// ```
pub struct TypeConverter<'c> {
    cx: &'c IrContext,
    callbacks: Vec<Box<Callback<'c>>>,
    /// The position of the newest callback that looks at values.
    newest_value_callback: Option<usize>,
    cache: Cache,
}

impl<'c> TypeConverter<'c> {
    /// Makes a converter with no callbacks, for which every conversion fails.
    pub fn new(cx: &'c IrContext) -> Self {
        Self {
            cx,
            callbacks: Vec::new(),
            newest_value_callback: None,
            cache: Cache::default(),
        }
    }

    /// Adds a callback that is tried before the earlier ones, and clears the cache.
    ///
    /// The callback converts a type's parts through the [`Conversion`] that it is given.
    pub fn add_conversion(
        &mut self,
        callback: impl Fn(&mut Conversion<'_, 'c>, Type) -> Converted + Send + Sync + 'c,
    ) {
        self.add(Box::new(move |call, ty, _| callback(call, ty)));
    }

    /// Adds a callback that also looks at the value whose type is converted. It declines unless
    /// [`convert_value`](Self::convert_value) was given a `V`.
    pub fn add_value_conversion<V: Any>(
        &mut self,
        callback: impl Fn(&mut Conversion<'_, 'c>, Type, &V) -> Converted + Send + Sync + 'c,
    ) {
        self.newest_value_callback = Some(self.callbacks.len());
        self.add(Box::new(move |call, ty, value| {
            let value = value.and_then(<dyn Any>::downcast_ref);
            value.map_or(Ok(None), |value| callback(call, ty, value))
        }));
    }

    fn add(&mut self, callback: Box<Callback<'c>>) {
        self.callbacks.push(callback);
        self.cache = Cache::default();
    }

    /// The none, one or several types that `ty` becomes.
    ///
    /// # Errors
    ///
    /// A callback failed, all declined, the context is full, or the type nests deeper than
    /// [`MAX_CONVERSION_DEPTH`].
    #[inline]
    pub fn convert(&self, ty: Type) -> Result<Cow<'_, [Type]>> {
        match self.cached(ty) {
            Some(answer) => answer.borrow(),
            None => Conversion::run(self, |call| call.convert(ty)).map(Cow::Owned),
        }
    }

    /// Like [`convert`](Self::convert), for the type of `value`. What a value callback or an older
    /// one answers is neither taken from the cache nor put in it.
    pub fn convert_value(&self, ty: Type, value: &impl Any) -> Result<Cow<'_, [Type]>> {
        match self.cached(ty) {
            Some(answer) if self.holds_for_any_value(answer) => answer.borrow(),
            _ => Conversion::run(self, |call| call.convert_value(ty, value)).map(Cow::Owned),
        }
    }

    /// Like [`convert`](Self::convert), but it fails unless exactly one type results.
    #[inline]
    pub fn convert_one(&self, ty: Type) -> Result<Type> {
        exactly_one(self.cx, ty, &self.convert(ty)?)
    }

    /// Converts each type and concatenates the results, stopping at the first failure.
    pub fn convert_all(&self, types: &[Type]) -> Result<Vec<Type>> {
        Conversion::run(self, |call| call.convert_all(types))
    }

    /// Whether `ty` converts to itself.
    pub fn is_legal(&self, ty: Type) -> bool {
        self.convert(ty).is_ok_and(|types| *types == [ty])
    }

    #[inline]
    fn cached(&self, ty: Type) -> Option<&Answer> {
        Some(self.cache.get(ty, self.cx.struct_epoch.get())?.0)
    }

    fn holds_for_any_value(&self, answer: &Answer) -> bool {
        answer.callback > self.newest_value_callback
    }
}

impl Answer {
    #[inline]
    fn borrow(&self) -> Result<Cow<'_, [Type]>> {
        self.types
            .as_deref()
            .map(Cow::Borrowed)
            .map_err(Clone::clone)
    }
}

impl fmt::Debug for TypeConverter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TypeConverter")
            .field("callbacks", &self.callbacks.len())
            .field("cached", &self.cache.len())
            .finish()
    }
}

#[inline]
fn exactly_one(cx: &IrContext, source: Type, types: &[Type]) -> Result<Type> {
    match *types {
        [ty] => Ok(ty),
        _ => refuse!(
            Conversion,
            "{} converts to {} types, not one",
            source.brief(cx),
            types.len()
        ),
    }
}
