//! The rule on paths that a tool chooses for itself, and what to tell the agent about each.

use std::path::Path;

use super::cause::Cause;
use super::paths::PathRules;
use super::places::Places;
use crate::checkout::{Place, paths};
use crate::effect::{Implied, Target};

pub fn cause(rules: &PathRules, places: &Places, how: &Implied, target: &Target) -> Option<Cause> {
    let place = places.of(&target.path);
    if let Implied::EditableInstall {
        environment,
        project,
    } = how
    {
        // Only another copy of the same project takes the package's place.
        let inside = paths::below(&target.path, place.top()?)?;
        let is_same_project = paths::below(project, rules.own_root()) == Some(inside);
        if !is_same_project || places.of(environment) == Place::Own {
            return None;
        }
    }
    match rules.cause(target, &place)? {
        Cause::Touch { target, place } => Some(Cause::Implied {
            how: how.clone(),
            target,
            place,
        }),
        other => Some(other),
    }
}

/// `path` and `owner` are ready to be shown, and `shown` makes any other path so.
pub fn predicate(how: &Implied, path: &str, owner: &str, shown: fn(&Path) -> String) -> String {
    match how {
        Implied::Project(marker) => format!(
            "would work on {path}, in {owner}, since the nearest {} is there",
            shown(Path::new(marker))
        ),
        Implied::EnvironmentAbove => {
            format!("would change {path}, in {owner}, since your worktree has no .venv")
        }
        Implied::ActiveEnvironment | Implied::ActiveOption => {
            format!("would change the Python environment {path}, in {owner}")
        }
        Implied::EditableInstall { environment, .. } => format!(
            "would make the Python environment {} import your copy in place of {path}, in {owner}",
            shown(environment)
        ),
        Implied::Mount => format!("would let a container write {path}, in {owner}"),
    }
}

pub fn remedy(how: &Implied) -> &'static str {
    match how {
        Implied::Project(marker) => match marker.as_str() {
            "pnpm-workspace.yaml" => {
                "Add `--ignore-workspace`, or give your worktree a pnpm-workspace.yaml of its own."
            }
            ".jj" => "It is a git worktree and no jj workspace, so use git here.",
            _ => {
                "Create that file in your worktree first, or copy it there, and the tool will stop \
                 at yours."
            }
        },
        Implied::EnvironmentAbove => {
            "Run `uv venv` there first, to make an environment of your own."
        }
        Implied::ActiveOption => "Leave out `--active`, and uv will use your worktree's own .venv.",
        Implied::ActiveEnvironment | Implied::EditableInstall { .. } => {
            "Install into an environment of your own: start the command with \
             `python3 -m venv .venv && . .venv/bin/activate &&`."
        }
        Implied::Mount => {
            "Mount your worktree instead, or make the mount read-only: `:ro` after `-v`, \
             `,readonly` after `--mount`."
        }
    }
}
