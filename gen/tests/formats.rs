//! `packet` with `headers`.

mod common;

use common::{Run, profile, run, run_under};
use sinckit_gen::Scenario;
use sinckit_wire::{Field, FieldKind, FieldTable, LayerKind, Packet, Profile, Value};
use std::collections::BTreeSet;
use std::io::Write;
use std::process::{Command, Stdio};

const EVERY_FORMAT: &str = include_str!("../../examples/every-format.yaml");

/// The ids of the notes on each frame.
fn notes(run: &Run) -> Vec<String> {
    let table = FieldTable::compile(&Profile::default());
    let of_frame = |(packet, bytes): (Packet, &[u8])| {
        let mut ids = Vec::new();
        table.notes(&packet, bytes, |note| ids.push(note.kind.id()));
        ids.join(" ")
    };
    run.packets().map(of_frame).collect()
}

fn shown(table: &FieldTable, field: &Field, packet: &Packet, bytes: &[u8]) -> String {
    let mut values = Vec::new();
    table.values(field, packet, bytes, |value: Value<'_>| values.push(field.format(value)));
    values.join(",")
}

#[test]
fn the_example_of_every_format_is_well_formed() {
    let run = run_under("{}", EVERY_FORMAT);
    assert_eq!(notes(&run).concat(), "");
    assert!(run.packets().all(|(packet, _)| packet.stop.is_none()));
}

#[test]
fn every_field_takes_a_pattern() {
    const MORE: [&str; 5] = [
        "headers: [ip, udp, {int: {signal: probe, bitmap: 0x8040}}]",
        "headers: [ip, udp, {int: {hop_words: 5}}]",
        "headers: [ip, udp, {int: {mode: destination}}]",
        "op: cas, gap: 4",
        "op: fetch-add",
    ];
    const MARKED: &str = "int: {probe_marker: 1}";
    let listed = EVERY_FORMAT.lines().filter_map(|line| line.trim().strip_prefix("- packet: {"));
    let plain = listed.map(|keys| keys[..keys.len() - 1].split(", fields").next().unwrap());
    let domains =
        ["{bitmap: 0x8000, domain: 0x5453, ds_instruction: 0x8000}", "{mode: mx, extra_words: 1}"]
            .map(|int| format!("headers: [ip, udp, {{int: {int}}}]"));
    let entries = plain
        .filter(|keys| !keys.contains("count: "))
        .chain(MORE)
        .chain(domains.iter().map(String::as_str));
    let entries = entries.chain(["headers: [ip, udp, notification]"]);
    let craft = |keys: &str, fields: &str| {
        run_under(
            MARKED,
            &format!("traffic: [packet: {{count: 20, {keys}, fields: {{{fields}}}}}]"),
        )
    };
    let table = FieldTable::compile(&profile(MARKED));
    let mut left: Vec<_> = table.fields().iter().filter(|field| !field.is_computed()).collect();
    for keys in entries.filter(|keys| !keys.contains("key: 7")) {
        let sample = craft(keys, "");
        let (packet, bytes) = sample.packets().next().unwrap();
        for field in left.extract_if(.., |field| table.locate(field, 0, &packet, bytes).is_some()) {
            let with = |pattern| craft(keys, &format!("{}: {pattern}", field.name)).frames;
            assert_ne!(with("random"), with("{increment: {}}"), "{}", field.name);
            if field.kind != FieldKind::Bytes {
                assert_ne!(with("min"), with("max"), "{}", field.name);
            }
        }
    }
    // These are only read: other link types, fragments, IEEE 802.3 lengths and IPsec.
    let protocols: BTreeSet<_> =
        left.iter().map(|field| field.name.rsplit_once('.').unwrap().0).collect();
    assert_eq!(Vec::from_iter(protocols), ["ah", "eth", "ipv6.fraghdr", "sll", "vlan"]);
}

#[test]
fn checksums_follow_from_the_inside_out() {
    let with = |fields: &str| {
        let headers = "[ip, udp, vxlan-gpe, nsh, copy, ipv6, udp, bth]";
        notes(&run(&format!("packet: {{headers: {headers}, count: 2, fields: {{{fields}}}}}")))
    };
    assert_eq!(with("sinc.data: random, ipv6.src: random, nsh.si: random"), ["", ""]);
    assert_eq!(with("infiniband.invariant.crc: [bad, auto]"), ["roce.bad_icrc", ""]);
    assert_eq!(with("'udp.checksum[1]': [bad, offload]"), ["udp.wrong_checksum", ""]);
    let tcp = run(
        "packet: {headers: [ip, tcp, int], payload: 3, count: 2, fields: {tcp.checksum: [auto, bad]}}",
    );
    assert_eq!(notes(&tcp), ["", "tcp.wrong_checksum"]);
}

#[test]
fn a_copy_follows_the_inner_header_and_a_source_is_the_inner_host() {
    let run = run("packet: {headers: [ip, udp, geneve, copy, ip, udp], sources: 2, count: 4,
        fields: {sinc.group: [5, 6], sinc.copy.done: 1}}");
    for (name, expected) in
        [("group", [5, 6, 5, 6]), ("source", [0, 1, 0, 1]), ("seq", [0, 0, 1, 1])]
    {
        assert_eq!(run.column(&format!("sinc.copy.{name}")), expected);
    }
    assert_eq!((run.column("sinc.copy.done"), run.column("sinc.done")), (vec![1; 4], vec![0; 4]));
    assert_eq!(run.column("ip.src")[..4], [0xC000_0203, 0xC612_0001, 0xC000_0203, 0xC612_0002]);
}

#[test]
fn a_pattern_runs_through_the_hops_and_lengths_can_be_wrong() {
    let int = |fields: &str| {
        run(&format!("packet: {{headers: [ip, udp, {{int: {{hops: 3}}}}], fields: {{{fields}}}}}"))
    };
    assert_eq!(int("").column("p4int.hop.node_id"), [3, 2, 1]);
    assert_eq!(
        int("p4int.hop.latency: [7, 8], 'p4int.hop.latency[2]': 9").column("p4int.hop.latency"),
        [7, 8, 9]
    );
    assert_eq!(notes(&int("p4int.shim.length: max")), ["p4int.bad_length"]);
}

#[test]
fn a_refusal_names_the_header() {
    for (keys, says) in [
        ("headers: [ip, udp, vxlan, ip]", "headers[2]: VXLAN cannot carry"),
        ("headers: [ip, upd]", "`udp`"),
        ("headers: [pfc], op: sum", "carry no SINC"),
        ("headers: [ip], raw: 'aa'", "does not go with `raw`"),
        ("fields: {ccm.tag.cc: 1}", "`headers` choose"),
        ("fields: {sinc.carrier: 1}", "has no bits"),
    ] {
        let scenario = format!("traffic: [packet: {{{keys}}}]");
        let refusal =
            Scenario::parse("s.yaml", scenario.as_bytes(), &Profile::default()).unwrap_err();
        assert!(refusal.to_string().contains(says), "{refusal}");
    }
}

/// What stock tshark prints for these fields, or `None` if it is not installed.
fn tshark(run: &Run, names: &[&str]) -> Option<Vec<Vec<String>>> {
    let mut pcap = [0xA1B2_C3D4, 0x0004_0002, 0, 0, 0xFFFF, 1].map(u32::to_le_bytes).concat();
    for frame in &run.frames {
        pcap.extend([0, 0, frame.wire_len, frame.wire_len].map(u32::to_le_bytes).concat());
        pcap.extend(&frame.bytes);
    }
    let checks = ["ip", "udp", "tcp"].map(|protocol| format!("-o{protocol}.check_checksum:true"));
    let mut command = Command::new("tshark");
    command.args(["-r-", "-Tfields", "-dmpls.label==62000,data"]).args(checks);
    command.args(names.iter().map(|name| format!("-e{name}")));
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    child.stdin.take()?.write_all(&pcap).unwrap();
    let text = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    let text = text.replace("True", "1").replace("False", "0");
    Some(text.lines().map(|line| line.split('\t').map(String::from).collect()).collect())
}

#[test]
fn stock_tshark_reads_the_standard_headers_as_we_do() {
    const OWN_NAMES: [&str; 7] = [
        "ip.ihl",
        "tcp.data_offset",
        "vxlan.gpe_flags",
        "geneve.options_words",
        "geneve.option.words",
        "geneve.option.data",
        "roce.",
    ];
    let (run, table) = (run_under("{}", EVERY_FORMAT), FieldTable::compile(&Profile::default()));
    let is_native = |field: &&Field| {
        !field.layer.is_ours() && !OWN_NAMES.iter().any(|own| field.name.starts_with(own))
    };
    let fields: Vec<_> = table.fields().iter().filter(is_native).collect();
    let statuses =
        ["ip.checksum.status", "udp.checksum.status", "tcp.checksum.status", "gre.checksum.status"];
    let names: Vec<_> = fields.iter().map(|field| field.name).chain(statuses).collect();
    let Some(rows) = tshark(&run, &names) else {
        return eprintln!("skipped: tshark is not installed");
    };
    assert_eq!(rows.len(), run.frames.len());
    let mut differences = BTreeSet::new();
    for ((packet, bytes), row) in run.packets().zip(rows) {
        // It sees nothing behind a header of ours, and takes NSH's copy for context.
        let is_hidden = packet
            .layers()
            .iter()
            .any(|layer| layer.kind.is_ours() && layer.kind != LayerKind::Sinc);
        for (field, theirs) in fields.iter().zip(&row) {
            let ours = shown(&table, field, &packet, bytes);
            // It has these names in IPv6 and VXLAN-GPE too, and shows no ICRC in a CNP.
            let has = |kind| packet.layers().iter().any(|layer| layer.kind == kind);
            let differs_by_design = match field.name {
                "ip.version" => has(LayerKind::Ipv6),
                "vxlan.flags" => has(LayerKind::VxlanGpe),
                name => name == "infiniband.invariant.crc" && has(LayerKind::Cnp),
            };
            if ours != *theirs
                && !differs_by_design
                && !(is_hidden && (ours.starts_with(theirs) || field.name == "nsh.contextheader"))
            {
                differences.insert(format!("{}: {ours} is {theirs}", field.name));
            }
        }
        assert!(row[fields.len()..].iter().all(|status| !status.contains('0')), "{row:?}");
    }
    assert_eq!(differences, BTreeSet::new());
}
