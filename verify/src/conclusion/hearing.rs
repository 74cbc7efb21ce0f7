//! What a court leaves for the conclusion, besides its ledger.

use crate::ledger::Ledger;
use crate::shard::Diary;
use crate::survey::Observations;
use crate::tally::Tally;
use crate::trial::Court;
use crate::{CodeProof, Evidence, Options};
use serde::{Deserialize, Serialize};
use sinckit_wire::Nanos;
use std::collections::BTreeMap;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Hearing {
    pub profile: String,
    /// The longest that an output is waited for, without the blur of two clocks and with it.
    pub wait: Nanos,
    pub horizon: Nanos,
    pub retain: Nanos,
    pub is_all_edge: bool,
    /// What to say if the input has no SINC.
    pub without_sinc: String,
    /// The SINC packets of the groups that were judged.
    pub packets: u64,
    pub tally: Tally,
    pub codes: Vec<CodeProof>,
    /// By group, the warning that some of its batches were not whole.
    pub absences: BTreeMap<u32, String>,
}

impl Hearing {
    /// Only a shard has a diary.
    pub fn close<'a>(
        court: Court<'a>,
        observed: &Observations,
        options: &Options,
        evidence: &Evidence,
    ) -> (Self, Ledger<'a>, Option<Diary>) {
        let Court { profile, edges, .. } = &court;
        let counts_edges = options.complete || evidence.inputs_whole || edges.is_all_edge();
        let hearing = Self {
            profile: profile.name.clone(),
            wait: Court::wait(profile, options.role),
            horizon: edges.horizon,
            retain: edges.retain,
            is_all_edge: edges.is_all_edge(),
            without_sinc: observed.survey.explain(profile.sinc.udp_port),
            packets: court.packets,
            absences: court.absences.by_group(court.setup, counts_edges),
            tally: court.tally,
            codes: court.proofs.finish(),
        };
        (hearing, court.ledger, court.loose_ends.diary)
    }

    /// Adds that of another shard.
    pub fn add(&mut self, other: Self) {
        self.packets += other.packets;
        self.tally.add(other.tally);
        self.absences.extend(other.absences);
        for proof in other.codes {
            match self.codes.binary_search_by_key(&(proof.k, proof.m), |own| (own.k, own.m)) {
                Ok(at) => self.codes[at].stripes += proof.stripes,
                Err(at) => self.codes.insert(at, proof),
            }
        }
    }
}
