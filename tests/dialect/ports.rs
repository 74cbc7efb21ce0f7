//! A setup that gives a port a profile of its own.

use crate::support::{assert_has, frames};
use crate::{Folder, SMALL};
use sinckit_replay::{Marks, Writer};
use sinckit_wire::{Direction, FrameBuf, LinkType};

const JOB: &str = "traffic: [reduce: {group: 7, sources: 2, rounds: 5, type: i32, elements: 2}]";

/// The hosts speak `small`, and the destination the default.
fn folder(fault: &str) -> Folder {
    let folder = Folder::with(&[
        ("job.yaml", JOB),
        ("lab/small.yaml", SMALL),
        ("lab/clamp.yaml", "sinc: {overflow: saturate}"),
        ("lab/files.yaml", "ports: [{file: 'hosts*', profile: small.yaml}, {file: out.pcapng}]"),
        ("lab/named.yaml", "ports: [{interface: eth1, profile: small.yaml}, {interface: eth2}]"),
    ]);
    folder.run("gen job.yaml -o in.pcapng", 0);
    folder.run("gen job.yaml -o hosts.pcapng --profile lab/small.yaml", 0);
    folder.run(&format!("switch --in in.pcapng -o out.pcapng {fault}"), 0);
    let side = |name: &str, port, direction| {
        frames(&folder.path(name)).into_iter().map(move |it| FrameBuf { port, direction, ..it })
    };
    let (inputs, outputs) =
        (side("hosts.pcapng", 0, Direction::In), side("out.pcapng", 1, Direction::Out));
    let mut both: Vec<_> = inputs.chain(outputs).collect();
    both.sort_by_key(|frame| frame.time);
    let mut writer = Writer::create(&folder.path("both.pcapng")).unwrap();
    writer.describe_ports(["eth1", "eth2"].into_iter().map(|name| (name, LinkType::ETHERNET)));
    both.iter().for_each(|frame| writer.write(&frame.frame()).unwrap());
    writer.finish(Marks { complete: true, switch_directions: true, ..Marks::default() }).unwrap();
    folder
}

#[test]
fn verify_reads_each_file_and_each_interface_in_its_dialect() {
    for (fault, status) in [("", 0), ("--fault last-element", 1)] {
        let folder = folder(fault);
        for command in [
            "verify --in hosts.pcapng --out out.pcapng --setup lab/files.yaml",
            "verify both.pcapng --setup lab/named.yaml",
        ] {
            let printed = folder.run(command, status);
            assert_eq!(printed.err, "");
            assert_eq!(printed.out.contains("sinc.value[1]"), status == 1, "{}", printed.out);
        }
    }
    folder("").run("verify --in hosts.pcapng --out out.pcapng", 3);
}

#[test]
fn a_saved_finding_repeats_without_the_profiles_of_the_ports() {
    let folder = folder("--fault last-element");
    folder.run("verify both.pcapng --setup lab/named.yaml --artifacts saved", 1);
    let printed =
        folder.run("verify saved/001-batch.value.pcapng --setup saved/finding-setup.yaml", 1);
    assert_has(&printed.out, &["batch.value"]);
}

#[test]
fn decode_shows_the_frames_as_they_are_and_the_others_as_one_run() {
    let (folder, setup) = (folder(""), "both.pcapng --setup lab/named.yaml");
    let rows = folder.run(&format!("decode {setup} -e udp.dstport,sinc.op,sinc.group"), 0).out;
    assert!(rows.starts_with("5000\t1\t7\n5000\t1\t7\n"), "{rows}");
    assert_eq!(rows.matches("62000\t257\t7\n").count(), 5);
    let times = "-e frame.time_relative,frame.time_delta";
    assert_eq!(
        folder.run(&format!("decode {setup} {times}"), 0).out,
        folder.run(&format!("decode both.pcapng {times}"), 0).out
    );
    folder.run(&format!("rewrite {setup} -o one.pcapng --to-profile default"), 0);
    let requests = folder.run("decode one.pcapng -Y sinc.done==0 -e sinc.value", 0).out;
    assert_eq!(requests, folder.run("decode in.pcapng -e sinc.value", 0).out);
    for command in ["explain", "monitor"] {
        let said = |args: &str| folder.run(&format!("{command} {args}"), 0).out;
        assert_eq!(said(setup).replace("both", "one"), said("one.pcapng"), "{command}");
        assert_ne!(said(setup), said("both.pcapng"), "{command}");
    }
}

