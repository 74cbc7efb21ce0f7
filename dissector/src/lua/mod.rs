//! The Wireshark plugin: the profile and the field table as data, and the files of `lua/`, in one.

mod colors;
mod tables;
mod value;

pub use colors::coloring_rules;

use sinckit_wire::Profile;
use std::fmt::Write;

const FIRST_LINE: &str = "-- sinckit's Wireshark plugin: SINC, CCM, INT and telemetry reports.\n";

const PREAMBLE: &str = r#"-- Written by `sinckit dissector` from a profile; change that, and write this file again.
-- Put it in Wireshark's personal Lua plugin folder (Help > About > Folders).
-- SPDX-License-Identifier: MIT OR Apache-2.0

local modules, loaded = {}, {}

-- Each profile has its own copy of a module, but for the one that registers names with Wireshark.
-- A name like "2/parts" asks for that of another profile.
local function load_module(index, name)
    local other, bare = name:match("^(%d+)/(.*)")
    if other then
        return load_module(other, bare)
    end
    index = name == "registry" and "1" or index
    local key = index .. "/" .. name
    loaded[key] = loaded[key]
        or (modules[key] or modules[name])(function(wanted) return load_module(index, wanted) end) or true
    return loaded[key]
end
"#;

macro_rules! modules {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../../lua/", $name, ".lua")))),*] };
}

const MODULES: &[(&str, &str)] = &modules! {
    "main" "registry" "preferences" "entrances" "claims" "frames" "onward" "parts" "demand" "fields"
    "layouts" "message" "element" "checksums" "summary" "exchanges" "statistics" "colors" "shapes"
    "dialects"
    "walk/init" "walk/cursor" "walk/codes" "walk/packets" "walk/network" "walk/tunnels" "walk/sinc"
    "walk/ccm" "walk/shims" "walk/int" "walk/reports" "walk/report"
};

/// The plugin's source. It is written for Wireshark 3.6 and later.
pub fn plugin(profile: &Profile) -> String {
    plugin_of_several((profile, &[]), &[])
}

/// A profile, and the names of the interfaces whose frames are in its dialect whatever they hold.
pub type Dialect<'a> = (&'a Profile, &'a [String]);

/// One that reads each frame by the profile that suits it best, and by the earlier if two do alike.
pub fn plugin_of_several(first: Dialect<'_>, others: &[Dialect<'_>]) -> String {
    let dialects = [&[first], others].concat();
    let mut source = [FIRST_LINE, PREAMBLE].concat();
    let mut add = |name: &str, body: &str| {
        let _ = write!(source, "\nmodules[\"{name}\"] = function(require)\n{body}end\n");
    };
    let data = |value: value::Value| format!("return {}\n", value.source(0));
    add("roster", &data(tables::roster(&dialects)));
    for (index, (profile, _)) in (1..).zip(&dialects) {
        add(&format!("{index}/profile"), &data(tables::profile(profile)));
    }
    for (name, body) in MODULES {
        // Git may have checked the file out with CRLF.
        add(&name.replace('/', "."), &body.replace("\r\n", "\n"));
    }
    for (index, (profile, _)) in (1..).zip(&dialects) {
        add(&format!("{index}/field_table"), &data(tables::field_table(profile)));
    }
    source + "\nload_module(\"1\", \"main\")\n"
}

/// Whether a file that starts with these bytes was written by [`plugin`], of any version.
pub fn is_plugin(start: &[u8]) -> bool {
    start.starts_with(FIRST_LINE.trim_end().as_bytes())
}
