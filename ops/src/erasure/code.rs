//! The Cauchy code: encoding a stripe, and rebuilding it from any k of its chunks.

use super::field::inverse;
use super::kernel::{Kernel, Products};
use super::parameters::check_shape;
use super::{OutOfRange, multiply, multiply_add};

/// Makes m parity chunks from k data chunks. The data has indices from 0, the parities from k.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Code {
    data_chunks: usize,
    /// A row of k coefficients for each parity.
    parity_rows: Vec<u8>,
}

impl Code {
    pub fn new(data_chunks: usize, parities: usize) -> Result<Self, OutOfRange> {
        check_shape(data_chunks, parities)?;
        let parity_rows = (data_chunks..data_chunks + parities)
            .flat_map(|index| (0..data_chunks).map(move |column| inverse((index ^ column) as u8)))
            .collect();
        Ok(Self { data_chunks, parity_rows })
    }

    /// k
    pub fn data_chunks(&self) -> usize {
        self.data_chunks
    }

    /// m
    pub fn parities(&self) -> usize {
        self.parity_rows.len() / self.data_chunks
    }

    /// What data chunk `column` is multiplied by in chunk `index`.
    pub fn coefficient(&self, index: u8, column: u8) -> u8 {
        match usize::from(index) < self.data_chunks {
            true => u8::from(index == column),
            false => inverse(index ^ column),
        }
    }

    /// Fills `parities` with the m parity chunks, end to end.
    ///
    /// # Panics
    /// Unless there are k chunks of one length, and `parities` is m times as long.
    pub fn encode(&self, chunks: &[&[u8]], parities: &mut [u8]) {
        assert_eq!(chunks.len(), self.data_chunks, "a stripe has k data chunks");
        Kernel::best().run(Products::written_to(parities, &self.parity_rows, chunks));
    }

    /// What rebuilds the stripe from the chunks with these indices. `None` unless they are k
    /// different chunks of this code.
    pub fn decoder(&self, have: &[u8]) -> Option<Decoder> {
        let chunks = self.data_chunks + self.parities();
        if have.len() != self.data_chunks || have.iter().any(|&index| usize::from(index) >= chunks)
        {
            return None;
        }
        let data_rows = invert(have.iter().map(|&index| self.row(index).collect()).collect())?;
        Some(Decoder { code: self.clone(), data_rows })
    }

    fn row(&self, index: u8) -> impl Iterator<Item = u8> {
        (0..self.data_chunks).map(move |column| self.coefficient(index, column as u8))
    }
}

/// Gives any chunk of a stripe from the k that [`Code::decoder`] was told of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decoder {
    code: Code,
    /// For each data chunk, the coefficients of the chunks at hand.
    data_rows: Vec<Vec<u8>>,
}

impl Decoder {
    /// The coefficients with which a `gf-sum` of the chunks at hand is chunk `index`.
    pub fn coefficients(&self, index: u8) -> Vec<u8> {
        let mut coefficients = vec![0; self.code.data_chunks];
        for (weight, row) in self.code.row(index).zip(&self.data_rows) {
            if weight != 0 {
                multiply_add(&mut coefficients, weight, row);
            }
        }
        coefficients
    }

    /// Chunk `index`, be it data or parity.
    ///
    /// # Panics
    /// Unless there are k chunks of one length.
    pub fn rebuild(&self, index: u8, chunks: &[&[u8]]) -> Vec<u8> {
        assert_eq!(chunks.len(), self.code.data_chunks, "it takes k chunks to rebuild one");
        let mut rebuilt = vec![0; chunks[0].len()];
        Kernel::best().run(Products::written_to(&mut rebuilt, &self.coefficients(index), chunks));
        rebuilt
    }
}

/// Gauss-Jordan elimination on a square matrix. `None` if it is singular.
fn invert(mut rows: Vec<Vec<u8>>) -> Option<Vec<Vec<u8>>> {
    let size = rows.len();
    for (at, row) in rows.iter_mut().enumerate() {
        row.extend((0..size).map(|column| u8::from(column == at)));
    }
    for column in 0..size {
        let usable = (column..size).find(|&row| rows[row][column] != 0)?;
        rows.swap(column, usable);
        let mut pivot = std::mem::take(&mut rows[column]);
        let scale = inverse(pivot[column]);
        pivot.iter_mut().for_each(|element| *element = multiply(*element, scale));
        for row in &mut rows {
            if let Some(&weight @ 1..) = row.get(column) {
                multiply_add(row, weight, &pivot);
            }
        }
        rows[column] = pivot;
    }
    Some(rows.into_iter().map(|mut row| row.split_off(size)).collect())
}
