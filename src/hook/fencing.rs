//! The hooks' side of the fence: arming a session, a ticket for each call, and what came of it.

use std::env;
use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

use super::changes::Scope;
use super::{logging, other_hooks};
use crate::analysis::Analysis;
use crate::checkout::paths;
use crate::fence::afterwards::Baseline;
use crate::fence::calls::{Folder, Mark, Refusal, Ticket};
use crate::fence::{self, launcher, library_file, namespace};
use crate::guard::{Situation, Standing};
use crate::log::{self, Outcome, Record};
use crate::path::partial::base_name;
use crate::protocol::{Call, Caller, Tool};
use crate::settings::{Mode, Settings};
use crate::state::call_start::CallStart;
use crate::text;

const MOST_TOLD: usize = 5;

/// What is known of a shell call that has ended.
#[derive(Default)]
pub struct Aftermath {
    /// This call's refusals.
    pub refusals: Vec<Refusal>,
    pub was_in_namespace: bool,
    /// What the check afterwards must cover, if the fence has not seen everything.
    pub unseen: Option<Scope>,
}

/// Every session gets the prelude, since any may enter a worktree or start an isolated subagent.
pub fn arm(situation: &Situation) -> Result<()> {
    let path = env::var_os("CLAUDE_ENV_FILE").filter(|path| !path.is_empty());
    let (Some(path), Some(folder)) = (path, Folder::of(&situation.caller.session)) else {
        return Ok(());
    };
    if other_hooks::may_export_to_powershell(situation) {
        tracing::info!("no fence: with shell code in CLAUDE_ENV_FILE, PowerShell gets no exports");
        return Ok(());
    }
    let library_folder = match library_file::install() {
        Ok(folder) => folder,
        Err(error) => {
            tracing::info!("no fence: {error:#}");
            return Ok(());
        }
    };
    let prelude = launcher::prelude(&env::current_exe()?, &library_folder);
    let append = || {
        let mut file = File::options().append(true).create(true).open(&path)?;
        let separator = if file.metadata()?.len() > 0 { "\n" } else { "" };
        file.write_all(format!("{separator}{prelude}").as_bytes())?;
        folder.arm()
    };
    append().with_context(|| format!("cannot write {}", path.display()))
}

/// Leaves a ticket for a shell call that may run, unless it is to run outside the fence. Returns the
/// baseline for the check afterwards if the fence may miss something.
pub fn before_call(
    situation: &Situation,
    call: &Call,
    analysis: &Analysis,
    has_passed: bool,
) -> Option<Baseline> {
    let Tool::Shell {
        command,
        background,
    } = &call.tool
    else {
        return None;
    };
    let caller = situation.caller;
    let folder = Folder::of(&caller.session);
    let cwd = situation.cwd();
    let mut is_fenced = false;
    if let (Some(folder), Some(isolation)) = (&folder, &situation.isolation)
        && has_passed
        && is_wanted(situation.settings(), analysis)
    {
        let ticket = Ticket {
            call_id: call.id.clone(),
            agent_id: caller.agent_id.clone().unwrap_or_default(),
            worktree: isolation.worktree.clone(),
            is_lost: isolation.standing == Standing::Lost,
            is_background: *background,
            needs_namespace: namespace::is_needed(analysis),
        };
        is_fenced = folder.issue(cwd, command, &ticket);
    } else if let Some(folder) = &folder {
        // Another agent's call with the same text may have been declined.
        folder.withdraw(cwd, command);
    }
    if analysis.is_complete() || is_fenced && !folder.is_some_and(|folder| folder.was_missed()) {
        return None;
    }
    Some(Baseline::take(&situation.isolation.as_ref()?.worktree))
}

/// A pause is no reason to go without, since it may end while the call runs.
fn is_wanted(settings: &Settings, analysis: &Analysis) -> bool {
    let is_unfenced = |argv| settings.unfenced.iter().any(|row| matches_row(row, argv));
    settings.fence() && settings.mode != Some(Mode::Warn) && !analysis.commands().any(is_unfenced)
}

/// A row is a program, then words that its arguments must hold or, after `!`, must not. `|`
/// separates choices.
fn matches_row(row: &str, argv: &[String]) -> bool {
    let Some((program, args)) = argv.split_first() else {
        return false;
    };
    let is_given = |word: &str| {
        let letter = word.strip_prefix('-').filter(|letter| letter.len() == 1);
        args.iter().any(|arg| {
            let is_bundle = arg.starts_with('-') && !arg.starts_with("--");
            arg.split('=').next() == Some(word)
                || is_bundle && letter.is_some_and(|letter| arg.contains(letter))
        })
    };
    let mut words = row.split_ascii_whitespace();
    words
        .next()
        .is_some_and(|names| names.split('|').any(|name| name == base_name(program)))
        && words.all(|choices| {
            choices.trim_start_matches('!').split('|').any(is_given) != choices.starts_with('!')
        })
}

