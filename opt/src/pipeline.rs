//! `--pass-pipeline`: which operations the lowering runs on.

use std::str::FromStr;

use crate::upstream::is_isolated;

/// The one pass that there is.
const PASS: &str = "convert-scf-to-cf";
const MAX_DEPTH: usize = 100;

/// A pass pipeline in MLIR's syntax. The default runs no pass.
///
/// ```
/// use uniquer_opt::Pipeline;
///
/// assert!("builtin.module(func.func(convert-scf-to-cf))".parse::<Pipeline>().is_ok());
/// assert!("builtin.module(cse)".parse::<Pipeline>().unwrap_err().contains("`cse`"));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Pipeline {
    /// For each run of the pass, the names of the operations around it, the outermost first.
    anchors: Vec<Vec<String>>,
}

impl Pipeline {
    pub(crate) fn reach(&self) -> Reach<'_> {
        Reach::Below(self.anchors.iter().map(Vec::as_slice).collect())
    }

    /// Whether `--convert-scf-to-cf=value` runs the pass. The value is a Boolean or its options.
    pub fn parse_pass_flag(value: &str) -> Result<bool, String> {
        parse_bool(value).map_or_else(|| check_pass_options(value).map(|()| true), Ok)
    }
}

fn parse_bool(text: &str) -> Option<bool> {
    match &*text.to_lowercase() {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    }
}

/// MLIR's pass has one option, which does not change its result.
fn check_pass_options(options: &str) -> Result<(), String> {
    for option in options.split_whitespace() {
        let (name, value) = option.split_once('=').unwrap_or((option, "true"));
        if name != "allow-pattern-rollback" || parse_bool(value).is_none() {
            return Err(format!("`{PASS}` has no option `{option}`"));
        }
    }
    Ok(())
}

impl FromStr for Pipeline {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (mut pipeline, mut open) = (Self::default(), Vec::new());
        let mut rest = text;
        loop {
            let end = rest.find(['(', ')', '{', ',']).unwrap_or(rest.len());
            let name = rest[..end].trim();
            rest = &rest[end..];
            let opens = rest.starts_with('(');
            if open.is_empty() && !(opens && matches!(name, "builtin.module" | "any")) {
                return Err("expected `builtin.module(...)` around the passes".into());
            }
            if opens {
                if name.is_empty() || open.len() == MAX_DEPTH {
                    return Err(match name {
                        "" => "expected the name of an operation before `(`".into(),
                        _ => format!("nesting is deeper than the limit of {MAX_DEPTH}"),
                    });
                }
                open.push(name.to_owned());
                rest = &rest[1..];
                continue;
            }
            match name {
                PASS => pipeline.anchors.push(open.clone()),
                "" => {}
                _ => {
                    return Err(format!(
                        "there is no pass `{name}`; the only one is `{PASS}`"
                    ));
                }
            }
            if name == PASS
                && let Some(after) = rest.strip_prefix('{')
            {
                let (options, after) = after.split_once('}').ok_or("a `{` is never closed")?;
                check_pass_options(options)?;
                rest = after.trim_start();
            }
            while !open.is_empty()
                && let Some(after) = rest.strip_prefix(')')
            {
                open.pop();
                rest = after.trim_start();
            }
            match (rest.strip_prefix(','), open.is_empty()) {
                (Some(after), false) => rest = after,
                (_, false) => return Err("expected `,` or `)` after a pass".into()),
                _ if rest.is_empty() => return Ok(pipeline),
                _ => return Err("expected nothing after `builtin.module(...)`".into()),
            }
        }
    }
}

/// What the lowering takes in, of the operations in one region.
#[derive(Clone, Default)]
pub enum Reach<'p> {
    #[default]
    Everything,
    /// Only what is inside these nestings of operations.
    Below(Vec<&'p [String]>),
}

impl Reach<'_> {
    pub fn is_everything(&self) -> bool {
        matches!(self, Self::Everything)
    }

    pub fn is_nothing(&self) -> bool {
        matches!(self, Self::Below(paths) if paths.is_empty())
    }

    /// The reach in the regions of the operation `name`.
    pub fn inside(&self, name: &str) -> Self {
        let Self::Below(paths) = self else {
            return Self::Everything;
        };
        let entered = paths
            .iter()
            .filter(|path| path[0] == name || path[0] == "any" && is_isolated(name));
        let rests: Vec<_> = entered.map(|&path| &path[1..]).collect();
        if rests.iter().any(|rest| rest.is_empty()) {
            Self::Everything
        } else {
            Self::Below(rests)
        }
    }
}
