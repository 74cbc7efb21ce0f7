//! What two profiles disagree on.

use crate::keys::{self, LABELS, OFFSET, OPERATIONS};
use serde::Serialize;
use serde_yaml::Value;
use sinckit_ops::{ElementType, Operation, Operator};
use sinckit_wire::{Carrier, IndicatorKind, Offset, Profile, TunnelKind};
use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// The same thing in other bytes.
    Spelling,
    Meaning,
}

/// What a difference of meaning bears on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Affects {
    /// The same packets give or stand for other values.
    Results,
    /// One side cannot do or say something that the other can.
    Support,
    /// Timers, thresholds and the like, which no single frame shows.
    Behaviour,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// Like `sinc.udp_port`.
    pub key: String,
    /// The one whose code differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operation: Option<String>,
    pub kind: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub affects: Option<Affects>,
    a: Value,
    b: Value,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub note: &'static str,
}

impl Difference {
    fn new(key: &str, [a, b]: [Value; 2], affects: Option<Affects>, note: &'static str) -> Self {
        let kind = if affects.is_some() { Kind::Meaning } else { Kind::Spelling };
        Self { key: key.into(), operation: None, kind, affects, a, b, note }
    }
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// Meaning first, and within each kind in the order of the profile's keys.
    pub differences: Vec<Difference>,
    names: [String; 2],
}

impl Comparison {
    /// It goes by the profiles as they are written out, so it misses no key.
    pub fn of(a: &Profile, b: &Profile) -> Self {
        let mut differences = Vec::new();
        visit("", [&written(a), &written(b)], &mut |key, values| {
            if values[0] != values[1] {
                compare(key, values.map(Value::clone), [a, b], &mut differences);
            }
        });
        differences.sort_by_key(|difference| std::cmp::Reverse(difference.kind));
        Self { differences, names: [a.name.clone(), b.name.clone()] }
    }

    /// That of the gravest difference.
    pub fn kind(&self) -> Option<Kind> {
        self.differences.first().map(|difference| difference.kind)
    }

    /// The keys whose difference of meaning bears on one of these.
    pub fn keys_affecting(&self, wanted: &[Affects]) -> Vec<&str> {
        let is_wanted = |found: &&Difference| found.affects.is_some_and(|it| wanted.contains(&it));
        self.differences.iter().filter(is_wanted).map(|found| found.key.as_str()).collect()
    }

    pub fn to_yaml(&self) -> String {
        #[derive(Serialize)]
        struct Written<'a> {
            a: &'a str,
            b: &'a str,
            verdict: Value,
            differences: &'a [Difference],
        }
        let ([a, b], differences) = (&self.names, &self.differences);
        let verdict = self.kind().map_or("same".into(), |kind| written(&kind));
        serde_yaml::to_string(&Written { a, b, verdict, differences }).expect("it is plain data")
    }
}

/// The keys of a profile for which nobody has said whether they are spelling. A difference in one
/// counts as meaning.
pub fn unclassified_keys(profile: &Profile) -> Vec<String> {
    let (profile, mut unknown) = (written(profile), Vec::new());
    visit("", [&profile; 2], &mut |key, _| {
        unknown.extend(keys::find(key).is_none().then(|| key.into()));
    });
    unknown
}

fn written(data: &impl Serialize) -> Value {
    serde_yaml::to_value(data).expect("it is plain data")
}

/// Visits each key of either, down to those that are compared whole.
fn visit(key: &str, values: [&Value; 2], take: &mut dyn FnMut(&str, [&Value; 2])) {
    if LABELS.contains(&key) {
        return;
    }
    let is_whole = keys::find(key).is_some();
    let ([Value::Mapping(a), Value::Mapping(b)], false) = (values, is_whole) else {
        return take(key, values);
    };
    for name in a.keys().chain(b.keys().filter(|name| !a.contains_key(name))) {
        let last = match name {
            Value::String(text) => text.clone(),
            other => serde_yaml::to_string(other).unwrap_or_default().trim().into(),
        };
        let below = if key.is_empty() { last } else { format!("{key}.{last}") };
        visit(&below, [a, b].map(|side| side.get(name).unwrap_or(&Value::Null)), take);
    }
}

