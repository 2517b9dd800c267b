//! Rescuing a worktree before the client or a command removes it.

use anyhow::Result;

use super::delivery::person_messages;
use crate::analysis::Analysis;
use crate::checkout::Checkout;
use crate::guard::Situation;
use crate::lifecycle::{self, Project, name_of, occupants, precaution, standby, threatened};
use crate::memory::{self, Report};
use crate::protocol::{Caller, Messages, Tool};
use crate::sys::failsafe;

/// Lines for the person.
#[derive(Default)]
pub struct Rescued {
    pub news: Vec<String>,
    pub failures: Vec<String>,
}

/// Rescues the worktrees that a call would remove.
pub fn before_call(situation: &Situation, tool: &Tool, analysis: &Analysis) -> Rescued {
    let mut rescued = Rescued::default();
    if let Some(checkout) = situation.home()
        && let Err(error) = rescued.add_threatened(checkout, tool, analysis)
    {
        rescued.failures.push(format!("{error:#}"));
    }
    rescued
}

impl Rescued {
    fn add_threatened(
        &mut self,
        checkout: &Checkout,
        tool: &Tool,
        analysis: &Analysis,
    ) -> Result<()> {
        match tool {
            // For a worktree that treefence made, the WorktreeRemove event follows and rescues it.
            Tool::ExitWorktree { removes: true }
                if checkout.is_worktree() && !lifecycle::is_ours(checkout) =>
            {
                self.add(checkout);
            }
            Tool::TaskStop { task_id } => {
                for worktree in checkout.worktrees()? {
                    if occupants::belongs_to(&worktree, task_id) && !lifecycle::is_ours(&worktree) {
                        self.add_unless_kept(&worktree);
                    }
                }
            }
            _ => {
                for worktree in threatened::removed_by(analysis, checkout)? {
                    self.add(&worktree);
                }
            }
        }
        Ok(())
    }

    /// For the client's own worktree of a subagent that is ending. The client removes it unless git
    /// shows a change, and so with its ignored files.
    pub fn add_unless_kept(&mut self, worktree: &Checkout) {
        if !matches!(precaution::client_will_keep(worktree), Ok(true)) {
            self.add(worktree);
        }
    }

    fn add(&mut self, worktree: &Checkout) {
        if worktree.git.is_none() {
            return;
        }
        failsafe::lift_time_limits();
        let name = name_of(worktree);
        let merge = memory::merge_into_main(worktree).unwrap_or_else(|error| {
            self.news
                .push(format!("cannot merge the memory of {name}: {error:#}"));
            Report::default()
        });
        self.news.extend(merge.warnings());
        match precaution::rescue(&Project::for_rescue(worktree), worktree, &merge) {
            Ok(None) => {}
            Ok(Some(rescue)) => self.news.push(format!("{name}: {}", rescue.announcement())),
            Err(error) => self
                .failures
                .push(format!("cannot rescue the work in {name}: {error:#}")),
        }
    }
}

/// The person may leave the session now, and the client then removes its worktree without an event.
pub fn at_end_of_turn(caller: &Caller) -> Messages {
    if let Ok(Some(worktree)) = Checkout::around(&caller.cwd)
        && is_the_clients(&worktree)
        && let Err(error) = standby::refresh(&Project::for_rescue(&worktree), &worktree)
    {
        let name = name_of(&worktree);
        return person_messages([format!("cannot keep a standby copy of {name}: {error:#}")]);
    }
    Messages::default()
}

/// The client sends no event when a subagent runs out of turns, so any call may be its last.
pub fn after_call(situation: &Situation) -> Result<()> {
    if situation.caller.agent_id.is_some()
        && let Some(worktree) = situation.worktree_here()
        && standby::is_wanted_after_each_call(worktree)
    {
        standby::refresh(&Project::for_rescue(worktree), worktree)?;
    }
    Ok(())
}

/// The rescues of worktrees that the client has removed since the last look.
pub fn at_session_start(checkout: &Checkout) -> Vec<String> {
    if checkout.git.is_none() {
        return Vec::new();
    }
    match standby::publish_orphans(&Project::for_rescue(checkout)) {
        Ok(rescues) => rescues
            .iter()
            .map(|rescue| format!("{} is gone: {}", rescue.name, rescue.announcement()))
            .collect(),
        Err(error) => vec![format!("cannot look for rescues: {error:#}")],
    }
}

fn is_the_clients(checkout: &Checkout) -> bool {
    checkout.is_worktree() && lifecycle::is_for_agents(checkout) && !lifecycle::is_ours(checkout)
}
