//! The subcommands that change the shared config file.

use super::conditions;
use super::options::scan;
use crate::effect::{Access, GitChange, Report};
use crate::machine::Process;
use crate::path::partial::is_known;
use crate::programs::options::Args;
use crate::programs::repository::{self, Repository};

pub fn config(process: &mut Process, argv: &[String]) {
    let spec = "--global,--system,--worktree --add,--append \
                --get,--get-all,--get-regexp,--get-urlmatch,--get-color,--get-colorbool,-l,--list \
                --unset,--unset-all,--remove-section,--rename-section,-e,--edit";
    let args = scan(argv, spec);
    let key = match &args.operands[..] {
        _ if args.has("--get") => return conditions::note_config_question(process),
        ["get" | "list", ..] => return conditions::note_config_question(process),
        [
            "set" | "unset" | "remove-section" | "rename-section",
            key,
            ..,
        ]
        | [key, _, ..] => key,
        [key] if args.has("--unset") || *key == "edit" => key,
        [] if args.has("--unset") => "edit",
        _ => return conditions::note_config_question(process),
    };
    if let Some(file) = args.value("-f") {
        process.effects().access(Access::Write, file);
    } else if !args.has("--global") && may_change(process, &args, key) {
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

/// False if the config already is as the command wants it, or if the command only fills in a key
/// that has a value.
fn may_change(process: &mut Process, args: &Args, key: &str) -> bool {
    let Some(repository) = Repository::find(process) else {
        return true;
    };
    if process.machine.purpose.in_hindsight || !is_known(key) {
        return true;
    }
    let is_checked = conditions::is_checked(process, process.machine.view.git.asked_about_config);
    let Ok(config) = process.machine.view.git.config(Some(&repository.dirs.own)) else {
        return true;
    };
    let settings = config.iter().filter(|it| it.key.eq_ignore_ascii_case(key));
    let local: Vec<&str> = settings
        .clone()
        .filter(|it| it.is_local)
        .map(|it| &*it.value)
        .collect();
    let value = match args.operands[..] {
        ["unset", _] => return !local.is_empty(),
        // `--remove-section` is one of these, too.
        [_] => {
            return key == "edit"
                || config
                    .iter()
                    .any(|it| it.is_local && is_within(&it.key, key));
        }
        ["set", _, value] => value,
        [first, value] if first == key && !args.has("--unset") => value,
        _ => return true,
    };
    if is_checked && settings.count() > 0 {
        process.effects().report(Report::UnseenCode);
        return false;
    }
    args.has("--add") || local != [value]
}

/// Whether `key` is `name`, or lies in the section `name`.
fn is_within(key: &str, name: &str) -> bool {
    format!("{key}.")
        .to_lowercase()
        .starts_with(&format!("{name}.").to_lowercase())
}

pub fn remote(process: &mut Process, argv: &[String]) {
    let (changed, added) = match scan(argv, "").operands[..] {
        ["add", name, ..] => (None, Some(name)),
        ["rename", old, new] => (Some(old), Some(new)),
        ["set-url" | "remove" | "rm" | "set-branches", name, ..] => (Some(name), None),
        _ => return,
    };
    let Some(repository) = Repository::find(process) else {
        return;
    };
    // A remote that does not exist yet can only be one that this call adds.
    if let Some(name) = changed
        && may_exist(process, &repository, name)
    {
        repository.report(process, GitChange::Config(format!("remote.{name}")));
    }
    if let Some(name) = added
        && !may_exist(process, &repository, name)
    {
        repository.report(process, GitChange::AddRemote(name.to_owned()));
    }
}

fn may_exist(process: &mut Process, repository: &Repository, remote: &str) -> bool {
    if process.machine.purpose.in_hindsight || !is_known(remote) {
        return true;
    }
    let section = format!("remote.{remote}");
    match process.machine.view.git.config(Some(&repository.dirs.own)) {
        Ok(config) => config.iter().any(|it| is_within(&it.key, &section)),
        Err(_) => true,
    }
}
