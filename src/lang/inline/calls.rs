//! The library calls that write, run a command or build a path.

use super::values::{Call, Values, combine};
use crate::effect::Access::{self, Into, MakeDir, Read, Remove, RemoveTree, Replace, Write};
use crate::machine::{Language, Process, Script};
use crate::path::partial::{UNKNOWN_FOLDER, UNKNOWN_TEXT, dir_name, join};
use crate::programs::tokens::Syntax;

/// What a call does with its first and its second path.
type Accesses = [Option<Access>; 2];

/// Lists, strings and streams have methods of these names too, so they count only in [`FILE_MODULES`].
const COMMON_NAMES: [&str; 9] = [
    "copy", "delete", "link", "move", "read", "remove", "rename", "replace", "write",
];
const FILE_MODULES: [&str; 12] = [
    "",
    "os",
    "shutil",
    "fs",
    "fsp",
    "promises",
    "require",
    "File",
    "FileUtils",
    "IO",
    "Dir",
    "Bun",
];

fn function(name: &str) -> Option<Accesses> {
    Some(match name.strip_suffix("Sync").unwrap_or(name) {
        "writeFile" | "appendFile" | "createWriteStream" | "file_put_contents" | "write"
        | "binwrite" => [Some(Write), None],
        "truncate" | "touch" | "chown" | "utime" | "utimes" | "mkfifo" | "make_archive" => {
            [Some(Write), None]
        }
        "to_csv" | "to_json" | "to_parquet" | "savefig" => [Some(Write), None],
        // Perl and Ruby put the mode first.
        "chmod" => [Some(Write), Some(Write)],
        "remove" | "unlink" | "rmdir" | "delete" | "rm_f" | "removedirs" => [Some(Remove), None],
        "rmtree" | "rm" | "rm_r" | "rm_rf" | "remove_tree" => [Some(RemoveTree), None],
        "mkdir" | "makedirs" | "mkdir_p" | "mkpath" | "make_path" => [Some(MakeDir), None],
        "copy" | "copy2" | "copyfile" | "copyFile" | "copytree" | "cp" | "cp_r" => {
            [Some(Read), Some(Into)]
        }
        "unpack_archive" => [Some(Read), Some(Into)],
        "extractall" => [Some(Into), None],
        "move" | "mv" => [Some(RemoveTree), Some(Into)],
        "rename" | "renames" | "replace" => [Some(RemoveTree), Some(Replace)],
        "symlink" | "link" | "ln_s" => [None, Some(Replace)],
        "readFile" | "read" | "readlines" | "file_get_contents" => [Some(Read), None],
        _ => return None,
    })
}

/// A method of a path object, which is itself the first path.
fn method(call: &Call) -> Option<Accesses> {
    Some(match call.name {
        "write_text" | "write_bytes" | "touch" | "chmod" => [Some(Write), None],
        "unlink" | "rmdir" => [Some(Remove), None],
        "mkdir" => [Some(MakeDir), None],
        "symlink_to" | "hardlink_to" => [Some(Replace), None],
        // A string's `replace` has two arguments.
        "rename" | "replace" if call.args.len() == 1 => [Some(RemoveTree), Some(Replace)],
        "read_text" | "read_bytes" => [Some(Read), None],
        _ => return None,
    })
}

/// Whether Perl or Ruby would be calling something that matters here, even without parentheses.
pub fn acts(name: &str) -> bool {
    function(name).is_some() || matches!(name, "open" | "system" | "chdir")
}

/// What the call does to paths.
pub fn touched(syntax: Syntax, call: &Call) -> Vec<(Access, String)> {
    let (accesses, paths) = match call.name {
        "open" | "openSync" | "fopen" | "new" | "ZipFile" => return opened(syntax, call),
        _ if !call.receiver.is_empty() => {
            (method(call), [&call.receiver[..], call.arg(0, "target")])
        }
        name if COMMON_NAMES.contains(&name) && !FILE_MODULES.contains(&call.owner) => {
            return Vec::new();
        }
        name => (function(name), [call.arg(0, "src"), call.arg(1, "dst")]),
    };
    let pairs = accesses.into_iter().flatten().zip(paths);
    pairs
        .flat_map(|(access, paths)| {
            paths
                .iter()
                .filter_map(move |path| Some((access?, path.clone())))
        })
        .collect()
}

