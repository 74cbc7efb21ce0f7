//! Tells a path that the capture does not see from one on which packets are lost.

mod guesses;
mod limits;
mod notes;

pub(super) use limits::Premises;

use super::glimpse::{Glimpse, Key};
use super::points::{Basis, Points};
use super::reading::{Member, Part, Terms};
use crate::Side;
use foldhash::{HashMap, HashSet};
use std::collections::BTreeSet;
use std::net::IpAddr;

/// Beyond this many hosts, streams or sources, the further ones are not tracked.
const MOST_TRACKED: usize = 1 << 18;

/// What was seen of one address.
#[derive(Clone, Copy, Debug, Default)]
struct Host {
    speaks_sinc: bool,
    /// Results are due here.
    awaits_results: bool,
    /// Requests with L=1 come here only if they fall back.
    awaits_fallback: bool,
    is_reached: bool,
    /// Only a copy that may be its own input was seen on its way here.
    is_guessed: bool,
    /// A packet of its was surely seen going in.
    is_heard: bool,
    /// A packet of its was taken for an input, for want of a second copy.
    is_assumed: bool,
    /// A packet of its was forwarded, and not seen going in.
    is_missed: bool,
}

/// The names of one batch group, or of one source's requests, that have outputs.
#[derive(Clone, Copy, Debug, Default)]
struct Stream {
    group: u32,
    whole: u64,
    lacking: u64,
    /// Those near the start do not count as lacking, since their inputs may lie before it.
    early: u64,
}

/// The sources that use a group's registers.
#[derive(Debug, Default)]
struct Askers {
    heard: HashSet<u16>,
    declared: u16,
    has_result: bool,
}

#[derive(Debug, Default)]
struct Counts {
    /// SINC frames that were kept, by side.
    sinc: [u64; 2],
    results: u64,
    /// Sound packets with D=1, whatever they were taken for.
    done: u64,
    answered: u64,
    /// Answered requests that were also seen elsewhere, looking just the same.
    seen_twice: u64,
    /// Forwards that look like their input, where nobody has said which point is which.
    by_order: u64,
    /// Forwards that a lower TTL, or a proxy's tunnel, tells from their input.
    by_rank: u64,
    /// Forwards on paths whose direction no result has shown.
    only_by_order: u64,
    /// Batches of which one contribution seemed to pass at once while another was held, with no
    /// direction: later on, and near the start.
    passed_unevenly: [u64; 2],
    /// Other packets that were seen once with no direction, and that were seen to pass.
    lone_transit: u64,
    passed_transit: u64,
    /// Other packets that were sent again, where only their order tells the copies from forwards.
    repeated_transit: u64,
    /// Names in which a packet on its way down a tree was seen twice, with no direction.
    came_down_twice: u64,
    doubles: u64,
    echoes: [u64; 2],
    repeats: u64,
    guesses: u64,
    renumbered: u64,
    altered: u64,
    /// Packets with the name and source of another input, of which nothing came.
    strays: u64,
    /// Inputs near the start that may be forwards.
    early: u64,
    /// Keys that were read in parts: of SINC, and of other traffic.
    cut_off: [u64; 2],
}

#[derive(Debug, Default)]
pub(super) struct Coverage {
    hosts: HashMap<IpAddr, Host>,
    /// The senders and receivers of other packets that never came out.
    transit: HashSet<(IpAddr, IpAddr)>,
    streams: HashMap<u64, Stream>,
    askers: HashMap<u32, Askers>,
    counts: Counts,
    bases: BTreeSet<Basis>,
    last_basis: Option<Basis>,
    /// Some packets may have been seen at one point both ways, and looking the same.
    is_blurred: bool,
}

