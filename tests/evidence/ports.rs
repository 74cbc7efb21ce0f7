//! The right packet at the wrong capture point.

use crate::support::{Run, TRAFFIC, is_input};

/// One answer of a correct switch is moved from port 1 to port 2.
fn misled() -> Run {
    let mut run = Run::new(TRAFFIC, "");
    let mut answers = run.frames.iter_mut().filter(|frame| !is_input(frame) && frame.port == 1);
    answers.nth(20).unwrap().port = 2;
    run
}

const FILES: &str =
    "--in a.in.pcap b.in.pcap dest.in.pcap --out a.out.pcap b.out.pcap dest.out.pcap";

fn save_by_port(run: &Run) {
    for (name, port) in ["dest", "a", "b"].into_iter().zip(0..) {
        run.save_where(&format!("{name}.in.pcap"), |frame| frame.port == port && is_input(frame));
        run.save_where(&format!("{name}.out.pcap"), |frame| frame.port == port && !is_input(frame));
        run.save_where(&format!("{name}.pcap"), |frame| frame.port == port);
    }
    run.write("ports.yaml", "ports: [{file: a.*}, {file: b.*}, {file: dest.*}]");
}

#[test]
fn one_file_a_port_names_both_points() {
    let run = misled();
    save_by_port(&run);
    // Nothing says which file is which port.
    run.verify(FILES, 0);
    run.verify(&format!("{FILES} --same-ports"), 1)
        .has("left on port b.in.pcap")
        .has("asked on port a.in.pcap");
    for files in [FILES, "b.pcap dest.pcap a.pcap"] {
        let said = run
            .verify(&format!("{files} --setup ports.yaml"), 1)
            .has("FAIL: sinc.loopback (1 violation)");
        let finding = &said.report["findings"][0];
        assert_eq!([&finding["expected"], &finding["actual"]], ["a.*", "b.*"]);
    }
    run.verify("--in a.in.pcap --out a.out.pcap b.out.pcap --same-ports", 2)
        .has("there are 1 and 2");

    let run = Run::new(TRAFFIC, "--variation flooding");
    save_by_port(&run);
    for flags in ["--same-ports", "--setup ports.yaml"] {
        run.verify(&format!("{FILES} {flags}"), 0);
    }
    run.verify("b.pcap dest.pcap a.pcap --setup ports.yaml", 0);
}

#[test]
fn interfaces_of_one_name_are_one_port() {
    let run = misled();
    let names = ["eth9", "eth1", "eth2"];
    run.save("all.pcapng", &names, run.frames.clone());
    run.save("in.pcapng", &names, run.frames.iter().filter(|frame| is_input(frame)).cloned());
    // This file lists them in another order.
    let mut outputs: Vec<_> = run.frames.iter().filter(|frame| !is_input(frame)).cloned().collect();
    outputs.iter_mut().for_each(|frame| frame.port = 2 - frame.port);
    run.save("out.pcapng", &["eth2", "eth1", "eth9"], outputs);
    for files in ["all.pcapng", "--in in.pcapng --out out.pcapng"] {
        run.verify(files, 1).has("left on port eth2").has("on port eth1").has("(1 violation)");
        run.verify(&format!("{files} --same-ports=no"), 0);
    }
}

#[test]
fn a_file_for_each_direction_is_not_a_file_for_each_port() {
    let run = Run::new(TRAFFIC, "");
    for flags in ["", "--view switch"] {
        run.verify(&format!("sent.pcapng came.pcapng {flags}"), 0).has("ports are not judged");
    }
}

#[test]
fn as_many_files_on_each_side_get_a_note_that_ports_are_not_judged() {
    let run = Run::new(TRAFFIC, "");
    for (side, is_in) in [("in", true), ("out", false)] {
        for port in 0..3 {
            let name = format!("{side}-{port}.pcap");
            run.save_where(&name, |frame| frame.port == port && is_input(frame) == is_in);
        }
    }
    let files = "--in in-0.pcap in-1.pcap in-2.pcap --out out-0.pcap out-1.pcap out-2.pcap";
    let is_told = |line: &str| run.verify(line, 0).text.contains("ports are not judged");
    assert!(is_told(files));
    assert!(!is_told(&format!("{files} --same-ports")));
    assert!(!is_told("--in sent.pcapng --out came.pcapng"));
}
