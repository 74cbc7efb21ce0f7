//! Text for and from people.

use std::fmt::Write;

/// Says that `given` is unknown, and which of `known` is nearest.
pub fn unknown<'a>(what: &str, given: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_LISTED: usize = 24;
    let known: Vec<&str> = known.into_iter().collect();
    let lower = given.to_lowercase();
    let likeness = |name: &str| {
        strsim::jaro_winkler(&lower, name).max(strsim::normalized_damerau_levenshtein(&lower, name))
    };
    let nearest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let given = excerpt(given);
    match nearest {
        None => format!("unknown {what} `{given}`; none is allowed here"),
        Some(name) if likeness(name) < 0.4 && known.len() > MOST_LISTED => {
            format!("unknown {what} `{given}`, and none of the {} is like it", known.len())
        }
        Some(name) if likeness(name) >= 0.75 || known.len() > MOST_LISTED => {
            format!("unknown {what} `{given}`; did you mean `{name}`?")
        }
        Some(name) => format!(
            "unknown {what} `{given}`; the nearest is `{name}`, and the choices are {}",
            known.join(", ")
        ),
    }
}

/// The one of `all` that has the name `given`, in any letter case.
pub(crate) fn choose<T: Copy>(
    what: &str,
    given: &str,
    all: &[T],
    name: fn(T) -> &'static str,
) -> Result<T, String> {
    let found = all.iter().copied().find(|&one| name(one).eq_ignore_ascii_case(given.trim()));
    found.ok_or_else(|| unknown(what, given, all.iter().copied().map(name)))
}

/// Spells out the characters that would steer a terminal, line ends included.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        let reorders = matches!(character, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
        if character.is_control() || reorders {
            safe.extend(character.escape_default());
        } else {
            safe.push(character);
        }
    }
    safe
}

/// Enough of a user's text to recognise it in a message.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => printable(&text[..end]) + "…",
        None => printable(text),
    }
}

/// "1 frame", "2 frames", "2 batches".
pub fn count(number: u64, noun: &str) -> String {
    let ending = match number {
        1 => "",
        _ if noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{number} {noun}{ending}")
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().fold(String::new(), |mut text, byte| {
        let _ = write!(text, "{byte:02x}");
        text
    })
}

/// Reads hex digits in pairs. Spaces, `:`, `_` and a leading `0x` are passed over.
pub fn parse_hex(text: &str) -> Result<Vec<u8>, String> {
    let trimmed = text.trim();
    let digits: Option<Vec<u8>> = (trimmed.strip_prefix("0x").unwrap_or(trimmed).chars())
        .filter(|&character| !character.is_whitespace() && character != ':' && character != '_')
        .map(|character| character.to_digit(16).map(|digit| digit as u8))
        .collect();
    match digits {
        Some(digits) if digits.len() % 2 == 0 => {
            Ok(digits.chunks(2).map(|pair| pair[0] << 4 | pair[1]).collect())
        }
        _ => Err(format!("`{}` is not whole bytes in hex, like \"01 ff 00\"", excerpt(text))),
    }
}

/// Quotes text so that a POSIX shell takes it as one word, whatever is in it.
pub fn shell_word(text: &str) -> String {
    let is_plain =
        |character: char| character.is_ascii_alphanumeric() || "-_./".contains(character);
    match !text.is_empty() && text.chars().all(is_plain) {
        true => text.into(),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}
