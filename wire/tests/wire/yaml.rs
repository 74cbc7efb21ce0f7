//! The loader of every YAML file, seen through profiles.

use crate::assert_says;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use sinckit_wire::{Profile, Setup, yaml};

const PLAIN: &str = "name: größe\nsinc:\n  udp_port: 5000\n  byte_order: little\n";

fn parse(text: impl AsRef<[u8]>) -> Result<Profile, yaml::Error> {
    Profile::parse("p.yaml", text.as_ref())
}

/// The ways in which editors save a text.
fn encodings(text: &str) -> Vec<Vec<u8>> {
    let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect();
    let texts = [text.into(), text.replace('\n', "\r\n"), format!("\u{FEFF}{text}")];
    let each = |text: String| {
        [utf16(&text, u16::to_le_bytes), utf16(&text, u16::to_be_bytes), text.into()]
    };
    texts.into_iter().flat_map(each).collect()
}

#[test]
fn every_encoding_gives_the_same_values_and_lines() {
    let expected = parse(PLAIN).unwrap();
    assert_eq!((expected.name.as_str(), expected.sinc.udp_port), ("größe", 5000));
    for bytes in encodings(PLAIN) {
        assert_eq!(parse(bytes).as_ref(), Ok(&expected));
    }
    for bytes in encodings(&PLAIN.replace("little", "litle")) {
        assert_says(parse(bytes).unwrap_err(), &["p.yaml:4: sinc.byte_order: ", "`little`"]);
    }
}

#[test]
fn other_spellings_give_the_same_values() {
    for sinc in [
        "{udp-port: '5000', Byte_Order: LITTLE}",
        "{udp_port: 0x1388, byte_order: little, offset: }",
        "{udp_port: 5_000, byte_order: little} # a comment\n...",
        "{udp_port: 5e3, <<: {udp_port: 1, byte_order: little}}",
        "{<<: [{udp_port: 5000}, {udp-port: 1, byte_order: little}]}",
    ] {
        assert_eq!(
            parse(format!("---\nname: größe\nlimits:\nsinc: {sinc}")),
            parse(PLAIN),
            "{sinc}"
        );
    }
    for empty in ["", "\n", "# nothing\n", "---\n", "{}", "\u{FEFF}", "version: 1"] {
        assert_eq!(parse(empty), Ok(Profile::default()), "{empty:?}");
    }
}

#[test]
fn an_anchor_can_be_merged_and_overridden() {
    let text = "sinc:\n operations:\n  1: &sum {op: sum, type: i32}\n  2: {<<: *sum, type: f16}";
    assert_eq!(parse(text).unwrap().sinc.operations.get(2).unwrap().to_string(), "sum f16");
}

#[test]
fn an_error_has_the_file_the_line_and_the_cause() {
    for (text, line, cause) in [
        ("name: a\nsinc:\n  udp_prot: 1", 3, "unknown key `udp_prot`; did you mean `udp_port`?"),
        ("\nsinc:\n  overflow: saturated", 3, "did you mean `saturate`?"),
        ("sinc:\n  overflow: zzz", 2, "the choices are wrap, saturate"),
        ("sinc:\n\n  UDP-Port: 65536", 3, "a whole number from 0 to 65535, found `65536`"),
        ("sinc:\n  udp_port: [1]", 2, "found a list"),
        ("sinc:\n  udp_port:", 2, "found nothing"),
        ("sinc:\n  timeout: 10", 2, "needs a unit"),
        ("sinc:\n  offset:\n    unit: 0", 3, "at least 1"),
        ("limits:\n  carriers:\n    - udp\n    - upd", 4, "limits.carriers[1]"),
        ("sinc:\n  operations:\n    1: {op: xor}\n    0x2: {op: cas, type: f32}", 4, "u32, u64"),
        ("sinc:\n  operations:\n    1: {type: i32}", 3, "the key `op` is missing"),
        ("sinc:\n  operations:\n    65536: {op: xor}", 3, "0 to 65535"),
        ("sinc:\n  operations: {}", 2, "needs an operation"),
        ("name: a\nsinc:\n\tudp_port: 1", 3, "indent with spaces, not tabs"),
        ("name: a\nsinc: {}\nname: b", 3, "the key `name` is given twice"),
        ("sinc:\n  udp_port: 1\n  udp-port: 2", 3, "given twice"),
        ("sinc:\n  operations:\n    16: {op: xor}\n    0x10: {op: end}", 4, "given twice"),
        ("\nsinc: {<<: 3}", 2, "`<<` takes a map"),
        ("\nname: *nowhere", 2, "anchor"),
        ("\nname: !thing a", 2, "tag"),
        ("- a", 1, "expected `key: value` pairs, found a list"),
        ("novelty: 1\nversion: 2", 2, "version 2 needs a newer sinckit"),
        ("version: 0", 1, "versions start at 1"),
        ("\"\\e[2J\": 1", 1, "unknown key `\\u{1b}[2J`"),
    ] {
        assert_says(parse(text).unwrap_err(), &[&format!("p.yaml:{line}: "), cause]);
    }
    assert_says(parse(b"name: a\n# gr\xF6\xDFe").unwrap_err(), &["p.yaml:2: ", "not UTF-8"]);
    assert_says(parse("name: a\n---\nname: b").unwrap_err(), &["more than one document"]);
}

#[test]
fn a_file_cannot_claim_unbounded_memory_or_stack() {
    let mut doubling = format!("a0: &a0 {}\n", "x".repeat(1000));
    for level in 1..40 {
        doubling += &format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1);
    }
    let wide = format!("a: &a {}\nb: [{}]", "x".repeat(1 << 20), "*a, ".repeat(1000));
    for (text, cause) in [
        (doubling, "aliases"),
        (wide, "aliases"),
        ("a: &a [*a]".into(), "recursion"),
        ("[".repeat(100_000), "brackets"),
        ("- ".repeat(10_000), "recursion"),
        ("#".repeat(yaml::MAX_BYTES + 1), "at most 16 MiB"),
    ] {
        assert_says(parse(text).unwrap_err(), &["p.yaml", cause]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_mutated_file_is_read_or_refused_in_one_line(
        text in select(&[PLAIN, "groups:\n  7: &g {sources: [1, 2]}\n  8:\n    <<: *g\n"]),
        edits in vec((any::<Index>(), prop_oneof![any::<u8>(), select(&b"\n\r\t :-[]{}&*!|>'\"?%0"[..])]), 1..5),
    ) {
        let mut bytes = text.as_bytes().to_vec();
        for (place, byte) in edits {
            bytes.insert(place.index(bytes.len()), byte);
        }
        for error in [parse(&bytes).err(), Setup::parse("p.yaml", &bytes).err()].iter().flatten() {
            let message = error.to_string();
            prop_assert!(message.starts_with("p.yaml:") && !message.contains(char::is_control));
        }
    }
}

#[test]
fn a_name_like_no_other_gets_no_suggestion() {
    let table = sinckit_wire::FieldTable::compile(&sinckit_wire::Profile::default());
    assert_says(table.get("@@@@").unwrap_err(), &["none of the", "is like it"]);
    assert_says(table.get("sinc.sqe").unwrap_err(), &["did you mean `sinc.seq`"]);
}
