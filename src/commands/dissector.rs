//! `sinckit dissector`

use crate::dialects::read_profile;
use crate::{Lab, Status, files, tell};
use anyhow::{Context, bail, ensure};
use sinckit_dissector::lua;
use sinckit_wire::{Profile, text};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  sinckit dissector install
  sinckit dissector --profile acme.yaml -o sinckit.lua
  sinckit dissector --also acme.yaml --also borealis.yaml -o sinckit.lua";

const INSTALL_EXAMPLES: &str = "\
Examples:
  sinckit dissector install
  sinckit dissector install --profile acme.yaml --dir plugins";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Where the plugin goes
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,

    #[command(flatten)]
    profiles: Profiles,

    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Put the plugin where Wireshark and tshark find it
    #[command(after_help = INSTALL_EXAMPLES)]
    Install {
        /// The plugin folder [default: Wireshark's personal one]
        #[arg(long, value_name = "DIR")]
        dir: Option<PathBuf>,

        #[command(flatten)]
        profiles: Profiles,
    },
    /// Print colouring rules, to import under View > Coloring Rules
    #[command(after_help = "Example:\n  sinckit dissector colors > sinckit-colors")]
    Colors,
}

#[derive(clap::Args)]
struct Profiles {
    /// Another profile for the same plugin, which reads each frame by the one that suits it. Those
    /// of the setup's ports are added too
    #[arg(long, value_name = "FILE")]
    also: Vec<PathBuf>,
}

struct Plugin {
    source: String,
    /// Of its profiles.
    names: Vec<String>,
}

impl Profiles {
    fn plugin(&self, lab: &Lab, outputs: &[&Path]) -> anyhow::Result<Plugin> {
        let inputs: Vec<&Path> = self.also.iter().map(AsRef::as_ref).collect();
        files::check_distinct(lab, &inputs, outputs)?;
        let mut dialects = vec![(lab.profile.clone(), Vec::new())];
        let mut add = |profile: Profile, interface: Option<&String>| match dialects
            .iter_mut()
            .find(|(known, _)| *known == profile)
        {
            Some((_, interfaces)) => interfaces.extend(interface.cloned()),
            None => dialects.push((profile, interface.cloned().into_iter().collect())),
        };
        for path in &self.also {
            add(read_profile(path)?.in_lab(&lab.setup), None);
        }
        for port in lab.setup.ports.iter().filter(|_| !lab.dialects.is_empty()) {
            let [file, interface] =
                [&port.file, &port.interface].map(|name| name.as_deref().unwrap_or(""));
            let own = lab.dialects.find(file, interface).map(|(_, dialect)| &dialect.profile);
            add(own.unwrap_or(&lab.profile).clone(), port.interface.as_ref());
        }
        let names: Vec<String> = dialects.iter().map(|(profile, _)| profile.name.clone()).collect();
        if let Some(twice) = (1..names.len()).find(|&index| names[..index].contains(&names[index]))
        {
            bail!(
                "two different profiles are called `{}`; give each a `name` of its own",
                text::excerpt(&names[twice])
            );
        }
        let dialects: Vec<_> =
            dialects.iter().map(|(profile, names)| (profile, &names[..])).collect();
        Ok(Plugin { source: lua::plugin_of_several(dialects[0], &dialects[1..]), names })
    }
}

pub fn run(args: Args, lab: &Lab) -> anyhow::Result<Status> {
    let is_plain = files::is_standard(&args.output) && args.profiles.also.is_empty();
    ensure!(
        is_plain || args.action.is_none(),
        "-o and --also cannot come before a subcommand; `install` takes --dir and --also after it"
    );
    match args.action {
        None => {
            files::write_text(&args.output, &args.profiles.plugin(lab, &[&args.output])?.source)?
        }
        Some(Action::Install { dir, profiles }) => install(dir, profiles.plugin(lab, &[])?)?,
        Some(Action::Colors) => files::print(&lua::coloring_rules())?,
    }
    Ok(Status::Done)
}

