//! Every reader, on files as people write and save them.

use crate::desk::Desk;

struct Sample {
    /// A kind of `sinckit schema`, or `result`.
    kind: &'static str,
    file: &'static str,
    /// Its output depends on the file.
    row: (i32, &'static str),
    /// Without it, the desk's file is the clean one.
    clean: Option<&'static str>,
    /// Spells the clean text as somebody else would.
    respell: fn(&str) -> String,
}

const SAMPLES: [Sample; 9] = [
    Sample {
        kind: "profile",
        file: "profile.yaml",
        row: (0, "profile show"),
        clean: Some(
            "sinc:
  udp_port: 47000
  byte_order: little
  timeout: 10ms
  slack: 10us
  operands: {cas: [new, result, key: 16, reserved: 16, expected]}
  operations: {1: {op: sum, type: i32}, 2: {op: max, type: i32}}
ccm: {ether_type: 35000, tag: [reserved: 4, ar_id: 24, cc, reserved: 3]}",
        ),
        respell: |_| {
            "SINC:
  UDP-Port: 47_000
  Byte_Order: Little
  timeout:\t10 MS
  slack: 10µs
  operands: {CAS: [New, RESULT, Key: '16', Reserved: 0x10, expected]}
  operations: {'1': &one {op: SUM, type: I32}, 0x2: {<<: *one, op: max}}
ccm: {ether_type: 3.5e4, tag: [reserved: \"4\", AR-ID: 2_4, CC, reserved: 3]}
limits:"
                .into()
        },
    },
    Sample {
        kind: "setup",
        file: "setup.yaml",
        row: (0, "test --cases /cases --plan --port a --port b"),
        clean: Some(
            "ports:
  - {interface: a, vlan: 100, ipv4: {addresses: 192.0.2.2-192.0.2.9, gateway_mac: '02:00:00:00:0a:01'}}
  - {interface: b, vlan: 100, ipv4: {addresses: 198.51.100.2, gateway_mac: '02:00:00:00:0a:02'}}",
        ),
        respell: |_| {
            "Ports:
  - &a {Interface: a, VLAN: '0x64', IPv4: {addresses: 192.0.2.2-192.0.2.9, Gateway-MAC: 02-00-00-00-0A-01}}
  - {<<: *a, interface: b, ipv4: {addresses: 198.51.100.2, gateway_mac: 0200.0000.0a02}}
groups:"
                .into()
        },
    },
    Sample {
        kind: "scenario",
        file: "scenario.yaml",
        row: (0, "gen <scenario.yaml -o -"),
        clean: Some(
            "seed: 1000000
traffic:
  - reduce: {group: 1000, rounds: 2, op: max, loopback: true, src_mac: '02:00:00:00:00:01'}
  - reduce: {group: 16, rounds: 2, op: max, loopback: true, src_mac: '02:00:00:00:00:01'}",
        ),
        respell: |_| {
            "Seed: 1e6
TRAFFIC:
  - Reduce: &r {group: 1_000, rounds: '2', op: MAX, loopback: Yes, Src-MAC: 020000000001}
  - reduce: {<<: *r, group: 0X10, src_mac: 2:0:0:0:0:1}"
                .into()
        },
    },
    Sample {
        kind: "sim",
        file: "sim.yaml",
        row: (0, "sim <sim.yaml"),
        clean: None,
        respell: |text| {
            (text.replace("rate: 10Gbps", "Rate: 1e4 mbit/s").replace("20kB", "20_000 B"))
                .replace("mode: md, sample: 1", "<<: {Mode: MD}, sample: '1'")
        },
    },
    Sample {
        kind: "case",
        file: "cases/one.yaml",
        row: (0, "test --cases /cases --json -"),
        clean: None,
        respell: |text| text.replace("level: must", "Level: MUST").replace("rounds: 2", "rounds: '0x2'"),
    },
    Sample {
        kind: "waivers",
        file: "waivers.yaml",
        row: (1, "verify --in <in.pcapng --out <out.pcapng --waivers <waivers.yaml"),
        clean: None,
        respell: |text| text.replace("rule: batch.value, group: 2", "Rule: Batch.Value, GROUP: '0x2'"),
    },
    Sample {
        kind: "cluster",
        file: "cluster.yaml",
        row: (0, "latency score <int.pcapng --cluster <cluster.yaml"),
        clean: None,
        respell: |text| text.replace("us", " µs").replace("horizon", "HORIZON") + "\njobs:",
    },
    Sample {
        kind: "latency-model",
        file: "model.yaml",
        row: (0, "latency score <int.pcapng --cluster <cluster.yaml --model <model.yaml --json -"),
        clean: None,
        respell: |text| text.to_uppercase().replace('[', "['").replace(", ", "', '").replace(']', "']"),
    },
    Sample {
        kind: "result",
        file: "result.json",
        row: (1, "report <result.json --json -"),
        clean: None,
        respell: |text| text.replace("  ", "\t"),
    },
];

impl Sample {
    fn clean(&self, desk: &Desk) -> String {
        self.clean.map_or_else(|| String::from_utf8(desk.read(self.file)).unwrap(), Into::into)
    }
}

#[test]
fn every_kind_of_file_has_a_sample() {
    let desk = Desk::new();
    desk.run("schema --dir /schemas").ends(0, &[]);
    let files = desk.files();
    let kinds =
        files.iter().filter_map(|it| it.strip_prefix("schemas/")?.strip_suffix(".schema.json"));
    let mut sampled: Vec<&str> = SAMPLES[..SAMPLES.len() - 1].iter().map(|it| it.kind).collect();
    sampled.sort();
    assert_eq!(kinds.collect::<Vec<_>>(), sampled);
}

#[test]
fn other_spellings_and_encodings_give_the_same_result() {
    for sample in SAMPLES {
        let (desk, (code, line)) = (Desk::new(), sample.row);
        let result = |bytes: Vec<u8>| {
            desk.write(sample.file, bytes);
            desk.run(line).ends(code, &[])
        };
        let clean = sample.clean(&desk);
        let respelt = (sample.respell)(&clean);
        assert_ne!(respelt, clean);
        let windows = format!("\u{FEFF}{}", clean.replace('\n', "\r\n"));
        let expected = result(clean.into());
        for (how, bytes) in [
            ("respelt", respelt.into()),
            ("UTF-16LE", windows.encode_utf16().flat_map(u16::to_le_bytes).collect()),
            ("UTF-16BE", windows.encode_utf16().flat_map(u16::to_be_bytes).collect()),
            ("CRLF and a byte-order mark", windows.into_bytes()),
        ] {
            assert!(result(bytes) == expected, "{}: {how}", sample.kind);
        }
    }
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    for sample in SAMPLES.iter().filter(|sample| sample.file.ends_with(".yaml")) {
        let desk = Desk::new();
        for (bytes, cause) in [
            ("a:\n\tb: 1\n".as_bytes(), ":2: "),
            (b"a:\n\tb: 1\n", "indent with spaces, not tabs"),
            ("a:\u{A0}1\n# pasted\nb: 2\n".as_bytes(), "line 1 has a no-break space"),
            (b"a: 10\xB5s\n", "save it as UTF-8"),
        ] {
            desk.write(sample.file, bytes);
            desk.run(sample.row.1).ends(2, &[sample.file, cause]);
        }
    }
    let desk = Desk::new();
    desk.write("result.json", r#"{"schema": "1"}"#);
    desk.run("report <result.json").ends(2, &["`schema` is not a whole number without quotes"]);
    desk.write("setup.yaml", "ports: [ipv4: {addresses: 192.0.2.2, gateway_mac: 02000000e001}]");
    desk.run("profile show").ends(2, &["quote one that looks like a number"]);
}
