//! A lock that is really waited for, in the scheme of the `lock` workload: the register's upper
//! half names the writer and its lower half counts the readers.

use super::host::{Job, Manners};
use crate::seen::Seen;
use sinckit_ops::Atomic;
use sinckit_wire::sinc::Operand;
use sinckit_wire::units::MICROSECOND;
use sinckit_wire::{Frame, Nanos, SincProfile};

const HOLD: Nanos = 100 * MICROSECOND;
const LONGEST_BACK_OFF: Nanos = 500 * MICROSECOND;
const MOST_REFUSALS: u32 = 500;

#[derive(Clone, Copy)]
pub(super) struct Claim {
    step: Step,
    refusals: u32,
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Take,
    /// A refused reader takes its count back.
    Withdraw,
    Release,
}

fn atomic(job: &Job, sinc: &SincProfile) -> Option<(u32, Atomic)> {
    sinc.operands_of(job.operation).request(&job.frame.bytes[job.data.clone()])
}

pub(super) fn is_exclusive(job: &Job, sinc: &SincProfile) -> bool {
    matches!(atomic(job, sinc), Some((_, Atomic::Cas { expected: 0, new: 1.. })))
}

/// Keeps the attempts at a lock. The planned releases go, since the answers decide on those.
pub(super) fn adopt(job: Job, sinc: &SincProfile) -> Option<Job> {
    let Some((_, request)) = atomic(&job, sinc) else { return Some(job) };
    let is_attempt = is_exclusive(&job, sinc) || request == Atomic::FetchAdd { addend: 1 };
    is_attempt.then_some(Job { claim: Some(Claim { step: Step::Take, refusals: 0 }), ..job })
}

/// The request that the answer to `job` calls for, or why the host gives up.
pub(super) fn follow(
    mut job: Job,
    answer: &Seen,
    frame: &Frame<'_>,
    manners: &mut Manners<'_>,
) -> Result<Option<Job>, String> {
    let sinc = &manners.profile.sinc;
    let (Some(mut claim), Some((key, request))) = (job.claim, atomic(&job, sinc)) else {
        return Ok(None);
    };
    let data = answer.work.as_ref().filter(|_| answer.header.done).map(|(_, data)| data.clone());
    let operands = sinc.operands_of(job.operation);
    let old = data.and_then(|data| operands.read(Operand::Result, &frame.bytes[data]));
    let has_writer = old.is_some_and(|old| old >> (4 * job.operation.element_size()) != 0);
    let took_effect = match request {
        Atomic::Cas { expected, .. } => old == Some(expected),
        Atomic::FetchAdd { .. } => old.is_some(),
    };
    let mut pause = (manners.draw() * LONGEST_BACK_OFF as f64) as Nanos;
    match claim.step {
        _ if !took_effect => claim.refusals += 1,
        Step::Release => return Ok(None),
        Step::Take if has_writer => (claim.step, pause) = (Step::Withdraw, 0),
        Step::Take => (claim.step, claim.refusals, pause) = (Step::Release, 0, HOLD),
        Step::Withdraw => (claim.step, claim.refusals) = (Step::Take, claim.refusals + 1),
    }
    if claim.refusals > MOST_REFUSALS {
        return Err(format!("{MOST_REFUSALS} requests for lock {key} in a row were refused"));
    }
    if took_effect {
        reverse(&mut job, request, sinc);
    }
    (job.claim, job.frame.time) = (Some(claim), frame.time + pause);
    Ok(Some(job))
}

/// Makes the request into the one that undoes it.
fn reverse(job: &mut Job, request: Atomic, sinc: &SincProfile) {
    let Job { frame, seen, operation, data, .. } = job;
    seen.packet.edit(&mut frame.bytes, |bytes| {
        let operands = sinc.operands_of(*operation);
        let mut write = |operand, value| operands.write(operand, &mut bytes[data.clone()], value);
        match request {
            Atomic::FetchAdd { addend } => write(Operand::Addend, addend.wrapping_neg()),
            Atomic::Cas { expected, new } => {
                write(Operand::Expected, new);
                write(Operand::New, expected);
            }
        }
    });
}