/// `start` is what PreToolUse noted. Refusals of earlier, background calls go to `for_agent`.
pub fn after_call(
    situation: &Situation,
    call: &Call,
    analysis: &Analysis,
    start: Option<CallStart>,
    for_agent: &mut Vec<String>,
) -> Aftermath {
    let (
        Tool::Shell {
            command,
            background,
        },
        Some(_),
    ) = (&call.tool, &situation.isolation)
    else {
        return Aftermath::default();
    };
    let (refusals, earlier) = take_refusals(situation)
        .into_iter()
        .partition(|refusal| refusal.call_id == call.id);
    for_agent.extend(report_background(situation, earlier));
    let mut aftermath = Aftermath {
        refusals,
        ..Aftermath::default()
    };
    // A background command has only just started.
    if *background {
        return aftermath;
    }
    let mut found = folders(situation).map(|folder| folder.take_marks(&call.id));
    let marks = found.find(|marks| !marks.is_empty()).unwrap_or_default();
    if let Some(folder) = Folder::of(&situation.caller.session) {
        let cwd = start.as_ref().map(|start| paths::resolve(&start.cwd));
        // In the client's sandbox the launcher cannot withdraw the ticket itself.
        let was_waiting = folder.withdraw(cwd.as_deref().unwrap_or(situation.cwd()), command);
        let is_missed = was_waiting && marks.is_empty();
        if is_missed || start.is_some() && !marks.is_empty() {
            folder.set_missed(is_missed);
        }
    }
    if marks.is_empty() && !analysis.is_complete() {
        aftermath.unseen = Some(Scope {
            started: start.as_ref().map(|start| start.time),
            baseline: start.and_then(|start| serde_json::from_slice(&start.baseline).ok()),
            files: true,
        });
    }
    let mut files = true;
    for mark in marks {
        match mark {
            Mark::Fenced => {}
            Mark::Namespace { closes_main } => {
                (aftermath.was_in_namespace, files) = (true, !closes_main)
            }
            Mark::Unseen { time, baseline } => {
                aftermath.unseen.get_or_insert(Scope {
                    started: Some(time),
                    baseline: Some(*baseline),
                    files,
                });
            }
        }
    }
    aftermath
}

/// At the end of an agent's turn: logs what its background calls were refused, and withdraws the
/// tickets of calls that never ran.
pub fn at_stop(caller: &Caller) {
    if let Some(folder) = Folder::of(&caller.session) {
        folder.withdraw_all(caller.agent_id.as_deref().unwrap_or(""));
    }
    if let Ok(situation) = Situation::of(caller)
        && situation.isolation.is_some()
    {
        report_background(&situation, take_refusals(&situation));
    }
}

fn folders<'a>(situation: &'a Situation) -> impl Iterator<Item = Folder> + 'a {
    let in_git_dir = situation.home().and_then(Folder::in_git_dir);
    Folder::of(&situation.caller.session)
        .into_iter()
        .chain(in_git_dir)
}

fn take_refusals(situation: &Situation) -> Vec<Refusal> {
    let caller = situation.caller;
    let agent = fence::agent_key(&caller.session, caller.agent_id.as_deref().unwrap_or(""));
    folders(situation)
        .flat_map(|folder| folder.take_refusals(&agent))
        .collect()
}

fn report_background(situation: &Situation, mut refusals: Vec<Refusal>) -> Vec<String> {
    refusals.retain(|refusal| !refusal.is_optional);
    if refusals.is_empty() {
        return Vec::new();
    }
    let mut record = Record::new(Outcome::Fenced, Some(situation.caller), situation.home());
    describe(&mut record, &refusals);
    log::append(situation.settings(), &record);
    messages(&refusals)
}

/// Puts the refused paths and their cause into the log's record.
pub fn describe(record: &mut Record, refusals: &[Refusal]) {
    if !refusals.is_empty() {
        record.writes = logging::paths(refusals.iter().map(|refusal| Path::new(&refusal.path)));
        record.cause = Some("fence".into());
    }
}

/// What to tell the agent: the first few refusals, each once.
pub fn messages(refusals: &[Refusal]) -> Vec<String> {
    let mut messages = Vec::new();
    for refusal in refusals {
        if !messages.contains(&refusal.message) {
            messages.push(refusal.message.clone());
        }
    }
    if messages.len() > MOST_TOLD {
        let more = messages.len() - MOST_TOLD;
        messages.truncate(MOST_TOLD);
        messages.push(format!("treefence: The fence stopped {more} more writes."));
    }
    messages
}

/// The namespace names no path, so its refusals are known only by the error that a program prints.
pub fn refusal_by_namespace(situation: &Situation, call: &Call, error: &str) -> Option<Refusal> {
    let worktree = situation.home()?;
    let line = error.lines().find(|line| {
        let line = line.to_lowercase();
        ["read-only file system", "erofs", "cross-device link"]
            .iter()
            .any(|phrase| line.contains(phrase))
    })?;
    let mut words = line
        .split([' ', '\'', '"'])
        .map(|word| word.trim_end_matches([':', ',']));
    let path = words
        .find(|word| word.contains('/'))
        .map(|path| paths::resolve(&situation.cwd().join(path)));
    let path = path
        .as_deref()
        .unwrap_or(worktree.project())
        .to_string_lossy()
        .into_owned();
    let message = format!(
        "treefence: The fence stopped this command's Go or Bun code at {}. Other checkouts are \
         read-only for it, and it cannot rename or hard-link across the edge of your worktree {}. \
         Make it write inside that, or copy.",
        text::inert(&path),
        worktree.root.display()
    );
    Some(Refusal {
        call_id: call.id.clone(),
        path,
        message,
        is_optional: false,
    })
}
