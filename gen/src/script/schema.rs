//! The JSON Schemas of the values that have several shapes.

use super::quantity::{Hex, TIMERS};
use super::{
    Amount, Bytes, Impairment, Numbers, Pattern, PatternKeys, Scalar, Settings, Sources, Time,
    Tunnel, UpTo,
};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use sinckit_wire::units::Share;
use sinckit_wire::yaml::schema::{self, NUMBER, WHOLE, any_spelling};
use sinckit_wire::{FieldTable, Profile, TunnelKind, TunnelSetup, json_schema_of};
use std::num::NonZeroU64;

fn any_of<const N: usize>(shapes: [Schema; N]) -> Schema {
    json_schema!({"anyOf": shapes.as_slice()})
}

fn list_of<T: JsonSchema>(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "array", "items": generator.subschema_for::<T>(), "minItems": 1})
}

json_schema_of!(
    Scalar,
    "A number, an address, bytes in hex or a word, as the field takes it.",
    json_schema!({"type": ["string", "number", "boolean"]})
);

json_schema_of!(Numbers, "One whole number, or a list of them.", |generator| any_of([
    generator.subschema_for::<u64>(),
    list_of::<u64>(generator),
]));

json_schema_of!(Time, "A time, like `1ms`, `0.5 timeout` or `timeout + slack + 1ms`.", {
    let term = format!(r"(?:{}|(?:-?{NUMBER}[ *]*)?{})", schema::span(), any_spelling(TIMERS));
    schema::text_or_number(&format!(r"{term}(?:\s*(?:\+| - )\s*{term})*"), 0, 0)
});

json_schema_of!(Amount, "A count, `{up_to: N}`, `limit` or `limit + N`.", |generator| any_of([
    generator.subschema_for::<NonZeroU64>(),
    schema::text(&format!(r"{}(?: *\+ *{WHOLE})?", any_spelling(["limit"]))),
    generator.subschema_for::<UpTo>(),
]));

json_schema_of!(Sources, "How many sources, or a list of their IDs.", |generator| any_of([
    generator.subschema_for::<Amount>(),
    list_of::<u16>(generator),
]));

type Filler = Bytes;

json_schema_of!(Filler, "So many bytes of filler, or `{hex: \"01 02\"}`.", |generator| any_of([
    generator.subschema_for::<u16>(),
    generator.subschema_for::<Hex>(),
]));

json_schema_of!(Tunnel, "`none`, a kind of tunnel, or its settings.", |generator| any_of([
    json_schema!({"const": "none"}),
    generator.subschema_for::<TunnelKind>(),
    generator.subschema_for::<TunnelSetup>(),
]));

json_schema_of!(Pattern, "A value, a list to cycle through, or a rule.", |generator| any_of([
    generator.subschema_for::<Scalar>(),
    list_of::<Scalar>(generator),
    generator.subschema_for::<PatternKeys>(),
]));

json_schema_of!(Impairment, "A share of the packets, settings, or a list of them.", |generator| {
    any_of([
        generator.subschema_for::<Share>(),
        generator.subschema_for::<Settings>(),
        generator.subschema_for::<Vec<Settings>>(),
    ])
});

/// The key `fields`.
pub(super) struct Fields;

json_schema_of!(Fields, "By field name, like `ip.ttl` or `sinc.value[3]`.", |generator| {
    let table = FieldTable::compile(&Profile::default());
    let settable = table.fields().iter().filter(|field| !field.is_computed());
    let names: Vec<&str> = settable.map(|field| field.name).collect();
    let indexed = format!(r"^(?:{})\[ *[0-9]+ *\]$", names.join("|").replace('.', r"\."));
    json_schema!({
        "type": "object",
        "propertyNames": {"anyOf": [{"enum": names}, {"pattern": indexed}]},
        "additionalProperties": generator.subschema_for::<Pattern>(),
    })
});
