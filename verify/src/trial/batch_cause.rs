//! Names the cause of a result that is wrong, or that came too soon.

use super::batch::Shape;
use super::variant::Variant;
use super::{Trial, compare};
use crate::Rule;
use crate::edges::Doubt;
use crate::episode::Seen;
use crate::finding::{Detail, Mismatch, about, name_sources};
use crate::ledger::Charge;
use crate::value::{Cause, Fit, Suspect, index_of};
use sinckit_wire::text;

impl<'t> Trial<'t, '_> {
    #[cold]
    pub(super) fn charge_value(&mut self, shape: Shape, result: &Seen, data: &[u8], wrong: usize) {
        let operation = shape.operation;
        let len = self.members().map(|member| member.data().len()).fold(data.len(), usize::min);
        let input = |member: &Variant<'t>| {
            (member.source(), member.copies.len() > 1, &member.data()[..len])
        };
        let (arithmetic, inputs) =
            (self.court.checker.arithmetic, self.members().map(input).collect());
        let suspect =
            Suspect { name: self.name, operation, arithmetic, inputs, actual: &data[..len], wrong };
        let (rule, ours, why) = match self.intruder(&suspect) {
            Some((rule, why)) => (rule, false, Some(why)),
            None => match suspect.cause(&self.court.recent) {
                Some(Cause::CountedTwice(why)) => (Rule::BatchOnce, false, Some(why)),
                Some(Cause::OtherChoice(why)) => (Rule::BatchValue, true, Some(why)),
                cause => (Rule::BatchValue, false, cause.map(Cause::text)),
            },
        };
        let ours = ours || rule == Rule::BatchValue && !operation.operator().is_in_draft();
        let expected = self.court.checker.reference(operation, suspect.data(), data);
        let at = wrong * operation.element_size();
        let byte = |data: &[u8]| text::hex(&data[at..=at]);
        let mismatch = compare::element(operation, &self.court.profile.sinc, at, expected, data)
            .unwrap_or_else(|| {
                Mismatch::new(format_args!("sinc.data[{at}]"), byte(expected), byte(data))
            });
        // A further source that the capture dropped may have stood in for a forwarded one.
        let doubt = Doubt::INPUT_GAP.when(self.members().any(|member| member.kept() == 0));
        let lead = match shape.parities {
            0 => format!("wrong {operation} of {}", text::count(shape.sources as u64, "source")),
            m => format!("wrong parity {} of RS({},{m})", index_of(data), shape.sources),
        };
        self.charge(Charge::new(rule).ours(ours).doubt(doubt), result, || {
            Detail::of(lead, mismatch).why(why)
        });
        self.preclude(Rule::BatchValue);
    }

    #[cold]
    pub(super) fn charge_other_answer(&mut self, result: &Seen) {
        let charge = Charge::new(Rule::BatchValue).doubt(Doubt::INPUT_GAP);
        let message = "a repeat was answered with other data than the batch's result";
        self.charge(charge, result, || Detail::new(message));
    }

    /// A result came out when only `present` of its sources had sent.
    #[cold]
    pub(super) fn charge_incomplete(&mut self, shape: Shape, result: &'t Seen, present: usize) {
        let in_time = |variant: &&Variant<'t>| variant.first().time <= result.time;
        let data = self.data_of(result);
        let inputs = self.members.iter().map(|&index| &self.variants[index]).filter(in_time);
        let fit =
            self.court.checker.check(shape.operation, inputs.clone().map(Variant::data), data);
        let is_partial = present > 0 && fit == Fit::Right;
        let is_absent = |v: &&Variant<'t>| {
            self.member(v.source()).is_none_or(|at| !in_time(&&self.variants[at]))
        };
        let outsider =
            self.variants.iter().position(|v| !is_partial && in_time(&v) && is_absent(&v));
        let own = self.member(result.header.source).map(|index| &self.variants[index]);
        let late: Vec<&Variant<'t>> = self.members().filter(|member| !in_time(member)).collect();
        let copies: usize =
            inputs.map(|v| v.copies.iter().filter(|c| c.time <= result.time).count()).sum();
        let (rule, why) = if let Some(outsider) = outsider {
            let (rule, why) = self.blame(outsider);
            (rule, Some(why))
        } else if present > 1 && !is_partial && own.is_some_and(|own| own.data() == data) {
            (Rule::Unchanged, Some("it is a contribution that was marked done".into()))
        } else if copies >= shape.sources {
            (Rule::BatchComplete, Some("a repeat was counted as another source".into()))
        } else if let Some(next) = late.iter().map(|member| member.first().time).min() {
            let sources = name_sources(late.iter().map(|member| member.source()));
            (
                Rule::BatchComplete,
                Some(format!("{sources} came {} later", about(next - result.time))),
            )
        } else {
            (Rule::BatchComplete, is_partial.then(|| "it is the partial result of those".into()))
        };
        // A saved result can equal that of a part, but then each repeat has one.
        let may_be_saved = !is_partial || self.results.len() >= present;
        let predates = may_be_saved && self.may_predate_captures(result.time);
        let doubt =
            self.court.edges.of_missing_input(result.time) | Doubt::INPUT_EDGE.when(predates);
        let message = format!(
            "a {} came out when {present} of {} sources had contributed",
            self.product(),
            shape.sources
        );
        self.charge(Charge::new(rule).doubt(doubt), result, || Detail::new(message).why(why));
    }
}
