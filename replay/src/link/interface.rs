//! Finds an interface by its name, and says what to do when it cannot be used.

use super::packet_socket;
use crate::Error;
use sinckit_wire::{Mac, text};
use std::io;

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Interface {
    pub name: String,
    pub index: u32,
    pub mac: Mac,
    /// The longest IP packet; the Ethernet header and one VLAN tag come on top.
    pub mtu: u32,
    /// Whether there is a link partner.
    pub has_carrier: bool,
    pub is_loopback: bool,
}

impl Interface {
    /// It must be up, and carry Ethernet.
    pub fn find(name: &str) -> Result<Self, Error> {
        let all = pnet_datalink::interfaces();
        let shown = text::excerpt(name);
        let Some(found) = all.iter().find(|one| one.name == name) else {
            let listed = all
                .iter()
                .map(|one| text::printable(&one.name) + if one.is_up() { "" } else { " (down)" });
            let listed = listed.collect::<Vec<_>>().join(", ");
            return Err(Error::plain(format!(
                "there is no interface `{shown}`; this machine has {listed}"
            )));
        };
        if !found.is_up() {
            let word = text::printable(&text::shell_word(name));
            return Err(Error::plain(format!(
                "the interface {shown} is down; bring it up with `sudo ip link set {word} up`"
            )));
        }
        let refuse = |cause| Error::plain(format!("cannot use the interface {shown}: {cause}"));
        Ok(Self {
            name: name.into(),
            index: found.index,
            mac: Mac(found.mac.map_or([0; 6], |mac| mac.octets())),
            mtu: packet_socket::ethernet_mtu(name).map_err(refuse)?,
            has_carrier: found.is_lower_up(),
            is_loopback: found.is_loopback(),
        })
    }

    /// `doing` is like "send on".
    #[cold]
    pub(crate) fn error(&self, doing: &str, cause: &io::Error) -> Error {
        let advice = match cause.kind() {
            io::ErrorKind::PermissionDenied => {
                let program = std::env::current_exe().unwrap_or_else(|_| "sinckit".into());
                format!(
                    "raw frames need a privilege. Run as root, or grant it once: \
                     sudo setcap cap_net_raw,cap_net_admin,cap_ipc_lock=ep {}",
                    text::shell_word(&program.to_string_lossy())
                )
            }
            io::ErrorKind::NetworkDown => "the interface went down".into(),
            _ if packet_socket::is_gone(cause) => "the interface is gone".into(),
            _ => cause.to_string(),
        };
        Error::plain(text::printable(&format!("cannot {doing} {}: {advice}", self.name)))
    }
}
