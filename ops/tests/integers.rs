//! Integer operators, byte orders and the registers' operations.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sinckit_ops::ElementType::{Bf16, F16, F32, F64, I32, I64, U32, U64};
use sinckit_ops::Operator::{Cas, End, FetchAdd, Max, Min, Start, Sum, Xor};
use sinckit_ops::{Arithmetic, Atomic, ByteOrder, Mode, Operation, Overflow};

fn saturating() -> Arithmetic {
    Arithmetic { overflow: Overflow::Saturate, ..Arithmetic::default() }
}

/// The standard library's arithmetic is the reference.
macro_rules! agrees_with {
    ($element:expr, $integer:ty, $unsigned:ty, $a:expr, $b:expr) => {
        let (x, y) = ($a as $integer, $b as $integer);
        let bits = |value: $integer| value as $unsigned as u64;
        let plain = Arithmetic::default();
        for (arithmetic, operator, expected) in [
            (plain, Sum, x.wrapping_add(y)),
            (saturating(), Sum, x.saturating_add(y)),
            (plain, Min, x.min(y)),
            (plain, Max, x.max(y)),
        ] {
            let actual = arithmetic.combine(operator, $element, bits(x), bits(y));
            prop_assert_eq!(actual, bits(expected), "{} {} of {} and {}", operator, $element, x, y);
        }
    };
}

fn near_an_edge() -> impl Strategy<Value = u64> {
    let edges = proptest::sample::select(vec![0u64, 1 << 31, 1 << 32, 1 << 63]);
    let near = (edges, -2..=2i64).prop_map(|(edge, step)| edge.wrapping_add_signed(step));
    prop_oneof![near, any::<u64>()]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 5000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn integers_combine_as_the_machine_does(a in near_an_edge(), b in near_an_edge()) {
        agrees_with!(I32, i32, u32, a, b);
        agrees_with!(U32, u32, u32, a, b);
        agrees_with!(I64, i64, u64, a, b);
        agrees_with!(U64, u64, u64, a, b);
    }
}

#[test]
fn saturation_clamps_after_each_addition() {
    let sum = Operation::new(Sum, Some(I32)).unwrap();
    let mut total = i32::MAX.to_be_bytes();
    for addend in [5i32, -5] {
        saturating().accumulate(sum, &mut total, &addend.to_be_bytes());
    }
    assert_eq!(i32::from_be_bytes(total), i32::MAX - 5);
}

#[test]
fn a_carry_follows_the_byte_order_and_stays_in_its_element() {
    let sum = Operation::new(Sum, Some(U32)).unwrap();
    for (byte_order, expected) in [
        (ByteOrder::Big, [0, 0, 1, 0, 0, 0, 0, 0]),
        (ByteOrder::Little, [0, 1, 0, 0, 0xFF, 0xFF, 0xFF, 0]),
    ] {
        let mut total = [0xFF, 0, 0, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF];
        let arithmetic = Arithmetic { byte_order, ..Arithmetic::default() };
        arithmetic.accumulate(sum, &mut total, &[1, 0, 0, 1, 0, 0, 0, 1]);
        assert_eq!(total, expected);
    }
}

#[test]
fn xor_goes_as_far_as_the_shorter_side() {
    let mut total = [0b1100, 0xFF, 7];
    Arithmetic::default().accumulate(Operation::new(Xor, None).unwrap(), &mut total, &[0b1010, 1]);
    assert_eq!(total, [0b0110, 0xFE, 7]);
}

#[test]
fn both_byte_orders_at_every_width() {
    let bytes = [1, 2, 3, 4, 5, 6, 7, 8];
    for (width, big, little) in [
        (2, 0x0102, 0x0201),
        (4, 0x0102_0304, 0x0403_0201),
        (8, 0x0102_0304_0506_0708, 0x0807_0605_0403_0201),
    ] {
        for (order, value) in [(ByteOrder::Big, big), (ByteOrder::Little, little)] {
            assert_eq!(order.read(&bytes[..width]), value);
            let mut written = vec![0xAA; width];
            order.write(&mut written, value);
            assert_eq!(written, bytes[..width]);
        }
    }
}

#[test]
fn registers_wrap_and_swap_only_on_a_match() {
    assert_eq!(Atomic::FetchAdd { addend: 2 }.apply(U32, 0xFFFF_FFFF), 1);
    assert_eq!(Atomic::FetchAdd { addend: 2 }.apply(U64, 0xFFFF_FFFF), 0x1_0000_0001);
    assert_eq!(Atomic::FetchAdd { addend: 2 }.apply(U64, u64::MAX), 1);
    let cas = Atomic::Cas { expected: 5, new: 9 };
    assert_eq!([5, 6, 1 << 32 | 5].map(|old| cas.apply(U64, old)), [9, 6, 1 << 32 | 5]);
}

#[test]
fn an_operator_takes_only_its_types() {
    assert_eq!(Operation::new(FetchAdd, Some(U64)).unwrap().to_string(), "fetch-add u64");
    assert_eq!(
        Operation::new(Cas, Some(I32)).unwrap_err(),
        "`cas` needs a `type`, one of u32, u64"
    );
    assert_eq!(Operation::new(Xor, Some(U32)).unwrap_err(), "`xor` takes no `type`");
    assert!(Operation::new(Sum, None).is_err());
    assert_eq!([Sum, Min, Max, Xor].map(|operator| operator.mode()), [Mode::Batch; 4]);
    assert_eq!([FetchAdd, Cas, Start, End].map(|operator| operator.mode()), [Mode::Individual; 4]);
}

#[test]
fn elements_are_shown_as_their_type() {
    for (element, bits, shown) in [
        (I32, 0xFFFF_FFFF, "-1"),
        (U32, 0xFFFF_FFFF, "4294967295"),
        (I64, 1 << 63, "-9223372036854775808"),
        (U64, u64::MAX, "18446744073709551615"),
        (F16, 0xBE00, "-1.5"),
        (Bf16, 0x7F80, "inf"),
        (F32, 0x3DCC_CCCD, "0.1"),
        (F64, 0x4000 << 48, "2.0"),
    ] {
        assert_eq!(element.format(bits), shown);
    }
}
