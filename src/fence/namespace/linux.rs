//! A mount namespace in which the protected folders are read-only.

use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result};
use rustix::fs::CWD;
use rustix::mount::{self, MountPropagationFlags, MoveMountFlags, OpenTreeFlags};
use rustix::process::{getegid, geteuid};
use rustix::thread::{UnshareFlags, unshare_unsafe};

use super::layout::Layout;
use super::ssh;
use crate::files;

/// Moves this process, which must have one thread, into the fence.
pub fn enter(layout: &Layout) -> Result<()> {
    let cwd = std::env::current_dir()?;
    let is_privileged = geteuid().is_root();
    if is_privileged {
        // Root would lose its powers in a user namespace.
        // SAFETY: only unsharing the descriptor table is unsafe.
        unsafe { unshare_unsafe(UnshareFlags::NEWNS) }.context("root may not mount here")?;
    } else {
        enter_as_user().context("this system forbids unprivileged user namespaces")?;
    }
    // Mounts made outside still arrive here, and ours never get out.
    mount::mount_change(
        "/",
        MountPropagationFlags::DOWNSTREAM | MountPropagationFlags::REC,
    )
    .context("cannot mount")?;
    if !is_privileged {
        ssh::adopt_config();
    }

    // The writable trees are cloned first, while they still have their own flags.
    let writable = layout
        .writable
        .iter()
        .filter_map(|path| Some((path, Some(clone_tree(path).ok()?))));
    let mut mounts: Vec<_> = layout
        .read_only
        .iter()
        .map(|path| (path, None))
        .chain(writable)
        .collect();
    mounts.sort_by_key(|(path, _)| path.components().count());
    for (path, tree) in mounts {
        let attach = |tree: OwnedFd| {
            Ok(mount::move_mount(
                tree,
                "",
                CWD,
                path,
                MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH,
            )?)
        };
        // Another agent's worktree may vanish at any moment.
        files::optional(
            tree.map_or_else(|| read_only_tree(path), Ok)
                .and_then(attach),
        )
        .with_context(|| format!("cannot mount {}", path.display()))?;
    }
    // The old working directory is on the mount that now lies underneath.
    Ok(std::env::set_current_dir(cwd)?)
}

fn enter_as_user() -> io::Result<()> {
    let (user, group) = (geteuid().as_raw(), getegid().as_raw());
    // SAFETY: as above.
    unsafe { unshare_unsafe(UnshareFlags::NEWUSER | UnshareFlags::NEWNS) }?;
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
    fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    Ok(())
}

fn clone_tree(path: &Path) -> io::Result<OwnedFd> {
    let flags = OpenTreeFlags::OPEN_TREE_CLONE
        | OpenTreeFlags::OPEN_TREE_CLOEXEC
        | OpenTreeFlags::AT_RECURSIVE;
    Ok(mount::open_tree(CWD, path, flags)?)
}

fn read_only_tree(path: &Path) -> io::Result<OwnedFd> {
    let tree = clone_tree(path)?;
    let attributes = libc::mount_attr {
        attr_set: libc::MOUNT_ATTR_RDONLY,
        attr_clr: 0,
        propagation: 0,
        userns_fd: 0,
    };
    let flags = libc::AT_EMPTY_PATH | libc::AT_RECURSIVE;
    // SAFETY: the kernel only reads the path and the structure, whose size it is given. rustix
    // lacks this call.
    let result = unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            tree.as_raw_fd(),
            c"".as_ptr(),
            flags,
            &attributes,
            size_of_val(&attributes),
        )
    };
    if result == 0 {
        Ok(tree)
    } else {
        Err(io::Error::last_os_error())
    }
}
