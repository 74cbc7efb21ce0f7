use crate::support::{ALL_MARKS, assert_says, frame, read, write};
use sinckit_replay::Output;
use std::fs::{self, File, Permissions};
use std::io::{ErrorKind, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;

fn save(path: &Path, text: &str) {
    let mut output = Output::create(path).unwrap();
    output.write_all(text.as_bytes()).unwrap();
    output.finish().unwrap();
}

fn fifo_in(folder: &Path) -> PathBuf {
    let path = folder.join("fifo");
    assert!(Command::new("mkfifo").arg(&path).status().unwrap().success());
    path
}

#[test]
fn the_old_file_stays_until_the_new_one_is_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("x".repeat(255));
    save(&path, "old");
    let mut abandoned = Output::create(&path).unwrap();
    abandoned.write_all(b"half").unwrap();
    drop(abandoned);
    assert_eq!(fs::read_to_string(&path).unwrap(), "old");
    save(&path, "new");
    assert_eq!(fs::read_to_string(&path).unwrap(), "new");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn permissions_are_those_of_an_ordinary_write() {
    let folder = tempfile::tempdir().unwrap();
    let (ours, plain) = (folder.path().join("ours"), folder.path().join("plain"));
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    save(&ours, "");
    fs::write(&plain, "").unwrap();
    assert_eq!(mode(&ours), mode(&plain));
    fs::set_permissions(&ours, Permissions::from_mode(0o604)).unwrap();
    save(&ours, "again");
    assert_eq!(mode(&ours), 0o604);
}

#[test]
fn links_are_followed_even_to_a_file_that_is_not_there_yet() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name| folder.path().join(name);
    fs::create_dir(at("deep")).unwrap();
    symlink("deep/second", at("first")).unwrap();
    symlink("../target", at("deep/second")).unwrap();
    for text in ["created", "replaced"] {
        save(&at("first"), text);
        assert_eq!(fs::read_to_string(at("target")).unwrap(), text);
        assert!(at("first").is_symlink() && at("deep/second").is_symlink());
    }
    symlink("loop", at("loop")).unwrap();
    assert_says(Output::create(&at("loop")).err().unwrap(), &["symbolic links"]);
}

#[test]
fn a_folder_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    for path in [folder.path().into(), folder.path().join("new.pcap/")] {
        assert_eq!(Output::create(&path).err().unwrap().kind(), ErrorKind::IsADirectory);
    }
}

#[test]
fn an_open_descriptor_is_written_where_it_stands() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("log");
    let mut log = File::create(&path).unwrap();
    log.write_all(b"before, ").unwrap();
    save(Path::new(&format!("/dev/fd/{}", log.as_raw_fd())), "after");
    assert_eq!(fs::read_to_string(path).unwrap(), "before, after");
}

#[test]
fn a_capture_streams_through_a_fifo_as_pcapng() {
    let folder = tempfile::tempdir().unwrap();
    let fifo = fifo_in(folder.path());
    let frames: Vec<_> = (0..5000).map(|time| frame(time, 90)).collect();
    let capture = thread::scope(|scope| {
        scope.spawn(|| write(&fifo, &frames, ALL_MARKS).unwrap());
        read(&fifo).unwrap()
    });
    assert!(capture.without_origins() == frames);
    assert_eq!(capture.summary.marks, ALL_MARKS);
    assert!(fs::metadata(&fifo).unwrap().file_type().is_fifo());
}

#[test]
fn a_reader_that_leaves_is_told_from_other_errors() {
    let folder = tempfile::tempdir().unwrap();
    let fifo = fifo_in(folder.path());
    let error = thread::scope(|scope| {
        scope.spawn(|| drop(File::open(&fifo).unwrap()));
        write(&fifo, &vec![frame(0, 9000); 500], ALL_MARKS).unwrap_err()
    });
    assert!(error.is_broken_pipe(), "{error}");
}
