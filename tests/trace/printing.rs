//! `debug`.

use uniquer::Context;

use crate::support::{FUNCTION, function, text, tower};

#[test]
fn handles_show_as_their_values() {
    let cx = Context::new();
    let (ty, tagged) = (
        function(&cx),
        cx.intern_with_header(10_u8, &[cx.intern("a\u{1b}\n")]).id(),
    );
    assert_eq!(
        text(&cx, &tagged),
        r#"HeaderSlice { header: 10, slice: ["a\u{1b}\n"] }"#
    );
    assert_eq!(
        format!("{:#x?}", cx.debug(&Some(cx.intern(&10)))),
        "Some(\n    0xa,\n)"
    );
    assert_eq!(
        text(&Context::new(), &cx.intern("x")),
        "<foreign Id<str>(0)>"
    );
    assert_eq!(format!("{:?}", cx.freeze().debug(&ty)), FUNCTION);
}

#[test]
fn endless_text_is_cut_and_long_lists_of_roots_are_not() {
    let cx = Context::new();
    for depth in [60, 20_000] {
        let text = text(&cx, &tower(&cx, depth));
        assert!(text.len() < 2_000_000 && text.starts_with("Fn([Fn([") && text.ends_with("..)"));
    }
    assert!(!text(&cx, &vec![cx.intern("x"); 150_000]).contains(".."));
}
