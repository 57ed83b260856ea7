//! Kinds that a dialect adds: parametric, singleton, checked and mutable.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;

use uniquer::Trace;
use uniquer_ir::{
    Attribute, DialectKind, Error, ErrorKind, IrContext, Mutable, MutableKind, Part, Printer,
    Result, Tracer, Type,
};

use crate::support::{assert_prints, assert_refused, error_kind, race, within_deadline};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Singleton<const N: u8>;

impl<const N: u8> DialectKind for Singleton<N> {
    type Handle = Attribute;
    const DIALECT: &'static str = "toy";

    fn print(&self, p: &mut Printer<'_>) {
        p.text("only").integer(N);
    }
}

/// Its length must not be 0. It has no tracer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Array(pub u32, pub Type);

impl DialectKind for Array {
    type Handle = Type;
    const DIALECT: &'static str = "toy";

    fn print(&self, p: &mut Printer<'_>) {
        p.text("array<")
            .ty(self.1)
            .text(" x ")
            .integer(self.0)
            .text(">");
    }

    fn verify(&self, _: &IrContext) -> Result<()> {
        if self.0 == 0 {
            Err(Error::invalid("an array cannot be empty"))
        } else {
            Ok(())
        }
    }

    fn for_each_child(&self, visit: &mut dyn FnMut(Part)) {
        visit(self.1.into());
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Trace)]
pub struct Bag(pub usize, pub Mutable<Vec<Type>>);

impl DialectKind for Bag {
    type Handle = Type;
    const DIALECT: &'static str = "toy";
    const TRACER: Option<Tracer<Self>> = Some(Tracer::with_state());

    fn print(&self, p: &mut Printer<'_>) {
        p.text("bag<").types(&self.1.get()).text(">");
    }

    fn owned_bytes(&self) -> usize {
        self.1.read(|types| types.capacity() * size_of::<Type>())
    }
}

impl MutableKind for Bag {
    type State = Vec<Type>;

    fn state(&self) -> &Mutable<Vec<Type>> {
        &self.1
    }
}

#[test]
fn a_singleton_has_one_instance_however_many_threads_use_it_first() -> Result<()> {
    let cx = &IrContext::new();
    let first = race(|_| cx.dialect_attr(&Singleton::<1>).unwrap());
    assert_eq!(first, [first[0]; 4]);
    assert_ne!(first[0], cx.dialect_attr(&Singleton::<2>)?);
    assert!(first[0].isa::<&Singleton<1>>(cx) && !first[0].isa::<&Singleton<2>>(cx));
    assert_eq!(first[0].dialect_namespace(cx), "toy");
    assert_prints!(cx, first[0] => "#toy.only1");
    Ok(())
}

#[test]
fn a_checked_kind_interns_only_valid_values() -> Result<()> {
    let cx = &IrContext::new();
    let array = |length| cx.dialect_type(&Array(length, cx.i8_type()));
    assert_eq!(array(2)?, array(2)?);
    assert_ne!(array(2)?, array(3)?);
    assert_prints!(cx, cx.vector_type(&[4], array(2)?)? => "vector<4x!toy.array<i8 x 2>>");
    assert_refused(cx, "cannot be empty", || array(0));

    let foreign = Array(1, IrContext::new().i8_type());
    assert_eq!(
        error_kind(cx.dialect_type(&foreign)),
        ErrorKind::ForeignHandle
    );
    Ok(())
}

#[test]
fn mutations_are_serialised_and_keep_the_identity() -> Result<()> {
    let cx = &IrContext::new();
    let bag = cx.dialect_type(&Bag::default())?;
    race(|_| {
        for _ in 0..100 {
            cx.mutate::<Bag, _>(bag, |types| types.push(cx.i1_type()))
                .unwrap();
        }
    });
    assert_eq!(cx.dialect_type(&Bag::default())?, bag);
    assert_eq!(bag.cast::<&Bag>(cx).unwrap().1.get().len(), 400);
    assert_refused(cx, "`i1` is not a", || {
        cx.mutate::<Bag, _>(cx.i1_type(), Vec::clear)
    });
    Ok(())
}

#[test]
fn a_mutable_type_that_contains_itself_prints() -> Result<()> {
    let cx = &IrContext::new();
    let bag = cx.dialect_type(&Bag::default())?;
    cx.mutate::<Bag, _>(bag, |types| types.push(bag))?;
    assert_prints!(cx,
        cx.tuple_type(&[bag, bag]) => "tuple<!toy.bag<!toy.recursive>, !toy.bag<!toy.recursive>>");
    Ok(())
}

#[test]
fn a_change_that_reaches_its_own_object_is_refused() {
    within_deadline(|| {
        let cx = &IrContext::new();
        let bag = cx.dialect_type(&Bag::default()).unwrap();
        let nested = cx.mutate::<Bag, _>(bag, |_| cx.mutate::<Bag, _>(bag, Vec::clear));
        assert_eq!(error_kind(nested.unwrap()), ErrorKind::Conflict);

        let print = || cx.mutate::<Bag, _>(bag, |_| bag.display(cx).to_string());
        let panic = catch_unwind(AssertUnwindSafe(print)).unwrap_err();
        assert!(panic.downcast_ref::<&str>().unwrap().contains("own change"));
        assert_prints!(cx, bag => "!toy.bag<>");
    });
}

#[test]
fn a_change_keeps_its_helpers_off_the_pool_whose_threads_may_wait_for_it() -> Result<()> {
    let cx = &IrContext::new();
    let bag = cx.dialect_type(&Bag::default())?;
    let thread = |_: &()| thread::current().id();
    let threads = cx.mutate::<Bag, _>(bag, |_| cx.parallel_map(&[(); 2], thread))?;
    assert_eq!(threads, [thread(&()); 2]);
    Ok(())
}
