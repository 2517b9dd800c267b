//! `treefence --fence-question CHANGE PATH...`: the library asks, and the exit code answers.
//!
//! Whatever goes wrong here, the answer is to pass. After an error, the call gets the check
//! afterwards.

use std::ffi::OsString;
use std::io::{self, Write as _};
use std::path::Path;
use std::time::{Duration, SystemTime};
use std::{env, fs, panic};

use anyhow::{Context, Result};

use super::afterwards::Baseline;
use super::calls::{Mark, Refusal, STOPPED};
use super::entries::{CALL_VARIABLE, FencedCall};
use super::git_dir::Write;
use super::lifted::lifted_by;
use super::process::Process;
use super::ruling::Policy;
use super::wire::{self, Answer, Change};
use crate::guard::{self, Cause, Isolation, Standing, Violation};
use crate::path::partial::base_name;
use crate::state::scratch;
use crate::{programs, secrets, text};

/// The program waits for us with its signals blocked.
const TIMEOUT_SECONDS: u32 = 10;
/// File times come from a coarser clock, which may lag.
const CLOCK_LAG: Duration = Duration::from_millis(10);
/// The scripts that a package manager runs as it installs.
const INSTALL_SCRIPTS: [&str; 5] = [
    "preinstall",
    "install",
    "postinstall",
    "prepare",
    "prepublish",
];

pub fn answer(args: &[OsString]) -> u8 {
    // Our stderr is the program's, and may be any file of its own.
    panic::set_hook(Box::new(|_| std::process::exit(Answer::Failed as i32)));
    // SAFETY: an empty set unblocks every signal, and the alarm's default action ends this process.
    unsafe {
        libc::sigprocmask(libc::SIG_SETMASK, &std::mem::zeroed(), std::ptr::null_mut());
        libc::alarm(TIMEOUT_SECONDS);
    }
    let json = env::var(CALL_VARIABLE).unwrap_or_default();
    let Ok(call) = serde_json::from_str(&json) else {
        return Answer::Pass as u8;
    };
    decide(&call, args).unwrap_or_else(|_| {
        mark_unseen(&call);
        Answer::Pass as u8
    })
}

fn decide(call: &FencedCall, args: &[OsString]) -> Result<u8> {
    let (change, words) = args.split_first().context("there is no question")?;
    let change = parse_change(change).context("the change is unknown")?;
    if change == Change::Unchecked {
        mark_unseen(call);
        return Ok(Answer::Pass as u8);
    }
    // The library starts us through a process in between.
    let writer = Process::current()
        .and_then(|us| us.parent()?.parent())
        .context("/proc is missing")?;
    if writer.serves_others(call.shell) {
        return Ok(Answer::Release as u8);
    }
    let worktree = &call.ticket.worktree;
    let settings = guard::load_settings(worktree.project());
    let argv = writer.arguments();
    let mut git = None;
    if writer.name().split('-').next() == Some("git") {
        git = Some(programs::git_subcommand(&argv));
    }
    let question = Question {
        call,
        writer,
        policy: Policy {
            territory: &scratch::territory(worktree, call.ticket.is_lost),
            settings: &settings,
            git: git.as_deref(),
        },
    };
    let path = Path::new(words.first().context("there is no path")?);
    if change == Change::StartUnseen {
        return Ok(question.start(path, &words[1..])? as u8);
    }
    let source = words
        .get(1)
        .filter(|source| !source.is_empty())
        .map(Path::new);
    // The call's shell has the client's whole wrapper as its arguments.
    let shown = if argv == call.shell.arguments() && argv.get(1).is_some_and(|word| word == "-c") {
        &argv[..1]
    } else {
        &argv
    };
    question.write(
        Write {
            change,
            path,
            source,
        },
        shown,
    )
}

struct Question<'a> {
    call: &'a FencedCall,
    writer: Process,
    policy: Policy<'a>,
}

