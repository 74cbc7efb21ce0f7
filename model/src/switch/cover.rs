//! How the destination of a tree counts: a partial stands for all the hosts below its node.
//!
//! A host may arrive twice, alone and inside a partial, since a node forwards what has timed out
//! and computes what is sent again.

use super::request::Shape;
use super::saved::SavedBatch;
use super::{Batch, Request};
use crate::design::Design;
use std::collections::{BTreeMap, BTreeSet};

/// Who was in a finished batch.
pub(super) struct Cover {
    shape: Shape,
    /// As in [`Batch::hosts`].
    hosts: BTreeMap<u16, u16>,
}

impl Cover {
    #[inline]
    pub fn of(batch: &Batch) -> Option<Box<Self>> {
        let cover = || Self { shape: batch.contribution(0).shape(), hosts: batch.hosts.clone() };
        (!batch.hosts.is_empty()).then(|| Box::new(cover()))
    }
}

/// Whether other packets have brought every host of this one.
#[inline]
pub(super) fn has_all(design: &Design, request: &Request<'_>, batch: &Batch) -> bool {
    !batch.hosts.is_empty()
        && hosts_of(design, request).iter().all(|host| batch.hosts.contains_key(host))
}

/// Whether other packets had brought every host of this one, which is thus as good as a repeat.
pub(super) fn is_in(design: &Design, request: &Request<'_>, saved: &SavedBatch) -> bool {
    saved.cover.as_ref().is_some_and(|cover| {
        let is_in_another =
            |host| cover.hosts.get(host).is_some_and(|&by| by != request.header.source);
        cover.shape == request.shape() && hosts_of(design, request).iter().all(is_in_another)
    })
}

/// Counts the hosts of a packet that has joined, and puts out the packets that it contains.
pub(super) fn count(design: &Design, request: &Request<'_>, batch: &mut Batch) {
    let source = request.header.source;
    if design.setup.groups.get(&request.header.group).is_none_or(|group| group.tree.is_empty()) {
        return;
    }
    for host in hosts_of(design, request) {
        if let Some(contained) = batch.hosts.insert(host, source).filter(|&by| by != source) {
            batch.remove(contained);
        }
    }
}

fn hosts_of(design: &Design, request: &Request<'_>) -> BTreeSet<u16> {
    let (group, source) = (request.header.group, request.header.source);
    design.setup.sources_below(group, source).unwrap_or_else(|| [source].into())
}