impl Coverage {
    pub fn add(
        &mut self,
        members: &[Member],
        is_cut_off: bool,
        terms: &Terms,
        points: &Points<'_>,
    ) {
        let is_sinc = matches!(members[0].glimpse.key, Key::Sinc(_));
        let is_open = |member: &Member| member.glimpse.side.is_none();
        if is_cut_off && members.iter().any(is_open) {
            self.counts.cut_off[usize::from(!is_sinc)] += 1;
        }
        for member in members {
            self.add_hosts(member, is_sinc);
            if is_sinc {
                self.count(member, terms, points);
            } else if member.glimpse.side.is_none() {
                self.counts.lone_transit += u64::from(member.part == Part::Alone);
            }
            self.counts.passed_transit += u64::from(!is_sinc && member.part == Part::Passed);
        }
        if is_sinc {
            self.add_name(members, terms, points);
        } else if members.iter().filter(|member| member.part == Part::Guess).count() > 1 {
            self.counts.repeated_transit += 1;
        }
    }

    #[inline]
    fn host(&mut self, address: IpAddr, note: impl FnOnce(&mut Host)) {
        if let Some(known) = self.hosts.get_mut(&address) {
            note(known);
        } else if self.hosts.len() < MOST_TRACKED {
            note(self.hosts.entry(address).or_default());
        }
    }

    fn add_hosts(&mut self, Member { glimpse, part, .. }: &Member, is_sinc: bool) {
        let Glimpse { src, dst, header, side, is_damaged, .. } = *glimpse;
        let is_guess = matches!(part, Part::Guess | Part::Renumbered);
        if *part == Part::Orphan && is_sinc && !header.done {
            self.host(src, |host| host.is_missed = true);
        }
        match part.side() {
            // It may have been an input.
            Some(Side::Out) if *part == Part::Orphan && side.is_none() && !header.done => {}
            Some(Side::Out) if is_guess => self.host(dst, |host| host.is_guessed |= is_sinc),
            Some(Side::Out) => self.host(dst, |host| host.is_reached = true),
            Some(Side::In) if !is_damaged => {
                let is_sure = side.is_some() || *part != Part::Alone || glimpse.is_answer;
                let comes_back = header.loopback && !header.done;
                self.host(src, |host| {
                    host.speaks_sinc |= is_sinc;
                    host.awaits_results |= comes_back && *part != Part::Passed;
                    host.is_heard |= is_sure;
                    host.is_assumed |= !is_sure && is_sinc;
                });
                if is_sinc {
                    self.host(dst, |host| {
                        host.speaks_sinc = true;
                        host.awaits_fallback |= comes_back;
                        host.awaits_results |= !comes_back && *part == Part::Alone;
                    });
                } else if *part == Part::Alone && self.transit.len() < MOST_TRACKED {
                    self.transit.insert((src, dst));
                }
            }
            _ => {}
        }
    }

    fn count(&mut self, Member { glimpse, part, .. }: &Member, terms: &Terms, points: &Points<'_>) {
        let counts = &mut self.counts;
        let is_open = glimpse.side.is_none();
        counts.done += u64::from(glimpse.header.done && !glimpse.is_damaged);
        match part {
            Part::Answered => counts.answered += 1,
            Part::Result => {
                counts.results += 1;
                counts.altered += u64::from(glimpse.is_damaged && is_open);
            }
            Part::Double => counts.doubles += 1,
            Part::Echo(side) => counts.echoes[*side as usize] += 1,
            Part::Repeat => counts.repeats += 1,
            Part::Guess => counts.guesses += 1,
            Part::Renumbered => counts.renumbered += 1,
            Part::Altered => counts.altered += 1,
            Part::Alone => counts.early += u64::from(is_open && glimpse.time < terms.settled_from),
            _ => {}
        }
        part.side().into_iter().for_each(|side| counts.sinc[side as usize] += 1);
        self.is_blurred |= is_open && points.is_mirror(glimpse.point);
        let basis = match points.side(glimpse.point) {
            (None, _) if glimpse.has_switch_mac => Basis::Setup,
            (_, basis) => basis,
        };
        if self.last_basis.replace(basis) != Some(basis) {
            self.bases.insert(basis);
        }
    }

