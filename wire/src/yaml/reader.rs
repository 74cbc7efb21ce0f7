//! Reads typed values from a tree, forgiving in spelling and exact about where it failed.

use super::Path;
use super::node::Node;
use super::path::{Step, canonical};
use crate::{text, units};
use serde::de::value::StrDeserializer;
use serde::de::{
    self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor,
};
use std::fmt;

type Names = &'static [&'static str];

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub(super) struct Problem {
    pub(super) path: Path,
    pub(super) message: String,
}

impl Problem {
    fn within(mut self, step: Step) -> Self {
        self.path.0.insert(0, step);
        self
    }

    fn under(self, key: &Node) -> Self {
        self.within(Step::Key(key.scalar().unwrap_or_default()))
    }
}

impl de::Error for Problem {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self { path: Path::root(), message: message.to_string() }
    }

    fn unknown_field(key: &str, known: Names) -> Self {
        Self::custom(text::unknown("key", key, known.iter().copied()))
    }

    fn unknown_variant(choice: &str, known: Names) -> Self {
        Self::custom(text::unknown("choice", choice, known.iter().copied()))
    }

    fn missing_field(key: &'static str) -> Self {
        Self::custom(format!("the key `{key}` is missing"))
    }

    fn invalid_value(given: de::Unexpected<'_>, expected: &dyn de::Expected) -> Self {
        match given {
            de::Unexpected::Unsigned(0) => Self::custom("this must be at least 1"),
            _ => Self::custom(format!("expected {expected}, found {given}")),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Reader<'a>(pub(super) &'a Node);

impl Reader<'_> {
    fn expected(self, what: impl fmt::Display) -> Problem {
        de::Error::custom(format!("expected {what}, found {}", self.0.describe()))
    }

    fn integer<T: TryFrom<i128> + fmt::Display>(self, least: T, most: T) -> Result<T, Problem> {
        let integer = match self.0 {
            Node::Integer(value) => Some(*value),
            Node::Float(value) => units::whole(*value),
            Node::Text(text) => units::parse_integer(text),
            _ => None,
        };
        integer
            .and_then(|integer| integer.try_into().ok())
            .ok_or_else(|| self.expected(format_args!("a whole number from {least} to {most}")))
    }

    /// Reads a key or a choice, as `known` spells it.
    fn name<'de, S: DeserializeSeed<'de>>(
        self,
        seed: S,
        known: Names,
    ) -> Result<S::Value, Problem> {
        let wanted = self.0.key();
        match known.iter().find(|name| canonical(name) == wanted) {
            Some(name) => seed.deserialize(StrDeserializer::new(name)),
            None => seed.deserialize(self),
        }
    }
}

macro_rules! integers {
    ($($method:ident $visit:ident $integer:ty),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
            visitor.$visit(self.integer(<$integer>::MIN, <$integer>::MAX)?)
        }
    )*};
}

