//! The pages of `docs/` that are about this crate. Their examples are compiled and run as tests.
//!
//! # In the repository
//!
//! These are beside the source, and not a part of this documentation:
//!
//! | Path | Topic |
//! |---|---|
//! | `examples/` | The programs that the guide lists. `cargo run --example NAME` runs one |
//! | `docs/ir.md` | `uniquer-ir`, and the comparison with MLIR |
//! | `docs/opt.md`, `docs/walkthrough.md` | `uniquer-opt`, and one type's way through it |
//! | `docs/architecture.md` | A map of the code, and the protocol |
//! | `docs/verification.md`, `docs/testing.md` | loom, planted bugs, sanitizers and fuzzing |
//! | `docs/benchmarks/` | Every cell of the benchmark, and its raw data |

macro_rules! pages {
    ($($page:ident),*) => {$(
        #[doc = include_str!("manual_links.md")]
        #[doc = concat!("[chart]: ", include_str!("../docs/benchmarks/headline.url"))]
        #[doc = include_str!(concat!("../docs/", stringify!($page), ".md"))]
        pub mod $page {}
    )*};
}

pages!(benchmarks, guide, saving, threading);
