//! Who is calling, from where, and under which settings.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::{io, mem};

use super::isolation::Isolation;
use crate::checkout::{Checkout, paths};
use crate::programs::{Row, Table};
use crate::protocol::Caller;
use crate::settings::{Mode, Settings};
use crate::state::pause;

pub struct Situation<'a> {
    pub caller: &'a Caller,
    cwd: PathBuf,
    /// The checkout that `cwd` is in.
    pub checkout: Option<Checkout>,
    pub isolation: Option<Isolation>,
    settings: OnceCell<Settings>,
    is_hand_made: fn(&Checkout) -> bool,
}

impl<'a> Situation<'a> {
    /// `is_hand_made` tells whether a person made a worktree. It reads the disk, so it is only
    /// called once there is something to object to.
    pub fn of(caller: &'a Caller, is_hand_made: fn(&Checkout) -> bool) -> io::Result<Self> {
        let cwd = paths::resolve(&caller.cwd);
        let checkout = Checkout::around_resolved(&cwd)?;
        let isolation = Isolation::of(caller, checkout.as_ref());
        Ok(Self {
            caller,
            cwd,
            checkout,
            isolation,
            settings: OnceCell::new(),
            is_hand_made,
        })
    }

    /// Without links.
    pub fn cwd(&self) -> &Path {
        &self.cwd
    }

    /// The worktree that `cwd` is in, which need not be the agent's own.
    pub fn worktree_here(&self) -> Option<&Checkout> {
        self.checkout.as_ref().filter(|here| here.is_worktree())
    }

    /// The checkout that the agent's work belongs to.
    pub fn home(&self) -> Option<&Checkout> {
        self.isolation
            .as_ref()
            .map(|isolation| &isolation.worktree)
            .or(self.checkout.as_ref())
    }

    pub fn project(&self) -> &Path {
        self.home().map_or(&self.caller.cwd, Checkout::project)
    }

    pub fn settings(&self) -> &Settings {
        self.settings.get_or_init(|| load_settings(self.project()))
    }

    pub fn table(&self) -> Table<'_> {
        Table::of(self.settings())
    }

    /// Whether a repeated call may be put to the person. Nobody is there to answer a subagent.
    pub fn can_ask(&self) -> bool {
        self.caller.agent_id.is_none()
            && self.settings().mode.is_none()
            && self.isolation.as_ref().is_some_and(|it| !it.is_lost())
    }

    /// How a violation is answered. `None` during a pause.
    pub fn mode(&self) -> Option<Mode> {
        let Some(isolation) = &self.isolation else {
            return Some(Mode::Deny);
        };
        if pause::until(&isolation.worktree).is_some() {
            return None;
        }
        if let Some(mode) = self.settings().mode {
            return Some(mode);
        }
        // In a worktree of a person's own making, "merge this into main" is an ordinary request.
        let is_session = self.caller.agent_id.is_none();
        if is_session && !isolation.is_lost() && (self.is_hand_made)(&isolation.worktree) {
            return Some(Mode::Ask);
        }
        Some(Mode::Deny)
    }
}

/// The settings, with each wrong program rule moved from `programs` to `mistakes`.
pub fn load_settings(project: &Path) -> Settings {
    let mut settings = Settings::load(Some(project));
    for mut rule in mem::take(&mut settings.programs) {
        match Row::parse(&rule.text) {
            Ok(_) => settings.programs.push(rule),
            Err(problem) => {
                rule.text = problem;
                settings.mistakes.push(rule);
            }
        }
    }
    settings
}
