//! Builds the effects that the fence and the check afterwards put to the guard's policy.

use std::path::Path;

use crate::effect::{Access, Action, Effect, GitChange, Origin, Report, Target};

pub fn touch(access: Access, path: &Path) -> Effect {
    effect_on(Target::exact(access, path))
}

pub fn effect_on(target: Target) -> Effect {
    Effect {
        action: Action::Touch(target),
        origin: Origin::default(),
    }
}

pub fn git_effect(repository: &Path, change: GitChange) -> Effect {
    let repository = repository.into();
    Effect {
        action: Action::Report(Report::Git { repository, change }),
        origin: Origin::default(),
    }
}
