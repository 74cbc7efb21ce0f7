//! Every workload on every carrier, and in every tunnel.

mod common;

use common::{Run, profile, run, run_under};
use sinckit_gen::{Scenario, Script};
use sinckit_wire::yaml::{Document, Path};
use sinckit_wire::{Carrier, TunnelKind};

const CARRIERS: [(&str, Carrier); 4] = [
    ("udp", Carrier::Udp),
    ("ip", Carrier::Ip),
    ("ethernet", Carrier::Ethernet),
    ("rocev2", Carrier::Rocev2),
];
const WORKLOADS: &str = "
    reduce: {op: xor, elements: 7, per_packet: 5, rounds: 2, gap: 1, control: [start, end]},
    lock: {requests: 4, vlan: 7}, sequencer: {loopback: true, trailer: 3},
    erasure: {chunk: 9}, erasure: {task: repair, chunk: 9}, packet: {fields: {sinc.seq: 99}}";

/// The keys that ask for each, and what a reader should find.
fn routes() -> impl Iterator<Item = (String, Carrier, Option<TunnelKind>)> {
    let tunnels = || [None].into_iter().chain(TunnelKind::ALL.iter().copied().map(Some));
    let all =
        CARRIERS.into_iter().flat_map(move |carrier| tunnels().map(move |kind| (carrier, kind)));
    all.filter(|((_, carrier), kind)| *carrier != Carrier::Ethernet || kind.is_none()).map(
        |((name, carrier), kind)| {
            let tunnel = kind.map_or("none", TunnelKind::name);
            (format!("carrier: {name}, tunnel: {tunnel}"), carrier, kind)
        },
    )
}

fn messages(run: &Run) -> Vec<&[u8]> {
    run.packets().map(|(packet, bytes)| packet.message(bytes).unwrap().bytes).collect()
}

#[test]
fn every_route_carries_the_same_messages_soundly() {
    let plain = run(WORKLOADS);
    for (keys, carrier, tunnel) in routes() {
        let routed = run_under("{}", &format!("{{{keys}, traffic: [{WORKLOADS}]}}"));
        assert_eq!(messages(&routed), messages(&plain), "{keys}");
        for (packet, bytes) in routed.packets() {
            assert_eq!((packet.carrier(), packet.tunnel_kind()), (Some(carrier), tunnel));
            assert_eq!(packet.leading_header(bytes), packet.message(bytes).map(|own| own.header()));
            assert!(!packet.is_damaged(bytes), "{keys}");
        }
    }
}

#[test]
fn a_full_packet_fills_the_mtu_with_all_its_headers() {
    for (keys, carrier, _) in routes() {
        for workload in ["reduce: {op: xor,", "erasure: {"] {
            let longest = |mtu| {
                let run = run(&format!("{workload} {keys}, sources: 1, vlan: 5, mtu: {mtu}}}"));
                run.frames[0].bytes.len() - 18
            };
            let unit = if carrier == Carrier::Rocev2 { 4 } else { 1 };
            assert!((1502 - unit..=1501).contains(&longest(1501)), "{keys}");
            assert!(longest(100_000) > 65_530, "{keys}");
        }
    }
}

#[test]
fn impairments_work_on_every_route() {
    for (keys, carrier, tunnel) in routes() {
        let with = |impair| run(&format!("reduce: {{{keys}, rounds: 8, impair: {{{impair}}}}}"));
        let (clean, corrupt) = (with(""), with("corrupt: 100%"));
        let has_checksum = matches!(carrier, Carrier::Udp | Carrier::Rocev2)
            || tunnel.is_some_and(TunnelKind::is_over_udp);
        for ((packet, before), after) in clean.packets().zip(&corrupt.frames) {
            assert_eq!(packet.is_damaged(&after.bytes), has_checksum, "{keys}");
            let is_hit = packet.message(before) != packet.message(&after.bytes);
            assert!(has_checksum || is_hit, "{keys}");
        }
        let mended = with("corrupt: {share: 100%, field: sinc.data, mend: true}");
        assert!(mended.packets().all(|(packet, bytes)| !packet.is_damaged(bytes)), "{keys}");
        assert!(messages(&mended).iter().zip(messages(&clean)).all(|(one, other)| *one != other));
        let thinned = with("loss: {source: [1, 2, 3]}, duplicate: {round: 0}");
        assert_eq!(thinned.column("sinc.seq"), [0, 0, 1, 2, 3, 4, 5, 6, 7], "{keys}");
    }
}

