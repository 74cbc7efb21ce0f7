//! Reduces one frame to an event.

use super::{Event, Intake};
use crate::Side;
use crate::episode::{Follows, Name, Seen, fingerprint};
use crate::placement::{Integrity, Located, Placement};
use crate::transit::Datagram;
use crate::{fabric, survey};
use sinckit_ops::Mode;
use sinckit_wire::sinc::{HEADER_LEN, Header, Message};
use sinckit_wire::{Carrier, Cause, Endpoints, Frame, Packet};

impl Intake<'_> {
    /// `None` if the frame makes no event.
    #[inline]
    pub(super) fn push(
        &mut self,
        side: Side,
        frame: &Frame<'_>,
        may_be_mirror: bool,
    ) -> Option<()> {
        let mut packet = Packet::default();
        packet.rewalk_outer(frame, self.profile);
        let message = packet.message(frame.bytes).or_else(|| self.answer(side, frame, &packet));
        match message.filter(|message| message.bytes.len() >= HEADER_LEN.min(message.wire_len)) {
            Some(message) => self.plain(side, frame, &packet, message),
            None => self.other(side, frame, &packet, may_be_mirror),
        }
    }

    /// SINC straight over UDP, which needs no walk into tunnels.
    #[inline]
    fn plain(
        &mut self,
        side: Side,
        frame: &Frame<'_>,
        packet: &Packet,
        message: Message<'_>,
    ) -> Option<()> {
        if side == Side::In && self.is_anothers_contribution(message) {
            return self.outline(frame, packet, message);
        }
        let seen = Seen {
            integrity: Integrity::of(packet, frame.bytes),
            checksum: packet.udp_checksum(frame.bytes)?,
            surplus: (packet.ip()?.end() - packet.udp()?.end()) as u16,
            print: fingerprint(message.bytes),
            ..self.seen(frame, message, message.header(), packet.endpoints(frame.bytes)?)
        };
        self.parcel.bytes.extend_from_slice(message.bytes);
        self.sinc(side, &seen, &seen.header);
        Some(())
    }

    #[inline]
    fn is_anothers_contribution(&self, message: Message<'_>) -> bool {
        self.shard.is_part() && {
            let Header { group, op, .. } = message.header();
            let operation = self.profile.sinc.operations.get(op);
            !self.shard.owns(group)
                && operation.is_some_and(|it| it.operator().mode() == Mode::Batch)
        }
    }

    /// Its data goes unread, unless damage would make it a false witness of where its host is.
    fn outline(&mut self, frame: &Frame<'_>, packet: &Packet, message: Message<'_>) -> Option<()> {
        let (header, ends) = (message.header(), packet.endpoints(frame.bytes)?);
        let mut seen = Seen { captured: 0, ..self.seen(frame, message, header, ends) };
        let announced = self.announced[0][usize::from(header.source) % 32];
        if self.judges_ports || self.shard.index() == 0 && announced != Some((ends.src, ends.dst)) {
            seen.integrity = Integrity::of(packet, frame.bytes);
        }
        self.sinc(Side::In, &seen, &header);
        Some(())
    }

    /// SINC anywhere else. The copy takes the inner header's place in the bytes that are kept.
    fn placed(&mut self, side: Side, frame: &Frame<'_>, located: &Located<'_, '_>) {
        let (message, wrap) = (located.message, located.wrap());
        let mut seen = Seen {
            integrity: located.integrity(self.profile),
            checksum: located.checksum(),
            surplus: located.surplus(),
            placement: located.placement,
            wrap_at: self.parcel.wraps.len() as u32,
            ..self.seen(frame, message, located.header, located.ends)
        };
        match located.copy {
            Some(copy) => self.parcel.bytes.extend(copy.iter().chain(located.body())),
            None => self.parcel.bytes.extend_from_slice(message.bytes),
        }
        seen.print = fingerprint(&self.parcel.bytes[seen.at as usize..]);
        self.parcel.wraps.push(wrap);
        if let Some(outer) = wrap.outer.filter(|_| side == Side::In) {
            self.announce(&seen, outer, true);
        }
        // A proxy's copy is on trial, so it cannot say which packet it belongs to.
        let own = wrap.inner.filter(|_| side == Side::Out && self.is_proxy);
        self.sinc(side, &seen, &own.unwrap_or(seen.header));
    }

    /// With its bytes next in the parcel.
    #[inline]
    fn seen(
        &self,
        frame: &Frame<'_>,
        message: Message<'_>,
        header: Header,
        ends: Endpoints,
    ) -> Seen {
        Seen {
            time: frame.time,
            origin: frame.origin,
            port: frame.port,
            header,
            ends,
            placement: Placement::PLAIN,
            integrity: Integrity::Unknown,
            checksum: 0,
            surplus: 0,
            follows: Follows::Other,
            table_full: false,
            print: 0,
            at: self.parcel.bytes.len() as u32,
            wrap_at: u32::MAX,
            captured: message.bytes.len() as u32,
            wire_len: message.wire_len as u32,
        }
    }

    #[inline(always)]
    fn sinc(&mut self, side: Side, seen: &Seen, named_by: &Header) {
        if side == Side::In {
            self.asking_ports[usize::from(seen.ends.src_port)] |= seen.header.loopback;
            self.announce(seen, seen.ends, false);
        }
        self.observed.sinc[side as usize] += 1;
        self.observed.done[side as usize] += u64::from(seen.header.done);
        let Header { group, seq, source, op, .. } = *named_by;
        let operator = self.profile.sinc.operations.get(op).map(|op| op.operator());
        let is_batch = operator.is_some_and(|operator| operator.mode() == Mode::Batch);
        let name = Name { group, seq, source: (!is_batch || self.is_proxy).then_some(source) };
        self.parcel.events.push(Event::Sinc { side, name, operator, seen: *seen });
    }

    #[inline]
    fn announce(&mut self, seen: &Seen, ends: Endpoints, is_outer: bool) {
        let announced = &mut self.announced[usize::from(is_outer)];
        let announced = &mut announced[usize::from(seen.header.source) % 32];
        let hosts = Some((ends.src, ends.dst));
        if *announced != hosts
            && !seen.integrity.is_damaged()
            && seen.placement.carrier != Carrier::Ethernet
        {
            *announced = hosts;
            self.parcel.events.push(Event::Hosts(ends));
        }
    }

    /// A result with L=1 may go to a low port, or to one of a tunnel.
    fn is_answer(&self, side: Side, src_port: u16, dst_port: u16) -> bool {
        (side == Side::Out || self.is_proxy)
            && src_port == self.profile.sinc.udp_port
            && self.asking_ports[usize::from(dst_port)]
    }

    fn answer<'f>(&self, side: Side, frame: &Frame<'f>, packet: &Packet) -> Option<Message<'f>> {
        let (udp, ends) = (packet.udp()?, packet.endpoints(frame.bytes)?);
        let is_answer = self.is_answer(side, ends.src_port, ends.dst_port);
        is_answer.then(|| {
            Message::new(
                &udp.bytes(frame.bytes)[udp.payload() - udp.start()..],
                udp.end() - udp.payload(),
            )
        })
    }

    #[inline(never)]
    fn other(
        &mut self,
        side: Side,
        frame: &Frame<'_>,
        packet: &Packet,
        may_be_mirror: bool,
    ) -> Option<()> {
        self.deep.rewalk(frame, &self.in_lab);
        if may_be_mirror && let Some(copy) = self.mirrors.open(frame, frame.origin.file, &self.deep)
        {
            let drops = &mut self.observed.drops[side as usize];
            *drops = drops.saturating_add_signed(copy.lost.into());
            return self.push(side, &copy.frame, false);
        }
        let deep = std::mem::take(&mut self.deep);
        let event =
            self.deeper(side, frame, &deep).or_else(|| self.not_sinc(side, frame, packet, &deep));
        self.deep = deep;
        event
    }

    fn deeper(&mut self, side: Side, frame: &Frame<'_>, deep: &Packet) -> Option<()> {
        let is_answer = |src_port, dst_port| self.is_answer(side, src_port, dst_port);
        let located = Located::find_anywhere(deep, frame.bytes)
            .or_else(|| Located::find_by_ports(deep, frame.bytes, is_answer));
        match located {
            Some(located) if self.is_proxy || !located.placement.is_foreign => {
                self.placed(side, frame, &located);
            }
            None if self.is_proxy => {
                let (inner, packet) = Located::dig(frame, deep, &self.in_lab)?;
                let mut located = Located::find(&packet, inner.bytes)?;
                located.placement.is_foreign = true;
                self.placed(side, &inner, &located);
            }
            _ => return None,
        }
        Some(())
    }

    fn not_sinc(
        &mut self,
        side: Side,
        frame: &Frame<'_>,
        packet: &Packet,
        deep: &Packet,
    ) -> Option<()> {
        if side == Side::In && self.observed.sinc[Side::In as usize] == 0 {
            self.observed.survey.add(frame, packet);
            self.observed.survey.has_fabric |=
                fabric::is_subject(deep, frame.bytes, self.profile, true);
        }
        if let Some(place) = survey::unjudged_place(deep, frame.bytes) {
            *self.observed.in_other_carriers.entry(place.into()).or_default() +=
                u64::from(side == Side::In);
            return None;
        }
        let stop = packet.stop.or(deep.stop.filter(|_| survey::may_hide_sinc(deep)));
        match stop.filter(|stop| matches!(stop.cause, Cause::Cut { .. } | Cause::UnknownLink(_))) {
            Some(stop) => {
                self.observed.unreadable[side as usize] += 1;
                self.observed
                    .first_unreadable
                    .get_or_insert_with(|| (frame.origin, stop.to_string()));
                self.observed.has_cut_header |= matches!(stop.cause, Cause::Cut { .. });
                None
            }
            None => Datagram::of(frame, packet)
                .or_else(|| Datagram::behind_labels(frame, deep))
                .map(|datagram| self.parcel.events.push(Event::Other(side, datagram))),
        }
    }
}
