//! Frames as bytes: the headers, the walk through a frame, the field table, profile and setup.

mod address;
mod build;
#[doc(hidden)]
pub mod cache;
mod checksum;
pub mod craft;
mod edit;
mod field;
mod fragment;
mod frame;
mod header;
mod layer;
mod note;
mod packet;
mod profile;
mod readdress;
mod role;
mod served;
mod setup;
pub mod sinc;
mod source;
mod splice;
pub mod text;
mod tunnelling;
pub mod units;
mod walk;
pub mod yaml;

pub use address::{Endpoints, Mac};
pub use build::{BuildError, Envelope};
pub use checksum::{Checksum, ChecksumState, Damage, Integrity};
pub use field::{
    Base, Bits, Condition, Derived, Entry, Field, FieldKind, FieldTable, Occurrence, Place, Slot,
    Value,
};
pub use frame::{Direction, Frame, FrameBuf, LinkType, Nanos, Origin, Port};
pub use layer::{Layer, LayerKind};
pub use note::{Note, NoteKind, Severity};
pub use packet::{Cause, Packet, Stop, Tunnel};
pub use profile::{ArIndicator, CTag, IndicatorKind, TagCarrier, TagLayout};
pub use profile::{
    Carrier, CcmProfile, ContributionRepeat, Domain, HopLayout, IntProfile, Limits, Offset,
    OffsetOrigin, Operations, Profile, Repeats, RequestRepeat, SincProfile,
};
pub use profile::{Notification, NotificationLayout, OperandLayout, Operands};
pub use role::Role;
pub use setup::{
    AddressRange, BitRate, FabricNode, Group, LabPort, Link, Network, NodeKind, Register, Remit,
    Setup, Topology, TreeNode,
};
pub use setup::{CaptureSetup, View};
pub use setup::{CongestionMode, CongestionSetup, EcnRamp, HostSetup, PfcSetup};
pub use setup::{Duty, IntMode, IntSetup, IntSignal, IntVersion, ReportSetup, Watch};
pub use setup::{Graph, Neighbour, Outage, Routes};
pub use setup::{TunnelKind, TunnelSetup, WayBack};
pub use source::{Item, Merge, Recorded, Source};
pub use splice::{SpliceError, Within};
