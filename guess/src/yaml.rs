//! A guess as a profile with comments, which no YAML library writes.

use crate::{Guess, Key};
use serde_yaml::Value;
use sinckit_wire::text;

const OPERATIONS: &str = "sinc.operations.";
const COMMENT_COLUMN: usize = 34;
const MOST_LISTED: usize = 8;
const IN_HEX: [&str; 3] = ["sinc.ether_type", "sinc.roce_opcode", "sinc.geneve_class"];

const LEGEND: &str = "\
#   observed   the captures rule out every other value
#   ambiguous  other values fit too: set the right one in a --profile and guess again
#   default    nothing in the captures bears on it
#   given      the --profile sets it
# A fault that the device makes every time looks like its dialect, so read this before you use it.
";

pub(crate) fn write(guess: &Guess) -> String {
    let mut yaml = format!(
        "# Guessed from {}, with {}.\n{LEGEND}",
        text::count(guess.frames, "frame"),
        text::count(guess.results, "result")
    );
    for warning in &guess.warnings {
        yaml += &format!("# Warning: {warning}\n");
    }
    let mut open: Vec<&str> = Vec::new();
    for key in &guess.keys {
        let mut maps: Vec<&str> = key.path.split('.').collect();
        let name = maps.pop().unwrap_or_default();
        let shared = maps.iter().zip(&open).take_while(|(map, open)| map == open).count();
        for (depth, map) in maps.iter().enumerate().skip(shared) {
            yaml += &format!("{}{map}:\n", "  ".repeat(depth));
        }
        let line = "  ".repeat(maps.len()) + &entry(name, key);
        yaml += &format!("{line:COMMENT_COLUMN$} # {}\n", comment(key));
        open = maps;
    }
    yaml
}

fn entry(name: &str, key: &Key) -> String {
    if let Some(code) = key.path.strip_prefix(OPERATIONS).and_then(|code| code.parse().ok()) {
        return match key.value {
            Value::Null => format!("# {}: ?", spell_code(code)),
            _ => format!("{}: {}", spell_code(code), flow(&key.value)),
        };
    }
    match key.value.as_u64() {
        Some(number) => format!("{name}: {}", spell_number(&key.path, number)),
        None => format!("{name}: {}", flow(&key.value)),
    }
}

fn comment(key: &Key) -> String {
    let mut candidates = key.candidates.clone();
    if candidates.len() > MOST_LISTED {
        let more = format!("{} more", candidates.len() + 1 - MOST_LISTED);
        candidates.splice(MOST_LISTED - 1.., [more]);
    }
    let parts = [either(&candidates), key.why.clone()].into_iter().filter(|part| !part.is_empty());
    match parts.collect::<Vec<_>>().join("; ") {
        said if said.is_empty() => key.mark.to_string(),
        said => format!("{}: {said}", key.mark),
    }
}

/// "a", "a or b", "a, b or c".
fn either(choices: &[String]) -> String {
    match choices {
        [most @ .., last] if !most.is_empty() => format!("{} or {last}", most.join(", ")),
        _ => choices.concat(),
    }
}

/// A code of two bytes is in hex, where they can be told apart.
pub(crate) fn spell_code(code: u16) -> String {
    if code > 0xFF { format!("{code:#06x}") } else { code.to_string() }
}

pub(crate) fn spell_number(path: &str, number: u64) -> String {
    if IN_HEX.contains(&path) { format!("{number:#x}") } else { number.to_string() }
}

/// A value on one line.
pub(crate) fn flow(value: &Value) -> String {
    match value {
        Value::Null => "null".into(),
        Value::Bool(value) => value.to_string(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => scalar(text),
        Value::Sequence(items) => {
            format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", "))
        }
        Value::Mapping(map) => {
            let entries = map.iter().map(|(key, value)| format!("{}: {}", flow(key), flow(value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
        Value::Tagged(tagged) => flow(&tagged.value),
    }
}

fn scalar(text: &str) -> String {
    let is_simple =
        |character: char| character.is_ascii_alphanumeric() || "._-".contains(character);
    if text.chars().all(is_simple) && serde_yaml::to_string(text).is_ok_and(|it| it.trim() == text)
    {
        return text.into();
    }
    let escape = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        _ if character == ' ' || character.is_ascii_graphic() || character.is_alphanumeric() => {
            character.into()
        }
        _ => format!("\\U{:08x}", u32::from(character)),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
