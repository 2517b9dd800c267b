//! git's aliases.

use crate::machine::{Language, Process, Script};
use crate::programs::repository::Repository;

/// `settings` are the command's own `-c` options.
pub fn find(
    process: &mut Process,
    name: &str,
    settings: &[&str],
) -> Result<Option<String>, String> {
    let key = format!("alias.{name}");
    let given = settings
        .iter()
        .rev()
        .find_map(|setting| setting.strip_prefix(&key)?.strip_prefix('='));
    if let Some(alias) = given {
        return Ok(Some(alias.to_owned()));
    }
    let git_dir = Repository::find(process).map(|repository| repository.dirs.own);
    process.machine.view.git.alias(git_dir.as_deref(), name)
}

/// `invoke` runs git with other words.
pub fn run(
    process: &mut Process,
    alias: &str,
    argv: &[String],
    invoke: impl FnOnce(&mut Process, &[String]),
) {
    if let Some(script) = alias.strip_prefix('!') {
        // git runs a shell alias at the top of the checkout.
        if let Some(repository) = Repository::find(process) {
            process.change_dir(&repository.root);
        }
        process.run_script(
            Language::Bash,
            Script::Text(&format!("{script} \"$@\"")),
            argv,
        );
    } else if let Ok(words) = shell_words::split(alias) {
        invoke(process, &[&words, &argv[1..]].concat());
    }
}