impl Question<'_> {
    fn write(&self, write: Write, argv: &[String]) -> Result<u8> {
        let Some(cause) = self.policy.cause(write)? else {
            let depth = self
                .policy
                .free_tree(write.path)
                .and_then(|depth| u8::try_from(depth).ok());
            let code = depth.and_then(|depth| wire::FREE_TREE.checked_add(depth));
            return Ok(code.unwrap_or(Answer::Pass as u8));
        };
        let answer = self.object(cause, argv, write.path, self.policy.is_optional(write));
        // The real rename would have removed git's lock file, so a pretended one must too.
        if let (Answer::Pretend, Some(lock)) = (answer, write.source) {
            fs::remove_file(lock)?;
        }
        Ok(answer as u8)
    }

    /// The library will not see what `program` does, so the guard judges its arguments.
    fn start(&self, program: &Path, arguments: &[OsString]) -> Result<Answer> {
        let mut argv = vec![program.to_string_lossy().into_owned()];
        argv.extend(
            arguments
                .iter()
                .skip(1)
                .map(|word| word.to_string_lossy().into_owned()),
        );
        let analysis = self.policy.analyze(&argv)?;
        if let Some(cause) = self.policy.command_cause(&analysis) {
            let path = match &cause {
                Cause::Touch { target, .. } => target.known_part().to_path_buf(),
                _ => program.to_path_buf(),
            };
            return Ok(self.object(cause, &argv, &path, false));
        }
        if !analysis.is_complete() {
            mark_unseen(self.call);
        }
        Ok(Answer::Pass)
    }

    fn object(&self, cause: Cause, argv: &[String], path: &Path, is_optional: bool) -> Answer {
        let ticket = &self.call.ticket;
        if lifted_by(&ticket.worktree, self.policy.settings).is_some() && !cause.is_always_denied()
        {
            return Answer::Pass;
        }
        let program = described(argv);
        let (answer, message) = if self.is_hook_set_up_by_install(&cause)
            || self.repeats_hook_install(&cause, argv)
        {
            let message = format!(
                "treefence: {program} {}. That step was skipped, and the hooks stay as they are. \
                 There is nothing to do.",
                cause.predicate()
            );
            (Answer::Pretend, message)
        } else {
            let standing = if ticket.is_lost {
                Standing::Lost
            } else {
                Standing::AtHome
            };
            let isolation = Isolation {
                worktree: ticket.worktree.clone(),
                standing,
            };
            let finding = format!("{STOPPED} {program}: it {}.", cause.predicate());
            let violation = Violation {
                cause,
                origin: Default::default(),
            };
            (
                Answer::Refuse,
                format!("{finding}\n{}", violation.remedy(Some(&isolation))),
            )
        };
        self.report(&Refusal {
            call_id: ticket.call_id.clone(),
            path: path.to_string_lossy().into_owned(),
            message,
            is_optional,
        });
        answer
    }

    /// The guard lets an installer run whose hooks are there already.
    fn repeats_hook_install(&self, cause: &Cause, argv: &[String]) -> bool {
        let common = self.call.ticket.worktree.repository();
        matches!(cause, Cause::Hooks) && crate::programs::are_hooks_installed(common, argv)
    }

    /// A refusal would fail the whole install, which has no use for the hooks.
    fn is_hook_set_up_by_install(&self, cause: &Cause) -> bool {
        let is_about_hooks = match cause {
            Cause::Config(key) => key.eq_ignore_ascii_case("core.hooksPath"),
            other => matches!(other, Cause::Hooks),
        };
        let script = self.writer.variable("npm_lifecycle_event");
        let is_cargo_build_script = self.writer.variable("OPT_LEVEL").is_some()
            && self.writer.variable("OUT_DIR").is_some();
        is_about_hooks
            && (is_cargo_build_script
                || script.is_some_and(|name| INSTALL_SCRIPTS.contains(&&*name)))
    }

    fn report(&self, refusal: &Refusal) {
        let folder = self.call.folder.as_ref();
        let is_kept =
            folder.is_some_and(|folder| folder.add_refusal(&self.call.agent(), refusal).is_ok());
        if !is_kept && !refusal.is_optional {
            _ = writeln!(io::stderr(), "{}", refusal.message);
        }
    }
}

/// Calls for the check afterwards, and records the state that it compares with.
fn mark_unseen(call: &FencedCall) {
    let ticket = &call.ticket;
    if let Some(folder) = &call.folder
        && folder.needs_unseen_mark(&ticket.call_id)
    {
        let time = SystemTime::now() - CLOCK_LAG;
        let baseline = Baseline::take(&ticket.worktree).into();
        folder.mark(&ticket.call_id, &Mark::Unseen { time, baseline });
    }
}

fn parse_change(word: &OsString) -> Option<Change> {
    use Change::*;
    [
        Write,
        Create,
        MakeDir,
        Remove,
        Attributes,
        MoveAway,
        Replace,
        HardLink,
        StartUnseen,
        Unchecked,
    ]
    .into_iter()
    .find(|change| word.as_encoded_bytes() == [*change as u8])
}

/// The start of a command line, quoted and without its secrets.
fn described(argv: &[String]) -> String {
    let mut words: Vec<_> = argv
        .iter()
        .map(|word| text::cut(word, 1000))
        .take(20)
        .collect();
    if let Some(program) = argv.first() {
        words[0] = base_name(program).into();
    }
    let line = shell_words::join(words);
    format!("`{}`", text::inert(&text::cut(&secrets::mask(&line), 120)))
}
