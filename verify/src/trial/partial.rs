//! The rules for what a node below the root of a tree sends up in place of a result.

use super::batch::Shape;
use super::variant::{Class, Variant};
use super::{Trial, compare};
use crate::Rule;
use crate::edges::Doubt;
use crate::episode::Seen;
use crate::finding::{Detail, Mismatch};
use crate::ledger::{Charge, Unjudged};
use sinckit_wire::Endpoints;
use sinckit_wire::sinc::{HEADER_LEN, Header};

impl<'t> Trial<'t, '_> {
    #[inline]
    pub(super) fn is_own_id(&self, source: u16) -> bool {
        self.below.is_some_and(|(id, _)| id == source)
    }

    /// What a whole batch turns into here.
    pub(super) fn product(&self) -> &'static str {
        if self.below.is_some() { "partial" } else { "result" }
    }

    /// Judges all of a partial but its data, and returns that if it can be read.
    pub(super) fn judge_partial(&mut self, shape: Shape, id: u16, seen: &Seen) -> Option<&'t [u8]> {
        use Rule::{Header as HeaderRule, Loopback, ReservedZero};
        self.check(&[ReservedZero, HeaderRule, Loopback], 1);
        self.court.ledger.settled += 1;
        if seen.header.done {
            self.charge_done(id, seen);
            return None;
        }
        let bytes = self.bytes_of(seen);
        let has_gap = |member: &Variant<'_>| {
            let gap = &member.bytes[HEADER_LEN..member.data_start.min(member.bytes.len())];
            member.first().header.offset == seen.header.offset
                && compare::agree(gap, bytes.get(HEADER_LEN..).unwrap_or_default())
        };
        let is_onward =
            |member: &Variant<'_>| member.copies.iter().any(|copy| onward(copy).is_served_by(seen));
        let own = *self.members().max_by_key(|member| (is_onward(member), has_gap(member)))?;
        let (sent, came) = (own.first(), &seen.header);
        // One that is sent again may be built from a contribution of an earlier episode.
        let is_first = self.past.is_empty();
        if !is_onward(&own) {
            let expected =
                Endpoints { dst: sent.ends.dst, dst_port: sent.ends.dst_port, ..seen.ends };
            let detail = || Detail::of("a partial did not go onward", seen.astray(&expected));
            self.charge(Charge::new(Loopback).ours(true), seen, detail);
        } else if is_first {
            self.check_partial_wrap(seen);
        }
        if came.reserved != 0 {
            let mismatch = Mismatch::new("sinc.reserved", 0, came.reserved);
            let detail = || Detail::of("a partial has reserved bits set", mismatch);
            self.charge(Charge::new(ReservedZero), seen, detail);
        }
        if !self.check_integrity(sent, seen) {
            return None;
        }
        let offset = if is_first { sent.header.offset } else { came.offset };
        let expected = Header { source: id, reserved: came.reserved, offset, ..sent.header };
        if let Some(mismatch) = Mismatch::of_headers(&expected, came) {
            let detail = || Detail::of("a partial has a wrong header", mismatch);
            self.charge(Charge::new(HeaderRule), seen, detail);
        } else if is_first && !has_gap(&own) {
            let detail = || Detail::new("a partial has the gap of none of its contributions");
            self.charge(Charge::new(HeaderRule), seen, detail);
        }
        if sent.is_cut() || seen.is_cut() {
            self.court.ledger.skip(Unjudged::Snap, 1);
        }
        let start = self.court.profile.sinc.offset.data_start(offset);
        let lengths = [start + shape.data_len, seen.wire_len as usize];
        if lengths[0] != lengths[1] {
            let mismatch = compare::lengths(seen.placement.carrier, lengths[0], lengths[1]);
            let detail = || Detail::of("a partial is not as long as its contributions", mismatch);
            self.charge(Charge::new(Rule::BatchValue), seen, detail);
            return None;
        }
        Some(bytes.get(start..).unwrap_or_default())
    }

    fn check_partial_wrap(&mut self, seen: &Seen) {
        let (wraps, way_back) = (self.wraps, self.court.setup.way_back);
        let copies = self.members().flat_map(|member| member.copies);
        let departures: Option<Vec<_>> =
            copies.map(|copy| onward(copy).result_departs(seen, wraps, way_back)).collect();
        if let Some(departure) = departures.and_then(|mut all| all.pop()) {
            let doubt = self.court.edges.of_missing_input(seen.time);
            let lead = "a partial differs from each of its contributions";
            let detail = || Detail::of(lead, departure.mismatch());
            self.charge(Charge::new(Rule::Header).doubt(doubt), seen, detail);
        }
    }

    /// A result that no answer from above explains.
    #[cold]
    fn charge_done(&mut self, id: u16, result: &Seen) {
        let is_damaged = |&at: &usize| matches!(self.variants[at].class, Class::Damaged(_));
        let (rule, message) = match self.variants_of(id).find(is_damaged) {
            Some(_) => (Rule::Integrity, "a damaged answer was turned into a result".into()),
            None => (
                Rule::BatchComplete,
                format!("node {id} is below the root, but sent D=1 with no answer from above"),
            ),
        };
        let may_be_saved = result.header.loopback && self.may_predate_captures(result.time);
        let doubt =
            self.court.edges.of_missing_input(result.time) | Doubt::INPUT_EDGE.when(may_be_saved);
        self.charge(Charge::new(rule).ours(true).doubt(doubt), result, || Detail::new(message));
        self.preclude(Rule::Spurious);
    }
}

/// A partial goes the way of a result for L=0, whatever its L.
fn onward(contribution: &Seen) -> Seen {
    Seen { header: Header { loopback: false, ..contribution.header }, ..*contribution }
}
