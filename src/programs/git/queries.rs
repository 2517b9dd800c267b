//! The subcommands that only look, and the answers that commands build paths from.

use super::repository::Repository;
use crate::effect::Access;
use crate::machine::Host;
use crate::path::partial::UNKNOWN_TEXT;
use crate::programs::options::{Style, scan_with};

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

pub fn inspect(host: &mut dyn Host, argv: &[String]) {
    let args = scan_with(&argv[1..], &["--output="], Style::SINGLE_DASH);
    args.values("--output")
        .for_each(|path| host.access(Access::Write, path));
    if matches!(
        argv[0].as_str(),
        "show" | "diff" | "blame" | "grep" | "cat-file" | "log"
    ) {
        for operand in args.operands {
            host.access(
                Access::Read,
                operand.split_once(':').map_or(operand, |(_, path)| path),
            );
        }
    }
}

pub fn print_branch(host: &mut dyn Host) {
    if host.output_matters() {
        let git = Repository::find(host).and_then(|repository| repository.checkout()?.git);
        let branch = git.and_then(|git| host.git_facts().branch(&git.own));
        host.print_lines([branch.as_deref().unwrap_or(UNKNOWN_TEXT)], true);
    }
}

pub fn rev_parse(host: &mut dyn Host, argv: &[String]) {
    let Some(repository) = host
        .output_matters()
        .then(|| Repository::find(host))
        .flatten()
    else {
        return;
    };
    let args = scan_with(&argv[1..], &["--git-path="], Style::SINGLE_DASH);
    let (own, common) = (&repository.dirs.own, &repository.dirs.common);
    for option in &args.options {
        let path = match (option.name, option.value) {
            ("--show-toplevel", _) => repository.root.as_str().into(),
            ("--git-common-dir", _) => common.clone(),
            ("--git-dir" | "--absolute-git-dir", _) => own.clone(),
            ("--git-path", Some(file)) => {
                if SHARED_FILES.iter().any(|shared| file.starts_with(shared)) {
                    common
                } else {
                    own
                }
                .join(file)
            }
            ("--abbrev-ref", _) if args.operands == ["HEAD"] => return print_branch(host),
            _ => continue,
        };
        host.print_lines([path.to_string_lossy()], true);
    }
}
