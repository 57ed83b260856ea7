//! All that a dialect says about one operation.

use std::ops::Deref;

use crate::definition::Definition;
use crate::op::Op;
use crate::parser::CustomParser;
use crate::printer::{CustomPrinter, Printer};
use crate::verifier::Verifier;

/// Each field becomes an interface of the operation's name when its dialect loads. So the parser,
/// the printer and the verifier each find their own part, and import no dialect.
pub struct Spec {
    pub definition: Definition,
    pub parser: CustomParser,
    pub printer: CustomPrinter,
    pub verifier: Verifier,
}

impl Spec {
    pub const fn new(
        definition: Definition,
        parser: CustomParser,
        print: fn(&mut Printer<'_>, Op<'_>),
        verifier: Verifier,
    ) -> Self {
        let printer = CustomPrinter {
            print,
            can_print: |_, _| true,
            name_result: None,
        };
        Self {
            definition,
            parser,
            printer,
            verifier,
        }
    }

    /// Sets [`CustomPrinter::name_result`].
    pub const fn naming_results(mut self, name_result: fn(Op<'_>, usize) -> String) -> Self {
        self.printer.name_result = Some(name_result);
        self
    }

    /// Sets [`CustomPrinter::can_print`].
    pub const fn printing_if(mut self, can_print: fn(&Printer<'_>, Op<'_>) -> bool) -> Self {
        self.printer.can_print = can_print;
        self
    }
}

impl Deref for Spec {
    type Target = Definition;

    fn deref(&self) -> &Definition {
        &self.definition
    }
}
