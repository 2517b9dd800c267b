//! The commands that run outside the fence, and the tickets that tell the launcher so.

use std::path::Path;

use crate::journal::shelf::TICKETS;
use crate::partial::base_name;
use crate::settings::Settings;

/// Each row is a program, then words that its arguments must hold or, after `!`, must not. `|` separates choices.
const NEEDS_MORE: [&str; 9] = [
    // Privileges, which a user namespace takes away.
    "sudo|doas|su|pkexec|newgrp|sg|passwd|crontab|at|ping|chown|chgrp|mount|umount|fusermount|fusermount3|sshfs",
    "podman|podman-compose|buildah|skopeo|nerdctl|rootlesskit|apptainer|singularity|distrobox|toolbox|snap|flatpak",
    // Hard links, which cannot cross the edge of a mount.
    "ln|link !-s|--symbolic",
    "cp -l|--link",
    "rsync --link-dest",
    "pnpm|bun install|i|add|update|up|rebuild|dedupe",
    "uv sync|add|remove|install|venv",
    "conda|mamba|micromamba|pixi create|install|update",
    // A worktree beside the agent's own lies in a read-only folder.
    "git worktree add|move|remove",
];

pub fn needs_more(argv: &[String], settings: &Settings) -> bool {
    let Some((program, args)) = argv.split_first() else {
        return false;
    };
    let is_given = |word: &str| {
        let letter = word.strip_prefix('-').filter(|letter| letter.len() == 1);
        let is_bundled = |arg: &str| {
            arg.starts_with('-')
                && !arg.starts_with("--")
                && letter.is_some_and(|letter| arg.contains(letter))
        };
        args.iter()
            .any(|arg| arg.split('=').next() == Some(word) || is_bundled(arg))
    };
    NEEDS_MORE
        .into_iter()
        .chain(settings.unfenced.iter().map(String::as_str))
        .any(|row| {
            let mut words = row.split_ascii_whitespace();
            words
                .next()
                .is_some_and(|names| names.split('|').any(|name| name == base_name(program)))
                && words.all(|choices| {
                    choices.trim_start_matches('!').split('|').any(is_given)
                        != choices.starts_with('!')
                })
        })
}

/// The launcher knows a call only by its text and by the checkout that it starts in.
fn key(checkout: &Path, command: &str) -> Vec<u8> {
    [
        checkout.as_os_str().as_encoded_bytes(),
        b"\0",
        command.trim().as_bytes(),
    ]
    .concat()
}

pub fn issue_ticket(checkout: &Path, command: &str) {
    TICKETS.put(key(checkout, command), &());
}

pub fn has_ticket(checkout: &Path, command: &str) -> bool {
    TICKETS.get::<()>(key(checkout, command)).is_some()
}

/// Returns whether there was one.
pub fn return_ticket(checkout: &Path, command: &str) -> bool {
    TICKETS.remove(key(checkout, command))
}
