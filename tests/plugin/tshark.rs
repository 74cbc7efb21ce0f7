//! Runs tshark in a home of its own, and compares what it prints with `decode`.

use crate::support::{self, Printed, as_columns};
use assert_cmd::cargo_bin_cmd;
use sinckit_wire::{FieldTable, NoteKind, Profile};
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use tempfile::TempDir;

pub const DEFAULT: &str = "{}";
const HUNG: Duration = Duration::from_secs(600);

pub struct Tshark {
    home: TempDir,
    profile: Option<String>,
}

impl Tshark {
    /// `None` where there is no tshark and none was asked for.
    pub fn plain() -> Option<Self> {
        let home = tempfile::tempdir().unwrap();
        let tshark = Self { home, profile: None };
        if std::env::var_os("SINCKIT_TSHARK").is_none()
            && tshark.command().arg("-v").output().is_err()
        {
            eprintln!("skipped: tshark is not installed");
            return None;
        }
        Some(tshark)
    }

    pub fn with_plugin(profile: &str) -> Option<Self> {
        Self::with_plugin_and(profile, &[])
    }

    pub fn with_plugin_and(profile: &str, flags: &[&str]) -> Option<Self> {
        let mut tshark = Self::plain()?;
        let mut write = cargo_bin_cmd!("sinckit");
        let plugin = support::run(
            write.args(["dissector", "--profile", "-"]).args(flags).write_stdin(profile),
            0,
        );
        fs::write(tshark.home().join("sinckit.lua"), plugin.out).unwrap();
        tshark.profile = Some(profile.into());
        Some(tshark)
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    fn command(&self) -> Command {
        let chosen = std::env::var_os("SINCKIT_TSHARK");
        let mut command = Command::new(chosen.as_deref().unwrap_or("tshark".as_ref()));
        command.current_dir(self.home()).env("HOME", self.home()).env_remove("XDG_CONFIG_HOME");
        command.env("WIRESHARK_CONFIG_DIR", self.home());
        // Run by root, newer versions load no script of the user's.
        #[cfg(unix)]
        if chosen.is_none() {
            use std::os::unix::{fs::MetadataExt, process::CommandExt};
            const NOBODY: u32 = 65534;
            if [0, NOBODY].contains(&self.home().metadata().unwrap().uid()) {
                std::os::unix::fs::chown(self.home(), Some(NOBODY), Some(NOBODY)).unwrap();
                command.uid(NOBODY).gid(NOBODY);
            }
        }
        command
    }

    /// One of the lists of `tshark -G`.
    pub fn report(&self, name: &str) -> String {
        String::from_utf8(self.command().args(["-G", name]).output().unwrap().stdout).unwrap()
    }

    pub fn run(&self, capture: &Path, args: &[&str]) -> Printed {
        fs::write(self.home().join("capture"), fs::read(capture).unwrap()).unwrap();
        let mut command = self.command();
        command.args(["-nr", "capture"]).args(args);
        if self.profile.is_some() {
            command.args(["-X", "lua_script:sinckit.lua"]);
        }
        let output = assert_cmd::Command::from_std(command).timeout(HUNG).output().unwrap();
        assert!(output.status.code().is_some(), "tshark hung or crashed: {}", output.status);
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let printed = Printed { out: text(&output.stdout), err: text(&output.stderr) };
        assert!(output.status.success() && !printed.err.contains("Lua"), "{}", printed.err);
        assert_eq!(printed.out.lines().find(|line| line.contains("Lua Error")), None);
        printed
    }

    /// A line a frame, with spaces between the columns. `fields` are joined by commas.
    pub fn rows(&self, capture: &Path, args: &[&str], fields: &str) -> Vec<String> {
        let args = [args, &as_columns(fields.split(','))].concat();
        self.run(capture, &args).out.lines().map(|line| line.replace('\t', " ")).collect()
    }

    /// Compares every field and note of ours in every frame. Gives those that never had a value.
    pub fn assert_equals_decode(&self, capture: &Path) -> Vec<&'static str> {
        self.assert_equals_decode_under(self.profile.as_ref().unwrap(), capture, &[])
    }

    pub fn assert_equals_decode_under(
        &self,
        profile: &str,
        capture: &Path,
        args: &[&str],
    ) -> Vec<&'static str> {
        let names = our_names();
        // Reassembly is Wireshark's own gift, and `decode` has none.
        let whole = ["-o", "ip.defragment:FALSE", "-o", "ipv6.defragment:FALSE"];
        // Asking for one of Wireshark's own `_ws` fields makes the plugin build its tree in full.
        let columns = as_columns(names.iter().copied().chain(["_ws.lua.error"]));
        let shown = self.run(capture, &[args, &whole, &columns].concat()).out;
        let decoded = support::decode_under(profile, capture, &["-e", &names.join(",")]).out;
        assert_eq!(shown.lines().count(), decoded.lines().count());

        let (mut differences, mut is_seen) = (Vec::new(), vec![false; names.len()]);
        for (index, (shown, decoded)) in shown.lines().zip(decoded.lines()).enumerate() {
            let (shown, lua_error) = shown.rsplit_once('\t').unwrap();
            let mut pairs = shown.split('\t').zip(decoded.split('\t')).enumerate();
            let different = pairs.find(|&(column, (shown, decoded))| {
                is_seen[column] |= !shown.is_empty();
                // tshark releases spell the presence of an expert item differently.
                let count = |cell: &str| cell.split_terminator(',').count();
                let is_note = || NoteKind::ALL.iter().any(|note| note.id() == names[column]);
                shown != decoded && !(is_note() && count(shown) == count(decoded))
            });
            let number = index + 1;
            if !lua_error.is_empty() {
                differences.push(format!("frame {number}: a Lua error"));
            } else if let Some((column, (shown, decoded))) = different {
                let name = names[column];
                differences
                    .push(format!("frame {number}: {name} is {shown:?}, in decode {decoded:?}"));
            }
        }
        if !differences.is_empty() {
            let kept = Path::new(env!("CARGO_TARGET_TMPDIR"))
                .join(std::thread::current().name().unwrap_or("plugin").replace("::", "-"));
            fs::copy(capture, &kept).unwrap();
            let (count, first) = (differences.len(), &differences[..differences.len().min(25)]);
            panic!("{count} frames of {} differ:\n{}", kept.display(), first.join("\n"));
        }
        names
            .into_iter()
            .zip(is_seen)
            .filter(|(_, is_seen)| !is_seen)
            .map(|(name, _)| name)
            .collect()
    }
}

fn our_names() -> Vec<&'static str> {
    let table = FieldTable::compile(&Profile::default());
    let fields =
        table.fields().iter().filter(|field| field.layer.is_ours()).map(|field| field.name);
    // The plugin adds nothing to a frame with nothing of ours, and so nothing to plain RoCEv2.
    let notes = NoteKind::ALL.iter().map(|note| note.id()).filter(|id| !id.starts_with("roce."));
    fields.chain(notes).collect()
}
