//! Which float results are legal.

use super::{Dice, reduced};
use crate::lab::Outcome;
use sinckit_ops::ElementType::{self, Bf16, F16, F32, F64};
use sinckit_ops::{Arithmetic, ByteOrder, Operation, Operator, Rounding, Subnormals};
use sinckit_verify::ResultCheck;

const FLOATS: [ElementType; 4] = [F16, Bf16, F32, F64];
const INF: f64 = f64::INFINITY;
/// The largest `f16`. The one before it is 32 less.
const TOP: f64 = 65504.0;

struct Sums(Arithmetic, ElementType);

impl Sums {
    fn of(element: ElementType) -> Self {
        Self(Arithmetic::default(), element)
    }

    fn bytes(&self, values: &[f64]) -> Vec<u8> {
        let mut bytes = vec![0; values.len() * self.1.size()];
        for (place, &value) in bytes.chunks_mut(self.1.size()).zip(values) {
            self.0.byte_order.write(place, self.1.float().unwrap().nearest(value));
        }
        bytes
    }

    fn allow_rows(&self, operator: Operator, rows: &[&[f64]], result: &[f64]) -> bool {
        let rows: Vec<Vec<u8>> = rows.iter().map(|row| self.bytes(row)).collect();
        let rows: Vec<&[u8]> = rows.iter().map(Vec::as_slice).collect();
        let operation = Operation::new(operator, Some(self.1)).unwrap();
        ResultCheck::default().allows(self.0, operation, &rows, &self.bytes(result))
    }

    fn allow(&self, addends: &[f64], result: f64) -> bool {
        self.allow_rows(Operator::Sum, &addends.chunks(1).collect::<Vec<_>>(), &[result])
    }

    #[track_caller]
    fn check(&self, addends: &[f64], legal: &[f64], wrong: &[f64]) {
        let allowed = [legal, wrong].concat().into_iter().filter(|&it| self.allow(addends, it));
        assert_eq!(format!("{:?}", Vec::from_iter(allowed)), format!("{legal:?}"), "{addends:?}");
    }
}

#[test]
fn small_whole_numbers_have_one_sum() {
    for element in FLOATS {
        for [a, b] in [[1.0, 1.0], [2.0, 2.0], [1.0, 2.0], [2.0, -1.0], [-3.0, 1.0], [-1.0, -1.0]] {
            let others: Vec<f64> = (-8..=8).map(f64::from).filter(|&it| it != a + b).collect();
            Sums::of(element).check(&[a, b], &[a + b], &others);
        }
    }
}

#[test]
fn the_sum_of_one_source_is_exact_in_every_bit() {
    for (element, byte_order) in
        FLOATS.into_iter().flat_map(|it| [(it, ByteOrder::Big), (it, ByteOrder::Little)])
    {
        let sums = Sums(Arithmetic { byte_order, ..Arithmetic::default() }, element);
        let float = element.float().unwrap();
        for value in [-1.375, 3.0] {
            let flip = |bit: usize| float.value(float.nearest(value) ^ 1u64 << bit);
            sums.check(&[value], &[value], &Vec::from_iter((0..8 * element.size()).map(flip)));
        }
    }
}

#[test]
fn the_bound_of_an_f64_sum_is_measured_from_the_exact_sum() {
    let dice = &mut Dice(1);
    for _ in 0..150 {
        let count = 2 + dice.below(2);
        let mut draw = || ((dice.below(1 << 54) - (1 << 53)) >> dice.below(3)) << dice.below(4);
        let addends: Vec<i64> = (0..count).map(|_| draw()).collect();
        let sum: i64 = addends.iter().sum();
        let size: i64 = addends.iter().map(|it| it.abs()).sum();
        let bound = ((count - 1) * size) >> 53;
        let addends: Vec<f64> = addends.iter().map(|&it| it as f64).collect();
        for result in [-bound - 1, -bound, bound, bound + 1].map(|error| (sum + error) as f64) {
            let is_legal = (result as i64 - sum).abs() <= bound;
            assert_eq!(Sums::of(F64).allow(&addends, result), is_legal, "{addends:?} {result}");
        }
    }
}

#[test]
fn the_bound_itself_is_legal_and_the_next_value_is_not() {
    let bound = f32::EPSILON;
    Sums::of(F32).check(&[1.0, -1.0], &[bound.into()], &[bound.next_up().into()]);
}

