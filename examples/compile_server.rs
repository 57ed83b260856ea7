//! A compile server. The prelude is interned once; each request gets a scope over it, with a
//! memory limit, and all that the request interned is freed when it ends.

#![forbid(unsafe_code)]

use uniquer::{CapacityError, Context, FrozenContext, Id};

struct Server {
    prelude: FrozenContext,
    print: Id<str>,
}

#[derive(Debug, PartialEq)]
struct Reply {
    prints: usize,
    new_names: Vec<String>,
}

impl Server {
    fn start() -> Self {
        let cx = Context::new();
        cx.intern_batch(["fn", "let", "int"], drop);
        let print = cx.intern_str("print");
        let prelude = cx.freeze();
        Self { prelude, print }
    }

    fn compile(&self, source: &str) -> Result<Reply, CapacityError> {
        let mut cx = self.prelude.scope();
        cx.set_memory_limit(Some(256 << 10));

        let words = source.split_whitespace().map(|word| cx.try_intern(word));
        let words = words.collect::<Result<Vec<_>, _>>()?;
        let new_names = cx.iter::<str>().filter(|&(id, _)| !cx.is_inherited(id));
        Ok(Reply {
            // The prelude's handles mean the same in every scope.
            prints: words.iter().filter(|&&word| word == self.print).count(),
            // The scope's own end with it, so the reply holds text.
            new_names: new_names.map(|(_, name)| name.to_owned()).collect(),
        })
    }
}

fn main() {
    let server = Server::start();

    std::thread::scope(|connections| {
        for client in 0..4 {
            let server = &server;
            connections.spawn(move || {
                for request in 0..250 {
                    let name = format!("x{client}_{request}");
                    let reply = server.compile(&format!("let int {name} print {name}"));
                    let (prints, new_names) = (1, vec![name]);
                    assert_eq!(reply, Ok(Reply { prints, new_names }));
                }
            });
        }
    });

    let huge: String = (0..100_000).map(|n| format!("name{n} ")).collect();
    let refusal = server.compile(&huge).unwrap_err();
    assert!(matches!(refusal, CapacityError::MemoryLimit { .. }));

    // A handle that outlives its request is refused, though the next request has the same name.
    let stale = server.prelude.scope().intern("x");
    let next = server.prelude.scope();
    assert_ne!(next.intern("x"), stale);
    assert!(next.resolve(stale).is_err());

    println!("served 1000 requests, and refused one: {refusal}");
}

#[test]
fn runs() {
    main();
}
