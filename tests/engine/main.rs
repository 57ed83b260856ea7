//! The promises of `Interner` and `Context`, through the public API and in both locking modes.

mod collection;
mod handles;
mod kinds;
mod lists;
mod modes;
mod races;
mod reentry;
mod scopes;
mod shapes;
mod support;
mod threads;
mod user_code;
