//! Deciding on one change to one path.
//!
//! Most changes are in a folder that is already known to be free, and cost one `statx`.

use core::ffi::{CStr, c_char, c_int};
use core::sync::atomic::{AtomicU64, Ordering};

use crate::ask::{answer_in, ask};
use crate::buffer::Buffer;
use crate::kernel::{self, AT_FDCWD, AT_SYMLINK_NOFOLLOW, Status};
use crate::rules::Rules;
use crate::wire::{self, Answer, Change};

/// The kernel's own bound on a chain of links.
const MOST_LINKS: usize = 40;

/// The identities of folders in which every path may be changed. A newer one may take an older
/// one's slot.
static FREE_FOLDERS: [AtomicU64; 128] = [const { AtomicU64::new(0) }; 128];

/// Hashes of the paths of folders that the binary has declared free, with all below them.
static FREE_TREES: [AtomicU64; 16] = [const { AtomicU64::new(0) }; 16];

/// A path as a program names it.
#[derive(Clone, Copy)]
pub struct Named {
    pub dir: c_int,
    pub path: *const c_char,
    pub follows_link: bool,
}

/// # Safety
/// The path must be null or a C string.
pub unsafe fn check(change: Change, named: Named) -> Answer {
    // SAFETY: the caller's.
    unsafe { decide(change, named, None) }.unwrap_or(Answer::Pass)
}

/// # Safety
/// Each path must be null or a C string.
pub unsafe fn check_rename(from: Named, to: Named) -> Answer {
    // SAFETY: the caller's.
    match unsafe { check(Change::MoveAway, from) } {
        Answer::Refuse => Answer::Refuse,
        Answer::Pretend => Answer::Pretend,
        // SAFETY: the caller's.
        _ => unsafe { decide(Change::Replace, to, Some(from)) }.unwrap_or(Answer::Pass),
    }
}

/// `None` if the path leads nowhere, and so the program's own call will fail.
#[inline(never)]
unsafe fn decide(change: Change, named: Named, source: Option<Named>) -> Option<Answer> {
    let rules = Rules::get()?;
    let mut path = Buffer::new();
    // SAFETY: the caller's.
    path.push(unsafe { named.text() }?)?;
    let mut present = None;
    if named.follows_link || change == Change::MoveAway {
        present = look(named, &mut path);
    }
    let is_special = match (&present, change) {
        // A terminal, a pipe or `/dev/null`.
        (Some(file), Change::Write) if !file.is_file() => return None,
        (Some(file), Change::Write) => file.links > 1,
        (Some(file), Change::MoveAway) => file.is_dir(),
        _ => false,
    };
    let name = Name::take_from(&mut path)?;
    let folder = kernel::status(named.dir, path.as_c_str(), 0)?.identity();
    let slot = &FREE_FOLDERS[(folder >> 32) as usize % FREE_FOLDERS.len()];
    let is_plain = !is_special && !rules.has_fragment_of(name.bytes());
    if is_plain && slot.load(Ordering::Relaxed) == folder {
        return Some(Answer::Pass);
    }

    let folder_length = resolve(named.dir, &mut path, &name)?;
    if needs_asking(rules, change, is_special, path.bytes()) {
        // SAFETY: the caller's.
        let code = unsafe { ask_about(rules, change, &mut path, source) };
        if let Some(depth) = code.checked_sub(wire::FREE_TREE) {
            remember_tree(rules, path.bytes(), depth.into());
        }
        return Some(answer_in(code));
    }
    let folder_path = path.bytes().get(..folder_length)?;
    if !rules.has_rule_directly_in(folder_path) {
        slot.store(folder, Ordering::Relaxed);
    }
    Some(Answer::Pass)
}

/// The folders above `path`, from the top down and without `/`.
fn folders_above(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    let ends = (1..path.len()).filter(|at| path[*at] == b'/');
    ends.filter_map(|end| path.get(..end))
}

fn tree_slot(folder: &[u8]) -> (&'static AtomicU64, u64) {
    let step = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x0100_0000_01b3);
    let hash = folder.iter().fold(0xcbf2_9ce4_8422_2325, step);
    (&FREE_TREES[(hash >> 32) as usize % FREE_TREES.len()], hash)
}

fn remember_tree(rules: Rules, path: &[u8], depth: usize) -> Option<()> {
    let folder = folders_above(path).nth(depth.checked_sub(1)?)?;
    if !rules.has_rule_at_or_below(folder) {
        let (slot, hash) = tree_slot(folder);
        slot.store(hash, Ordering::Relaxed);
    }
    Some(())
}

