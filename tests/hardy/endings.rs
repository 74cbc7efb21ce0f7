//! A full disk, a closed pipe, an output that is an input, and Ctrl-C.

use crate::desk::{Desk, Ending};
use crate::table::{OFFLINE, lines, marked};
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::symlink;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

const FULL: &str = "No space left on device";
/// What these find may come from a run that cannot be repeated.
const RESULTS: [&str; 4] = ["verify", "test", "report", "monitor"];

fn full() -> File {
    File::options().write(true).open("/dev/full").unwrap()
}

fn closed_pipe() -> io::PipeWriter {
    io::pipe().unwrap().1
}

fn assert_written(desk: &Desk, line: &str, but: &str) {
    for output in marked(line, '>').into_iter().filter(|output| *output != but) {
        assert!(desk.path(output).is_file(), "{line}: {output} is lost");
    }
}

fn keeps_results(line: &str) -> bool {
    RESULTS.iter().any(|command| line.starts_with(command))
}

#[test]
fn a_full_disk_is_an_error_that_names_the_file_and_costs_no_other_result() {
    for &(_, line) in OFFLINE {
        for output in marked(line, '>') {
            let desk = Desk::new();
            symlink("/dev/full", desk.path(output)).unwrap();
            desk.run(line).ends(2, &[&output[1..], FULL]);
            if keeps_results(line) {
                assert_written(&desk, line, output);
            }
        }
    }
}

#[test]
fn so_is_one_behind_standard_output() {
    for &(code, line) in OFFLINE.iter().chain(&[(0, "verify --help")]) {
        let prints = !Desk::new().run(line).ends(code, &[]).is_empty();
        let desk = Desk::new();
        match prints {
            true => desk.run_into(line, full()).ends(2, &["standard output", FULL]),
            false => desk.run_into(line, full()).ends(code, &[]),
        };
        if keeps_results(line) {
            assert_written(&desk, line, "");
        }
    }
}

#[test]
fn a_closed_pipe_changes_neither_the_status_nor_the_files() {
    for &(code, line) in OFFLINE {
        let desk = Desk::new();
        let mut deaf = desk.command(line);
        let status = deaf.stdout(closed_pipe()).stderr(closed_pipe()).status().unwrap();
        assert_eq!(status.code(), Some(code), "{line}");
        assert_written(&desk, line, "");
        for output in marked(line, '>') {
            let (desk, piped) =
                (Desk::new(), format!("{line} ").replace(&format!("{output} "), "- "));
            let (piped, is_stopped) =
                (piped.trim_end(), line.starts_with("sim") && output.contains("pcap"));
            let words = Vec::from_iter(is_stopped.then_some("a.json is not written"));
            desk.run_into(piped, closed_pipe()).ends(code, &words);
            if !is_stopped {
                assert_written(&desk, piped, "");
            }
        }
    }
}

#[test]
fn an_output_that_is_an_input_is_refused() {
    let (desk, mut ways) = (Desk::new(), (0..3).cycle());
    for line in lines() {
        for output in marked(line, '>') {
            for input in marked(line, '<').into_iter().chain(["<profile.yaml"]) {
                let (before, [from, to]) =
                    (desk.read(input), [input, output].map(|it| desk.path(it)));
                let line = match ways.next() {
                    Some(0) => symlink(from, &to).map(|()| line.into()).unwrap(),
                    Some(1) => fs::hard_link(from, &to).map(|()| line.into()).unwrap(),
                    _ => format!("{line} ").replace(&format!("{output} "), &format!("{input} ")),
                };
                desk.run(line.trim_end()).ends(2, &["is also an input"]);
                assert_eq!(desk.read(input), before, "{line}");
                let _ = fs::remove_file(to);
            }
        }
    }
}

#[test]
fn so_is_one_that_the_shell_opened_or_that_has_two_names() {
    let desk = Desk::new();
    for line in lines().filter(|line| !line.contains("none0")) {
        let input = marked(line, '<').first().copied().unwrap_or("<profile.yaml");
        let appending = File::options().append(true).open(desk.path(input)).unwrap();
        desk.run_into(line, appending).ends(2, &[&input[1..], "also standard output"]);
    }
    let line = "rewrite - --output <in.pcapng";
    let output = desk.command(line).stdin(File::open(desk.path("in.pcapng")).unwrap()).output();
    Ending { line: line.into(), output: output.unwrap() }.ends(2, &["is also an input"]);
    desk.run("report <result.json --json >a --html >cases/../a").ends(2, &["for two outputs"]);
    desk.run("verify <in.pcapng --json /cases").ends(2, &["it is a folder"]);
}

fn wait_until(line: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "{line}: waited in vain");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Gives what it told.
fn interrupt(line: &str, mut child: Child) -> String {
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    wait_until(line, || child.try_wait().unwrap().is_some());
    let output = child.wait_with_output().unwrap();
    let told = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.signal() == Some(2) && told.contains("interrupted"), "{line}: {told}");
    told
}

#[test]
fn ctrl_c_ends_a_command_that_waits_for_its_input() {
    // `monitor` takes Ctrl-C as a request to sum up.
    for &(_, line) in OFFLINE.iter().filter(|(_, line)| !line.starts_with("monitor")) {
        let (desk, input) =
            (Desk::new(), marked(line, '<').first().copied().unwrap_or("setup.yaml"));
        let before = desk.files();
        fs::remove_file(desk.path(input)).unwrap();
        assert!(Command::new("mkfifo").arg(desk.path(input)).status().unwrap().success());
        let child = desk.command(line).spawn().unwrap();
        // This returns once the command has opened the other end.
        let _writer = File::options().write(true).open(desk.path(input)).unwrap();
        interrupt(line, child);
        assert_eq!(desk.files(), before, "{line}");
    }
}

#[test]
fn ctrl_c_keeps_the_old_output_and_leaves_no_temporary_file() {
    for (line, word) in [
        ("gen <long.yaml -o >a.pcapng", "a.pcapng is not written"),
        ("sim <long-sim.yaml -o >a.pcapng", "a.pcapng is not written"),
        ("switch --in - -o >a.pcapng", "a.pcapng is not written"),
        ("rewrite - -o >a.pcapng", "a.pcapng is not written"),
        ("explain - -o >a.pcapng", ""),
        ("test --cases /cases --exec sleep\t20;:\t{in}\t{out}", ""),
    ] {
        let desk = Desk::new();
        desk.write("long.yaml", "traffic: [reduce: {group: 7, sources: 4, rounds: 1e6}]");
        let sim = String::from_utf8(desk.read("sim.yaml")).unwrap();
        desk.write("long-sim.yaml", sim.replace("20kB", "100MB"));
        desk.write("a.pcapng", "old");
        let (before, (reader, mut writer)) = (desk.files(), io::pipe().unwrap());
        writer.write_all(&desk.read("in.pcapng")).unwrap();
        let child = desk.command(line).stdin(reader).spawn().unwrap();
        // A file that has just appeared may not be noted yet.
        wait_until(line, || desk.files() != before);
        std::thread::sleep(Duration::from_millis(100));
        assert!(interrupt(line, child).contains(word), "{line}");
        assert_eq!((desk.files(), desk.read("a.pcapng")), (before, b"old".into()), "{line}");
    }
}
