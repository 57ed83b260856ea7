//! Tests of values that hold handles: collecting, importing, saving, printing and side tables.

#![forbid(unsafe_code)]

mod collecting;
mod cycles;
mod deriving;
mod importing;
mod printing;
mod saving;
mod side_tables;
mod size;
mod support;
