//! What the launcher tells the library. `library/wire.rs` describes the form.

use std::cmp::Reverse;
use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::calls::{SessionDir, Ticket, agent_key};
use super::process::Process;
use super::wire::{self, tag};
use crate::checkout::copies::SHARED_STORES;
use crate::checkout::{AGENT_WORKTREES, paths, records};
use crate::settings::claude::ClaudeSettings;
use crate::settings::{self, Settings};

/// Holds the [`FencedCall`] for the process that answers a question.
pub const CALL_VARIABLE: &str = "TREEFENCE_CALL";
/// The kernel refuses to start a program with a variable of 128 KiB.
const MOST_BYTES: usize = 32 << 10;
/// What that process needs of the launcher's environment. The program may have changed its own.
const PASSED_ON: [&str; 6] = [
    "CLAUDE_CONFIG_DIR",
    "HOME",
    "PATH",
    "TMPDIR",
    "XDG_CONFIG_HOME",
    "XDG_STATE_HOME",
];
/// What git changes in the shared git dir in bulk, and no checkout depends on.
const GITS_OWN: [&str; 6] = [
    "objects",
    "refs/remotes",
    "refs/tags",
    "logs/refs/remotes",
    "lfs",
    "packed-refs.lock",
];

#[derive(Serialize, Deserialize)]
pub struct FencedCall {
    pub ticket: Ticket,
    pub session: String,
    /// Where refusals are kept for the hooks. Without it they are printed.
    pub folder: Option<SessionDir>,
    pub shell: Process,
}

impl FencedCall {
    /// Tells this agent's refusals from those of other sessions in the same folder.
    pub fn agent(&self) -> String {
        agent_key(&self.session, &self.ticket.agent_id)
    }

    /// Makes `command` run with the library.
    pub fn preload(
        &self,
        command: &mut Command,
        library: &Path,
        settings: &Settings,
    ) -> Result<()> {
        let entries = self.entries(library, settings)?;
        ensure!(
            entries.len() <= MOST_BYTES,
            "the settings are too long for the fence"
        );
        command.env(wire::VARIABLE, OsString::from_vec(entries));
        command.env("LD_PRELOAD", preloads_with(library));
        // The library's own default is lost on a program that has defaults of its own.
        let mut asan = OsString::from("verify_asan_link_order=0:");
        asan.push(env::var_os("ASAN_OPTIONS").unwrap_or_default());
        command.env("ASAN_OPTIONS", asan);
        Ok(())
    }

    fn entries(&self, library: &Path, settings: &Settings) -> Result<Vec<u8>> {
        let mut entries = Entries::default();
        for fragment in settings.protect.fragments() {
            entries.add(tag::FRAGMENT, fragment);
        }
        entries.add(tag::LIBRARY, library);
        self.add_rules(&mut entries);
        entries.add(tag::BINARY, env::current_exe()?);
        let call = serde_json::to_string(self)?;
        entries.add(tag::ENVIRONMENT, format!("{CALL_VARIABLE}={call}"));
        for name in PASSED_ON {
            if let Some(value) = env::var_os(name) {
                entries.add(
                    tag::ENVIRONMENT,
                    [name.as_ref(), &*value].join("=".as_ref()),
                );
            }
        }
        Ok(entries.0)
    }

    /// The rules only sort out the plain cases. Other worktrees need none: the library knows them
    /// by their `.git` file.
    fn add_rules(&self, entries: &mut Entries) {
        let worktree = &self.ticket.worktree;
        let mut rules = Vec::new();
        for file in settings::own_files(worktree.project()) {
            let resolved = paths::resolve(&file);
            if resolved != file {
                rules.push((tag::ASK, resolved));
            }
            rules.push((tag::ASK, file));
        }
        if !self.ticket.is_lost {
            rules.push((tag::FREE, worktree.root.clone()));
            rules.push((tag::ASK, worktree.root.join(AGENT_WORKTREES)));
        }
        if let Some(main) = &worktree.main {
            rules.push((tag::ASK, main.clone()));
            let client = ClaudeSettings::load(Some(main));
            rules.extend(
                client
                    .shared_folders(main)
                    .map(|folder| (tag::FREE, folder)),
            );
        }
        match &worktree.git {
            Some(git) => {
                rules.push((tag::ASK, git.common.clone()));
                rules.push((tag::FREE, git.own.clone()));
                rules.push((tag::ASK, git.own.join(records::IN_GIT_DIR)));
                rules.extend(GITS_OWN.map(|name| (tag::FREE_FOR_GIT, git.common.join(name))));
                if let Some(branch) = worktree.branch() {
                    let own = [
                        format!("refs/heads/{branch}"),
                        format!("refs/heads/{branch}.lock"),
                        format!("logs/refs/heads/{branch}"),
                    ];
                    rules.extend(own.map(|name| (tag::FREE_FOR_GIT, git.common.join(name))));
                }
            }
            None => {
                // Copies have no `.git` file, and lie side by side.
                rules.extend(
                    worktree
                        .root
                        .parent()
                        .map(|folder| (tag::ASK, folder.into())),
                );
                rules
                    .extend(SHARED_STORES.map(|store| (tag::FREE, worktree.project().join(store))));
            }
        }
        // The first rule that holds a path decides, so the deepest come first.
        rules.sort_by_key(|(_, path)| Reverse(path.components().count()));
        for (tag, path) in rules {
            entries.add(tag, path);
        }
    }
}

#[derive(Default)]
struct Entries(Vec<u8>);

impl Entries {
    fn add(&mut self, tag: u8, text: impl AsRef<OsStr>) {
        self.0.push(tag);
        let text = text.as_ref().as_encoded_bytes();
        self.0.extend(text.replace("%", "%p").replace(";", "%s"));
        self.0.push(b';');
    }
}

/// The user's own libraries come first, so that we see what they make of a call.
fn preloads_with(library: &Path) -> OsString {
    let present = env::var_os("LD_PRELOAD").unwrap_or_default();
    let library = library.as_os_str().as_encoded_bytes();
    let mut all: Vec<_> = present.as_encoded_bytes().split_str(":").collect();
    all.retain(|entry| !entry.is_empty() && *entry != library);
    all.push(library);
    OsString::from_vec(all.join(&b':'))
}
