//! One source in a closed loop: a window of requests, each sent again until it is answered.

use super::lock::{self, Claim};
use crate::seen::Seen;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::Rng;
use sinckit_model::Sink;
use sinckit_ops::Operation;
use sinckit_wire::units::{MICROSECOND, Share};
use sinckit_wire::{Frame, FrameBuf, Nanos, Profile, SincProfile};
use std::collections::VecDeque;
use std::ops::Range;

const MOST_TRANSMISSIONS: u32 = 6;
/// From an answer to the next request.
const REACTION: Nanos = MICROSECOND;

/// What all hosts share.
pub(super) struct Manners<'a> {
    pub profile: &'a Profile,
    pub window: usize,
    pub loss: Share,
    pub random: ChaCha8Rng,
}

impl Manners<'_> {
    /// Long enough for any legal switch to have let go of the first try.
    fn patience(&self) -> Nanos {
        2 * self.profile.sinc.timeout.0 + self.profile.sinc.slack.0
    }

    /// From 0 to 1.
    pub fn draw(&mut self) -> f64 {
        f64::from(self.random.next_u32()) / (f64::from(u32::MAX) + 1.0)
    }
}

/// A request that wants an answer.
#[derive(Clone)]
pub(super) struct Job {
    /// Its time is the earliest at which it may leave.
    pub frame: FrameBuf,
    pub seen: Seen,
    pub operation: Operation,
    pub data: Range<usize>,
    pub claim: Option<Claim>,
}

impl Job {
    pub fn new(frame: &FrameBuf, profile: &Profile) -> Option<Self> {
        let seen = Seen::find(&frame.frame(), profile)?;
        let (operation, data) = seen.work.clone()?;
        let is_owed = !seen.header.done && !seen.packet.is_damaged(&frame.bytes);
        is_owed.then(|| Self { frame: frame.clone(), seen, operation, data, claim: None })
    }

    pub fn sender(&self) -> (u32, u16) {
        (self.seen.header.group, self.seen.header.source)
    }
}

struct Waiting {
    job: Job,
    transmissions: u32,
    again: Nanos,
}

pub(super) struct Host {
    jobs: VecDeque<Job>,
    waiting: Vec<Waiting>,
    /// It has been thinking about the last answer until then.
    free_at: Nanos,
    /// A host that waits for locks cannot know its SeqNums in advance.
    next_seq: Option<u32>,
    pub surrender: Option<String>,
}

impl Host {
    pub fn new(jobs: Vec<Job>, takes_locks: bool, sinc: &SincProfile) -> Self {
        let next_seq = jobs.first().filter(|_| takes_locks).map(|job| job.seen.header.seq);
        let keep = |job| if takes_locks { lock::adopt(job, sinc) } else { Some(job) };
        let jobs = jobs.into_iter().filter_map(keep).collect();
        Self { jobs, waiting: Vec::new(), free_at: 0, next_seq, surrender: None }
    }

    pub fn deadline(&self, manners: &Manners<'_>) -> Option<Nanos> {
        self.waiting.iter().map(|waiting| waiting.again).chain(self.next_start(manners)).min()
    }

    /// A switch saves only a source's last individual result, so those go one at a time.
    fn next_start(&self, manners: &Manners<'_>) -> Option<Nanos> {
        let next = self.jobs.front()?;
        let mut jobs = self.waiting.iter().map(|waiting| &waiting.job).chain([next]);
        let window = if jobs.all(|job| job.seen.is_batch()) { manners.window } else { 1 };
        (self.waiting.len() < window).then_some(next.frame.time.max(self.free_at))
    }

    pub fn act(&mut self, now: Nanos, manners: &mut Manners<'_>, sink: &mut Sink<'_>) {
        while self.next_start(manners).is_some_and(|start| start <= now) {
            let Some(mut job) = self.jobs.pop_front() else { break };
            if let (Some(next), Some(_)) = (&mut self.next_seq, &job.claim) {
                let seq = std::mem::replace(next, next.wrapping_add(1));
                job.seen.rename(&mut job.frame.bytes, |header| header.seq = seq);
                job.seen.header.seq = seq;
            }
            self.waiting.push(Waiting { job, transmissions: 0, again: now });
        }
        for waiting in self.waiting.iter_mut().filter(|waiting| waiting.again <= now) {
            if waiting.transmissions == MOST_TRANSMISSIONS {
                let seq = waiting.job.seen.header.seq;
                return self
                    .give_up(format!("SeqNum {seq} got no answer in {MOST_TRANSMISSIONS} tries"));
            }
            if waiting.transmissions > 0 || manners.draw() >= manners.loss.0 {
                sink(&Frame { time: now, ..waiting.job.frame.frame() });
            }
            waiting.transmissions += 1;
            waiting.again = now + manners.patience();
        }
    }

    /// Takes a result, or a request of its own that reached the destination unperformed.
    pub fn hear(&mut self, seen: &Seen, frame: &Frame<'_>, manners: &mut Manners<'_>) {
        let is_for = |waiting: &Waiting| waiting.job.seen.header.seq == seen.header.seq;
        let Some(index) = self.waiting.iter().position(is_for) else { return };
        let job = self.waiting.remove(index).job;
        self.free_at = self.free_at.max(frame.time + REACTION);
        match lock::follow(job, seen, frame, manners) {
            Ok(next) => next.into_iter().for_each(|job| self.jobs.push_front(job)),
            Err(why) => self.give_up(why),
        }
    }

    fn give_up(&mut self, why: String) {
        self.jobs.clear();
        self.waiting.clear();
        self.surrender = Some(why);
    }
}
