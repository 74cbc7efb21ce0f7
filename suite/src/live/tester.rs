//! The tester's end of the cables. While it listens, it answers ARP and ND for its hosts.

use super::neighbour;
use super::wiring::{PLAIN_ADDRESSES, Wiring};
use crate::{Error, Trial};
use sinckit_replay::{Interface, Interrupt, Listener, Listening, Sender, now};
use sinckit_wire::units::{MILLISECOND, SECOND};
use sinckit_wire::{Direction, Frame, Nanos, Port, Profile, text};

/// How long an overloaded device may take to empty its queues.
const LONGEST_DRAIN: Nanos = 10 * SECOND;
/// How late the verifier lets a notification be.
const LATEST_NOTIFICATION: Nanos = SECOND;
const QUESTIONS: u32 = 12;
const BETWEEN_QUESTIONS: Nanos = 250 * MILLISECOND;

#[derive(Debug)]
pub(super) struct Tester {
    /// With the MTU of every port, and the MAC address of every gateway.
    pub wiring: Wiring,
    pub interfaces: Vec<Interface>,
    senders: Vec<Sender>,
    listener: Listener,
    hears_itself: bool,
    interrupt: Interrupt,
}

impl Tester {
    pub fn open(mut wiring: Wiring, interrupt: Interrupt) -> Result<Self, Error> {
        let interfaces = wiring.names.iter().map(|name| Interface::find(name));
        let interfaces = interfaces.collect::<Result<Vec<_>, _>>()?;
        let senders = interfaces.iter().map(Sender::open).collect::<Result<_, _>>()?;
        for (interface, port) in interfaces.iter().zip(&mut wiring.ports) {
            let (name, word) = (&interface.name, text::shell_word(&interface.name));
            let mtu = *port.mtu.get_or_insert(interface.mtu.min(u16::MAX.into()));
            if !interface.has_carrier {
                return Err(Error::Lab(format!(
                    "{name} has no link: check its cable and the device's port"
                )));
            }
            if mtu > interface.mtu {
                return Err(Error::Lab(format!(
                    "the setup gives {name} an MTU of {mtu}, but it has {}: run `sudo ip link set {word} mtu {mtu}`",
                    interface.mtu
                )));
            }
        }
        let listener = Listener::open(&interfaces, &Listening::default())?;
        let mut tester =
            Self { wiring, interfaces, senders, listener, hears_itself: true, interrupt };
        tester.find_gateways()?;
        Ok(tester)
    }

    /// Hearing its own frames gives their true times, and halves its top speed.
    pub fn hear_itself(&mut self, wanted: bool) -> Result<(), Error> {
        if self.hears_itself != wanted {
            let mut listening = Listening::default();
            listening.outgoing = wanted;
            (self.listener, self.hears_itself) =
                (Listener::open(&self.interfaces, &listening)?, wanted);
        }
        Ok(())
    }

    pub fn send(&mut self, port: Port, frames: &[&[u8]]) -> Result<(), Error> {
        Ok(self.senders[port as usize].send_all(frames)?)
    }

    /// Of all ports, since the start.
    pub fn drops(&mut self) -> u64 {
        (0..=self.wiring.destination()).map(|port| self.listener.drops(port)).sum()
    }

    /// Takes one frame, and tells whether there was any by `until`.
    pub fn hear(&mut self, until: Nanos, take: impl FnOnce(&Frame<'_>)) -> Result<bool, Error> {
        if self.interrupt.is_raised() {
            return Err(Error::Interrupted);
        }
        let Some(frame) = self.listener.next(until)? else { return Ok(false) };
        take(&frame);
        let (port, is_for_us) = (frame.port, frame.direction == Direction::In);
        let lab_port = &mut self.wiring.ports[port as usize];
        let has_hosts = lab_port.ipv4.is_some() || lab_port.ipv6.is_some();
        let message = (is_for_us && has_hosts).then(|| neighbour::parse(frame.bytes)).flatten();
        let Some(message) = message else { return Ok(true) };
        let network = if message.ip.is_ipv4() { &mut lab_port.ipv4 } else { &mut lab_port.ipv6 };
        let Some(network) = network else { return Ok(true) };
        if network.gateway == Some(message.ip) && message.wanted.is_none() {
            network.gateway_mac.get_or_insert(message.mac);
        }
        let wanted = message.wanted.filter(|&wanted| network.addresses.contains(wanted));
        let host = wanted.map(|wanted| self.wiring.station_at(port, wanted));
        if let Some(answer) = host.and_then(|host| neighbour::answer(&host, &message)) {
            self.send(port, &[&answer])?;
        }
        Ok(true)
    }

    /// Takes frames until `take` has had enough, or none is left that came by `until`.
    pub fn listen(
        &mut self,
        until: Nanos,
        mut take: impl FnMut(&Frame<'_>) -> bool,
    ) -> Result<(), Error> {
        loop {
            let (is_due, mut is_done) = (now() >= until, false);
            let has_heard =
                self.hear(until, |frame| is_done = take(frame) || frame.time > until)?;
            if is_done || is_due && !has_heard {
                return Ok(());
            }
        }
    }

    /// Takes frames until none that `take` calls work has come for a while. What comes a little
    /// too late is then judged as late, and not as lost.
    pub fn drain(
        &mut self,
        trial: &Trial<'_>,
        mut take: impl FnMut(&Frame<'_>) -> bool,
    ) -> Result<(), Error> {
        let Profile { sinc, ccm, .. } = trial.profile;
        let release = ccm.release.0 + ccm.hold.0 + LATEST_NOTIFICATION;
        let silence = 2 * sinc.timeout.0 + sinc.slack.0 + if trial.congests { release } else { 0 };
        let (end, mut last_work) = (now() + silence + LONGEST_DRAIN, now());
        loop {
            let until = last_work + silence;
            self.listen(until, |frame| {
                if take(frame) {
                    last_work = last_work.max(frame.time);
                }
                false
            })?;
            if last_work + silence == until || until > end {
                return Ok(());
            }
        }
    }

    fn find_gateways(&mut self) -> Result<(), Error> {
        for port in 0..=self.wiring.destination() {
            for [like, _] in PLAIN_ADDRESSES {
                let Some(network) = self.wiring.network(port, like) else { continue };
                let Some(gateway) = network.gateway else { continue };
                let asker = self.wiring.station_at(port, network.addresses.cycle(0));
                let question = neighbour::question(&asker, gateway).unwrap_or_default();
                let is_known = |tester: &Self| {
                    tester.wiring.network(port, like).is_some_and(|net| net.gateway_mac.is_some())
                };
                for _ in 0..QUESTIONS {
                    let until = now() + BETWEEN_QUESTIONS;
                    if !is_known(self) {
                        self.send(port, &[&question])?;
                    }
                    while !is_known(self) && now() < until {
                        self.hear(until, |_| ())?;
                    }
                }
                if !is_known(self) {
                    let protocol = if like.is_ipv4() { "ARP" } else { "neighbour discovery" };
                    return Err(Error::Lab(format!(
                        "the gateway {gateway} does not answer {protocol} from {} on {}: check the \
                         cable, the order of the ports and the setup's `vlan`, or give its `gateway_mac`",
                        asker.ip,
                        self.wiring.name(port)
                    )));
                }
            }
        }
        Ok(())
    }
}
