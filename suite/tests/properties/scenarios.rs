//! Random profiles and traffic, as YAML.

use crate::run::Dice;
use sinckit_wire::TunnelKind;

pub fn impairments(dice: &mut Dice, reuse: bool) -> String {
    let impairments = [
        "loss: 3%",
        "duplicate: [{share: 4%}, {share: 2%, delay: 1.5 timeout}, {share: 2%, delay: 3 slack}]",
        "reorder: 20%",
        "straggler: [{share: 2%, delay: 0.7 timeout}, {share: 1%}, {share: 1%, delay: 2 slack}]",
        "corrupt: [{share: 2%}, {share: 1%, field: udp.length}, {share: 1%, field: udp.dstport}, {share: 1%, mend: true}]",
    ];
    dice.some(3, &impairments).replace("mend: true", &format!("mend: {reuse}"))
}

pub fn profile(dice: &mut Dice, pins: &str) -> String {
    let choices = [
        "byte_order: little",
        "overflow: saturate",
        "rounding: truncate",
        "subnormals: flush",
        "offset: {from: start, unit: 4}",
        "timeout: 2ms",
        "retain: 200ms",
        "operands: {fetch-add: [result, reserved: 8, addend, key: 24], cas: [new, result, key: 16, expected]}",
    ];
    let sinc: Vec<String> =
        [dice.some(4, &choices), pins.into()].into_iter().filter(|s| !s.is_empty()).collect();
    let limits = dice.some(8, &["sources: 4", "elements: 6", "batches: 3"]);
    format!("sinc: {{{}}}\nlimits: {{{limits}}}", sinc.join(", "))
}

pub fn scenario(dice: &mut Dice, impair: &str, is_wild: bool) -> String {
    let mut text = format!("seed: {}\nimpair: {{{impair}}}\ntraffic:\n", dice.below(1 << 30));
    // A repair takes the groups behind its own too.
    for group in (1..=1 + dice.below(4)).map(|entry| 16 * entry) {
        let mut keys = vec![format!("group: {group}, sources: {}", dice.pick(&[2, 3, 4, 4, 7, 1]))];
        keys.push(format!(
            "interval: {}us",
            dice.pick(&[1, 20, 150, 900][..3 + usize::from(is_wild)])
        ));
        keys.push(
            dice.some(3, &["loopback: true", "ip: 6", "vlan: [5, 6]", "gap: 8", "seq: 0xFFFFFFF0"]),
        );
        let carrier = dice.pick(&["udp", "udp", "udp", "udp", "ip", "ethernet", "rocev2"]);
        keys.push(format!("carrier: {carrier}"));
        if carrier == "ethernet" {
            keys[2] = keys[2].replace("ip: 6", "tunnel: none");
        } else if dice.one_in(3) {
            keys.push(format!("tunnel: {}", dice.pick(TunnelKind::ALL).name()));
        }
        if is_wild && carrier != "udp" {
            let odd = "fields: {sinc.reserved: [0, 0, 9]}";
            keys.push(dice.some(5, &["control: [start, end]", "trailer: 6", "start: 70ms", odd]));
        } else if is_wild {
            let odd =
                "fields: {sinc.reserved: [0, 0, 9], udp.checksum: [auto, auto, offload, auto, 0]}";
            keys.push(dice.some(5, &["control: [start, end]", "trailer: 6", "start: 70ms", odd]));
        }
        let integer = dice.pick(&["u32", "u64"]);
        let (workload, own) = match dice.below(if is_wild { 7 } else { 5 }) {
            0 => (
                "sequencer",
                format!("type: {integer}, requests: 60, key: [0, 1], addend: [1, 1, 3]"),
            ),
            1 if is_wild => {
                ("lock", format!("type: {integer}, requests: 80, keys: {}", dice.pick(&[1, 3])))
            }
            5 => ("packet", "count: 60, payload: 30, fields: {ip.id: {increment: {}}}".into()),
            6 => ("packet", format!("count: 40, op: {}", dice.pick(&["unknown", "cas", "end"]))),
            2 if dice.one_in(2) => {
                let task = dice.pick(&["write", "write", "read", "repair"]);
                (
                    "erasure",
                    format!(
                        "task: {task}, parities: {}, stripes: 30, chunk: 21",
                        1 + dice.below(3)
                    ),
                )
            }
            _ => ("reduce", reduce(dice, is_wild)),
        };
        if own.contains("payload") {
            keys = vec![keys.remove(1)];
        }
        keys.retain(|key| !(key.is_empty() || own.contains("repair") && key.contains("control")));
        text += &format!("  - {workload}: {{{}, {own}}}\n", keys.join(", "));
    }
    if text.contains("carrier: ip") || text.contains("carrier: ethernet") {
        // No checksum covers their message, so any corruption is as if it were mended.
        let corrupt = impair.find("corrupt").map_or("", |at| &impair[at..]);
        let kept =
            if corrupt.contains("mend: true") { "corrupt: {share: 2%, mend: true}" } else { "" };
        text = text.replacen(corrupt, kept, 1);
    }
    text
}

fn reduce(dice: &mut Dice, is_wild: bool) -> String {
    let types = ["i32", "u32", "i64", "u64", "f32", "f16", "bf16", "f64"];
    let element = dice.pick(if is_wild { &types } else { &types[..4] });
    let values = match (is_wild, element.contains('f'), dice.below(3)) {
        (true, true, 0) => "[max, max, min, 1, nan, 0.00000006, inf, -inf, -0.0, 3, 1e-40]",
        (true, _, 1) => "1",
        _ => "random",
    };
    let (window, elements) = (dice.pick(&[1, 1, 5]), dice.pick(&[1, 3, 8]));
    let operation = match dice.pick(&["sum", "sum", "sum", "min", "max", "xor"]) {
        "xor" => "op: xor".into(),
        op => format!("op: {op}, type: {element}, values: {values}"),
    };
    format!("{operation}, rounds: 40, elements: {elements}, window: {window}")
}
