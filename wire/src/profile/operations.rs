//! The table of Data Operation codes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sinckit_ops::{ElementType, Operation, Operator};
use std::collections::BTreeMap;

/// What each Data Operation code means.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "BTreeMap<u16, Operation>", into = "BTreeMap<u16, Operation>")]
pub struct Operations {
    /// Indexed by code, because every packet looks one up.
    by_code: std::sync::Arc<[Option<Operation>]>,
    listed: BTreeMap<u16, Operation>,
}

impl Operations {
    #[inline]
    pub fn get(&self, code: u16) -> Option<Operation> {
        *self.by_code.get(usize::from(code))?
    }

    /// The lowest code that means `operation`.
    pub fn code(&self, operation: Operation) -> Option<u16> {
        self.iter().find(|&(_, listed)| listed == operation).map(|(code, _)| code)
    }

    /// By rising code.
    pub fn iter(&self) -> impl Iterator<Item = (u16, Operation)> + '_ {
        self.listed.iter().map(|(&code, &operation)| (code, operation))
    }
}

impl TryFrom<BTreeMap<u16, Operation>> for Operations {
    type Error = &'static str;

    fn try_from(listed: BTreeMap<u16, Operation>) -> Result<Self, Self::Error> {
        let (&last, _) = listed.last_key_value().ok_or(
            "the table replaces the default one, so it needs an operation, \
             like `1: {op: sum, type: i32}`",
        )?;
        let mut by_code = vec![None; usize::from(last) + 1];
        listed.iter().for_each(|(&code, &operation)| by_code[usize::from(code)] = Some(operation));
        Ok(Self { by_code: by_code.into(), listed })
    }
}

impl From<Operations> for BTreeMap<u16, Operation> {
    fn from(operations: Operations) -> Self {
        operations.listed
    }
}

impl Default for Operations {
    /// The high byte is the operator and the low byte the element type.
    fn default() -> Self {
        use Operator::{Cas, End, FetchAdd, GfSum, Max, Min, RsEncode, Start, Sum, Xor};
        let operators = [Sum, Min, Max, Xor, FetchAdd, Cas, GfSum, RsEncode, Start, End];
        let high_bytes = [0x01, 0x02, 0x03, 0x04, 0x10, 0x11, 0x20, 0x21, 0xF0, 0xF1];
        let mut listed = BTreeMap::new();
        for (operator, high) in operators.into_iter().zip(high_bytes) {
            let types = [None].into_iter().chain(ElementType::ALL.map(Some));
            for (low, element) in (0..).zip(types) {
                if let Ok(operation) = Operation::new(operator, element) {
                    listed.insert(u16::from_be_bytes([high, low]), operation);
                }
            }
        }
        listed.try_into().expect("the default table is not empty")
    }
}
