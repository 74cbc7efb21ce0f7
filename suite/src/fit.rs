//! Whether a case's frames suit what the profile and the setup declare, and making them suit.

use sinckit_ops::Mode;
use sinckit_wire::sinc::{self, Header};
use sinckit_wire::{FrameBuf, Integrity, Nanos, Packet, Profile, Setup, text};
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// The error says which of the profile's limits the frames go beyond.
pub(crate) fn check_limits(frames: &[FrameBuf], profile: &Profile) -> Result<(), String> {
    let (mut sources, mut elements, mut batches) = (0, 0, 0);
    let mut open = OpenBatches::default();
    for frame in frames {
        if let Some((header, count)) = contribution(frame, profile) {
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
fn contribution(frame: &FrameBuf, profile: &Profile) -> Option<(Header, usize)> {
    let packet = Packet::walk_outer(&frame.frame(), profile);
    let message = packet.message(&frame.bytes)?;
    let header = message.header();
    let layout = message.layout(&header, &profile.sinc).ok()?;
    let operation = layout.operation.filter(|known| known.operator().mode() == Mode::Batch)?;
    let counts = !header.done && !packet.integrity(&frame.bytes).is_damaged();
    counts.then(|| (header, (message.wire_len - layout.data_start) / operation.element_size()))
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
    let mut used: BTreeMap<u32, BTreeSet<u16>> = BTreeMap::new();
    for (_, header) in frames.iter().filter_map(|frame| whole_header(frame, profile)) {
        used.entry(header.group).or_default().insert(header.source);
    }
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
    for frame in frames {
        let Some((packet, header)) = whole_header(frame, profile) else { continue };
        let (group, source) = homes[&(header.group, header.source)];
        rename(frame, &packet, Header { group, source, ..header });
    }
    Ok(())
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

fn whole_header(frame: &FrameBuf, profile: &Profile) -> Option<(Packet, Header)> {
    let packet = Packet::walk_outer(&frame.frame(), profile);
    let message =
        packet.message(&frame.bytes).filter(|message| message.bytes.len() >= sinc::HEADER_LEN)?;
    Some((packet, message.header()))
}

/// The UDP checksum stays what it was: right, wrong, absent or left to a NIC.
fn rename(frame: &mut FrameBuf, packet: &Packet, header: Header) {
    let Some(start) = packet.sinc().map(|layer| layer.start()) else { return };
    let mut mended = frame.bytes.clone();
    packet.mend_udp_checksum(&mut mended);
    let (was_right, was_damaged) =
        (mended == frame.bytes, packet.integrity(&frame.bytes).is_damaged());
    header.emit(&mut frame.bytes[start..]);
    if was_right {
        packet.mend_udp_checksum(&mut frame.bytes);
    } else if was_damaged && packet.integrity(&frame.bytes) == Integrity::Sound {
        // The new IDs happen to suit the wrong checksum, which ends the UDP header.
        frame.bytes[start - 1] ^= 1;
    }
}
