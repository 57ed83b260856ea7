//! Any bytes as saved values that hold handles.

#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    uniquer_prop_tests::graph::load_any(data);
});
