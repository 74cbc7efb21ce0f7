//! Judges one operation by its counts: `sinc.executes`, `sinc.fallback`, `sinc.reserved-ignored`.

use super::{Counts, ENOUGH};
use crate::edges::Doubt;
use crate::finding::Detail;
use crate::ledger::{Charge, Ledger};
use crate::{Options, Rule};
use sinckit_ops::Operation;
use sinckit_wire::units::Share;
use sinckit_wire::{Role, text};

const DEFAULT_MAX_FALLBACK: Share = Share(0.5);
/// How unlikely it must be that requests with reserved bits just happened to fall back.
const CHANCE: f64 = 1e-3;

pub(super) fn all_dropped(operation: Operation, all: u64, fell_back: u64) -> (Charge, String) {
    let charge = Charge::new(Rule::Executes)
        .doubt(Doubt::OUTPUT_GAP | Doubt::DROPPED)
        .ours(!operation.operator().is_in_draft());
    let lost = all - fell_back;
    (
        charge,
        format!(
            "{operation} was never performed: of {all} executable requests, {lost} never came out"
        ),
    )
}

pub(super) struct Rates<'r, 'a> {
    pub operation: Operation,
    pub doubtful: u64,
    /// Inputs that the capture dropped may have filled the switch's table.
    pub gap: Doubt,
    pub ledger: &'r mut Ledger<'a>,
    pub inconclusive: &'r mut Vec<(Rule, String)>,
}

impl Rates<'_, '_> {
    pub fn rejects_reserved(&mut self, plain: &Counts, reserved: &Counts) -> bool {
        if reserved.all() == 0 || reserved.performed() > 0 || plain.performed() == 0 {
            return false;
        }
        let message = format!(
            "{} of {} had reserved bits set and none was performed, while {} without them were",
            text::count(reserved.all(), "request"),
            self.operation,
            plain.performed()
        );
        if plain.chance_of_missing(reserved) >= CHANCE {
            let advice = "any request may fall back, so send more to tell it from chance";
            self.inconclusive.push((Rule::ReservedIgnored, format!("{message}; {advice}")));
            return false;
        }
        let frames = reserved.frames(false).chain(plain.frames(true));
        let doubt = (Doubt::OUTPUT_GAP | Doubt::DROPPED).when(reserved.fell_back() == 0)
            | Doubt::INPUT_EDGE.when(self.doubtful >= reserved.all());
        self.charge(
            Charge::new(Rule::ReservedIgnored).doubt(doubt),
            Detail::new(message).frames(frames),
        );
        true
    }

    pub fn judge_fallback(&mut self, counted: &[Counts], performed: u64, options: &Options) {
        // A destination has no one to leave the work to.
        let is_last = options.role == Role::Destination;
        let (operation, given) =
            (self.operation, if is_last { Some(Share(0.0)) } else { options.max_fallback });
        let fell_back: u64 = counted.iter().map(Counts::fell_back).sum();
        let all: u64 = counted.iter().map(Counts::all).sum();
        let frames = counted.iter().flat_map(|counts| counts.frames(false));
        let most = given.unwrap_or(DEFAULT_MAX_FALLBACK);
        let share = Share(fell_back as f64 / all.max(1) as f64);
        let requests = text::count(fell_back, "executable request");
        let (sure, sure_of) =
            (fell_back.saturating_sub(self.doubtful), all.saturating_sub(self.doubtful));
        let stands = Share(sure as f64 / sure_of.max(1) as f64) > most && sure >= ENOUGH;
        let doubt = Doubt::INPUT_EDGE.when(self.doubtful > 0 && !stands);
        if performed == 0 && fell_back >= ENOUGH {
            let charge =
                Charge::new(Rule::Executes).doubt(doubt).ours(!operation.operator().is_in_draft());
            let message = format!("{operation} was never performed: {requests} came out unchanged");
            self.charge(charge, Detail::new(message).frames(frames));
        } else if performed == 0 && all >= ENOUGH && options.max_loss.0 > 0.0 {
            // Without --max-loss, `sinc.lost` names the cause.
            let (charge, message) = all_dropped(operation, all, fell_back);
            self.charge(charge, Detail::new(message).frames(frames));
        } else if share > most && (given.is_some() || all >= ENOUGH) {
            let limit = match is_last {
                true => "a destination must finish them".into(),
                false => format!("--max-fallback allows {most}"),
            };
            let message = format!("{requests} of {operation} fell back, {share} of {all}; {limit}");
            self.charge(
                Charge::new(Rule::Fallback).doubt(doubt),
                Detail::new(message).frames(frames),
            );
        } else if performed == 0 && fell_back > 0 {
            let message = format!(
                "{operation} was never performed, but had only {requests}; send at least {ENOUGH}"
            );
            self.inconclusive.push((Rule::Executes, message));
        }
    }

    fn charge(&mut self, charge: Charge, detail: Detail) {
        self.ledger.charge(charge.doubt(self.gap).on(None, Some(self.operation)), || detail);
    }
}
