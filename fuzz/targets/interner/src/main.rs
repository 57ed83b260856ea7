//! Sequences of calls on a context whose values panic, lie, intern and change the mode.

#![no_main]

libfuzzer_sys::fuzz_target!(|script: &[u8]| uniquer_prop_tests::rogue::run(script));
