//! The guides, followed as a reader follows them: in order, in one folder.
//!
//! A `console` block is run. A block whose first line is a comment with a file's name is saved as
//! that file. Commands on interfaces run only in a namespace, whose `eth1` and `eth2` are cabled to
//! a device, and `eth3` to `eth4`.

use crate::lab::{Host, Lab, SINCKIT};
use crate::page::{Block, Page, ROOT, pages_under};
use crate::transcript::{Step, steps};
use sinckit_wire::text::shell_word;
use std::fs;
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

const VENDOR: &str = "docs/guides/vendor.md";
const DEBUGGING: &str = "docs/guides/debugging.md";
const INTEROP: &str = "docs/guides/interop.md";

#[test]
fn a_vendor_tests_a_switch() {
    follow(VENDOR, "--profile acme.yaml");
}

#[test]
fn an_engineer_debugs_a_capture() {
    follow(DEBUGGING, "--fault stale-slot");
}

#[test]
fn an_organiser_runs_an_event() {
    follow(INTEROP, "--profile zenith.yaml");
}

#[test]
fn no_guide_goes_untested() {
    for page in pages_under("docs/guides") {
        assert!([VENDOR, DEBUGGING, INTEROP].contains(&page.name().as_str()), "{}", page.name());
    }
}

/// `device` has the flags of the reference switch that is cabled to `eth1` and `eth2`.
fn follow(guide: &str, device: &str) {
    let folder = TempDir::new().unwrap();
    let folder = folder.path();
    let sources = ["examples", "captures"].map(|name| Path::new(ROOT).join(name));
    assert!(Command::new("cp").arg("-R").args(sources).arg(folder).status().unwrap().success());
    let blocks = Page::read(guide).blocks;
    assert!(blocks.iter().any(|block| block.language == "console"), "{guide} has no commands");
    for block in blocks {
        if block.language != "console" {
            let name = file_name(&block).unwrap_or_else(|| panic!("untested:\n{}", block.text));
            fs::write(folder.join(name), &block.text).unwrap();
        } else if needs_interfaces(&block) {
            run_cabled(&steps(&block.text), folder, device);
        } else {
            steps(&block.text).iter().for_each(|step| check(step, &run_here(step, folder)));
        }
    }
}

fn file_name(block: &Block) -> Option<&str> {
    let name = block.text.lines().next()?.strip_prefix("# ")?.split(':').next()?;
    (name.contains('.') && !name.contains(' ')).then_some(name)
}

fn needs_interfaces(block: &Block) -> bool {
    let flags = ["-i", "--int", "--port", "--setup-ports"];
    block.text.split_whitespace().any(|word| flags.iter().any(|flag| word.starts_with(flag)))
}

fn script(command: &str, folder: &Path) -> String {
    let folder = shell_word(&folder.display().to_string());
    // A guide may install things for its reader, so the folder is the home too.
    format!("cd {folder}; export HOME={folder}; exec 2>&1; {command}")
}

fn run_here(step: &Step, folder: &Path) -> String {
    let programs = Path::new(SINCKIT).parent().unwrap().display();
    let mut shell = Command::new("sh");
    shell.env("PATH", format!("{programs}:{}", std::env::var("PATH").unwrap()));
    let output = shell.args(["-c", &script(&step.command, folder)]).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    assert_eq!(output.status.code(), Some(step.status()), "$ {}\n{printed}", step.command);
    printed
}

fn run_cabled(steps: &[Step], folder: &Path, switch_flags: &str) {
    let Some(lab) = Lab::new() else { return };
    let (tester, device) = (lab.host(), lab.host());
    for name in ["eth1", "eth2"] {
        lab.cable((&tester, name), (&device, name), 9000);
    }
    lab.cable((&tester, "eth3"), (&tester, "eth4"), 9000);
    // Both keep real time, so they go before what else the machine does.
    let start = |host: &Host, command: &str| {
        host.start(&format!(
            "nice -n -20 sh -c {}",
            shell_word(&script(&format!("exec {command}"), folder))
        ))
    };
    let switch = format!("sinckit switch --port eth1 --port eth2 {switch_flags}");
    let mut background = vec![start(&device, &switch).wait_for("ready")];
    for step in steps {
        println!("$ {}", step.command);
        match step.command.strip_suffix('&') {
            Some(command) => background.push(start(&tester, command).wait_for("ready")),
            None => check(step, &start(&tester, &step.command).finish(step.status())),
        }
    }
}

fn check(step: &Step, printed: &str) {
    let Step { command, output } = step;
    assert!(step.quotes(printed), "$ {command}\nThe guide has:\n{output}\nIt printed:\n{printed}");
}
