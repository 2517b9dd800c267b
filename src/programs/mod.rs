//! What a program does with its arguments.
//!
//! Most programs are one row in `tables/`. Those whose arguments need more than a row can say have
//! a function here, which `model` finds by name. A program with neither is read as a script if it
//! is one, and is otherwise left to `unknown`. Each reports its effects and its output to a
//! [`Process`], and touches nothing itself.

mod awk;
mod editors;
mod files;
mod filters;
mod find;
mod git;
mod git_hooks;
mod implied;
mod interpreters;
mod launchers;
mod network;
pub mod options;
mod pattern;
mod powershell;
mod printers;
mod python;
mod repository;
mod row;
mod script_file;
mod search;
mod sed;
mod signals;
mod table;
mod tar;
pub mod tokens;
mod transfer;
mod unknown;
pub(crate) mod virtual_env;
pub mod windows;

pub use git::from_subcommand as git_subcommand;
pub use git_hooks::are_installed as are_hooks_installed;
pub use pattern::CommandPattern;
pub use printers::format;
pub use row::Row;
pub use table::Table;
pub use unknown::describe as describe_unknown;

use crate::machine::{FileKind, Process};
use crate::path::Flavour;
use crate::path::partial::base_name;

type Model = fn(&mut Process, &[String]);

/// Tells `process` what the command `argv` would do.
pub fn describe(process: &mut Process, table: &Table, argv: &[String]) {
    let stem = windows::without_extension(&argv[0]);
    if stem.is_some() || process.machine.view.flavour != Flavour::Posix {
        return describe_on_windows(process, table, argv);
    }
    // `scripts/install` is not install(1).
    let is_installed = is_installed(&argv[0]);
    if is_installed && describe_by_name(process, table, argv) {
        return;
    }
    if script_file::run(process, argv) {
        return;
    }
    if is_installed || !describe_by_name(process, table, argv) {
        unknown::describe(process, argv);
    }
}

fn is_installed(program: &str) -> bool {
    let folder = program.rsplit('/').nth(1);
    matches!(folder, None | Some("bin" | "sbin" | ".bin" | "gnubin"))
}

/// There a program's name has any case, and may have an extension and backslashes.
fn describe_on_windows(process: &mut Process, table: &Table, argv: &[String]) {
    let mut slashed = argv.to_vec();
    slashed[0] = Flavour::Windows.slashed(&argv[0]).into_owned();
    let path = &slashed[0];
    let mut plain = argv.to_vec();
    plain[0] = windows::without_extension(path)
        .unwrap_or(path)
        .to_lowercase();
    let is_installed = is_installed(&plain[0]);
    if is_installed && describe_by_name(process, table, &plain) {
        return;
    }
    if windows::is_batch_file(path) && process.files().kind(path, true) == FileKind::File {
        return windows::run_batch_file(process, &slashed);
    }
    if script_file::run(process, &slashed) {
        return;
    }
    if is_installed || !describe_by_name(process, table, &plain) {
        unknown::describe(process, &plain);
    }
}

/// Returns false if the program is not known.
fn describe_by_name(process: &mut Process, table: &Table, argv: &[String]) -> bool {
    let name = base_name(&argv[0]);
    if !table.is_taught(name)
        && let Some(model) = model(name)
    {
        model(process, argv);
        return true;
    }
    if table.describe(process, name, &argv[1..]) {
        return true;
    }
    // Homebrew installs the GNU tools as `gsed`, `gcp` and so on.
    let Some(plain) = name.strip_prefix('g').filter(|plain| plain.len() > 1) else {
        return false;
    };
    let Some(model) = model(plain) else {
        return table.describe(process, plain, &argv[1..]);
    };
    model(process, argv);
    true
}

/// Whether the program only passes its input on or shows it, so that no effect depends on it.
pub fn only_shows_input(name: &str) -> bool {
    matches!(
        name,
        "awk"
            | "cat"
            | "column"
            | "cut"
            | "egrep"
            | "grep"
            | "head"
            | "jq"
            | "less"
            | "nl"
            | "rg"
            | "sed"
            | "sort"
            | "tail"
            | "tr"
            | "uniq"
            | "wc"
    )
}

/// Whether the program writes nothing, whichever files it is given.
pub fn only_looks(name: &str) -> bool {
    matches!(
        name,
        "cat" | "du" | "echo" | "file" | "grep" | "head" | "ls" | "rg" | "stat" | "tail" | "wc"
    )
}

fn model(name: &str) -> Option<Model> {
    // `python3.12` and `pip3` are `python` and `pip`.
    let family = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    Some(match family {
        "awk" | "gawk" | "mawk" | "nawk" => awk::awk,
        "basename" => printers::basename,
        "bash" | "sh" | "zsh" | "dash" | "ksh" | "ash" => launchers::shell,
        "cat" => filters::cat,
        "chmod" | "chown" | "chgrp" => files::change_attributes,
        "cp" => transfer::cp,
        "curl" => network::curl,
        "cut" => filters::cut,
        "dd" => files::dd,
        "dirname" => printers::dirname,
        "echo" => printers::echo,
        "ed" => editors::ed,
        "env" => launchers::env,
        "fd" | "fdfind" => find::fd,
        "find" => find::find,
        "git" => git::git,
        "grep" | "egrep" | "fgrep" | "rg" | "ag" => search::grep,
        "head" | "tail" => filters::head_or_tail,
        "install" => transfer::install,
        "kill" => signals::kill,
        "killall" => signals::killall,
        "ln" | "link" => transfer::ln,
        "ls" => search::ls,
        "mktemp" => files::mktemp,
        "mv" => transfer::mv,
        "node" | "nodejs" | "tsx" | "ts-node" => interpreters::node,
        "parallel" => launchers::parallel,
        "patch" => editors::patch,
        "perl" | "ruby" | "php" => interpreters::perl_or_kin,
        "pgrep" => signals::pgrep,
        "pip" => python::pip,
        "pkill" => signals::pkill,
        "powershell" | "pwsh" => powershell::pwsh,
        "printenv" => printers::printenv,
        "printf" => printers::printf,
        "python" | "pypy" => python::python,
        "realpath" | "readlink" => printers::realpath,
        "rsync" => network::rsync,
        "scp" => network::scp,
        "sed" => sed::sed,
        "sqlite" => editors::sqlite,
        "tar" | "bsdtar" => tar::tar,
        "tee" => files::tee,
        "tr" => filters::tr,
        "which" => printers::which,
        "xargs" => launchers::xargs,
        _ => return windows::model(name),
    })
}
