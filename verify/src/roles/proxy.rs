//! Pairs a proxy's outputs with its inputs: each comes out once, in or out of its tunnel.

use super::tunnel::{Passage, may_be_dropped};
use crate::edges::Doubt;
use crate::episode::{Episode, Episodes, Name, Seen, fingerprint};
use crate::finding::Detail;
use crate::ledger::{Charge, Unjudged};
use crate::loose_ends::LooseEnd;
use crate::placement::Integrity;
use crate::trial::{Court, drop_floods};
use crate::{Rule, Side};
use sinckit_wire::Nanos;
use sinckit_wire::sinc::{HEADER_LEN, Header};
use std::collections::VecDeque;

/// An output is compared with at most this many inputs of its name.
const MOST_COMPARED: usize = 64;

/// That of its inner header, unless only the copy names a packet that went in.
pub(crate) fn name_of_output(inner: Name, output: &Seen, episodes: &Episodes) -> Name {
    let Header { group, seq, source, .. } = output.header;
    let copy = Name { group, seq, source: Some(source) };
    if copy != inner && !episodes.has_inputs(inner) && episodes.has_inputs(copy) {
        copy
    } else {
        inner
    }
}

pub(crate) fn judge_proxy(court: &mut Court<'_>, episode: &mut Episode, now: Nanos) {
    if episode.cut_off_at.is_some() {
        return court.ledger.skip(Unjudged::NameCrowded, episode.inputs.len());
    }
    episode.inputs.sort_by_key(|seen| (seen.header.source, seen.time));
    episode.outputs.sort_by_key(|seen| seen.time);
    let misled = court.ports.as_ref().and_then(|ports| ports.misled(episode, None));
    let echoes = drop_floods(&mut episode.outputs);
    let episode = &*episode;
    let mut pairing = Pairing { court, episode, now, waiting: episode.inputs.iter().collect() };
    let faulty: Vec<&Seen> =
        episode.outputs.iter().filter(|it| !pairing.pair_faultless(it)).collect();
    let strays: Vec<&Seen> = faulty.iter().copied().filter(|it| !pairing.pair_faulty(it)).collect();
    pairing.leave(&strays, echoes);
    if let Some((ports, misled)) = court.ports.as_ref().zip(misled).filter(|_| faulty.is_empty()) {
        let (output, (_, detail)) = (&misled.output, ports.finding(&misled));
        let doubt = court.edges.of_missing_output(output.time, output.time);
        let charge = Charge::new(Rule::Unchanged).ours(true).doubt(doubt);
        charge_pair(court, episode, charge, detail, [output, &episode.inputs[0]]);
    }
}

struct Pairing<'p, 'a> {
    court: &'p mut Court<'a>,
    episode: &'p Episode,
    now: Nanos,
    /// The inputs that have not come out.
    waiting: VecDeque<&'p Seen>,
}

