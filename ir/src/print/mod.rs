//! Printing in MLIR's syntax, at any depth.
//!
//! Printing a part calls the printer again for each child, which is how a dialect's kinds print too.
//! Past [`MAX_RECURSION`] such a call only notes where the child belongs, and a loop prints it later.

mod affine;
mod attributes;
mod dense;
mod opaque;
mod text;
mod types;

use std::collections::{HashMap, HashSet};
use std::fmt;

use self::attributes::Elision;
use crate::{AffineExpr, Attribute, DialectValue, IrContext, NamedAttribute, Part, Type, UnitAttr};

/// Deeper than ordinary IR, and a small part of any thread's stack.
const MAX_RECURSION: u32 = 32;

/// The most bytes of a type or attribute that a message shows.
const BRIEF_LENGTH: usize = 200;

/// Short names and numbers that a whole file agrees on. Every method defaults to `None`.
pub trait Aliases {
    /// What to print in place of `attr`, with its `#`.
    fn attr_alias(&self, _attr: Attribute) -> Option<&str> {
        None
    }

    /// What to print in place of `ty`, with its `!`.
    fn type_alias(&self, _ty: Type) -> Option<&str> {
        None
    }

    /// What to print in place of `part` in the text of an opaque value of `dialect`. Otherwise its
    /// usual alias is printed there, if it has one.
    fn alias_in_text(&self, _dialect: &str, _part: Part) -> Option<&str> {
        None
    }

    /// The number of a distinct attribute. Otherwise each printer numbers them as they appear.
    fn distinct_number(&self, _attr: Attribute) -> Option<usize> {
        None
    }
}

/// Appends types, attributes and expressions to a string, as MLIR 22 prints them.
///
/// ```
/// use uniquer_ir::{IrContext, Printer};
///
/// let cx = IrContext::new();
/// let mut text = String::new();
/// Printer::new(&cx, &mut text)
///     .symbol_name(b"my function")
///     .text(" : ")
///     .function_signature(&[cx.index_type()], &[]);
/// assert_eq!(text, r#"@"my function" : (index) -> ()"#);
/// ```
pub struct Printer<'a> {
    cx: &'a IrContext,
    out: &'a mut String,
    aliases: Option<&'a dyn Aliases>,
    /// Made on first use, since most printers print one simple type and are dropped.
    memory: Option<Box<Memory>>,
    depth: u32,
    /// While not recursing: the jobs that were asked for, each with its place in the output.
    deferred: Option<Vec<(usize, Job)>>,
    /// No job starts once the output is longer than this.
    limit: usize,
}

#[derive(Default)]
struct Memory {
    distinct_numbers: HashMap<Attribute, usize>,
    /// The parts being printed that could contain themselves.
    open: HashSet<Part>,
}

/// A request to print a child.
#[derive(Clone, Copy)]
enum Job {
    Type(Type),
    /// An element of a struct, where the `llvm` dialect's types have no prefix.
    StructElement(Type),
    Attribute(Attribute, Elision),
    /// A location inside `loc()`.
    Location(Attribute),
    Expr(AffineExpr),
    /// An expression in parentheses, unless it is a variable or a constant.
    Operand(AffineExpr),
    /// Prints nothing, and marks the end of an open part.
    Close(Part),
}

impl<'a> Printer<'a> {
    /// Makes a printer that appends to `out`. It allocates nothing.
    #[inline]
    pub fn new(cx: &'a IrContext, out: &'a mut String) -> Self {
        Self {
            cx,
            out,
            aliases: None,
            memory: None,
            depth: 0,
            deferred: None,
            limit: usize::MAX,
        }
    }

    /// Prints aliases in place of the types and attributes that have them.
    #[must_use]
    #[inline]
    pub fn with_aliases(mut self, aliases: &'a dyn Aliases) -> Self {
        self.aliases = Some(aliases);
        self
    }

