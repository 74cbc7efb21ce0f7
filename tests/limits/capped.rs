//! Runs the program in a folder of its own, under a cap on memory and on CPU time.

use std::fs;
use std::process::Command;

const MEGABYTES: u32 = 512;
/// Far above what any run needs: it ends a hang, and measures nothing.
const CPU_SECONDS: u32 = 120;

pub struct Capped(tempfile::TempDir);

impl Capped {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with(name: &str, content: impl AsRef<[u8]>) -> Self {
        let capped = Self::new();
        capped.write(name, content);
        capped
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), content).unwrap();
    }

    pub fn command(&self, words: &str) -> Command {
        let kilobytes = MEGABYTES << 10;
        let script = format!("ulimit -v {kilobytes} && ulimit -t {CPU_SECONDS} && exec \"$@\"");
        let mut command = Command::new("sh");
        command.args(["-c", &script, "sh", env!("CARGO_BIN_EXE_sinckit")]).args(words.split(' '));
        // Otherwise glibc reserves 64 MiB of addresses for each thread.
        command.current_dir(self.0.path()).env("MALLOC_ARENA_MAX", "1");
        command
    }

    /// It must end with `status`, and say `text` on either output.
    #[track_caller]
    pub fn expect(&self, words: &str, status: i32, text: &str) -> &Self {
        let output = self.command(words).output().unwrap();
        let said = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
        let is_right = output.status.code() == Some(status) && said.contains(text);
        assert!(is_right, "{words}: {}, without {text:?}: {said:.2000}", output.status);
        self
    }
}
