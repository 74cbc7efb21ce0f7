//! What a Data Operation code can stand for.

use crate::ElementType;
use crate::erasure::PARAMETERS_LEN;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Operator {
    Sum,
    Min,
    Max,
    Xor,
    FetchAdd,
    Cas,
    GfSum,
    RsEncode,
    Start,
    End,
}

/// Whether an operator needs a packet from every source, or just one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Batch,
    Individual,
}

impl Operator {
    pub fn name(self) -> &'static str {
        ["sum", "min", "max", "xor", "fetch-add", "cas", "gf-sum", "rs-encode", "start", "end"]
            [self as usize]
    }

    #[inline]
    pub fn mode(self) -> Mode {
        match self {
            Self::FetchAdd | Self::Cas | Self::Start | Self::End => Mode::Individual,
            _ => Mode::Batch,
        }
    }

    /// The element types that it takes; none for an operator on bytes or on nothing.
    pub fn types(self) -> &'static [ElementType] {
        match self {
            Self::Sum | Self::Min | Self::Max => &ElementType::ALL,
            Self::FetchAdd | Self::Cas => &[ElementType::U32, ElementType::U64],
            _ => &[],
        }
    }

    #[inline]
    pub fn is_atomic(self) -> bool {
        matches!(self, Self::FetchAdd | Self::Cas)
    }

    /// Whether its data is parameters and a chunk; see [`crate::erasure`].
    #[inline]
    pub fn is_erasure_code(self) -> bool {
        matches!(self, Self::GfSum | Self::RsEncode)
    }

    #[deprecated = "every operator has its arithmetic"]
    pub fn is_implemented(self) -> bool {
        true
    }

    /// Whether the draft names it (§4). The others are a profile's own.
    pub fn is_in_draft(self) -> bool {
        matches!(self, Self::Sum | Self::FetchAdd | Self::Cas)
    }
}

impl fmt::Display for Operator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// An operator with an element type that it takes.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(try_from = "Spelling", into = "Spelling")]
pub struct Operation {
    operator: Operator,
    element: Option<ElementType>,
}

impl Operation {
    /// The error says which types the operator takes.
    pub fn new(operator: Operator, element: Option<ElementType>) -> Result<Self, String> {
        let types = operator.types();
        if element.map_or(types.is_empty(), |element| types.contains(&element)) {
            return Ok(Self { operator, element });
        }
        let names: Vec<&str> = types.iter().map(|element| element.name()).collect();
        Err(match names.is_empty() {
            true => format!("`{operator}` takes no `type`"),
            false => format!("`{operator}` needs a `type`, one of {}", names.join(", ")),
        })
    }

    #[inline]
    pub fn operator(self) -> Operator {
        self.operator
    }

    #[inline]
    pub fn element(self) -> Option<ElementType> {
        self.element
    }

    /// The bytes in one element; 1 for an operator on bytes.
    #[inline]
    pub fn element_size(self) -> usize {
        self.element.map_or(1, ElementType::size)
    }

    /// The elements in so many bytes of data, as the limits of a device count them.
    #[inline]
    pub fn elements_in(self, data_len: usize) -> usize {
        let parameters = if self.operator.is_erasure_code() { PARAMETERS_LEN } else { 0 };
        data_len.saturating_sub(parameters) / self.element_size()
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.element {
            Some(element) => write!(f, "{} {element}", self.operator),
            None => self.operator.fmt(f),
        }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Spelling {
    op: Operator,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    element: Option<ElementType>,
}

impl TryFrom<Spelling> for Operation {
    type Error = String;

    fn try_from(spelling: Spelling) -> Result<Self, String> {
        Self::new(spelling.op, spelling.element)
    }
}

impl From<Operation> for Spelling {
    fn from(operation: Operation) -> Self {
        Self { op: operation.operator, element: operation.element }
    }
}

/// What an individual request does to its register. Its result is the value before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Atomic {
    FetchAdd { addend: u64 },
    Cas { expected: u64, new: u64 },
}

impl Atomic {
    /// The register's value afterwards.
    #[inline]
    pub fn apply(self, element: ElementType, old: u64) -> u64 {
        match self {
            Self::FetchAdd { addend } => old.wrapping_add(addend) & element.mask(),
            Self::Cas { expected, new } if old == expected => new,
            Self::Cas { .. } => old,
        }
    }
}
