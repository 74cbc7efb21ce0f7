//! INT that is signalled, but whose type or version keeps the walk from reading it.
//!
//! Any traffic may have INT's port or DSCP. So a packet counts only if it becomes INT in good order
//! once that one field is mended.

use super::header::{Form, Shim, dscp, half_word, signals_int};
use super::sheet::Sheet;
use crate::Rule;
use crate::fabric::Crossing;
use crate::finding::Mismatch;
use sinckit_wire::{Frame, Layer, LayerKind, Packet, Profile};

/// Says whether it is such a packet.
pub(super) fn judge(sheet: &mut Sheet, profile: &Profile, crossing: &Crossing) -> bool {
    let Some((at, is_option)) = place(profile, crossing) else { return false };
    let Some(&[first, _, third, _, fifth]) = crossing.bytes().get(at..at + 5) else { return false };
    let is_mended = |offset: usize, byte: u8| {
        let mut bytes = crossing.bytes().to_vec();
        bytes[at + offset] = byte;
        let packet = Packet::walk(&Frame { bytes: &bytes, ..crossing.frame.frame() }, profile);
        let shim = Shim::all(packet.layers(), &bytes).find(|shim| shim.layer.start() == at);
        shim.and_then(Shim::header).is_some_and(|header| {
            let hop = header.form.words(header.bitmap());
            (header.form == Form::Mx || header.hop_words() == hop)
                && hop > 0
                && header.reserved() == 0
                && (header.fixed_size()..=header.shim.room()).contains(&header.shim.size())
        })
    };
    let mut types = match is_option {
        true => vec![(2, 1, third), (2, 3, third)],
        false => [0x10, 0x30].map(|new| (0, new | first & 0x0F, first >> 4)).into(),
    };
    types.extend((!is_option).then_some((0, 1, first)));
    if let Some((.., found)) = types.into_iter().find(|&(offset, new, _)| is_mended(offset, new)) {
        sheet.differ(Rule::IntType, Mismatch::new("p4int.shim.type", "1, 2 or 3", found));
    } else if let Some(right) = (0..=2).rfind(|right| is_mended(4, right << 4 | fifth & 0x0F)) {
        sheet.differ(Rule::IntVersion, Mismatch::new("p4int.version", right, fifth >> 4));
    } else {
        return false;
    }
    true
}

/// Where a shim is announced and none was found, and whether it is a Geneve option's header.
fn place(profile: &Profile, crossing: &Crossing) -> Option<(usize, bool)> {
    let (int, bytes, layers) = (&profile.int, crossing.bytes(), crossing.own_layers());
    let has_dscp = || crossing.packet.ip().is_some_and(|ip| signals_int(dscp(ip, bytes), int));
    let is_shim_at = |at: usize| Shim::all(layers, bytes).any(|shim| shim.layer.start() == at);
    let announced = |layer: &Layer| {
        let header = layer.header(bytes);
        let at = match layer.kind {
            LayerKind::GeneveOption if half_word(header, 0) == int.geneve_class => layer.start(),
            LayerKind::Udp if half_word(header, 2) == int.udp_port => layer.payload(),
            LayerKind::Udp | LayerKind::Tcp if has_dscp() => layer.payload(),
            LayerKind::Gre if half_word(header, 2) == int.gre_protocol => layer.payload(),
            LayerKind::VxlanGpe if header[3] == int.gpe_protocol => layer.payload(),
            LayerKind::IntProbe => layer.payload(),
            _ => return None,
        };
        (!is_shim_at(at)).then_some((at, layer.kind == LayerKind::GeneveOption))
    };
    layers.iter().rev().find_map(announced)
}
