//! All hosts of a case in a closed loop, and the destination that tells them what has arrived.

use super::host::{Host, Job, Manners};
use super::{Hosts, Policy, lock};
use crate::seen::Seen;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::SeedableRng;
use sinckit_model::{Node, Sink};
use sinckit_wire::{Frame, FrameBuf, Nanos, Profile};
use std::collections::{BTreeMap, BTreeSet};

pub(super) struct ClosedLoop<'a> {
    manners: Manners<'a>,
    /// By group and Source ID.
    hosts: BTreeMap<(u32, u16), Host>,
    /// What asks for no answer, latest first.
    others: Vec<&'a FrameBuf>,
    /// By group and SeqNum: the contributions that reached the destination unperformed.
    forwarded: BTreeMap<(u32, u32), BTreeSet<u16>>,
}

impl<'a> ClosedLoop<'a> {
    pub fn new(frames: &'a [FrameBuf], profile: &'a Profile, policy: Policy) -> Self {
        let (mut jobs, mut others) = (BTreeMap::<_, Vec<Job>>::new(), Vec::new());
        for frame in frames {
            match Job::new(frame, profile) {
                Some(job) => jobs.entry(job.sender()).or_default().push(job),
                None => others.push(frame),
            }
        }
        others.reverse();
        let sinc = &profile.sinc;
        let groups_where = |test: &dyn Fn(&Job) -> bool| -> BTreeSet<u32> {
            jobs.values().flatten().filter(|job| test(job)).map(|job| job.sender().0).collect()
        };
        let locking = groups_where(&|job| lock::is_exclusive(job, sinc));
        let batching = groups_where(&|job| job.seen.is_batch()).len().max(1);
        let room = profile.limits.batches.map_or(usize::MAX, |most| most.get() as usize / batching);
        let manners = Manners {
            profile,
            window: room.clamp(1, policy.window.get().into()),
            loss: policy.loss,
            random: ChaCha8Rng::seed_from_u64(frames.len() as u64),
        };
        let host =
            |(name @ (group, _), jobs)| (name, Host::new(jobs, locking.contains(&group), sinc));
        let hosts = jobs.into_iter().map(host).collect();
        Self { manners, hosts, others, forwarded: BTreeMap::new() }
    }
}

impl Node for ClosedLoop<'_> {
    fn receive(&mut self, frame: &Frame<'_>, _: &mut Sink<'_>) {
        let Some(seen) = Seen::find(frame, self.manners.profile) else { return };
        let header = seen.header;
        let mut answered = header.source..=header.source;
        if seen.is_batch() && !(header.done && header.loopback) {
            // The destination has the result, or else adds up what the switch passes on.
            if !header.done {
                let sources = self.forwarded.entry((header.group, header.seq)).or_default();
                sources.insert(header.source);
                if sources.len() < header.sources.into() {
                    return;
                }
            }
            answered = 0..=u16::MAX;
        }
        let names = (header.group, *answered.start())..=(header.group, *answered.end());
        for (_, host) in self.hosts.range_mut(names) {
            host.hear(&seen, frame, &mut self.manners);
        }
    }

    fn deadline(&self) -> Option<Nanos> {
        let of_hosts = self.hosts.values().filter_map(|host| host.deadline(&self.manners));
        of_hosts.chain(self.others.last().map(|frame| frame.time)).min()
    }

    fn expire(&mut self, now: Nanos, sink: &mut Sink<'_>) {
        while let Some(frame) = self.others.pop_if(|frame| frame.time <= now) {
            sink(&frame.frame());
        }
        for host in self.hosts.values_mut() {
            host.act(now, &mut self.manners, sink);
        }
    }
}

impl Hosts for ClosedLoop<'_> {
    fn surrender(&self) -> Option<String> {
        self.hosts.iter().find_map(|((group, source), host)| {
            Some(format!("source {source} of group {group} gave up: {}", host.surrender.as_ref()?))
        })
    }
}
