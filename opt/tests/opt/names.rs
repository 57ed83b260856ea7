//! The names of values: unique where they are seen, and free again elsewhere.

use crate::{GENERIC, PLAIN, compile};

/// A constant in each kind of scope that a function can and cannot see.
pub const SCOPES: &str = r#"
%top = arith.constant 2 : i8
"x.closed"() ({ %0 = arith.constant 1 : i8 }) : () -> ()
func.func @beside() { %0 = arith.constant 1 : i8 %1 = arith.constant 2 : i8 return }
"x.around"() ({
  %0 = arith.constant 1 : i8
  module { func.func @inside(%a: i8) { %1 = arith.constant 1 : i8 return } }
}) : () -> ()
func.func @after(%a: i8) { %0 = arith.constant 1 : i8 return }
"#;

fn defined(text: &str) -> Vec<&str> {
    let lines = text.lines().filter_map(|line| line.split_once(" = "));
    lines
        .map(|(name, _)| name.trim())
        .filter(|name| name.starts_with('%'))
        .collect()
}

#[test]
fn a_name_gets_a_suffix_only_if_it_would_hide_another() {
    let expected = [
        "%c2_i8", "%c1_i8", "%c1_i8", "%c2_i8_0", "%c1_i8", "%c1_i8_0", "%c1_i8",
    ];
    assert_eq!(defined(&compile(SCOPES, PLAIN)), expected);
}

#[test]
fn no_number_repeats_in_the_generic_form() {
    assert_eq!(
        defined(&compile(SCOPES, GENERIC)),
        ["%0", "%6", "%4", "%5", "%2", "%3", "%1"]
    );
}
