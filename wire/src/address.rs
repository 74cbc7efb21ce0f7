//! Who a packet is from and for.

use crate::json_schema_of;
use crate::yaml::schema;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use std::fmt;
use std::net::IpAddr;
use std::net::SocketAddr;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mac(pub [u8; 6]);

impl FromStr for Mac {
    type Err = String;

    /// Takes `02:00:00:00:00:01`, `02-00-00-00-00-01`, `0200.0000.0001` and `020000000001`.
    fn from_str(text: &str) -> Result<Self, String> {
        let groups: Vec<&str> = text.trim().split([':', '-', '.']).collect();
        let width = 12 / groups.len();
        let digits: String = groups.iter().map(|group| format!("{group:0>width$}")).collect();
        let well_grouped = groups.iter().all(|group| group.len() == width)
            || groups.len() == 6 && groups.iter().all(|group| !group.is_empty());
        crate::text::parse_hex(&digits)
            .ok()
            .filter(|_| well_grouped)
            .and_then(|bytes| bytes.try_into().ok())
            .map(Self)
            .ok_or_else(|| {
                // YAML reads `02000000e001` as a float.
                let hint =
                    text.parse::<f64>().map_or("", |_| "; quote one that looks like a number");
                format!("`{text}` is not a MAC address like 02:00:00:00:00:01{hint}")
            })
    }
}

impl fmt::Display for Mac {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [a, b, c, d, e, f] = self.0;
        write!(out, "{a:02x}:{b:02x}:{c:02x}:{d:02x}:{e:02x}:{f:02x}")
    }
}

impl Serialize for Mac {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Mac {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

json_schema_of!(Mac, "A MAC address, like `02:00:00:00:00:01`.", {
    let pattern = r"(?:X{1,2}[-:.]){5}X{1,2}|(?:X[-:.]?){11}X".replace('X', "[0-9a-fA-F]");
    schema::text_or_number(&pattern, 100_000_000_000, 999_999_999_999)
});

/// The IP addresses of a packet, and its ports where it has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Endpoints {
    pub src: IpAddr,
    pub dst: IpAddr,
    pub src_port: u16,
    pub dst_port: u16,
}

impl Endpoints {
    #[inline]
    pub fn from(&self) -> SocketAddr {
        SocketAddr::new(self.src, self.src_port)
    }

    #[inline]
    pub fn to(&self) -> SocketAddr {
        SocketAddr::new(self.dst, self.dst_port)
    }
}
