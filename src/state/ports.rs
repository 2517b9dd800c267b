//! The ports of each worktree.
//!
//! One table serves all of the user's repositories. Each line is a first port, a space and a
//! worktree's path. A line lasts as long as its folder. The agent's shell reads the table too
//! (`ports.sh`), and takes the last line that fits, so the lines are sorted by path.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::ErrorKind;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::file_lock::FileLock;
use crate::{dirs, files, text};

/// How many ports a worktree has.
pub const COUNT: u16 = 10;
/// The ports lie above the usual defaults of servers, and below those that systems hand out.
const LOWEST: u16 = 20_000;
const BLOCKS: u16 = 1200;

type Table = BTreeMap<PathBuf, u16>;

/// The first port of the worktree at `root`, which is chosen on the first call.
pub fn first_of(root: &Path) -> Option<u16> {
    find_or_reserve(root)
        .inspect_err(|error| tracing::warn!("no ports: {error:#}"))
        .ok()
}

/// Shell code that exports `TREEFENCE_PORT` for the worktree in which the shell starts.
pub fn shell_code() -> String {
    include_str!("ports.sh").replace("@TABLE@", &text::quoted(&file().unwrap_or_default()))
}

fn file() -> Option<PathBuf> {
    Some(dirs::state()?.join("ports/table"))
}

fn find_or_reserve(root: &Path) -> Result<u16> {
    let file = file().context("there is no home folder")?;
    if let Some(first) = read(&file)?.get(root) {
        return Ok(*first);
    }
    ensure!(
        root.to_str().is_some_and(|path| !path.contains('\n')),
        "the worktree's path is not one line of text"
    );
    let folder = file.parent().unwrap_or(&file);
    files::create_private_dir(folder)?;
    let _lock = FileLock::acquire(folder, b"lock")?;
    let mut table = read(&file)?;
    if let Some(first) = table.get(root) {
        return Ok(*first);
    }
    table.retain(|other, _| other.try_exists().unwrap_or(true));
    let first = choose(root, &table).context("all ports are taken")?;
    table.insert(root.into(), first);
    let lines = table
        .iter()
        .map(|(root, first)| format!("{first} {}\n", root.display()));
    files::replace(&file, lines.collect::<String>().as_bytes())?;
    Ok(first)
}

fn read(file: &Path) -> Result<Table> {
    let text = files::optional(files::read_text(file))?.unwrap_or_default();
    let entries = text.split('\n').filter_map(|line| {
        let (first, root) = line.split_once(' ')?;
        Some((root.into(), first.parse().ok()?))
    });
    Ok(entries.collect())
}

/// The search starts from a hash of the path. So a port that has just been given up is rarely the
/// next one given out, and the users of one machine rarely meet.
fn choose(root: &Path, table: &Table) -> Option<u16> {
    let mut hasher = DefaultHasher::new();
    root.hash(&mut hasher);
    let start = (hasher.finish() % u64::from(BLOCKS)) as u16;
    let taken: BTreeSet<_> = table.values().collect();
    (0..BLOCKS)
        .map(|step| LOWEST + (start + step) % BLOCKS * COUNT)
        .find(|first| !taken.contains(first) && !(*first..first + COUNT).any(is_in_use))
}

fn is_in_use(port: u16) -> bool {
    TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .is_err_and(|error| error.kind() == ErrorKind::AddrInUse)
}
