//! Affine expressions: the handle, and the value with operators that builds them.

mod evaluate;
mod node;
mod simplify;

use std::{fmt, ops};

use uniquer::{Id, Trace};

use self::node::Key;
pub(crate) use self::node::Node;
use crate::error::ensure;
use crate::{IrContext, Printer, Result};

/// An interned affine expression. [`IrContext::affine`] gives it operators.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Trace)]
pub struct AffineExpr(Id<Node>);

impl AffineExpr {
    /// The outermost node.
    #[inline]
    pub fn kind(self, cx: &IrContext) -> AffineKind {
        cx[self.0].kind()
    }

    /// A small number that is unique within the context, for side tables.
    #[inline]
    pub fn index(self) -> u32 {
        self.0.index()
    }

    /// Shows MLIR's syntax.
    pub fn display(self, cx: &IrContext) -> impl fmt::Display {
        cx.affine(self)
    }

    /// Checks that a map or set with so many dimensions and symbols declares every variable.
    pub(crate) fn check_variables(self, cx: &IrContext, dims: u32, symbols: u32) -> Result<()> {
        let node = &cx.resolve(self.0)?.value;
        if let Some(dim) = node.last_dim {
            ensure!(
                dim < dims,
                "an affine map or set of {dims} dimensions cannot use d{dim}"
            );
        }
        if let Some(symbol) = node.last_symbol {
            ensure!(
                symbol < symbols,
                "an affine map or set of {symbols} symbols cannot use s{symbol}"
            );
        }
        Ok(())
    }
}

/// The outermost node of an affine expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Trace)]
pub enum AffineKind {
    /// `d0`, `d1`...
    Dim(u32),
    /// `s0`, `s1`...
    Symbol(u32),
    /// A constant.
    Constant(i64),
    /// An operator with its left and right operands.
    Binary(AffineOp, AffineExpr, AffineExpr),
}

/// An operator. Negation is a product with -1, and subtraction adds the negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Trace)]
pub enum AffineOp {
    /// `+`
    Add,
    /// `*`
    Mul,
    /// `mod`: what `floordiv` leaves over.
    Mod,
    /// `floordiv`: division that rounds down.
    FloorDiv,
    /// `ceildiv`: division that rounds up.
    CeilDiv,
}

/// An affine expression together with its context, which is what operators need.
///
/// Each operator simplifies as MLIR does, except that a rewrite which would overflow is left out.
/// The result is no normal form: `d0 + d1 + d0` stays as it is. Operators panic if their operands
/// belong to different contexts.
///
/// ```
/// use uniquer_ir::IrContext;
///
/// let cx = IrContext::new();
/// let i = cx.affine_dim(0);
/// assert_eq!(i - i.floor_div(4) * 4, i % 4);
/// assert_eq!((i * 6 + 4).floor_div(2).to_string(), "d0 * 3 + 2");
/// assert_eq!((i % 4).evaluate(&[-1], &[]), Ok(3));
/// ```
#[derive(Clone, Copy)]
pub struct Affine<'c> {
    cx: &'c IrContext,
    expr: AffineExpr,
    node: &'c Node,
}

