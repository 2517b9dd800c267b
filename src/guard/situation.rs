//! Who is calling, from where, and under which settings.

use std::cell::OnceCell;
use std::io;
use std::path::{Path, PathBuf};

use crate::checkout::{AGENT_WORKTREES, Checkout, paths};
use crate::guard::{Isolation, Standing};
use crate::lifecycle;
use crate::programs::{Row, Table};
use crate::protocol::Caller;
use crate::settings::{Located, Mode, Settings};
use crate::state::{assignments, pause};

pub struct Situation<'a> {
    pub caller: &'a Caller,
    cwd: PathBuf,
    /// The checkout that `cwd` is in.
    pub checkout: Option<Checkout>,
    pub isolation: Option<Isolation>,
    settings: OnceCell<Settings>,
}

impl<'a> Situation<'a> {
    pub fn of(caller: &'a Caller) -> io::Result<Self> {
        let cwd = paths::resolve(&caller.cwd);
        let checkout = Checkout::around_resolved(&cwd)?;
        let isolation = isolation(caller, checkout.as_ref());
        Ok(Self {
            caller,
            cwd,
            checkout,
            isolation,
            settings: OnceCell::new(),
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

    /// How a violation is answered. `None` during a pause.
    pub fn mode(&self) -> Option<Mode> {
        let Some(Isolation { worktree, standing }) = &self.isolation else {
            return Some(Mode::Deny);
        };
        // In a worktree of a person's own making, "merge this into main" is an ordinary request.
        let is_persons = || {
            self.caller.agent_id.is_none()
                && *standing != Standing::Lost
                && !is_for_agents(worktree)
        };
        let mode = self
            .settings()
            .mode
            .unwrap_or_else(|| if is_persons() { Mode::Ask } else { Mode::Deny });
        pause::until(worktree).is_none().then_some(mode)
    }
}

/// Whatever lies in the client's own folder counts, also where `prune` could not be sure enough to remove it.
fn is_for_agents(worktree: &Checkout) -> bool {
    worktree
        .root
        .starts_with(worktree.project().join(AGENT_WORKTREES))
        || lifecycle::is_for_agents(worktree)
}

/// The settings, with the mistakes in their program rules among the others.
pub fn load_settings(project: &Path) -> Settings {
    let mut settings = Settings::load(Some(project));
    let rules = settings.programs.iter().filter_map(|row| {
        Some(Located {
            text: Row::parse(&row.text).err()?,
            ..row.clone()
        })
    });
    settings.mistakes.extend(rules.collect::<Vec<_>>());
    settings
}

fn isolation(caller: &Caller, checkout: Option<&Checkout>) -> Option<Isolation> {
    let standing_in = checkout.filter(|checkout| checkout.is_worktree());
    // A subagent without a worktree of its own shares its session's.
    let inherited = || {
        (caller.agent_id.is_some() && standing_in.is_none())
            .then(|| assignments::of_session(caller))
            .flatten()
    };
    let assignment = assignments::of(caller).or_else(inherited);
    let belongs_in_main = assignment
        .as_ref()
        .is_some_and(|assignment| assignment.worktree.is_none());
    let (worktree, standing) = match (
        assignment.and_then(|assignment| assignment.worktree),
        standing_in,
    ) {
        (None, Some(here)) if belongs_in_main => (here.clone(), Standing::Visiting),
        (None, Some(here)) => (here.clone(), Standing::AtHome),
        (None, None) if belongs_in_main && caller.agent_id.is_none() => return None,
        (None, None) => (checkout?.vanished_worktree(&caller.cwd)?, Standing::Lost),
        (Some(given), Some(here)) if paths::same(&given.root, &here.root) => {
            (here.clone(), Standing::AtHome)
        }
        (Some(given), Some(here))
            if given.repository() != here.repository() && !here.root.starts_with(&given.root) =>
        {
            (here.clone(), Standing::AtHome)
        }
        (Some(given), _) if !given.exists() => (given, Standing::Lost),
        (Some(given), _) if paths::resolve(&caller.cwd).starts_with(&given.root) => {
            (given, Standing::AtHome)
        }
        (Some(given), _) => (given, Standing::Strayed(caller.cwd.clone())),
    };
    Some(Isolation { worktree, standing })
}
