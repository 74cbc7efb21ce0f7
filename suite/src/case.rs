//! One case: some traffic, and the rules that it is there to check.

use crate::hosts::Policy;
use schemars::JsonSchema;
use serde::Deserialize;
use sinckit_gen::{Refusal, Scenario, Script};
use sinckit_verify::{Level, Rule};
use sinckit_wire::yaml::{self, Document, Path, Version};
use sinckit_wire::{Carrier, Profile, Role, Setup, Topology, TunnelSetup};

const LONGEST_ID: usize = 80;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Keys {
    #[serde(default, rename = "version")]
    _version: Version<1>,
    id: String,
    title: String,
    rules: Vec<Rule>,
    section: Option<String>,
    level: Option<Level>,
    #[serde(default)]
    role: Role,
    scenario: Script,
    /// With it the hosts send in a closed loop.
    pub hosts: Option<Policy>,
    pub setup: Option<Setup>,
    /// The Group and Source IDs are the point, so a setup's may not stand in for them.
    #[serde(default)]
    pub exact_ids: bool,
    /// It asks for more than the profile's limits on purpose.
    #[serde(default)]
    pub beyond_limits: bool,
    /// It shows nothing unless a queue of the device fills.
    #[serde(default)]
    pub congests: bool,
}

#[derive(Clone, Debug, JsonSchema)]
#[schemars(with = "Keys")]
pub struct Case {
    pub(crate) keys: Keys,
    document: Document,
}

impl Case {
    /// `file` names the text in errors.
    pub fn parse(file: &str, text: &[u8]) -> Result<Self, yaml::Error> {
        let document = Document::parse(file, text)?;
        let case = Self { keys: document.read()?, document };
        if let Some(setup) = &case.keys.setup {
            setup.check(&case.document, &Path::root().key("setup"))?;
        }
        // An id names a folder of artifacts and is pasted into commands.
        let is_plain =
            |character: char| character.is_ascii_alphanumeric() || "-_.".contains(character);
        let id = case.id();
        if !id.chars().all(is_plain)
            || id.starts_with(['-', '.'])
            || !(1..=LONGEST_ID).contains(&id.len())
        {
            let message = format!(
                "an id is up to {LONGEST_ID} letters, digits, `-`, `_` and `.`, like `my-sum-1`"
            );
            return Err(case.error("id", &message));
        }
        if case.role() == Role::Host {
            return Err(
                case.error("role", "nothing can be sent to a sender; use `verify --role host`")
            );
        }
        if case.rules().is_empty() {
            return Err(case.error("rules", "name at least one rule that the case checks"));
        }
        if case.level() != Level::Profile && case.section().is_none() {
            return Err(case.error("level", "a demand of a document needs its `section`"));
        }
        Ok(case)
    }

    pub fn id(&self) -> &str {
        &self.keys.id
    }

    pub fn title(&self) -> &str {
        &self.keys.title
    }

    /// That of the device.
    pub fn role(&self) -> Role {
        self.keys.role
    }

    /// The case passes only if each of them was checked.
    pub fn rules(&self) -> &[Rule] {
        &self.keys.rules
    }

    /// Of the draft, like `6.2`, or with the name of another source, like `INT 2.1 §5.8`.
    pub fn section(&self) -> Option<&str> {
        self.keys.section.as_deref().map(|section| section.trim_start_matches('§'))
    }

    /// Whether the draft asks for what the case checks, or only the profile.
    pub fn level(&self) -> Level {
        self.keys.level.unwrap_or(Level::Profile)
    }

    /// Traffic that names no carrier or tunnel takes these.
    pub(crate) fn scenario(
        &self,
        profile: &Profile,
        topology: &Topology,
        carrier: Carrier,
        tunnel: Option<TunnelSetup>,
    ) -> Result<Scenario, Refusal> {
        let mut script = self.keys.scenario.clone();
        script.place_in(topology);
        script.carry_by_default(carrier, tunnel);
        Scenario::compile(&script, &self.document, &Path::root().key("scenario"), profile)
    }

    pub(crate) fn error(&self, key: &str, message: &str) -> yaml::Error {
        self.document.error(&Path::root().key(key), message)
    }
}
