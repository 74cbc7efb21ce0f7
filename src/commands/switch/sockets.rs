//! The ports of a live switch or bridge: finding them, hearing them, and their counts.

use super::outlet::Outlet;
use super::warn;
use crate::tell;
use anyhow::{Context, bail};
use sinckit_replay::{Error, Interface, Listener, Listening};
use sinckit_wire::text::{self, count};
use sinckit_wire::units::MILLISECOND;
use sinckit_wire::{Frame, Nanos, Setup};

/// A signal that comes just before a wait does not end it, so none is longer.
pub const LONGEST_WAIT: Nanos = 100 * MILLISECOND;
/// Outputs are sent when no frame is waiting, and after this many at the latest.
pub const BURST: u32 = 32;
/// An Ethernet header and two VLAN tags.
const MOST_BEYOND_MTU: u32 = 22;

/// Those of `--port`, or with `--setup-ports` those of the setup.
pub fn names<'a>(
    given: &'a [String],
    of_setup: bool,
    setup: &'a Setup,
) -> anyhow::Result<Vec<&'a str>> {
    let mut names: Vec<&str> = given.iter().map(String::as_str).collect();
    if of_setup {
        for (port, number) in setup.ports.iter().zip(1..) {
            let missing = || format!("port {number} of the setup has no `interface`");
            names.push(port.interface.as_deref().with_context(missing)?);
        }
        if names.is_empty() {
            bail!(
                "--setup-ports needs a --setup file with `ports`, like `ports: [interface: eth1]`"
            );
        }
    }
    Ok(names)
}

pub fn find(names: &[&str]) -> anyhow::Result<Vec<Interface>> {
    let mut found: Vec<Interface> = Vec::new();
    for name in names {
        let interface = Interface::find(name)?;
        if found.iter().any(|earlier| earlier.index == interface.index) {
            bail!("{name} is given for two ports");
        }
        if interface.is_loopback {
            bail!("{name} would hand the bridge its own frames again; use one end of a veth pair");
        }
        if !interface.has_carrier {
            warn(format_args!("{name} has no link"));
        }
        found.push(interface);
    }
    Ok(found)
}

/// It hears only what comes in.
pub fn listen(interfaces: &[Interface]) -> Result<Listener, Error> {
    let mut listening = Listening::default();
    listening.outgoing = false;
    Listener::open(interfaces, &listening)
}

/// What came in on one port.
pub struct Inlet {
    pub interface: Interface,
    received: u64,
    /// Frames that an offload has joined, or has not yet split.
    oversized: u64,
}

impl Inlet {
    pub fn new(interface: Interface) -> Self {
        Self { interface, received: 0, oversized: 0 }
    }

    #[inline]
    pub fn add(&mut self, frame: &Frame<'_>) {
        self.received += 1;
        if frame.wire_len > self.interface.mtu + MOST_BEYOND_MTU {
            self.oversized += 1;
            if self.oversized == 1 {
                let Interface { name, mtu, .. } = &self.interface;
                warn(format_args!(
                    "{name} handed over a frame of {} bytes, above its MTU of {mtu}, which is an \
                     offload's work. Run `ethtool -K {} gro off lro off`, and on the other end of \
                     a veth pair `ethtool -K IF tso off tx-udp-segmentation off`",
                    frame.wire_len,
                    text::shell_word(name)
                ));
            }
        }
    }
}

pub fn sum_up(inlets: &[Inlet], outlets: &[Outlet], listener: &mut Listener) {
    let mut totals = [0; 4];
    for ((inlet, outlet), port) in inlets.iter().zip(outlets).zip(0..) {
        let counts = [inlet.received, outlet.sent, listener.drops(port), outlet.failed];
        totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
        let oversized = match inlet.oversized {
            0 => String::new(),
            frames => format!("; {frames} came in above the MTU"),
        };
        tell(format_args!("{}: {}{oversized}", inlet.interface.name, describe(counts)));
    }
    tell(describe(totals));
}

fn describe([received, sent, dropped, failed]: [u64; 4]) -> String {
    let received = count(received, "frame");
    format!("{received} in, {sent} out, {dropped} dropped unread, {failed} not sent")
}
