//! The file system as the command would find it: the disk, and on top of it what the command has
//! done so far.
//!
//! All paths here are absolute, and resolved except for their last name.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::disk::{Disk, Entries};
use super::file_system::FileKind;
use super::git::GitFacts;
use super::stand_ins::StandIns;
use crate::checkout::paths::{self, LinkLoop};
use crate::limits;
use crate::path::partial::{self, UNKNOWN_TEXT, bounded, dir_name, is_known, join};
use crate::path::{Flavour, pattern};

/// What the command has done to a path.
#[derive(Clone, Debug)]
pub enum Planned {
    Removed,
    /// With its text, which may be partly unknown.
    File(Rc<str>),
    Dir,
    Link(String),
    HardLink(String),
    /// The same as this path on disk.
    CopyOf(String),
    /// The same, and each file in it is a hard link to the original.
    LinkedCopyOf(String),
}

pub struct View {
    planned: BTreeMap<String, Planned>,
    /// Links that the command has removed or replaced, with their targets.
    lost_links: Vec<(String, String)>,
    pub disk: Disk,
    /// How the running language spells paths.
    pub flavour: Flavour,
    pub git: GitFacts,
    pub stand_ins: StandIns,
    /// A program has run that may have made files which the view knows nothing of.
    pub may_lack_files: bool,
}

