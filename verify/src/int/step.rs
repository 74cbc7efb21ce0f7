//! A packet before and after a node, or at two points with any nodes between them.

use super::header::{Header, WORD};
use super::post;
use super::sheet::{Sheet, ours};
use crate::Rule;
use crate::fabric::{Bench, Crossing, NodeId};
use sinckit_wire::{Duty, IntProfile};

#[derive(Clone, Copy, Debug)]
pub(super) struct Step<'c> {
    pub input: &'c Crossing,
    pub output: &'c Crossing,
    /// `None` where several nodes may lie between the two.
    pub node: Option<NodeId>,
    pub duty: Option<Duty>,
    /// Of the port that it left by.
    pub mtu: Option<usize>,
}

impl<'c> Step<'c> {
    pub fn new(
        bench: &Bench<'_>,
        node: Option<NodeId>,
        [input, output]: [&'c Crossing; 2],
    ) -> Self {
        let duty = node.and_then(|node| post::duty(bench, node, input, Some(output)));
        let mtu = output.from.and_then(|port| post::mtu(bench, port));
        Self { input, output, node, duty, mtu }
    }

    /// Whether the packet that left had room for so many more bytes.
    pub fn has_room(&self, more: usize) -> Option<bool> {
        self.mtu.map(|mtu| post::ip_len(self.output) + more <= mtu)
    }

    /// For a packet that INT has made longer.
    pub fn judge_growth(&self, sheet: &mut Sheet) {
        if let Some(mtu) = self.mtu {
            let len = post::ip_len(self.output);
            let text = format_args!("with INT it has {len} bytes of IP, and the MTU is {mtu}");
            sheet.require(Rule::IntMtu, len <= mtu, text);
        }
    }

    /// For a packet that left with M set, and no new hop of `bytes`.
    pub fn judge_skip(&self, sheet: &mut Sheet, bytes: usize) {
        if let Some((has_room, mtu)) = self.has_room(bytes).zip(self.mtu) {
            let text =
                format_args!("M is set, although a hop of {bytes} bytes fits the MTU of {mtu}");
            sheet.require(Rule::IntMtu, !has_room, text);
        }
    }

    /// The hop on top of the stack, which this node pushed.
    pub fn judge_hop(&self, sheet: &mut Sheet, bench: &mut Bench<'_>, header: &Header<'_>) {
        let int = &bench.profile.int;
        let own = self.node.and_then(|node| post::id(bench, node));
        if let Some((own, pushed)) = own.zip(header.node_ids(int).next()) {
            // If the ID is in the stack twice, the other node took it.
            sheet.forgive(super::Rules::of(&[Rule::IntNodeId]));
            let pushed = if pushed == u32::MAX { own } else { pushed };
            sheet.expect(ours(Rule::IntNodeId), "p4int.hop.node_id", [own, pushed]);
        }
        let Some(block) = top(header) else { return };
        let (form, bitmap) = (header.form, header.bitmap());
        let reserved = bitmap & form.reserved_instructions();
        let defined = form.words(bitmap & !reserved & !1);
        let is_ones = |from: usize, words: usize| {
            block.iter().skip(WORD * from).take(WORD * words).all(|&byte| byte == u8::MAX)
        };
        if reserved != 0 {
            let text = format_args!(
                "the words of the reserved instructions {reserved:#06x} are not all ones"
            );
            sheet.require(Rule::IntPadding, is_ones(defined, form.words(reserved)), text);
        }
        let (domain, of_domain) = (header.domain(), header.hop_words() - form.words(bitmap));
        if of_domain > 0 && is_unknown(int, header) {
            if domain != 0 && bench.setup.int.is_none() {
                let reason = "give a --setup with `int`, to say that the nodes know no domain but \
                              those of the profile";
                return bench.not_judged(&[Rule::IntPadding], reason);
            }
            let text =
                format_args!("the words of the unknown domain {domain:#06x} are not all ones");
            let from = defined + form.words(reserved);
            sheet.require(Rule::IntPadding, is_ones(from, of_domain), text);
        }
    }
}

fn is_unknown(profile: &IntProfile, header: &Header<'_>) -> bool {
    header.source_words(profile).is_none()
}

/// The newest hop, if its length is possible.
pub(super) fn top<'c>(header: &Header<'c>) -> Option<&'c [u8]> {
    let is_possible = header.hop_words() >= header.form.words(header.bitmap());
    header.stack()?.get(..WORD * header.hop_words()).filter(|_| is_possible)
}
