//! Whether a case's frames suit what the profile and the setup declare, and making them suit.

use crate::seen::Seen;
use sinckit_wire::sinc::Header;
use sinckit_wire::{FrameBuf, Nanos, Packet, Profile, Setup, TunnelKind, text};
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// The error says which of the profile's limits the frames go beyond.
pub(crate) fn check_limits(frames: &[FrameBuf], profile: &Profile) -> Result<(), String> {
    let (mut sources, mut elements, mut batches) = (0, 0, 0);
    let mut open = OpenBatches::default();
    for frame in frames {
        let Some(seen) = Seen::find(&frame.frame(), profile) else { continue };
        if let Some((header, count)) = contribution(&seen, frame) {
            sources = sources.max(header.sources.into());
            elements = elements.max(count);
            batches = batches.max(open.take(&header, frame.time, profile.sinc.timeout.0));
        }
    }
    let limits = &profile.limits;
    for (key, needed, limit) in [
        ("sources", sources, limits.sources.map(|most| most.get().into())),
        ("elements", elements, limits.elements.map(|most| most.get() as usize)),
        ("batches", batches, limits.batches.map(|most| most.get() as usize)),
    ] {
        if let Some(limit) = limit.filter(|&limit| limit < needed) {
            return Err(format!(
                "it needs {needed} {key}, and the profile's `limits.{key}` is {limit}"
            ));
        }
    }
    Ok(())
}

/// The header of a packet that a switch would hold for a batch, and its number of elements.
fn contribution(seen: &Seen, frame: &FrameBuf) -> Option<(Header, usize)> {
    let (operation, data) = seen.work.as_ref().filter(|_| seen.is_batch())?;
    let counts = !seen.header.done && !seen.packet.is_damaged(&frame.bytes);
    counts.then(|| (seen.header, operation.elements_in(data.len())))
}

/// The error names a carrier or a tunnel of the frames that the profile's limits leave out.
pub(crate) fn check_placement(frames: &[FrameBuf], profile: &Profile) -> Result<(), String> {
    for Seen { packet, .. } in frames.iter().filter_map(|frame| Seen::find(&frame.frame(), profile))
    {
        let limits = &profile.limits;
        if let Some(carrier) = packet.carrier().filter(|&one| !limits.allows_carrier(one)) {
            return Err(format!("the profile's `limits.carriers` leave out `{}`", carrier.name()));
        }
        packet.tunnel_kind().map_or(Ok(()), |tunnel| check_tunnel(tunnel, profile))?;
    }
    Ok(())
}

/// A flow that no notification can name would leave a case of congestion management idle.
pub(crate) fn check_flows(frames: &[FrameBuf], profile: &Profile) -> Result<(), String> {
    let source =
        |frame: &FrameBuf| Some(Packet::walk(&frame.frame(), profile).endpoints(&frame.bytes)?.src);
    match frames.iter().filter_map(source).find(|&src| !profile.ccm.notification.holds(src)) {
        Some(src) => Err(format!("the profile's `ccm.notification` holds no flow from {src}")),
        None => Ok(()),
    }
}

pub(crate) fn check_tunnel(tunnel: TunnelKind, profile: &Profile) -> Result<(), String> {
    match profile.limits.allows_tunnel(tunnel) {
        true => Ok(()),
        false => Err(format!("the profile's `limits.tunnels` leave out `{tunnel}`")),
    }
}

/// It keeps no results, so a late repeat opens a batch, as it may on a legal switch.
#[derive(Default)]
struct OpenBatches {
    /// By group and SeqNum: when it opened, and who has contributed.
    by_name: BTreeMap<(u32, u32), (Nanos, BTreeSet<u16>)>,
    by_age: VecDeque<(Nanos, (u32, u32))>,
}

impl OpenBatches {
    /// Gives how many are open with this contribution in.
    fn take(&mut self, header: &Header, now: Nanos, timeout: Nanos) -> usize {
        while let Some(&(opened, name)) =
            self.by_age.front().filter(|(opened, _)| opened + timeout < now)
        {
            if self.by_name.get(&name).is_some_and(|(latest, _)| *latest == opened) {
                self.by_name.remove(&name);
            }
            self.by_age.pop_front();
        }
        let name = (header.group, header.seq);
        let (_, sources) = self.by_name.entry(name).or_insert_with(|| {
            self.by_age.push_back((now, name));
            (now, BTreeSet::new())
        });
        sources.insert(header.source);
        let (is_complete, open) = (sources.len() >= header.sources.into(), self.by_name.len());
        if is_complete {
            self.by_name.remove(&name);
        }
        open
    }
}