enum Source<'a> {
    Planned(&'a Planned),
    Disk(Cow<'a, str>),
}

impl View {
    pub fn new(disk: Disk) -> Self {
        Self {
            planned: BTreeMap::new(),
            lost_links: Vec::new(),
            flavour: disk.platform.bash_flavour(),
            disk,
            git: GitFacts::default(),
            stand_ins: StandIns::default(),
            may_lack_files: false,
        }
    }

    /// Where `path` leads from the resolved folder `cwd`. What follows its first unknown name stays
    /// as it is.
    pub fn resolve(&self, cwd: &str, path: &str, follow: bool) -> Result<String, LinkLoop> {
        let path = self.read_path(cwd, path);
        let path = &*bounded(&path);
        if !is_known(cwd) && !path.starts_with('/') {
            return Ok(join(cwd, path));
        }
        // The working directory is resolved already, and most absolute paths start with it.
        let path = match path
            .strip_prefix(cwd)
            .and_then(|rest| rest.strip_prefix('/'))
        {
            Some(inside) if is_known(cwd) && !inside.starts_with('/') => inside,
            _ => path,
        };
        let (known, unknown) = partial::split_at_unknown_name(path);
        let follow = follow || known.ends_with('/') || known.ends_with("/.");
        let mut link_at = |step: &Path| match step.to_str()? {
            // These would lead to the hook's own descriptors and directory.
            "/proc/self/cwd" => Some(cwd.into()),
            "/proc/self/root" => Some("/".into()),
            step if ["/proc/self", "/dev/fd", "/dev/std", "/dev/null"]
                .iter()
                .any(|own| step.starts_with(own)) =>
            {
                None
            }
            step => self.link_target(step).map(PathBuf::from),
        };
        let walked;
        let resolved = if self.disk.platform.is_windows() {
            self.walk_windows(&join(cwd, known), follow)?.into()
        } else {
            walked = paths::walk(Path::new(cwd), Path::new(known), follow, &mut link_at)?;
            walked.to_string_lossy()
        };
        Ok(match self.planned.get(&*resolved) {
            _ if !unknown.is_empty() => join(&resolved, unknown),
            Some(Planned::HardLink(other)) if follow => other.clone(),
            None if follow => self
                .linked_original(&resolved)
                .unwrap_or_else(|| resolved.into_owned()),
            _ => resolved.into_owned(),
        })
    }

    /// The file that `path` is a hard link to, if it lies in a linked copy of a folder.
    fn linked_original(&self, path: &str) -> Option<String> {
        let mut above = path;
        while !self.planned.is_empty() {
            above = above.rsplit_once('/')?.0;
            match self.planned.get(above) {
                Some(Planned::LinkedCopyOf(source)) => {
                    let original = [source, &path[above.len()..]].concat();
                    let is_file = self.disk.kind(&original) == Some(FileKind::File);
                    return is_file.then_some(original);
                }
                Some(_) => break,
                None => {}
            }
        }
        None
    }

    pub fn link_target(&self, path: &str) -> Option<String> {
        match self.source(path) {
            Source::Planned(Planned::Link(target)) => Some(target.clone()),
            Source::Planned(_) => None,
            Source::Disk(path) => self.disk.link_target(&path),
        }
    }

    pub fn kind(&self, path: &str) -> FileKind {
        let missing = if self.may_lack_files || !is_known(path) {
            FileKind::Unknown
        } else {
            FileKind::Missing
        };
        match self.source(path) {
            Source::Planned(planned) => planned_kind(planned).unwrap_or(missing),
            Source::Disk(path) => self.disk.kind(&path).unwrap_or(missing),
        }
    }

    /// The folder's entries that match the wildcard pattern `sought`.
    pub fn matching(&self, folder: &str, sought: &str) -> Entries {
        let on_disk = match self.source(folder) {
            Source::Disk(folder) => self.disk.matching(&folder, sought),
            Source::Planned(_) => Entries::default(),
        };
        let mut changed = self
            .below(folder)
            .map(|(name, _)| name)
            .filter(|name| !name.contains('/') && pattern::matches(sought, name))
            .peekable();
        if changed.peek().is_none() {
            return on_disk;
        }
        let mut entries = Vec::new();
        let mut rest = &on_disk[..];
        for name in changed {
            let (before, after) = rest.split_at(rest.partition_point(|entry| *entry.0 < *name));
            entries.extend_from_slice(before);
            rest = match after {
                [replaced, after @ ..] if *replaced.0 == *name => after,
                _ => after,
            };
            let path = join(folder, name);
            if !matches!(self.planned.get(&path), Some(Planned::Removed)) {
                entries.push((name.into(), self.kind(&path)));
            }
        }
        entries.extend_from_slice(rest);
        entries.into()
    }

    /// The text of a file of a script's size.
    pub fn contents(&self, path: &str) -> io::Result<Rc<str>> {
        match self.source(path) {
            Source::Planned(Planned::File(text)) => Ok(Rc::clone(text)),
            Source::Planned(_) => Err(io::ErrorKind::NotFound.into()),
            Source::Disk(path) if !is_known(&path) => Err(io::ErrorKind::NotFound.into()),
            Source::Disk(path) => {
                let bytes = self.disk.read(&path)?;
                if bytes.contains(&0) {
                    Err(io::ErrorKind::InvalidData.into())
                } else {
                    Ok(String::from_utf8_lossy(&bytes).into())
                }
            }
        }
    }

    /// Whether the file's text comes from the command, not from the disk.
    pub fn is_written_by_command(&self, path: &str) -> bool {
        matches!(self.planned.get(path), Some(Planned::File(_)))
    }

    pub fn plan(&mut self, path: &str, planned: Planned) {
        if let Some(target) = self.link_target(path) {
            self.lost_links.push((path.to_owned(), target));
        }
        let inside: Vec<String> = self.below(path).map(|(name, _)| join(path, name)).collect();
        for path in &inside {
            self.planned.remove(path);
        }
        self.planned.insert(path.to_owned(), planned);
    }

    /// Notes the text that a write leaves in the file.
    pub fn store(&mut self, path: &str, text: Rc<str>, append: bool) {
        if !append {
            return self.plan(path, Planned::File(text));
        }
        let old = match self.planned.get(path) {
            Some(Planned::File(old)) if old.len() < limits::SCRIPT_BYTES as usize => old,
            _ => UNKNOWN_TEXT,
        };
        self.plan(path, Planned::File([old, "\n", &text].concat().into()));
    }

    /// Makes the folder and the missing ones above it.
    pub fn plan_dir(&mut self, path: &str) {
        let mut folder = path;
        while folder.len() > 1
            && is_known(folder)
            && matches!(self.kind(folder), FileKind::Missing | FileKind::Unknown)
        {
            self.planned.insert(folder.to_owned(), Planned::Dir);
            folder = dir_name(folder);
        }
    }

    /// Makes `path` what `source` is now, whatever becomes of `source` later.
    pub fn plan_copy(&mut self, path: &str, source: &str) {
        let top = match self.source(source) {
            Source::Planned(planned) => planned.clone(),
            Source::Disk(source) => Planned::CopyOf(source.into_owned()),
        };
        let inside: Vec<_> = self
            .below(source)
            .map(|(name, planned)| (join(path, name), planned.clone()))
            .collect();
        self.plan(path, top);
        self.planned.extend(inside);
    }

    /// Marks the start of a branch that may not run.
    pub fn checkpoint(&self) -> usize {
        self.lost_links.len()
    }

    /// Brings back the links that such a branch removed: a write may still go through them.
    pub fn restore_links(&mut self, checkpoint: usize) {
        for (path, target) in self
            .lost_links
            .split_off(checkpoint.min(self.lost_links.len()))
        {
            if !matches!(self.planned.get(&path), Some(Planned::Link(_))) {
                self.planned.insert(path, Planned::Link(target));
            }
        }
    }

    /// What is planned inside `folder`, by relative path.
    fn below(&self, folder: &str) -> impl Iterator<Item = (&str, &Planned)> {
        let prefix = join(folder, "");
        let from_prefix = self
            .planned
            .range::<str, _>((Bound::Excluded(prefix.as_str()), Bound::Unbounded));
        from_prefix.map_while(move |(path, planned)| Some((path.strip_prefix(&prefix)?, planned)))
    }

    fn source<'a>(&'a self, path: &'a str) -> Source<'a> {
        let mut above = path;
        while !self.planned.is_empty() {
            match self.planned.get(above) {
                Some(Planned::CopyOf(source) | Planned::LinkedCopyOf(source)) => {
                    return Source::Disk([source, &path[above.len()..]].concat().into());
                }
                Some(planned) if above == path => return Source::Planned(planned),
                Some(_) => return Source::Planned(&Planned::Removed),
                None => {}
            }
            let Some((parent, _)) = above.rsplit_once('/') else {
                break;
            };
            above = parent;
        }
        Source::Disk(path.into())
    }
}

fn planned_kind(planned: &Planned) -> Option<FileKind> {
    match planned {
        Planned::Removed | Planned::CopyOf(_) | Planned::LinkedCopyOf(_) => None,
        Planned::File(_) | Planned::HardLink(_) => Some(FileKind::File),
        Planned::Dir => Some(FileKind::Dir),
        Planned::Link(_) => Some(FileKind::Link),
    }
}
