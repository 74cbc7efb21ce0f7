//! A node between real ports.

use crate::bench::*;
use sinckit_model::{Bridge, Node};
use sinckit_wire::units::SECOND;
use sinckit_wire::{Frame, FrameBuf, Nanos, Packet, Port};

const EVERYONE: u128 = 0xFFFF_FFFF_FFFF;

struct Lan(Bridge);

impl Lan {
    fn of(bench: Bench) -> Self {
        Self(Bridge::new(3, bench.role, &bench.profile, &bench.setup, &bench.behaviour).unwrap())
    }

    fn outputs(&mut self, frame: Frame<'_>) -> Vec<FrameBuf> {
        let mut outputs = Vec::new();
        self.0.receive(&frame, &mut |output| outputs.push(output.into()));
        outputs
    }

    /// Gives the ports that something leaves on.
    fn send(&mut self, port: Port, sent: Sent) -> Vec<Port> {
        let outputs = self.outputs(Frame { port, ..frames(&[sent])[0].frame() });
        outputs.iter().map(|output| output.port).collect()
    }
}

fn between(from: u128, to: u128, sent: Sent) -> Sent {
    sent.set("eth.src", from).set("eth.dst", to)
}

fn other(from: u128, to: u128) -> Sent {
    between(from, to, ticket(1).with(|sent| sent.dst_port = 53))
}

#[test]
fn it_floods_until_it_has_learnt_and_never_sends_back() {
    let mut lan = Lan::of(Bench::default());
    assert_eq!(lan.send(0, other(2, 4)), [1, 2]);
    assert_eq!(lan.send(2, other(4, 2)), [0]);
    assert_eq!(lan.send(0, other(2, 4)), [2]);
    assert_eq!(lan.send(0, other(6, 2)), [0; 0]);
    assert_eq!(lan.send(1, other(EVERYONE, 2)), [0]);
    assert_eq!(lan.send(2, other(4, EVERYONE)), [0, 1]);
    assert_eq!(lan.send(2, other(4, 0x0180_C200_000E)), [0; 0]);
    // A station moves, and another VLAN knows nothing of it.
    lan.send(1, other(4, EVERYONE));
    assert_eq!(lan.send(0, other(2, 4)), [1]);
    assert_eq!(lan.send(0, other(2, 4).with(|sent| sent.vlans = vec![9])), [1, 2]);
}

#[test]
fn addresses_age_and_a_full_table_takes_no_more_until_they_have() {
    let mut lan = Lan::of(Bench::default());
    let mut frame = frames(&[other(0, EVERYONE)]).remove(0);
    for station in 1..=0x1_0001u32 {
        frame.bytes[8..12].copy_from_slice(&station.to_be_bytes());
        lan.outputs(Frame { port: 1, ..frame.frame() });
    }
    assert_eq!(lan.send(0, other(EVERYONE, 0x1_0000).at(299 * SECOND)), [1]);
    assert_eq!(lan.send(0, other(EVERYONE, 0x1_0001).at(299 * SECOND)), [1, 2]);
    assert_eq!(lan.send(2, other(0x2_0000, 0x1_0000).at(300 * SECOND)), [0, 1]);
    assert_eq!(lan.send(0, other(2, 0x2_0000).at(300 * SECOND)), [2]);
}

#[test]
fn answers_go_back_and_what_times_out_remembers_its_port() {
    let mut lan = Lan::of(Bench::default());
    let [first, second] = [0, 1].map(|index| rounds(1).remove(index).looped());
    assert_eq!(lan.send(2, first), [0; 0]);
    assert_eq!(lan.send(0, second), [2, 0]);
    lan.send(1, rounds(2).remove(2));
    let mut ports = Vec::new();
    lan.0.run_until(Nanos::MAX, &mut |frame| ports.push(frame.port));
    assert_eq!(ports, [0, 2]);
}

#[test]
fn a_restart_forgets_registers_but_not_addresses() {
    let mut lan = Lan::of(Bench::default());
    lan.send(2, between(4, 2, ticket(1)));
    lan.0.restart(&Bench::default().setup).unwrap();
    let outputs = lan.outputs(frames(&[between(2, 4, ticket(2))])[0].frame());
    assert_eq!((outputs.len(), outputs[0].port), (1, 2));
    assert_eq!(field(&outputs[0], "sinc.result"), [0]);
}

#[test]
fn flooding_and_a_wrong_port_keep_to_the_ports_that_exist() {
    let mut flooding = Lan::of(Bench::default().variation("flooding"));
    flooding.send(2, other(4, 2));
    assert_eq!(flooding.send(0, other(2, 4)), [1, 2]);
    assert_eq!(Lan::of(Bench::default().fault("wrong-port")).send(2, ticket(1).looped()), [0]);
}

#[test]
fn checksums_left_to_a_nic_leave_complete_and_wrong_ones_stay_wrong() {
    let mut lan = Lan::of(Bench::default());
    for headers in ["ip, udp, vxlan, ethernet, ip, udp", "ip, udp, lisp, ipv6, udp"] {
        let whole = frames(&[ticket(1).on(headers).with(|sent| sent.header.done = true)]).remove(0);
        let (mut open, packet) = (whole.clone(), Packet::walk(&whole.frame(), &Default::default()));
        // Linux sums the outer header as if the inner checksum were complete.
        packet.offload_layer(packet.layers().len() - 2, &mut open.bytes);
        assert_ne!(open, whole);
        assert_eq!(lan.outputs(open.frame())[0].bytes, whole.bytes, "{headers}");
    }
    let wrong = frames(&[other(2, 4).set("udp.checksum", 1)]).remove(0);
    assert_eq!(lan.outputs(wrong.frame())[0].bytes, wrong.bytes);
}
