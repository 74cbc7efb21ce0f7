//! The three INT roles in a row, between hosts that use the kernel's own stack.

use crate::lab::Lab;

#[test]
fn tcp_and_udp_cross_a_domain_and_the_collector_learns_their_path() {
    let Some(lab) = Lab::new() else { return };
    let [sender, nodes, receiver] = [(); 3].map(|()| lab.host());
    // The domain's links have room for INT.
    lab.cable((&sender, "eth0"), (&nodes, "in1"), 1400);
    lab.cable((&nodes, "out1"), (&nodes, "in2"), 1500);
    lab.cable((&nodes, "out2"), (&nodes, "in3"), 1500);
    lab.cable((&nodes, "out3"), (&receiver, "eth0"), 1400);
    sender.sh("ip address add 192.0.2.10/24 dev eth0; ip link set dev eth0 gso_max_segs 1");
    receiver.sh("ip address add 192.0.2.11/24 dev eth0");
    lab.write("host.py", include_str!("int_host.py"));
    let _running = [(1, "source"), (2, "transit"), (3, "sink")].map(|(id, role)| {
        let int =
            format!("node_id: {id}, instructions: 0x8000, reports: {{collector: 192.0.2.11}}");
        lab.write(&format!("{role}.yaml"), &format!("int: {{{int}}}"));
        let ports = format!("--port in{id} --port out{id}");
        let command = format!("sinckit switch --role int-{role} --setup {role}.yaml {ports}");
        nodes.start(&command).wait_for("ready")
    });

    let receiving = receiver.start("python3 host.py receive").wait_for("listening");
    sender.run("python3 host.py send", 0);
    let said = receiving.finish(0);
    let [_, intact, report] = said.lines().collect::<Vec<_>>()[..] else { panic!("{said}") };
    assert_eq!(intact, "True True");
    // The sink's first report, and in it the header with six hops left, and the stack.
    assert!(report.starts_with("2000000000000003"), "{report}");
    assert!(report.contains(&"20000106 80000000 00000000 00000002 00000001".replace(' ', "")));
}
