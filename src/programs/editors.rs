//! `ed`, `patch` and `sqlite3`, where the script decides what is written.

use super::options::{Style, scan, scan_with};
use crate::effect::Access;
use crate::machine::Process;
use crate::path::partial::is_known;

pub fn ed(process: &mut Process, argv: &[String]) {
    let args = scan(argv, "-p,--prompt=");
    let file = args.operands.iter().find(|operand| **operand != "-");
    if let Some(file) = file {
        process.effects().access(Access::Read, file);
    }
    let script = process.stdio().input().text;
    let mut in_text = false;
    for line in script.lines() {
        let command = line.trim_start_matches(|c: char| c.is_ascii_digit() || ",$.%;".contains(c));
        let (name, path) = command
            .split_once(' ')
            .map_or((command, None), |(name, path)| (name, Some(path.trim())));
        match name {
            _ if in_text => in_text = line != ".",
            "a" | "i" | "c" => in_text = true,
            _ if matches!(name, "w" | "W" | "wq" | "x") || !is_known(name) => {
                if let Some(path) = path.or(file.copied()) {
                    process.effects().access(Access::Write, path);
                }
            }
            _ => {}
        }
    }
}

/// Without a file operand, patch stays below its directory: it rejects `..` and absolute names.
pub fn patch(process: &mut Process, argv: &[String]) {
    let spec = "-d,--directory= -o,--output= -r,--reject-file= --dry-run,--check,-C -b,--backup \
                -i,--input,-p,--strip,-B,--prefix,-z,--suffix,-F,--fuzz,-D,-V,-Y,-g=";
    let args = scan(argv, spec);
    if args.has("--dry-run") {
        return;
    }
    for folder in args.values("-d") {
        process.change_dir(folder);
    }
    for path in args.values("-r") {
        process.effects().write_unless_stdout(path);
    }
    match (args.value("-o"), args.operands.first()) {
        (Some(output), _) => process.effects().write_unless_stdout(output),
        (None, Some(file)) => process.effects().access(Access::Entry, file),
        (None, None) => process.effects().access(Access::Into, "."),
    }
}

pub fn sqlite(process: &mut Process, argv: &[String]) {
    let spec = "\
        -readonly,--readonly -cmd,--cmd= -init,--init,-separator,--separator,-newline,-nullvalue,\
        -vfs=";
    let args = scan_with(&argv[1..], &[spec], Style::SINGLE_DASH);
    let Some((database, statements)) = args.operands.split_first() else {
        return;
    };
    let script = if statements.is_empty() {
        process.stdio().input().text.to_string()
    } else {
        statements.join("\n")
    };
    let mut only_reads = true;
    for line in args
        .values("-cmd")
        .chain(script.lines().filter(|line| line.starts_with('.')))
    {
        let words = shell_words::split(line).unwrap_or_default();
        match words.first().map_or("", String::as_str) {
            ".output" | ".once" | ".backup" | ".save" | ".clone" => {
                if let Some(path) = words[1..].last() {
                    process.effects().access(Access::Write, path);
                }
            }
            ".import" | ".read" | ".restore" => only_reads = false,
            _ => {}
        }
    }
    let sql: Vec<_> = script
        .lines()
        .filter(|line| !line.starts_with('.') && !line.starts_with("--"))
        .collect();
    for statement in sql
        .join(" ")
        .split(';')
        .map(str::trim)
        .filter(|statement| !statement.is_empty())
    {
        let lower = statement.to_ascii_lowercase();
        let has = |words: &[&str]| lower.split_whitespace().any(|word| words.contains(&word));
        if lower.starts_with("vacuum into") {
            if let Some(path) = statement.split('\'').nth(1) {
                process.effects().access(Access::Write, path);
            }
            continue;
        }
        only_reads &= ["select", "explain", "values"]
            .iter()
            .any(|verb| lower.starts_with(verb))
            || (lower.starts_with("pragma") && !lower.contains('='))
            || (lower.starts_with("with") && !has(&["insert", "update", "delete", "replace"]));
    }
    let (path, query) = database
        .strip_prefix("file:")
        .map_or((*database, ""), |uri| {
            uri.split_once('?').unwrap_or((uri, ""))
        });
    if path != ":memory:" {
        let is_read_only = only_reads || args.has("-readonly") || query.contains("mode=ro");
        let access = if is_read_only {
            Access::Read
        } else {
            Access::Write
        };
        process.effects().access(access, path);
    }
}
