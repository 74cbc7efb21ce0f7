use super::*;
use crate::lab::wait_until;

const PATHS: [(&str, &str); 5] = [
    ("auto", "AF_XDP in copy mode"),
    ("xdp", "AF_XDP in copy mode"),
    ("xdp-copy", "AF_XDP in copy mode"),
    ("packet", "AF_PACKET"),
    ("portable", "the portable path"),
];

/// All of them, unless the kernel lacks AF_XDP or is too old for this MTU.
fn paths(pair: &Pair) -> &'static [(&'static str, &'static str)] {
    pair.save("probe.pcap", &numbered(1, 60));
    let said = pair.sender.run("sinckit replay -i near probe.pcap", 0);
    if said.contains("no AF_XDP") {
        let _ = std::io::Write::write_all(
            &mut std::io::stderr(),
            format!("skipped AF_XDP: {said}").as_bytes(),
        );
        return &PATHS[3..];
    }
    &PATHS
}

#[test]
fn what_tcpdump_records_is_the_file_on_every_path() {
    let Some(pair) = Pair::new(9000) else { return };
    // More than AF_XDP's memory holds at once.
    let frames = every_shape(20);
    pair.save("in.pcapng", &frames);
    for (path, name) in paths(&pair) {
        for pace in ["", "--topspeed"] {
            let command = format!("sinckit replay -i near --path {path} {pace} in.pcapng");
            let (said, seen) = pair.witness(&command, 0, frames.len());
            assert!(seen == frames, "{command} changed the frames");
            assert_says(
                &said,
                &[&format!("through {name}"), "sent 840 frames", "; 0 failed", "rate: "],
            );
            assert_eq!(said.contains("timing error: median"), pace.is_empty());
        }
    }
}

#[test]
fn threads_keep_each_flow_in_order_on_one_queue_or_several() {
    let Some(pair) = Pair::new(1500) else { return };
    let frames: Vec<_> =
        (0..12_000).map(|number| frame((number % 5) as u8, number, &[], 64)).collect();
    pair.save("in.pcap", &frames);
    let check = |path: &str| {
        let command =
            format!("sinckit replay -i near -t -K -l 2 --threads 3 --path {path} in.pcap");
        let (said, seen) = pair.witness(&command, 0, 2 * frames.len());
        assert_says(&said, &["with 3 threads", "sent 24000 frames"]);
        for flow in 0..5 {
            let is_own = |bytes: &&Vec<u8>| bytes[11] == flow;
            assert!(
                seen.iter().filter(is_own).eq(frames.iter().chain(&frames).filter(is_own)),
                "{path}"
            );
        }
    };
    paths(&pair).iter().skip(1).for_each(|(path, _)| check(path));
    // A veth has room for as many queues as there are processors.
    pair.sender.sh("[ $(nproc) = 1 ] || ethtool -L near tx 2 rx 2");
    check("auto");
}

#[test]
fn a_capture_on_the_sending_side_sees_the_frames_too() {
    let Some(pair) = Pair::new(1500) else { return };
    pair.save("in.pcap", &numbered(50, 60));
    let tcpdump = tcpdump(&pair.sender, "near", 50);
    assert_says(
        &pair.sender.run("sinckit replay -i near in.pcap", 0),
        &["AF_PACKET (a capture is open"],
    );
    tcpdump.finish(0);
    assert_eq!(pair.load("seen.pcap").bytes(), numbered(50, 60));
}

#[test]
fn it_falls_back_and_says_why_when_af_xdp_is_not_to_be_had() {
    let Some(pair) = Pair::new(1500) else { return };
    pair.save("in.pcap", &numbered(50, 60));
    let limited = "prlimit --memlock=65536 setpriv --bounding-set -ipc_lock --inh-caps -ipc_lock";
    let (said, seen) = pair.witness(&format!("{limited} sinckit replay -i near in.pcap"), 0, 50);
    assert_says(&said, &["through AF_PACKET (no AF_XDP: "]);
    assert_eq!(seen, numbered(50, 60));
}

#[test]
fn a_frame_over_the_mtu_is_named_and_the_others_are_sent() {
    let Some(pair) = Pair::new(1500) else { return };
    let frames = [1514, 1515, 60].map(|len| frame(0, 0, &[], len));
    pair.save("in.pcap", &frames);
    for (path, _) in paths(&pair) {
        let (said, seen) =
            pair.witness(&format!("sinckit replay -i near --path {path} in.pcap"), 2, 2);
        assert_says(&said, &["frame 2 of in.pcap", "1515 bytes", "near takes 1514", "; 1 failed"]);
        assert_eq!(seen, [&frames[0][..], &frames[2]]);
    }
}

#[test]
fn a_frame_that_the_driver_drops_is_never_lost_silently() {
    let Some(pair) = Pair::new(1500) else { return };
    pair.receiver.sh("ip link set far mtu 1000");
    pair.save("in.pcap", &[60, 1500, 60].map(|len| frame(0, 0, &[], len)));
    for (path, name) in paths(&pair) {
        let before = pair.arrived();
        let said = pair.sender.run(&format!("sinckit replay -i near -t --path {path} in.pcap"), 2);
        let cause =
            if name.contains("XDP") { "dropped 1 frame" } else { "cannot send frame 2 of in.pcap" };
        assert_says(&said, &[cause, &format!("sent {} frame", pair.arrived() - before), "MTU"]);
    }
}

