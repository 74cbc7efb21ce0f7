//! What the product knows has captures. This goes by their frames, not by their names.

use crate::making::{self, for_each_frame};
use crate::manifest::{self, Capture, Story, Verdict};
use sinckit_wire::{Carrier, FieldTable, LayerKind, Packet, Profile, Role, TunnelKind};
use std::collections::BTreeSet;

/// No scenario crafts these: link types of a capturing host, AH, and hops in a vendor's layout.
const UNCRAFTED: [LayerKind; 6] = [
    LayerKind::LinuxCooked,
    LayerKind::LinuxCookedV2,
    LayerKind::Loopback,
    LayerKind::Authentication,
    LayerKind::IntHopCustom,
    LayerKind::IntHopUnknown,
];

/// Words for all that the chosen captures hold.
fn contents(is_chosen: impl Fn(&Story, &Capture) -> bool) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for (story, capture) in manifest::captures().filter(|(s, c)| is_chosen(s, c)) {
        let profile = story.profile();
        let table = FieldTable::compile(&profile);
        let notification = table.get("ccm.notify.type").unwrap();
        found.insert(format!("role {}", story.role.as_deref().unwrap_or("switch")));
        for_each_frame(&making::folder(story).join(story.name(capture)), |frame| {
            let (packet, bytes) = (Packet::walk(&frame, &profile), frame.bytes);
            found.extend(packet.layers().iter().map(|layer| format!("header {:?}", layer.kind)));
            let kind = table.locate(notification, 0, &packet, bytes);
            found.extend(kind.map(|slot| format!("notification {}", slot.get(bytes))));
            // A result, since a request that was only forwarded shows nothing of the switch.
            let Some(header) = packet.leading_header(bytes).filter(|header| header.done) else {
                return;
            };
            found.extend(packet.carrier().map(|carrier| format!("carrier {}", carrier.name())));
            found.extend(packet.tunnel_kind().map(|tunnel| format!("tunnel {}", tunnel.name())));
            if let Some(operation) = profile.sinc.operations.get(header.op) {
                found.insert(format!("operation {operation}"));
                found.insert(format!("operator {}", operation.operator()));
            }
        });
    }
    found
}

fn assert_holds(found: &BTreeSet<String>, wanted: impl IntoIterator<Item = String>, what: &str) {
    let lacking: BTreeSet<_> = wanted.into_iter().filter(|word| !found.contains(word)).collect();
    assert!(lacking.is_empty(), "no {what} capture has {lacking:#?}");
}

#[test]
fn each_operator_carrier_tunnel_role_and_notification_is_shown_good_and_faulty() {
    let profile = Profile::default();
    let operations = || profile.sinc.operations.iter().map(|(_, operation)| operation);
    let schema = schemars::schema_for!(Carrier);
    let carriers = schema.get("enum").unwrap().as_array().unwrap();
    let wanted: Vec<_> = (operations().map(|one| format!("operator {}", one.operator())))
        .chain(carriers.iter().map(|name| format!("carrier {}", name.as_str().unwrap())))
        .chain(TunnelKind::ALL.iter().map(|tunnel| format!("tunnel {}", tunnel.name())))
        .chain(Role::ALL.iter().map(|role| format!("role {role}")))
        .chain((1..=3).map(|kind| format!("notification {kind}")))
        .chain(["IntMd", "IntMx", "IntV1", "IntV05", "Report"].map(|kind| format!("header {kind}")))
        .collect();
    let good = contents(|_, capture| capture.verdict == Verdict::Pass);
    assert_holds(&good, wanted.clone(), "good");
    assert_holds(&good, operations().map(|operation| format!("operation {operation}")), "good");
    assert_holds(&contents(|_, capture| capture.verdict == Verdict::Fail), wanted, "faulty");
}

#[test]
fn each_header_is_shown() {
    let kinds = LayerKind::ALL.iter().filter(|kind| !UNCRAFTED.contains(kind));
    let sound = contents(|_, capture| capture.verdict != Verdict::Fail);
    assert_holds(&sound, kinds.map(|kind| format!("header {kind:?}")), "sound");
}
