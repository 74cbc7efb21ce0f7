//! A file for each header: its fields, and the walk's step through it.

// A file with one header gives it the file's name.
#![allow(clippy::module_inception)]

pub(crate) mod ccm;
pub(crate) mod erspan;
pub(crate) mod ethernet;
pub(crate) mod geneve;
pub(crate) mod gre;
pub(crate) mod int;
pub(crate) mod int_hop;
pub(crate) mod int_shim;
pub(crate) mod ip;
pub(crate) mod link;
pub(crate) mod lisp;
pub(crate) mod mpls;
pub(crate) mod nsh;
pub(crate) mod pause;
mod recognise;
pub(crate) mod report;
pub(crate) mod report_walk;
pub(crate) mod roce;
pub(crate) mod sinc;
pub(crate) mod tcp;
pub(crate) mod udp;
mod usual;
pub(crate) mod vxlan;

use crate::Bits;

impl Bits {
    /// A length, a count or a small code.
    #[inline(always)]
    pub(crate) fn size(self, header: &[u8]) -> usize {
        self.get(header) as usize
    }

    #[inline(always)]
    pub(crate) fn u16(self, header: &[u8]) -> u16 {
        self.get(header) as u16
    }

    #[inline(always)]
    pub(crate) fn u8(self, header: &[u8]) -> u8 {
        self.get(header) as u8
    }

    #[inline(always)]
    pub(crate) fn is_set(self, header: &[u8]) -> bool {
        self.get(header) != 0
    }

    /// `None` if the bytes end before it does.
    #[inline(always)]
    pub(crate) fn try_get(self, bytes: &[u8]) -> Option<u64> {
        (self.bytes().end <= bytes.len()).then(|| self.get(bytes))
    }
}
