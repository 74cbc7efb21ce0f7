//! What each operator is, and the corners of the arithmetic that random values seldom reach.

use sinckit_ops::ElementType::{F16, F32, I64, U32};
use sinckit_ops::Operator::{Cas, End, FetchAdd, GfSum, Max, Min, RsEncode, Start, Sum, Xor};
use sinckit_ops::erasure::Code;
use sinckit_ops::{Arithmetic, ByteOrder, FloatFormat, Operation, Operator, Overflow, Rounding};

#[test]
fn operators_fall_into_their_families() {
    let all = [Sum, Min, Max, Xor, FetchAdd, Cas, GfSum, RsEncode, Start, End];
    let those = |is: fn(Operator) -> bool| Vec::from_iter(all.into_iter().filter(|&it| is(it)));
    assert_eq!(those(Operator::is_atomic), [FetchAdd, Cas]);
    assert_eq!(those(Operator::is_erasure_code), [GfSum, RsEncode]);
    assert_eq!(those(Operator::is_in_draft), [Sum, FetchAdd, Cas]);
    #[allow(deprecated)]
    let implemented = those(Operator::is_implemented);
    assert_eq!(implemented, all);
}

#[test]
fn an_operator_on_bytes_has_elements_of_one_byte() {
    let size = |operator, element| Operation::new(operator, element).unwrap().element_size();
    assert_eq!([size(Xor, None), size(Sum, Some(F16)), size(Max, Some(I64))], [1, 2, 8]);
}

#[test]
fn the_parameters_of_a_code_are_no_elements() {
    let elements = |operator, element| Operation::new(operator, element).unwrap().elements_in(16);
    assert_eq!([elements(Xor, None), elements(GfSum, None), elements(Sum, Some(I64))], [16, 12, 2]);
}

#[test]
fn each_byte_order_is_the_opposite_of_the_other() {
    assert_eq!(ByteOrder::Big.opposite(), ByteOrder::Little);
    assert_eq!(ByteOrder::Little.opposite(), ByteOrder::Big);
}

#[test]
fn a_step_of_xor_keeps_the_bits_that_differ() {
    assert_eq!(Arithmetic::default().combine(Xor, U32, 0b1100, 0b1010), 0b0110);
}

#[test]
fn a_wide_sum_saturates_in_network_order_too() {
    let saturating = Arithmetic { overflow: Overflow::Saturate, ..Arithmetic::default() };
    let mut total = i64::MAX.to_be_bytes();
    saturating.accumulate(Operation::new(Sum, Some(I64)).unwrap(), &mut total, &1i64.to_be_bytes());
    assert_eq!(total, i64::MAX.to_be_bytes());
}

#[test]
fn of_two_zeros_the_first_stays() {
    let (plus, minus) = (0x0000, 0x8000);
    for (operator, first, second) in [(Min, plus, minus), (Max, minus, plus)] {
        assert_eq!(Arithmetic::default().combine(operator, F16, first, second), first);
    }
}

#[test]
fn truncation_keeps_an_infinity_that_was_sent() {
    let truncating = Arithmetic { rounding: Rounding::Truncate, ..Arithmetic::default() };
    let [infinity, one] = [f32::INFINITY, 1.0].map(|value| u64::from(value.to_bits()));
    assert_eq!(truncating.combine(Sum, F32, infinity, one), infinity);
    assert_eq!(truncating.combine(Sum, F32, one, infinity), infinity);
}

#[test]
fn a_value_just_past_a_tie_rounds_away_from_it() {
    // Halfway from 1 to the next f16, and less than one step of an f32 more.
    let (tie, step) = (1.0 + 2f64.powi(-11), 2f64.powi(-23));
    assert_eq!(FloatFormat::F16.nearest(tie), 0x3C00);
    for beyond in [0.25, 0.75] {
        assert_eq!(FloatFormat::F16.nearest(tie + beyond * step), 0x3C01, "{beyond}");
    }
}

#[test]
fn a_refused_code_says_why() {
    assert_eq!(
        Code::new(3, 0).unwrap_err().to_string(),
        "a stripe needs at least one parity chunk"
    );
}
