//! What acts on a fabric from outside: traffic, and the control plane.

use crate::Summary;
use crate::network::Network;
use sinckit_model::fabric::HostEvent;
use sinckit_wire::Setup;

pub(crate) trait Driver {
    /// Whether news from a host makes it act on that host alone, and ask to be woken no sooner than
    /// [`Network::lookahead`]. If all are, a run is faster, but hosts' news come out of order.
    fn is_local(&self) -> bool {
        false
    }

    /// Before any frame is sent.
    fn start(&mut self, network: &mut Network);

    /// At each time that it asked for.
    fn wake(&mut self, _network: &mut Network) {}

    /// Whenever a link goes down or comes up.
    fn links_changed(&mut self, _network: &mut Network) {}

    /// About a flow that it added.
    fn host_event(&mut self, _network: &mut Network, _host: usize, _event: &HostEvent) {}

    /// Its times are those of [`Network::now`].
    fn finish(self: Box<Self>, setup: &mut Setup, summary: &mut Summary);
}
