//! The types and helpers that the tests share.

use std::panic::{self, AssertUnwindSafe};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use uniquer::{Context, Id, Trace};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Trace, Serialize, Deserialize)]
pub enum Ty {
    Int(u32),
    Named(Id<str>),
    Fn(Id<[Id<Ty>]>, Id<Ty>),
}

pub const FUNCTION: &str = r#"Fn([Int(32), Named("x")], Int(32))"#;

/// The type that prints as [`FUNCTION`].
pub fn function(cx: &Context) -> Id<Ty> {
    let (named, int) = (named(cx, "x"), cx.intern(&Ty::Int(32)));
    cx.intern(&Ty::Fn(cx.intern(&[int, named][..]), int))
}

pub fn named(cx: &Context, name: &str) -> Id<Ty> {
    cx.intern(&Ty::Named(cx.intern(name)))
}

/// `depth` levels, each of which holds the one below twice.
pub fn tower(cx: &Context, depth: u32) -> Id<Ty> {
    let level = |below, _| cx.intern(&Ty::Fn(cx.intern(&[below][..]), below));
    (0..depth).fold(cx.intern(&Ty::Int(0)), level)
}

pub fn text(cx: &Context, value: &impl Trace) -> String {
    format!("{:?}", cx.debug(value))
}

pub fn save(cx: &Context, roots: &(impl Trace + Serialize)) -> Result<String, serde_json::Error> {
    let mut bytes = Vec::new();
    cx.save(roots, &mut serde_json::Serializer::new(&mut bytes))?;
    Ok(String::from_utf8(bytes).unwrap())
}

pub fn load<R: Trace + DeserializeOwned>(cx: &Context, json: &str) -> Result<R, String> {
    (cx.load(&mut serde_json::Deserializer::from_str(json))).map_err(|error| error.to_string())
}

pub fn panic_message(work: impl FnOnce()) -> String {
    let payload = panic::catch_unwind(AssertUnwindSafe(work)).unwrap_err();
    *payload.downcast().unwrap()
}
