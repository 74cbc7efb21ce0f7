//! Embeds every file in `cases/`, so that a new case is just a new file.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=cases");
    let mut table = String::from("&[\n");
    for entry in fs::read_dir("cases")? {
        let name = entry?.file_name();
        if let Some(name) = name.to_str().filter(|name| name.ends_with(".yaml")) {
            let path = format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/cases/\", {name:?})");
            table += &format!("({name:?}, include_bytes!({path})),\n");
        }
    }
    let folder = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    fs::write(Path::new(&folder).join("cases.rs"), table + "]\n")
}
