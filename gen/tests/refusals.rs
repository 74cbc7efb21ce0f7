mod common;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sinckit_gen::Scenario;
use sinckit_wire::{Profile, Source};

fn parse(workload: &str, keys: &str, profile: &Profile) -> Result<Scenario, String> {
    let text = format!("traffic:\n  - {workload}:\n      {}\n", keys.replace("; ", "\n      "));
    Scenario::parse("s.yaml", text.as_bytes(), profile).map_err(|error| error.to_string())
}

#[test]
fn an_error_names_the_line_and_the_cause() {
    for (workload, keys, line, cause) in [
        ("reduse", "rounds: 1", 2, "did you mean `reduce`"),
        ("reduce", "rounds: 1; elemnts: 1", 4, "did you mean `elements`"),
        ("reduce", "group: 0x1000000", 3, "at most 0xFFFFFF"),
        ("reduce", "sources: 65536", 3, "at most 65535 sources"),
        ("reduce", "sources: [1, 1]", 3, "each once"),
        ("reduce", "rounds: 18446744073709551615", 2, "over 4,000,000,000 packets"),
        ("reduce", "elements: 18446744073709551615", 2, "over 4,000,000,000 packets"),
        ("reduce", "rounds: 1000; rate: 1e-9pps", 2, "over a year"),
        ("reduce", "rate: 10", 3, "needs a unit"),
        ("reduce", "start: timeout - 1s", 3, "below zero"),
        ("reduce", "mtu: 40", 3, "no room"),
        ("reduce", "op: xor; type: i32", 4, "takes no `type`"),
        ("reduce", "type: f16; values: 1e9", 4, "does not fit"),
        ("reduce", "values: {by_source: [1, 2]}", 3, "each of the 4 sources"),
        ("reduce", "ip: 4; src: '::1'", 4, "IPv4"),
        ("reduce", "fields:;   ip.ttl: 1;   ip.id: [1, 65536]", 5, "does not fit in 16 bits"),
        ("reduce", "fields: {ip.tll: 1}", 3, "did you mean `ip.ttl`"),
        ("reduce", "fields: {ipv6.flow: 1}", 3, "have no `ipv6.flow`"),
        ("reduce", "fields: {'sinc.value[8]': 1}", 3, "have no `sinc.value[8]`"),
        ("reduce", "fields: {ip.checksum: offload}", 3, "unknown value `offload`"),
        ("reduce", "fields: {sinc.data: 'ff'}", 3, "32 bytes here, not 1"),
        ("reduce", "impair: {loss: {source: 4}}", 3, "source 4 sends nothing"),
        ("reduce", "impair: {loss: {round: 1}}", 3, "there is no round 1"),
        ("reduce", "impair: {straggler: {delay: 1s}}", 3, "say which packets"),
        ("reduce", "impair: {corrupt: {share: 1%, field: sinc.key}}", 3, "have no `sinc.key`"),
        ("reduce", "rounds: 1e8; impair: {straggler: {source: 0, delay: 1h}}", 2, "512 MB"),
        ("reduce", "carrier: roce", 3, "rocev2"),
        ("reduce", "tunnel: genve", 3, "did you mean `geneve`"),
        ("reduce", "tunnel:;   kind: mpls;   labels: [3]", 5, "a label is from 16"),
        ("reduce", "tunnel: {ingress: '::1'}", 3, "one version of IP"),
        ("lock", "carrier: ethernet; tunnel: nsh", 4, "which has no IP"),
        ("lock", "carrier: ethernet; ip: 6", 4, "which has no IP"),
        ("packet", "headers: [ip]; tunnel: nsh", 4, "does not go with `headers`"),
        ("packet", "payload: 1; carrier: ip", 4, "does not go with `payload`"),
        ("packet", "truncate: 15; tunnel: lisp", 2, "needs a whole SINC header"),
        ("packet", "data: 65480; tunnel: lisp", 2, "longer than IP allows"),
        ("erasure", "sources: 200; parities: 57", 4, "at most 256 chunks"),
        ("erasure", "parities: 0", 3, "at least one parity"),
        ("erasure", "type: u32", 3, "takes no `type`"),
        ("erasure", "lost: 1", 3, "is for the tasks `read` and `repair`"),
        ("erasure", "task: read; per_hop: 2", 4, "is for the task `repair`"),
        ("erasure", "task: read; lost: 6", 4, "there is no chunk 6"),
        ("erasure", "task: read; lost: [1, 1]", 4, "listed twice"),
        ("erasure", "task: read; lost: 4", 4, "nothing to decode"),
        ("erasure", "task: read; lost: [0, 1, 2]", 4, "`parities` is only 2"),
        ("erasure", "task: read; helpers: [1, 2, 3]", 4, "it takes 4 chunks"),
        ("erasure", "task: read; helpers: [0, 1, 2, 3]", 4, "chunk 0 is `lost`"),
        ("erasure", "task: repair; group: 0xFFFFFF", 4, "above 0xFFFFFF"),
        ("erasure", "task: repair; control: [end]", 4, "one for each hop"),
        ("erasure", "chunk: 18446744073709551615", 2, "over 4,000,000,000 packets"),
        ("sequencer", "key: 1; fields: {sinc.key: 2}", 4, "set twice"),
        ("packet", "raw: 0x10", 3, "in quotes"),
        ("packet", "data: '0010'", 3, "expected a length"),
        ("packet", "raw: 'ff'; vlan: 1", 4, "does not go with `raw`"),
        ("packet", "data: 65535", 2, "too long"),
        ("packet", "op: sum; addend: 1", 4, "have no `sinc.addend`"),
    ] {
        let error = parse(workload, keys, &Profile::default()).unwrap_err();
        assert!(error.starts_with(&format!("s.yaml:{line}: ")) && error.contains(cause), "{error}");
    }
}

