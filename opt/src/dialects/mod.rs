//! The dialects whose operations have a custom syntax and are verified.

pub mod arith;
pub mod builtin;
pub mod cf;
pub mod func;
mod memref;
pub mod scf;
mod spec;
pub mod syntax;

use std::sync::Arc;

use uniquer::Threading;
use uniquer_ir::{Dialect, DialectBuilder, DialectRegistry, IrContext};

/// Declares a dialect that attaches the parts of each [`spec::Spec`] to its operation's name when it loads.
macro_rules! dialect {
    ($dialect:ident, $namespace:literal, $operations:expr) => {
        pub struct $dialect;

        impl Dialect for $dialect {
            const NAMESPACE: &'static str = $namespace;

            fn load(builder: &mut DialectBuilder<'_>) -> uniquer_ir::Result<Self> {
                for &spec in $operations {
                    builder
                        .register_operation(spec.name)?
                        .attach(Arc::new(&spec.definition))
                        .attach(Arc::new(spec.verifier))
                        .attach(Arc::new(spec.printer))
                        .attach(Arc::new(spec.parser));
                }
                Ok(Self)
            }
        }
    };
}

dialect!(Arith, "arith", arith::operations());
dialect!(Cf, "cf", cf::OPERATIONS);
dialect!(Func, "func", func::OPERATIONS);
dialect!(MemRef, "memref", memref::OPERATIONS);
dialect!(Scf, "scf", scf::OPERATIONS);

/// A context that knows these dialects, and has loaded only `builtin`.
pub fn context(threading: Threading) -> uniquer_ir::Result<IrContext> {
    let mut registry = DialectRegistry::new();
    registry.insert::<Arith>()?;
    registry.insert::<Cf>()?;
    registry.insert::<Func>()?;
    registry.insert::<MemRef>()?;
    registry.insert::<Scf>()?;
    let cx = IrContext::with_registry(&registry, threading)?;
    for &spec in builtin::OPERATIONS {
        let name = cx.operation_name(spec.name);
        name.attach_interface(&cx, Arc::new(&spec.definition))?;
        name.attach_interface(&cx, Arc::new(spec.verifier))?;
        name.attach_interface(&cx, Arc::new(spec.printer))?;
        name.attach_interface(&cx, Arc::new(spec.parser))?;
    }
    Ok(cx)
}
