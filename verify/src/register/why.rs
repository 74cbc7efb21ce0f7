//! Names the cause of a result that no order of requests gives.

use super::search::Stuck;
use super::{Effect, Forbidden, Step};
use crate::Rule;
use crate::edges::Doubt;
use crate::finding::{Detail, Mismatch};
use crate::ledger::{Charge, Ledger};
use sinckit_ops::{Atomic, ElementType};

struct Cause<'a> {
    rule: Rule,
    /// It rests only on a choice of the profile.
    ours: bool,
    text: String,
    /// Another request that had a part in it.
    witness: Option<&'a Step>,
}

impl<'a> Cause<'a> {
    fn new(text: impl Into<String>, witness: Option<&'a Step>) -> Self {
        Self { rule: Rule::AtomicOrder, ours: false, text: text.into(), witness }
    }
}

/// A register's first result is not 0.
pub(super) fn charge_first(step: Step, context: &[Step], doubt: Doubt, ledger: &mut Ledger<'_>) {
    let stuck = Stuck { step, value: 0, writer: None };
    let cause = Inquiry { stuck: &stuck, context }.cause();
    let first = || Cause::new("this is its first request, and a register starts at 0", None);
    report(
        &stuck,
        Some(cause.unwrap_or_else(first)),
        doubt | Doubt::INPUT_FILE.when(step.beside_file) | Doubt::PAST | Doubt::INPUT_GAP,
        ledger,
    );
}

/// `first_value` is the first that the register showed.
pub(super) fn charge(
    stuck: &Stuck,
    first_value: Option<u64>,
    context: &[Step],
    doubt: Doubt,
    ledger: &mut Ledger<'_>,
) {
    let inquiry = Inquiry { stuck, context };
    let Stuck { step, writer, .. } = stuck;
    let near_edge = step.at_edge || writer.is_some_and(|writer| writer.at_edge);
    // The saved answer to a request from before the captures shows a value that is long gone.
    let saved_answer = match step.action {
        Some(Atomic::FetchAdd { .. }) if first_value != Some(0) => {
            let follows_first = writer.is_some_and(|w| w.early && w.old == first_value);
            step.near_start
                || step.early && (step.old < first_value && step.first_of_source || follows_first)
        }
        Some(Atomic::Cas { .. }) => step.early && step.first_of_source,
        _ => false,
    };
    let doubt =
        doubt | Doubt::INPUT_FILE.when(step.beside_file || writer.is_some_and(|w| w.beside_file));
    let excusable = (near_edge || saved_answer) && inquiry.twin().is_none();
    report(
        stuck,
        inquiry.cause(),
        doubt | Doubt::INPUT_GAP | Doubt::INPUT_EDGE.when(excusable),
        ledger,
    );
}

fn report(stuck: &Stuck, cause: Option<Cause<'_>>, doubt: Doubt, ledger: &mut Ledger<'_>) {
    let Stuck { step, value, writer } = stuck;
    let (rule, ours) = cause.as_ref().map_or((Rule::AtomicOrder, false), |c| (c.rule, c.ours));
    let register = step.register;
    let charge = Charge::new(rule).on(Some(register.group), Some(step.operation));
    ledger.charge(charge.doubt(doubt).ours(ours), || {
        let old = step.old.unwrap_or_default();
        let message = format!(
            "group {}, key {}: the {} of {} got {old}, but the register held {value}",
            register.group,
            register.key,
            step.operation,
            who(step)
        );
        let witness = cause.as_ref().and_then(|cause| cause.witness);
        Detail::new(message)
            .mismatch(Mismatch::new("sinc.result", value, old))
            .frames(
                [Some(step), witness, writer.as_ref()].into_iter().flatten().flat_map(Step::frames),
            )
            .why(cause.map(|cause| cause.text))
    });
}

fn swapped(element: ElementType, value: u64) -> u64 {
    value.swap_bytes() >> (64 - 8 * element.size())
}

fn who(step: &Step) -> String {
    format!("source {} (SeqNum {})", step.source, step.seq)
}

struct Inquiry<'a> {
    stuck: &'a Stuck,
    context: &'a [Step],
}

