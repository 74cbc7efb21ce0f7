//! The flags that say how crafted SINC traffic travels.

use anyhow::ensure;
use sinckit_wire::{Carrier, TunnelKind};

#[derive(clap::Args)]
pub struct Placement {
    /// Send over udp, ip, ethernet or rocev2 [default: udp, or the first of the profile's limits]
    #[arg(long, value_name = "CARRIER")]
    pub carrier: Option<Carrier>,

    /// Send in nsh, nsh-ethernet, mpls, geneve, geneve-ethernet or lisp, between the setup's ends
    #[arg(long, value_name = "KIND")]
    pub tunnel: Option<TunnelKind>,
}

impl Placement {
    pub fn check(&self) -> anyhow::Result<()> {
        let is_impossible = self.carrier == Some(Carrier::Ethernet) && self.tunnel.is_some();
        ensure!(!is_impossible, "the ethernet carrier is not tunnelled; leave out --tunnel");
        Ok(())
    }
}
