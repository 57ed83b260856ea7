//! A parallel lexer. Keywords are constants, so one `intern` and a `match` classify a word.

#![forbid(unsafe_code)]

use std::collections::BTreeSet;

use uniquer::Context;

uniquer::symbols! {
    /// A keyword or a name.
    struct Word: global {
        FN = "fn",
        LET = "let",
        // Control flow, kept together for the range test.
        IF = "if",
        ELSE = "else",
        WHILE = "while",
        RETURN = "return",
        TRUE = "true",
        FALSE = "false",
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Token {
    Declaration(Word),
    Control(Word),
    Bool(bool),
    Name(Word),
    Punctuation(char),
}

fn classify(word: Word) -> Token {
    match word {
        Word::FN | Word::LET => Token::Declaration(word),
        Word::TRUE => Token::Bool(true),
        Word::FALSE => Token::Bool(false),
        _ if (Word::IF..=Word::RETURN).contains(&word) => Token::Control(word),
        _ => Token::Name(word),
    }
}

fn lex(source: &str) -> Result<Vec<Token>, String> {
    let mut tokens = Vec::new();
    let mut rest = source.trim_start();
    while let Some(first) = rest.chars().next() {
        let after_word = rest.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        let (token, len) = match rest.len() - after_word.len() {
            0 if "(){};=".contains(first) => (Token::Punctuation(first), 1),
            0 => return Err(format!("unexpected {first:?}")),
            len => (classify(Word::new(&rest[..len])), len),
        };
        tokens.push(token);
        rest = rest[len..].trim_start();
    }
    Ok(tokens)
}

fn main() {
    let cx = Context::new();
    let files = [
        "fn main() { let done = false; while done { step() } }",
        "fn step() { if ready() { return true } else { main() } }",
    ];
    let tokens = cx.try_parallel_map(&files, |file| lex(file)).unwrap();
    assert_eq!(tokens[0][0], Token::Declaration(Word::FN));
    assert!(tokens[0].contains(&Token::Name(Word::new("step"))));
    assert!(tokens[1].contains(&Token::Control(Word::ELSE)));
    assert!(tokens[1].contains(&Token::Bool(true)));

    // Names sort by text, so this list does not depend on which thread came first.
    let names = tokens.iter().flatten().filter_map(|token| match token {
        Token::Name(name) => Some(*name),
        _ => None,
    });
    let names = format!("{:?}", BTreeSet::from_iter(names));
    assert_eq!(names, r#"{"done", "main", "ready", "step"}"#);
    println!("names: {names}");

    // Nor does the error: it is always that of the first bad file.
    let broken = cx.try_parallel_map(&["let x", "x @ y", "#"], |file| lex(file));
    assert_eq!(broken.unwrap_err(), "unexpected '@'");
}

#[test]
fn runs() {
    main();
}
