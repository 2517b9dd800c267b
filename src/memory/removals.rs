//! Copies of the main checkout's notes from before a merge took something out, and their return.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::merge::Deletions;
use super::notes::{self, Note};
use super::replay::Replay;
use super::report::{Remark, Report};
use super::store::{self, Store};
use super::{Workspace, main_writes};
use crate::checkout::records;
use crate::files;

const FOLDER: &str = "removed";

#[derive(Serialize, Deserialize)]
pub struct Removal {
    pub id: String,
    pub path: String,
    pub time: Timestamp,
    before: Note,
    /// `None` if the note was deleted.
    after: Option<Note>,
}

impl Removal {
    /// `None` if `after` has all that `before` had.
    pub(super) fn between(path: &str, before: Option<&Note>, after: Option<&Note>) -> Option<Self> {
        let before = before?;
        // By content, so that a merge that is repeated after a kill keeps no second copy.
        let key = [
            path.as_bytes(),
            before.bytes(),
            after.map_or(b"", Note::bytes),
        ]
        .join(&0);
        let removal = Self {
            id: files::name_for(key),
            path: path.to_owned(),
            time: Timestamp::now(),
            before: before.clone(),
            after: after.cloned(),
        };
        if after.is_some() && removal.lines() == 0 {
            return None;
        }
        Some(removal)
    }

    /// How many lines were taken out. A changed line counts, and a moved one does not.
    pub fn lines(&self) -> usize {
        let mut balance = HashMap::<_, isize>::new();
        for line in self.before.lines() {
            *balance.entry(line).or_default() += 1;
        }
        for line in self.after.iter().flat_map(Note::lines) {
            *balance.entry(line).or_default() -= 1;
        }
        balance.values().map(|count| *count.max(&0) as usize).sum()
    }

    pub(super) fn keep(&self, store: &Store) -> Result<()> {
        let file = file(&store.folder, &self.id);
        records::write(&file, self)?;
        files::seal(&file).with_context(|| format!("cannot sync {}", file.display()))
    }

    fn undo(&self, store: &Store, main: &Path, report: &mut Report) -> Result<()> {
        let path = &self.path;
        ensure!(notes::is_note_path(path), "{path} is not a note");
        ensure!(
            self.id.chars().all(|c| c.is_ascii_hexdigit()),
            "{} is not an id",
            self.id
        );
        let present =
            Note::read(&main.join(path)).with_context(|| format!("cannot read {path}"))?;
        let mut merged = Replay::new(path, present.clone());
        let base = present.as_ref().and(self.after.as_ref());
        merged.apply(base, Some(&self.before), Deletions::Ignore);
        main_writes::write(store, main, &merged, merged.note != present, report)?;
        Ok(fs::remove_file(file(&store.folder, &self.id))?)
    }

    pub(super) fn remark(&self) -> Remark {
        let loss = match (&self.after, self.lines()) {
            (None, _) => "was deleted".to_owned(),
            (_, 1) => "lost 1 line".to_owned(),
            (_, lines) => format!("lost {lines} lines"),
        };
        let command = format!("treefence memory restore {}", self.id);
        let text = format!("{loss} by the agent's edit; `{command}` brings that back");
        Remark::new(&self.path, text)
    }
}

/// Oldest first, with an error for each record that is damaged.
pub fn all(workspace: &Workspace) -> Result<(Vec<Removal>, Vec<anyhow::Error>)> {
    let folder = locate(workspace)?.1.join(FOLDER);
    let (mut removals, mut errors) = (Vec::<Removal>::new(), Vec::new());
    for entry in files::optional(fs::read_dir(folder))?.into_iter().flatten() {
        let file = entry?.path();
        if file.extension() != Some("json".as_ref()) {
            continue;
        }
        match records::read(&file) {
            Ok(removal) => removals.extend(removal),
            Err(error) => errors.push(error),
        }
    }
    removals.sort_by_key(|removal| removal.time);
    Ok((removals, errors))
}

/// Puts the removed lines back. Whatever the notes have gained since stays. Nothing is done unless
/// each of `ids` is the start of just one id.
pub fn restore(workspace: &Workspace, ids: &[String]) -> Result<Report> {
    let (main, folder) = locate(workspace)?;
    let store = Store::lock(folder)?;
    let (mut removals, _) = all(workspace)?;
    for id in ids {
        let count = removals.iter().filter(|it| it.id.starts_with(id)).count();
        ensure!(
            count > 0 && !id.is_empty(),
            "there is no removal {id}; `treefence memory restore` lists them"
        );
        ensure!(
            count == 1,
            "{count} removals start with {id}; give more of the id"
        );
    }
    removals.retain(|removal| ids.iter().any(|id| removal.id.starts_with(id)));
    let mut report = Report::default();
    for removal in removals.iter().rev() {
        removal.undo(&store, main, &mut report)?;
    }
    Ok(report)
}

/// The main checkout and its store. Outside git, the project is the nearest folder that has a
/// store.
fn locate<'a>(workspace: &'a Workspace) -> Result<(&'a Path, PathBuf)> {
    let project = workspace.project();
    if workspace.checkout.is_none() {
        for main in project.ancestors() {
            let folder = store::folder(None, main)?;
            if folder.try_exists()? {
                return Ok((main, folder));
            }
        }
    }
    Ok((project, store::folder(workspace.checkout, project)?))
}

fn file(store: &Path, id: &str) -> PathBuf {
    store.join(FOLDER).join(format!("{id}.json"))
}
