//! Edits of a frame as a whole: how much of it is kept, its time, and all of its checksums.

use super::CutFrames;
use super::work::{Effect, FCS_LEN, Outcome, Step, Work};
use sinckit_wire::{Cause, ChecksumState, Frame, Layer, LinkType, Nanos, Within};

/// With its frame check sequence.
const SHORTEST_ETHERNET: usize = 64;
/// What a capture file can hold.
const LONGEST_FRAME: usize = 256 << 10;

pub enum Extent {
    RemoveFcs,
    FixLength(CutFrames),
    FixChecksums,
    Snap(usize),
    Shift(Nanos),
}

impl Step for Extent {
    fn apply(&mut self, work: &mut Work) -> Outcome {
        match *self {
            Self::RemoveFcs => Ok(remove_fcs(work)),
            Self::FixLength(_) if !work.frame.frame().is_cut() => Ok(Effect::Missed),
            Self::FixLength(CutFrames::Remove) => Ok(Effect::Removed),
            Self::FixLength(how) => make_whole(work, how),
            Self::FixChecksums => Ok(fix_checksums(work)),
            Self::Snap(len) => {
                work.restore_fcs();
                let is_longer = work.frame.bytes.len() > len;
                work.frame.bytes.truncate(len);
                work.rewalk();
                Ok(if is_longer { Effect::Lossy } else { Effect::Missed })
            }
            Self::Shift(span) => {
                work.frame.time = (work.frame.time.checked_add(span))
                    .filter(|time| (0..=Frame::LATEST).contains(time))
                    .ok_or("its time would be outside the years 1970 to 2255")?;
                Ok(Effect::changed_if(span != 0))
            }
        }
    }

    fn seeks_headers(&self) -> bool {
        false
    }
}

/// One that is wrong, or was not captured, is known only by lying behind the IP packet.
fn remove_fcs(work: &mut Work) -> Effect {
    let wire_len = work.frame.wire_len as usize;
    let has_room = work.frame.link == LinkType::ETHERNET
        && wire_len >= SHORTEST_ETHERNET
        && work.packet.ip().is_some_and(|ip| ip.end() + FCS_LEN <= wire_len);
    if std::mem::take(&mut work.has_fcs) {
        Effect::Changed
    } else if has_room {
        work.shorten_on_the_wire(FCS_LEN);
        Effect::Changed
    } else {
        Effect::Missed
    }
}

fn make_whole(work: &mut Work, how: CutFrames) -> Outcome {
    let (captured, wire_len) = (work.frame.bytes.len(), work.frame.wire_len as usize);
    if wire_len > LONGEST_FRAME {
        return Err(format!("it had {wire_len} bytes, and a capture holds {LONGEST_FRAME}"));
    }
    work.frame.bytes.resize(wire_len, 0);
    if how == CutFrames::Truncate {
        if let Some(stop) = work.packet.stop.filter(|stop| matches!(stop.cause, Cause::Cut { .. }))
        {
            return Err(stop.to_string());
        }
        let layers = work.packet.layers();
        if let Some(index) = layers.iter().rposition(|layer| layer.end() > captured) {
            let missing = captured..layers[index].end();
            work.splice(Within::Payload(index), missing, &[], |_| {})?;
        }
        let end = work.packet.ip().map_or(0, Layer::end).max(captured);
        work.shorten_on_the_wire(work.frame.bytes.len() - end);
    }
    work.rewalk();
    work.packet.repair_checksums(&mut work.frame.bytes);
    Ok(Effect::Lossy)
}

fn fix_checksums(work: &mut Work) -> Effect {
    let states = |work: &Work| -> Vec<ChecksumState> {
        work.packet.checksums(&work.frame.bytes).map(|checksum| checksum.state).collect()
    };
    let before = states(work);
    if before.iter().all(|&state| state == ChecksumState::Right) {
        return if before.is_empty() { Effect::Missed } else { Effect::Same };
    }
    work.packet.repair_checksums(&mut work.frame.bytes);
    if before.iter().any(|state| matches!(state, ChecksumState::Partial(_))) {
        work.remark("cut short or a first fragment, so a checksum could not be worked out anew");
    }
    Effect::changed_if(states(work) != before)
}
