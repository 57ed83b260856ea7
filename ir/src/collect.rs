//! Freeing what is no longer used, and copying values from one context to another.

use std::any::type_name;
use std::panic::{self, AssertUnwindSafe};

use uniquer::{Context, HandleName, Id, Kind, Mapper, Trace, TraceError};

use crate::attributes::StoredAttribute;
use crate::dialect::Record;
use crate::error::or_panic;
use crate::operation_name::Registration;
use crate::tracer::shown_as;
use crate::types::StoredType;
use crate::{Attribute, Error, ErrorKind, IrContext, Result, Type};

/// The context's own roots and the caller's, as one value. Only the copy can own the caller's.
enum Roots<'a, C, R> {
    Original(C, &'a R),
    Copied(C, R),
}

impl<C: Trace, R: Trace> Trace for Roots<'_, C, R> {
    fn map_handles(&self, mapper: &impl Mapper) -> Self {
        let (ours, theirs) = match self {
            Self::Original(ours, theirs) => (ours, *theirs),
            Self::Copied(ours, theirs) => (ours, theirs),
        };
        Self::Copied(ours.map_handles(mapper), theirs.map_handles(mapper))
    }

    shown_as!("Roots");
}

/// # Collecting and importing
///
/// The roots are any value that is [`Trace`], as all of this crate's handles are. A kind of your own needs a
/// [`Tracer`](crate::Tracer).
impl IrContext {
    /// Keeps what `roots` reach, rewrites `roots`, and frees the rest; see [`Context::collect`].
    ///
    /// Every other handle is refused from now on, unless it is of this scope's base. Loaded dialects and
    /// their operations stay.
    ///
    /// ```
    /// let mut cx = uniquer_ir::IrContext::new();
    /// let ty = cx.vector_type(&[1 << 20], cx.i8_type())?;
    /// let mut weights = vec![0; 1 << 20];
    /// let mut folded = cx.unit_attr();
    /// for step in 1..=8 {
    ///     weights[0] = step;
    ///     folded = cx.dense_elements_attr(ty, &weights)?;
    /// }
    /// assert!(cx.memory_usage() > 8 << 20);
    ///
    /// cx.collect(&mut folded);
    /// assert!(cx.memory_usage() < 2 << 20);
    /// assert_eq!(folded.ty(&cx).unwrap().display(&cx).to_string(), "vector<1048576xi8>");
    /// # Ok::<(), uniquer_ir::Error>(())
    /// ```
    ///
    /// # Panics
    ///
    /// Where [`try_collect`](Self::try_collect) gives an error.
    #[track_caller]
    pub fn collect<R: Trace>(&mut self, roots: &mut R) {
        or_panic(self.try_collect(roots));
    }

    /// As [`collect`](Self::collect).
    ///
    /// # Errors
    ///
    /// The live values alone exceed the memory limit, or one is of a kind that cannot be traced. Then
    /// nothing has changed.
    pub fn try_collect<R: Trace>(&mut self, roots: &mut R) -> Result<()> {
        let dialects = (self.own::<Record>(), self.own::<Registration>());
        let (uniquer, common) = self.exclusive();
        let mut all = Roots::Original((common.clone(), dialects), roots);
        // If a dead value's destructor panics, the tables have been replaced, and so must the roots be.
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| uniquer.try_collect(&mut all)));
        if let Roots::Copied((ours, _), theirs) = all {
            *common = ours;
            *roots = theirs;
        }
        let outcome = outcome.unwrap_or_else(|payload| panic::resume_unwind(payload));
        outcome.map_err(|error| explain(error, self))
    }

    /// Interns here what `roots` reach in `from`, and returns the roots with this context's handles. Other
    /// threads may use both meanwhile.
    ///
    /// An identified struct becomes the one of the same name, and gives it its body. No dialect is loaded.
    ///
    /// ```
    /// use uniquer_ir::IrContext;
    ///
    /// let base = IrContext::new().freeze();
    /// let (results, scope) = (base.scope(), base.scope());
    /// let list = scope.identified_struct("list");
    /// scope.set_struct_body(list, &[list], false)?;
    ///
    /// let list = results.import(&scope, &list);
    /// drop(scope);
    /// assert_eq!(list.display(&results).to_string(), r#"!llvm.struct<"list", (struct<"list">)>"#);
    /// # Ok::<(), uniquer_ir::Error>(())
    /// ```
    ///
    /// # Panics
    ///
    /// Where [`try_import`](Self::try_import) gives an error.
    #[track_caller]
    pub fn import<R: Trace>(&self, from: &Self, roots: &R) -> R {
        or_panic(self.try_import(from, roots))
    }

    /// As [`import`](Self::import).
    ///
    /// # Errors
    ///
    /// A handle is not one of `from`, this context is full, or a value is of a kind that cannot be traced.
    /// It is a conflict if a struct or a mutable value has another body or state here, or has none and
    /// belongs to this scope's base. What was interned before the error stays, perhaps without its body or
    /// state.
    pub fn try_import<R: Trace>(&self, from: &Self, roots: &R) -> Result<R> {
        let outcome = Context::try_import(self, &**from, roots);
        // A struct that a converter watches may have got its body.
        self.struct_epoch.advance();
        outcome.map_err(|error| explain(error, from))
    }

    /// The handles of one of the dialects' tables. In a scope they are all the base's, and need no copy.
    fn own<T: Kind>(&self) -> Vec<Id<T>> {
        let entries = self.iter().take_while(|_| !self.is_scope());
        entries.map(|(id, _)| id).collect()
    }
}

fn explain(error: TraceError, source: &IrContext) -> Error {
    match error {
        TraceError::Capacity(error) => error.into(),
        TraceError::Foreign(_) => Error::new(ErrorKind::ForeignHandle, error),
        TraceError::Conflict(name) => Error::new(
            ErrorKind::Conflict,
            format_args!(
                "{} has another body or state in the destination, or belongs to its base",
                brief(name, source)
            ),
        ),
        TraceError::Cycle(name) => Error::invalid(format_args!(
            "{} is a part of itself, so its kind needs `Tracer::with_state`",
            brief(name, source)
        )),
        TraceError::Untraceable { type_name } => Error::invalid(format_args!(
            "a `{type_name}` cannot be collected or imported: no `Tracer` covers it"
        )),
        _ => Error::invalid(error),
    }
}

/// The start of the text of the type or attribute that `name` is in `cx`, or else the name.
fn brief(name: HandleName, cx: &IrContext) -> String {
    fn id_of<T: Kind>(name: HandleName, cx: &IrContext) -> Option<Id<T>> {
        (cx.id_at(name.index)).filter(|_| name.type_name == type_name::<T>())
    }
    let ty = id_of::<StoredType>(name, cx).map(|id| Type(id).brief(cx));
    let attr = id_of::<StoredAttribute>(name, cx).map(|id| Attribute(id).brief(cx));
    ty.or(attr).unwrap_or_else(|| name.to_string())
}
