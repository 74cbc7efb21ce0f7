//! Lets a schema take `-` for `_`, and the reverse, in keys and choices, as the reader does.
//! The other spelling is a pattern, so that an editor accepts it but does not offer it.

use schemars::Schema;
use schemars::transform::transform_subschemas;
use serde_json::{Map, Value, json};

pub fn allow_either_dash(schema: &mut Schema) {
    transform_subschemas(&mut allow_either_dash, schema);
    if let Some(keywords) = schema.as_object_mut() {
        in_keys(keywords);
        in_required_keys(keywords);
        in_choices(keywords);
    }
}

fn other_spelling(word: &str) -> Option<String> {
    [word.replace('_', "-"), word.replace('-', "_")].into_iter().find(|other| other != word)
}

fn in_keys(keywords: &mut Map<String, Value>) {
    let Some(Value::Object(keys)) = keywords.get("properties") else { return };
    let respell = |(key, value): (&String, &Value)| {
        Some((format!("^{}$", other_spelling(key)?), value.clone()))
    };
    let others: Vec<_> = keys.iter().filter_map(respell).collect();
    for (pattern, value) in others {
        keywords.entry("patternProperties").or_insert(json!({}))[pattern] = value;
    }
}

fn in_required_keys(keywords: &mut Map<String, Value>) {
    let Some(Value::Array(required)) = keywords.get_mut("required") else { return };
    let mut pairs = Vec::new();
    required.retain(|key| {
        let Some(other) = key.as_str().and_then(other_spelling) else { return true };
        pairs.push(json!({"oneOf": [{"required": [key]}, {"required": [other]}]}));
        false
    });
    if !pairs.is_empty() {
        keywords.insert("allOf".into(), pairs.into());
    }
}

fn in_choices(keywords: &mut Map<String, Value>) {
    // A list without a type is of rule ids or field names, which have one spelling.
    if keywords.get("type").is_none_or(|name| name != "string") {
        return;
    }
    let (keyword, words) = match (keywords.get("enum"), keywords.get("const")) {
        (Some(Value::Array(words)), _) => ("enum", words.as_slice()),
        (_, Some(word)) => ("const", std::slice::from_ref(word)),
        _ => return,
    };
    let others: Vec<_> = words.iter().filter_map(|word| other_spelling(word.as_str()?)).collect();
    if !others.is_empty() {
        let (given, pattern) = (keywords.remove(keyword), format!("^(?:{})$", others.join("|")));
        keywords.insert("anyOf".into(), json!([{keyword: given}, {"pattern": pattern}]));
    }
}
