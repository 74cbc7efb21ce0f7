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

local function require(name)
    loaded[name] = loaded[name] or modules[name]() or true
    return loaded[name]
end
"#;

macro_rules! modules {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../../lua/", $name, ".lua")))),*] };
}

const MODULES: &[(&str, &str)] = &modules! {
    "main" "registry" "preferences" "entrances" "claims" "frames" "onward" "parts" "demand" "fields"
    "layouts" "message" "element" "checksums" "summary" "exchanges" "statistics" "colors" "shapes"
    "walk/init" "walk/cursor" "walk/codes" "walk/packets" "walk/network" "walk/tunnels" "walk/sinc"
    "walk/ccm" "walk/shims" "walk/int" "walk/reports" "walk/report"
};

/// The plugin's source. It is written for Wireshark 3.6 and later.
pub fn plugin(profile: &Profile) -> String {
    let mut source = [FIRST_LINE, PREAMBLE].concat();
    let mut add = |name: &str, body: &str| {
        let name = name.replace('/', ".");
        let _ = write!(source, "\nmodules[\"{name}\"] = function()\n{body}end\n");
    };
    add("profile", &format!("return {}\n", tables::profile(profile).source(0)));
    for (name, body) in MODULES {
        // Git may have checked the file out with CRLF.
        add(name, &body.replace("\r\n", "\n"));
    }
    add("field_table", &format!("return {}\n", tables::field_table(profile).source(0)));
    source + "\nrequire(\"main\")\n"
}

/// Whether a file that starts with these bytes was written by [`plugin`], of any version.
pub fn is_plugin(start: &[u8]) -> bool {
    start.starts_with(FIRST_LINE.trim_end().as_bytes())
}
