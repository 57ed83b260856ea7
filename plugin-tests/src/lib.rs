//! A plugin with its own copy of `uniquer`. The tests also link this crate, so they can make each call
//! in either copy.

use std::ops::Range;

use uniquer::{Context, Id, Interner, Symbol, SymbolTable, TableInUse};
use uniquer_ir::{Dialect, DialectBuilder, IrContext, Signedness, Type};

uniquer::symbols! {
    /// A type whose table the plugin never adopts.
    pub struct Private: global {}
}

/// The text that the tests intern for `number`.
#[must_use]
pub fn text(number: u32) -> String {
    format!("name_{number}_{}", "x".repeat(number as usize % 40))
}

/// The plugin's dialect.
pub struct Toy;

impl Dialect for Toy {
    const NAMESPACE: &'static str = "toy";

    fn load(builder: &mut DialectBuilder<'_>) -> uniquer_ir::Result<Self> {
        builder.register_operation("toy.print")?;
        Ok(Self)
    }
}

/// What one copy of the library does for the tests.
pub struct Calls {
    /// Makes an empty interner.
    pub new_interner: fn(locking: bool) -> Interner<str>,
    /// Interns the texts of the numbers.
    pub fill_interner: fn(&Interner<str>, Range<u32>) -> Vec<Id<str>>,
    /// The same in a context.
    pub fill_context: fn(&Context, Range<u32>) -> Vec<Id<str>>,
    /// Turns locking off.
    pub disable_locking: fn(&Interner<str>),
    /// Loads [`Toy`], and builds an integer type of each width.
    pub build_types: fn(&IrContext, Range<u32>) -> Vec<Type>,
    /// Runs the closure for two items of a parallel helper.
    pub run_two_items: fn(&Context, &(dyn Fn() + Sync)),
    /// `Symbol::adopt_table`.
    pub adopt_symbols: fn(&'static SymbolTable<Symbol>) -> Result<(), TableInUse>,
    /// The symbol of this one's text with `!` appended.
    pub exclaim: fn(Symbol) -> Symbol,
    /// Makes a [`Private`], and then adopts the table.
    pub adopt_too_late: fn(&'static SymbolTable<Private>) -> Result<(), TableInUse>,
}

/// This copy's calls.
#[unsafe(no_mangle)]
pub static UNIQUER_PLUGIN_CALLS: Calls = Calls {
    new_interner: Interner::with_locking,
    fill_interner: |names, numbers| numbers.map(|n| names.intern(&text(n))).collect(),
    fill_context: |cx, numbers| numbers.map(|n| cx.intern(text(n).as_str())).collect(),
    disable_locking: Interner::disable_thread_safe_locking,
    build_types: |cx, widths| {
        cx.load_dialect::<Toy>().expect("it loads");
        let integer = |width| cx.integer_type(width, Signedness::Signless);
        widths
            .map(|width| integer(width).expect("it is narrow"))
            .collect()
    },
    run_two_items: |cx, item| cx.parallel_for(0..2, |_| item()),
    adopt_symbols: Symbol::adopt_table,
    exclaim: |symbol| Symbol::new(&format!("{symbol}!")),
    adopt_too_late: |table| {
        Private::new("early");
        Private::adopt_table(table)
    },
};
