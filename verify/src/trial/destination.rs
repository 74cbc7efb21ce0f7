//! Where a destination is judged otherwise than a switch: it has no one to leave work to, and its
//! application gets nothing but results.

use super::Trial;
use super::variant::{Class, Variant};
use crate::register::Step;
use sinckit_ops::Operator;
use sinckit_wire::Role;
use sinckit_wire::sinc::Operand;

impl<'t> Trial<'t, '_> {
    #[inline]
    pub(super) fn is_destination(&self) -> bool {
        self.court.role == Role::Destination
    }

    /// Whether the application got a result that the switch had computed for this name.
    pub(super) fn was_answered_upstream(&self) -> bool {
        let is_delivered =
            |variant: &Variant<'t>| variant.class == Class::CameDone && variant.forwards > 0;
        self.is_destination() && self.variants.iter().any(is_delivered)
    }

    /// Whether the application still lacks something. Duplicates need not reach it.
    pub(super) fn is_owed_to_application(&self, variant: &Variant<'t>) -> bool {
        let header = &variant.first().header;
        let has_answer = self.outputs.iter().any(|output| output.header.done);
        let operation = self.court.profile.sinc.operations.get(header.op);
        let has_several = operation.is_some_and(|it| it.operator() == Operator::RsEncode);
        let is_unmet = variant.forwards == 0
            && match variant.class {
                Class::Request(_) => {
                    !has_answer
                        && !variant.known
                        && (self.court.setup.admits(header.group, header.source)
                            || self.hosts_in(header.source).is_some())
                }
                Class::CameDone if has_several => !self.has_parity_of(variant),
                Class::CameDone => !has_answer,
                _ => false,
            };
        // An answer with L=1 is on its way to a source.
        is_unmet && !(header.done && header.loopback)
    }

    fn has_parity_of(&self, variant: &Variant<'t>) -> bool {
        let index = crate::value::index_of;
        let mut results = self.outputs.iter().filter(|output| output.header.done);
        results.any(|result| index(self.data_of(result)) == index(variant.data()))
    }

    /// A destination may keep its registers in step with the results that it is handed.
    pub(super) fn keep_upstream_step(&mut self, variant: &Variant<'t>) {
        let Some(step) = self.step(variant.first()) else { return };
        let old = self
            .court
            .profile
            .sinc
            .operands_of(step.operation)
            .read(Operand::Result, variant.data());
        let left = variant.last_forward.max(variant.latest(i64::MAX).time);
        self.court.registers.add(Step { old, left, ..step });
    }
}
