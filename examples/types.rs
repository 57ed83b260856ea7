//! A type interner in the style of rustc: a type is one pointer, and carries flags that are
//! computed once, when it is first interned.

#![forbid(unsafe_code)]

use std::hash::{Hash, Hasher};

use uniquer::{Equivalent, Interned, Interner};

type Ty<'tcx> = Interned<'tcx, TyData<'tcx>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum TyKind<'tcx> {
    Int,
    Param(usize),
    Ref(Ty<'tcx>),
    Tuple(Interned<'tcx, [Ty<'tcx>]>),
}

const HAS_PARAM: u8 = 1;
const HAS_REF: u8 = 2;

#[derive(Debug, PartialEq, Eq)]
struct TyData<'tcx> {
    kind: TyKind<'tcx>,
    flags: u8,
}

// These two let a bare kind find its type, so that a hit computes no flags.
impl Hash for TyData<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.kind.hash(state);
    }
}

impl<'tcx> Equivalent<TyData<'tcx>> for TyKind<'tcx> {
    fn equivalent(&self, data: &TyData<'tcx>) -> bool {
        *self == data.kind
    }
}

#[derive(Default)]
struct TyCtxt<'tcx> {
    types: Interner<TyData<'tcx>>,
    lists: Interner<[Ty<'tcx>]>,
}

impl<'tcx> TyCtxt<'tcx> {
    fn ty(&'tcx self, kind: TyKind<'tcx>) -> Ty<'tcx> {
        let make = || {
            let flags = match kind {
                TyKind::Int => 0,
                TyKind::Param(_) => HAS_PARAM,
                TyKind::Ref(target) => target.flags | HAS_REF,
                TyKind::Tuple(fields) => fields.iter().fold(0, |flags, ty| flags | ty.flags),
            };
            TyData { kind, flags }
        };
        self.types.intern_with(&kind, make).interned()
    }

    fn tuple(&'tcx self, fields: impl IntoIterator<Item = Ty<'tcx>>) -> Ty<'tcx> {
        self.ty(TyKind::Tuple(self.lists.intern_iter(fields).interned()))
    }

    /// Replaces each parameter with its argument. The flags skip whole types that have none.
    fn substitute(&'tcx self, ty: Ty<'tcx>, arguments: &[Ty<'tcx>]) -> Ty<'tcx> {
        let inner = |&ty: &Ty<'tcx>| self.substitute(ty, arguments);
        match &ty.kind {
            _ if ty.flags & HAS_PARAM == 0 => ty,
            TyKind::Int => ty,
            TyKind::Param(position) => arguments[*position],
            TyKind::Ref(target) => self.ty(TyKind::Ref(inner(target))),
            TyKind::Tuple(fields) => self.tuple(fields.iter().map(inner)),
        }
    }
}

fn main() {
    let tcx = TyCtxt::default();
    let (int, param) = (tcx.ty(TyKind::Int), tcx.ty(TyKind::Param(0)));
    let generic = tcx.tuple([int, tcx.ty(TyKind::Ref(param))]);
    assert_eq!(generic.flags, HAS_PARAM | HAS_REF);

    // Another thread's result is the very same pointer.
    let concrete = tcx.tuple([int, tcx.ty(TyKind::Ref(int))]);
    std::thread::scope(|threads| {
        threads.spawn(|| assert_eq!(tcx.substitute(generic, &[int]), concrete));
    });
    assert_eq!(concrete.flags, HAS_REF);
    assert_eq!((tcx.types.len(), tcx.lists.len()), (6, 2));
    assert_eq!(size_of::<Ty<'_>>(), size_of::<usize>());
    println!("{} types, {} lists", tcx.types.len(), tcx.lists.len());
}

#[test]
fn runs() {
    main();
}
