//! Data as Lua source. Text can only become a string literal, never code.

use std::fmt::Write;

#[derive(Clone, Debug)]
pub(super) enum Value {
    Nil,
    Boolean(bool),
    Number(f64),
    Text(Vec<u8>),
    List(Vec<Value>),
    /// A key whose value is `Nil` is left out.
    Map(Vec<(Value, Value)>),
}

/// A map whose keys are names.
macro_rules! record {
    ($($key:ident: $value:expr),* $(,)?) => {
        Value::Map(vec![$((stringify!($key).into(), $value.into())),*])
    };
}
pub(super) use record;

const WIDTH: usize = 120;

impl Value {
    pub fn list(items: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }

    pub fn map(pairs: impl IntoIterator<Item = (impl Into<Self>, impl Into<Self>)>) -> Self {
        Self::Map(pairs.into_iter().map(|(key, value)| (key.into(), value.into())).collect())
    }

    /// `true`, or nothing at all.
    pub fn flag(is_set: bool) -> Self {
        is_set.then_some(true).into()
    }

    /// A table that is too long for a line gets one for each member.
    pub fn source(&self, depth: usize) -> String {
        let members: Vec<String> = match self {
            Self::Nil => return "nil".into(),
            Self::Boolean(truth) => return truth.to_string(),
            Self::Number(number) => return number.to_string(),
            Self::Text(bytes) => return literal(bytes),
            Self::List(items) => items.iter().map(|item| item.source(depth + 1)).collect(),
            Self::Map(pairs) => pairs
                .iter()
                .filter(|(_, value)| !matches!(value, Self::Nil))
                .map(|(key, value)| format!("{} = {}", key.as_key(), value.source(depth + 1)))
                .collect(),
        };
        let (line, indent) = (members.join(", "), "    ".repeat(depth));
        if members.is_empty() {
            "{}".into()
        } else if indent.len() + line.len() < WIDTH && !line.contains('\n') {
            format!("{{ {line} }}")
        } else {
            format!("{{\n{indent}    {},\n{indent}}}", members.join(&format!(",\n{indent}    ")))
        }
    }

    /// Keys are the program's own words, and none is one of Lua's.
    fn as_key(&self) -> String {
        let is_name = |name: &[u8]| {
            name.first().is_some_and(u8::is_ascii_alphabetic)
                && name.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        match self {
            Self::Text(name) if is_name(name) => String::from_utf8_lossy(name).into(),
            other => format!("[{}]", other.source(0)),
        }
    }
}

fn literal(bytes: &[u8]) -> String {
    let mut text = String::from('"');
    for &byte in bytes {
        if matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\') {
            text.push(byte.into());
        } else {
            let _ = write!(text, "\\{byte:03}");
        }
    }
    text + "\""
}

macro_rules! from_numbers {
    ($($number:ty),*) => {$(
        impl From<$number> for Value {
            fn from(number: $number) -> Self {
                Self::Number(number as f64)
            }
        }
    )*};
}
from_numbers!(u8, u16, u32, u64, usize, f64);

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Boolean(truth)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Nil, Into::into)
    }
}
