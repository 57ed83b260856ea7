//! Errors in the input, and how they are shown.

use std::fmt::Display;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::ir::Offset;

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// What is wrong with the input, and where.
#[derive(Debug)]
pub struct Diagnostic {
    pub offset: Offset,
    pub message: Box<str>,
}

impl Diagnostic {
    #[cold]
    pub fn new(offset: Offset, message: impl Display) -> Self {
        Self {
            offset,
            message: message.to_string().into(),
        }
    }

    /// The place to show. An error that has none is shown at the end.
    pub fn offset_in(&self, source: &Source<'_>) -> Offset {
        self.offset.min(source.text.len() as Offset)
    }

    /// `file:line:column: error: cause`, then the source line with a mark under the place.
    pub fn render(&self, source: &Source<'_>) -> String {
        let offset = self.offset_in(source) as usize;
        let (line, column) = source.line_and_column(offset as Offset);
        let start = offset + 1 - column as usize;
        let text = source.text[start..].lines().next().unwrap_or("");
        let place = text.len().min(offset - start);
        let heading = format!("{}:{line}:{column}: error", printable(source.name));
        let title = Level::ERROR
            .with_name(&*heading)
            .primary_title(&*self.message);
        let snippet = Snippet::source(text)
            .line_start(line as usize)
            .annotation(AnnotationKind::Primary.span(place..place));
        Renderer::plain().render(&[Group::with_title(title).element(snippet)]) + "\n"
    }
}

/// Escapes the characters of a file's name that a terminal would obey instead of showing.
///
/// ```
/// assert_eq!(uniquer_opt::printable("é\x1b[2J\n.mlir"), r"é\u{1b}[2J\n.mlir");
/// ```
pub fn printable(name: &str) -> String {
    let mut shown = String::new();
    for c in name.chars() {
        let sets_direction = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if c.is_control() || sets_direction {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// Gives a place in the source to an error of `uniquer-ir`.
pub trait At<T> {
    fn at(self, offset: Offset) -> Result<T>;
}

impl<T, E: Display> At<T> for Result<T, E> {
    fn at(self, offset: Offset) -> Result<T> {
        self.map_err(|error| Diagnostic::new(offset, error))
    }
}

/// A named text of less than 4 GiB.
pub struct Source<'a> {
    pub name: &'a str,
    pub text: &'a str,
    line_starts: std::sync::OnceLock<Vec<Offset>>,
}

impl<'a> Source<'a> {
    pub fn new(name: &'a str, text: &'a str) -> Self {
        Self {
            name,
            text,
            line_starts: Default::default(),
        }
    }

    /// Both count from 1. As in MLIR, a column is a byte.
    pub fn line_and_column(&self, offset: Offset) -> (u32, u32) {
        let starts = self.line_starts.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.text.as_bytes());
            std::iter::once(0)
                .chain(breaks.map(|at| at as Offset + 1))
                .collect()
        });
        let line = starts.partition_point(|&start| start <= offset);
        (line as u32, offset - starts[line - 1] + 1)
    }
}
