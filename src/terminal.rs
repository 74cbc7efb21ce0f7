//! Keeps what would steer a terminal away from it.

use clap::Parser;
use sinckit_wire::text;
use std::borrow::Cow;
use std::fmt::Write;

/// JSON and YAML leave some such characters in their strings. Both read `\uXXXX` as the same one.
pub fn harmless(text: &str, is_terminal: bool) -> Cow<'_, str> {
    if !is_terminal {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        let is_plain = matches!(character, ' '..='~' | '\n' | '\t')
            || text::printable(character.encode_utf8(&mut [0; 4])).starts_with(character);
        match is_plain {
            true => safe.push(character),
            false => _ = write!(safe, "\\u{:04x}", u32::from(character)),
        }
    }
    safe.into()
}

/// clap quotes a bad argument as it is, and that may be any file name that a shell's `*` found.
pub fn parse_arguments<T: Parser>() -> Result<T, clap::Error> {
    T::try_parse().map_err(|error| {
        let shown = std::env::args_os().map(|word| text::printable(&word.to_string_lossy()));
        let again = T::try_parse_from(shown).err().filter(|again| again.kind() == error.kind());
        again.unwrap_or_else(|| clap::Error::new(error.kind()))
    })
}
