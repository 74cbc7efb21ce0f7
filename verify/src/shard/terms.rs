//! The options and the evidence of a run, as far as its conclusion reads them, in a form that is stored.

use crate::sides::StoredLimit;
use crate::{Evidence, Limit, Options, Waiver};
use serde::{Deserialize, Serialize};
use sinckit_wire::Role;
use sinckit_wire::units::Share;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Terms {
    role: Role,
    complete: bool,
    used_registers: bool,
    one_clock: bool,
    /// The bits of each share, since a decimal may not be read back exactly.
    max_fallback: Option<u64>,
    max_loss: u64,
    pub waivers: Vec<Waiver>,
    max_findings: usize,
    files: Vec<String>,
    is_whole: [bool; 2],
    excerpt: bool,
    cut: Vec<String>,
    untimed: u64,
    pub limits: Vec<StoredLimit>,
    notes: Vec<String>,
}

impl Terms {
    pub fn of(options: &Options, evidence: &Evidence) -> Self {
        Self {
            role: options.role,
            complete: options.complete,
            used_registers: options.used_registers || evidence.used_registers,
            one_clock: options.one_clock,
            max_fallback: options.max_fallback.map(|share| share.0.to_bits()),
            max_loss: options.max_loss.0.to_bits(),
            waivers: options.waivers.waivers.clone(),
            max_findings: options.max_findings,
            files: options.files.clone(),
            is_whole: [evidence.inputs_whole, evidence.outputs_whole],
            excerpt: evidence.excerpt,
            cut: evidence.cut.clone(),
            untimed: evidence.untimed,
            limits: evidence.limits.iter().map(Limit::store).collect(),
            notes: evidence.notes.clone(),
        }
    }

    pub fn restore(self) -> (Options, Evidence) {
        let share = |bits| Share(f64::from_bits(bits));
        let mut options = Options {
            role: self.role,
            complete: self.complete,
            used_registers: self.used_registers,
            one_clock: self.one_clock,
            max_fallback: self.max_fallback.map(share),
            max_loss: share(self.max_loss),
            max_findings: self.max_findings,
            files: self.files,
            ..Options::default()
        };
        options.waivers.waivers = self.waivers;
        let evidence = Evidence {
            inputs_whole: self.is_whole[0],
            outputs_whole: self.is_whole[1],
            excerpt: self.excerpt,
            cut: self.cut,
            untimed: self.untimed,
            limits: self.limits.into_iter().map(Limit::restore).collect(),
            notes: self.notes,
            ..Evidence::default()
        };
        (options, evidence)
    }
}