    /// The context.
    pub fn context(&self) -> &'a IrContext {
        self.cx
    }

    /// The output, to append to.
    #[inline]
    pub fn output(&mut self) -> &mut String {
        self.out
    }

    /// Prints a type.
    #[inline]
    pub fn ty(&mut self, ty: Type) -> &mut Self {
        self.request(Job::Type(ty))
    }

    /// Prints a type itself rather than its alias: the right side of an alias definition.
    pub fn type_definition(&mut self, ty: Type) -> &mut Self {
        self.print_type(ty, true);
        self
    }

    /// Prints an attribute, with its type if it has one.
    #[inline]
    pub fn attr(&mut self, attr: Attribute) -> &mut Self {
        self.request(Job::Attribute(attr, Elision::Never))
    }

    /// Prints an attribute as in an array, where `: i64` and `: f64` go without saying.
    pub fn attr_eliding_type(&mut self, attr: Attribute) -> &mut Self {
        self.request(Job::Attribute(attr, Elision::Default))
    }

    /// Prints an attribute without its type.
    pub fn attr_without_type(&mut self, attr: Attribute) -> &mut Self {
        self.request(Job::Attribute(attr, Elision::Always))
    }

    /// Prints an attribute itself rather than its alias: the right side of an alias definition.
    pub fn attr_definition(&mut self, attr: Attribute) -> &mut Self {
        self.print_attribute(attr, Elision::Never);
        self
    }

    /// Prints a type, or an attribute with its type.
    pub fn part(&mut self, part: Part) -> &mut Self {
        match part {
            Part::Type(ty) => self.ty(ty),
            Part::Attribute(attr) => self.attr(attr),
        }
    }

    /// Prints a type or an attribute itself rather than its alias.
    pub fn definition(&mut self, part: Part) -> &mut Self {
        match part {
            Part::Type(ty) => self.type_definition(ty),
            Part::Attribute(attr) => self.attr_definition(attr),
        }
    }

    /// Prints `loc(...)`, with the location's alias inside if it has one.
    pub fn location(&mut self, location: Attribute) -> &mut Self {
        self.text("loc(").request(Job::Location(location)).text(")")
    }

    /// Prints `name = value`, or only the name if the value is `unit`.
    pub fn named_attr(&mut self, entry: NamedAttribute) -> &mut Self {
        self.keyword_or_string(self.bytes_of(entry.name));
        if entry.value.isa::<UnitAttr>(self.cx) {
            return self;
        }
        self.text(" = ").attr(entry.value)
    }

    /// Prints an affine expression.
    pub fn affine_expr(&mut self, expr: AffineExpr) -> &mut Self {
        self.request(Job::Expr(expr))
    }

    fn memory(&mut self) -> &mut Memory {
        self.memory.get_or_insert_default()
    }

    fn dialect_value(&mut self, sigil: &str, part: Part, value: DialectValue<'_>) -> &mut Self {
        self.text(sigil).text(value.dialect()).text(".");
        let is_recursive = !self.memory().open.insert(part);
        value.0.print(self, is_recursive);
        if !is_recursive {
            self.request(Job::Close(part));
        }
        self
    }

    fn request(&mut self, job: Job) -> &mut Self {
        if let Some(deferred) = &mut self.deferred {
            deferred.push((self.out.len(), job));
        } else if self.depth < MAX_RECURSION {
            self.depth += 1;
            self.run(job);
            self.depth -= 1;
        } else {
            self.run_without_recursion(job);
        }
        self
    }

    #[cold]
    fn run_without_recursion(&mut self, job: Job) {
        // Each job that is still to run, last first, with the text that follows it.
        let mut pending = vec![(Some(job), String::new())];
        while let Some((job, following)) = pending.pop() {
            let Some(job) = job else {
                self.text(&following);
                continue;
            };
            pending.push((None, following));
            self.deferred = Some(Vec::new());
            self.run(job);
            for (place, child) in self.deferred.take().into_iter().flatten().rev() {
                pending.push((Some(child), self.out.split_off(place)));
            }
        }
    }

    fn run(&mut self, job: Job) {
        if self.out.len() > self.limit {
            return;
        }
        let alias = self.aliases.and_then(|aliases| match job {
            Job::Type(ty) | Job::StructElement(ty) => aliases.type_alias(ty),
            Job::Attribute(attr, _) | Job::Location(attr) => aliases.attr_alias(attr),
            _ => None,
        });
        if let Some(alias) = alias {
            self.text(alias);
            return;
        }
        match job {
            Job::Type(ty) => self.print_type(ty, true),
            Job::StructElement(ty) => self.print_struct_element(ty),
            Job::Attribute(attr, elision) => self.print_attribute(attr, elision),
            Job::Location(attr) => self.print_location(attr),
            Job::Expr(expr) => self.print_expr(expr, false),
            Job::Operand(expr) => self.print_expr(expr, true),
            Job::Close(part) => drop(self.memory().open.remove(&part)),
        }
    }
}

impl fmt::Debug for Printer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Printer").finish_non_exhaustive()
    }
}

pub(crate) fn display(cx: &IrContext, part: Part) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        let mut text = String::new();
        Printer::new(cx, &mut text).part(part);
        f.pad(&text)
    })
}

/// The start of a part's text, in backticks. The whole can be exponentially longer than the part.
pub(crate) fn brief(cx: &IrContext, part: Part) -> String {
    let mut text = String::new();
    let mut printer = Printer::new(cx, &mut text);
    printer.limit = BRIEF_LENGTH;
    printer.part(part);
    let end = text.floor_char_boundary(BRIEF_LENGTH);
    let ellipsis = if end < text.len() { "..." } else { "" };
    format!("`{}{ellipsis}`", &text[..end])
}
