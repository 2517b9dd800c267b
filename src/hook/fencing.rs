//! The hooks' side of the fence: arming a session, and reporting what was refused.

use std::env;
use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

use super::{logging, other_hooks};
use crate::fence::calls::{Refusal, SessionDir};
use crate::fence::{self, launcher, library_file, tickets};
use crate::guard::Situation;
use crate::lifecycle;
use crate::log::{self, Outcome, Record};
use crate::protocol::Caller;
use crate::state::ports;

const MOST_TOLD: usize = 5;

/// Every session gets the prelude, since any may enter a worktree or start an isolated subagent.
pub fn arm(situation: &Situation) -> Result<()> {
    let path = env::var_os("CLAUDE_ENV_FILE").filter(|path| !path.is_empty());
    let (Some(path), Some(folder)) = (path, SessionDir::of(&situation.caller.session)) else {
        return Ok(());
    };
    if other_hooks::may_export_to_powershell(situation) {
        tracing::info!("no fence: with shell code in CLAUDE_ENV_FILE, PowerShell gets no exports");
        return Ok(());
    }
    if fence::IS_ABSENT {
        return Ok(());
    }
    let launcher = match library_file::install() {
        Ok(library_folder) => Some(launcher::prelude(&env::current_exe()?, &library_folder)),
        Err(error) => {
            tracing::info!("no fence: {error:#}");
            None
        }
    };
    // The launcher comes first, so that the rest runs once, in the shell that stays.
    let prelude = launcher.clone().unwrap_or_default() + &ports::shell_code();
    let append = || {
        let mut file = File::options().append(true).create(true).open(&path)?;
        let separator = if file.metadata()?.len() > 0 { "\n" } else { "" };
        file.write_all(format!("{separator}{prelude}").as_bytes())?;
        if launcher.is_none() {
            return Ok(());
        }
        folder.arm()
    };
    append().with_context(|| format!("cannot write {}", path.display()))
}

/// At the end of an agent's turn: logs what its background calls were refused, and withdraws the
/// tickets of calls that never ran.
pub fn at_stop(caller: &Caller) {
    if let Some(folder) = SessionDir::of(&caller.session) {
        folder.withdraw_all(caller.agent_id.as_deref().unwrap_or(""));
    }
    if let Ok(situation) = Situation::of(caller, lifecycle::is_hand_made)
        && situation.isolation.is_some()
    {
        report_background(&situation, tickets::take_refusals(&situation));
    }
}

/// Logs the refusals of background calls, and returns what to tell the agent.
pub fn report_background(situation: &Situation, mut refusals: Vec<Refusal>) -> Vec<String> {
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
