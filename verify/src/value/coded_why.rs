//! Looks for the field or the matrix that gives exactly a wrong `gf-sum` or `rs-encode` result.

use super::Suspect;
use super::coded::{chunk_of, index_of, parities_of, weight};
use sinckit_ops::Operator;
use sinckit_ops::erasure::PARAMETERS_LEN;

const PROFILE_FIELD: Field = Field(0x11D);
/// A guess that fits fewer bytes than this may do so by chance.
const FEWEST_BYTES: usize = 3;

/// GF(2^8) by a polynomial, bit by bit.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Field(u16);

impl Field {
    /// The thirty irreducible polynomials of degree 8.
    fn all() -> impl Iterator<Item = Self> {
        let divides = |divisor: u16, polynomial: u16| {
            let reduce = |rest: u16, shift| rest.min(rest ^ divisor << shift);
            (0..=8 - divisor.ilog2()).rev().fold(polynomial, reduce) == 0
        };
        (0x100..0x200).filter(move |&it| !(2..32).any(|divisor| divides(divisor, it))).map(Self)
    }

    fn multiply(self, a: u8, b: u8) -> u8 {
        let step = |product: u16, bit: u8| {
            let doubled = (product << 1).min(product << 1 ^ self.0);
            doubled ^ (u16::from(a) * u16::from(b >> bit & 1))
        };
        (0..8).rev().fold(0, step) as u8
    }

    fn power(self, base: u8, exponent: usize) -> u8 {
        let step = |power: u8, bit: usize| {
            let squared = self.multiply(power, power);
            if (exponent % 255) >> bit & 1 == 1 { self.multiply(squared, base) } else { squared }
        };
        (0..8).rev().fold(1, step)
    }

    fn inverse(self, element: u8) -> u8 {
        self.power(element, 254)
    }
}

impl Suspect<'_> {
    pub(super) fn other_code(&self) -> Option<String> {
        if chunk_of(self.actual).len() < FEWEST_BYTES {
            return None;
        }
        if self.is_sum(PROFILE_FIELD, |_, _| 1) {
            return Some("it is the plain XOR of the chunks, with no coefficients".into());
        }
        let (operator, row) = (self.operation.operator(), index_of(self.actual));
        let in_field = |&field: &Field| {
            self.is_sum(field, |_, data| match operator {
                Operator::GfSum => weight(operator, data, self.actual),
                _ => field.inverse(row ^ index_of(data)),
            }) || self.is_sum(field, |_, data| weight(operator, data, self.actual))
        };
        match Field::all().find(in_field) {
            Some(Field(polynomial)) => Some(format!(
                "it was computed with the polynomial {polynomial:#X}, but the profile says 0x11D"
            )),
            None => self.other_matrix().filter(|_| operator == Operator::RsEncode),
        }
    }

    fn other_matrix(&self) -> Option<String> {
        let (field, k) = (PROFILE_FIELD, self.inputs.len());
        let (row, m) = (index_of(self.actual), parities_of(self.actual));
        let parity = usize::from(row).checked_sub(k)?;
        let fits = |weight: &dyn Fn(u8) -> u8| self.is_sum(field, |_, data| weight(index_of(data)));
        let matrices: [(&str, &dyn Fn(u8) -> u8); 4] = [
            ("ISA-L's Vandermonde matrix (gf_gen_rs_matrix)", &|column| {
                field.power(2, parity * usize::from(column))
            }),
            ("the Vandermonde matrix of 1, 2, 3, …", &|column| {
                field.power(column.wrapping_add(1), parity)
            }),
            ("the Vandermonde matrix with a row of powers for each parity", &|column| {
                field.power(parity as u8 + 1, column.into())
            }),
            ("Jerasure's original Cauchy matrix", &|column| {
                field.inverse(parity as u8 ^ m.wrapping_add(column))
            }),
        ];
        if let Some((name, _)) = matrices.iter().find(|(_, weight)| fits(weight)) {
            return Some(format!(
                "it comes from {name}, but the profile says ISA-L's Cauchy matrix"
            ));
        }
        if self.is_sum(field, |place, _| field.inverse(row ^ place as u8)) {
            return Some(
                "the chunks were taken in the order of their Source IDs, not by index".into(),
            );
        }
        let other = (0..=u8::MAX).find(|other| fits(&|column| field.inverse(other ^ column)))?;
        Some(format!("it has the data of parity {other}"))
    }

    /// Whether the result is the sum of the chunks, each times the weight of its place and data.
    fn is_sum(&self, field: Field, weight: impl Fn(usize, &[u8]) -> u8) -> bool {
        let weights: Vec<u8> = self.data().enumerate().map(|(at, data)| weight(at, data)).collect();
        let sum = |at: usize| {
            let terms = self.data().zip(&weights);
            terms.fold(0, |sum, (data, &weight)| sum ^ field.multiply(weight, data[at]))
        };
        let places = [self.wrong].into_iter().chain(PARAMETERS_LEN..self.actual.len());
        places.into_iter().all(|at| sum(at) == self.actual[at])
    }
}
