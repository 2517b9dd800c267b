//! The subcommands that only look, and the answers that commands build paths from.

use crate::effect::Access;
use crate::machine::Process;
use crate::path::partial::UNKNOWN_TEXT;
use crate::path::{from_native, to_native};
use crate::programs::options::{Style, scan_with};
use crate::programs::repository::Repository;

/// The files of a git dir that are shared by all worktrees.
const SHARED_FILES: [&str; 8] = [
    "config",
    "hooks",
    "info",
    "logs/refs",
    "objects",
    "packed-refs",
    "refs",
    "worktrees",
];

pub fn inspect(process: &mut Process, argv: &[String]) {
    let args = scan_with(&argv[1..], &["--output="], Style::SINGLE_DASH);
    for path in args.values("--output") {
        process.effects().access(Access::Write, path);
    }
    if matches!(
        argv[0].as_str(),
        "show" | "diff" | "blame" | "grep" | "cat-file" | "log"
    ) {
        for operand in args.operands {
            process.effects().access(
                Access::Read,
                operand.split_once(':').map_or(operand, |(_, path)| path),
            );
        }
    }
}

pub fn print_branch(process: &mut Process) {
    if process.stdio().output_matters() {
        let git = Repository::find(process).and_then(|repository| repository.checkout()?.git);
        let branch = git.and_then(|git| process.machine.view.git.branch(&git.own));
        process
            .stdio()
            .print_lines([branch.as_deref().unwrap_or(UNKNOWN_TEXT)], true);
    }
}

pub fn rev_parse(process: &mut Process, argv: &[String]) {
    if !process.stdio().output_matters() {
        return;
    }
    let Some(repository) = Repository::find(process) else {
        return;
    };
    let args = scan_with(&argv[1..], &["--git-path="], Style::SINGLE_DASH);
    let (own, common) = (&repository.dirs.own, &repository.dirs.common);
    for option in &args.options {
        let path = match (option.name, option.value) {
            ("--show-toplevel", _) => to_native(&repository.root),
            ("--git-common-dir", _) => common.clone(),
            ("--git-dir" | "--absolute-git-dir", _) => own.clone(),
            ("--git-path", Some(file)) => {
                let is_shared = SHARED_FILES.iter().any(|shared| file.starts_with(shared));
                let git_dir = if is_shared { common } else { own };
                git_dir.join(file)
            }
            ("--abbrev-ref", _) if args.operands == ["HEAD"] => return print_branch(process),
            _ => continue,
        };
        process.stdio().print_lines([from_native(&path)], true);
    }
}
