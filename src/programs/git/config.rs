//! The subcommands that change the shared config file.

use crate::effect::{Access, GitChange};
use crate::machine::Process;
use crate::programs::options::{Style, scan, scan_with};
use crate::programs::repository;

pub fn config(process: &mut Process, argv: &[String]) {
    let spec = "-f,--file= --global,--system,--worktree --type,--default,--blob,--comment,--value= \
                --get,--get-all,--get-regexp,--get-urlmatch,--get-color,--get-colorbool,-l,--list \
                --unset,--unset-all,--remove-section,--rename-section,-e,--edit";
    let args = scan_with(&argv[1..], &[spec], Style::EXACT);
    let key = match &args.operands[..] {
        _ if args.has("--get") => return,
        ["get" | "list", ..] => return,
        [
            "set" | "unset" | "remove-section" | "rename-section",
            key,
            ..,
        ]
        | [key, _, ..] => key,
        [key] if args.has("--unset") || *key == "edit" => key,
        [] if args.has("--unset") => "edit",
        _ => return,
    };
    if let Some(file) = args.value("-f") {
        process.effects().access(Access::Write, file);
    } else if !args.has("--global") {
        // A branch's own section concerns only the checkout that has the branch.
        let branch = key
            .strip_prefix("branch.")
            .and_then(|rest| rest.rsplit_once('.'));
        let change = match branch {
            Some((name, _)) => GitChange::Branch(Some(name.to_owned())),
            None => GitChange::Config(key.to_owned()),
        };
        repository::report(process, change);
    }
}

pub fn remote(process: &mut Process, argv: &[String]) {
    if let [
        "set-url" | "remove" | "rm" | "rename" | "set-branches",
        name,
        ..,
    ] = scan(argv, "").operands[..]
    {
        repository::report(process, GitChange::Config(format!("remote.{name}")));
    }
}
