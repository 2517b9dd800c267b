//! git's aliases.

use super::repository::Repository;
use crate::machine::{Host, Script};

/// `settings` are the command's own `-c` options.
pub fn find(host: &mut dyn Host, name: &str, settings: &[&str]) -> Option<String> {
    let key = format!("alias.{name}");
    let given = settings
        .iter()
        .rev()
        .find_map(|setting| setting.strip_prefix(&key)?.strip_prefix('='));
    if let Some(alias) = given {
        return Some(alias.to_owned());
    }
    let git_dir = Repository::find(host).map(|repository| repository.dirs.own);
    host.git_facts().alias(git_dir.as_deref(), name)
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
