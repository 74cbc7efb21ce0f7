use super::*;
use sinckit_wire::Direction;

const HAS_LIBPCAP: bool = cfg!(feature = "libpcap");

fn capture(pair: &Pair, flags: &str) -> Running {
    pair.receiver.start(&format!("sinckit capture -o out.pcapng {flags}")).wait_for("listening on")
}

fn paths() -> &'static [&'static str] {
    if HAS_LIBPCAP { &["packet", "portable"] } else { &["packet"] }
}

/// Stops or continues the command itself, since those signals cannot be passed on.
fn signal(pair: &Pair, running: &Running, signal: &str) {
    let id = running.id();
    pair.receiver.sh(&format!("kill -{signal} $(cat /proc/{id}/task/{id}/children)"));
}

#[test]
fn ctrl_c_leaves_every_frame_with_its_interface_direction_tag_and_time() {
    let Some(pair) = Pair::new(9000) else { return };
    pair.lab.cable((&pair.sender, "near2"), (&pair.receiver, "far2"), 9000);
    let frames = every_shape(1);
    pair.save("in.pcap", &frames);
    for path in paths() {
        let (start, running) =
            (sinckit_replay::now(), capture(&pair, &format!("-i far -i far2 --path {path}")));
        pair.sender.run("sinckit replay -i near2 in.pcap", 0);
        pair.receiver.run("sinckit replay -i far in.pcap", 0);
        assert_says(&running.interrupt(0), &["captured 84 frames (far 42, far2 42)", "0 dropped"]);

        let out = pair.load("out.pcapng");
        assert!(out.bytes() == [&frames[..], &frames].concat(), "{path} changed the frames");
        assert_eq!(out.summary.interfaces, ["far", "far2"]);
        assert_eq!((out.summary.marks, out.drops), (Marks::default(), 0));
        let places = out.frames.iter().map(|frame| (frame.port, frame.direction));
        assert!(
            places.eq([(1, Direction::In), (0, Direction::Out)].map(|place| [place; 42]).concat())
        );
        let times: Vec<_> = out.frames.iter().map(|frame| frame.time).collect();
        assert!(times.is_sorted() && start < times[0] && times[83] < sinckit_replay::now());
        assert!(times.iter().any(|time| time % MICROSECOND != 0));
    }
}

#[test]
fn a_count_a_snap_length_and_a_duration_limit_it() {
    let Some(pair) = Pair::new(9000) else { return };
    let frames = every_shape(1);
    pair.save("in.pcap", &frames);
    for path in paths() {
        let running = capture(&pair, &format!("-i far -c 25 -s 50 --path {path}"));
        pair.sender.run("sinckit replay -i near in.pcap", 0);
        running.finish(0);
        let kept = pair
            .load("out.pcapng")
            .frames
            .into_iter()
            .map(|frame| (frame.bytes, frame.wire_len as usize));
        assert!(kept.eq(
            frames[..25].iter().map(|bytes| (bytes[..bytes.len().min(50)].to_vec(), bytes.len()))
        ));

        assert_says(
            &capture(&pair, &format!("-i far --duration 0.05 --path {path}")).finish(0),
            &["captured 0 frames"],
        );
        assert_eq!(pair.load("out.pcapng").summary.interfaces, ["far"]);
    }
}

#[test]
fn a_filter_finds_a_vlan_or_says_what_it_needs() {
    let Some(pair) = Pair::new(9000) else { return };
    let refused =
        pair.receiver.run("sinckit capture -i far -o out.pcapng --filter 'udp prot 1'", 2);
    assert_says(
        &refused,
        &[if HAS_LIBPCAP { "the filter `udp prot 1`" } else { "--features libpcap" }],
    );
    assert!(!pair.lab.path("out.pcapng").exists());
    let frames = every_shape(1);
    pair.save("in.pcap", &frames);
    for path in paths().iter().filter(|_| HAS_LIBPCAP) {
        let running = capture(&pair, &format!("-i far --filter 'vlan 42' --path {path}"));
        pair.sender.run("sinckit replay -i near in.pcap", 0);
        running.interrupt(0);
        let wanted =
            frames.iter().filter(|bytes| bytes.get(12..16) == Some(&[0x81, 0, 0xB0, 0x2A]));
        assert!(pair.load("out.pcapng").bytes().iter().eq(wanted), "{path}");
    }
}

#[test]
fn an_interface_that_goes_away_ends_it_and_loses_nothing() {
    let Some(pair) = Pair::new(1500) else { return };
    pair.save("in.pcap", &numbered(500, 60));
    for change in ["set far down", "del far"] {
        pair.receiver.sh("ip link set far up");
        let running = capture(&pair, "-i far");
        // The frames are still in the kernel when the error comes.
        signal(&pair, &running, "STOP");
        pair.sender.run("sinckit replay -i near -t in.pcap", 0);
        pair.receiver.sh(&format!("ip link {change}"));
        signal(&pair, &running, "CONT");
        assert_says(&running.finish(2), &["captured 500 frames", "far: the interface went down"]);
        assert_eq!(pair.load("out.pcapng").bytes(), numbered(500, 60));
    }
}

#[test]
fn what_it_misses_is_counted_in_the_file_and_verify_allows_for_it() {
    let Some(pair) = Pair::new(9000) else { return };
    pair.lab.write("job.yaml", "traffic:\n  - sequencer: {group: 8, sources: 2, requests: 100}\n");
    pair.sender
        .sh("sinckit gen job.yaml -o in.pcapng; sinckit switch --in in.pcapng -o answers.pcapng");
    pair.save("flood.pcap", &numbered(100, 9000));
    // Without this capability the kernel's queue is small.
    let command = "setpriv --bounding-set -net_admin --inh-caps -net_admin sinckit capture -i far -o out.pcapng";
    let running = pair.receiver.start(command).wait_for("listening on");
    signal(&pair, &running, "STOP");
    pair.sender.run("sinckit replay -i near -t -L 100 answers.pcapng", 0);
    pair.sender.run("sinckit replay -i near -t -l 400 flood.pcap", 0);
    signal(&pair, &running, "CONT");
    let said = running.interrupt(0);

    let out = pair.load("out.pcapng");
    assert!(out.drops > 0 && out.frames.len() as u64 + out.drops == 40_100, "{said}");
    assert_says(&said, &[&format!("missed {} frames", out.drops)]);
    // Half of the answers are not in it, and might be among those.
    pair.sender.run("sinckit verify --complete --in in.pcapng --out out.pcapng", 3);
}