fn opened(syntax: Syntax, call: &Call) -> Vec<(Access, String)> {
    let text = |values: &[String]| values.first().cloned().unwrap_or_default();
    let (paths, writes) = if syntax == Syntax::Perl && call.name == "open" {
        // `open FILE, ">", path` or `open FILE, ">path"`.
        let mode = text(call.arg(1, ""));
        let in_mode = vec![mode.trim_start_matches(['>', '<', '+', ' ']).to_owned()];
        (
            call.args.get(2).cloned().unwrap_or(in_mode),
            mode.starts_with(['>', '+']),
        )
    } else {
        let is_method = !call.receiver.is_empty();
        let mode = text(call.arg((!is_method).into(), "mode"));
        let paths = if is_method {
            &call.receiver
        } else {
            call.arg(0, "file")
        };
        (
            paths.to_vec(),
            mode.len() < 6 && (mode.starts_with(['w', 'a', 'x']) || mode.contains('+')),
        )
    };
    paths
        .into_iter()
        .map(|path| (if writes { Write } else { Read }, path))
        .collect()
}

/// Changes directory or starts a command, if the call is one that does.
pub fn run(process: &mut Process, syntax: Syntax, call: &Call) {
    const STARTERS: [&str; 11] = [
        "system",
        "popen",
        "exec",
        "execSync",
        "run",
        "call",
        "check_call",
        "check_output",
        "Popen",
        "spawnSync",
        "execFileSync",
    ];
    let is_from_library = matches!(
        call.owner,
        "os" | "subprocess" | "child_process" | "cp" | "require" | "process" | "Dir"
    ) || call.name.ends_with("Sync")
        || (call.owner.is_empty() && syntax != Syntax::Python);
    if call.name == "chdir" {
        process.change_dir(
            call.arg(0, "path")
                .first()
                .map_or(UNKNOWN_FOLDER, String::as_str),
        );
    } else if is_from_library && STARTERS.contains(&call.name) {
        let is_moved = call.named.iter().any(|(name, _)| *name == "cwd");
        let folder = call
            .arg(usize::MAX, "cwd")
            .first()
            .map_or(if is_moved { UNKNOWN_FOLDER } else { "." }, String::as_str);
        match &call.args.concat()[..] {
            [text] if !is_moved => process.run_script(Language::Bash, Script::Text(text), &[]),
            [text] => process.run(folder, &["sh".into(), "-c".into(), text.clone()]),
            argv => process.run(folder, argv),
        }
    }
}

/// The paths that the call gives back.
pub fn value(process: &mut Process, call: &Call) -> Values {
    let joined = |start: &[String], parts: &[Values]| {
        parts
            .iter()
            .fold(start.to_vec(), |path, part| combine(&path, part, join))
    };
    let mut from_home = |paths: Values| -> Values {
        let home = process.variable("HOME").unwrap_or("~".into());
        paths
            .into_iter()
            .map(|path| {
                path.strip_prefix('~')
                    .map(|rest| format!("{home}{rest}"))
                    .unwrap_or(path)
            })
            .collect()
    };
    let first = call.arg(0, "");
    match (call.name, &call.receiver[..]) {
        (
            "Path" | "Pathname" | "str" | "join" | "resolve" | "abspath" | "realpath" | "normpath"
            | "glob" | "sorted",
            [],
        ) => joined(first, call.args.get(1..).unwrap_or_default()),
        ("expanduser" | "expand_path", []) => from_home(first.to_vec()),
        ("home" | "homedir", []) => from_home(vec!["~".into()]),
        ("dirname", []) => first.iter().map(|path| dir_name(path).to_owned()).collect(),
        ("resolve" | "absolute" | "expanduser" | "joinpath", paths) => {
            from_home(joined(paths, &call.args))
        }
        ("glob" | "rglob" | "iterdir", paths) => {
            paths.iter().map(|path| join(path, UNKNOWN_TEXT)).collect()
        }
        ("with_suffix" | "with_name", paths) => paths
            .iter()
            .map(|path| join(dir_name(path), UNKNOWN_TEXT))
            .collect(),
        _ => Values::new(),
    }
}
