//! What is kept besides the bytes, and what the command says.

use crate::support::{Capture, assert_has, frames, rows, run};
use crate::{bytes, command, public, rewrite, rewrite_saying};
use sinckit_replay::{Marks, Reader, Summary, Writer};
use sinckit_wire::{Direction, Frame, Item, Source};
use std::path::Path;

/// The summary, and the drops with the number of frames before them.
fn facts(capture: &Path) -> (Summary, Vec<(u64, u32, u64)>) {
    let (mut reader, mut drops) = (Reader::open(capture, 0).unwrap(), Vec::new());
    while reader.advance().unwrap() {
        if let Item::Drops { port, count } = reader.item() {
            drops.push((reader.summary().frames, port, count));
        }
    }
    (reader.summary().clone(), drops)
}

#[test]
fn times_ports_directions_drops_and_marks_are_kept() {
    let (input, packet) =
        (Capture::named("in.pcapng"), bytes(&Capture::of_packets(&[""])).remove(0));
    let mut writer = Writer::create(&input).unwrap();
    writer.name_ports(&["left", "middle", "right"]);
    for (port, direction) in [(2, Direction::Out), (0, Direction::In), (1, Direction::Unknown)] {
        let time = 1_766_361_926_167_647_291 + i64::from(port);
        writer.write(&Frame { port, direction, ..Frame::ethernet(time, &packet) }).unwrap();
        writer.drops(port, 5 + u64::from(port));
    }
    writer.mark_used_registers();
    writer.finish(Marks { complete: true, switch_directions: true, excerpt: false }).unwrap();

    let output = rewrite(&rewrite(&input, "--ttl +1"), "--ttl -1");
    assert_eq!(frames(&output), frames(&input));
    assert_eq!(facts(&output), facts(&input));

    let said = run(&mut command(&input, &Capture::named("plain.pcap"), ""), 0).err;
    assert_has(&said, &["a pcap cannot keep ports, directions, the count of 18 dropped frames"]);
}

#[test]
fn without_an_edit_every_format_gives_the_same_frames() {
    let Some(folder) = public("formats") else { return };
    for entry in folder.read_dir().unwrap() {
        let input = entry.unwrap().path();
        let [mut before, mut after] = [frames(&input), frames(&rewrite(&input, ""))];
        before.iter_mut().chain(&mut after).for_each(|frame| frame.origin.number = 0);
        assert!(before == after, "{}", input.display());
    }
}

#[test]
fn nanoseconds_are_kept_in_a_pcap() {
    let Some(input) = public("formats/pcap-be-nsec.pcap") else { return };
    let output = Capture::named("new.pcap");
    run(&mut command(&input, &output, "--ttl 5"), 0);
    assert_eq!(rows(&output, "frame.time_epoch")[0], "1766361926.167647291");
}

#[test]
fn a_run_is_complete_until_something_of_it_is_gone() {
    let input = Capture::of_packets(&["count: 2"]);
    for (args, is_complete) in [
        ("--add-tag ethernet --group 1 --snaplen 999 --fixlen del", true),
        ("--seq 1", false),
        ("-Y sinc.seq==1", false),
        ("--snaplen 70", false),
    ] {
        assert_eq!(facts(&rewrite(&input, args)).0.marks.complete, is_complete, "{args}");
    }
}

#[test]
fn the_summary_names_what_matched_nothing() {
    let input = Capture::of_packets(&["count: 2, fields: {ip.ttl: [9, 64]}"]);
    let said = rewrite_saying(&input, "-r 50000:1,80:81 --set vlan.id=3 --ttl 9 --remove-tag").1;
    assert_eq!(
        said.replace("sinckit: ", ""),
        "warning: --remove-tag matched no frame\n\
         --portmap: 2 frames changed\n\
         warning: --portmap 80:81 matched no frame\n\
         --ttl: 1 frame changed, 1 unchanged\n\
         warning: --set vlan.id=3 matched no frame\n\
         2 frames in, 2 out\n"
    );
}

#[test]
fn it_works_in_a_pipe_and_never_over_its_input() {
    let (input, standard) = (Capture::of_packets(&["count: 2"]), Path::new("-"));
    let mut piped = command(standard, standard, "--ttl 3");
    let output = piped.pipe_stdin(&input.path).unwrap().output().unwrap();
    assert_eq!(rows(&Capture::of_bytes(&output.stdout), "ip.ttl"), ["3", "3"]);
    assert_has(&run(&mut command(&input, &input, ""), 2).err, &["is also an input"]);
}
