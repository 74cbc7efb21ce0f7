//! Plain UDP between the tester's hosts, which shows what the lab carries without any SINC.

use super::tester::Tester;
use super::wiring::Station;
use crate::Error;
use sinckit_replay::now;
use sinckit_wire::units::MILLISECOND;
use sinckit_wire::{Direction, Nanos, Port};

/// From and to the discard port.
const UDP_PORTS: [u16; 2] = [9, 9];
const MARK: &[u8] = b"sinckit probe ";
const SERIAL_LEN: usize = 8;
/// Of the IP packet.
pub(super) const SHORT: usize = 80;
const PATIENCE: Nanos = 100 * MILLISECOND;
/// So many probes are under way at once, which no queue minds.
const AT_ONCE: usize = 32;

#[derive(Clone, Debug)]
pub(super) struct Probe<'a> {
    pub from: &'a Station,
    pub to: &'a Station,
    pub ip_len: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Fate {
    /// The port of each copy that was heard.
    pub heard_on: Vec<Port>,
    pub has_arrived: bool,
    /// A frame held it together with another probe.
    pub was_merged: bool,
}

/// The serial numbers of the probes in a frame, wherever in it they are.
pub(super) fn serials(frame: &[u8]) -> impl Iterator<Item = Nanos> + '_ {
    let numbers = frame.windows(MARK.len() + SERIAL_LEN).filter_map(|part| part.strip_prefix(MARK));
    numbers.filter_map(|number| Some(Nanos::from_be_bytes(number.try_into().ok()?)))
}

impl Tester {
    /// Sends each probe until it arrives, at most `tries` times, and stays for `linger` to hear
    /// more copies. A fate is that of the last try.
    pub fn probe(
        &mut self,
        probes: &[Probe<'_>],
        tries: u32,
        linger: Nanos,
    ) -> Result<Vec<Fate>, Error> {
        let mut fates = vec![Fate::default(); probes.len()];
        for (probes, fates) in probes.chunks(AT_ONCE).zip(fates.chunks_mut(AT_ONCE)) {
            for _ in 0..tries {
                if fates.iter().all(|fate| fate.has_arrived) {
                    break;
                }
                self.try_probes(probes, fates, linger)?;
            }
            if !fates.iter().all(|fate| fate.has_arrived) {
                break;
            }
        }
        Ok(fates)
    }

    fn try_probes(
        &mut self,
        probes: &[Probe<'_>],
        fates: &mut [Fate],
        linger: Nanos,
    ) -> Result<(), Error> {
        let first_serial = now();
        let mut frames = Vec::new();
        for ((probe, fate), serial) in probes.iter().zip(&mut *fates).zip(first_serial..) {
            if !fate.has_arrived {
                *fate = Fate::default();
                frames.push((probe.from.port, self.build(probe, serial)?));
            }
        }
        for run in frames.chunk_by(|one, next| one.0 == next.0) {
            self.send(run[0].0, &run.iter().map(|(_, frame)| &frame[..]).collect::<Vec<_>>())?;
        }
        for (span, stops_early) in [(PATIENCE, true), (linger, false)] {
            self.listen(now() + span, |frame| {
                let indices = serials(frame.bytes)
                    .filter_map(|serial| usize::try_from(serial.wrapping_sub(first_serial)).ok());
                let indices: Vec<usize> = indices.filter(|&index| index < probes.len()).collect();
                for &index in indices.iter().filter(|_| frame.direction == Direction::In) {
                    let fate = &mut fates[index];
                    fate.heard_on.push(frame.port);
                    fate.was_merged |= indices.len() > 1;
                    fate.has_arrived |= frame.port == probes[index].to.port;
                }
                stops_early && fates.iter().all(|fate| fate.has_arrived)
            })?;
        }
        Ok(())
    }

    fn build(&self, probe: &Probe<'_>, serial: Nanos) -> Result<Vec<u8>, Error> {
        let headers_len = if probe.from.ip.is_ipv4() { 20 + 8 } else { 40 + 8 };
        let mut payload = [MARK, &serial.to_be_bytes()].concat();
        payload.resize(probe.ip_len.saturating_sub(headers_len).max(payload.len()), 0);
        let envelope = self.wiring.envelope(probe.from, probe.to, UDP_PORTS);
        envelope.build(&payload).map_err(|error| Error::Lab(error.to_string()))
    }

    /// Like "UDP over IPv4 in VLAN 7 from eth1 to eth2".
    pub fn describe(&self, from: &Station, to: &Station) -> String {
        let tags: Vec<String> = from.vlans.iter().map(|vlan| format!("VLAN {vlan}")).collect();
        format!(
            "UDP over IPv{}{}{} from {} to {}",
            if from.ip.is_ipv4() { 4 } else { 6 },
            if tags.is_empty() { "" } else { " in " },
            tags.join(" and "),
            self.wiring.name(from.port),
            self.wiring.name(to.port)
        )
    }
}
