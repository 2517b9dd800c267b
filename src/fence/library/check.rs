//! Deciding on one change to one path.
//!
//! Most changes are in a folder that is already known to be free, and cost one `statx` and a
//! look at the clock. What is known lasts for a second at most, since a folder can become a
//! worktree or be moved into one.

use core::ffi::{CStr, c_char, c_int};
use core::sync::atomic::{AtomicU64, Ordering};

use crate::ask::{answer_in, ask, pass_unchecked};
use crate::buffer::Buffer;
use crate::kernel::{self, AT_FDCWD, AT_SYMLINK_NOFOLLOW, Status, Unknown};
use crate::rules::Rules;
use crate::wire::{self, Answer, Change};

/// The kernel's own bound on a chain of links.
const MOST_LINKS: usize = 40;

/// The identities of folders in which every path may be changed.
static FREE_FOLDERS: Recent<128> = Recent::new();

/// Hashes of the paths of folders that the binary has declared free, with all below them.
static FREE_TREES: Recent<16> = Recent::new();

/// The hashes that were added in the current second. A newer one may take an older one's slot.
struct Recent<const N: usize>([AtomicU64; N]);

impl<const N: usize> Recent<N> {
    const fn new() -> Self {
        Self([const { AtomicU64::new(0) }; N])
    }

    fn add(&self, hash: u64, second: u64) {
        self.slot(hash).store(hash ^ second, Ordering::Relaxed);
    }

    fn has(&self, hash: u64, second: u64) -> bool {
        self.slot(hash).load(Ordering::Relaxed) == hash ^ second
    }

    fn slot(&self, hash: u64) -> &AtomicU64 {
        &self.0[(hash >> 32) as usize % N]
    }
}

/// How far a change reaches.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    OnePath,
    /// The file that is written has other names, which may be anywhere.
    HardLinks,
    /// A folder moves, with all that is below it.
    Tree,
}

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
    unsafe { decide(change, named, None) }.unwrap_or_else(|Unknown| pass_unchecked())
}

/// # Safety
/// Each path must be null or a C string.
pub unsafe fn check_rename(from: Named, to: Named) -> Answer {
    // SAFETY: the caller's.
    match unsafe { check(Change::MoveAway, from) } {
        Answer::Refuse => Answer::Refuse,
        Answer::Pretend => Answer::Pretend,
        // SAFETY: the caller's.
        _ => unsafe { decide(Change::Replace, to, Some(from)) }
            .unwrap_or_else(|Unknown| pass_unchecked()),
    }
}

/// # Safety
/// Each path must be null or a C string.
pub unsafe fn check_exchange(one: Named, other: Named) -> Answer {
    // SAFETY: the caller's.
    unsafe {
        match check_rename(one, other) {
            Answer::Pass => check_rename(other, one),
            objection => objection,
        }
    }
}

/// A path that leads nowhere passes, since the program's own call will fail.
#[inline(never)]
unsafe fn decide(change: Change, named: Named, source: Option<Named>) -> Result<Answer, Unknown> {
    // SAFETY: the caller's.
    let (Some(rules), Some(text)) = (Rules::get(), unsafe { named.text() }) else {
        return Ok(Answer::Pass);
    };
    let mut path = Buffer::new();
    if path.push(text).is_none() {
        return Ok(Answer::Pass);
    }
    let mut present = None;
    if named.follows_link || change == Change::MoveAway {
        present = look(named, &mut path)?;
    }
    let reach = match (&present, change) {
        // A terminal, a pipe or `/dev/null`.
        (Some(file), Change::Write) if !file.is_file() => return Ok(Answer::Pass),
        (Some(file), Change::Write) if file.links > 1 => Reach::HardLinks,
        (Some(file), Change::MoveAway) if file.is_dir() => Reach::Tree,
        _ => Reach::OnePath,
    };
    let Some(name) = Name::take_from(&mut path) else {
        return Ok(Answer::Pass);
    };
    let Some(folder) = kernel::status(named.dir, path.as_c_str(), 0)? else {
        return Ok(Answer::Pass);
    };
    let (folder, second) = (folder.identity(), kernel::second());
    let is_plain = reach == Reach::OnePath && !rules.has_fragment_of(name.bytes());
    if is_plain && FREE_FOLDERS.has(folder, second) {
        return Ok(Answer::Pass);
    }

    let folder_length = resolve(named.dir, &mut path, &name).ok_or(Unknown)?;
    if needs_asking(rules, reach, path.bytes(), second) {
        // SAFETY: the caller's.
        let code = unsafe { ask_about(rules, change, &mut path, source) };
        if let Some(depth) = code.checked_sub(wire::FREE_TREE) {
            remember_tree(rules, path.bytes(), depth.into());
        }
        return Ok(answer_in(code));
    }
    path.truncate(folder_length);
    if !rules.has_rule_directly_in(path.bytes()) {
        FREE_FOLDERS.add(folder, second);
    }
    Ok(Answer::Pass)
}

/// The folders above `path`, from the top down and without `/`.
fn folders_above(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    let ends = (1..path.len()).filter(|at| path[*at] == b'/');
    ends.filter_map(|end| path.get(..end))
}

fn hash_of(folder: &[u8]) -> u64 {
    let step = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x0100_0000_01b3);
    folder.iter().fold(0xcbf2_9ce4_8422_2325, step)
}

fn remember_tree(rules: Rules, path: &[u8], depth: usize) -> Option<()> {
    let folder = folders_above(path).nth(depth.checked_sub(1)?)?;
    if !rules.has_rule_at_or_below(folder) {
        FREE_TREES.add(hash_of(folder), kernel::second());
    }
    Some(())
}

fn is_in_free_tree(path: &[u8], second: u64) -> bool {
    folders_above(path).any(|folder| FREE_TREES.has(hash_of(folder), second))
}

/// What is at `path`. If the call follows a final link, `path` becomes where that leads.
fn look(named: Named, path: &mut Buffer) -> Result<Option<Status>, Unknown> {
    for _ in 0..MOST_LINKS {
        let status = kernel::status(named.dir, path.as_c_str(), AT_SYMLINK_NOFOLLOW)?;
        if !named.follows_link || !status.as_ref().is_some_and(Status::is_link) {
            return Ok(status);
        }
        follow(named.dir, path).ok_or(Unknown)?;
    }
    Ok(None)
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

fn needs_asking(rules: Rules, reach: Reach, path: &[u8], second: u64) -> bool {
    if rules.has_fragment_of(path) || reach == Reach::HardLinks {
        return true;
    }
    let rule = rules.frees(path);
    if rule == Some(true) || is_in_free_tree(path, second) {
        return reach == Reach::Tree && (rules.has_fragments() || rules.has_rule_at_or_below(path));
    }
    rule.is_some() || reach == Reach::Tree || is_in_linked_checkout(path)
}

/// A worktree can be anywhere and can be added at any time, so it is known by its `.git` file.
#[inline(never)]
fn is_in_linked_checkout(path: &[u8]) -> bool {
    let mut probe = Buffer::new();
    folders_above(path).any(|folder| {
        probe.truncate(0);
        if probe.push(folder).and(probe.push(b"/.git")).is_none() {
            return false;
        }
        let found = kernel::status(AT_FDCWD, probe.as_c_str(), 0);
        matches!(found, Ok(Some(entry)) if entry.is_file())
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
