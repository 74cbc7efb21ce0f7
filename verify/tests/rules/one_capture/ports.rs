//! Whether a capture's interfaces are the ports of one device.

use super::mirror::{Mirror, play};

/// Whether ports are judged, and whether the report says why they are not.
fn outcome(mirror: &Mirror, is_ignoring: bool, script: &str) -> [bool; 2] {
    let (report, options) = mirror.run(|capture| {
        if is_ignoring {
            capture.ignore_ports();
        }
        play(capture, script);
    });
    [options.same_ports, report.notes.concat().contains("say so with --same-ports")]
}

#[test]
fn interfaces_are_ports_if_one_shows_both_directions() {
    let two = || Mirror::full("").named(&["a", "b"]);
    let (both_ways, tap) = ("p.in P.out.port1; .l p.in P.out", "p.in P.out.port1");
    let mut live = two();
    live.ports[0].is_two_way = true;
    let mut joined = two();
    joined.ports[1].device_port = Some(0);
    for (mirror, script, expected) in [
        (two(), both_ways, [true, false]),
        (two(), ".l p.in P.out -.erspan", [true, false]),
        (two(), tap, [false, true]),
        (live, tap, [true, false]),
        (joined, tap, [true, false]),
        (two().with(|it| it.same_ports = true), tap, [true, false]),
        (two().with(|it| it.same_ports = true), "p P", [false, false]),
        (two(), "p P.port1", [false, false]),
        (two(), "-.in -.out", [false, false]),
        (two(), ".any3 p.in P.out", [false, false]),
        (Mirror::full("").named(&["a"]), "p.in P.out", [false, false]),
    ] {
        assert_eq!(outcome(&mirror, false, script), expected, "{script}");
        assert_eq!(outcome(&mirror, true, script), [false; 2], "{script}");
    }
}

#[test]
fn the_interfaces_of_a_cooked_capture_are_told_apart() {
    Mirror::full("view: switch").with(|it| it.same_ports = true).reads(
        ".l p.in.any2 P.out.any2  => pass 1/1
         .l p.in.any2 P.out.any3  => fail 1/1 sinc.loopback
         .l p.in.any2 P.out.port2 => fail 1/1 sinc.loopback",
    );
}

#[test]
fn each_erspan_session_is_a_port_that_a_packet_may_be_flooded_to() {
    Mirror::full("").after(".erspan p.in P.out;").reads(
        "p.in.erspan1 p.out.erspan2 p@500.out.erspan3 => pass 1/2
         p.in.erspan1 p.out.erspan2 p@500.out.erspan2 => fail 1/2 sinc.spurious",
    );
}

#[test]
fn a_link_between_two_switches_needs_a_topology() {
    let fabric = ["h1-leaf", "leaf-spine", "spine-h2"];
    Mirror::full("").named(&fabric).reads(
        ".port1 p.in P.out => inconclusive 1/1 | the interface `leaf-spine` seems to join two switches
         p.in P.out => pass 1/1
         p.in.port1 P.out => pass 1/1
         p.in P.out.port1 => pass 1/1
         .port1 -.in -.out => inconclusive 0/0",
    );
    for (capture, names) in [("", &fabric[..2]), ("view: switch", &fabric), ("in: [x]", &fabric)] {
        Mirror::full(capture).named(names).reads(".port1 p.in P.out => pass 1/1");
    }
}
