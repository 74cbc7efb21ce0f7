//! Every command, with every file that it takes.

use crate::desk::{Desk, SINCKIT};
use std::process::Command;

/// An exit status and a command line. `<` marks a sample that it reads, `>` a file that it writes,
/// `/` a folder, and `@` stands for text that would steer a terminal.
pub type Row = (i32, &'static str);

pub const OFFLINE: &[Row] = &[
    (0, "gen <scenario.yaml --output >a.pcapng"),
    (0, "gen <scenario.yaml --otg >a.json --otg-port @1 --otg-port @2"),
    (0, "switch --in <in.pcapng --output >a.pcapng"),
    (
        1,
        "verify --in <in.pcapng --out <out.pcapng --waivers <waivers.yaml --device @ --case @ \
         --json >a.json --html >a.html --junit >a.xml --artifacts /kept",
    ),
    (0, "explain <both.pcapng --output >a.pcapng --json >a.json"),
    (0, "decode <in.pcapng --tree"),
    (0, "decode <in.pcapng --format json --field frame.number"),
    (1, "diff <in.pcapng <out.pcapng --json >a.json"),
    (0, "rewrite --infile <out.pcapng --to-profile <other.yaml --output >a.pcapng"),
    (0, "rewrite <out.pcapng --requests <in.pcapng --until 1s --output >a.pcapng"),
    (0, "dissector --also <other.yaml --output >a.lua"),
    (0, "dissector install --also <other.yaml --dir /plugins"),
    (0, "dissector colors"),
    (
        0,
        "test --waivers <waivers.yaml --cases /cases --device @ --json >a.json --html >a.html \
         --junit >a.xml --artifacts /kept",
    ),
    (1, "report <result.json --json >a.json --html >a.html"),
    (0, "sim <sim.yaml --output >a.pcapng --setup-out >a.yaml --json >a.json"),
    (0, "latency train <int.pcapng --cluster <cluster.yaml --model <model.yaml --output >a.yaml"),
    (
        0,
        "latency score <int.pcapng --cluster <cluster.yaml --model <model.yaml \
         --tune-on <int.pcapng --json >a.json",
    ),
    (
        0,
        "monitor <both.pcapng --cluster <cluster.yaml --model <model.yaml --json >a.json \
         --metrics >a.prom --events >a.jsonl",
    ),
    (0, "monitor --sim <sim.yaml --json >a.json"),
    (0, "profile show"),
    (0, "profile diff <profile.yaml <other.yaml"),
    (0, "profile guess --in <in.pcapng --out <out.pcapng --output >a.yaml --json >a.json"),
    (0, "schema waivers --output >a.json"),
    (0, "schema --dir /schemas"),
    (0, "completions bash --output >a.sh"),
    (0, "man verify"),
    (0, "man --dir /pages"),
];

/// These need interfaces or a screen: tests/live/endings.rs and tests/top.rs end them. Here they
/// get only as far as the check of their files.
pub const LIVE: &[&str] = &[
    "gen <scenario.yaml --intf1 none0 --record >a.pcapng",
    "replay <in.pcapng --to-profile <other.yaml --intf1 none0 --record >a.pcapng",
    "capture --interface none0 --output >a.pcapng",
    "bridge --port none0 --port none1 --to-profile <other.yaml",
    "bench --port none0 --port none1 --json >a.json --html >a.html",
    "top --sim <sim.yaml --cluster <cluster.yaml --model <model.yaml",
];

pub fn lines() -> impl Iterator<Item = &'static str> {
    OFFLINE.iter().map(|&(_, line)| line).chain(LIVE.iter().copied())
}

/// The words that start with `mark`.
pub fn marked(line: &str, mark: char) -> Vec<&str> {
    line.split(' ').filter(|word| word.starts_with(mark)).collect()
}

/// What `lines` lack of the command at `path`, and of all below it.
fn gaps(path: &[&str], lines: &[&str]) -> Vec<String> {
    let help = Command::new(SINCKIT).args(path).arg("-h").output().unwrap().stdout;
    let help = String::from_utf8(help).unwrap();
    let section = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let below: Vec<&str> = (section.take_while(|line| !line.is_empty()))
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next().filter(|name| *name != "help"))
        .collect();
    let own: Vec<Vec<&str>> = (lines.iter().map(|line| line.split(' ').collect::<Vec<_>>()))
        .filter(|words| words.starts_with(path))
        .collect();
    let mut gaps = Vec::from_iter(own.is_empty().then(|| path.join(" ")));
    for line in help.lines().filter(|line| line.trim_start().starts_with('-')) {
        let words: Vec<&str> = line.split_whitespace().take(3).collect();
        let is_path = |word: &str| ["<FILE>", "<DIR>"].iter().any(|it| word.contains(it));
        let Some(&[flag, _]) = words.windows(2).find(|pair| is_path(pair[1])) else { continue };
        let is_given = own.iter().any(|words| words.contains(&flag));
        if !is_given && !["--profile", "--setup"].contains(&flag) {
            gaps.push(format!("{} {flag}", path.join(" ")));
        }
    }
    gaps.extend(below.iter().flat_map(|name| self::gaps(&[path, &[name]].concat(), lines)));
    gaps
}

#[test]
fn the_table_has_every_command_and_every_flag_that_names_a_file() {
    assert_eq!(gaps(&[], &lines().collect::<Vec<_>>()), [""; 0]);
    assert_eq!(gaps(&["profile", "show"], &["profile diff"]), ["profile show"]);
    assert_eq!(gaps(&["diff"], &["diff a b"]), ["diff --json"]);
}

#[test]
fn every_command_works_in_a_folder_with_spaces_and_accents() {
    for &(code, line) in OFFLINE {
        let desk = Desk::new();
        desk.run(line).ends(code, &[]);
        for output in marked(line, '>') {
            assert!(!desk.read(output).is_empty(), "{line}: {output}");
        }
    }
}
