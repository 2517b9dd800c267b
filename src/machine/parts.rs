//! What lasts for the whole walk of one call.

use std::path::Path;

use super::branches::Branches;
use super::budget::Budget;
use super::disk::Disk;
use super::effects::Effects;
use super::environment::{Dir, Environment};
use super::files::Files;
use super::recorder::{Purpose, Recorder};
use super::streams::{Stdio, Streams};
use super::value::Value;
use super::view::View;
use crate::effect::Action;
use crate::path::Platform;

pub struct Machine {
    pub purpose: Purpose,
    pub view: View,
    pub budget: Budget,
    pub branches: Branches,
    pub streams: Streams,
    pub recorder: Recorder,
    /// The running functions and scripts of all shells, the innermost last.
    pub calls: Vec<Call>,
    /// The arguments of each `pgrep` whose output is used, and [`Recorder::decisions`] at the time.
    pub pgreps: Vec<(Vec<String>, u32)>,
}

pub struct Call {
    pub name: String,
    /// [`Branches::conditional_depth`] when the call began.
    pub conditional_depth: u32,
}

impl Machine {
    pub fn new(disk: Disk, purpose: Purpose) -> Self {
        Self {
            purpose,
            view: View::new(disk),
            budget: Budget::default(),
            branches: Branches::default(),
            streams: Streams::default(),
            recorder: Recorder::default(),
            calls: Vec::new(),
            pgreps: Vec::new(),
        }
    }

    /// The environment of a call that starts in the native path `cwd`.
    pub fn first_environment(&self, cwd: &Path) -> Environment {
        let view = &self.view;
        let Platform::Windows { home, .. } = &view.disk.platform else {
            return Environment::new(Dir {
                logical: cwd.to_string_lossy().into(),
                physical: view.disk.resolve(cwd).to_string_lossy().into(),
            });
        };
        let logical = view.spelled("/", &cwd.to_string_lossy());
        let physical = view.resolve("/", &logical, true);
        let mut env = Environment::new(Dir {
            physical: physical.as_deref().unwrap_or(&logical).into(),
            logical: logical.into(),
        });
        env.export("HOME", Value::Text(home.as_str().into()));
        env
    }

    pub fn files<'a>(&'a self, env: &'a Environment) -> Files<'a> {
        Files {
            view: &self.view,
            cwd: &env.dir().physical,
        }
    }

    pub fn effects<'a>(&'a mut self, env: &'a Environment) -> Effects<'a> {
        self.recorder.origin.folder = Some(env.dir().physical.clone());
        Effects {
            cwd: &env.dir().physical,
            purpose: &self.purpose,
            is_conditional: self.branches.open() > 0,
            view: &mut self.view,
            budget: &mut self.budget,
            streams: &mut self.streams,
            recorder: &mut self.recorder,
        }
    }

    pub fn stdio(&mut self) -> Stdio<'_> {
        Stdio {
            streams: &mut self.streams,
            view: &self.view,
            open_branches: self.branches.open(),
        }
    }

    /// The call tests something, or enters a branch that hangs on a test.
    pub fn note_decision(&mut self) {
        self.recorder.decisions += 1;
    }

    pub fn record(&mut self, action: Action) {
        self.recorder.record(action, self.branches.open() > 0);
    }
}
