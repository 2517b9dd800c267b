//! The options of git's subcommands that take a separate value, which is then no operand.

use crate::programs::options::{Args, Style, scan_with};

const TRANSFER: &str = "--upload-pack= --depth,--shallow-since,--shallow-exclude= --deepen= \
    --refmap= -o,--server-option= --negotiation-tip,--negotiation-restrict,--negotiation-include= \
    --filter=";
const MERGE: &str = "-s,--strategy= -X,--strategy-option= --cleanup=";
const PATHSPEC: &str = "--pathspec-from-file= -U,--unified= --inter-hunk-context=";

/// A subcommand, and the specs of its options with a value.
const VALUES: &[(&str, &[&str])] = &[
    ("add", &[PATHSPEC, "--chmod="]),
    (
        "apply",
        &["--exclude,--include,--whitespace,-p,-C= --build-fake-ancestor= --directory="],
    ),
    (
        "branch",
        &["-u,--set-upstream-to= --format,--sort,--points-at= \
        --contains,--no-contains,--merged,--no-merged="],
    ),
    ("checkout", &[PATHSPEC, "-B= -b,--orphan= --conflict="]),
    ("checkout-index", &["--prefix= --stage="]),
    ("clean", &["-e,--exclude="]),
    (
        "clone",
        &[
            TRANSFER,
            "--separate-git-dir= --template= -b,--branch,--origin,-u,-c,--config= \
        -j,--jobs,--reference,--reference-if-able,--ref-format,--bundle-uri,--revision=",
        ],
    ),
    (
        "commit",
        &[
            PATHSPEC,
            "-m,--message,-F,--file,-C,--reuse-message,-c,--reedit-message= \
        --author,--date,--fixup,--squash,--trailer,-t,--template,--cleanup=",
        ],
    ),
    (
        "config",
        &["-f,--file= -t,--type,--default,--blob,--comment,--value,--url="],
    ),
    ("diagnose", &["-o,--output-directory= -s,--suffix,--mode="]),
    ("difftool", &["-x,--extcmd= -t,--tool="]),
    (
        "fast-export",
        &[
            "--export-marks= --import-marks,--import-marks-if-exists,--progress= \
        --signed-tags,--signed-commits,--tag-of-filtered-object,--reencode,--refspec= \
        --anonymize-map=",
        ],
    ),
    (
        "fetch",
        &[
            TRANSFER,
            "-j,--jobs,--submodule-prefix,--recurse-submodules-default=",
        ],
    ),
    (
        "init",
        &["--separate-git-dir= --template= -b,--initial-branch,--object-format,--ref-format="],
    ),
    (
        "interpret-trailers",
        &["--trailer,--where,--if-exists,--if-missing="],
    ),
    ("merge", &[MERGE, "-m,--message,-F,--file,--into-name="]),
    ("pull", &[TRANSFER, MERGE]),
    (
        "push",
        &["--repo= --receive-pack,--exec= -o,--push-option,--recurse-submodules="],
    ),
    (
        "read-tree",
        &["--index-output= --prefix,--super-prefix,--exclude-per-directory="],
    ),
    (
        "rebase",
        &[
            MERGE,
            "-x,--exec= --onto,--whitespace,--empty,-C,--trailer=",
        ],
    ),
    ("remote", &["-t,--track,-m,--master="]),
    (
        "replay",
        &["--advance,--revert,--ref= --onto= --ref-action="],
    ),
    ("reset", &[PATHSPEC]),
    ("restore", &[PATHSPEC, "-s,--source= --conflict="]),
    ("rm", &[PATHSPEC]),
    ("stash", &[PATHSPEC, "-m,--message="]),
    (
        "switch",
        &["-B,-C,--force-create= -c,--create,--orphan= --conflict="],
    ),
];

/// Scans a command line from its subcommand on. `spec` has the further options of interest.
pub fn scan<'a>(argv: &'a [String], spec: &'a str) -> Args<'a> {
    let row = VALUES.iter().find(|(name, _)| *name == argv[0]);
    let specs = [&[spec][..], row.map_or(&[][..], |(_, specs)| specs)].concat();
    let style = match argv[0].as_str() {
        // With the others, a switch that is not listed would pass for an abbreviation.
        "branch" | "clone" | "init" | "stash" => Style::GNU,
        _ => Style::EXACT,
    };
    scan_with(&argv[1..], &specs, style)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::git::Git;

    #[test]
    fn every_option_that_git_lists_with_a_value_takes_one() {
        let folder = tempfile::tempdir().unwrap();
        let git = || Git::at(folder.path());
        git().arg("init").run().unwrap();
        let mut checked = 0;
        let nested = ["config get", "config set", "config unset", "stash push"];
        for command in VALUES.iter().map(|(name, _)| *name).chain(nested) {
            let mut ask = git()
                .args(command.split(' '))
                .arg("--git-completion-helper-all");
            // An older git lacks some subcommands, and then lists nothing.
            let listing = String::from_utf8(ask.output().unwrap().stdout).unwrap();
            for option in listing
                .split_whitespace()
                .filter_map(|it| it.strip_suffix('='))
            {
                let name = command.split(' ').next().unwrap();
                let argv = [name, option, "value"].map(str::to_owned);
                assert!(
                    scan(&argv, "").operands.is_empty(),
                    "git {command} {option}"
                );
                checked += 1;
            }
        }
        assert!(checked > 80, "{checked}");
    }
}
