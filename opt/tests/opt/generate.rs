//! Seeded generators of MLIR text, shared by the tests and the benchmark.

use fastrand::Rng;

/// The memory that every generated function reads and writes.
pub const BUFFER: &str = "memref<4xi64>";

/// Functions `@f0` to `@f<count - 1>`, each of type `(i64, i64, BUFFER) -> i64`.
///
/// They terminate and have no undefined behaviour. `size` is the number of statements in each.
pub fn module(seed: u64, count: usize, size: u32) -> String {
    let mut rng = Rng::with_seed(seed);
    (0..count)
        .map(|index| Function::generate(rng.fork(), index, size))
        .collect()
}

struct Function {
    rng: Rng,
    index: usize,
    text: String,
    depth: usize,
    /// Statements still to be written.
    budget: u32,
    names: u32,
    /// The `i64` values in scope, oldest first.
    values: Vec<String>,
}

macro_rules! line {
    ($function:ident, $($format:tt)*) => {{
        let line = format!($($format)*);
        $function.text += &"  ".repeat($function.depth);
        $function.text += &line;
        $function.text.push('\n');
    }};
}

/// Writes an operation with one result, and evaluates to that result's name.
macro_rules! define {
    ($function:ident, $($format:tt)*) => {{
        let (name, operation) = ($function.fresh(), format!($($format)*));
        line!($function, "{name} = {operation}");
        name
    }};
}

impl Function {
    fn generate(rng: Rng, index: usize, budget: u32) -> String {
        let values = vec!["%a".into(), "%b".into()];
        let mut f = Self {
            rng,
            index,
            text: String::new(),
            depth: 0,
            budget,
            names: 0,
            values,
        };
        line!(
            f,
            "func.func @f{index}(%a: i64, %b: i64, %m: {BUFFER}) -> i64 {{"
        );
        f.depth += 1;
        for constant in [0, 1, 3] {
            line!(f, "%c{constant} = arith.constant {constant} : index");
        }
        while f.budget > 0 {
            f.statement();
        }
        let result = f.mix(0);
        line!(f, "return {result} : i64");
        f.text + "}\n"
    }

    fn fresh(&mut self) -> String {
        self.names += 1;
        format!("%{}", self.names)
    }

    fn value(&mut self) -> String {
        self.values[self.rng.usize(..self.values.len())].clone()
    }

