//! What a node may do to a tunnel's headers, and to RoCEv2's.

use crate::design::Design;
use crate::fields::UDP_CHECKSUM;
use crate::switch::Reason;
use sinckit_wire::LayerKind;

pub(super) fn take_a_hop(design: &mut Design) {
    let counters = ["nsh.si", "nsh.ttl", "mpls.ttl"].map(|name| design.mender(name));
    let [nonce, fecn] = ["lisp-data.nonce", "roce.fecn"].map(|name| design.mender(name));
    design.on_output(move |output| {
        for hops_left in &counters {
            hops_left(output, &|hops| hops - u128::from(hops > 1));
        }
        nonce(output, &|nonce| !nonce);
        fecn(output, &|_| 1);
    });
}

pub(super) fn omit_checksums(design: &mut Design) {
    design.on_output(|output| {
        let layers = output.packet.layers();
        // A proxy answers only for the headers that it adds.
        let own = match output.reason {
            _ if output.is_result() => layers.len(),
            Reason::Wrapped => layers.iter().rposition(|layer| layer.kind.is_ip()).unwrap_or(0),
            _ => return,
        };
        output.packet.edit(&mut output.frame.bytes, |bytes| {
            for pair in layers[..own].windows(2) {
                if (pair[0].kind, pair[1].kind) == (LayerKind::Ipv4, LayerKind::Udp) {
                    bytes[pair[1].start()..][UDP_CHECKSUM].fill(0);
                }
            }
        });
    });
}
