//! What one call has seen of the disk, so that nothing is asked twice.
//!
//! A listing tells the kind of every entry, so a listed folder needs no `stat`. A folder in which
//! many names are looked up is listed for that reason.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::file_system::{FileKind, FileSystem, RealFileSystem};
use crate::checkout::paths;
use crate::path::partial::{base_name, dir_name, join};
use crate::path::{Platform, drive_letter, pattern};

const LOOKUPS_BEFORE_LISTING: usize = 32;

/// Names and their kinds, sorted by name.
pub type Entries = Rc<[(Rc<str>, FileKind)]>;

#[derive(Debug)]
pub struct Disk {
    pub platform: Platform,
    /// See [`Self::one_spelling`]. By the path in lower case.
    spellings: RefCell<BTreeMap<String, String>>,
    file_system: Box<dyn FileSystem>,
    folders: RefCell<BTreeMap<String, Folder>>,
}

#[derive(Debug, Default)]
struct Folder {
    looked_up: BTreeMap<String, Option<FileKind>>,
    /// Holds `None` for a folder that cannot be listed. Its entries may still be reachable.
    listing: OnceCell<Option<Listing>>,
    /// By wildcard pattern.
    matches: BTreeMap<String, Entries>,
}

#[derive(Debug, Default)]
struct Listing {
    entries: Entries,
    lowercase_names: OnceCell<BTreeSet<String>>,
}

impl Default for Disk {
    fn default() -> Self {
        Self::on(Platform::host(), RealFileSystem)
    }
}

impl Disk {
    pub fn new(file_system: impl FileSystem + 'static) -> Self {
        Self::on(Platform::Unix, file_system)
    }

    pub fn on(platform: Platform, file_system: impl FileSystem + 'static) -> Self {
        Self {
            platform,
            spellings: RefCell::default(),
            file_system: Box::new(file_system),
            folders: RefCell::default(),
        }
    }

    /// Where `path` leads. A path with a loop of links stays as it is.
    pub fn resolve(&self, path: &Path) -> PathBuf {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_path_buf());
        let mut link_at = |step: &Path| self.file_system.link_target(step);
        paths::walk(Path::new("/"), &path, true, &mut link_at).unwrap_or(path)
    }

    /// The spelling that stands for all others of a Windows `path`, whose folder is resolved: the
    /// one on disk or, for a new name, the first that was asked about.
    pub(super) fn one_spelling(&self, path: &str) -> String {
        let mut spellings = self.spellings.borrow_mut();
        let spelling = spellings.entry(path.to_lowercase()).or_insert_with(|| {
            // Asking about a link would follow it.
            if drive_letter(path).is_none() || self.kind(path) == Some(FileKind::Link) {
                return path.to_owned();
            }
            match self.file_system.stored_spelling(path) {
                // A mapped drive keeps its letter, so that it can still be looked at.
                Some(stored) if self.platform.is_remote(&stored) => match dir_name(path) {
                    "/" => path.to_owned(),
                    folder => join(folder, base_name(&stored)),
                },
                Some(stored) if stored.len() > "/c/".len() => stored,
                _ => path.to_owned(),
            }
        });
        spelling.clone()
    }

    pub fn link_target(&self, path: &str) -> Option<String> {
        if self.kind(path) != Some(FileKind::Link) {
            return None;
        }
        let target = self.file_system.link_target(Path::new(path))?;
        Some(target.to_string_lossy().into_owned())
    }

    pub fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        if self.platform.is_remote(path) {
            return Err(io::ErrorKind::NotFound.into());
        }
        self.file_system.read(path)
    }

    /// What is at the absolute `path`, without following a link at its end. `None` if nothing is.
    pub fn kind(&self, path: &str) -> Option<FileKind> {
        // The verdict asks with native paths.
        let path = &*self.platform.bash_flavour().read(path, "");
        if self.platform.is_remote(path) {
            return Some(FileKind::Unknown);
        }
        if self.platform.is_windows() {
            // The top of Git Bash's tree is no folder that could be listed.
            drive_letter(path)?;
            if path.len() == "/c".len() {
                return self.file_system.kind(path);
            }
        }
        let Some((parent, name)) = path.rsplit_once('/') else {
            return self.file_system.kind(path);
        };
        if matches!(name, "" | "." | "..") {
            return self.file_system.kind(path);
        }
        let parent = if parent.is_empty() { "/" } else { parent };
        self.with_folder(parent, |folder| {
            if let Some(kind) = folder.looked_up.get(name) {
                return *kind;
            }
            if folder.looked_up.len() >= LOOKUPS_BEFORE_LISTING {
                folder.list(&*self.file_system, parent);
            }
            if let Some(Some(listing)) = folder.listing.get() {
                if let Some(kind) = listing.kind(name) {
                    return Some(kind);
                }
                if !listing.may_hold_in_other_spelling(name) {
                    return None;
                }
            }
            let kind = self.file_system.kind(path);
            folder.looked_up.insert(name.to_owned(), kind);
            kind
        })
    }

    /// The entries of the folder at `path` that match the wildcard pattern `sought`.
    pub fn matching(&self, path: &str, sought: &str) -> Entries {
        let path = &*self.platform.bash_flavour().read(path, "");
        if self.platform.is_remote(path) {
            return Entries::default();
        }
        self.with_folder(path, |folder| {
            if let Some(found) = folder.matches.get(sought) {
                return Rc::clone(found);
            }
            let Some(listing) = folder.list(&*self.file_system, path) else {
                return Entries::default();
            };
            let found = listing.matching(sought);
            folder.matches.insert(sought.to_owned(), Rc::clone(&found));
            found
        })
    }

    fn with_folder<T>(&self, path: &str, ask: impl FnOnce(&mut Folder) -> T) -> T {
        let mut folders = self.folders.borrow_mut();
        match folders.get_mut(path) {
            Some(folder) => ask(folder),
            None => ask(folders.entry(path.to_owned()).or_default()),
        }
    }
}

impl Folder {
    fn list(&self, file_system: &dyn FileSystem, path: &str) -> Option<&Listing> {
        let read = || match file_system.list(path) {
            Ok(entries) => Some(Listing::new(entries)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Some(Listing::default()),
            Err(_) => None,
        };
        self.listing.get_or_init(read).as_ref()
    }
}

impl Listing {
    fn new(mut entries: Vec<(Rc<str>, FileKind)>) -> Self {
        entries.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Self {
            entries: entries.into(),
            ..Self::default()
        }
    }

    fn kind(&self, name: &str) -> Option<FileKind> {
        let at = self.entries.binary_search_by(|entry| (*entry.0).cmp(name));
        Some(self.entries[at.ok()?].1)
    }

    /// Some file systems ignore case or Unicode form.
    fn may_hold_in_other_spelling(&self, name: &str) -> bool {
        let names = self.lowercase_names.get_or_init(|| {
            let names = self.entries.iter().map(|(name, _)| name.to_lowercase());
            names.collect()
        });
        if name.is_ascii() {
            names.contains(&name.to_ascii_lowercase())
        } else {
            !names.is_empty()
        }
    }

    fn matching(&self, sought: &str) -> Entries {
        if sought == "*" {
            return Rc::clone(&self.entries);
        }
        let (start, end) = pattern::fixed_ends(sought);
        let first = self.entries.partition_point(|(name, _)| **name < *start);
        self.entries[first..]
            .iter()
            .take_while(|(name, _)| name.starts_with(start))
            .filter(|(name, _)| name.ends_with(end) && pattern::matches(sought, name))
            .cloned()
            .collect()
    }
}
