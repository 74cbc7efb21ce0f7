//! Pieces of JSON Schema, for the types that read themselves from text.
//!
//! Patterns keep to what the regular expressions of JavaScript, Python and Rust all take.

use schemars::{Schema, json_schema};

/// What [`crate::units::parse_integer`] reads, but for the sign.
pub const WHOLE: &str = r"(?:0[xX][0-9a-fA-F_]+|0[oO][0-7_]+|0[bB][01_]+|[0-9][0-9_]*(?:\.0*|(?:\.[0-9]+)?[eE]\+?[0-9]+)?)";

/// A finite number without a sign.
pub const NUMBER: &str =
    r"(?:0[xX][0-9a-fA-F_]+|(?:[0-9][0-9_]*\.?[0-9_]*|\.[0-9_]+)(?:[eE][-+]?[0-9]+)?)";

/// The shape of an IPv4 or IPv6 address.
pub const ADDRESS: &str = r"(?:[0-9]{1,3}(?:\.[0-9]{1,3}){3}|[0-9a-fA-F]*:[0-9a-fA-F:.]+)";

/// Matches one of `words`, in any letter case and with `-` or `_`.
pub fn any_spelling<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let letter = |letter: char| match letter {
        '-' | '_' => "[-_]".into(),
        '.' => r"\.".into(),
        'a'..='z' => format!("[{letter}{}]", letter.to_ascii_uppercase()),
        _ => letter.to_string(),
    };
    let words: Vec<String> =
        words.into_iter().map(|word| word.chars().map(letter).collect()).collect();
    format!("(?:{})", words.join("|"))
}

/// Text that is all `pattern`.
pub fn text(pattern: &str) -> Schema {
    json_schema!({"type": "string", "pattern": format!(r"^\s*(?:{pattern})\s*$")})
}

/// Text that is all `pattern`, or a bare number from `least` to `most`.
pub fn text_or_number(pattern: &str, least: u64, most: u64) -> Schema {
    let mut schema = text(pattern);
    schema.insert("type".into(), ["string", "number"].into());
    schema.insert("minimum".into(), least.into());
    schema.insert("maximum".into(), most.into());
    schema
}

/// Matches a [`crate::units::Span`].
pub fn span() -> String {
    format!("{}|0", quantity(&crate::units::TIME_UNITS))
}

/// Matches a number with one of `units`.
pub(crate) fn quantity(units: &[(&str, f64)]) -> String {
    let units = any_spelling(units.iter().map(|(name, _)| *name)).replace("[uU]", "[uUµμ]");
    format!(r"\+?{NUMBER}\s*{units}")
}

/// Implements `JsonSchema` for a type: its schema, and a line that an editor shows.
#[doc(hidden)]
#[macro_export]
macro_rules! json_schema_of {
    ($type:ident, $description:expr, |$generator:pat_param| $schema:expr) => {
        impl schemars::JsonSchema for $type {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($type).into()
            }

            fn schema_id() -> std::borrow::Cow<'static, str> {
                concat!(module_path!(), "::", stringify!($type)).into()
            }

            fn json_schema($generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                let mut schema: schemars::Schema = $schema;
                schema.insert("description".into(), $description.into());
                schema
            }
        }
    };
    ($type:ident, $description:expr, $schema:expr) => {
        $crate::json_schema_of!($type, $description, |_| $schema);
    };
}