fn install(
    folder: Option<PathBuf>,
    Plugin { source: plugin, names }: Plugin,
) -> anyhow::Result<()> {
    let is_personal = folder.is_none();
    let variable = |name: &str| std::env::var_os(name).filter(|v| !v.is_empty()).map(PathBuf::from);
    let folder = folder
        .or_else(|| personal_folder(cfg!(windows), variable))
        .context("cannot find your home folder; name the plugin folder with --dir")?;
    let path = folder.join("sinckit.lua");
    let shown = path.display();

    let done = match start_of(&path, plugin.len() + 1) {
        Ok(None) => "installed",
        Ok(Some(old)) if old == plugin.as_bytes() => "already up to date:",
        Ok(Some(old)) if lua::is_plugin(&old) => "replaced",
        Ok(Some(_)) => bail!("{shown} is not a plugin that sinckit wrote; move it away first"),
        Err(error) => return Err(error).with_context(|| format!("cannot read {shown}")),
    };
    if !done.starts_with("already") {
        files::create_folder(&folder)?;
        files::write_text(&path, &plugin)?;
    }
    tell(format_args!("{done} {shown}, for the profile {}", names.join(" and ")));
    tell("restart Wireshark, or choose Analyze > Reload Lua Plugins");
    if is_personal && belongs_to_root(&path) {
        tell(
            "warning: run by root, Wireshark may skip personal plugins; if so, install with --dir \
             into the \"Global Lua Plugins\" folder of `tshark -G folders`",
        );
    }
    Ok(())
}

/// Where Wireshark looks for one user's Lua plugins. On macOS that is the same as on Linux.
fn personal_folder(windows: bool, variable: impl Fn(&str) -> Option<PathBuf>) -> Option<PathBuf> {
    if !windows {
        return Some(variable("HOME")?.join(".local/lib/wireshark/plugins"));
    }
    let settings = variable("WIRESHARK_CONFIG_DIR")
        .or_else(|| variable("WIRESHARK_APPDATA"))
        .or_else(|| Some(variable("APPDATA")?.join("Wireshark")))?;
    Some(settings.join("plugins"))
}

/// `None` if nothing has that name. What is no regular file reads as empty.
fn start_of(path: &Path, limit: usize) -> io::Result<Option<Vec<u8>>> {
    let mut start = Vec::new();
    match path.symlink_metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(error),
        Ok(_) if path.is_file() => File::open(path)?.take(limit as u64).read_to_end(&mut start)?,
        Ok(_) => 0,
    };
    Ok(Some(start))
}

#[cfg(unix)]
fn belongs_to_root(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| std::os::unix::fs::MetadataExt::uid(&file) == 0)
}

#[cfg(not(unix))]
fn belongs_to_root(_: &Path) -> bool {
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder(windows: bool, names: &[&str]) -> Option<PathBuf> {
        personal_folder(windows, |name| names.contains(&name).then(|| name.into()))
    }

    #[test]
    fn the_personal_folder_is_the_one_that_wireshark_reads() {
        let path = |parts: &[&str]| Some(parts.iter().collect::<PathBuf>());
        let all = ["HOME", "APPDATA", "WIRESHARK_APPDATA", "WIRESHARK_CONFIG_DIR"];
        assert_eq!(folder(false, &all), path(&["HOME", ".local", "lib", "wireshark", "plugins"]));
        assert_eq!(folder(true, &all[..2]), path(&["APPDATA", "Wireshark", "plugins"]));
        assert_eq!(folder(true, &all[..3]), path(&["WIRESHARK_APPDATA", "plugins"]));
        assert_eq!(folder(true, &all), path(&["WIRESHARK_CONFIG_DIR", "plugins"]));
        assert_eq!(folder(true, &all[..1]), None);
        assert_eq!(folder(false, &all[1..]), None);
    }
}
