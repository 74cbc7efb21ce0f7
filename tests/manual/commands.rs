//! Each `sinckit` command in the manual or in `--help` is one that the program's parser takes.

use crate::lab::SINCKIT;
use crate::page::{Page, whole_manual};
use crate::transcript::{steps, unwrapped};
use std::process::Command;

/// Programs that run the command that follows their own arguments.
const LAUNCHERS: [&str; 8] = ["sudo", "exec", "env", "ip", "ssh", "mpirun", "mpiexec", "srun"];

/// The arguments of each `sinckit` in a line of shell. The brackets of a synopsis are left out.
fn calls(line: &str) -> Vec<Vec<String>> {
    let words = shlex::split(line).unwrap_or_else(|| line.split(' ').map(Into::into).collect());
    let mut calls = Vec::new();
    let parts = |word: &String| ["|", "||", "&", "&&", "do", "then"].contains(&word.as_str());
    for command in words.split_inclusive(|word| parts(word) || word.ends_with(';')) {
        let Some(place) = command.iter().position(|word| word == "sinckit") else { continue };
        if place > 0 && !LAUNCHERS.contains(&command[0].as_str()) && !command[0].contains('=') {
            continue;
        }
        let is_argument = |word: &&String| {
            !parts(word) && !word.trim_start_matches('2').starts_with(['<', '>']) && *word != "…"
        };
        let arguments = command[place + 1..].iter().take_while(is_argument);
        calls.push(arguments.map(|word| without_synopsis_marks(word).into()).collect());
    }
    let quoted = words.iter().filter(|word| word.starts_with("sinckit ") && *word != line);
    calls.extend(quoted.flat_map(|command| self::calls(command)));
    calls
}

fn without_synopsis_marks(word: &str) -> &str {
    let word = word.trim_end_matches(['…', ';']);
    let word = if word.starts_with("[-") { &word[1..] } else { word };
    if word.contains('[') { word } else { word.trim_end_matches(']') }
}

/// The parser reads from the left and stops at `--help`, so nothing is run. It comes twice, since
/// a last flag may take the first for its value.
fn help_after(arguments: &[String]) -> Result<String, String> {
    assert!(arguments.iter().all(|word| word != "--"), "`--` would hide `--help`: {arguments:?}");
    let mut command = Command::new(SINCKIT);
    let output =
        command.args(arguments).args(["--help"; 2]).env_remove("COLUMNS").output().unwrap();
    match output.status.success() {
        true => Ok(String::from_utf8(output.stdout).unwrap()),
        false => Err(String::from_utf8(output.stderr).unwrap().lines().next().unwrap().into()),
    }
}

/// A flag whose value is left open, like `--seed N`, or left out at the end, need only exist.
fn objection(mut arguments: Vec<String>) -> Option<String> {
    let error = help_after(&arguments).err()?;
    let is_open = |word: &str| {
        word.contains(['$', '{'])
            || word.chars().all(|c| c.is_ascii_uppercase() || "/=".contains(c))
    };
    let is_refused = |word: &String| error.contains(&format!("invalid value '{word}'"));
    if let Some(place) = arguments.iter().position(|word| is_open(word) && is_refused(word)) {
        arguments.drain(place - 1..=place);
        return objection(arguments);
    }
    let last = arguments.last().unwrap();
    let lacks_last_value = last.starts_with('-')
        && error.contains("a value is required")
        && (error.contains(&format!("'{last} ")) || !last.starts_with("--"));
    (!lacks_last_value).then_some(error)
}

fn objections(place: &str, line: &str) -> Vec<String> {
    let errors = calls(line).into_iter().filter_map(objection);
    errors.map(|error| format!("{place}: {line}\n    {error}")).collect()
}

fn shell_lines(page: &Page) -> Vec<String> {
    let mut lines = page.spans.clone();
    for block in &page.blocks {
        match block.language.as_str() {
            "console" => lines.extend(steps(&block.text).into_iter().map(|step| step.command)),
            "sh" | "bash" | "" => lines.extend(unwrapped(&block.text).lines().map(Into::into)),
            _ => {}
        }
    }
    lines
}

#[test]
fn the_manual_shows_only_commands_that_exist() {
    let (mut seen, mut wrong) = (0, Vec::new());
    for page in whole_manual() {
        for line in shell_lines(&page) {
            seen += calls(&line).len();
            wrong.extend(objections(&page.name(), &line));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(seen > 100, "only {seen} commands were found");
}

/// The lines below the heading, up to an empty one.
fn section(help: &str, headings: &[&str]) -> Vec<String> {
    let help = unwrapped(help);
    let lines = help.lines().skip_while(|line| !headings.contains(line)).skip(1);
    lines.take_while(|line| !line.is_empty()).map(Into::into).collect()
}

/// Those of the command at `path`, and of all below it.
fn flaws_of_examples(path: &[String]) -> Vec<String> {
    let place = format!("sinckit {} --help", path.join(" "));
    let help = help_after(path).unwrap();
    let lines = section(&help, &["Example:", "Examples:"]);
    // A remark may follow an example, after a wide space.
    let examples: Vec<&str> = lines.iter().map(|l| l.trim().split("   ").next().unwrap()).collect();
    let mut flaws: Vec<String> =
        examples.iter().flat_map(|line| objections(&place, line)).collect();
    for line in examples.iter().filter(|line| calls(line).is_empty() && !line.contains(' ')) {
        flaws.push(format!("{place}: an example is too long, and breaks before `{line}`"));
    }
    let shows_it = examples.iter().flat_map(|line| calls(line)).any(|call| call.starts_with(path));
    if !shows_it && !path.is_empty() {
        flaws.push(format!("{place}: no example"));
    }
    for line in section(&help, &["Commands:"]).iter().filter(|line| !line.starts_with("   ")) {
        let name = line.split_whitespace().next().unwrap();
        if name != "help" {
            flaws.extend(flaws_of_examples(&[path, &[name.into()]].concat()));
        }
    }
    flaws
}

#[test]
fn every_command_has_an_example_that_it_takes() {
    assert!(section(&help_after(&[]).unwrap(), &["Commands:"]).len() > 10);
    let flaws = flaws_of_examples(&[]);
    assert!(flaws.is_empty(), "{}", flaws.join("\n"));
}

#[test]
fn a_wrong_command_would_be_seen() {
    let count = |line: &str| objections("", line).len();
    assert_eq!(count("sinckit gen a.yaml -o in.pcap [--seed N] [--profile FILE] # --seeed"), 0);
    assert_eq!(count("sinckit test --port"), 0);
    for wrong in [
        "sinckit judge in.pcap",
        "sinckit profile print",
        "sinckit gen a.yaml --seed N --fast",
        "sinckit gen a.yaml --seed --quiet",
        "sinckit verify in.pcap --role router",
        "xz -dc in.pcap.xz | sudo sinckit decode - --colour",
        "for n in 1 2; do sinckit decode $n.pcap --colour; done",
        "sinckit test --exec 'sinckit switch --in {in} --out {out}'",
    ] {
        assert_eq!(count(wrong), 1, "{wrong}");
    }
}
