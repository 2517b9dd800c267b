//! The periodic review of all the memory that a project's agents use.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use walkdir::WalkDir;

use super::definition::{self, Agent, markdown_files};
use super::index::{self, INDEX};
pub use super::index::{LINE_LIMIT, SIZE_LIMIT};
use super::scope::folder_name;
use super::{MergePlan, Scope, Workspace, flaws, notes};
use crate::checkout::Checkout;
use crate::sys::path::slashed;
use crate::{files, secrets};

#[derive(Default, Serialize)]
pub struct Review {
    pub memories: Vec<Memory>,
    pub findings: Vec<Finding>,
}

/// One agent's folder in one scope. The sizes are those of its index.
#[derive(Serialize)]
pub struct Memory {
    pub agent: String,
    pub scope: Scope,
    pub folder: PathBuf,
    /// Whether a definition that this project sees uses it.
    pub is_used: bool,
    pub lines: usize,
    pub bytes: usize,
    pub topics: usize,
}

#[derive(Serialize)]
pub struct Finding {
    pub kind: FindingKind,
    pub file: PathBuf,
    pub line: Option<usize>,
    pub message: String,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    PastLimit,
    BrokenLink,
    UnlistedTopic,
    Secret,
    AbsolutePath,
    Orphaned,
    Stranded,
    Unreadable,
}

pub fn of(workspace: &Workspace) -> Result<Review> {
    let (agents, _) = definition::all(workspace);
    let mut review = Review::default();
    for project_dir in workspace.main_project_dirs() {
        review.check_scope(Scope::Project, &project_dir, workspace, &agents)?;
        review.check_scope(Scope::Local, &project_dir, workspace, &agents)?;
    }
    review.check_scope(Scope::User, workspace.project(), workspace, &agents)?;
    workspace
        .worktrees()?
        .iter()
        .for_each(|worktree| review.check_worktree(worktree));
    Ok(review)
}

impl Review {
    fn add(&mut self, kind: FindingKind, file: &Path, line: Option<usize>, message: &str) {
        let file = file.to_string_lossy().into_owned().into();
        let message = secrets::mask(message).into_owned();
        self.findings.push(Finding {
            kind,
            file,
            line,
            message,
        });
    }

    fn check_scope(
        &mut self,
        scope: Scope,
        project_dir: &Path,
        workspace: &Workspace,
        agents: &[Agent],
    ) -> Result<()> {
        let Some(top) = scope.folder(project_dir) else {
            return Ok(());
        };
        let entries = files::optional(fs::read_dir(&top))
            .with_context(|| format!("cannot read {}", top.display()))?;
        let mut folders = Vec::new();
        for entry in entries.into_iter().flatten() {
            folders.push(entry?.path());
        }
        folders.sort();
        for folder in folders.into_iter().filter(|folder| folder.is_dir()) {
            let name = folder
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            let agent = agents.iter().find(|agent| folder_name(&agent.name) == name);
            let is_used = agent.is_some_and(|agent| agent.memory == Some(scope));
            // The client makes an empty folder at an agent's first start, and a user's memory may
            // serve another project.
            if !is_used && scope != Scope::User && markdown_files(&folder).next().is_some() {
                let message = match agent {
                    Some(agent) => {
                        format!("the agent {} no longer has `memory: {}`", agent.name, scope)
                    }
                    None => format!("there is no agent called {name}"),
                };
                self.add(FindingKind::Orphaned, &folder, None, &message);
            }
            // An index that cannot be read is reported with the other files below.
            let text = files::read_text(&folder.join(INDEX)).unwrap_or_default();
            let topics = self.check_index(project_dir, &folder, &text);
            let agent = agent.map_or(name, |agent| agent.name.clone());
            self.memories.push(Memory {
                agent,
                scope,
                folder,
                is_used,
                lines: text.trim().lines().count(),
                bytes: text.len(),
                topics,
            });
        }
        for entry in WalkDir::new(&top).follow_links(true).sort_by_file_name() {
            match entry {
                Ok(entry) if entry.file_type().is_file() => {
                    self.check_flaws(entry.path(), scope, workspace)
                }
                Ok(_) => {}
                Err(_) if notes::is_absent(&top) => {}
                Err(error) => {
                    let file = error.path().unwrap_or(&top);
                    self.add(FindingKind::Unreadable, file, None, &error.to_string());
                }
            }
        }
        Ok(())
    }

    /// Returns the number of topic files.
    fn check_index(&mut self, project_dir: &Path, folder: &Path, text: &str) -> usize {
        let file = folder.join(INDEX);
        if let (_, Some(first_cut)) = index::loaded(text) {
            for (line, entry) in (1..).zip(text.lines()).skip(first_cut - 1) {
                let entry = entry.trim();
                if !entry.is_empty() {
                    let message = format!("past the load limit: {entry}");
                    self.add(FindingKind::PastLimit, &file, Some(line), &message);
                }
            }
        }
        for (line, target) in index::links(text) {
            // An HTTP route is not a file, and a link into the source may be relative to the
            // project.
            let is_elsewhere = target.starts_with('/')
                || target.contains('/') && project_dir.join(&target).exists();
            if !is_elsewhere && !folder.join(&target).exists() {
                let message = format!("links to {target}, which does not exist");
                self.add(FindingKind::BrokenLink, &file, Some(line), &message);
            }
        }
        let topics: Vec<_> = markdown_files(folder)
            .filter(|topic| *topic != file)
            .collect();
        for topic in &topics {
            let relative = topic.strip_prefix(folder).unwrap_or(topic);
            if !index::mentions(text, &slashed(relative).to_string_lossy()) {
                let message = format!("{INDEX} does not mention it, so its agent will not find it");
                self.add(FindingKind::UnlistedTopic, topic, None, &message);
            }
        }
        topics.len()
    }

    fn check_flaws(&mut self, file: &Path, scope: Scope, workspace: &Workspace) {
        let text = match files::read_text(file) {
            Ok(text) => text,
            Err(error) => return self.add(FindingKind::Unreadable, file, None, &error.to_string()),
        };
        for flaw in flaws::find(&text, scope, &workspace.roots()) {
            let kind = if matches!(flaw.kind, flaws::FlawKind::Secret(_)) {
                FindingKind::Secret
            } else {
                FindingKind::AbsolutePath
            };
            self.add(kind, file, Some(flaw.line), &format!("holds {}", flaw.kind));
        }
    }

    fn check_worktree(&mut self, worktree: &Checkout) {
        let plan = match MergePlan::plan(worktree) {
            Ok(Some(plan)) => plan,
            Ok(None) => return,
            Err(error) => {
                let message = format!("{error:#}");
                return self.add(FindingKind::Unreadable, &worktree.root, None, &message);
            }
        };
        for change in plan.changes.iter().filter(|change| change.alters_main()) {
            let file = worktree.root.join(&change.merged.path);
            let message =
                "has changed only in this worktree; `treefence memory collect` brings it home";
            self.add(FindingKind::Stranded, &file, None, message);
        }
        for left in plan.report.left_behind {
            let file = worktree.root.join(left.path);
            let message = format!("cannot go home: it {}", left.text);
            self.add(FindingKind::Stranded, &file, None, &message);
        }
    }
}
