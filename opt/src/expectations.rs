//! `--verify-diagnostics`: comments such as `// expected-error @+1 {{text}}`, by MLIR's rules.

use std::sync::LazyLock;

use ahash::AHashMap;
use regex_lite::Regex;

use crate::diagnostic::{Diagnostic, Result, Source, printable};
use crate::ir::Offset;
use crate::options::Verification;

static DESIGNATOR: LazyLock<Regex> = LazyLock::new(|| {
    let kind = "expected-(error|note|remark|warning)(-re)?";
    let place = "(?:@([+-][0-9]+|above|below|unknown))?";
    Regex::new(&format!(r"{kind} *{place} *\{{\{{(.*)\}}\}}$")).expect("a valid pattern")
});

struct Expectation<'a> {
    /// Where the comment says `expected`.
    offset: Offset,
    /// The line that it is about, from 1. Any other number is no line.
    line: i64,
    severity: &'a str,
    text: &'a str,
    /// What `text` means after `-re`.
    pattern: Option<Regex>,
    is_met: bool,
}

/// Compares the `errors` with what the source expects, and returns the differences.
pub fn check(source: &Source<'_>, errors: Vec<Diagnostic>, level: Verification) -> Vec<Diagnostic> {
    let mut differences = Vec::new();
    let mut expectations = read(source.text, &mut differences);
    let mut by_line = AHashMap::<i64, Vec<&mut Expectation<'_>>>::new();
    for expectation in &mut expectations {
        by_line
            .entry(expectation.line)
            .or_default()
            .push(expectation);
    }
    for error in errors {
        let (line, _) = source.line_and_column(error.offset_in(source));
        let mut nearby = by_line.get_mut(&line.into()).into_iter().flatten();
        match nearby.find(|expectation| expectation.fits(&error.message)) {
            Some(expectation) => expectation.is_met = true,
            None if level == Verification::OnlyExpected => {}
            None => {
                let message = format!("unexpected error: {}", error.message);
                differences.push(Diagnostic::new(error.offset, message));
            }
        }
    }
    let unmet = expectations.iter().filter(|one| !one.is_met);
    differences.extend(unmet.map(|one| {
        let (severity, text) = (one.severity, printable(one.text));
        Diagnostic::new(
            one.offset,
            format_args!("expected {severity} \"{text}\" was not produced"),
        )
    }));
    differences
}

impl Expectation<'_> {
    /// Every diagnostic of this compiler is an error.
    fn fits(&self, message: &str) -> bool {
        self.severity == "error"
            && match &self.pattern {
                Some(pattern) => pattern.is_match(message),
                None => message.contains(self.text),
            }
    }
}

/// The expectations in `text`. One that is malformed goes to `errors` instead.
fn read<'a>(text: &'a str, errors: &mut Vec<Diagnostic>) -> Vec<Expectation<'a>> {
    let mut expectations = Vec::<Expectation<'a>>::new();
    // `@above` and `@below` name the nearest line that has no expectation itself.
    let (mut above, mut waiting_for_below) = (1, Vec::<usize>::new());
    let mut end = 0;
    for (number, line) in (1_i64..).zip(text.split('\n')) {
        let start = end;
        end += line.len() + 1;
        let found = line
            .contains("expected-")
            .then(|| DESIGNATOR.captures(line.trim_end()));
        let Some(found) = found.flatten() else {
            above = number;
            for index in waiting_for_below.drain(..) {
                expectations[index].line = number;
            }
            continue;
        };
        let group = |index| found.get(index).map_or("", |group| group.as_str());
        let offset = (start + found.get(0).map_or(0, |whole| whole.start())) as Offset;
        let pattern = match found.get(2).map(|_| pattern(group(4), offset)).transpose() {
            Ok(pattern) => pattern,
            Err(error) => {
                errors.push(error);
                continue;
            }
        };
        let line = match group(3) {
            "" => number,
            "above" => above,
            "below" => {
                waiting_for_below.push(expectations.len());
                number
            }
            // Every error has a place, so `@unknown` is never met.
            distance => distance
                .parse()
                .map_or(0, |distance| number.saturating_add(distance)),
        };
        expectations.push(Expectation {
            offset,
            line,
            severity: group(1),
            text: group(4),
            pattern,
            is_met: false,
        });
    }
    expectations
}

/// Reads literal text with `{{regular expressions}}` in it.
fn pattern(mut text: &str, offset: Offset) -> Result<Regex> {
    let mut pattern = String::from("(?s)");
    while let Some((literal, rest)) = text.split_once("{{") {
        let unclosed = || Diagnostic::new(offset, "a regular expression has no closing `}}`");
        let expression;
        (expression, text) = rest.split_once("}}").ok_or_else(unclosed)?;
        pattern += &format!("{}(?:{expression})", regex_lite::escape(literal));
    }
    Regex::new(&(pattern + &regex_lite::escape(text))).map_err(|cause| {
        Diagnostic::new(offset, format_args!("invalid regular expression: {cause}"))
    })
}
