//! git's aliases. They may come from any of its config files and their includes, so this rare path asks git.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;

use super::repository::Repository;
use crate::git::Git;
use crate::machine::{Host, Script};

thread_local! {
    /// git's answer for each repository, so that a loop asks once.
    static LISTED: RefCell<BTreeMap<PathBuf, String>> = RefCell::default();
}

/// `settings` are the command's own `-c` options.
pub fn find(host: &mut dyn Host, name: &str, settings: &[&str]) -> Option<String> {
    let key = format!("alias.{name}");
    let given = settings
        .iter()
        .rev()
        .find_map(|setting| setting.strip_prefix(&key)?.strip_prefix('='));
    given.map(str::to_owned).or_else(|| {
        let git_dir = Repository::find(host)
            .map(|repository| repository.dirs.own)
            .filter(|git_dir| git_dir.exists());
        LISTED.with_borrow_mut(|listed| {
            let list = |folder: &PathBuf| {
                Git::at(folder)
                    .args(["config", "-z", "--get-regexp", "^alias"])
                    .text()
            };
            let aliases = listed
                .entry(git_dir.unwrap_or("/".into()))
                .or_insert_with_key(|folder| list(folder).unwrap_or_default());
            aliases
                .rsplit('\0')
                .find_map(|entry| Some(entry.strip_prefix(&key)?.strip_prefix('\n')?.to_owned()))
        })
    })
}

/// `invoke` runs git with other words.
pub fn run(
    host: &mut dyn Host,
    alias: &str,
    argv: &[String],
    invoke: impl FnOnce(&mut dyn Host, &[String]),
) {
    if let Some(script) = alias.strip_prefix('!') {
        // git runs a shell alias at the top of the checkout.
        if let Some(repository) = Repository::find(host) {
            host.change_dir(&repository.root);
        }
        host.run_shell(Script::Text(&format!("{script} \"$@\"")), argv);
    } else if let Ok(words) = shell_words::split(alias) {
        invoke(host, &[&words, &argv[1..]].concat());
    }
}
