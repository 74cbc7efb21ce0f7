//! The results of `gf-sum` and `rs-encode`: four parameter bytes, then a sum of weighted chunks.

use super::Inputs;
use crate::placement::bits;
use sinckit_ops::Operator;
use sinckit_ops::erasure::{self, PARAMETERS_LEN, Parameters};
use std::sync::LazyLock;

/// The chunk index of `rs-encode` data; 0 if it was not captured.
pub(crate) fn index_of(data: &[u8]) -> u8 {
    data.first_chunk::<PARAMETERS_LEN>().map_or(0, |bytes| bits!("sinc.index").get(bytes) as u8)
}

/// The m of `rs-encode` data; 0 if it was not captured.
pub(crate) fn parities_of(data: &[u8]) -> u8 {
    data.first_chunk::<PARAMETERS_LEN>().map_or(0, |bytes| bits!("sinc.parities").get(bytes) as u8)
}

pub(crate) fn chunk_of(data: &[u8]) -> &[u8] {
    data.get(PARAMETERS_LEN..).unwrap_or_default()
}

/// Found by trial, so that the matrix does not rest on the one that the model encodes with.
fn inverse(element: u8) -> u8 {
    static INVERSES: LazyLock<[u8; 256]> = LazyLock::new(|| {
        std::array::from_fn(|a| {
            (1..=255).find(|&b| erasure::multiply(a as u8, b) == 1).unwrap_or(0)
        })
    });
    INVERSES[usize::from(element)]
}

/// What a contribution's chunk is multiplied by, in a result like `result`.
pub(super) fn weight(operator: Operator, contribution: &[u8], result: &[u8]) -> u8 {
    match contribution.first_chunk::<PARAMETERS_LEN>() {
        Some(bytes) if operator == Operator::GfSum => bits!("sinc.coefficient").get(bytes) as u8,
        _ => inverse(index_of(result) ^ index_of(contribution)),
    }
}

/// Those of a result. Any parity may come in any place, so the index is that of `result`.
pub(super) fn parameters(
    operator: Operator,
    contribution: &[u8],
    result: &[u8],
) -> [u8; PARAMETERS_LEN] {
    match operator {
        Operator::GfSum => Parameters::GfSum { coefficient: 1 },
        _ => Parameters::RsEncode { parities: parities_of(contribution), index: index_of(result) },
    }
    .to_bytes()
}

/// Writes the right result to `total`, as far as every input was captured.
pub(super) fn reference<'a>(
    operator: Operator,
    inputs: impl Inputs<'a>,
    result: &[u8],
    total: &mut Vec<u8>,
) {
    let len = inputs.clone().map(<[u8]>::len).min().unwrap_or(0);
    let is_readable = len.min(result.len()) >= PARAMETERS_LEN;
    let Some(first) = inputs.clone().next().filter(|_| is_readable) else { return };
    total.extend(parameters(operator, first, result));
    total.resize(len, 0);
    for data in inputs {
        let weight = weight(operator, data, result);
        erasure::multiply_add(&mut total[PARAMETERS_LEN..], weight, chunk_of(data));
    }
}
