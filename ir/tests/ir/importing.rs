//! Importing values from another context, or out of a scope.

use uniquer_ir::{ErrorKind, IrContext, Result, Type};

use crate::custom::Bag;
use crate::samples::{assert_every_kind, of_every_kind, texts_of};
use crate::support::{assert_prints, define, dialects, error_kind, lowering, race};

dialects! {
    Toy = "toy";
}

fn bag_of(cx: &IrContext, types: &[Type]) -> Type {
    let bag = cx.dialect_type(&Bag::default()).unwrap();
    cx.mutate::<Bag, _>(bag, |state| *state = types.into())
        .unwrap();
    bag
}

#[test]
fn every_kind_outlives_its_scope() {
    let cx = IrContext::new();
    let inherited = of_every_kind(&cx, 100);
    let base = cx.freeze();
    for destination in [base.scope(), IrContext::new()] {
        let scope = base.scope();
        let roots = (inherited.clone(), of_every_kind(&scope, 200));
        let texts = [&roots.0, &roots.1].map(|parts| texts_of(&scope, parts));
        let copies = race(|_| destination.import(&scope, &roots));
        drop(scope);

        let (old, new) = &copies[0];
        assert!(copies.iter().all(|copy| *copy == copies[0]));
        assert_eq!(*old == inherited, destination.is_scope());
        assert_eq!(texts_of(&destination, old), texts[0]);
        assert_every_kind(&destination, 200, new, &texts[1]);
    }
}

#[test]
fn distinct_attributes_of_two_contexts_stay_distinct() {
    let [ours, theirs] = [(); 2].map(|()| IrContext::new());
    let [first, second] = [&ours, &theirs].map(|cx| cx.distinct_attr(cx.unit_attr()));
    assert_ne!(ours.import(&theirs, &second), first);
    assert_eq!(theirs.import(&ours, &ours.import(&theirs, &second)), second);
}

#[test]
fn a_body_or_a_state_is_given_only_to_what_has_none() -> Result<()> {
    let makers: [fn(&IrContext, &[Type]) -> Type; 2] = [bag_of, |cx, types| match types {
        [] => cx.identified_struct("s"),
        _ => define(cx, "s", types),
    }];
    for make in makers {
        let [empty, first, second, destination] = [(); 4].map(|()| IrContext::new());
        let roots = [
            make(&empty, &[]),
            make(&first, &[first.i1_type()]),
            make(&second, &[second.i8_type()]),
        ];
        let ours = make(&destination, &[]);
        assert_eq!(destination.try_import(&first, &roots[1])?, ours);
        assert_eq!(destination.try_import(&empty, &roots[0])?, ours);

        let error = destination.try_import(&second, &roots[2]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Conflict);
        assert!(error.to_string().starts_with(&roots[2].brief(&second)));
        assert_prints!(&destination, ours => roots[1].display(&first).to_string());

        let (text, scope) = (roots[0].brief(&empty), empty.freeze().scope());
        assert_eq!(
            error_kind(scope.try_import(&first, &roots[1])),
            ErrorKind::Conflict
        );
        assert_eq!(roots[0].brief(&scope), text);
    }
    Ok(())
}

#[test]
fn a_converter_sees_an_imported_body() -> Result<()> {
    let (cx, other) = (IrContext::new(), IrContext::new());
    let (ty, converter) = (cx.identified_struct("s"), lowering(&cx));
    assert_eq!(converter.convert_one(ty)?, ty);
    cx.import(&other, &define(&other, "s", &[other.index_type()]));
    assert_prints!(&cx, converter.convert_one(ty)? => r#"!llvm.struct<"_Converted.s", (i64)>"#);
    Ok(())
}

#[test]
fn a_name_takes_the_destinations_registration() -> Result<()> {
    let (cx, other) = (IrContext::new(), IrContext::new());
    other.load_dialect::<Toy>()?;
    let name = cx.import(&other, &other.operation_name("toy.op"));
    assert!(!name.is_registered(&cx));
    cx.load_dialect::<Toy>()?;
    assert!(name.is_registered(&cx));
    assert_eq!(
        error_kind(cx.try_import(&other, &name)),
        ErrorKind::ForeignHandle
    );
    Ok(())
}
