//! Values that may be written in more than one shape.

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, DeserializeSeed, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use sinckit_wire::{text, units};
use std::fmt;
use std::marker::PhantomData;

/// A single value, whose meaning depends on the field that it is for.
#[derive(Clone, Debug)]
pub(crate) struct Scalar {
    pub text: String,
    /// YAML read it as a number, so its spelling is lost.
    pub was_number: bool,
}

impl Scalar {
    pub fn is(&self, word: &str) -> bool {
        self.text.trim().eq_ignore_ascii_case(word)
    }

    pub fn integer(&self) -> Option<i128> {
        units::parse_integer(&self.text)
    }

    pub fn hex(&self) -> Result<Vec<u8>, String> {
        match self.was_number {
            true => Err("put hex bytes in quotes, or YAML takes them for a number".into()),
            false => text::parse_hex(&self.text),
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", text::excerpt(&self.text))
    }
}

impl<'de> Deserialize<'de> for Scalar {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Form::<de::IgnoredAny, de::IgnoredAny>::deserialize(deserializer)? {
            Form::One(scalar) => Ok(scalar),
            _ => Err(de::Error::custom("expected a single value")),
        }
    }
}

/// A single value, a list of `L`, or the keys of `M`.
#[derive(Clone, Debug)]
pub(crate) enum Form<L, M> {
    One(Scalar),
    List(Vec<L>),
    Map(M),
}

impl<'de, L: Deserialize<'de>, M: Deserialize<'de>> Deserialize<'de> for Form<L, M> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(FormVisitor(PhantomData))
    }
}

struct FormVisitor<L, M>(PhantomData<(L, M)>);

macro_rules! scalars {
    ($($visit:ident $type:ty),*) => {$(
        fn $visit<E>(self, value: $type) -> Result<Self::Value, E> {
            Ok(Form::One(Scalar { text: format!("{value:?}"), was_number: true }))
        }
    )*};
}

impl<'de, L: Deserialize<'de>, M: Deserialize<'de>> Visitor<'de> for FormVisitor<L, M> {
    type Value = Form<L, M>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    scalars!(visit_bool bool, visit_u64 u64, visit_i64 i64, visit_i128 i128, visit_f64 f64);

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Form::One(Scalar { text: text.into(), was_number: false }))
    }

    fn visit_unit<E: de::Error>(self) -> Result<Self::Value, E> {
        Err(E::custom("expected a value, found nothing"))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Self::Value, A::Error> {
        let items: Result<_, _> =
            std::iter::from_fn(|| access.next_element().transpose()).collect();
        items.map(Form::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, access: A) -> Result<Self::Value, A::Error> {
        M::deserialize(MapAccessDeserializer::new(AnySpelling(access))).map(Form::Map)
    }
}

/// Takes keys in any letter case and with `-` for `_`, as the rest of the file does.
struct AnySpelling<T>(T);

impl<'de, A: MapAccess<'de>> MapAccess<'de> for AnySpelling<A> {
    type Error = A::Error;

    fn next_key_seed<S>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error>
    where
        S: DeserializeSeed<'de>,
    {
        self.0.next_key_seed(AnySpelling(seed))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.0.next_value_seed(seed)
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for AnySpelling<S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S::Value, D::Error> {
        let key = String::deserialize(deserializer)?.trim().to_lowercase().replace('-', "_");
        self.0.deserialize(key.into_deserializer())
    }
}

/// One whole number, or a list of them.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Form<u64, de::IgnoredAny>")]
pub(crate) struct Numbers(pub Vec<u64>);

impl TryFrom<Form<u64, de::IgnoredAny>> for Numbers {
    type Error = String;

    fn try_from(form: Form<u64, de::IgnoredAny>) -> Result<Self, String> {
        match form {
            Form::One(scalar) => Ok(Self(vec![natural(&scalar)?])),
            Form::List(numbers) if !numbers.is_empty() => Ok(Self(numbers)),
            _ => Err("expected a whole number, or a list of some".into()),
        }
    }
}

pub(crate) fn natural(scalar: &Scalar) -> Result<u64, String> {
    let number = scalar.integer().and_then(|integer| integer.try_into().ok());
    number.ok_or_else(|| format!("expected a whole number from 0 to {}, found {scalar}", u64::MAX))
}