    fn one_of(&mut self, words: &'static str) -> &'static str {
        self.rng
            .choice(words.split(' ').collect::<Vec<_>>())
            .expect("there is a word")
    }

    /// A value that depends on all those from the `first` on, so that no mistake is dead code.
    fn mix(&mut self, first: usize) -> String {
        let values = self.values[first..].to_vec();
        let mixed = values
            .into_iter()
            .reduce(|a, b| define!(self, "arith.subi {b}, {a} : i64"));
        mixed.unwrap_or_else(|| self.value())
    }

    /// An index from 0 to 3 that is known only at run time.
    fn small_index(&mut self) -> String {
        let value = self.value();
        let index = define!(self, "arith.index_cast {value} : i64 to index");
        define!(self, "arith.andi {index}, %c3 : index")
    }

    fn condition(&mut self) -> String {
        let predicate = self.one_of("eq ne slt sle sgt sge ult ule ugt uge");
        let (a, b) = (self.value(), self.value());
        define!(self, "arith.cmpi {predicate}, {a}, {b} : i64")
    }

    /// Writes a block's statements, then lets `end` terminate it with the block's result.
    fn block(&mut self, arguments: &[&str], counters: &[&str], end: impl FnOnce(&mut Self, &str)) {
        let outer = self.values.len();
        self.depth += 1;
        self.values
            .extend(arguments.iter().map(|name| name.to_string()));
        for counter in counters {
            let value = define!(self, "arith.index_cast {counter} : index to i64");
            self.values.push(value);
        }
        for _ in 0..self.rng.u32(1..=2) {
            if self.budget > 0 {
                self.statement();
            }
        }
        let result = self.mix(outer);
        end(self, &result);
        self.depth -= 1;
        self.values.truncate(outer);
    }

    fn yielding_block(&mut self) {
        self.block(&[], &[], |f, result| line!(f, "scf.yield {result} : i64"));
    }

    fn statement(&mut self) {
        self.budget -= 1;
        let (a, b) = (self.value(), self.value());
        let result = match self.rng.u32(..if self.depth < 5 { 16 } else { 8 }) {
            0 | 1 => {
                let name = self.one_of("addi subi muli andi ori xori maxsi minui");
                define!(self, "arith.{name} {a}, {b} : i64")
            }
            2 => define!(self, "arith.constant {} : i64", self.rng.i64(-5000..5000)),
            3 => {
                let condition = self.condition();
                define!(self, "arith.select {condition}, {a}, {b} : i64")
            }
            4 => {
                let index = self.small_index();
                line!(self, "memref.store {a}, %m[{index}] : {BUFFER}");
                define!(self, "memref.load %m[%c1] : {BUFFER}")
            }
            5 => self.float_arithmetic(&a),
            // Only the first few are called, which bounds the running time.
            6 if self.index > 0 && self.depth == 1 => {
                let callee = self.rng.usize(..self.index.min(4));
                define!(
                    self,
                    "call @f{callee}({a}, {b}, %m) : (i64, i64, {BUFFER}) -> i64"
                )
            }
            6 | 7 => define!(self, "arith.addi {a}, {b} : i64"),
            8 | 9 => self.for_loop(&a, &b),
            10 | 11 => return self.conditional(&a),
            12 => self.while_loop(&a),
            13 => self.parallel(&a, &b),
            14 => self.execute_region(&a, &b),
            _ => self.index_switch(),
        };
        self.values.push(result);
    }

    fn float_arithmetic(&mut self, value: &str) -> String {
        let narrow = define!(self, "arith.trunci {value} : i64 to i16");
        let float = define!(self, "arith.sitofp {narrow} : i16 to f64");
        let factor = define!(self, "arith.constant {}.25 : f64", self.rng.u32(1..100));
        let name = self.one_of("addf subf mulf divf");
        let result = define!(self, "arith.{name} {float}, {factor} : f64");
        define!(self, "arith.fptosi {result} : f64 to i64")
    }

    fn for_loop(&mut self, a: &str, b: &str) -> String {
        let end = self.small_index();
        let [result, i, x, y] = [(); 4].map(|()| self.fresh());
        let sign = if self.rng.u32(..4) == 0 {
            " unsigned"
        } else {
            ""
        };
        let range = format!("{i} = %c0 to {end} step {}", self.one_of("%c1 %c1 %c3"));
        let carried = format!("iter_args({x} = {a}, {y} = {b}) -> (i64, i64)");
        line!(self, "{result}:2 = scf.for{sign} {range} {carried} {{");
        self.block(&[&x, &y], &[&i], |f, next| {
            line!(f, "scf.yield {y}, {next} : i64, i64")
        });
        line!(self, "}}");
        format!("{result}#{}", self.rng.u32(..2))
    }

    fn conditional(&mut self, value: &str) {
        let condition = self.condition();
        if self.rng.u32(..3) == 0 {
            line!(self, "scf.if {condition} {{");
            self.block(&[value], &[], |f, result| {
                line!(f, "memref.store {result}, %m[%c0] : {BUFFER}");
            });
        } else {
            let result = define!(self, "scf.if {condition} -> (i64) {{");
            self.yielding_block();
            line!(self, "}} else {{");
            self.yielding_block();
            self.values.push(result);
        }
        line!(self, "}}");
    }

    fn while_loop(&mut self, start: &str) -> String {
        let end = self.small_index();
        let [result, i, x, j, y] = [(); 5].map(|()| self.fresh());
        let signature = "(index, i64) -> (index, i64)";
        line!(
            self,
            "{result}:2 = scf.while ({i} = %c0, {x} = {start}) : {signature} {{"
        );
        self.block(&[&x], &[], |f, value| {
            let next = define!(f, "arith.addi {i}, %c1 : index");
            let more = define!(f, "arith.cmpi slt, {i}, {end} : index");
            line!(f, "scf.condition({more}) {next}, {value} : index, i64");
        });
        line!(self, "}} do {{");
        line!(self, "^bb0({j}: index, {y}: i64):");
        if self.rng.bool() {
            line!(self, "  scf.yield {j}, {y} : index, i64");
        } else {
            self.block(&[&y], &[&j], |f, value| {
                line!(f, "scf.yield {j}, {value} : index, i64")
            });
        }
        line!(self, "}}");
        format!("{result}#1")
    }

    /// The reductions do not commute, so a swap of their arguments changes the result.
    fn parallel(&mut self, a: &str, b: &str) -> String {
        let end = self.small_index();
        let [result, i, j, x, y] = [(); 5].map(|()| self.fresh());
        let (counters, range) = if self.rng.bool() {
            (vec![&*i], format!("({i}) = (%c0) to ({end}) step (%c1)"))
        } else {
            (
                vec![&*i, &*j],
                format!("({i}, {j}) = (%c0, %c1) to ({end}, %c3) step (%c1, %c1)"),
            )
        };
        line!(
            self,
            "{result}:2 = scf.parallel {range} init ({a}, {b}) -> (i64, i64) {{"
        );
        self.block(&[], &counters, |f, value| {
            line!(f, "scf.reduce({value}, {a} : i64, i64) {{");
            for end in ["}, {", "}"] {
                line!(f, "^bb0({x}: i64, {y}: i64):");
                f.block(&[&x, &y], &[], |f, sum| {
                    line!(f, "scf.reduce.return {sum} : i64")
                });
                line!(f, "{end}");
            }
        });
        line!(self, "}}");
        format!("{result}#{}", self.rng.u32(..2))
    }

    fn execute_region(&mut self, a: &str, b: &str) -> String {
        let (condition, x) = (self.condition(), self.fresh());
        let result = define!(self, "scf.execute_region -> i64 {{");
        self.block(&[], &[], |f, value| {
            if f.rng.bool() {
                line!(f, "cf.cond_br {condition}, ^one({value} : i64), ^other");
            } else {
                let cases = format!("3: ^one({b} : i64), 7: ^one({value} : i64)");
                line!(f, "cf.switch {a} : i64, [default: ^other, {cases}]");
            }
        });
        line!(self, "^one({x}: i64):");
        self.block(&[&x], &[], |f, value| line!(f, "scf.yield {value} : i64"));
        line!(self, "^other:");
        self.yielding_block();
        line!(self, "}}");
        result
    }

    fn index_switch(&mut self) -> String {
        let selector = self.small_index();
        let result = define!(self, "scf.index_switch {selector} -> i64");
        for case in [2, 0, -1].into_iter().take(self.rng.usize(..=3)) {
            line!(self, "case {case} {{");
            self.yielding_block();
            line!(self, "}}");
        }
        line!(self, "default {{");
        self.yielding_block();
        line!(self, "}}");
        result
    }
}
