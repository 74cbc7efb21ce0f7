//! A document as a tree of bounded size, with merge keys applied and duplicate keys refused.

use super::path::canonical;
use crate::text;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use std::cell::Cell;
use std::collections::BTreeSet;
use std::fmt;

/// Roughly the bytes that a tree may take once its aliases are expanded.
const BUDGET: usize = 128 << 20;
/// The parser's time grows with the square of the depth of `[` and `{`.
const MAX_BRACKETS: usize = 200;
const TOO_MANY_ALIASES: &str = "the file is too large with its aliases expanded";

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Node {
    Null,
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(String),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

impl Node {
    /// The error is a line and a message.
    pub(super) fn parse(text: &str) -> Result<Self, (Option<usize>, String)> {
        refuse_deep_brackets(text)?;
        let budget = Cell::new(BUDGET);
        Builder(&budget).deserialize(serde_yaml::Deserializer::from_str(text)).map_err(|error| {
            let line = error.location().map(|location| location.line());
            let hint = hint(text, line.unwrap_or(usize::MAX));
            let message = format!("{error}{hint}");
            (line, message.replace("repetition limit exceeded", TOO_MANY_ALIASES))
        })
    }

    /// A scalar as text.
    pub(super) fn scalar(&self) -> Option<String> {
        match self {
            Self::Bool(value) => Some(value.to_string()),
            Self::Integer(value) => Some(value.to_string()),
            Self::Float(value) => Some(format!("{value:?}")),
            Self::Text(value) => Some(value.clone()),
            Self::Null | Self::List(_) | Self::Map(_) => None,
        }
    }

    pub(super) fn describe(&self) -> String {
        match (self, self.scalar()) {
            (_, Some(scalar)) => format!("`{}`", text::excerpt(&scalar)),
            (Self::List(_), _) => "a list".into(),
            (Self::Map(_), _) => "a map".into(),
            _ => "nothing".into(),
        }
    }

    /// A copy of a map with `key` moved to the front, if it is there but further back.
    pub(super) fn with_key_first(&self, key: &str) -> Option<Self> {
        let Self::Map(entries) = self else { return None };
        let at = entries.iter().position(|(name, _)| name.key() == key).filter(|&at| at > 0)?;
        let mut entries = entries.clone();
        entries[..=at].rotate_right(1);
        Some(Self::Map(entries))
    }

    pub(super) fn key(&self) -> String {
        canonical(&self.scalar().unwrap_or_default())
    }
}

/// Names what cannot be seen in an editor, for a syntax error at `line`.
fn hint(text: &str, line: usize) -> String {
    let culprit = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
    if culprit[..culprit.len() - culprit.trim_start().len()].contains('\t') {
        return "; indent with spaces, not tabs".into();
    }
    // The parser stumbles only at the next key, which may be some lines on.
    let is_pasted = |line: &str| line.starts_with('\u{A0}') || line.contains(":\u{A0}");
    let pasted = text.lines().take(line).position(|line| is_pasted(line.trim_start_matches(' ')));
    pasted.map_or(String::new(), |index| {
        format!("; line {} has a no-break space, where YAML needs a plain one", index + 1)
    })
}

fn refuse_deep_brackets(text: &str) -> Result<(), (Option<usize>, String)> {
    let mut depth = 0usize;
    for (index, line) in text.lines().enumerate() {
        for byte in line.bytes() {
            match byte {
                b'[' | b'{' => depth += 1,
                b']' | b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            if depth > MAX_BRACKETS {
                return Err((Some(index + 1), format!("over {MAX_BRACKETS} brackets are open")));
            }
        }
    }
    Ok(())
}

#[derive(Clone, Copy)]
struct Builder<'a>(&'a Cell<usize>);

impl Builder<'_> {
    fn spend<E: de::Error>(self, bytes: usize) -> Result<(), E> {
        let left = self.0.get().checked_sub(bytes);
        self.0.set(left.ok_or_else(|| E::custom(TOO_MANY_ALIASES))?);
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for Builder<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        self.spend(size_of::<Node>())?;
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Builder<'_> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value without a `!` tag")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_none<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Node, E> {
        Ok(Node::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Node, E> {
        Ok(Node::Integer(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Node, E> {
        Ok(Node::Integer(value.into()))
    }

    fn visit_i128<E>(self, value: i128) -> Result<Node, E> {
        Ok(Node::Integer(value))
    }

    fn visit_u128<E>(self, value: u128) -> Result<Node, E> {
        Ok(value.try_into().map_or_else(|_| Node::Text(value.to_string()), Node::Integer))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Node, E> {
        Ok(Node::Float(value))
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<Node, E> {
        self.spend(value.len())?;
        Ok(Node::Text(value.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = access.next_element_seed(self)? {
            items.push(item);
        }
        Ok(Node::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let (mut entries, mut merged, mut seen) = (Vec::new(), Vec::new(), BTreeSet::new());
        while let Some(key) = access.next_key_seed(FreshKey(&mut seen))? {
            match (key.as_str(), access.next_value_seed(self)?) {
                ("<<", Node::List(maps)) => merged.extend(maps),
                ("<<", map) => merged.push(map),
                (_, value) => {
                    self.spend(size_of::<Node>() + key.len())?;
                    entries.push((Node::Text(key), value));
                }
            }
        }
        for map in merged {
            let Node::Map(defaults) = map else {
                return Err(de::Error::custom("`<<` takes a map, or a list of maps"));
            };
            entries.extend(defaults.into_iter().filter(|(key, _)| seen.insert(key.key())));
        }
        Ok(Node::Map(entries))
    }
}

/// Fails within the key, so that the error has the line of the second one.
struct FreshKey<'a>(&'a mut BTreeSet<String>);

impl<'de> DeserializeSeed<'de> for FreshKey<'_> {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<String, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl Visitor<'_> for FreshKey<'_> {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<String, E> {
        match self.0.insert(canonical(key)) {
            true => Ok(key.into()),
            false => Err(E::custom(format!("the key `{}` is given twice", text::excerpt(key)))),
        }
    }
}
