//! Collecting a context.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use uniquer::{Id, Trace};
use uniquer_ir::{
    Dialect, DialectBuilder, DialectKind, DialectRegistry, ErrorKind, Extension, IdentifiedStruct,
    IrContext, Mutable, MutableKind, Printer, Result, Tracer, Type,
};

use crate::custom::Array;
use crate::samples::{assert_every_kind, of_every_kind, texts_of};
use crate::support::{
    assert_prints, define, dialects, error_kind, every_context, lowering, signless,
};

dialects! {
    Early = "early";
    Late = "late" needs Early;
}

fn entries(cx: &IrContext) -> usize {
    cx.usage().iter().map(|kind| kind.entries).sum()
}

#[test]
fn every_kind_survives_and_the_rest_is_freed() {
    for mut cx in every_context() {
        let empty = entries(&cx);
        of_every_kind(&cx, 100);
        let (dead, mut parts) = (signless(&cx, 5), of_every_kind(&cx, 200));
        let texts = texts_of(&cx, &parts);

        cx.collect(&mut parts);
        assert_eq!(error_kind(dead.try_kind(&cx)), ErrorKind::ForeignHandle);
        assert_every_kind(&cx, 200, &parts, &texts);

        cx.collect(&mut ());
        assert_eq!(entries(&cx), empty);
        assert_prints!(&cx,
            cx.bool_attr(true) => "true",
            cx.index_type() => "index",
            (cx.affine_dim(1) + cx.affine_symbol(1)).expr() => "d1 + s1");
    }
}

#[test]
fn a_long_ring_of_structs_and_a_deep_type_survive() -> Result<()> {
    const LEN: usize = 3000;
    let mut cx = IrContext::new();
    let link = |cx: &IrContext, at: usize| cx.identified_struct(&(at % LEN).to_string());
    let deep =
        |cx: &IrContext| (0..LEN).fold(link(cx, 0), |below, _| cx.tuple_type(&[below, below]));
    let body = |cx: &IrContext, at| [cx.tuple_type(&[link(cx, at + 1)]), cx.index_type()];
    (0..LEN).try_for_each(|at| cx.set_struct_body(link(&cx, at), &body(&cx, at), false))?;
    let mut roots = HashMap::from([(deep(&cx), cx.identified_struct("later"))]);

    cx.collect(&mut roots);
    for at in 0..LEN {
        let identified = link(&cx, at).cast::<IdentifiedStruct>(&cx).unwrap();
        assert_eq!(identified.body().unwrap().elements, body(&cx, at));
    }
    cx.set_struct_body(roots[&deep(&cx)], &[], false)?;
    assert_eq!(
        lowering(&cx).convert_one(link(&cx, 0))?,
        cx.identified_struct("_Converted.0")
    );
    Ok(())
}

#[test]
fn dialects_operations_and_interfaces_stay() -> Result<()> {
    #[derive(Trace)]
    struct Caching(Type);

    impl Dialect for Caching {
        const NAMESPACE: &'static str = "caching";
        const TRACER: Option<Tracer<Self>> = Some(Tracer::new());

        fn load(builder: &mut DialectBuilder<'_>) -> Result<Self> {
            builder
                .register_operation("caching.op")?
                .attach(Arc::new(1_u8));
            Ok(Self(signless(builder.context(), 7)))
        }
    }

    let mut registry = DialectRegistry::new();
    registry.add_interface::<Caching, _>(Arc::new(2_u8));
    registry.add_extension(Extension::new(&["early"], |cx, _| {
        assert!(cx.intern_owned("the extension has run").inserted());
        Ok(())
    }));
    let mut cx = IrContext::new();
    cx.append_registry(&registry)?;
    cx.load_dialect::<Caching>()?;
    cx.load_dialect::<Early>()?;
    cx.operation_name("dead.op");
    let mut roots = (
        cx.operation_name("late.op"),
        cx.get::<&str>(&"the extension has run").unwrap(),
    );

    cx.collect(&mut roots);
    assert_eq!(cx.get("dead.op"), None);
    let caching = cx.loaded_dialect("caching").unwrap();
    assert_eq!(caching.downcast::<Caching>().unwrap().0, signless(&cx, 7));
    assert_eq!(caching.interface(), Some(&2_u8));
    assert_eq!(cx.operation_name("caching.op").interface(&cx), Some(&1_u8));
    assert!(!roots.0.is_registered(&cx));
    cx.load_dialect::<Late>()?;
    assert!(roots.0.is_registered(&cx));

    let mut scope = cx.freeze().scope();
    scope.collect(&mut ());
    assert_eq!((entries(&scope), scope.loaded_dialects().len()), (0, 4));
    assert!(roots.0.is_registered(&scope));
    Ok(())
}

#[test]
fn a_collection_that_fails_changes_nothing() -> Result<()> {
    /// Its tracer does not expect a cycle, and cannot follow the `Id`.
    #[derive(Clone, Debug, PartialEq, Eq, Hash, Trace)]
    struct Knot(Option<Id<u8>>, Mutable<Option<Type>>);

    impl DialectKind for Knot {
        type Handle = Type;
        const DIALECT: &'static str = "toy";
        const TRACER: Option<Tracer<Self>> = Some(Tracer::new());

        fn print(&self, p: &mut Printer<'_>) {
            p.text("knot");
        }
    }

    impl MutableKind for Knot {
        type State = Option<Type>;

        fn state(&self) -> &Mutable<Option<Type>> {
            &self.1
        }
    }

    let mut cx = IrContext::new();
    let knot = cx.dialect_type(&Knot(None, Mutable::default()))?;
    cx.mutate::<Knot, _>(knot, |state| *state = Some(knot))?;
    let cases = [
        (
            cx.dialect_type(&Array(1, knot))?,
            "Array` cannot be collected",
        ),
        (
            cx.dialect_type(&Knot(Some(cx.intern(&1)), Mutable::default()))?,
            "Id<u8>` cannot be collected",
        ),
        (knot, "`!toy.knot` is a part of itself"),
        (
            define(&cx, "large", &vec![cx.i1_type(); 20_000]),
            "memory limit",
        ),
    ];
    cx.set_memory_limit(Some(100_000));
    let before = (entries(&cx), cx.i1_type());
    for (ty, cause) in cases {
        let mut root = ty;
        let message = cx.try_collect(&mut root).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
        assert_eq!((root, (entries(&cx), cx.i1_type())), (ty, before));
        root.try_kind(&cx)?;
    }
    Ok(())
}

#[test]
fn a_dead_values_panic_leaves_the_roots_rewritten() {
    #[derive(PartialEq, Eq, Hash)]
    struct Bomb;

    impl Drop for Bomb {
        fn drop(&mut self) {
            panic!("dropped");
        }
    }

    let mut cx = IrContext::new();
    cx.intern_owned(Bomb);
    let mut root = signless(&cx, 7);
    catch_unwind(AssertUnwindSafe(|| cx.collect(&mut root))).unwrap_err();
    assert_prints!(&cx, root => "i7", cx.i1_type() => "i1");
}
