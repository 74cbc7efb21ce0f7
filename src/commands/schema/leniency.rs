//! Widens a derived schema, which describes JSON, to what `sinckit_wire::yaml` reads.

use schemars::Schema;
use schemars::transform::{RecursiveTransform, Transform};
use serde_json::{Value, json};
use sinckit_wire::yaml::schema::{self, ADDRESS, NUMBER, WHOLE, any_spelling};

pub fn apply(root: &mut Schema) {
    let derived = root.clone();
    RecursiveTransform(|schema: &mut Schema| {
        replace_format(schema);
        allow_names_alone(schema, &derived);
        allow_any_base_in_keys(schema);
        widen_type(schema);
    })
    .transform(root);
}

/// Validators pass over Rust's formats, or refuse them.
fn replace_format(schema: &mut Schema) {
    let (least, most): (i64, i64) = match schema.remove("format").as_ref().and_then(Value::as_str) {
        Some("uint32") => (0, u32::MAX.into()),
        Some("int32") => (i32::MIN.into(), i32::MAX.into()),
        Some("ip") => return set_pattern(schema, ADDRESS),
        _ => return,
    };
    let keywords = schema.ensure_object();
    keywords.entry("minimum").or_insert(least.into());
    keywords.entry("maximum").or_insert(most.into());
}

/// A choice whose settings all have defaults may be just its name, as in `[ip, tcp]`.
fn allow_names_alone(schema: &mut Schema, root: &Schema) {
    let Some(Value::Array(choices)) = schema.get_mut("oneOf") else { return };
    let name_alone = |choice: &Value| {
        let name = choice["required"][0].as_str()?;
        let settings = root.pointer(choice["properties"][name]["$ref"].as_str()?)?;
        (settings["type"] == "object" && settings["required"].is_null()).then(|| name.to_owned())
    };
    let names: Vec<String> = choices.iter().filter_map(name_alone).collect();
    if !names.is_empty() {
        choices.push(json!({"type": "string", "enum": names}));
    }
}

fn allow_any_base_in_keys(schema: &mut Schema) {
    if let Some(Value::Object(patterns)) = schema.get_mut("patternProperties")
        && let Some(value) = patterns.remove(r"^\d+$")
    {
        patterns.insert(format!("^{WHOLE}$"), value);
    }
}

fn widen_type(schema: &mut Schema) {
    let mut types = match schema.get("type") {
        Some(Value::Array(types)) => types.clone(),
        Some(one) => vec![one.clone()],
        None => return,
    };
    let has = |keywords: &[&str]| keywords.iter().any(|&keyword| schema.get(keyword).is_some());
    let given: Vec<&str> =
        types.iter().filter_map(Value::as_str).filter(|&name| name != "null").collect();
    let sign = if schema.get("minimum").is_some_and(Value::is_u64) { r"\+?" } else { "[-+]?" };
    let further: &[&str] = match given[..] {
        _ if has(&["enum", "const", "pattern"]) => &[],
        ["integer"] => {
            set_pattern(schema, &format!("{sign}{WHOLE}"));
            &["string"]
        }
        ["number"] => {
            set_pattern(schema, &format!("{sign}{NUMBER}"));
            &["string"]
        }
        ["boolean"] => {
            set_pattern(schema, &any_spelling(["true", "false", "yes", "no", "on", "off"]));
            schema.insert("minimum".into(), 0.into());
            schema.insert("maximum".into(), 1.into());
            &["string", "integer"]
        }
        ["string"] => &["number", "boolean"],
        ["object" | "array"] if !has(&["required", "minProperties", "minItems"]) => &["null"],
        _ => &[],
    };
    for &name in further {
        if !types.contains(&name.into()) {
            types.push(name.into());
        }
    }
    if types.len() > 1 {
        schema.insert("type".into(), types.into());
    }
}

fn set_pattern(target: &mut Schema, pattern: &str) {
    target.insert("pattern".into(), schema::text(pattern).as_value()["pattern"].clone());
}
