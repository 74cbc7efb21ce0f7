//! Cuts a filter into words, strings and signs.

use super::Mistake;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq)]
pub struct Token<'a> {
    pub kind: Kind,
    /// As typed, but a sign that has a word for it is spelt as the sign.
    pub text: &'a str,
    pub place: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Word,
    Quoted(String),
    Sign,
    End,
}

/// Each before those that it starts with.
const SIGNS: [&str; 18] = [
    "===", "!==", "==", "!=", "<=", ">=", "&&", "||", "..", "<", ">", "!", "&", "(", ")", "{", "}",
    ",",
];

const WORDS_FOR_SIGNS: [(&str, &str); 15] = [
    ("and", "&&"),
    ("or", "||"),
    ("not", "!"),
    ("eq", "=="),
    ("any_eq", "=="),
    ("all_eq", "==="),
    ("ne", "!="),
    ("all_ne", "!="),
    ("any_ne", "!=="),
    ("lt", "<"),
    ("le", "<="),
    ("gt", ">"),
    ("ge", ">="),
    ("in", "in"),
    ("contains", "contains"),
];

/// The last token is the end.
pub fn split(filter: &str) -> Result<Vec<Token<'_>>, Mistake> {
    let (mut tokens, mut at) = (Vec::new(), 0);
    loop {
        let rest = filter[at..].trim_start();
        at = filter.len() - rest.len();
        let Some(first) = rest.chars().next() else {
            tokens.push(Token { kind: Kind::End, text: "", place: at..at });
            return Ok(tokens);
        };
        let (kind, text, length) = if let Some(sign) = SIGNS.iter().find(|s| rest.starts_with(*s)) {
            (Kind::Sign, *sign, sign.len())
        } else if first == '"' {
            let unclosed = || Mistake::new(at..filter.len(), "this string has no closing `\"`");
            let (string, length) = quoted(rest).ok_or_else(unclosed)?;
            (Kind::Quoted(string), &rest[..length], length)
        } else if is_in_word(first) {
            let word = word(rest);
            match WORDS_FOR_SIGNS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)) {
                Some(&(_, sign)) => (Kind::Sign, sign, word.len()),
                None => (Kind::Word, word, word.len()),
            }
        } else {
            return Err(Mistake::new(at..at + first.len_utf8(), stray(first)));
        };
        tokens.push(Token { kind, text, place: at..at + length });
        at += length;
    }
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_.:/+-".contains(character)
}

fn word(text: &str) -> &str {
    let ends =
        |&(at, character): &(usize, char)| !is_in_word(character) || text[at..].starts_with("..");
    text.char_indices().find(ends).map_or(text, |(at, _)| &text[..at])
}

/// The string at the start of `text`, and its length as typed.
fn quoted(text: &str) -> Option<(String, usize)> {
    let mut string = String::new();
    let mut characters = text.char_indices().skip(1);
    loop {
        match characters.next()? {
            (at, '"') => return Some((string, at + 1)),
            (_, '\\') => string.push(characters.next()?.1),
            (_, character) => string.push(character),
        }
    }
}

fn stray(character: char) -> &'static str {
    match character {
        '=' => "write `==` to compare",
        '|' => "write `||` or `or`",
        '\'' => "put a string in double quotes",
        '[' => "slices are not supported",
        '#' => "layer numbers are not supported",
        '~' => "regular expressions are not supported; try `contains`",
        _ => "this character has no meaning in a filter",
    }
}
