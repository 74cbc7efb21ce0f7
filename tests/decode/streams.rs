//! Pipes and terminals.

use crate::support::*;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{fs, thread};

const SINCKIT: &str = env!("CARGO_BIN_EXE_sinckit");
const PATIENCE: Duration = Duration::from_secs(60);

fn piped(program: &str, args: &[&str]) -> std::io::Result<Child> {
    let mut command = Command::new(program);
    command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()
}

/// A pcapng, which can be repeated as further sections.
fn section(frames: u32) -> Vec<u8> {
    fs::read(&*Capture::of_packets(&[&format!("count: {frames}")])).unwrap()
}

#[test]
fn a_reader_that_leaves_ends_the_command_quietly() {
    let capture = Capture::of_packets(&["count: 20000"]);
    for args in [&["decode", capture.to_str().unwrap()][..], &["gen", "-", "-o", "-"]] {
        let mut child = piped(SINCKIT, args).unwrap();
        let _ = child.stdin.take().unwrap().write_all(b"traffic: [packet: {count: 20000}]");
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}

#[test]
fn a_frame_from_a_pipe_is_printed_before_the_next_comes() {
    let mut child = piped(SINCKIT, &["decode", "-", "-e", "frame.number"]).unwrap();
    let (mut input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || BufReader::new(output).lines().try_for_each(|l| sender.send(l.unwrap())));
    for number in ["1", "2"] {
        input.write_all(&section(1)).unwrap();
        assert_eq!(lines.recv_timeout(PATIENCE).unwrap(), number);
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn what_the_real_tools_compress_is_read_from_a_pipe() {
    let capture = Capture::of_packets(&["count: 3000"]);
    let expected = decode(&capture, &[]).out;
    for tool in ["gzip", "zstd", "lz4"] {
        let Ok(packed) = Command::new(tool).arg("-c").arg(&*capture).output() else {
            eprintln!("skipped: {tool} is not installed");
            continue;
        };
        let printed = run(command("-".as_ref(), &[]).write_stdin(packed.stdout), 0);
        assert!(printed.out == expected && printed.err.is_empty(), "{tool}: {}", printed.err);
    }
}

#[test]
fn ten_million_frames_take_the_memory_of_a_hundred_thousand() {
    let section = section(100_000);
    // Frames of one header keep the test short.
    let bare = frames(&Capture::of_packets(&["headers: [pause]"])).remove(0);
    let bare = fs::read(&*Capture::of_frames(&vec![bare; 100_000])).unwrap();
    let mut decode = Command::new(SINCKIT);
    decode.args(["decode", "-"]).stdin(Stdio::piped()).stdout(Stdio::null());
    let mut child = decode.spawn().unwrap();
    let (mut input, status) = (child.stdin.take().unwrap(), format!("/proc/{}/status", child.id()));
    let mut peak_after = |sections, section: &[u8]| -> u64 {
        (0..sections).for_each(|_| input.write_all(section).unwrap());
        let status = fs::read_to_string(&status).unwrap();
        let line = status.lines().find(|line| line.starts_with("VmHWM:")).unwrap();
        line.split_whitespace().nth(1).unwrap().parse().unwrap()
    };
    let early = peak_after(1, &section);
    let late = peak_after(9, &section).max(peak_after(90, &bare));
    drop(input);
    assert!(child.wait().unwrap().success());
    assert!(late < early + 2048, "{early} kB, then {late} kB");
}

#[test]
fn progress_appears_on_a_terminal_and_is_gone_at_the_end() {
    let (fifo, section) = (Capture::named("fifo"), section(1));
    assert!(Command::new("mkfifo").arg(&*fifo).status().unwrap().success());
    let words = [SINCKIT, fifo.to_str().unwrap()].map(sinckit_wire::text::shell_word);
    let line = format!("{} decode {} >/dev/null", words[0], words[1]);
    let Ok(mut child) = piped("script", &["-qec", &line, "/dev/null"]) else {
        return eprintln!("skipped: script is not installed");
    };
    let (stop, stopped) = mpsc::channel::<()>();
    let mut input = fs::OpenOptions::new().read(true).write(true).open(&*fifo).unwrap();
    thread::spawn(move || {
        let pause = Duration::from_millis(20);
        for _ in 0..PATIENCE.as_millis() / pause.as_millis() {
            input.write_all(&section).unwrap();
            if stopped.recv_timeout(pause).is_ok() {
                break;
            }
        }
    });
    let (mut screen, mut shown) = (BufReader::new(child.stdout.take().unwrap()), Vec::new());
    screen.read_until(b':', &mut shown).unwrap();
    assert_eq!(String::from_utf8_lossy(&shown), "\rdecoding:");
    stop.send(()).unwrap();
    screen.read_to_end(&mut shown).unwrap();
    assert!(child.wait().unwrap().success());
    let shown = String::from_utf8(shown).unwrap();
    let drawn: Vec<&str> = shown.split('\r').filter(|line| !line.is_empty()).collect();
    let [.., last, blank] = drawn[..] else { panic!("{shown:?}") };
    assert!(blank.trim().is_empty() && blank.len() >= last.trim().len(), "{shown:?}");
}