#[test]
fn a_change_of_meaning_ends_verify_unless_the_port_is_lossy() {
    let folder = folder("");
    let command = "verify --in in.pcapng --out out.pcapng --setup lab/clamping.yaml";
    let write = |more: &str| {
        let setup = format!("ports: [{{file: in.pcapng, profile: clamp.yaml{more}}}]");
        std::fs::write(folder.path("lab/clamping.yaml"), setup).unwrap();
    };
    write("");
    assert_has(
        &folder.run(command, 2).err,
        &["in.pcapng", "frame 1 ", "sinc.overflow", "lossy: true"],
    );
    write(", lossy: true");
    assert_has(&folder.run(command, 0).err, &["10 frames changed in meaning", "sinc.overflow"]);

    folder.run(&format!("{command} --html one.html"), 0);
    folder.run(&format!("{command} --shard 0/2 --json 0.json"), 0);
    folder.run(&format!("{command} --shard 1/2 --json 1.json"), 0);
    folder.run("report 0.json 1.json --html merged.html", 0);
    for page in ["one.html", "merged.html"] {
        let page = std::fs::read_to_string(folder.path(page)).unwrap();
        assert_eq!(page.matches("10 frames changed in meaning").count(), 1);
    }
}

#[test]
fn no_command_passes_over_a_ports_profile_in_silence() {
    let folder = folder("");
    for command in
        ["gen job.yaml -o x.pcap", "switch --in both.pcapng -o x.pcap", "decode in.pcapng"]
    {
        let said = folder.run(&format!("{command} --setup lab/named.yaml"), 0).err;
        assert_has(&said, &["gives port eth1 the profile", "read and wrote nothing in it"]);
    }
    assert_has(&folder.run("test --setup lab/named.yaml", 2).err, &["speaks one dialect"]);
    let said = folder.run("gen job.yaml -o lab/small.yaml --setup lab/named.yaml", 2).err;
    assert_has(&said, &["is also an input"]);
    for (ports, problem) in [
        ("{interface: eth1, profile: gone.yaml}", "port 1 of the setup: cannot read"),
        ("{profile: small.yaml}", "name the `interface` or the `file`"),
        ("{interface: eth1, lossy: true}", "for a port with a `profile`"),
    ] {
        std::fs::write(folder.path("lab/bad.yaml"), format!("ports: [{ports}]")).unwrap();
        assert_has(&folder.run("verify both.pcapng --setup lab/bad.yaml", 2).err, &[problem]);
    }
}

#[test]
fn rewrite_counts_what_a_ports_profile_changed_and_copies_the_rest_as_it_was() {
    let folder = folder("");
    let command = "rewrite hosts.pcapng -o new.pcapng --setup lab/files.yaml --to-profile default";
    let said = folder.run(&format!("{command} --where sinc.seq==0"), 0).err;
    assert_has(&said, &["the ports' own profiles: 2 frames changed"]);
    let [hosts, common, new] = ["hosts", "in", "new"].map(|name| {
        frames(&folder.path(&format!("{name}.pcapng")))
            .into_iter()
            .map(|it| it.bytes)
            .collect::<Vec<_>>()
    });
    assert_eq!((&new[..2], &new[2..]), (&common[..2], &hosts[2..]));
}

#[test]
fn explain_saves_frames_as_they_were_captured() {
    let folder = folder("--fault last-element");
    folder.run("explain both.pcapng --setup lab/named.yaml -o saved.pcapng", 0);
    let (captured, saved) =
        (frames(&folder.path("both.pcapng")), frames(&folder.path("saved.pcapng")));
    assert!(saved.iter().any(|frame| frame.port == 0));
    assert!(saved.iter().all(|frame| captured.iter().any(|it| it.bytes == frame.bytes)));
}
