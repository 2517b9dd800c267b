//! What the person and the agent are told about the findings.
//!
//! A person may be at work there too, so nothing is reverted. The agent might "repair" their work,
//! so it hears only of a change that its command can be shown to have made.

use std::collections::BTreeSet;
use std::path::Path;

use super::findings::Finding;
use crate::checkout::Checkout;
use crate::state::store::TOLD;
use crate::text;

const MOST_NAMED: usize = 10;
const MOST_REMEMBERED: usize = 2000;

/// The person hears of each change once a session.
pub fn drop_repeats(session: &str, findings: &mut Vec<Finding>, repository: &Path) {
    let mut told: BTreeSet<String> = TOLD.get(session).unwrap_or_default();
    findings.retain(
        |Finding {
             change,
             is_attributed,
         }| {
            let mut key = change.subject.path(repository).display().to_string();
            if change.undo.is_some() || *is_attributed {
                key = crate::files::name_for(format!("{key} {is_attributed} {:?}", change.undo));
            }
            if told.len() < MOST_REMEMBERED {
                return told.insert(key);
            }
            !told.contains(&key)
        },
    );
    if !findings.is_empty() {
        TOLD.put(session, &told);
    }
}

pub fn for_person(findings: &[Finding], worktree: &Checkout) -> Vec<String> {
    let main = worktree.project();
    let mut lines = Vec::new();
    if let Some(names) = names(findings, true, main) {
        let (own, main) = (worktree.root.display(), main.display());
        lines.push(format!(
            "A command of the agent in {own} changed this in {main}: {names}."
        ));
    }
    if let Some(names) = names(findings, false, main) {
        lines.push(format!(
            "While an agent's command ran, this changed in {}: {names}. \
             If that was not you, have a look.",
            main.display()
        ));
    }
    for Finding { change, .. } in findings {
        if let Some(undo) = &change.undo {
            let name = change.subject.describe(main);
            lines.push(format!("To restore {name}, run: {undo}"));
        }
    }
    lines
}

pub fn for_agent(findings: &[Finding], worktree: &Checkout) -> Option<String> {
    let (main, own) = (worktree.project(), worktree.root.display());
    let names = names(findings, true, main)?;
    let advice = format!(
        "treefence: Your command changed this in {}, outside your worktree: {names}. Make it work \
         only inside {own} before you run it again. Do not repair the change yourself, since \
         others' work may be mixed with it: tell the user, who has been shown what changed.",
        main.display()
    );
    Some(text::inert(&advice).into_owned())
}

fn names(findings: &[Finding], is_attributed: bool, main: &Path) -> Option<String> {
    let mut chosen = findings
        .iter()
        .filter(|it| it.is_attributed == is_attributed);
    let first = chosen.by_ref().take(MOST_NAMED);
    let mut names: Vec<String> = first.map(|it| it.change.subject.describe(main)).collect();
    if names.is_empty() {
        return None;
    }
    let more = chosen.count();
    if more > 0 {
        names.push(format!("{more} more"));
    }
    Some(names.join(", "))
}
