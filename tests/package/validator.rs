//! Two judges of a YAML text: our readers, and an independent validator with our schemas.

use assert_cmd::Command;
use sinckit_wire::yaml::Document;
use sinckit_wire::{Profile, Setup};

pub const KINDS: [&str; 8] =
    ["profile", "setup", "scenario", "sim", "case", "waivers", "cluster", "latency-model"];

const IMPORTS: &str = "from jsonschema import Draft202012Validator; import ruamel.yaml";

pub fn reader_objection(kind: &str, text: &str) -> Option<String> {
    let (file, text, profile) = ("test.yaml", text.as_bytes(), Profile::default());
    let error = match kind {
        "profile" => Profile::parse(file, text).err(),
        "setup" => Setup::parse(file, text).err(),
        "scenario" => sinckit_gen::Scenario::parse(file, text, &profile).err(),
        "sim" => sinckit_sim::Scenario::parse(file, text, &profile).err(),
        "case" => sinckit_suite::Case::parse(file, text).err(),
        "waivers" => sinckit_verify::Waivers::parse(file, text).err(),
        "cluster" => sinckit_latency::Cluster::parse(file, text).err(),
        "latency-model" => sinckit_latency::Model::parse(file, text).err(),
        _ => panic!("no kind {kind}"),
    };
    error.map(|error| error.to_string())
}

/// The kinds whose reader takes the text. A scenario may need a profile that is not at hand.
pub fn kinds_of(text: &str) -> Vec<&'static str> {
    let script = || Document::parse("", text.as_bytes())?.read::<sinckit_gen::Script>();
    let takes = |kind: &&str| match *kind {
        "scenario" => script().is_ok(),
        _ => reader_objection(kind, text).is_none(),
    };
    KINDS.into_iter().filter(takes).collect()
}

/// For each kind and text, what the schema has against it.
pub fn schema_objections(texts: &[(&str, String)]) -> Vec<Option<String>> {
    let folder = tempfile::tempdir().unwrap();
    crate::sinckit(&["schema", "--dir", folder.path().to_str().unwrap()]);
    // The system's packages may be for another Python than the first on the path.
    let has_modules = |python: &&str| Command::new(python).args(["-c", IMPORTS]).ok().is_ok();
    let python = ["/usr/bin/python3", "python3"].into_iter().find(has_modules);
    let run = Command::new(python.expect("no Python has jsonschema and ruamel.yaml"))
        .arg("tests/package/validate.py")
        .arg(folder.path())
        .write_stdin(serde_json::to_vec(texts).unwrap())
        .assert()
        .success();
    let objections: Vec<_> = serde_json::from_slice(&run.get_output().stdout).unwrap();
    assert_eq!(objections.len(), texts.len());
    objections
}