#[test]
fn a_tunnel_takes_the_keys_of_a_setup() {
    let geneve = run("sequencer: {sources: [2], tunnel: \
                      {kind: geneve-ethernet, ingress: '::1', egress: '::2', vni: 77}}");
    let fields = ["ipv6.src", "ipv6.dst", "geneve.vni", "ip.src"];
    assert_eq!(fields.map(|name| geneve.column(name)), [[1], [2], [77], [0xC612_0003]]);
    assert_eq!(geneve.column("eth.src"), [0x0200_0000_0003; 2]);
    assert_eq!(geneve.column("udp.srcport"), [50_002; 2]);
    let mpls = run("packet: {tunnel: {kind: mpls, labels: [16, 17]}}");
    assert_eq!(mpls.column("mpls.label"), [16, 17, 62_000]);
}

#[test]
fn the_psn_follows_the_seqnum() {
    let run = run("packet: {carrier: rocev2, seq: 0x01FFFFFF, count: 2}");
    assert_eq!(run.column("infiniband.bth.psn"), [0xFF_FFFF, 0]);
}

#[test]
fn an_entry_overrules_the_scenario() {
    let run = run_under(
        "{}",
        "{carrier: ip, tunnel: lisp, traffic: [packet: {}, packet: {carrier: rocev2, tunnel: none},
          packet: {carrier: ethernet}, packet: {headers: [ip, udp]}, packet: {payload: 1}]}",
    );
    let found = run.packets().map(|(packet, _)| (packet.carrier(), packet.tunnel_kind()));
    let untunnelled =
        [Carrier::Rocev2, Carrier::Ethernet, Carrier::Udp].map(|one| (Some(one), None));
    let expected = [(Some(Carrier::Ip), Some(TunnelKind::Lisp))].into_iter().chain(untunnelled);
    assert_eq!(Vec::from_iter(found), Vec::from_iter(expected.chain([(None, None)])));
}

#[test]
fn a_route_outside_the_limits_gets_a_warning() {
    let profile = profile("limits: {carriers: [udp, ip], tunnels: [nsh]}");
    for (keys, warnings) in
        [("carrier: ip, tunnel: nsh", 0), ("carrier: rocev2", 1), ("tunnel: lisp", 1)]
    {
        let text = format!("traffic: [lock: {{{keys}}}]");
        let scenario = Scenario::parse("s.yaml", text.as_bytes(), &profile).unwrap();
        assert_eq!(scenario.warnings().len(), warnings, "{keys}");
    }
}

#[test]
fn a_script_that_cannot_be_moved_is_unsupported_and_not_wrong() {
    let compile = |keys: &str| {
        let text = format!("traffic: [reduce: {{{keys}}}]");
        let document = Document::parse("s.yaml", text.as_bytes()).unwrap();
        let mut script: Script = document.read().unwrap();
        script.carry_by_default(Carrier::Ip, None);
        let scenario = Scenario::compile(&script, &document, &Path::root(), &profile("{}"));
        scenario.map(drop).map_err(|refusal| refusal.unsupported.is_some())
    };
    assert_eq!(compile("fields: {udp.checksum: bad}"), Err(true));
    assert_eq!(compile("fields: {udp.checksum: bad}, carrier: udp"), Ok(()));
    assert_eq!(compile("fields: {udp.checksum: worse}"), Err(false));
}

#[test]
fn a_narrow_key_is_blamed_only_for_what_a_wide_one_holds() {
    let narrow = profile("sinc: {operands: {fetch-add: [key: 8, addend, result]}}");
    let compile = |key: &str| {
        let text = format!("traffic: [sequencer: {{key: {key}}}]");
        let document = Document::parse("s.yaml", text.as_bytes()).unwrap();
        let script: Script = document.read().unwrap();
        let scenario = Scenario::compile(&script, &document, &Path::root(), &narrow);
        scenario.map(drop).map_err(|refusal| refusal.unsupported.is_some())
    };
    assert_eq!(compile("255"), Ok(()));
    assert_eq!(compile("256"), Err(true));
    assert_eq!(compile("0x100000000"), Err(false));
    assert_eq!(compile("lock"), Err(false));
}
