//! The instructions that every custom agent inherits: the CLAUDE.md files, their imports, and the
//! rules.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use gix_glob::wildmatch;
use pulldown_cmark::{Event, Parser, Tag, TagEnd, TextMergeStream};
use serde::Serialize;

use super::definition::markdown_files;
use super::{Workspace, front_matter};
use crate::checkout::paths;
use crate::path::expand_home;
use crate::settings::claude::{self, ClaudeSettings};
use crate::sys::path::slashed;
use crate::{dirs, files};

/// How many hops of `@path` the client follows.
const IMPORT_DEPTH: usize = 4;

/// A rule of thumb for English and code.
const BYTES_PER_TOKEN: usize = 4;

/// One file that an agent reads before its task.
#[derive(Clone, Serialize)]
pub struct Load {
    pub kind: LoadKind,
    pub file: PathBuf,
    pub bytes: usize,
    pub tokens: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum LoadKind {
    Prompt,
    /// The organisation's CLAUDE.md.
    Policy,
    Instructions,
    Import,
    Rule,
    Skill,
    Memory,
}

impl Load {
    pub(super) fn new(kind: LoadKind, file: &Path, bytes: usize) -> Self {
        Self {
            kind,
            file: file.to_path_buf(),
            bytes,
            tokens: bytes.div_ceil(BYTES_PER_TOKEN),
        }
    }
}

/// The inherited files, in the order in which the client loads them.
pub(super) fn inherited(workspace: &Workspace, settings: &ClaudeSettings) -> Vec<Load> {
    let mut loader = Loader {
        excludes: settings.list("/claudeMdExcludes"),
        seen: HashSet::new(),
        loads: Vec::new(),
    };
    if let Some(managed) = claude::Scope::Managed.file(None) {
        loader.add(LoadKind::Policy, &managed.with_file_name("CLAUDE.md"), 0);
    }
    if let Some(config) = dirs::claude_config() {
        loader.add(LoadKind::Instructions, &config.join("CLAUDE.md"), 0);
        loader.add_rules(&config);
    }
    let mut folders: Vec<_> = workspace.cwd.ancestors().collect();
    folders.reverse();
    // A worktree inside the main checkout has its own copy of what is committed there.
    let is_doubled = |folder: &Path| {
        workspace.checkout.is_some_and(|checkout| {
            checkout.is_worktree() && checkout.main.as_deref() == Some(folder)
        })
    };
    let before = loader.loads.len();
    for folder in &folders {
        if !is_doubled(folder) {
            loader.add(LoadKind::Instructions, &folder.join("CLAUDE.md"), 0);
            loader.add(LoadKind::Instructions, &folder.join(".claude/CLAUDE.md"), 0);
            loader.add_rules(&folder.join(".claude"));
        }
        loader.add(LoadKind::Instructions, &folder.join("CLAUDE.local.md"), 0);
    }
    if loader.loads[before..]
        .iter()
        .all(|load| load.kind != LoadKind::Instructions)
    {
        for folder in folders.into_iter().filter(|folder| !is_doubled(folder)) {
            loader.add(LoadKind::Instructions, &folder.join("AGENTS.md"), 0);
        }
    }
    loader.loads
}

struct Loader {
    excludes: Vec<String>,
    seen: HashSet<PathBuf>,
    loads: Vec<Load>,
}

impl Loader {
    fn add_rules(&mut self, claude_folder: &Path) {
        markdown_files(&claude_folder.join("rules"))
            .for_each(|rule| self.add(LoadKind::Rule, &rule, 0));
    }

    fn add(&mut self, kind: LoadKind, file: &Path, depth: usize) {
        let matches = |pattern: &String| {
            wildmatch(
                pattern.as_str().into(),
                slashed(file).as_os_str().as_encoded_bytes().into(),
                wildmatch::Mode::NO_MATCH_SLASH_LITERAL,
            )
        };
        if kind != LoadKind::Policy && self.excludes.iter().any(matches) {
            return;
        }
        let Ok(text) = files::read_text(file) else {
            return;
        };
        let (fields, body) = front_matter::split(&text).ok().flatten().unzip();
        // A rule with `paths` loads only once a matching file is read.
        let is_on_demand = kind == LoadKind::Rule
            && fields.is_some_and(|fields| !front_matter::items(&fields["paths"]).is_empty());
        if is_on_demand || !self.seen.insert(paths::resolve(file)) {
            return;
        }
        let body = body.unwrap_or(&text);
        self.loads
            .push(Load::new(kind, file, body.len() - comment_bytes(body)));
        if depth >= IMPORT_DEPTH {
            return;
        }
        for import in imports(body) {
            let Some(import) = expand_home(import) else {
                continue;
            };
            let target = path_clean::clean(file.with_file_name(import));
            self.add(LoadKind::Import, &target, depth + 1);
        }
    }
}

/// The client strips comments that stand on lines of their own.
fn comment_bytes(text: &str) -> usize {
    let blocks = Parser::new(text)
        .into_offset_iter()
        .filter(|(event, _)| *event == Event::Start(Tag::HtmlBlock));
    blocks
        .map(|(_, span)| &text[span])
        .filter(|block| block.starts_with("<!--"))
        .map(str::len)
        .sum()
}

/// The paths after `@`, outside code.
fn imports(text: &str) -> Vec<String> {
    let mut imports = Vec::new();
    let mut is_in_code = false;
    for event in TextMergeStream::new(Parser::new(text)) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_in_code = true,
            Event::End(TagEnd::CodeBlock) => is_in_code = false,
            Event::Text(prose) if !is_in_code => {
                let words = prose
                    .split_whitespace()
                    .filter_map(|word| word.strip_prefix('@')?.split('#').next());
                imports.extend(words.map(str::to_owned));
            }
            _ => {}
        }
    }
    imports
}
