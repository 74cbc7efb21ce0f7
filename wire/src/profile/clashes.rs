//! Code points of a profile that stand for something else too.

use super::Profile;
use crate::header::{ethernet, geneve, ip, lisp, mpls, roce, vxlan};

const UDP_PORTS: [(&str, u16); 6] = [
    ("RoCEv2's port", roce::PORT),
    ("VXLAN's port", vxlan::PORT),
    ("VXLAN-GPE's port", vxlan::GPE_PORT),
    ("Geneve's port", geneve::PORT),
    ("LISP's port", lisp::PORT),
    ("the port of MPLS in UDP", mpls::PORT),
];
const IP_PROTOCOLS: [(&str, u16); 5] = [
    ("UDP's number", ip::UDP as u16),
    ("TCP's number", ip::TCP as u16),
    ("GRE's number", ip::GRE as u16),
    ("the number of IPv4 in IP", ip::IP_IN_IP as u16),
    ("the number of IPv6 in IP", ip::IPV6_IN_IP as u16),
];
const ETHER_TYPES: [(&str, u16); 5] = [
    ("IPv4's EtherType", ethernet::IPV4),
    ("IPv6's EtherType", ethernet::IPV6),
    ("a VLAN tag's EtherType", ethernet::VLAN),
    ("MPLS's EtherType", ethernet::MPLS),
    ("NSH's EtherType", ethernet::NSH),
];

impl Profile {
    /// A sentence for each code point that two things share, of which a frame is read as only one.
    /// `section` keeps those with a key that starts so.
    pub fn clashes(&self, section: &str) -> Vec<String> {
        let Self { sinc, ccm, int, .. } = self;
        let ports = [
            ("sinc.udp_port", sinc.udp_port),
            ("ccm.notify_port", ccm.notify_port),
            ("int.report_port", int.report_port),
            ("int.udp_port", int.udp_port),
        ];
        let protocols = [("sinc.ip_protocol", sinc.ip_protocol.into())];
        let types = [("sinc.ether_type", sinc.ether_type), ("ccm.ether_type", ccm.ether_type)];
        let mut found = Vec::new();
        for (keys, assigned) in
            [(&ports[..], &UDP_PORTS[..]), (&protocols, &IP_PROTOCOLS), (&types, &ETHER_TYPES)]
        {
            for (at, &(key, value)) in keys.iter().enumerate() {
                let is_wanted = |other: &str| [key, other].iter().any(|it| it.starts_with(section));
                let own = keys[at + 1..].iter().map(|other| (other, "`"));
                for ((other, _), quote) in (own.chain(assigned.iter().map(|other| (other, ""))))
                    .filter(|((other, same), _)| *same == value && is_wanted(other))
                {
                    found.push(format!("the profile's `{key}` is also {quote}{other}{quote}"));
                }
            }
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clash_names_both_owners_and_belongs_to_the_sections_of_both() {
        let parse = |text: &str| Profile::parse("p", text.as_bytes()).unwrap();
        assert_eq!(Profile::default().clashes(""), [""; 0]);
        let shared = parse("sinc: {udp_port: 62001, ip_protocol: 17}");
        let port = "the profile's `sinc.udp_port` is also `ccm.notify_port`";
        let protocol = "the profile's `sinc.ip_protocol` is also UDP's number";
        assert_eq!(shared.clashes(""), [port, protocol]);
        assert_eq!(shared.clashes("ccm"), [port]);
        assert_eq!(shared.clashes("int"), [""; 0]);
    }
}
