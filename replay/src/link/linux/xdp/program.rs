//! An XDP program that passes every frame. Intel's and NVIDIA's drivers send with zero copy only
//! while some program is attached.

#![allow(unsafe_code)]

use crate::link::linux::socket::checked;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::{io, ptr};

const BPF_PROG_LOAD: libc::c_long = 5;
const BPF_LINK_CREATE: libc::c_long = 28;
const BPF_PROG_TYPE_XDP: u32 = 6;
const BPF_XDP: u32 = 37;
const BPF_F_XDP_HAS_FRAGS: u32 = 1 << 5;
const XDP_FLAGS_DRV_MODE: u32 = 1 << 2;
const XDP_PASS: i32 = 2;

#[repr(C)]
struct Instruction {
    code: u8,
    registers: u8,
    offset: i16,
    value: i32,
}

/// `r0 = XDP_PASS; exit`
static PASS: [Instruction; 2] = [
    Instruction { code: 0xB7, registers: 0, offset: 0, value: XDP_PASS },
    Instruction { code: 0x95, registers: 0, offset: 0, value: 0 },
];

/// The start of `bpf_attr`, for `BPF_PROG_LOAD`.
#[repr(C)]
#[derive(Default)]
struct Load {
    kind: u32,
    count: u32,
    instructions: u64,
    license: u64,
    log_and_version: [u32; 5],
    flags: u32,
    name_and_offload: [u32; 5],
    attach_kind: u32,
}

/// # Safety
/// `attributes` is what `command` takes, and its pointers are valid.
unsafe fn bpf<T>(command: libc::c_long, attributes: &T) -> io::Result<OwnedFd> {
    // SAFETY: the size is that of the attributes, and both commands give a new descriptor.
    unsafe {
        let made = libc::syscall(libc::SYS_bpf, command, ptr::from_ref(attributes), size_of::<T>());
        Ok(OwnedFd::from_raw_fd(checked(made as libc::c_int)?))
    }
}

/// The kernel takes the program off when the descriptor is closed, however the process ends. It
/// never replaces another's.
pub fn attach(index: u32, has_long_frames: bool) -> io::Result<OwnedFd> {
    let load = Load {
        kind: BPF_PROG_TYPE_XDP,
        count: PASS.len() as u32,
        instructions: PASS.as_ptr() as u64,
        license: c"MIT".as_ptr() as u64,
        flags: if has_long_frames { BPF_F_XDP_HAS_FRAGS } else { 0 },
        attach_kind: BPF_XDP,
        ..Load::default()
    };
    // SAFETY: the attributes are laid out as each command wants, and point only to statics.
    unsafe {
        let program = bpf(BPF_PROG_LOAD, &load)?;
        bpf(BPF_LINK_CREATE, &[program.as_raw_fd() as u32, index, BPF_XDP, XDP_FLAGS_DRV_MODE])
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    #[test]
    fn the_program_is_attached_for_as_long_as_its_descriptor_lives() {
        let ip = |words: &str| {
            let output = Command::new("ip").args(words.split(' ')).output().ok()?;
            output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
        };
        let check = || {
            // SAFETY: the call takes no pointer, and moves only this thread.
            (unsafe { libc::unshare(libc::CLONE_NEWNET) } == 0).then_some(())?;
            ip("link add name near index 77 type veth peer name far")?;
            let link = match super::attach(77, false) {
                Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => return None,
                link => link.unwrap(),
            };
            assert!(ip("link show near")?.contains("xdp"));
            assert!(super::attach(77, false).is_err(), "another's program stays");
            drop(link);
            assert!(!ip("link show near")?.contains("xdp"));
            Some(())
        };
        if std::thread::scope(|scope| scope.spawn(check).join().unwrap()).is_none() {
            eprintln!("skipped: cannot make a network namespace, or load a program");
        }
    }
}
