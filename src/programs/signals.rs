//! `pkill`, `killall` and a `kill` that is fed by `pgrep`, which choose processes from the whole
//! machine.
//!
//! Each is reported as the `pgrep` command that would list the same processes.

use std::mem;

use super::options::{self, Args, Style};
use crate::effect::Report;
use crate::machine::Process;
use crate::path::partial::{self, PROCESS_IDS, base_name};

const SIGNALS: &str = "ABRT ALRM BUS CHLD CONT FPE HUP ILL INFO INT IO KILL PIPE POLL PROF PWR \
    QUIT SEGV STOP SYS TERM TRAP TSTP TTIN TTOU URG USR1 USR2 VTALRM WINCH XCPU XFSZ";
/// The options that choose processes, which `pgrep` has too.
const CHOOSING: &str = "-f,--full -i,--ignore-case -n,--newest -o,--oldest -x,--exact \
    -v,--inverse -A,--ignore-ancestors -L,--logpidfile -g,--pgroup= -G,--group= -O,--older= \
    -P,--parent= -s,--session= -t,--terminal= -u,--euid= -U,--uid= -F,--pidfile= -r,--runstates= \
    --cgroup= --ns= --nslist= --env=";
const PKILL: &str = "--signal= -q,--queue= -h,--help -V,--version";
const PGREP: &str = "-c,--count -d,--delimiter=";
const KILL: &str = "--signal,-s,-n= -h,--help,-l,-L -V,--version";
const KILLALL: &str = "--signal,-s= -u,--user= -o,--older-than= -y,--younger-than= -n,--ns= \
    -Z,--context= -r,--regexp,-m -I,--ignore-case -h,--help,-l,--list -V,--version";
/// Linux keeps this much of a program's name.
const NAME_LENGTH: usize = 15;

pub fn pkill(process: &mut Process, argv: &[String]) {
    let words = with_signal_as_option(argv);
    let args = options::scan_with(&words, &[CHOOSING, PKILL], Style::GNU);
    if !sends_nothing(&args) {
        let query = query_for(process, &args);
        report(process, query);
    }
}

pub fn pgrep(process: &mut Process, argv: &[String]) {
    let args = options::scan_with(&argv[1..], &[CHOOSING, PGREP], Style::GNU);
    if process.stdio().output_matters() && !args.has("-c") {
        let asked = (
            query_for(process, &args),
            process.machine.recorder.decisions,
        );
        process.machine.pgreps.push(asked);
        process.stdio().print_lines([PROCESS_IDS], false);
    }
}

pub fn kill(process: &mut Process, argv: &[String]) {
    let words = with_signal_as_option(argv);
    let args = options::scan_with(&words, &[KILL], Style::GNU);
    if sends_nothing(&args) || !args.operands.contains(&PROCESS_IDS) {
        return;
    }
    for (query, decisions) in mem::take(&mut process.machine.pgreps) {
        // A test since then may have picked among the ids.
        if decisions == process.machine.recorder.decisions {
            report(process, query);
        }
    }
}

fn query_for(process: &Process, args: &Args) -> Vec<String> {
    let mut query = Vec::new();
    for given in &args.options {
        if !CHOOSING.split(' ').any(|term| term == given.term) {
            continue;
        }
        query.push(given.name.to_owned());
        query.extend(given.value.map(|value| match given.name {
            "-F" => process.files().resolve(value).to_string(),
            _ => value.to_owned(),
        }));
    }
    query.push("--".into());
    query.extend(args.command(0));
    query
}

pub fn killall(process: &mut Process, argv: &[String]) {
    let words = with_signal_as_option(argv);
    let args = options::scan_with(&words, &[KILLALL], Style::GNU);
    if sends_nothing(&args) {
        return;
    }
    let mut query = Vec::new();
    if args.has("-I") {
        query.push("-i".to_owned());
    }
    if let Some(user) = args.value("-u") {
        query.extend(["-U".into(), user.into()]);
    } else if args.operands.is_empty() {
        return;
    }
    let known = args.operands.iter().filter(|name| partial::is_known(name));
    let patterns: Vec<_> = if args.has("-r") {
        known.map(|pattern| (*pattern).to_owned()).collect()
    } else {
        known.map(|name| pattern_for(base_name(name))).collect()
    };
    if !patterns.is_empty() {
        query.extend(["--".into(), patterns.join("|")]);
    } else if !args.operands.is_empty() {
        return;
    }
    report(process, query);
}

fn report(process: &mut Process, query: Vec<String>) {
    if query.iter().all(|word| partial::is_known(word)) {
        process.effects().report(Report::Signals(query));
    }
}

/// The arguments, with `-9` or `-KILL` spelled as `--signal=`, since they are no bundles.
fn with_signal_as_option(argv: &[String]) -> Vec<String> {
    let respell = |word: &String| match word.strip_prefix('-') {
        Some(signal) if is_signal(signal) => format!("--signal={signal}"),
        _ => word.clone(),
    };
    argv[1..].iter().map(respell).collect()
}

fn is_signal(word: &str) -> bool {
    let word = word.to_ascii_uppercase();
    let name = word.strip_prefix("SIG").unwrap_or(&word);
    name.parse::<u8>().is_ok() || SIGNALS.split(' ').any(|signal| signal == name)
}

/// Signal 0 only tests whether a process exists.
fn sends_nothing(args: &Args) -> bool {
    args.has("-h") || args.has("-V") || args.value("--signal") == Some("0")
}

/// An extended regular expression for the processes that are called `name`.
fn pattern_for(name: &str) -> String {
    let mut pattern = String::from("^");
    for c in name.chars().take(NAME_LENGTH) {
        if r"\.[()*+?{|^$".contains(c) {
            pattern.push('\\');
        }
        pattern.push(c);
    }
    if name.chars().count() <= NAME_LENGTH {
        pattern.push('$');
    }
    pattern
}