impl<'de> Deserializer<'de> for Reader<'_> {
    type Error = Problem;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        match self.0 {
            Node::Null => visitor.visit_unit(),
            Node::Bool(value) => visitor.visit_bool(*value),
            Node::Integer(value) => match (u64::try_from(*value), i64::try_from(*value)) {
                (Ok(value), _) => visitor.visit_u64(value),
                (_, Ok(value)) => visitor.visit_i64(value),
                _ => visitor.visit_i128(*value),
            },
            Node::Float(value) => visitor.visit_f64(*value),
            Node::Text(value) => visitor.visit_str(value),
            Node::List(_) => self.deserialize_seq(visitor),
            Node::Map(_) => self.deserialize_map(visitor),
        }
    }

    integers!(
        deserialize_u8 visit_u8 u8, deserialize_u16 visit_u16 u16, deserialize_u32 visit_u32 u32,
        deserialize_u64 visit_u64 u64, deserialize_i32 visit_i32 i32, deserialize_i64 visit_i64 i64,
        deserialize_i128 visit_i128 i128, deserialize_i8 visit_i8 i8, deserialize_i16 visit_i16 i16
    );

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        match self.0.key().as_str() {
            "true" | "yes" | "on" | "1" => visitor.visit_bool(true),
            "false" | "no" | "off" | "0" => visitor.visit_bool(false),
            _ => Err(self.expected("`true` or `false`")),
        }
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        let number = self.0.scalar().and_then(|text| units::parse_float(&text));
        visitor.visit_f64(number.ok_or_else(|| self.expected("a number"))?)
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        self.deserialize_f64(visitor)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        visitor.visit_string(self.0.scalar().ok_or_else(|| self.expected("a single value"))?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        self.deserialize_str(visitor)
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        if *self.0 == Node::Null { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Problem> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        match self.0 {
            Node::Null => visitor.visit_seq(Items([].iter().enumerate())),
            Node::List(items) => visitor.visit_seq(Items(items.iter().enumerate())),
            _ => Err(self.expected("a list, like `[a, b]`")),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Problem> {
        self.deserialize_struct("", &[], visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        known: Names,
        visitor: V,
    ) -> Result<V::Value, Problem> {
        match self.0 {
            Node::Null => visitor.visit_map(Entries { rest: &[], known }),
            Node::Map(entries) => visitor.visit_map(Entries { rest: entries, known }),
            _ => Err(self.expected("`key: value` pairs")),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        known: Names,
        visitor: V,
    ) -> Result<V::Value, Problem> {
        let choices = known.join(", ");
        match self.0 {
            Node::Map(entries) => match entries.as_slice() {
                [(name, value)] => visitor
                    .visit_enum(Choice { name, value, known })
                    .map_err(|problem| problem.under(name)),
                _ => Err(de::Error::custom(format!(
                    "expected just one key, with its settings indented below it: one of {choices}"
                ))),
            },
            Node::Null | Node::List(_) => Err(self.expected(format_args!("one of {choices}"))),
            name => visitor.visit_enum(Choice { name, value: &Node::Null, known }),
        }
    }

    serde::forward_to_deserialize_any! {
        u128 char bytes byte_buf unit unit_struct tuple tuple_struct ignored_any
    }
}

struct Items<'a>(std::iter::Enumerate<std::slice::Iter<'a, Node>>);

impl<'de> SeqAccess<'de> for Items<'_> {
    type Error = Problem;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Problem> {
        let Some((index, item)) = self.0.next() else { return Ok(None) };
        seed.deserialize(Reader(item))
            .map(Some)
            .map_err(|problem| problem.within(Step::Index(index)))
    }
}

struct Entries<'a> {
    rest: &'a [(Node, Node)],
    known: Names,
}

impl<'de> MapAccess<'de> for Entries<'_> {
    type Error = Problem;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Problem> {
        let Some((key, _)) = self.rest.first() else { return Ok(None) };
        Reader(key).name(seed, self.known).map(Some).map_err(|problem| problem.under(key))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Problem> {
        let (key, value) = self.rest.split_off_first().expect("serde asks for the key first");
        seed.deserialize(Reader(value)).map_err(|problem| problem.under(key))
    }
}

struct Choice<'a> {
    name: &'a Node,
    value: &'a Node,
    known: Names,
}

impl<'de, 'a> EnumAccess<'de> for Choice<'a> {
    type Error = Problem;
    type Variant = Reader<'a>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Reader<'a>), Problem> {
        Ok((Reader(self.name).name(seed, self.known)?, Reader(self.value)))
    }
}

impl<'de> VariantAccess<'de> for Reader<'_> {
    type Error = Problem;

    fn unit_variant(self) -> Result<(), Problem> {
        if *self.0 == Node::Null { Ok(()) } else { Err(self.expected("no settings")) }
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Problem> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Problem> {
        self.deserialize_seq(visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        known: Names,
        visitor: V,
    ) -> Result<V::Value, Problem> {
        self.deserialize_struct("", known, visitor)
    }
}
