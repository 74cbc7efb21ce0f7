use crate::page::whole_manual;
use crate::validator::{KINDS, kinds_of, reader_objection, schema_objections};
use crate::{refusal, sinckit};
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// No user writes the list of the golden captures, or what `profile diff` prints.
const NOT_FOR_USERS: [&str; 2] = ["./captures/manifest.yaml", "docs/dialects.md, `a: default`"];

fn yaml_files_below(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_name().unwrap().to_string_lossy();
        if path.is_dir() && name != "target" && !name.starts_with('.') {
            found.extend(yaml_files_below(&path));
        } else if name.ends_with(".yaml") {
            found.push(path);
        }
    }
    found
}

/// A text may be only entries of `traffic`, an entry's keys, a topology or a part of a simulation.
fn completed(example: &str) -> [String; 5] {
    [
        example.into(),
        format!("traffic:\n{example}"),
        format!("traffic:\n- reduce:\n    {}", example.replace('\n', "\n    ")),
        format!("topology:\n  {}", example.replace('\n', "\n  ")),
        format!("{FABRIC}\ntraffic: [reduce: {{to: h1, rounds: 1}}]\n{example}"),
    ]
}

const FABRIC: &str = "fabric: {leaf-spine: {leaves: 4, spines: 2, hosts: 4}}";

