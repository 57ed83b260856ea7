//! Symbols, in the process-wide table and in an owned one.

use uniquer::{Symbol, SymbolTable};
use uniquer_harness::subject::Subject;

uniquer::symbols! {
    pub struct Name: owned {}
}

/// A subject, given how to reach its table.
macro_rules! symbol_subject {
    ($subject:ty, $symbol:ty, |$this:pat_param| $table:expr) => {
        impl Subject<str> for $subject {
            type Handle = $symbol;

            fn interning(&self) -> impl FnMut(&str) -> $symbol {
                let $this = self;
                move |key| $table.intern(key)
            }

            fn finding(&self) -> Option<impl Fn(&str) -> bool> {
                let $this = self;
                Some(move |key: &str| $table.get(key).is_some())
            }

            #[inline]
            fn resolve_all(&self, handles: &[$symbol], mut each: impl FnMut(&str)) {
                let $this = self;
                handles.iter().for_each(|&symbol| each(&$table[symbol]));
            }

            #[inline]
            fn visit(&self, mut each: impl FnMut(&str)) {
                let $this = self;
                $table.iter().for_each(|(_, text)| each(text));
            }

            fn entries(&self) -> usize {
                let $this = self;
                $table.len()
            }

            fn bits(symbol: $symbol) -> u64 {
                symbol.index().into()
            }
        }
    };
}

/// The process-wide table, which is looked up on every call, as `Symbol::new` does.
pub struct Global;

pub struct Owned(SymbolTable<Name>);

impl Owned {
    pub fn new(locking: bool) -> Self {
        let table = SymbolTable::new();
        if !locking {
            table.interner().disable_thread_safe_locking();
        }
        Self(table)
    }
}

symbol_subject!(Global, Symbol, |_| Symbol::table());
symbol_subject!(Owned, Name, |this| this.0);