    /// `members` are sorted by source.
    fn add_name(&mut self, members: &[Member], terms: &Terms, points: &Points<'_>) {
        let Key::Sinc(name) = members[0].glimpse.key else { return };
        let is_twice = |pair: &[Member]| {
            let (first, second) = (&pair[0].glimpse, &pair[1].glimpse);
            first.comes_down
                && first.print == second.print
                && !(first.has_switch_mac || points.side(first.point).0.is_some())
        };
        let is_in_tree = members.iter().any(|member| member.glimpse.comes_down);
        self.counts.came_down_twice += u64::from(is_in_tree && members.windows(2).any(is_twice));
        let (mut sources, mut has_orphan, mut paces) = (0, false, [false; 2]);
        for of_source in members.chunk_by(|a, b| a.glimpse.header.source == b.glimpse.header.source)
        {
            let with = |part| of_source.iter().find(|member| member.part == part);
            sources += usize::from(of_source.iter().any(|member| member.is(Side::In)));
            let is_stray = |member: &Member| {
                let glimpse = &member.glimpse;
                let differs = |other: &Member| {
                    other.is(Side::In)
                        && !other.glimpse.is_damaged
                        && other.glimpse.print != glimpse.print
                };
                member.part == Part::Alone
                    && glimpse.side.is_none()
                    && !glimpse.is_damaged
                    && of_source.iter().take(16).any(differs)
            };
            self.counts.strays += u64::from(of_source.iter().any(is_stray));
            has_orphan |= with(Part::Orphan).is_some();
            if let (Some(input), Some(output)) = (with(Part::Passed), with(Part::Forward)) {
                let (input, output) = (&input.glimpse, &output.glimpse);
                let is_given = points.side(input.point).1.is_given() || input.has_switch_mac;
                self.counts.by_order += u64::from(!is_given && input.rank == output.rank);
                self.counts.by_rank += u64::from(input.rank > output.rank);
                let is_open = input.side.or(output.side).is_none();
                self.counts.only_by_order += u64::from(is_open);
                let has_no_flag = points.side(input.point).0.is_none() && !input.has_switch_mac;
                paces[usize::from(output.time - input.time > terms.jitter)] |=
                    has_no_flag && input.rank == output.rank;
                // A flooded result without its request looks like one that passed through.
                has_orphan |= is_open
                    && input.rank == output.rank
                    && input.header.done
                    && terms.computes
                    && !is_in_tree;
            }
            if let (Some(input), Some(output)) = (with(Part::Answered), with(Part::Forward)) {
                let is_given = points.side(output.glimpse.point).1.is_given();
                let is_same = output.glimpse.looks_like(&input.glimpse);
                self.counts.seen_twice += u64::from(is_same && !is_given);
            }
        }
        let result = members.iter().find(|member| member.part == Part::Result);
        let declared = result.map_or(0, |result| result.glimpse.header.sources);
        if members[0].glimpse.uses_register && self.askers.len() < MOST_TRACKED {
            let askers = self.askers.entry(name.group).or_default();
            let request =
                members.iter().find(|it| matches!(it.part, Part::Answered | Part::Passed));
            let header = request.map(|request| request.glimpse.header);
            askers.declared = askers.declared.max(header.map_or(0, |header| header.sources));
            askers.heard.extend(header.map(|header| header.source));
            askers.has_result |= result.is_some();
        }
        let is_lacking = has_orphan || name.source.is_none() && sources < declared.into();
        let is_early = members.iter().any(|member| member.glimpse.time < terms.settled_from);
        self.counts.passed_unevenly[usize::from(is_early)] += u64::from(paces == [true; 2]);
        let is_output =
            |member: &Member| matches!(member.part, Part::Result | Part::Forward | Part::Orphan);
        if members.iter().any(is_output) && self.streams.len() < MOST_TRACKED {
            let stream = self.streams.entry(name.stream()).or_default();
            stream.group = name.group;
            stream.lacking += u64::from(is_lacking && !is_early);
            stream.early += u64::from(is_lacking && is_early);
            stream.whole += u64::from(!is_lacking);
        }
    }
}
