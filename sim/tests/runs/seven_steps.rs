//! The example of the slides on coordinated congestion management, read from the frames.

use crate::{Seen, read, run};
use sinckit_wire::Nanos;

const PORT: u64 = 50_000;
const CC: u64 = 1;
const RELEASE: u64 = 2;
const UPSTREAM_AR: u64 = 3;
/// A notification of 60 bytes on a link of 1 Gbps and 1 us.
const ON_THE_LINK: Nanos = 8 * (60 + 24) + 1000;

#[test]
fn the_seven_steps_happen_in_order() {
    let recording = run(include_str!("../../../examples/sim/seven-steps.yaml"));
    assert!(recording.summary.is_finished());
    let frames = read(&recording);
    let id = |node: &str| u64::from(recording.setup.topology.nodes[node].id.unwrap());
    let flow_from = |node: &str| -> Vec<&Seen> {
        let is_flow = |one: &&Seen| one.data.is_some() && one.port == Some(PORT);
        frames.iter().filter(is_flow).filter(|one| one.from == node).collect()
    };
    let notices = |kind: u64, to: &str| -> Vec<&Seen> {
        frames.iter().filter(|one| one.notice == Some((kind, PORT)) && one.to == to).collect()
    };
    let leaves_with = |node: &str, indicator: u64| {
        let flow = flow_from(node);
        !flow.is_empty() && flow.iter().all(|one| one.tag.unwrap().1 == indicator)
    };

    // 1. The CC indicator is 0 by default, and there is no reroute point yet.
    assert_eq!(flow_from("A")[0].tag, Some((0, 0)));
    assert!(leaves_with("A", 0));

    // 2 and 3. L1 and then L2 write themselves in. The switches that have no choice do not.
    assert!(leaves_with("L1", id("L1")) && flow_from("L1").iter().all(|one| one.to == "L2"));
    assert!(["L2", "S1", "S2", "L3"].iter().all(|node| leaves_with(node, id("L2"))));

    // 4. Once X has begun to send, S1 asks L2 to reroute.
    let [upstream] = notices(UPSTREAM_AR, "L2")[..] else { panic!("not one upstream AR") };
    assert_eq!([&upstream.source, &upstream.destination], ["S1", "L2"]);
    assert!(upstream.time > recording.summary.jobs[1].start);

    // 5. L2 takes S1 for every packet before that, and S2 for every packet after.
    let (before, after): (Vec<&Seen>, Vec<&Seen>) =
        flow_from("L2").iter().partition(|one| one.time < upstream.time + ON_THE_LINK);
    assert!(!before.is_empty() && before.iter().all(|one| one.to == "S1"));
    assert!(!after.is_empty() && after.iter().all(|one| one.to == "S2"));

    // 6. Once C has begun to send, L3 tells the flow's source of the incast.
    let [cc] = notices(CC, "A")[..] else { panic!("not one CC notification") };
    assert_eq!([&cc.source, &cc.destination], ["L3", "A"]);
    assert!(cc.time > recording.summary.jobs[2].start && cc.time > after[0].time);

    // 7. The CC indicator is 1 from then on, and until the release, and reaches B so.
    let [release] = notices(RELEASE, "A")[..] else { panic!("not one release") };
    let controlled = cc.time + ON_THE_LINK..release.time + ON_THE_LINK;
    for one in flow_from("A") {
        assert_eq!(one.tag.unwrap().0, u64::from(controlled.contains(&one.time)), "{one:?}");
    }
    let with_cc = |node| flow_from(node).iter().filter(|one| one.tag.unwrap().0 == 1).count();
    assert!(with_cc("A") > 0 && with_cc("L3") == with_cc("A"));
    assert_eq!(flow_from("A").last().unwrap().tag, Some((0, 0)));
}
