//! Programs that are scripts on disk.

use crate::machine::{FileKind, Language, Process, Script};
use crate::path::partial::{base_name, is_known, join};

/// Runs `argv[0]` as its first line says. Returns false if it is no script, or cannot be read.
pub fn run(process: &mut Process, argv: &[String]) -> bool {
    let Some(path) = find_program(process, &argv[0]) else {
        return false;
    };
    let Some(text) = process.read_script(&path) else {
        return false;
    };
    let first_line = text
        .strip_prefix("#!")
        .and_then(|rest| rest.lines().next())
        .unwrap_or("sh");
    let interpreter: Vec<String> = first_line.split_whitespace().map(str::to_owned).collect();
    let args = [std::slice::from_ref(&path), &argv[1..]].concat();
    match interpreter.first().map(|program| base_name(program)) {
        Some("sh" | "bash") | None => {
            process.run_script(Language::Bash, Script::File(&path), &args)
        }
        Some(_) => process.run(".", &[interpreter, args].concat()),
    }
    true
}

/// Only the folders that the command itself puts on PATH are searched: the rest hold installed
/// programs.
fn find_program(process: &mut Process, name: &str) -> Option<String> {
    if name.contains('/') {
        return Some(name.to_owned());
    }
    let (path, inherited) = (
        process.variable("PATH")?,
        std::env::var("PATH").unwrap_or_default(),
    );
    let added = path
        .split(':')
        .filter(|folder| *path != inherited && !inherited.split(':').any(|known| known == *folder));
    added
        .map(|folder| join(".", &join(folder, name)))
        .find(|file| is_known(file) && process.files().kind(file, true) == FileKind::File)
}
