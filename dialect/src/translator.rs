//! One frame, from the dialect of one profile to that of another.

use crate::code_points::CodePoints;
use crate::codes::Codes;
use crate::congestion;
use crate::message::Messages;
use crate::notice::{Account, Notice, Notices, Refusal};
use crate::offsets::Offsets;
use crate::places::{Latest, Places};
use crate::reading;
use crate::reshape::{Changes, Reshape};
use sinckit_wire::{Cause, Frame, FrameBuf, LayerKind, LinkType, Packet, Profile};

/// Lengths, checksums and ICRCs follow, and one that was wrong stays wrong. It keeps nothing from
/// one frame to the next but its [`Account`].
#[derive(Clone, Debug)]
pub struct Translator {
    tables: Tables,
    is_lossy: bool,
    made: FrameBuf,
    /// The walks under the old profile and the new.
    before: Packet,
    after: Packet,
    notices: Notices,
    reshapes: Vec<Reshape>,
    account: Account,
}

#[derive(Clone, Debug)]
struct Tables {
    profiles: [Profile; 2],
    places: Places,
    codes: Codes,
    offsets: Offsets,
}

impl Translator {
    /// With `is_lossy`, a frame whose meaning changes is counted rather than refused.
    pub fn new(from: &Profile, to: &Profile, is_lossy: bool) -> Self {
        let tables = Tables {
            profiles: [from.clone(), to.clone()],
            places: Places::new(from),
            codes: Codes::new(&from.sinc.operations, &to.sinc.operations),
            offsets: Offsets::new(from.sinc.offset, to.sinc.offset),
        };
        Self {
            tables,
            is_lossy,
            made: FrameBuf::default(),
            before: Packet::default(),
            after: Packet::default(),
            notices: Notices::default(),
            reshapes: Vec::new(),
            account: Account::default(),
        }
    }

    pub fn translate(&mut self, frame: &Frame<'_>) -> Result<Frame<'_>, Refusal> {
        self.notices.0.clear();
        self.before.rewalk(frame, &self.tables.profiles[0]);
        match self.before.undeclared_fcs(frame) {
            None => self.make(frame),
            Some(fcs) => {
                let bare = frame.with_bytes(&frame.bytes[..fcs.start]);
                self.before.rewalk(&bare, &self.tables.profiles[0]);
                self.make(&bare);
                self.made.bytes.extend(crc32fast::hash(&self.made.bytes).to_le_bytes());
                self.made.wire_len += fcs.len() as u32;
            }
        }
        self.settle(frame)?;
        Ok(self.made.frame())
    }

    /// What the last frame became.
    #[inline]
    pub fn last(&self) -> Frame<'_> {
        self.made.frame()
    }

    pub fn account(&self) -> &Account {
        &self.account
    }

    fn make(&mut self, frame: &Frame<'_>) {
        let Self { tables, made, before, after, notices, reshapes, .. } = self;
        made.set(frame);
        before.edit(&mut made.bytes, |new| {
            tables.translate_fragment(before, frame, new, notices);
            tables.translate_in_place(before, frame.bytes, new, notices, Some(reshapes));
        });
        reshapes.sort_by_key(Reshape::order);
        for reshape in reshapes.drain(..) {
            if let Err(why) = reshape.apply(before, &mut made.bytes, notices) {
                notices.add(Notice::Unresized(why));
            }
        }
        let growth = made.bytes.len() as i32 - frame.bytes.len() as i32;
        made.wire_len = made.wire_len.saturating_add_signed(growth);
        after.rewalk(&made.frame(), &tables.profiles[1]);
        reading::compare(tables.profiles.each_ref(), [before, after], notices);
        let is_cut = before.stop.is_some_and(|stop| matches!(stop.cause, Cause::Cut { .. }));
        notices.add_if(is_cut && frame.is_cut(), Notice::CutHeader);
    }

    fn settle(&mut self, frame: &Frame<'_>) -> Result<(), Refusal> {
        let (account, number) = (&mut self.account, frame.origin.number);
        let loss = self.notices.0.iter().copied().find(|notice| notice.changes_meaning());
        account.frames += 1;
        account.recognised += u64::from(self.before.layers().iter().any(|it| it.kind.is_ours()));
        account.lossy += u64::from(loss.is_some());
        let profiles = self.tables.profiles.each_ref();
        if let Some(loss) = loss.filter(|_| !self.is_lossy) {
            let index = account.count(loss, number, profiles);
            return Err(Refusal { frame: number, cause: account.remarks[index].cause.clone() });
        }
        account.changed += u64::from(self.made.bytes != frame.bytes);
        self.notices.0.iter().for_each(|&notice| _ = account.count(notice, number, profiles));
        Ok(())
    }
}

impl Tables {
    fn translate_in_place(
        &self,
        packet: &Packet,
        old: &[u8],
        new: &mut [u8],
        notices: &mut Notices,
        reshapes: Option<&mut Vec<Reshape>>,
    ) {
        let (profiles, Self { codes, offsets, .. }) = (self.profiles.each_ref(), self);
        CodePoints { profiles, old, new, notices, latest: Latest::default() }
            .translate(packet, &self.places);
        let mut changes = Changes { bytes: new, reshapes };
        congestion::translate(profiles, packet, old, &mut changes, notices);
        Messages { profiles, codes, offsets, packet, old, changes, notices }.translate();
    }

    /// The walk ends at the IP header of a fragment, which may lie in a tunnel.
    fn translate_fragment(
        &self,
        outer: &Packet,
        frame: &Frame<'_>,
        new: &mut [u8],
        notices: &mut Notices,
    ) {
        use LayerKind::{CcmOption, CcmTag, Ipv6Extension};
        let mut layers = outer.layers().iter();
        let last = layers.rfind(|layer| !matches!(layer.kind, Ipv6Extension | CcmOption | CcmTag));
        let Some(ip) = last.filter(|layer| layer.kind.is_ip()) else { return };
        let (old, wire_len) = (ip.bytes(frame.bytes), (ip.end() - ip.start()) as u32);
        let piece = Frame { bytes: old, wire_len, link: LinkType::RAW_IP, ..*frame };
        let (profiles, new) = (self.profiles.each_ref(), &mut new[ip.start()..][..old.len()]);
        let packet = Packet::walk(&piece, profiles[0]);
        if let Some(before) = packet.walk_first_fragment(&piece, profiles[0]) {
            before.edit(new, |new| self.translate_in_place(&before, old, new, notices, None));
            let piece = Frame { bytes: new, ..piece };
            let after = Packet::walk(&piece, profiles[1]).walk_first_fragment(&piece, profiles[1]);
            reading::compare(profiles, [&before, &after.unwrap_or_default()], notices);
        } else if packet.fragment {
            CodePoints { profiles, old, new, notices, latest: Latest::default() }
                .translate_fragment(&packet, &self.places);
        }
    }
}
