//! The names of values and blocks, by MLIR's rules, so that the two tools print the same text.

use std::ops::Range;

use ahash::{AHashMap, AHashSet};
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
struct Counters {
    value: u32,
    argument: u32,
    conflict: u32,
}

/// How many numbers a body takes in the generic form, where none repeats and no name is a word.
pub struct Tally {
    total: Counters,
    nested: Vec<Tally>,
}

impl Tally {
    pub fn of(cx: &IrContext, body: &Body) -> Self {
        let nested = cx.parallel_map(&body.nested, |inner| with_stack(|| Self::of(cx, inner)));
        let names = Names::new(cx, body, Some(&nested), None, Counters::default());
        Self {
            total: names.next,
            nested,
        }
    }
}

/// Where a nested body stands. With that, it can be named on any thread.
#[derive(Clone, Copy, Default)]
struct Place {
    start: Counters,
    /// How many nested bodies were passed before this one.
    turn: usize,
}

/// The names in one body.
pub struct Names<'a> {
    pub values: Vec<Name>,
    pub words: Vec<String>,
    /// For each block, its index in its region.
    pub labels: Vec<u32>,
    places: Vec<Place>,
    /// How many nested bodies have been passed.
    turn: usize,
    in_scope: AHashSet<String>,
    /// For each word, the turns of the nested bodies that have it in scope, in order.
    seen_by: AHashMap<String, Vec<Range<usize>>>,
    /// The names around this body, and its turn there.
    outer: Option<(&'a Names<'a>, usize)>,
    cx: &'a IrContext,
    body: &'a Body,
    /// For the generic form, the tally of each nested body.
    tallies: Option<&'a [Tally]>,
    next: Counters,
}

impl<'a> Names<'a> {
    /// The names of the outermost body: for the generic form if there is a tally.
    pub fn of_root(cx: &'a IrContext, body: &'a Body, tally: Option<&'a Tally>) -> Self {
        let tallies = tally.map(|tally| &tally.nested[..]);
        Self::new(cx, body, tallies, None, Counters::default())
    }

    /// The names of the nested body at `index`.
    pub fn of_nested(&'a self, index: usize) -> Self {
        let (body, Place { start, turn }) = (&self.body.nested[index], self.places[index]);
        let tallies = self.tallies.map(|all| &all[index].nested[..]);
        Self::new(self.cx, body, tallies, Some((self, turn)), start)
    }

    fn new(
        cx: &'a IrContext,
        body: &'a Body,
        tallies: Option<&'a [Tally]>,
        outer: Option<(&'a Names<'a>, usize)>,
        start: Counters,
    ) -> Self {
        let mut names = Self {
            values: vec![Name::Number(0); body.value_count()],
            words: Vec::new(),
            labels: vec![0; body.blocks.len()],
            places: vec![Place::default(); body.nested.len()],
            turn: 0,
            in_scope: AHashSet::new(),
            seen_by: AHashMap::new(),
            outer,
            cx,
            body,
            tallies,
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
        let (own_words, first_turn) = (first_word..self.words.len(), self.turn);
        for operation in region
            .iter()
            .flat_map(|&block| &body.block(block).operations)
            .rev()
        {
            for inner in body.regions[operation.regions.range()].iter().rev() {
                with_stack(|| self.region(inner));
            }
            if let Some(index) = operation.nested {
                self.pass_nested(index as usize);
            }
        }
        for word in &self.words[own_words] {
            if let Some(word) = self.in_scope.take(word)
                && first_turn < self.turn
            {
                self.seen_by
                    .entry(word)
                    .or_default()
                    .push(first_turn..self.turn);
            }
        }
        if self.tallies.is_none() {
            self.next = start;
        }
    }

    fn pass_nested(&mut self, index: usize) {
        self.places[index] = Place {
            start: self.next,
            turn: self.turn,
        };
        self.turn += 1;
        if let Some(tallies) = self.tallies {
            self.next.value += tallies[index].total.value;
            self.next.argument += tallies[index].total.argument;
        }
    }

    fn results(&mut self, op: Op<'_>) {
        if op.results.is_empty() {
            return;
        }
        match CustomPrinter::of(op).and_then(|custom| custom.name_result) {
            Some(suggest) if self.tallies.is_none() => {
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
        while self.in_scope.contains(&word) || self.is_in_scope_outside(&word) {
            word = format!(
                "{}_{}",
                &word[..stem],
                post_increment(&mut self.next.conflict)
            );
        }
        self.values[value.index()] = Name::Word(self.words.len() as u32);
        self.in_scope.insert(word.clone());
        self.words.push(word);
    }

    /// MLIR lets no name hide another, not even from outside the function.
    fn is_in_scope_outside(&self, word: &str) -> bool {
        std::iter::successors(self.outer, |(names, _)| names.outer).any(|(outer, turn)| {
            let spans = outer.seen_by.get(word).map_or_default(Vec::as_slice);
            let next = spans.partition_point(|span| span.end <= turn);
            spans.get(next).is_some_and(|span| span.contains(&turn))
        })
    }
}

fn post_increment(counter: &mut u32) -> u32 {
    std::mem::replace(counter, *counter + 1)
}
