//! Holds an output's tunnel and BTH to those of its input.

use super::Trial;
use super::variant::Variant;
use crate::Rule;
use crate::edges::Doubt;
use crate::episode::Seen;
use crate::finding::Detail;
use crate::ledger::Charge;
use crate::placement::Departure;
use sinckit_wire::Carrier;

impl<'t> Trial<'t, '_> {
    /// For a result whose hosts are right.
    #[inline]
    pub(super) fn check_result_wrap(&mut self, request: &Variant<'t>, result: &Seen) {
        if !self.wraps.is_empty() {
            self.compare_result_wrap(request, result);
        }
    }

    fn compare_result_wrap(&mut self, request: &Variant<'t>, result: &Seen) {
        let departs =
            |copy: &Seen| copy.result_departs(result, self.wraps, self.court.setup.way_back);
        let Some(departure) = departs(request.latest(result.time)) else { return };
        let loopback = request.first().header.loopback;
        let others = self.members().filter(|_| !loopback && self.name.source.is_none());
        if others.chain([request]).flat_map(|it| it.copies).any(|copy| departs(copy).is_none())
            || self.has_charged(Rule::Header)
            || self.is_destination()
        {
            return;
        }
        let (rule, lead) = match departure {
            Departure::Way(_) => (
                Rule::Loopback,
                format!("a result for L={} went the wrong way", u8::from(loopback)),
            ),
            Departure::InnerHeader(_) if !result.header.done => return,
            Departure::InnerHeader(_) => {
                (Rule::Header, "a result's inner header was changed".into())
            }
            // A saved result may be sent again just as it was.
            Departure::Numbered(_) if !self.past.is_empty() => return,
            _ => (Rule::Header, "a result differs from its request".into()),
        };
        let why = matches!(departure, Departure::InnerHeader(_))
            .then(|| "in a tunnel, a switch updates only the copy".into());
        let doubt = self.doubt_of_repeat(&departure, result);
        let charge = Charge::new(rule).ours(true).doubt(doubt);
        self.charge(charge, result, || Detail::of(lead, departure.mismatch()).why(why));
    }

    #[inline]
    pub(super) fn check_forward_wrap(&mut self, variant: &Variant<'t>, output: &Seen) {
        let departs = |copy: &Seen| copy.forward_departs(output, self.wraps);
        let Some(departure) = departs(variant.latest(output.time)) else { return };
        if variant.copies.iter().any(|copy| departs(copy).is_none()) || self.is_destination() {
            return;
        }
        let how = match departure {
            Departure::Way(_) => " astray",
            Departure::InnerHeader(_) => ", but its inner header changed",
            _ => ", but changed",
        };
        let lead = format!("{} was forwarded{how}", self.call(variant.source()));
        let doubt = self.doubt_of_repeat(&departure, output);
        let charge = Charge::new(Rule::Unchanged).ours(true).doubt(doubt);
        self.charge(charge, output, || Detail::of(lead, departure.mismatch()));
    }

    /// A repeat that the capture lacks may have had a PSN or a source port of its own.
    fn doubt_of_repeat(&self, departure: &Departure, output: &Seen) -> Doubt {
        let doubt = self.court.edges.of_missing_input(output.time);
        doubt.when(matches!(departure, Departure::Numbered(_)))
    }

    /// Whether D was set in the inner header, and not in the copy.
    #[inline]
    pub(super) fn is_done_inside(&self, request: &Variant<'t>, output: &Seen) -> bool {
        let inner_done = |seen: &Seen| seen.wrap(self.wraps).inner.map(|inner| inner.done);
        inner_done(output) == Some(true)
            && !output.header.done
            && request.copies.iter().all(|copy| inner_done(copy) == Some(false))
    }

    /// Whether a result went where a contribution asked. On the Ethernet carrier a strange MAC is
    /// no wrong way, but that of another source is.
    #[inline]
    pub(super) fn serves(&self, contribution: &Variant<'t>, result: &Seen) -> bool {
        contribution.is_served_by(result)
            && (result.placement.carrier != Carrier::Ethernet
                || !self.is_for_another(contribution, result))
    }

    fn is_for_another(&self, contribution: &Variant<'t>, result: &Seen) -> bool {
        let to = result.ends.dst;
        let is_from_there = |it: &Variant<'t>| it.copies.iter().any(|copy| copy.ends.src == to);
        contribution.copies.iter().all(|copy| copy.result_ends().dst != to)
            && self.members().any(is_from_there)
    }
}
