//! Display filters, against the same tests written in Rust.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use sinckit_dissector::decode::{Decoder, Error, Options};
use sinckit_wire::{Frame, Profile, text};

/// The VLAN IDs of each frame.
const TAGS: [&[u16]; 7] = [&[], &[0], &[1], &[5], &[1, 1], &[1, 6], &[7, 2, 4]];

/// IPv4 from 10.1.2.3 and UDP, with a `sum` of the `f32` values 0.1 and NaN in group 7.
const SINC: &str = "0800 45000034 00004000 40110000 0a010203 c0000201 c350f230 00200000 \
                    01000007 00040002 00000009 01050000 3dcccccd 7fc00000";

fn decoder(filter: &str) -> Result<Decoder, Error> {
    let mut options = Options::default();
    options.filter = Some(filter.into());
    Decoder::new(&Profile::default(), &options)
}

fn passes(decoder: &mut Decoder, tags: &[u16]) -> bool {
    let tags: String = tags.iter().map(|id| format!("8100 {id:04x}")).collect();
    let bytes = text::parse_hex(&format!("020000000002 020000000001 {tags} {SINC}")).unwrap();
    decoder.write(&Frame::ethernet(1_500_000_000, &bytes).into(), &mut Vec::new())
}

/// A filter, how tightly its outermost operator binds, and whether each of `TAGS` passes.
#[derive(Clone, Debug)]
struct Sample(String, u8, [bool; TAGS.len()]);

impl Sample {
    fn test(filter: String, holds: impl Fn(&[u16]) -> bool) -> Self {
        Self(filter, 3, TAGS.map(holds))
    }

    /// With brackets only where they are needed.
    fn within(&self, binding: u8) -> String {
        if self.1 < binding { format!("({})", self.0) } else { self.0.clone() }
    }
}

fn test() -> impl Strategy<Value = Sample> {
    (0..12, 0..8u16, 0..8u16).prop_map(|(form, a, b)| {
        let any = |filter, holds: &dyn Fn(u16) -> bool| {
            Sample::test(filter, |tags| tags.iter().any(|&id| holds(id)))
        };
        let all = |filter, holds: &dyn Fn(u16) -> bool| {
            Sample::test(filter, |tags| !tags.is_empty() && tags.iter().all(|&id| holds(id)))
        };
        match form {
            0 => any("vlan".into(), &|_| true),
            1 => any(format!("vlan.id=={a}"), &|id| id == a),
            2 => all(format!("vlan.id != {a:#x}"), &|id| id != a),
            3 => all(format!("vlan.id === {a:#b}"), &|id| id == a),
            4 => any(format!("vlan.id !== {a}"), &|id| id != a),
            5 => any(format!("vlan.id < {a}"), &|id| id < a),
            6 => any(format!("vlan.id le {a}"), &|id| id <= a),
            7 => any(format!("vlan.id>{a}"), &|id| id > a),
            8 => any(format!("vlan.id >= {a}"), &|id| id >= a),
            9 => any(format!("vlan.id & {a}"), &|id| id & a != 0),
            10 => any(format!("vlan.id & {a} == {b}"), &|id| id & a == b),
            _ => any(format!("vlan.id in {{7, {a}..{b}}}"), &|id| id == 7 || (a..=b).contains(&id)),
        }
    })
}

fn sample() -> impl Strategy<Value = Sample> {
    test().prop_recursive(5, 24, 2, |inner| {
        (0..6usize, inner.clone(), inner).prop_map(|(form, a, b)| {
            let sign = ["||", "or", "&&", "and", "!", "not"][form];
            let binding = form as u8 / 2;
            let holds = std::array::from_fn(|at| match binding {
                0 => a.2[at] || b.2[at],
                1 => a.2[at] && b.2[at],
                _ => !b.2[at],
            });
            let left = if binding == 2 { String::new() } else { a.within(binding) };
            Sample(format!("{left} {sign} {}", b.within(binding)), binding, holds)
        })
    })
}

