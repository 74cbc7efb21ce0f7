//! Whether two profiles read a frame and its translation alike.

use crate::code_points::BY_STRUCTURE;
use crate::notice::{Notice, Notices};
use sinckit_wire::{Layer, LayerKind, Packet, Profile};

/// The new profile must find in the new frame just what the old one found in the old. That
/// catches other traffic on its ports, and whatever else a number could collide with.
pub(crate) fn compare(profiles: [&Profile; 2], walks: [&Packet; 2], notices: &mut Notices) {
    let [before, after] = walks.map(Packet::layers);
    // The end of a tag in an option does not move with the filling behind it.
    let end = |layer: &Layer| (layer.kind != LayerKind::CcmTag).then(|| layer.payload());
    let place = |layer: &Layer| (layer.kind, layer.start(), end(layer));
    let same = before.iter().zip(after).take_while(|(a, b)| place(a) == place(b)).count();
    // Of the headers that differ, a user knows ours best.
    let rests = [before, after].map(|layers| layers[same..].iter().map(|layer| layer.kind));
    let firsts = rests.clone().map(|mut rest| rest.next());
    let [was, becomes] = match firsts.iter().flatten().any(|kind| kind.is_ours()) {
        true => firsts,
        false => [0, 1].map(|side| {
            let unfinished = walks[side].stop.map(|stop| stop.layer);
            rests[side].clone().chain(unfinished).find(|kind| kind.is_ours()).or(firsts[side])
        }),
    };
    if same < before.len().max(after.len()) || was != becomes {
        return notices.add(Notice::Misread(was, becomes));
    }
    let [from, to] = profiles.map(|profile| &profile.int.hop_layouts);
    for (a, b) in before.iter().zip(after) {
        if a.kind == LayerKind::IntHopCustom {
            let differs = from[usize::from(a.detail)] != to[usize::from(b.detail)];
            notices.add_if(differs, Notice::Key("int.hop_layouts"));
        } else if a.detail != b.detail {
            // Another signal announces INT or a report.
            let misread = Notice::Misread(Some(a.kind), Some(b.kind));
            notices.add(if a.detail == BY_STRUCTURE { Notice::Announced } else { misread });
        }
    }
}
