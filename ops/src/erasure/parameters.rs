//! The bytes before the chunk.

use crate::Operator;
use std::fmt;

/// What `gf-sum` and `rs-encode` have before the chunk.
pub const PARAMETERS_LEN: usize = 4;
/// Each chunk of a stripe needs an element of the field to itself.
const MAX_CHUNKS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Parameters {
    GfSum {
        coefficient: u8,
    },
    /// With k sources, the data chunks have the indices below k, and the parities those that follow.
    RsEncode {
        parities: u8,
        index: u8,
    },
}

impl Parameters {
    /// Reads the start of a request's data. `None` for another operator, or too few bytes.
    #[inline]
    pub fn of_request(
        operator: Operator,
        sources: u16,
        data: &[u8],
    ) -> Result<Option<Self>, OutOfRange> {
        let Some(&bytes) = data.first_chunk::<PARAMETERS_LEN>() else { return Ok(None) };
        let parameters = match operator {
            Operator::GfSum => Self::GfSum { coefficient: bytes[0] },
            Operator::RsEncode => Self::RsEncode { parities: bytes[0], index: bytes[1] },
            _ => return Ok(None),
        };
        if parameters.to_bytes() != bytes {
            return Err(OutOfRange::NotZero);
        }
        if let Self::RsEncode { parities, index } = parameters {
            check_shape(sources.into(), parities.into())?;
            if u16::from(index) >= sources {
                return Err(OutOfRange::Index);
            }
        }
        Ok(Some(parameters))
    }

    #[inline]
    pub fn to_bytes(self) -> [u8; PARAMETERS_LEN] {
        match self {
            Self::GfSum { coefficient } => [coefficient, 0, 0, 0],
            Self::RsEncode { parities, index } => [parities, index, 0, 0],
        }
    }
}

#[inline]
pub(super) fn check_shape(data_chunks: usize, parities: usize) -> Result<(), OutOfRange> {
    match (data_chunks, parities) {
        (0, _) => Err(OutOfRange::NoData),
        (_, 0) => Err(OutOfRange::NoParity),
        (k, m) if k.saturating_add(m) > MAX_CHUNKS => Err(OutOfRange::TooManyChunks),
        _ => Ok(()),
    }
}

/// Why parameters describe no code, or no chunk of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OutOfRange {
    NotZero,
    NoData,
    NoParity,
    TooManyChunks,
    Index,
}

impl fmt::Display for OutOfRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NotZero => "a byte before the chunk that must be zero is not",
            Self::NoData => "a stripe needs at least one data chunk",
            Self::NoParity => "a stripe needs at least one parity chunk",
            Self::TooManyChunks => "a stripe has at most 256 chunks, data and parity together",
            Self::Index => "the index of a data chunk must be below the number of sources",
        })
    }
}

impl std::error::Error for OutOfRange {}
