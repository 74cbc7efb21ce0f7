//! A file that appears under its name only when it is whole.

use crate::Unfinished;
use crate::error::is_standard;
use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};
use tempfile::TempPath;

/// Writes to a temporary file beside the target, which [`finish`](Self::finish) renames and a drop
/// removes. Symbolic links are followed. `-`, FIFOs and devices are written directly.
///
/// It does not buffer.
pub struct Output {
    sink: Box<dyn Write + Send>,
    /// The temporary file and the name that it is to have.
    rename: Option<(TempPath, PathBuf, Unfinished)>,
    is_terminal: bool,
}

impl Output {
    pub fn create(path: &Path) -> io::Result<Self> {
        if is_standard(path) {
            return Ok(Self::stream(io::stdout()));
        }
        let existing = match fs::metadata(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            found => Some(found?),
        };
        let ends_in_separator = path.to_string_lossy().ends_with(std::path::is_separator);
        if ends_in_separator || existing.as_ref().is_some_and(fs::Metadata::is_dir) {
            return Err(io::Error::new(ErrorKind::IsADirectory, "it is a folder, not a file"));
        }
        let is_special = existing.as_ref().is_some_and(|existing| !existing.is_file());
        let target = if is_special { None } else { follow_links(path)? };
        let Some(target) = target else {
            return Ok(Self::stream(OpenOptions::new().append(true).open(path)?));
        };
        if existing.is_some() {
            // A rename would replace even a file that the user has protected from writing.
            OpenOptions::new().write(true).open(&target)?;
        }
        // `tempfile`'s own way to open would ignore the umask and make the file private.
        let (file, temporary) = (tempfile::Builder::new().prefix(".sinckit-").suffix(".part"))
            .make_in(folder_of(&target), |path| File::create_new(path))?
            .into_parts();
        let unfinished = Unfinished::note(&temporary, Some(path));
        if let Some(existing) = existing {
            // Some file systems have no permissions to keep.
            let _ = file.set_permissions(existing.permissions());
        }
        let rename = Some((temporary, target, unfinished));
        Ok(Self { sink: Box::new(file), rename, is_terminal: false })
    }

    fn stream(sink: impl Write + IsTerminal + Send + 'static) -> Self {
        Self { is_terminal: sink.is_terminal(), sink: Box::new(sink), rename: None }
    }

    pub fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.sink.flush()?;
        drop(self.sink);
        match self.rename {
            Some((temporary, target, _unfinished)) => Ok(temporary.persist(target)?),
            None => Ok(()),
        }
    }

    /// Keeps what was written, if anything, as `NAME.partial.EXTENSION`, and tells where. If that
    /// name is taken, it stays under its temporary one.
    pub(crate) fn salvage(&mut self) -> Option<PathBuf> {
        let has_bytes = |path: &Path| path.metadata().is_ok_and(|file| file.len() > 0);
        let (temporary, target, _) = self.rename.take_if(|(path, ..)| has_bytes(path))?;
        let extension = target.extension().unwrap_or_default().to_string_lossy();
        let partial = target.with_extension(format!("partial.{extension}"));
        match temporary.persist_noclobber(&partial) {
            Ok(()) => Some(partial),
            Err(refused) => refused.path.keep().ok(),
        }
    }

    pub(crate) fn is_stream(&self) -> bool {
        self.rename.is_none()
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.sink.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// The name that `path` leads to, which need not exist yet. `None` if it leads to a descriptor
/// that is already open, as `/dev/stdout` does: whoever opened that would not see a new file.
fn follow_links(path: &Path) -> io::Result<Option<PathBuf>> {
    const MOST_LINKS: usize = 64;
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let folder = folder_of(&path).canonicalize().map_err(|error| match error.kind() {
            ErrorKind::NotFound => io::Error::new(error.kind(), "its folder does not exist"),
            _ => error,
        })?;
        if folder.starts_with("/proc") || folder == Path::new("/dev/fd") {
            return Ok(None);
        }
        if !path.is_symlink() {
            return Ok(Some(path));
        }
        path = folder.join(fs::read_link(&path)?);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}
