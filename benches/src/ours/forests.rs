//! Trees in a `Context`, with either kind of handle.

use uniquer::{Context, Id, Interned};
use uniquer_harness::forest::{Builder, Forest, Tree, TreeOf};
use uniquer_harness::subject::address;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ById(Tree<Id<str>, Id<Self>, Id<[Id<Self>]>>);

pub struct WithIds(pub Context);

impl Forest for WithIds {
    type Name = Id<str>;
    type Node = Id<ById>;
    type List = Id<[Id<ById>]>;

    #[inline]
    fn building(
        &self,
    ) -> Builder<
        impl FnMut(&str) -> Self::Name,
        impl FnMut(TreeOf<Self>) -> Self::Node,
        impl FnMut(&[Self::Node]) -> Self::List,
    > {
        let cx = &self.0;
        Builder(
            |name: &str| cx.intern(name),
            |tree| cx.intern(&ById(tree)),
            |list: &[Self::Node]| cx.intern(list),
        )
    }

    #[inline]
    fn name(&self, name: Self::Name) -> &str {
        &self.0[name]
    }

    #[inline]
    fn node(&self, node: Self::Node) -> &TreeOf<Self> {
        &self.0[node].0
    }

    #[inline]
    fn list(&self, list: Self::List) -> &[Self::Node] {
        &self.0[list]
    }

    fn entries(&self) -> usize {
        self.0.usage().iter().map(|kind| kind.entries).sum()
    }

    fn bits(node: Self::Node) -> u64 {
        node.index().into()
    }
}

type Ref<T> = Interned<'static, T>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ByRef(Tree<Ref<str>, Ref<Self>, Ref<[Ref<Self>]>>);

/// The context is leaked, since its kinds can borrow nothing that ends.
pub struct WithRefs(pub &'static Context);

impl Forest for WithRefs {
    type Name = Ref<str>;
    type Node = Ref<ByRef>;
    type List = Ref<[Ref<ByRef>]>;

    #[inline]
    fn building(
        &self,
    ) -> Builder<
        impl FnMut(&str) -> Self::Name,
        impl FnMut(TreeOf<Self>) -> Self::Node,
        impl FnMut(&[Self::Node]) -> Self::List,
    > {
        let cx = self.0;
        Builder(
            |name: &str| cx.intern_ref(name),
            |tree| cx.intern_ref(&ByRef(tree)),
            |list: &[Self::Node]| cx.intern_ref(list),
        )
    }

    #[inline]
    fn name(&self, name: Self::Name) -> &str {
        Interned::get(name)
    }

    #[inline]
    fn node(&self, node: Self::Node) -> &TreeOf<Self> {
        &Interned::get(node).0
    }

    #[inline]
    fn list(&self, list: Self::List) -> &[Self::Node] {
        Interned::get(list)
    }

    fn entries(&self) -> usize {
        self.0.usage().iter().map(|kind| kind.entries).sum()
    }

    fn bits(node: Self::Node) -> u64 {
        address(Interned::get(node))
    }
}