impl<'p> Pairing<'p, '_> {
    fn candidates(&self, output: &Seen) -> impl Iterator<Item = (usize, &'p Seen)> {
        let first = self.waiting.iter().copied().enumerate().take(MOST_COMPARED);
        first.filter(|(_, input)| input.time <= output.time)
    }

    fn passage<'s>(&'s self, input: &'s Seen, output: &'s Seen) -> Passage<'s> {
        Passage { court: self.court, episode: self.episode, input, output }
    }

    fn pair_faultless(&mut self, output: &Seen) -> bool {
        let fits = |&(_, input): &(usize, &Seen)| self.passage(input, output).fault().is_none();
        // Any output fits a damaged input, so a sound one has the first claim.
        let found =
            self.candidates(output).filter(fits).min_by_key(|(_, it)| it.integrity.is_damaged());
        found.map(|(at, input)| self.book(at, input, output)).is_some()
    }

    fn pair_faulty(&mut self, output: &Seen) -> bool {
        let unlikeness = |&(_, input): &(usize, &Seen)| {
            (input.ends != output.ends, input.print != output.print, input.integrity.is_damaged())
        };
        let Some((at, input)) = self.candidates(output).min_by_key(unlikeness) else {
            return false;
        };
        if let Some((rule, detail)) = self.passage(input, output).fault() {
            // They may be strangers, each with a counterpart that the captures lack.
            let may_be_others = self.episode.inputs.len() > 1
                || input.header.loopback
                || may_be_dropped(self.court, self.episode, input);
            let doubt = self.court.edges.of_missing_input(output.time);
            let doubt = doubt
                .when(may_be_others && input.print != output.print || input.integrity.is_damaged());
            charge_pair(
                self.court,
                self.episode,
                Charge::new(rule).doubt(doubt),
                detail,
                [output, input],
            );
        }
        self.book(at, input, output);
        true
    }

    fn book(&mut self, at: usize, input: &Seen, output: &Seen) {
        self.waiting.remove(at);
        let rule = self.passage(input, output).rule();
        let ledger = &mut self.court.ledger;
        ledger.check(&[rule, Rule::Lost, Rule::Spurious], 1);
        ledger.settled += 1;
        ledger.skip(Unjudged::Snap, usize::from(input.is_cut() || output.is_cut()));
        match output.integrity {
            Integrity::Offloaded => ledger.skip(Unjudged::Offloaded, 1),
            Integrity::Unknown => {}
            _ => ledger.check(&[Rule::Checksum], 1),
        }
    }

    /// `echoes` were taken for flooded copies, and may each be a repeat's.
    fn leave(&mut self, strays: &[&Seen], echoes: usize) {
        let Self { episode, now, .. } = *self;
        let mut owed = std::mem::take(&mut self.waiting);
        let dropped = owed.len();
        owed.retain(|input| !may_be_dropped(self.court, episode, input));
        self.court.ledger.check(&[Rule::Checksum], dropped - owed.len());
        self.court.ledger.settled += (dropped - owed.len()) as u64;
        let missing = owed.len().saturating_sub(echoes.min(episode.inputs.len().saturating_sub(1)));
        self.court.loose_ends.expire(now, &mut self.court.ledger);
        if let Some(input) = owed.front().filter(|_| missing > 0) {
            // Of several copies, any may be the one that is missing.
            let [first, last] = [0, episode.inputs.len() - 1].map(|at| episode.inputs[at].time);
            let may_be_damaged = input.may_hide_damage();
            let doubt =
                self.court.edges.of_missing_output(first, last) | Doubt::SNAP.when(may_be_damaged);
            let charge = Charge::new(Rule::Lost).doubt(doubt).times(missing as u64);
            let debt = self.loose_end(input, Side::In, charge, "the packet never came out");
            self.court.ledger.check(&[Rule::Lost], missing);
            self.court.loose_ends.add_debt(now, debt, &mut self.court.ledger);
        }
        if let Some(output) = strays.first() {
            let what = match episode.inputs.is_empty() {
                true => "a packet came out that never went in",
                false => "a packet came out more often than it had gone in",
            };
            let doubts =
                episode.outputs.iter().map(|it| self.court.edges.of_missing_input(it.time));
            let charge = doubts.fold(Charge::new(Rule::Spurious), Charge::doubt);
            let stray = self.loose_end(output, Side::Out, charge, what);
            self.court.ledger.check(&[Rule::Spurious], strays.len());
            self.court.loose_ends.add_stray(now, stray, false, &mut self.court.ledger);
        }
    }

    fn loose_end(&self, packet: &Seen, side: Side, charge: Charge, what: &str) -> LooseEnd {
        let Episode { name, bytes, wraps, .. } = self.episode;
        let inner = packet.wrap(wraps).inner.filter(|_| side == Side::Out);
        let operation = self.court.profile.sinc.operations.get(packet.header.op);
        LooseEnd {
            name: *name,
            packet: Seen { header: inner.unwrap_or(packet.header), ..*packet }.into(),
            body: fingerprint(packet.message(bytes).bytes.get(HEADER_LEN..).unwrap_or_default()),
            charge: charge.on(Some(name.group), operation),
            message: format!("{name}: {what}"),
            frames: vec![(side, packet.origin)],
        }
    }
}

fn charge_pair(
    court: &mut Court<'_>,
    episode: &Episode,
    charge: Charge,
    detail: Detail,
    [output, input]: [&Seen; 2],
) {
    let (name, operation) = (episode.name, court.profile.sinc.operations.get(input.header.op));
    court.ledger.charge(charge.on(Some(name.group), operation), || {
        Detail { message: format!("{name}: {}", detail.message), ..detail }
            .frames([(Side::Out, output.origin), (Side::In, input.origin)])
    });
}