/// Moves the frames to groups and sources that the setup serves, unless they are there already.
/// The error says why they cannot be moved.
pub(crate) fn move_into_setup(
    frames: &mut [FrameBuf],
    profile: &Profile,
    setup: &Setup,
    exact_ids: bool,
) -> Result<(), String> {
    let used = members(frames, profile);
    let mut pairs = used.iter().flat_map(|(&group, ids)| ids.iter().map(move |&id| (group, id)));
    match pairs.find(|&(group, source)| !setup.admits(group, source)) {
        None => return Ok(()),
        Some((group, source)) if exact_ids => {
            return Err(format!(
                "it needs source {source} of group {group}, which the setup lacks"
            ));
        }
        Some(_) => {}
    }
    let homes = find_homes(&used, setup)?;
    rename(frames, profile, |member| homes[&member]);
    Ok(())
}

/// Gives a case groups of its own, the same in every run, so that a real device can be programmed
/// for all cases at once and keeps their state apart.
pub(crate) fn move_apart(frames: &mut [FrameBuf], profile: &Profile, case: &str) {
    // What only looks like SINC cannot move along, and tempts no device outside its groups.
    if frames.iter().any(|frame| Seen::find(&frame.frame(), profile).is_none()) {
        return;
    }
    const GROUPS: std::ops::Range<u32> = 0x1000..0xF000;
    let first = GROUPS.start + crc32fast::hash(case.as_bytes()) % GROUPS.len() as u32;
    let homes: BTreeMap<u32, u32> = members(frames, profile).into_keys().zip(first..).collect();
    rename(frames, profile, |(group, source)| (homes[&group], source));
}

fn members(frames: &[FrameBuf], profile: &Profile) -> BTreeMap<u32, BTreeSet<u16>> {
    let mut used: BTreeMap<u32, BTreeSet<u16>> = BTreeMap::new();
    for seen in frames.iter().filter_map(|frame| Seen::find(&frame.frame(), profile)) {
        used.entry(seen.header.group).or_default().insert(seen.header.source);
    }
    used
}

/// An inner header that differs from its copy on purpose is left as it is.
fn rename(frames: &mut [FrameBuf], profile: &Profile, home: impl Fn(Member) -> Member) {
    for frame in frames {
        let Some(seen) = Seen::find(&frame.frame(), profile) else { continue };
        let member = (seen.header.group, seen.header.source);
        seen.rename(&mut frame.bytes, |header| {
            if (header.group, header.source) == member {
                (header.group, header.source) = home(member);
            }
        });
    }
}

type Member = (u32, u16);

/// Gives each group the smallest of the setup's that is large enough.
fn find_homes(
    used: &BTreeMap<u32, BTreeSet<u16>>,
    setup: &Setup,
) -> Result<BTreeMap<Member, Member>, String> {
    let room = |listed: &BTreeSet<u16>| if listed.is_empty() { usize::MAX } else { listed.len() };
    let mut free: Vec<_> = setup.groups.iter().map(|(&id, group)| (id, &group.sources)).collect();
    free.sort_by_key(|(_, listed)| room(listed));
    let mut homes = BTreeMap::new();
    for (&group, sources) in used {
        let found = free.iter().position(|(_, listed)| room(listed) >= sources.len());
        let (home, listed) = free.remove(found.ok_or_else(|| {
            let groups = text::count(used.len() as u64, "group");
            let most = used.values().map(BTreeSet::len).max().unwrap_or(0);
            format!(
                "it needs {groups} of up to {}, which the setup lacks",
                text::count(most as u64, "source")
            )
        })?);
        let members = if listed.is_empty() { sources } else { listed };
        homes.extend(sources.iter().zip(members).map(|(&from, &to)| ((group, from), (home, to))));
    }
    Ok(homes)
}
