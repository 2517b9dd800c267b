//! Running the check afterwards for a shell call, and logging what it finds.

use std::path::PathBuf;

use super::delivery::person_messages;
use super::{approval, logging};
use crate::analysis::Analysis;
use crate::fence::afterwards::{self, Scope, report};
use crate::guard::Situation;
use crate::log::Outcome;
use crate::protocol::{Call, Ending, Messages, Tool};

pub fn check(
    situation: &Situation,
    call: &Call,
    analysis: &Analysis,
    ending: &Ending,
    scope: Scope,
) -> Messages {
    let (Some(worktree), Tool::Shell { command, .. }) = (situation.home(), &call.tool) else {
        return Messages::default();
    };
    let repository = worktree.repository();
    let mut findings = afterwards::findings(
        situation,
        command,
        analysis,
        ending,
        &scope,
        approval::was_approved(situation.caller, call),
    );
    if findings.is_empty() {
        return Messages::default();
    }
    let paths: Vec<PathBuf> = findings
        .iter()
        .map(|it| it.change.subject.path(repository))
        .collect();
    logging::log_call(situation, call, analysis, Outcome::Changed, |record| {
        record.writes = logging::paths(paths.iter().map(PathBuf::as_path));
        record.cause = Some("changed while this command ran".into());
    });
    let for_agent = report::for_agent(&findings, worktree).into_iter().collect();
    report::drop_repeats(&situation.caller.session, &mut findings, repository);
    Messages {
        for_agent,
        ..person_messages(report::for_person(&findings, worktree))
    }
}
