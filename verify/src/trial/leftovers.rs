//! What a trial could not pair: inputs that never came out, and outputs that nothing explains.

use super::Trial;
use super::variant::{Class, Variant};
use crate::Rule;
use crate::absence::Absence;
use crate::edges::Doubt;
use crate::episode::{Seen, fingerprint};
use crate::finding::{Detail, name_sources};
use crate::ledger::{Charge, Unjudged};
use crate::loose_ends::LooseEnd;
use crate::memory::Fate;
use sinckit_wire::sinc::HEADER_LEN;
use sinckit_wire::{Nanos, Remit};
use std::collections::BTreeSet;

impl<'t> Trial<'t, '_> {
    #[inline]
    pub(super) fn judge_leftovers(&mut self) {
        let mut missing = 0;
        for index in 0..self.variants.len() {
            let Variant { class, copies, .. } = self.variants[index];
            let is_judged = self.taint.is_none();
            self.check(
                &[Rule::Lost],
                if class.may_be_dropped() || !is_judged { 0 } else { copies.len() },
            );
            if class.breaks_integrity() && is_judged {
                self.check(&[Rule::Integrity], copies.len());
            }
            if class.may_be_dropped() && is_judged {
                self.check(&[Rule::Unchanged, Rule::Checksum], self.variants[index].open());
                self.court.ledger.settled += 1;
            } else if class == Class::UnknownCode {
                self.court.ledger.skip(Unjudged::UnknownCode, copies.len());
            }
            missing += self.owed(&self.variants[index]);
        }
        if missing > 0 {
            self.add_debt(missing);
        }
        if !self.answers.is_empty() {
            self.add_stray();
        }
    }

    /// How many of a variant's copies must still come out.
    #[inline]
    fn owed(&self, variant: &Variant<'t>) -> usize {
        if variant.excused || variant.class.may_be_dropped() {
            return 0;
        }
        if self.is_destination() {
            return self.is_owed_to_application(variant).into();
        }
        let repeats = variant.copies.len() - 1;
        match variant.class {
            Class::Request(_) if self.name.source.is_none() => 1,
            // The repeat of a declined contribution may be dropped like any other.
            class
                if (class == Class::BeyondLimits || class.is_unserved())
                    && self.name.source.is_none() =>
            {
                // A partial that came by again looks like a flooded copy of itself.
                let is_echo = self.echoes > 0 && self.is_own_id(variant.source());
                usize::from(variant.forwards == 0 && !is_echo)
            }
            _ => variant.open().saturating_sub(self.echoes.min(repeats)),
        }
    }

    /// What excuses a variant that did not come out.
    fn doubt_of_loss(&self, variant: &Variant<'t>) -> Doubt {
        let (first, last) = (variant.first(), variant.latest(Nanos::MAX));
        let may_be_damaged = first.may_hide_damage();
        self.court.edges.of_missing_output(first.time, last.time) | Doubt::SNAP.when(may_be_damaged)
    }

    pub(super) fn is_surely_gone(&self, variant: &Variant<'t>) -> bool {
        !variant.excused && !self.doubt_of_loss(variant).meets(Doubt::EDGES | Doubt::SNAP)
    }

    /// Whether nothing but an edge of the captures could excuse it.
    pub(super) fn is_gone_if_whole(&self, variant: &Variant<'t>) -> bool {
        !variant.excused && !variant.first().may_hide_damage()
    }

    #[cold]
    fn add_debt(&mut self, missing: usize) {
        let owed = self.variants.iter().filter(|variant| self.owed(variant) > 0);
        let Some(&first) = owed.clone().min_by_key(|variant| variant.first().time) else { return };
        let is_contribution = self.name.source.is_none() && first.class.is_request();
        // Every repeat of a batch of one source is a whole batch.
        let is_whole = self.fate.0 == Fate::Passed && first.quorum > 1;
        let mut doubt =
            owed.clone().fold(Doubt::NONE, |all, variant| all | self.doubt_of_loss(variant));
        if is_contribution && self.fate.0 != Fate::Answered {
            // They may be repeats, which may be dropped, of a batch that the capture lacks.
            let predates = self.may_predate_captures(first.first().time);
            doubt = doubt | Doubt::INPUT_EDGE.when(predates) | Doubt::INPUT_GAP.when(!is_whole);
        }
        doubt = doubt
            | Doubt::ANSWERED_EARLY.when(missing <= self.early)
            | Doubt::RESERVED.when(self.inputs.iter().any(|seen| seen.header.reserved != 0));
        let sources = name_sources(BTreeSet::from_iter(owed.map(Variant::source)));
        let what = match first.class {
            Class::CameDone if self.is_destination() => {
                "a result came in, and never reached the application".into()
            }
            _ if self.is_destination() => {
                format!("the application got no answer to what {sources} sent")
            }
            Class::Request(_) if is_contribution && self.has_charged(Rule::BatchComplete) => {
                format!("what {sources} sent is in no {} and was not forwarded", self.product())
            }
            Class::Request(_) if is_contribution && self.fate.0 != Fate::TimedOut => {
                format!(
                    "the batch was whole, but what {sources} sent is in no {} and was not forwarded",
                    self.product()
                )
            }
            Class::Request(_) if is_contribution => {
                format!(
                    "the batch was not computed, and what {sources} sent was never forwarded{}",
                    self.absentees()
                )
            }
            Class::Request(_) if first.copies.len() > missing => {
                "a repeated request never came out".into()
            }
            Class::Request(_) => "the request was neither answered nor forwarded".into(),
            class => {
                format!(
                    "{} was dropped; {class}, so it must be forwarded",
                    self.call(first.source())
                )
            }
        };
        let charge = Charge::new(Rule::Lost).doubt(doubt).times(missing as u64);
        self.owe(first.first(), charge, what);
        if is_contribution && self.outputs.is_empty() {
            self.court.ledger.uncheck(&[Rule::BatchComplete, Rule::BatchOnce]);
        }
        if self.fate.0 != Fate::Answered || self.name.source.is_some() {
            self.fate = (Fate::Owed, 0);
        }
    }

    pub(super) fn owe(&mut self, request: &Seen, charge: Charge, what: String) {
        let debt = self.loose_end(request, charge, what);
        self.court.loose_ends.expire(self.now, &mut self.court.ledger);
        self.court.loose_ends.add_debt(self.now, debt, &mut self.court.ledger);
    }

    /// `Some` if fewer sources sent than the batch has.
    pub(super) fn absence(&self) -> Option<Absence> {
        let mut requests = self.variants.iter().filter(|variant| variant.class.is_request());
        let first = requests.next().filter(|_| !self.has_partials())?;
        let (sources, children) = match self.court.remit(&first.first().header) {
            Remit::Node(node) => (first.quorum, node.children.clone()),
            _ => (first.quorum, BTreeSet::new()),
        };
        let served = self.variants.iter().filter(|variant| {
            !variant.class.is_unserved()
                && (children.is_empty() || children.contains(&variant.source()))
        });
        let mut present: Vec<u16> = served.map(Variant::source).collect();
        present.dedup();
        (present.len() < sources).then_some(Absence { name: self.name, present, sources, children })
    }

    fn absentees(&self) -> String {
        let describe =
            |absence| format!(" ({})", self.court.absences.describe(&absence, self.court.setup));
        self.absence().map(describe).unwrap_or_default()
    }

    #[cold]
    fn add_stray(&mut self) {
        let output = self.answers[0];
        let is_known =
            self.past_of(output.header.source).iter().any(|past| past.is_of(output.print));
        let was_answered = self.saved_result().is_some();
        let (rule, what) = match (output.header.done, was_answered) {
            (false, true) if is_known && self.name.source.is_none() => {
                (Rule::BatchOnce, "a contribution was forwarded after it had been counted")
            }
            (false, _) if is_known => {
                (Rule::Spurious, "a packet came out again, with no repeat behind it")
            }
            (true, true) => (Rule::Spurious, "a result came out again, with no repeat behind it"),
            (true, false) => (Rule::Spurious, "a result came out, with no request behind it"),
            (false, _) => (Rule::Spurious, "a packet came out that never went in"),
        };
        let edges = &self.court.edges;
        let debt = self.past.iter().find(|past| past.fate == Fate::Owed);
        let late =
            debt.map_or(Doubt::NONE, |debt| edges.of_mistimed(debt.age(self.now) - edges.horizon));
        let charge = Charge::new(rule).doubt(edges.of_missing_input(output.time) | late);
        let (stray, was_owed) = (self.loose_end(output, charge, what.into()), self.had(Fate::Owed));
        self.court.loose_ends.expire(self.now, &mut self.court.ledger);
        self.court.loose_ends.add_stray(self.now, stray, was_owed, &mut self.court.ledger);
    }

    fn loose_end(&self, packet: &Seen, charge: Charge, what: String) -> LooseEnd {
        let own = self.frames().filter(|&(_, origin)| origin == packet.origin);
        LooseEnd {
            name: self.name,
            packet: (*packet).into(),
            body: fingerprint(self.bytes_of(packet).get(HEADER_LEN..).unwrap_or_default()),
            charge: self.about(charge, packet),
            message: format!("{}: {what}", self.name),
            frames: own.chain(self.frames()).collect(),
        }
    }

    /// Charges a choice of the profile that the episode as a whole breaks.
    pub(super) fn charge_inputs(&mut self, rule: Rule, doubt: Doubt, what: String) {
        let charge = self.about(Charge::new(rule).ours(true).doubt(doubt), &self.inputs[0]);
        let (message, frames) = (format!("{}: {what}", self.name), self.frames());
        self.court.ledger.charge(charge, || Detail::new(message).frames(frames));
    }
}
