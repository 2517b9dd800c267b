//! The command line of `pwsh` and of Windows PowerShell.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::unknown;
use crate::machine::{Language, Process, Script};
use crate::path::partial::base_name;

/// Options that take a value and are of no interest, each with the length that it may be cut to.
const VALUED: [(&str, usize); 10] = [
    ("configurationname", 6),
    ("ep", 2),
    ("executionpolicy", 2),
    ("if", 2),
    ("inputformat", 3),
    ("of", 2),
    ("outputformat", 1),
    ("psconsolefile", 3),
    ("settingsfile", 8),
    ("windowstyle", 1),
];

pub fn pwsh(process: &mut Process, argv: &[String]) {
    let mut rest = &argv[1..];
    while let [word, after @ ..] = rest
        && let Some(option) = word.strip_prefix('-')
    {
        let option = option.trim_start_matches('-').to_ascii_lowercase();
        let is =
            |name: &str, shortest: usize| option.len() >= shortest && name.starts_with(&option);
        let value = after.first().map_or("", String::as_str);
        rest = after;
        if is("command", 1) || option == "cwa" || option == "commandwithargs" {
            return run_text(process, &after.join(" "));
        } else if is("file", 1) {
            return run_file(process, after);
        } else if is("encodedcommand", 1) || option == "ec" {
            return match decode(value) {
                Some(text) => run_text(process, &text),
                None => unknown::run_here(process, &[]),
            };
        } else if is("workingdirectory", 2) || option == "wd" {
            process.change_dir(value);
            rest = after.get(1..).unwrap_or_default();
        } else if VALUED.iter().any(|(name, shortest)| is(name, *shortest)) {
            rest = after.get(1..).unwrap_or_default();
        } else if after.is_empty() && (is("version", 1) || is("help", 1)) {
            return;
        }
    }
    // Windows PowerShell takes its first operand for a command, and pwsh for a file.
    if base_name(&argv[0])
        .to_ascii_lowercase()
        .starts_with("powershell")
    {
        run_text(process, &rest.join(" "));
    } else {
        run_file(process, rest);
    }
}

/// Without text, or with `-`, it reads its standard input.
fn run_text(process: &mut Process, text: &str) {
    let text = match text {
        "" | "-" => process.stdio().input().text,
        _ => text.into(),
    };
    process.run_script(Language::PowerShell, Script::Text(&text), &[]);
}

fn run_file(process: &mut Process, words: &[String]) {
    match words {
        [path, args @ ..] if path != "-" => {
            process.run_script(Language::PowerShell, Script::File(path), args);
        }
        _ => run_text(process, "-"),
    }
}

fn decode(encoded: &str) -> Option<String> {
    let bytes = BASE64_STANDARD.decode(encoded).ok()?;
    let units: Vec<u16> = bytes
        .as_chunks()
        .0
        .iter()
        .copied()
        .map(u16::from_le_bytes)
        .collect();
    Some(String::from_utf16_lossy(&units))
}