/// The right operand of an affine operator: an [`Affine`], an [`AffineExpr`] or an `i64`.
pub trait AffineOperand: Sized {
    /// `left op self`, simplified.
    fn apply_to(self, left: Affine<'_>, op: AffineOp) -> Affine<'_>;

    /// `left - self`, simplified.
    #[inline]
    fn subtract_from(self, left: Affine<'_>) -> Affine<'_> {
        left + -self.into_affine(left.cx)
    }

    /// The operand as an expression of `cx`.
    fn into_affine(self, cx: &IrContext) -> Affine<'_>;
}

impl AffineOperand for i64 {
    #[inline]
    fn apply_to(self, left: Affine<'_>, op: AffineOp) -> Affine<'_> {
        let key = Key::WithConstant(op, left.expr, self);
        simplify::apply(op, left, key, move || self.into_affine(left.cx))
    }

    #[inline]
    fn subtract_from(self, left: Affine<'_>) -> Affine<'_> {
        match self.checked_neg() {
            Some(negated) => left + negated,
            None => left - self.into_affine(left.cx),
        }
    }

    #[inline]
    fn into_affine(self, cx: &IrContext) -> Affine<'_> {
        cx.affine_constant(self)
    }
}

impl<E: Into<AffineExpr>> AffineOperand for E {
    #[inline]
    fn apply_to(self, left: Affine<'_>, op: AffineOp) -> Affine<'_> {
        let right = self.into_affine(left.cx);
        simplify::apply(op, left, Key::binary(op, left, right), move || right)
    }

    #[inline]
    fn into_affine(self, cx: &IrContext) -> Affine<'_> {
        cx.affine(self.into())
    }
}

impl From<Affine<'_>> for AffineExpr {
    #[inline]
    fn from(affine: Affine<'_>) -> Self {
        affine.expr
    }
}

impl<'c> Affine<'c> {
    /// The handle, which borrows nothing.
    #[inline]
    pub fn expr(self) -> AffineExpr {
        self.expr
    }

    /// The outermost node.
    #[inline]
    pub fn kind(self) -> AffineKind {
        self.node.kind()
    }

    /// The value, if this is a constant.
    #[inline]
    pub fn as_constant(self) -> Option<i64> {
        match self.node.key {
            Key::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// Whether the expression has no dimension in it.
    #[inline]
    pub fn is_symbolic(self) -> bool {
        self.node.value.last_dim.is_none()
    }

    /// A number that divides the expression at every point.
    #[inline]
    pub fn known_divisor(self) -> u64 {
        self.node.value.divisor
    }

    /// `self op right`, simplified.
    #[inline]
    pub fn apply(self, op: AffineOp, right: impl AffineOperand) -> Self {
        right.apply_to(self, op)
    }

    /// `self floordiv divisor`
    #[inline]
    pub fn floor_div(self, divisor: impl AffineOperand) -> Self {
        self.apply(AffineOp::FloorDiv, divisor)
    }

    /// `self ceildiv divisor`
    #[inline]
    pub fn ceil_div(self, divisor: impl AffineOperand) -> Self {
        self.apply(AffineOp::CeilDiv, divisor)
    }

    /// The operands, if the outermost node is `op`.
    #[inline]
    pub(crate) fn operands_of(self, op: AffineOp) -> Option<(Self, Self)> {
        match self.kind() {
            AffineKind::Binary(ours, left, right) if ours == op => {
                Some((self.cx.affine(left), self.cx.affine(right)))
            }
            _ => None,
        }
    }

    /// `(x, c)`, if this is `x op c` for a constant `c`.
    #[inline]
    pub(crate) fn constant_operand_of(self, op: AffineOp) -> Option<(Self, i64)> {
        match self.node.key {
            Key::WithConstant(ours, left, value) if ours == op => {
                Some((self.cx.affine(left), value))
            }
            _ => None,
        }
    }
}

macro_rules! operators {
    ($($Trait:ident::$method:ident => $op:ident),*) => {$(
        impl<R: AffineOperand> ops::$Trait<R> for Affine<'_> {
            type Output = Self;

            #[inline]
            fn $method(self, right: R) -> Self {
                self.apply(AffineOp::$op, right)
            }
        }
    )*};
}

operators!(Add::add => Add, Mul::mul => Mul, Rem::rem => Mod);

impl<R: AffineOperand> ops::Sub<R> for Affine<'_> {
    type Output = Self;

    #[inline]
    fn sub(self, right: R) -> Self {
        right.subtract_from(self)
    }
}

impl ops::Neg for Affine<'_> {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        self.apply(AffineOp::Mul, -1)
    }
}

impl PartialEq for Affine<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.expr == other.expr
    }
}

impl Eq for Affine<'_> {}

impl fmt::Display for Affine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        Printer::new(self.cx, &mut text).affine_expr(self.expr);
        f.pad(&text)
    }
}

impl fmt::Debug for Affine<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Enough for the ranks and loop nests of ordinary programs. The models would only explore more steps.
const COMMON_VARIABLES: usize = if cfg!(crossbeam_loom) { 0 } else { 8 };

/// The first dimensions and symbols, which are interned with the context and need no lookup.
#[derive(Clone, Trace)]
pub(crate) struct CommonVariables {
    dims: [AffineExpr; COMMON_VARIABLES],
    symbols: [AffineExpr; COMMON_VARIABLES],
}

impl CommonVariables {
    pub fn new(cx: &uniquer::Context) -> Self {
        let [dims, symbols] = [Key::Dim, Key::Symbol].map(|key| {
            std::array::from_fn(|at| AffineExpr(cx.intern_owned(Node::leaf(key(at as u32))).id()))
        });
        Self { dims, symbols }
    }
}

/// # Affine expressions
impl IrContext {
    /// The dimension at `position`.
    #[inline]
    pub fn affine_dim(&self, position: u32) -> Affine<'_> {
        self.affine_variable(&self.shared.common.variables.dims, position, Key::Dim)
    }

    /// The symbol at `position`.
    #[inline]
    pub fn affine_symbol(&self, position: u32) -> Affine<'_> {
        self.affine_variable(&self.shared.common.variables.symbols, position, Key::Symbol)
    }

    #[inline(always)]
    fn affine_variable(
        &self,
        common: &[AffineExpr],
        position: u32,
        key: impl FnOnce(u32) -> Key,
    ) -> Affine<'_> {
        match common.get(position as usize) {
            Some(&expr) => self.affine(expr),
            None => Affine::leaf(self, key(position)),
        }
    }

    /// A constant.
    #[inline]
    pub fn affine_constant(&self, value: i64) -> Affine<'_> {
        Affine::leaf(self, Key::Constant(value))
    }

    /// Pairs an expression with this context, to apply operators to it.
    #[inline]
    pub fn affine(&self, expr: AffineExpr) -> Affine<'_> {
        Affine {
            cx: self,
            expr,
            node: &self[expr.0],
        }
    }
}
