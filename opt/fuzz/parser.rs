//! Feeds arbitrary bytes to the compiler. Run it with `scripts/fuzz opt`.
//!
//! Nothing may panic, parsing ahead may not change the outcome, and what is printed must read back.

#![no_main]

use std::sync::{Arc, LazyLock};

use uniquer::{ThreadPool, Threading};
use uniquer_opt::{Compiler, Options};

/// Makes the compiler take its parallel paths, but on one thread, which keeps coverage steady.
struct InlinePool;

impl ThreadPool for InlinePool {
    fn num_threads(&self) -> usize {
        2
    }

    fn run(&self, _count: usize, task: &(dyn Fn() + Sync)) {
        task();
    }
}

static SERIAL: LazyLock<Compiler> = LazyLock::new(|| Compiler::new(Threading::Disabled));
static PARALLEL: LazyLock<Compiler> = LazyLock::new(|| {
    let compiler = Compiler::new(Threading::Disabled);
    compiler
        .context()
        .set_thread_pool(Arc::new(InlinePool))
        .unwrap();
    compiler
});

fn compile(compiler: &Compiler, bytes: &[u8], options: Options) -> (String, String) {
    let output = compiler.compile("in.mlir", bytes, &options);
    (output.pieces.concat(), output.diagnostics)
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    // The length picks the options, so that every input stays a plain MLIR file.
    let bit = |index: u32| data.len() >> index & 1 == 1;
    let options = Options {
        allow_unregistered_dialect: true,
        convert_scf_to_cf: bit(0),
        print_generic: bit(1),
        print_local_scope: bit(2),
        print_locations: bit(3) && bit(4),
        split_input_file: bit(5),
        verify_diagnostics: None,
    };
    let first = compile(&SERIAL, data, options);
    assert_eq!(compile(&PARALLEL, data, options), first);

    let (text, diagnostics) = first;
    if !diagnostics.is_empty() {
        assert!(diagnostics.starts_with("in.mlir:"), "{diagnostics}");
        return;
    }
    let (again, diagnostics) = compile(&SERIAL, text.as_bytes(), options);
    // The output has a module around it and may have its aliases written out, so it can pass a limit.
    if !diagnostics.contains("the limit of") {
        assert_eq!(diagnostics, "", "in\n{text}");
        // Affine maps and sets may simplify further, and not every argument has a place for its location.
        if !text.contains("affine_") && !options.print_locations {
            // `!x<!alias>` prints as `!x<i32>`, which is the same as `!x.i32`.
            let plain = |text: &str| text.replace(['<', '>', '.'], "");
            assert_eq!(plain(&again), plain(&text));
        }
    }

    // The seeds are mostly in the custom form. This puts their generic form under mutation too.
    let generic = compile(
        &SERIAL,
        data,
        Options {
            print_generic: true,
            ..options
        },
    )
    .0;
    let mut damaged = generic.into_bytes();
    let place = data.iter().fold(0, |sum, &byte| {
        (sum * 31 + usize::from(byte)) % damaged.len()
    });
    damaged.drain(place..damaged.len().min(place + data.len() % 7));
    compile(
        &SERIAL,
        &damaged,
        Options {
            print_generic: false,
            ..options
        },
    );
});
