//! A subset of Wireshark's display filters, with the same meaning.

mod constant;
mod parse;
mod token;

use super::catalog::Catalog;
use super::value::Value;
use constant::Constant;
use sinckit_wire::text;
use std::cmp::Ordering;
use std::ops::Range;

/// The fields of one frame, by their places in the catalog.
pub trait Values {
    /// Shows each occurrence of a field, in wire order.
    fn each(&self, field: usize, visit: impl FnMut(Value<'_>));
}

pub struct Filter {
    root: Node,
    /// The fields that it names.
    pub fields: Vec<usize>,
}

enum Node {
    Any(Vec<Node>),
    All(Vec<Node>),
    Not(Box<Node>),
    Test { field: usize, mask: Option<u64>, quantifier: Quantifier, test: Test },
}

/// How many of a field's occurrences must pass. A field that is absent fails either way.
#[derive(Clone, Copy, PartialEq)]
enum Quantifier {
    Any,
    All,
}

enum Test {
    Present,
    Compare(Relation, Operand),
    Within(Vec<(Constant, Constant)>),
}

enum Operand {
    Constant(Constant),
    Field(usize),
}

#[derive(Clone, Copy, PartialEq)]
enum Relation {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Contains,
}

/// What is wrong with a filter, and where.
#[derive(Debug)]
pub struct Mistake {
    place: Range<usize>,
    pub message: String,
}

impl Mistake {
    fn new(place: Range<usize>, message: impl Into<String>) -> Self {
        Self { place, message: message.into() }
    }

    /// From 1.
    pub fn column(&self, filter: &str) -> usize {
        filter[..self.place.start].chars().count() + 1
    }

    /// Two lines: the filter around the place, and marks under that.
    pub fn pointer(&self, filter: &str) -> String {
        const CONTEXT: usize = 40;
        let Range { start, end } = self.place;
        let from = filter[..start].char_indices().nth_back(CONTEXT).map_or(0, |(at, _)| at);
        let before = text::printable(&filter[from..start]);
        let (culprit, after) = (text::excerpt(&filter[start..end]), text::excerpt(&filter[end..]));
        let indent = " ".repeat(before.chars().count());
        let marks = "^".repeat(culprit.chars().count().max(1));
        format!("    {before}{culprit}{after}\n    {indent}{marks}")
    }
}

impl Filter {
    pub fn parse(filter: &str, catalog: &Catalog) -> Result<Self, Mistake> {
        parse::parse(filter, catalog).map(|(root, fields)| Self { root, fields })
    }

    #[inline]
    pub fn matches(&self, values: &impl Values) -> bool {
        self.root.matches(values)
    }
}

impl Node {
    fn matches(&self, values: &impl Values) -> bool {
        let (field, mask, quantifier, test) = match self {
            Self::Any(parts) => return parts.iter().any(|part| part.matches(values)),
            Self::All(parts) => return parts.iter().all(|part| part.matches(values)),
            Self::Not(inner) => return !inner.matches(values),
            Self::Test { field, mask, quantifier, test } => (*field, *mask, *quantifier, test),
        };
        let (mut passed, mut failed) = (false, false);
        let mut count = |passes: bool| (passed, failed) = (passed | passes, failed | !passes);
        values.each(field, |value| {
            let value = match (value, mask) {
                (Value::Integer(bits), Some(mask)) => Value::Integer(bits & i128::from(mask)),
                _ => value,
            };
            match test {
                Test::Present => count(true),
                Test::Compare(Relation::Contains, Operand::Constant(Constant::Bytes(part))) => {
                    count(value.contains(part));
                }
                Test::Compare(relation, Operand::Constant(constant)) => {
                    count(relation.holds(constant.place_of(value)));
                }
                Test::Compare(relation, Operand::Field(other)) => {
                    values.each(*other, |other| match (relation, other) {
                        (Relation::Contains, Value::Bytes(part)) => count(value.contains(part)),
                        _ => count(relation.holds(value.order(other))),
                    });
                }
                Test::Within(members) => count(members.iter().any(|(first, last)| {
                    Relation::AtLeast.holds(first.place_of(value))
                        && Relation::AtMost.holds(last.place_of(value))
                })),
            }
        });
        passed && (quantifier == Quantifier::Any || !failed)
    }
}

impl Relation {
    /// What has no order, as a NaN and a number, is unequal.
    #[inline]
    fn holds(self, order: Option<Ordering>) -> bool {
        let Some(order) = order else { return self == Self::Unequal };
        match self {
            Self::Equal | Self::Contains => order.is_eq(),
            Self::Unequal => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::AtLeast => order.is_ge(),
        }
    }
}
