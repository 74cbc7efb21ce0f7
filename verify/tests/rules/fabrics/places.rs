//! The ways of telling a frame's link, its direction and the device's port.

use super::net::*;
use crate::ccm_lab::{FAR, NEAR, udp};
use crate::lab::{Lab, Outcome};
use sinckit_wire::{Direction, Graph, Role, Topology, View};

const MOVED: &str = "moved from port 2 (to spine1) to port 3 (to spine2)";
const PORTLESS: &str = "nothing says which port of the device";

/// The usual CCM switch moves CC traffic. It is the first end of each of its links.
fn moving() -> Net {
    let mut lab = Lab::new("").playing(Role::CcmSwitch);
    lab.setup.topology = Topology::around(Role::CcmSwitch).unwrap();
    let mut net = Net::of(lab);
    for (time, way) in [(0, "device spine1"), (500, "device spine2")] {
        let data = udp((NEAR, FAR, 5000), 7000, way.as_bytes());
        net.send(time, "near device", &tagged(1, 0, &data));
        net.send(time + 50, way, &tagged(1, 1, &data));
    }
    net
}

impl Net {
    fn whole(mut self) -> Self {
        self.lab.setup.topology.device = None;
        self
    }

    fn unnamed(mut self) -> Self {
        self.names.clear();
        self.lab.setup.capture.all_ports = true;
        self
    }

    fn numbered(mut self) -> Self {
        self.lab.options.same_ports = true;
        self.unnamed()
    }

    /// The view is the switch's, as long as each frame is on one of its links.
    fn seen_by(mut self, view: View) -> Self {
        self.lab.setup.capture.view = Some(view);
        for frame in self.frames.iter_mut().filter(|_| view == View::Tester) {
            let is_in = frame.direction == Direction::In;
            frame.direction = if is_in { Direction::Out } else { Direction::In };
        }
        self
    }

    /// Takes the flags away, and gives those of a frame's source and destination MACs that `known`
    /// says, for frames towards a link's first end and for those from it.
    fn with_macs(mut self, known: [[bool; 2]; 2]) -> Self {
        let topology = &self.lab.setup.topology;
        let graph = Graph::new(topology);
        for frame in &mut self.frames {
            let is_out = usize::from(std::mem::take(&mut frame.direction) == Direction::Out);
            let ends = &topology.links[frame.port as usize].ends;
            for (end, at) in [(0, 6), (1, 0)].into_iter().filter(|&(end, _)| known[is_out][end]) {
                let node = graph.index(&ends[(1 + end + is_out) % 2]).unwrap();
                frame.bytes[at..at + 6].copy_from_slice(&graph.mac(node).0);
            }
        }
        self
    }

    fn on_ports(mut self, port: fn(u32) -> u32) -> Self {
        self.frames.iter_mut().for_each(|frame| frame.port = port(frame.port));
        self
    }

    /// The inputs are in one file and the outputs in another, with interfaces named as the links.
    fn in_files(mut self) -> Self {
        let capture = &mut self.lab.setup.capture;
        (capture.inputs, capture.outputs) = (vec!["in.*".into()], vec!["out.*".into()]);
        for (port, names) in self.names.iter_mut().enumerate() {
            names.push(if port == 0 { "in.pcapng" } else { "out.pcapng" }.into());
        }
        self
    }
}

const BOTH: [bool; 2] = [true, true];
const SOURCE: [bool; 2] = [true, false];
const DESTINATION: [bool; 2] = [false, true];
const NEITHER: [bool; 2] = [false, false];

#[test]
fn every_way_of_placing_frames_names_the_same_ports() {
    let nets = [
        moving(),
        moving().whole(),
        moving().whole().in_files(),
        moving().whole().with_macs([SOURCE; 2]),
        moving().whole().with_macs([DESTINATION; 2]),
        moving().whole().unnamed().with_macs([BOTH; 2]).on_ports(|_| 0),
        moving().in_files().with_macs([NEITHER; 2]),
        moving().numbered().seen_by(View::Switch),
        moving().numbered().seen_by(View::Tester),
        moving().numbered().with_macs([SOURCE; 2]),
        moving().numbered().with_macs([DESTINATION, SOURCE]),
        moving().unnamed().with_macs([BOTH; 2]).on_ports(|_| 0),
        // The device has no such ports, so the MACs decide.
        moving().numbered().with_macs([BOTH; 2]).on_ports(|_| 4),
        moving().numbered().with_macs([BOTH; 2]).on_ports(|_| 5),
    ];
    for (case, net) in nets.iter().enumerate() {
        let report = net.report();
        assert_eq!((saying(&report.notes, PORTLESS), reasons(&report)), (0, vec![]), "{case}");
        assert_eq!(numbers(&report.fails("ccm.cc-stays", MOVED)), [4, 2], "{case}");
    }
}

#[test]
fn interfaces_that_are_no_known_ports_are_still_told_apart() {
    let report = moving().unnamed().seen_by(View::Switch).report();
    assert!(!report.fails("ccm.cc-stays", "moved").message.contains("(to "));
    assert_eq!(saying(&report.notes, &format!("{PORTLESS} 4 frames crossed")), 1);
}

#[test]
fn a_device_with_one_link_needs_no_word_on_its_port() {
    let mut lab = Lab::new("").playing(Role::CcmHost);
    lab.setup.topology = Topology::around(Role::CcmHost).unwrap();
    let mut net = Net::of(lab);
    net.send(0, "near leaf", &tagged(0, 0, &udp((NEAR, FAR, 5000), 7000, b"data")));
    let report = net.unnamed().seen_by(View::Switch).report();
    report.passes();
    assert_eq!(report.notes, [""; 0]);
}

#[test]
fn a_run_in_which_no_frame_can_be_placed_is_inconclusive() {
    for net in [moving(), moving().whole(), moving().unnamed()] {
        let report = net.with_macs([NEITHER; 2]).report();
        report.is_inconclusive("nothing says who sent 4 frames");
    }
}

#[test]
fn a_frame_that_cannot_be_placed_excuses_only_what_it_could_explain() {
    let mut net = Net::line(BASELINE);
    let report = net.send(0, "a s t z", &packet(1)).at(5, 0, &packet(2)).report();
    report.passes();
    assert_eq!(saying(&reasons(&report), "nothing says who sent 1 frame;"), 1);
    let report = net.send(6, "s t z", &packet(2)).report();
    report.is_inconclusive("1 possible violation could not be confirmed");
}

#[test]
fn an_interface_that_is_no_known_port_is_named_by_its_own_number() {
    let mut lab = Lab::new("").playing(Role::CcmSwitch);
    lab.setup.topology = Topology::around(Role::CcmSwitch).unwrap();
    lab.setup.capture.view = Some(View::Switch);
    lab.setup.capture.all_ports = true;
    let mut net = Net::of(lab);
    net.names.clear();
    for (time, way) in [(0, "near device spine1"), (500, "near device spine2")] {
        net.send(time, way, &tagged(1, 1, &udp((NEAR, FAR, 5000), 7000, way.as_bytes())));
    }
    net.report().fails("ccm.cc-stays", "from capture port 2 to capture port 3");
}
