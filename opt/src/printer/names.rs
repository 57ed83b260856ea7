//! The names of values and blocks, by MLIR's rules, so that the two tools print the same text.

use ahash::AHashMap;
use uniquer_ir::IrContext;

use super::CustomPrinter;
use crate::ir::{BlockId, Body, Value};
use crate::op::Op;
use crate::stack::with_stack;

#[derive(Clone, Copy)]
pub enum Name {
    /// `%3`
    Number(u32),
    /// `%3#1`
    Member(u32, u32),
    /// `%arg3`
    Argument(u32),
    /// `%c0`, as an index into [`Names::words`].
    Word(u32),
}

/// The next free numbers.
#[derive(Clone, Copy, Default)]
pub struct Counters {
    value: u32,
    argument: u32,
    conflict: u32,
}

/// The names in one body.
pub struct Names<'a> {
    pub values: Vec<Name>,
    pub words: Vec<String>,
    /// For each block, its index in its region.
    pub labels: Vec<u32>,
    /// Where each nested body starts counting. With that, it can be named on any thread.
    pub nested_starts: Vec<Counters>,
    /// Each word that was given out, and whether it is in scope.
    taken: AHashMap<String, bool>,
    outer: Option<&'a Names<'a>>,
    cx: &'a IrContext,
    body: &'a Body,
    /// In the generic form, numbers never repeat and nothing has a word for a name.
    generic: bool,
    next: Counters,
}

impl<'a> Names<'a> {
    pub fn new(
        cx: &'a IrContext,
        body: &'a Body,
        generic: bool,
        outer: Option<&'a Names<'a>>,
        start: Counters,
    ) -> Self {
        let mut names = Self {
            values: vec![Name::Number(0); body.value_count()],
            words: Vec::new(),
            labels: vec![0; body.blocks.len()],
            nested_starts: vec![start; body.nested.len()],
            taken: AHashMap::new(),
            outer,
            cx,
            body,
            generic,
            next: start,
        };
        names.region(&body.region);
        names
    }

    /// Names a region's own values, then those of the regions in it, last first.
    fn region(&mut self, region: &[BlockId]) {
        let (cx, body, start, first_word) = (self.cx, self.body, self.next, self.words.len());
        for (label, &block) in (0..).zip(region) {
            self.labels[block.index()] = label;
            for argument in body.block(block).arguments.iter() {
                self.values[argument.index()] = match label {
                    0 => Name::Argument(post_increment(&mut self.next.argument)),
                    _ => Name::Number(post_increment(&mut self.next.value)),
                };
            }
            for operation in &body.block(block).operations {
                self.results(Op::new(cx, body, operation));
            }
        }
        let own_words = first_word..self.words.len();
        for operation in region
            .iter()
            .flat_map(|&block| &body.block(block).operations)
            .rev()
        {
            for inner in body.regions[operation.regions.range()].iter().rev() {
                with_stack(|| self.region(inner));
            }
            if let Some(index) = operation.nested {
                self.nested_starts[index as usize] = self.next;
                if self.generic {
                    self.next = with_stack(|| {
                        Names::new(cx, &body.nested[index as usize], true, None, self.next).next
                    });
                }
            }
        }
        for word in &self.words[own_words] {
            if let Some(in_scope) = self.taken.get_mut(word) {
                *in_scope = false;
            }
        }
        if !self.generic {
            self.next = start;
        }
    }

    fn results(&mut self, op: Op<'_>) {
        if op.results.is_empty() {
            return;
        }
        match CustomPrinter::of(op).and_then(|custom| custom.name_result) {
            Some(suggest) if !self.generic => {
                for (index, result) in op.results.iter().enumerate() {
                    self.give_word(result, suggest(op, index));
                }
            }
            _ => {
                let number = post_increment(&mut self.next.value);
                let is_alone = op.results.len() == 1;
                for (index, result) in (0..).zip(op.results.iter()) {
                    self.values[result.index()] = if is_alone {
                        Name::Number(number)
                    } else {
                        Name::Member(number, index)
                    };
                }
            }
        }
    }

    fn give_word(&mut self, value: Value, mut word: String) {
        let stem = word.len();
        while self.taken.get(&word) == Some(&true) || self.is_taken_outside(&word) {
            word = format!(
                "{}_{}",
                &word[..stem],
                post_increment(&mut self.next.conflict)
            );
        }
        self.values[value.index()] = Name::Word(self.words.len() as u32);
        self.taken.insert(word.clone(), true);
        self.words.push(word);
    }

    /// MLIR lets no name hide another, not even from outside the function.
    fn is_taken_outside(&self, word: &str) -> bool {
        std::iter::successors(self.outer, |names| names.outer)
            .any(|outer| outer.taken.contains_key(word))
    }
}

fn post_increment(counter: &mut u32) -> u32 {
    std::mem::replace(counter, *counter + 1)
}