fn is_in_free_tree(path: &[u8]) -> bool {
    folders_above(path)
        .map(tree_slot)
        .any(|(slot, hash)| slot.load(Ordering::Relaxed) == hash)
}

/// What is at `path`. If the call follows a final link, `path` becomes where that leads.
fn look(named: Named, path: &mut Buffer) -> Option<Status> {
    for _ in 0..MOST_LINKS {
        let status = kernel::status(named.dir, path.as_c_str(), AT_SYMLINK_NOFOLLOW)?;
        if !status.is_link() || !named.follows_link {
            return Some(status);
        }
        follow(named.dir, path)?;
    }
    None
}

#[inline(never)]
fn follow(dir: c_int, link: &mut Buffer) -> Option<()> {
    let mut target = Buffer::new();
    kernel::read_link(dir, link.as_c_str(), &mut target)?;
    match target.bytes().first() {
        Some(b'/') => link.truncate(0),
        _ => link.truncate(start_of_name(link.bytes())),
    }
    link.push(target.bytes())
}

/// Turns the folder in `path` into the absolute path of `name`, and returns the folder's length.
fn resolve(dir: c_int, path: &mut Buffer, name: &Name) -> Option<usize> {
    kernel::resolve_folder(dir, path)?;
    if path.bytes() == b"/" {
        path.truncate(0);
    }
    let folder_length = path.bytes().len();
    if !name.bytes().is_empty() {
        path.push(b"/")?;
        path.push(name.bytes())?;
    }
    Some(folder_length)
}

/// `is_special` is for a file with other hard links, and for a folder that moves.
fn needs_asking(rules: Rules, change: Change, is_special: bool, path: &[u8]) -> bool {
    if rules.has_fragment_of(path) || is_special && change == Change::Write {
        return true;
    }
    let rule = rules.frees(path);
    if rule == Some(true) || is_in_free_tree(path) {
        return is_special && (rules.has_fragments() || rules.has_rule_at_or_below(path));
    }
    rule.is_some() || is_special || is_in_linked_checkout(path)
}

/// A worktree can be anywhere and can be added at any time, so it is known by its `.git` file.
#[inline(never)]
fn is_in_linked_checkout(path: &[u8]) -> bool {
    let mut probe = Buffer::new();
    folders_above(path).any(|folder| {
        probe.truncate(0);
        probe.push(folder).and(probe.push(b"/.git")).is_some()
            && kernel::status(AT_FDCWD, probe.as_c_str(), 0).is_some_and(|found| found.is_file())
    })
}

#[inline(never)]
unsafe fn ask_about(rules: Rules, change: Change, path: &mut Buffer, source: Option<Named>) -> u8 {
    let mut from = Buffer::new();
    let mut resolve_source = || {
        let source = source?;
        // SAFETY: the caller's.
        from.push(unsafe { source.text() }?)?;
        let name = Name::take_from(&mut from)?;
        resolve(source.dir, &mut from, &name)
    };
    if resolve_source().is_none() {
        from.truncate(0);
    }
    ask(
        rules,
        change,
        [path.as_c_str(), from.as_c_str()].into_iter(),
    )
}

impl Named {
    /// `None` for no path, with which a call works on a file that is already open.
    unsafe fn text<'a>(self) -> Option<&'a [u8]> {
        if self.path.is_null() {
            return None;
        }
        // SAFETY: the caller's.
        Some(unsafe { CStr::from_ptr(self.path) }.to_bytes()).filter(|text| !text.is_empty())
    }
}

/// The last part of a path. It is empty if the path ends in `.` or `..`.
struct Name {
    length: u8,
    bytes: [u8; 255],
}

impl Name {
    /// Leaves the folder in `path`, with its final slash.
    fn take_from(path: &mut Buffer) -> Option<Self> {
        let end = path.bytes().iter().rposition(|byte| *byte != b'/')? + 1;
        path.truncate(end);
        let start = start_of_name(path.bytes());
        let text = path.bytes().get(start..)?;
        let mut name = Self {
            length: 0,
            bytes: [0; 255],
        };
        if text == b"." || text == b".." {
            path.push(b"/")?;
            return Some(name);
        }
        name.bytes.get_mut(..text.len())?.copy_from_slice(text);
        name.length = text.len() as u8;
        path.truncate(start);
        Some(name)
    }

    fn bytes(&self) -> &[u8] {
        &self.bytes[..usize::from(self.length)]
    }
}

fn start_of_name(path: &[u8]) -> usize {
    path.iter()
        .rposition(|byte| *byte == b'/')
        .map_or(0, |slash| slash + 1)
}
