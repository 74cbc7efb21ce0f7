//! What counts as INT, since any traffic may have its ports or its DSCP.

use super::header::{Form, Header, Shim, Signal};
use super::reports;
use crate::fabric::Crossing;
use sinckit_wire::{Packet, Setup};

/// Where the setup describes the domain, INT is what the profile's code points announce.
pub(super) fn counts(setup: &Setup, shim: &Shim<'_>) -> bool {
    setup.int.is_none() || shim.signal() != Signal::Structure
}

/// Whether a packet has INT or a report beyond doubt.
pub(crate) fn is_evident(packet: &Packet, bytes: &[u8]) -> bool {
    let is_likely = |header: Header<'_>| {
        let (form, bitmap, shim) = (header.form, header.bitmap(), header.shim);
        let signs = [
            (header.fixed_size()..=shim.room()).contains(&shim.size()),
            shim.reserved() == 0,
            header.reserved() == 0,
            bitmap & form.reserved_instructions() == 0,
            form == Form::Mx || header.hop_words() == form.words(bitmap),
        ];
        bitmap != 0 && signs.into_iter().filter(|&sign| !sign).count() <= 1
    };
    let is_sure = |shim: Shim<'_>| {
        !matches!(shim.signal(), Signal::Port | Signal::Dscp)
            || shim.header().is_some_and(is_likely)
    };
    Shim::all(packet.layers(), bytes).any(is_sure) || reports::is_evident(packet)
}

pub(super) fn headers<'c>(setup: &Setup, crossing: &'c Crossing) -> Vec<Header<'c>> {
    Header::all(crossing).filter(|header| counts(setup, &header.shim)).collect()
}