#[test]
fn a_full_queue_is_waited_out_and_one_that_drops_in_secret_is_told_of() {
    let Some(pair) = Pair::new(1500) else { return };
    pair.save("in.pcap", &numbered(300, 1000));
    let command = "sinckit replay -i near -t --path packet in.pcap";
    pair.sender.sh("tc qdisc add dev near root handle 1: tbf rate 10mbit burst 3000 limit 8000");
    assert_eq!(pair.witness(command, 0, 300).1, numbered(300, 1000));

    pair.sender.sh("tc qdisc add dev near parent 1:1 pfifo_head_drop limit 5");
    let before = pair.arrived();
    let said = pair.sender.run(command, 2);
    let arrived = pair.arrived() - before;
    assert_says(
        &said,
        &[&format!("sent {arrived} frames"), &format!("dropped {} frames", 300 - arrived)],
    );
}

#[test]
fn an_endless_loop_ends_at_ctrl_c_and_when_the_link_goes() {
    let Some(pair) = Pair::new(1500) else { return };
    pair.save("in.pcap", &numbered(10, 60));
    let start = |path: &str| {
        let before = pair.arrived();
        let command = format!(
            "sinckit replay -i near -p 2000 -l 0 --duration 60 --stats 50ms --path {path} in.pcap"
        );
        (before, pair.sender.start(&command).wait_for("frames, now"))
    };
    let (before, replay) = start("auto");
    let said = replay.interrupt(0);
    assert_says(&said, &[&format!("sent {} frames", pair.arrived() - before)]);

    for (path, _) in paths(&pair).iter().skip(1) {
        let (_, replay) = start(path);
        pair.receiver.sh("ip link set far down");
        assert_says(&replay.finish(2), &["near: it has no link"]);
        pair.receiver.sh("ip link set far up");
    }
}

#[test]
fn a_pipe_is_sent_as_it_comes_and_can_be_looped() {
    let Some(pair) = Pair::new(1500) else { return };
    pair.save("in.pcap", &numbered(3, 60));
    pair.sender.sh("mkfifo hold");
    let replay = pair.sender.start("sh -c 'cat in.pcap hold | sinckit replay -i near -l 3 -'");
    wait_until("the first pass", || pair.arrived() == 3);
    pair.sender.sh(": > hold");
    assert_says(&replay.finish(0), &["sent 9 frames"]);
}

#[test]
fn steps_limits_and_several_files() {
    let Some(pair) = Pair::new(1500) else { return };
    let frames = numbered(6, 60);
    pair.save("a.pcap", &frames[..2]);
    pair.save("b.pcapng", &frames[2..]);
    pair.lab.write("keys", "\nwhat\n3\nq\n");
    let (said, seen) = pair.witness("sinckit replay --intf1 near -o a.pcap b.pcapng < keys", 0, 4);
    assert_says(&said, &["next: frame 2 of a.pcap", "next: frame 3 of b.pcapng, 60 bytes on near"]);
    assert_eq!(seen, frames[..4]);
    pair.lab.write("one", "\n");
    let (said, _) = pair.witness("sinckit replay -i near --step a.pcap < one", 0, 1);
    assert_says(&said, &["standard input has ended, so the rest is not sent"]);
    let (said, seen) =
        pair.witness("sinckit replay -q -i near -M 10 -l 0 -L 8 a.pcap b.pcapng", 0, 8);
    assert_eq!((said.as_str(), seen), ("", [&frames[..], &frames[..2]].concat()));
}

#[test]
fn mistakes_are_explained_before_anything_is_sent() {
    let Some(pair) = Pair::new(1500) else { return };
    pair.save("in.pcap", &numbered(3, 60));
    pair.save("empty.pcap", &[]);
    let unprivileged = "setpriv --bounding-set -net_raw --inh-caps -net_raw";
    let mistakes: [(&str, &str, &[&str]); 12] = [
        ("", "replay -i nearr in.pcap", &["no interface `nearr`", "lo (down), near"]),
        ("", "replay -i lo in.pcap", &["ip link set lo up"]),
        ("", "replay -i near -i near in.pcap", &["given twice"]),
        ("", "replay -i near in.pcap missing.pcap", &["cannot read missing.pcap"]),
        ("", "replay -i near -l 0 empty.pcap", &["no frame to send"]),
        ("", "replay -i near --requests-only in.pcap", &["no SINC request"]),
        ("", "replay -i near -t -p 5 in.pcap", &["cannot be used with"]),
        ("", "replay -i near --path xdp-zero-copy in.pcap", &["cannot use AF_XDP on near"]),
        ("", "replay -i near --path xdp --record r.pcapng in.pcap", &["would not see"]),
        ("", "replay -i near --record no/r.pcapng in.pcap", &["folder does not exist"]),
        (unprivileged, "replay -i near in.pcap", &["sudo setcap cap_net_raw"]),
        (unprivileged, "capture -i near -o out.pcapng", &["sudo setcap cap_net_raw"]),
    ];
    for (wrapper, command, parts) in mistakes {
        assert_says(&pair.sender.run(&format!("{wrapper} sinckit {command}"), 2), parts);
    }
    assert_eq!(pair.arrived(), 0);
    assert_says(&pair.sender.run("sinckit replay --listnics", 0), &["near  ", "up, MTU 1500"]);
}
