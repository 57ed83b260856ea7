//! The output and the diagnostics do not depend on the number of threads.

use std::sync::Arc;

use uniquer::Threading;
use uniquer_opt::Compiler;

use crate::{GENERIC, LOCATIONS, LOWER, Options, assert_same_text, generate};

/// Returns the output and the diagnostics, which must be the same on 1, 2, 3 and 8 threads.
fn on_any_threads(source: &str, options: Options) -> (String, String) {
    let run = |threads: usize| {
        let compiler = Compiler::new(Threading::Disabled);
        if threads > 1 {
            let pool = rayon_core::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap();
            compiler.context().set_thread_pool(Arc::new(pool)).unwrap();
        }
        assert_eq!(compiler.context().num_threads(), threads);
        let output = compiler.compile("in.mlir", source.as_bytes(), &options);
        (output.pieces.concat(), output.diagnostics)
    };
    let alone = run(1);
    for (text, diagnostics) in [2, 3, 8].map(run) {
        assert_eq!(diagnostics, alone.1);
        assert_same_text(&text, &alone.0);
    }
    alone
}

#[test]
fn generated_functions() {
    let source = generate::module(1, 100, 5);
    for options in [LOWER, GENERIC, LOCATIONS] {
        assert_eq!(on_any_threads(&source, options).1, "");
    }
}

#[test]
fn what_functions_share() {
    let function = |i: usize| {
        let attributes = match i % 3 {
            0 => format!("map = affine_map<(i) -> (i + {})>", i % 50),
            1 => format!("id = distinct[{}]<>", i % 7),
            _ => format!("late = #alias{i}"),
        };
        format!(
            "#alias{i} = {i}\nfunc.func private @f{i}() attributes {{{attributes}}} loc(#end)\n"
        )
    };
    let source = (0..2500).map(function).collect::<String>() + "#end = loc(\"end\")";
    let (text, diagnostics) = on_any_threads(
        &source,
        Options {
            print_locations: true,
            ..LOWER
        },
    );
    assert_eq!(diagnostics, "");
    assert!(
        text.starts_with("#map = affine_map<(d0) -> (d0)>\n#map1 = affine_map<(d0) -> (d0 + 3)>\n")
    );
    assert!(text.contains("@f2498() attributes {late = 2498 : i64} loc(#loc1)"));
    assert!(text.contains("\n#loc1 = loc(\"end\")\n"));
}

#[test]
fn lines_that_only_look_like_functions() {
    let source = r#"
        "x.text"() {a = #x<
        func.func private @not_a_function()
        >} : () -> ()
        func.func @outer() {
          module {
            func.func private @inner()
          }
          return
        }
        module @nested {
          func.func private @last()
        }"#;
    let (text, _) = on_any_threads(source, LOWER);
    assert_eq!(text.matches("func.func").count(), 4);
}

#[test]
fn the_first_of_many_errors() {
    let faults = [
        "%x = arith.addi %missing, %missing : i32 return",
        "%x = arith.constant 1 : i32",
        r#""scf.other"() : () -> () return"#,
        r#""x.op"() {a = distinct[0]<INDEX>} : () -> () return"#,
    ];
    for (fault, line) in faults.into_iter().zip([101, 101, 101, 102]) {
        let function = |i: usize| {
            let body = if i < 100 {
                "return".into()
            } else {
                fault.replace("INDEX", &i.to_string())
            };
            format!("func.func @f{i}() {{ {body} }}\n")
        };
        let (_, diagnostics) = on_any_threads(&(0..300).map(function).collect::<String>(), LOWER);
        assert!(
            diagnostics.starts_with(&format!("in.mlir:{line}:")),
            "{diagnostics}"
        );
    }
}
