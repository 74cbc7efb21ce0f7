//! Frames as bytes: the headers, the walk through a frame, the field table, profile and setup.

mod address;
mod build;
mod checksum;
mod edit;
mod field;
mod frame;
mod profile;
mod setup;
pub mod sinc;
mod source;
pub mod text;
pub mod units;
mod walk;
pub mod yaml;

pub use address::{Endpoints, Mac};
pub use build::{BuildError, Envelope};
pub use checksum::{Damage, Integrity};
pub use field::{Bits, Derived, Field, FieldKind, FieldTable, Place, Slot};
pub use frame::{Direction, Frame, FrameBuf, LinkType, Nanos, Origin, Port};
pub use profile::{
    Carrier, ContributionRepeat, Limits, Offset, OffsetOrigin, Operations, Profile, Repeats,
    RequestRepeat, SincProfile,
};
pub use setup::{Group, Register, Setup};
pub use source::{Item, Merge, Recorded, Source};
pub use walk::{Cause, Layer, LayerKind, Packet, Stop};