fn compare(key: &str, values: [Value; 2], [a, b]: [&Profile; 2], found: &mut Vec<Difference>) {
    const KEY_WIDTH: (Option<Affects>, &str) =
        (Some(Affects::Support), "one has keys that the other has no room for");
    let same_carriers = [Carrier::Udp, Carrier::Ip, Carrier::Ethernet, Carrier::Rocev2]
        .into_iter()
        .all(|it| a.limits.allows_carrier(it) == b.limits.allows_carrier(it));
    let same_tunnels =
        TunnelKind::ALL.iter().all(|&it| a.limits.allows_tunnel(it) == b.limits.allows_tunnel(it));
    let (affects, note) = match (key, keys::find(key)) {
        (OPERATIONS, _) => return compare_operations([a, b], found),
        ("limits.carriers", _) if same_carriers => return,
        ("limits.tunnels", _) if same_tunnels => return,
        (OFFSET, _) if least_data_start(a.sinc.offset) != least_data_start(b.sinc.offset) => {
            (Some(Affects::Support), "the shortest gap that each can express differs")
        }
        ("sinc.operands.fetch-add", _) if keys_differ([a, b], Operator::FetchAdd) => KEY_WIDTH,
        ("sinc.operands.cas", _) if keys_differ([a, b], Operator::Cas) => KEY_WIDTH,
        ("ccm.tag", _) if indicator_widths(a) != indicator_widths(b) => {
            (Some(Affects::Support), "one holds AR indicators that the other has no room for")
        }
        ("ccm.notification", _) if families(a) != families(b) => {
            (Some(Affects::Support), "one names flows of a version of IP that the other cannot")
        }
        ("int.probe_marker", _) if values.contains(&Value::Null) => {
            (Some(Affects::Support), "only one has a probe marker")
        }
        (_, Some(&(_, affects, note))) => (affects, note),
        (_, None) => (Some(Affects::Results), "it is not known to be spelling"),
    };
    found.push(Difference::new(key, values, affects, note));
}

fn keys_differ(profiles: [&Profile; 2], operator: Operator) -> bool {
    Operation::new(operator, Some(ElementType::U32)).is_ok_and(|operation| {
        let [a, b] = profiles.map(|profile| profile.sinc.operands_of(operation).keys());
        a != b
    })
}

fn indicator_widths(profile: &Profile) -> [Option<u32>; 3] {
    [IndicatorKind::Id, IndicatorKind::Ipv4, IndicatorKind::Ipv6]
        .map(|kind| profile.ccm.tag.shape(kind.code().into()).map(|(bits, _)| bits.width))
}

fn families(profile: &Profile) -> [bool; 2] {
    [4, 6].map(|family| profile.ccm.notification.len_for(family).is_some())
}

fn least_data_start(offset: Offset) -> Option<usize> {
    offset.field_for_gap(0).map(|field| offset.data_start(field))
}

/// By what they mean: one entry for those that a side lacks, and one for each with another code.
fn compare_operations(profiles: [&Profile; 2], found: &mut Vec<Difference>) {
    let [a, b]: [BTreeSet<Operation>; 2] =
        profiles.map(|profile| profile.sinc.operations.iter().map(|(_, it)| it).collect());
    if a != b {
        let only = [&a - &b, &b - &a].map(|own| own.iter().map(ToString::to_string).collect());
        let note = "each side lists the operations that the other lacks";
        found.push(Difference::new(OPERATIONS, only, Some(Affects::Support), note));
    }
    for &operation in a.intersection(&b) {
        let codes = profiles.map(|profile| {
            let listed = profile.sinc.operations.iter().filter(|&(_, it)| it == operation);
            match listed.map(|(code, _)| code).collect::<Vec<_>>()[..] {
                [code] => written(&code),
                ref several => written(&several),
            }
        });
        if codes[0] != codes[1] {
            let operation = Some(operation.to_string());
            found.push(Difference { operation, ..Difference::new(OPERATIONS, codes, None, "") });
        }
    }
}
