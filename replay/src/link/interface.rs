//! Finds an interface by its name, and says what to do when it cannot be used.

use crate::Error;
use pnet_datalink::NetworkInterface;
use sinckit_wire::{Mac, text};
use std::io;
use std::time::{Duration, Instant};

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Interface {
    pub name: String,
    pub index: u32,
    pub mac: Mac,
    /// The longest IP packet; the Ethernet header and one VLAN tag come on top. It is 65,535 where
    /// the system does not tell.
    pub mtu: u32,
    /// Whether there is a link partner.
    pub has_carrier: bool,
    pub is_loopback: bool,
}

#[cfg(target_os = "linux")]
use super::linux::device::ethernet_mtu;

#[cfg(not(target_os = "linux"))]
fn ethernet_mtu(_name: &str) -> io::Result<u32> {
    Ok(u16::MAX.into())
}

/// Windows tells no state, so there every interface counts as ready.
fn is_up(found: &NetworkInterface) -> bool {
    cfg!(windows) || found.is_up()
}

/// The system has seen the carrier, and no longer discards what is sent.
fn is_running(found: &NetworkInterface) -> bool {
    #[cfg(unix)]
    return found.is_running() && has_carrier(found);
    #[cfg(not(unix))]
    return has_carrier(found);
}

fn has_carrier(found: &NetworkInterface) -> bool {
    #[cfg(target_os = "linux")]
    return found.is_lower_up();
    #[cfg(not(target_os = "linux"))]
    return is_up(found);
}

impl Interface {
    /// It must be up, and carry Ethernet.
    pub fn find(name: &str) -> Result<Self, Error> {
        let all = pnet_datalink::interfaces();
        let shown = text::excerpt(name);
        let Some(found) = all.iter().find(|one| one.name == name) else {
            let listed = all
                .iter()
                .map(|one| text::printable(&one.name) + if is_up(one) { "" } else { " (down)" });
            let listed = listed.collect::<Vec<_>>().join(", ");
            return Err(Error::plain(format!(
                "there is no interface `{shown}`; this machine has {listed}"
            )));
        };
        if !is_up(found) {
            let word = text::printable(&text::shell_word(name));
            let command = if cfg!(target_os = "linux") { "ip link set" } else { "ifconfig" };
            return Err(Error::plain(format!(
                "the interface {shown} is down; bring it up with `sudo {command} {word} up`"
            )));
        }
        let refuse = |cause| Error::plain(format!("cannot use the interface {shown}: {cause}"));
        Ok(Self {
            name: name.into(),
            index: found.index,
            mac: Mac(found.mac.map_or([0; 6], |mac| mac.octets())),
            mtu: ethernet_mtu(name).map_err(refuse)?,
            has_carrier: has_carrier(found),
            is_loopback: found.is_loopback(),
        })
    }

    /// A line for each interface of this machine, name first.
    pub fn list() -> Vec<String> {
        let line = |one: NetworkInterface| {
            let state = match (ethernet_mtu(&one.name), is_up(&one), is_running(&one)) {
                (Err(cause), ..) => cause.to_string(),
                (Ok(mtu), false, _) => format!("down, MTU {mtu}"),
                (Ok(mtu), _, false) => format!("no link, MTU {mtu}"),
                (Ok(mtu), ..) => format!("up, MTU {mtu}"),
            };
            let mac = Mac(one.mac.map_or([0; 6], |mac| mac.octets()));
            let line = format!("{:15} {mac}  {state}  {}", one.name, one.description);
            text::printable(line.trim_end())
        };
        pnet_datalink::interfaces().into_iter().map(line).collect()
    }

    /// It as the system has it now.
    pub(super) fn current(&self) -> Option<NetworkInterface> {
        pnet_datalink::interfaces().into_iter().find(|one| one.index == self.index)
    }

    /// Without a link the system discards frames, and reports no error.
    pub(crate) fn check_link(&self, patience: Duration) -> Result<(), Error> {
        let start = Instant::now();
        let cause = loop {
            match self.current() {
                None => break io::Error::from_raw_os_error(libc::ENODEV),
                Some(found) if !is_up(&found) => break io::ErrorKind::NetworkDown.into(),
                Some(found) if is_running(&found) => return Ok(()),
                _ if start.elapsed() >= patience => {
                    break io::Error::other("it has no link; check the cable and its other end");
                }
                _ => std::thread::sleep(Duration::from_millis(10)),
            }
        };
        Err(self.error("send on", &cause))
    }

    /// `doing` is like "send on".
    #[cold]
    pub(crate) fn error(&self, doing: &str, cause: &io::Error) -> Error {
        let advice = match cause.kind() {
            io::ErrorKind::PermissionDenied if cfg!(target_os = "linux") => {
                let program = std::env::current_exe().unwrap_or_else(|_| "sinckit".into());
                format!(
                    "raw frames need a privilege. Run as root, or grant it once: \
                     sudo setcap cap_net_raw,cap_net_admin,cap_ipc_lock=ep {}",
                    text::shell_word(&program.to_string_lossy())
                )
            }
            io::ErrorKind::PermissionDenied => {
                "raw frames need a privilege. Run as root or as an administrator".into()
            }
            io::ErrorKind::NetworkDown => "the interface went down".into(),
            _ if matches!(cause.raw_os_error(), Some(libc::ENXIO | libc::ENODEV)) => {
                "the interface is gone".into()
            }
            _ => cause.to_string(),
        };
        Error::plain(text::printable(&format!("cannot {doing} {}: {advice}", self.name)))
    }
}
