//! Edits that leave YAML and JSON well-formed more often than not, and so get past the syntax.

use std::ops::Range;

const EXTREMES: &str = "0 1 2 -1 7 63 64 255 256 4095 65535 65536 16777215 2147483648 4294967295 \
    4294967296 9223372036854775807 -9223372036854775808 18446744073709551615 1e308 1e-308 0.5";
const ODD_VALUES: &str = r#"null true [] {} "" "é" "\u001b[2J" "\u0000" .nan .inf 0s 0% 0pps"#;

struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit.max(1)
    }

    fn word(&mut self, words: &'static str) -> &'static [u8] {
        words.split(' ').nth(self.below(words.split(' ').count())).unwrap_or_default().as_bytes()
    }

    /// The first run of `wanted` bytes from a random place on, whole.
    fn run(&mut self, text: &[u8], wanted: impl Fn(&u8) -> bool) -> Option<Range<usize>> {
        let from = self.below(text.len());
        let inside = from + text[from..].iter().position(&wanted)?;
        let before = text[..inside].iter().rev().take_while(|&byte| wanted(byte)).count();
        let after = text[inside..].iter().take_while(|&byte| wanted(byte)).count();
        Some(inside - before..inside + after)
    }
}

/// `None` leaves the turn to libFuzzer's own mutations.
pub fn text(text: &[u8], seed: u32) -> Option<Vec<u8>> {
    let mut dice = Dice(seed.into());
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
    let is_line = |byte: &u8| *byte != b'\n';
    let (place, new) = match dice.below(12) {
        0..4 => (dice.run(text, u8::is_ascii_digit)?, dice.word(EXTREMES)),
        4 => (value(text, dice.run(text, |&byte| byte == b':')?.end), dice.word(ODD_VALUES)),
        5 => (dice.run(text, is_word)?, &text[dice.run(text, is_word)?]),
        6 => (dice.run(text, is_line)?, &[][..]),
        7 => (dice.run(text, is_line)?, &text[dice.run(text, is_line)?]),
        _ => return None,
    };
    Some([&text[..place.start], new, &text[place.end..]].concat())
}

/// What follows a key's colon and space.
fn value(text: &[u8], after_colon: usize) -> Range<usize> {
    let start = text.len().min(after_colon + 1);
    start..start + text[start..].iter().take_while(|byte| !b",}\n".contains(byte)).count()
}