#[test]
fn every_file_and_example_fits_the_schema_of_each_reader_that_takes_it() {
    let read = |path: PathBuf| (path.display().to_string(), fs::read_to_string(path).unwrap());
    let mut texts: Vec<_> = yaml_files_below(Path::new(".")).into_iter().map(read).collect();
    texts.push(("profile show".into(), sinckit(&["profile", "show"])));
    let files = texts.len();
    for page in whole_manual() {
        for block in page.blocks.iter().filter(|block| block.language == "yaml") {
            let start = block.text.lines().next().unwrap_or_default();
            texts.push((format!("{}, `{start}`", page.name()), block.text.clone()));
        }
    }
    texts.retain(|(name, _)| !NOT_FOR_USERS.contains(&name.as_str()));
    assert!(files > 100 && texts.len() > files + 15, "{files} files of {}", texts.len());

    let (mut problems, mut names, mut trials) = (Vec::new(), Vec::new(), Vec::new());
    for (name, text) in &texts {
        let mut wholes = completed(text).into_iter().map(|whole| (kinds_of(&whole), whole));
        let Some((kinds, text)) = wholes.find(|(kinds, _)| !kinds.is_empty()) else {
            problems.push(format!("{name}: no reader takes it"));
            continue;
        };
        for kind in kinds {
            names.push(format!("{name} as {kind}"));
            trials.push((kind, text.clone()));
        }
    }
    for (name, objection) in names.iter().zip(schema_objections(&trials)) {
        problems.extend(objection.map(|objection| format!("{name}: {objection}")));
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
    let tried: BTreeSet<&str> = trials.iter().map(|trial| trial.0).collect();
    assert_eq!(tried, KINDS.into());
}

/// A kind, a text with a hole `@`, what may fill it, and what may not. `|` parts the fillings.
const HOLES: &[[&str; 4]] = &[
    ["profile", "@: 1", "version|name", "verison|udp_port"],
    ["profile", "version: @", "1", "0|2|one"],
    ["profile", "sinc: @", "|{}", "{udp_prot: 1}|[]|7"],
    ["profile", "sinc: {udp_port: @}", "9|0xF230|'62000'|62_000|6e4", "65536|-1|1.5|high|[1]"],
    ["profile", "sinc: {@: 9}", "udp_port|udp-port", "udpport"],
    ["profile", "sinc: {udp-port: @}", "9", "65536"],
    ["profile", "ccm: {carrier: @}", "ipv4-option|ipv4_option", "ipv4"],
    ["profile", "sinc: {mpls_label: @}", "1048575", "1048576"],
    ["profile", "sinc: {timeout: @}", "10ms|1.5 s|250µs|2MIN|1e3us", "10|10 parsecs|-1ms|ms"],
    ["profile", "sinc: {overflow: @}", "wrap|saturate", "clamp|1"],
    ["profile", "sinc: {operations: {@: {op: xor}}}", "1|0x10|'0x10'", "one|-1"],
    ["profile", "sinc: {operations: {1: @}}", "{op: sum, type: f16}", "{op: add}|{type: i32}|sum"],
    ["profile", "ccm: {high: @}", "900000|1MB|1.5 MiB|0xF0000", "1MX|-5|big"],
    ["profile", "int: {by_structure: @}", "true|no|0|'Off'", "maybe|2"],
    ["setup", "groups: {7: {@: [1]}}", "sources", "source"],
    ["setup", "capture: {switch_macs: [@]}", "'02:00:00:00:00:01'|0200.0000.00a1", "'02:00'|mac"],
    ["setup", "way_back: {nsh_spi: @}", "16777215|", "16777216"],
    ["setup", "int: {signal: dscp, version: @}", "2.1|1|0.5", "3|2.2"],
    ["setup", "int: {watch: [src: @]}", "10.0.0.1|10.0.0.1-10.0.0.9|'fd00::1'", "10.0.0.0/8|host"],
    ["setup", "int: {reports: {collector: @}}", "10.0.0.1|'fd00::1'", "10.0.0|collector|5"],
    ["setup", "congestion: {host: {increase: @}}", "1Gbps|5 Mbit/s", "1Mpps|1000"],
    ["scenario", "traffic: [@]", "reduce|{lock: }|{reduce: {}}", "redcue|{lock: {}, reduce: {}}"],
    ["scenario", "@: [reduce]", "traffic", "trafic"],
    ["scenario", "traffic: [reduce: {@: 2}]", "rounds|group|name", "round|requests"],
    ["scenario", "traffic: [reduce: {rounds: @}]", "1|1_000", "0|many"],
    [
        "scenario",
        "traffic: [reduce: {sources: @}]",
        "4|[1, 5]|{up_to: 3}|{up-to: 3}",
        "0|[]|{}|[70000]|all",
    ],
    ["scenario", "traffic: [reduce: {rate: @}]", "1Mpps|10 Gbps", "fast|1000|1MB"],
    ["scenario", "traffic: [reduce: {start: @}]", "0|1ms|0.5 timeout + slack - 1us", "5|timeuot"],
    [
        "scenario",
        "traffic: [reduce: {tunnel: @}]",
        "none|nsh_ethernet|{kind: mpls}",
        "gre|{kidn: nsh}|[]",
    ],
    ["scenario", "traffic: [reduce: {gap: @}]", "4|{hex: '01 02 03 04'}", "{hx: ff}|70000"],
    ["scenario", "traffic: [reduce: {fields: {@: 1}}]", "ip.ttl|'sinc.value[0]'", "ip.tll|ttl"],
    [
        "scenario",
        "traffic: [reduce: {values: @}]",
        "1|[1, 2]|{increment: {start: 1}}|{by_source: [1, 2, 3, [4, 5]]}",
        "{incremnt: {}}|{random: {least: 1}}|{value: 1, values: [2]}|{}",
    ],
    [
        "scenario",
        "traffic: [reduce: {impair: {loss: @}}]",
        "5%|0.05|{round: 0}|[{source: [0, 1]}]",
        "5|often|{rnd: 1}",
    ],
    ["scenario", "traffic: [int: {mode: @}]", "md|none|xd", "mz"],
    [
        "scenario",
        "traffic: [packet: {payload: 4, headers: [ip, @]}]",
        "udp|tcp|{tcp: {}}",
        "upd|{tcp: {a: 1}}",
    ],
    ["sim", "FABRIC\ntraffic: [incast: {to: h1, @}]", "bytes: 1MB", "|bytes: 1MB, form: h2"],
    ["sim", "FABRIC\ntraffic: [incast: {to: h1, bytes: 1, from: @}]", "h2..h4|[h2]", "2|{h2: 1}"],
    [
        "case",
        "id: a\ntitle: A\nscenario: {traffic: [reduce]}\n@",
        "rules: [batch.value]",
        "|rules: [a]",
    ],
    ["sim", "FABRIC\ntraffic: [@: {bytes: 1kB}]", "all_reduce|all-reduce", "allreduce"],
    ["waivers", "waivers: [{rule: @, reason: known}]", "batch.value", "batch.valeu|7"],
    ["waivers", "waivers: [{rule: batch.value, @}]", "reason: known", "|raeson: known"],
    ["cluster", "thresholds: [@]", "16x|50us", "16|x"],
    ["cluster", "nodes: {a: {link: @}}", "7/3", "7|a/b"],
    ["latency-model", "MODEL\nbias: @", "0|-1.5", "101|heavy"],
    ["latency-model", "MODEL\nbias: 0\n@", "", "bais: 0"],
];

#[test]
fn the_schemas_take_and_refuse_what_the_readers_do() {
    let model = sinckit_latency::Model::default().to_yaml().replace("\nbias:", "\n#");
    let mut trials = Vec::new();
    for &[kind, text, good, bad] in HOLES {
        let text = text.replace("FABRIC", FABRIC).replace("MODEL", &model);
        for (fillings, is_good) in [(good, true), (bad, false)] {
            trials.extend(fillings.split('|').map(|one| (kind, text.replace('@', one), is_good)));
        }
    }
    let texts: Vec<_> = trials.iter().map(|(kind, text, _)| (*kind, text.clone())).collect();
    let mut problems = Vec::new();
    for ((kind, text, is_good), schema) in trials.iter().zip(schema_objections(&texts)) {
        let reader = reader_objection(kind, text);
        if [&reader, &schema].map(Option::is_none) != [*is_good; 2] {
            problems.push(format!("{kind} `{text:.200}`: reader {reader:?}, schema {schema:?}"));
        }
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

#[test]
fn one_schema_is_printed_as_the_folder_has_it() {
    let folder = tempfile::tempdir().unwrap();
    let nested = folder.path().join("a/b");
    sinckit(&["schema", "--dir", nested.to_str().unwrap()]);
    assert_eq!(fs::read_dir(&nested).unwrap().count(), KINDS.len());
    let printed = sinckit(&["schema", "waivers"]);
    assert_eq!(printed, fs::read_to_string(nested.join("waivers.schema.json")).unwrap());
    assert!(printed.contains("/draft/2020-12/schema"));

    assert!(refusal(&["schema", "profil"]).contains("profile"));
    assert!(refusal(&["schema", "--dir", "Cargo.toml"]).contains("cannot create Cargo.toml"));
}