#[test]
fn flushing_widens_the_bound_by_a_smallest_normal_for_each_addend() {
    let sums = Sums(Arithmetic { subnormals: Subnormals::Flush, ..Arithmetic::default() }, F32);
    let least = f64::from(f32::MIN_POSITIVE);
    sums.check(&[least, 2.0 * least], &[least, 5.0 * least], &[0.0, 5.5 * least]);
}

#[test]
fn infinity_is_legal_only_where_some_order_overflows() {
    let sums = Sums::of(F16);
    // From half a step beyond the largest value, a sum rounds to infinity.
    sums.check(&[TOP, -100.0, 16.0], &[INF], &[-INF, f64::NAN]);
    sums.check(&[-TOP, 100.0, -16.0], &[-INF], &[INF, f64::NAN]);
    sums.check(&[TOP, -100.0, 15.5], &[], &[INF]);
    sums.check(&[-TOP, -1.0], &[-TOP], &[-INF]);
    sums.check(&[1.0, 1.0, 1.0], &[3.0], &[INF]);
    // 65472 + 17 rounds up to the largest value, and 16 more overflow.
    sums.check(&[16.0, 17.0, TOP - 32.0], &[TOP, INF], &[]);
    sums.check(&[INF, -TOP, -TOP], &[INF, f64::NAN], &[-INF, 0.0]);
    sums.check(&[INF, -INF, INF], &[f64::NAN], &[INF]);
}

#[test]
fn sums_at_the_end_of_the_f64_range_are_judged_like_any_other() {
    let (sums, max) = (Sums::of(F64), f64::MAX);
    sums.check(&[max, -max, 1.0], &[0.0, 1.0], &[1e300, INF]);
    sums.check(&[max, -1e300, 2f64.powi(970)], &[INF], &[max, -INF]);
    sums.check(&[max / 4.0, max / 4.0], &[max / 2.0], &[max, INF]);
}

#[test]
fn a_truncating_sum_may_stop_at_the_largest_value_and_go_on_from_there() {
    let sums = Sums(Arithmetic { rounding: Rounding::Truncate, ..Arithmetic::default() }, F16);
    for sign in [1.0, -1.0] {
        let signed = |values: &[f64]| Vec::from_iter(values.iter().map(|it| it * sign));
        let check = |addends, legal, wrong| {
            sums.check(&signed(addends), &signed(legal), &signed(wrong));
        };
        // The least is 45504, and the bound is 295.
        check(&[TOP, -20000.0, TOP], &[45216.0, 45504.0, TOP], &[45184.0, 0.0, -TOP]);
        check(&[TOP, -20000.0, 1024.0], &[45504.0, 46528.0, TOP], &[50016.0, -TOP]);
    }
}

#[test]
fn every_element_of_a_long_vector_is_held_to_its_own_addends() {
    let (sums, row) = (Sums::of(F16), Vec::from_iter((0..300).map(f64::from)));
    let repeating = Vec::from_iter((0..300).map(|at| f64::from(at % 256 * 2)));
    let right = Vec::from_iter(row.iter().map(|it| it * 2.0));
    assert!(sums.allow_rows(Operator::Sum, &[&row, &row], &right));
    assert!(!sums.allow_rows(Operator::Sum, &[&row, &row], &repeating));
}

#[test]
fn only_the_elements_that_every_input_has_are_judged() {
    let allow = |result| Sums::of(F32).allow_rows(Operator::Sum, &[&[1.0], &[2.0]], result);
    assert!(allow(&[3.0, 99.0]));
    assert!(!allow(&[4.0, 99.0]));
}

#[test]
fn a_sum_is_no_minimum() {
    assert!(!Sums::of(F32).allow_rows(Operator::Min, &[&[1.0], &[2.0]], &[3.0]));
}

#[test]
fn a_note_tells_of_a_contribution_that_the_bound_hides() {
    for (large, small, notes) in [(1.0, 1e-17, 1), (1.0, 1e-15, 0), (1e305, 1e288, 1)] {
        let bytes = |value: f64| value.to_be_bytes().to_vec();
        let report = reduced("", 0x0108, &[bytes(large), bytes(small)], &[bytes(large + small)]);
        report.passes();
        let told = report.notes.iter().filter(|note| note.contains("in 1 float sum"));
        assert_eq!(told.count(), notes, "{large} {small}");
    }
}