impl<'a> Inquiry<'a> {
    fn cause(&self) -> Option<Cause<'a>> {
        let seen = self.stuck.step.old?;
        (self.forbidden_effect(seen))
            .or_else(|| self.lost_carry(seen))
            .or_else(|| self.added_in_other_order(seen))
            .or_else(|| self.granted_twice())
            .or_else(|| self.swapped_regardless(seen))
            .or_else(|| self.not_cleared())
            .or_else(|| self.shared(seen))
            .or_else(|| self.overtaken())
            .or_else(|| self.arithmetic(seen))
    }

    /// Those that went in before the stuck step came out, the latest first.
    fn earlier(&self) -> impl Iterator<Item = &'a Step> + use<'a> {
        let step = &self.stuck.step;
        let others = self.context.iter().rev();
        others.filter(|other| other.entered <= step.left && other.request != step.request)
    }

    /// Those that could have taken effect after the register got its value.
    fn between(&self) -> impl Iterator<Item = &'a Step> + use<'a> {
        let since = self.stuck.writer.map(|writer| writer.entered);
        self.earlier().filter(move |other| Some(other.left) >= since)
    }

    fn forbidden_effect(&self, seen: u64) -> Option<Cause<'a>> {
        let Stuck { step, value, .. } = *self.stuck;
        self.between().find_map(|other| {
            let Effect::Forbidden(kind) = other.effect else { return None };
            let reaches = other.register == step.register
                || other.action.is_none() && other.register.group == step.register.group;
            let (rule, what) = match kind {
                Forbidden::FellBack => (Rule::AtomicOrder, "was forwarded unperformed"),
                Forbidden::Damaged => (Rule::Integrity, "was damaged"),
                Forbidden::Stranger => (Rule::Integrity, "is outside the setup"),
                Forbidden::CameDone => (Rule::Unchanged, "came with D=1"),
                Forbidden::NotExecutable => (Rule::Unchanged, "is not executable"),
                Forbidden::Start => (Rule::AtomicOrder, "only starts the group"),
            };
            (reaches && other.apply(value) == seen).then(|| {
                let text = format!("the request of {} {what}, yet had an effect", who(other));
                Cause { rule, ours: other.action.is_none(), ..Cause::new(text, Some(other)) }
            })
        })
    }

    /// Another request that took the same value away.
    fn twin(&self) -> Option<&'a Step> {
        let step = &self.stuck.step;
        let same = |other: &&Step| other.old == step.old && !other.is_read();
        let is_ticket = matches!(step.action, Some(Atomic::FetchAdd { .. }));
        let others = self.earlier().filter(|other| is_ticket && other.register == step.register);
        let others = others.filter(|_| step.old < Some(self.stuck.value));
        self.stuck.writer.iter().chain(others).find(same)
    }

    fn lost_carry(&self, seen: u64) -> Option<Cause<'a>> {
        let Stuck { step, value, writer } = self.stuck;
        let before = writer.filter(|w| matches!(w.action, Some(Atomic::FetchAdd { .. })))?.old?;
        let shortfall = value.wrapping_sub(seen) & step.register.element.mask();
        let low = |bits: u32, value: u64| value & ((1 << bits) - 1);
        let bits = [32, 16]
            .into_iter()
            .find(|&bits| shortfall == 1 << bits && low(bits, *value) < low(bits, before))?;
        Some(Cause::new(format!("the carry out of the low {bits} bits was lost"), None))
    }

    fn added_in_other_order(&self, seen: u64) -> Option<Cause<'a>> {
        let writer = self.stuck.writer.as_ref()?;
        let Atomic::FetchAdd { addend } = writer.action? else { return None };
        let swap = |value| swapped(writer.register.element, value);
        let sum = swap(swap(writer.old?).wrapping_add(swap(addend)));
        let text = "it adds in the other byte order than the profile's";
        // A register that was cleared, or a counter of one byte, gives 0 too.
        (seen == sum && seen != 0).then(|| Cause { ours: true, ..Cause::new(text, None) })
    }

    fn granted_twice(&self) -> Option<Cause<'a>> {
        let (step, twin) = (&self.stuck.step, self.twin()?);
        let text = match step.action? {
            _ if step.is_read() => format!("it missed the write of {}", who(twin)),
            Atomic::FetchAdd { .. } => format!("a duplicate ticket: {} got the same", who(twin)),
            Atomic::Cas { .. } => format!("the lock was granted twice: {} holds it", who(twin)),
        };
        Some(Cause::new(text, Some(twin)))
    }

    fn swapped_regardless(&self, seen: u64) -> Option<Cause<'a>> {
        let mut failed = self.between().filter(|other| other.register == self.stuck.step.register);
        let culprit = failed.find(|other| match other.action {
            Some(Atomic::Cas { expected, new }) => {
                new == seen && other.old.is_some_and(|old| old != expected)
            }
            _ => false,
        })?;
        let text = format!("the cas of {} swapped although its comparison failed", who(culprit));
        Some(Cause::new(text, Some(culprit)))
    }

    fn overtaken(&self) -> Option<Cause<'a>> {
        let Stuck { step, value, .. } = self.stuck;
        let mut later = self
            .context
            .iter()
            .filter(|other| other.entered > step.left && other.register == step.register);
        let next =
            later.next().filter(|next| next.old == Some(*value) && next.new_value() == step.old)?;
        Some(Cause::new(
            format!("it follows the request of {}, which went in only afterwards", who(next)),
            Some(next),
        ))
    }

    fn not_cleared(&self) -> Option<Cause<'a>> {
        let end = self.stuck.writer.as_ref().filter(|writer| writer.action.is_none())?;
        Some(Cause { ours: true, ..Cause::new("`end` did not clear the register", Some(end)) })
    }

    fn shared(&self, seen: u64) -> Option<Cause<'a>> {
        let own = self.stuck.step.register;
        let writes = |other: &&Step| other.effect == Effect::Certain && !other.is_read();
        let mut others = self.between().filter(|other| other.register != own).filter(writes);
        // Two counters can pass the same value by chance, but hardly take it over from each other.
        let culprit = others.find(|other| other.new_value() == Some(seen))?;
        let theirs = culprit.register;
        let took_over =
            |other: &Step| other.register == theirs && other.old == Some(self.stuck.value);
        if !self.between().any(took_over) {
            return None;
        }
        let with = if theirs.group != own.group {
            format!("group {}", theirs.group)
        } else if theirs.key != own.key {
            format!("key {}", theirs.key)
        } else {
            format!("the {} register of that key", theirs.element)
        };
        let text = format!("the register seems to be shared with {with}");
        Some(Cause { ours: theirs.group == own.group, ..Cause::new(text, Some(culprit)) })
    }

    fn arithmetic(&self, seen: u64) -> Option<Cause<'a>> {
        let Stuck { step, value, writer } = self.stuck;
        let element = step.register.element;
        let before = writer.and_then(|writer| writer.old);
        let repeats_writer = writer.is_some_and(|writer| writer.apply(*value) == seen);
        let is_new = step.apply(*value) == seen;
        // A switch that always returns the new value seems to add each addend one request early.
        let follows_result =
            before.is_some_and(|before| step.apply(before) == seen) && !step.is_read();
        let text = match () {
            () if seen == swapped(element, *value) => {
                let text = "the value is byte-swapped, against the profile's byte order";
                return Some(Cause { ours: true, ..Cause::new(text, None) });
            }
            () if seen == element.mask() && before > Some(*value) => {
                return Some(Cause {
                    ours: true,
                    ..Cause::new("it saturated, but registers wrap", None)
                });
            }
            () if repeats_writer => {
                format!("a skipped ticket: the request of {} was applied twice", who(&(*writer)?))
            }
            () if is_new || follows_result => {
                "that is the value after the request, not the one before".into()
            }
            () if element == ElementType::U64 && seen == value & u64::from(u32::MAX) => {
                "only the low 32 bits were kept".into()
            }
            () if seen == 0 && writer.is_none() => "it did not start with the setup's value".into(),
            () if seen == 0 => "the register was cleared".into(),
            () if (seen ^ value).is_power_of_two() => {
                format!("bit {} differs", (seen ^ value).trailing_zeros())
            }
            () => return None,
        };
        Some(Cause::new(text, None))
    }
}