fn scraps() -> impl Strategy<Value = String> {
    let scraps = "sinc|sinc.value|sinc.op|ip.src|eth.src|decode.info|frame.time_epoch|==|<|&|&&|!|(|\
                  )|{|}|..|,|in|contains|\"|\\|é|\x1B|-|0x|1|99999999999999999999999|1.5|::/999|/| ";
    let scrap = prop::sample::select(scraps.split('|').collect::<Vec<_>>());
    let glue = prop::sample::select(vec!["", " "]);
    (prop::collection::vec(scrap, 1..7), glue).prop_map(|(scraps, glue)| scraps.join(glue))
}

proptest! {
    #![proptest_config(Config {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_filter_means_what_it_says(Sample(filter, _, holds) in sample()) {
        let mut decoder = decoder(&filter).unwrap();
        prop_assert_eq!(TAGS.map(|tags| passes(&mut decoder, tags)), holds, "{}", filter);
    }

    #[test]
    fn anything_else_is_refused_with_its_place(filter in scraps()) {
        match decoder(&filter) {
            Ok(mut decoder) => drop(passes(&mut decoder, &[])),
            Err(error) => {
                let shown = format!("{error}{}", error.pointer().unwrap());
                prop_assert!(shown.ends_with('^') && !shown.contains('\x1B'), "{}", shown);
            }
        }
    }
}

#[test]
fn each_type_has_its_own_constants() {
    for (filter, holds) in [
        (r#"sinc.op == "sum f32" and sinc.carrier in {udp ip} and sinc.loopback == True"#, true),
        ("sinc.carrier not in {udp}", false),
        ("sinc.value == 0.1 && sinc.value > -1 && sinc.value in {0..1e-1}", true),
        ("sinc.value === 0.1 or sinc.value > 1 or sinc.value > nan", false),
        ("sinc.value == nan and not sinc.value === nan", true),
        ("sinc.source < sinc.sources", true),
        ("ip.src == 10.1.2.255/24 and ip.addr === 0.0.0.0/0 and ip.src < 10.1.3.0/24", true),
        ("ip.src == 10.1.2.2/32 or ip.src != 10.0.0.0/8 or ipv6.src == ::/0", false),
        ("eth.src == 0200.0000.0001 and eth.dst > 02:00:00:00:00:01", true),
        ("sinc.data contains cc:cd:7f and sinc.data == 3dcccccd7fc00000", true),
        (r#"decode.info contains "seq=9" and decode.protocol == SINC"#, true),
        ("frame.time_epoch == 1.5 and frame.time_epoch < 1.500000001", true),
        ("ip.wrong_checksum and decode.note == ip.wrong_checksum and not sinc.bad_offset", true),
    ] {
        assert_eq!(passes(&mut decoder(filter).unwrap(), &[]), holds, "{filter}");
    }
}

#[test]
fn a_mistake_is_placed_and_explained() {
    for (filter, message) in [
        (
            "sinc && sinc.grup == 1",
            "column 9: unknown field `sinc.grup`; did you mean `sinc.group`",
        ),
        ("sinc.done == 2", "column 14: `sinc.done` is between 0 and 1"),
        ("sinc.carrier == roce", "column 17: unknown label `roce`; did you mean `rocev2`?"),
        ("ip.src == 10.0.0.0/33", "column 11: `10.0.0.0/33` is not an IPv4 address or prefix"),
        ("ip.src == ip.ttl", "column 11: `ip.src` cannot be compared with `ip.ttl`"),
        ("sinc == 1", "column 9: `sinc` has no value"),
        ("sinc & udp", "column 6: `sinc` is no integer; to join tests, write `&&`"),
        ("(sinc", "column 6: expected `)`"),
        ("sinc)", "column 5: this bracket closes nothing"),
        ("sinc.seq in {}", "column 14: expected a value"),
        ("sinc.value[0] == 1", "column 11: slices are not supported"),
    ] {
        let error = decoder(filter).err().unwrap().to_string();
        assert!(error.contains(message), "{filter}: {error}");
    }
}

#[test]
fn depth_is_bounded_and_length_is_not() {
    for opening in ["(", "!", "not ("] {
        let error = decoder(&opening.repeat(100_000)).err().unwrap();
        assert!(error.to_string().contains("nested more than 64 deep"));
        assert!(error.pointer().unwrap().len() < 300);
    }
    let long = "ip.ttl == 1 or ".repeat(20_000) + "ip.ttl == 64";
    assert!(passes(&mut decoder(&long).unwrap(), &[]));
}