#[test]
fn defaults_come_from_what_the_profile_has() {
    let profile =
        common::profile("sinc: {operations: {1: {op: max, type: f32}, 2: {op: cas, type: u64}}}");
    assert_eq!(parse("reduce", "rounds: 1", &profile).unwrap().packets(), 4);
    assert_eq!(parse("lock", "requests: 3", &profile).unwrap().packets(), 12);
    assert!(parse("sequencer", "requests: 1", &profile).unwrap_err().contains("no `fetch-add`"));
}

#[test]
fn traffic_that_cannot_be_computed_gets_a_warning() {
    let profile = common::profile("limits: {sources: 4}");
    let warnings = |keys| parse("reduce", keys, &profile).unwrap().warnings().to_vec();
    assert_eq!(warnings("rounds: 9"), []);
    assert!(warnings("rate: 100pps")[0].to_string().contains("takes 30ms"));
    assert!(warnings("sources: 5")[0].to_string().contains("`limits`"));
}

const KEYS: &str = "group sources seq gap start interval vlan trailer rounds elements per_packet mtu \
                    window values requests keys shared count op source data truncate payload addend \
                    parities stripes first_stripe chunk";
const VALUES: [&str; 16] = [
    "0",
    "1",
    "3",
    "17",
    "65535",
    "4294967295",
    "18446744073709551615",
    "[0, 65535]",
    "random",
    "720h",
    "limit + 1",
    "{up_to: 70000}",
    "{decrement: {step: max}}",
    "{hex: ''}",
    "cas",
    "1e11 retain",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_mix_of_extremes_is_refused_or_runs_in_order(
        workload in prop::sample::select(&["reduce", "lock", "sequencer", "erasure", "packet"][..]),
        keys in prop::sample::subsequence(KEYS.split_whitespace().collect::<Vec<_>>(), 1..3),
        values in prop::array::uniform2(prop::sample::select(&VALUES[..])),
    ) {
        let pairs: Vec<String> = keys.iter().zip(values).map(|(key, value)| format!("{key}: {value}")).collect();
        let keys = pairs.join("; ") + "; impair: {corrupt: 50%, reorder: 50%}";
        match parse(workload, &keys, &common::profile("limits: {elements: 9, sources: 65535}")) {
            Err(error) => prop_assert!(error.starts_with("s.yaml:"), "{}", error),
            Ok(scenario) => {
                let (mut frames, mut time) = (scenario.frames(None), 0);
                for _ in 0..scenario.packets().min(20) {
                    prop_assert!(frames.advance().unwrap() && frames.frame().time >= time);
                    time = frames.frame().time;
                }
            }
        }
    }
}
