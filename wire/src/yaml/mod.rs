//! The one way in for every YAML file.
//!
//! Types derive `Deserialize` with `deny_unknown_fields`, and get the rest from here: an error
//! with the file, the line and the nearest spelling; numbers quoted, in hex or with `_`; keys and
//! choices in any letter case and with `-` or `_`; an empty section as an empty one; merge keys;
//! enums with data as a map of one key. Avoid `flatten` and `untagged`, which bypass all that:
//! for a value of several shapes, implement `Deserialize` with `deserialize_any`.
//! They also derive `JsonSchema`; a hand-written reader has its schema beside it.

mod locate;
mod node;
mod path;
mod reader;
#[doc(hidden)]
pub mod schema;

pub use path::Path;

use crate::text;
use node::Node;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use std::borrow::Cow;
use std::fmt;

/// The largest file that is read.
pub const MAX_BYTES: usize = 16 << 20;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Error {
    file: String,
    line: Option<usize>,
    path: Path,
    message: String,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text::printable(&self.file))?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        if self.path != Path::root() {
            write!(f, ": {}", self.path)?;
        }
        write!(f, ": {}", text::printable(&self.message))
    }
}

/// A parsed file, kept so that a later check can still name a line.
#[derive(Clone, Debug)]
pub struct Document {
    file: String,
    text: String,
    root: Node,
}

impl Document {
    /// `file` names the text in errors. The text is UTF-8 or UTF-16.
    pub fn parse(file: &str, bytes: &[u8]) -> Result<Self, Error> {
        let error = |(line, message): (Option<usize>, String)| Error {
            file: file.into(),
            line,
            path: Path::root(),
            message,
        };
        let text = decode(bytes).map_err(error)?;
        let root = Node::parse(&text).map_err(error)?;
        Ok(Self { file: file.into(), text, root })
    }

    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Error> {
        // A newer format's unknown keys would hide the real cause.
        let version_first = self.root.with_key_first("version");
        T::deserialize(reader::Reader(version_first.as_ref().unwrap_or(&self.root)))
            .map_err(|problem| self.error(&problem.path, problem.message))
    }

    /// An error at the line of `path`, or of as much of it as the file has.
    pub fn error(&self, path: &Path, message: impl fmt::Display) -> Error {
        Error {
            file: self.file.clone(),
            line: locate::line(&self.text, path),
            path: path.clone(),
            message: message.to_string(),
        }
    }
}

fn decode(bytes: &[u8]) -> Result<String, (Option<usize>, String)> {
    if bytes.len() > MAX_BYTES {
        return Err((None, format!("a YAML file may have at most {} MiB", MAX_BYTES >> 20)));
    }
    let text = match Utf16::of(bytes) {
        Some(utf16) => (utf16.decode(bytes))
            .ok_or((None, "this is not text; a YAML file is UTF-8 or UTF-16".to_string()))?,
        None => String::from_utf8(bytes.to_vec()).map_err(|error| {
            let before = &bytes[..error.utf8_error().valid_up_to()];
            let line = before.split(|&byte| byte == b'\n').count();
            (Some(line), "this is not UTF-8 text; if it is YAML, save it as UTF-8".to_string())
        })?,
    };
    Ok(text.trim_start_matches('\u{FEFF}').to_string())
}

/// One byte order of it. Windows saves text so, JSON too.
#[doc(hidden)]
pub struct Utf16(fn([u8; 2]) -> u16);

impl Utf16 {
    /// That of a text which starts so, with a byte-order mark or a character of ASCII.
    pub fn of(start: &[u8]) -> Option<Self> {
        match start {
            [0xFF, 0xFE, ..] | [1..=0x7F, 0, ..] => Some(Self(u16::from_le_bytes)),
            [0xFE, 0xFF, ..] | [0, 1..=0x7F, ..] => Some(Self(u16::from_be_bytes)),
            _ => None,
        }
    }

    pub fn decode(&self, bytes: &[u8]) -> Option<String> {
        let (pairs, odd) = bytes.as_chunks::<2>();
        let text = char::decode_utf16(pairs.iter().copied().map(self.0)).collect::<Result<_, _>>();
        text.ok().filter(|_| odd.is_empty())
    }
}

/// A file's `version` key. It may be left out, which means 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Version<const NEWEST: u32>;

impl<'de, const NEWEST: u32> Deserialize<'de> for Version<NEWEST> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match u32::deserialize(deserializer)? {
            0 => Err(de::Error::custom("versions start at 1")),
            version if version <= NEWEST => Ok(Self),
            version => Err(de::Error::custom(format!(
                "version {version} needs a newer sinckit; this one reads up to version {NEWEST}"
            ))),
        }
    }
}

impl<const NEWEST: u32> Serialize for Version<NEWEST> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u32(NEWEST)
    }
}

impl<const NEWEST: u32> JsonSchema for Version<NEWEST> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("Version{NEWEST}").into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let description = "Of the file's format.";
        json_schema!({"description": description, "type": "integer", "minimum": 1, "maximum": NEWEST})
    }
}
