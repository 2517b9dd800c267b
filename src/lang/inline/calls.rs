//! The library calls that read, write or run a command.

use super::values::Call;
use crate::effect::Access::{self, Into, MakeDir, Read, Remove, RemoveTree, Replace, Write};
use crate::machine::{Language, Process, Script};
use crate::path::partial::{UNKNOWN_FOLDER, UNKNOWN_TEXT};
use crate::programs::tokens::Syntax;

/// What a call does with its first and its second path.
type Accesses = [Option<Access>; 2];

/// Lists, strings and streams have methods of these names too, so they count only in [`FILE_MODULES`].
const COMMON_NAMES: [&str; 9] = [
    "copy", "delete", "link", "move", "read", "remove", "rename", "replace", "write",
];
const FILE_MODULES: [&str; 13] = [
    "Deno",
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

/// Calls that only look at a path or show it, and give nothing back that could be written to.
const LOOKING: &str = "access basename cmp count endswith endsWith error exists exist find \
    getmtime getsize includes info insert is_dir is_file isdir isfile len listdir load loads log \
    lstat parse print printf puts read_csv read_json readdir relative relative_to relpath replace \
    replaceAll require spec_from_file_location startswith startsWith stat sub write";
const STARTERS: &str = "system popen exec execSync run call check_call check_output Popen \
    spawnSync execFileSync";
const OPENERS: [&str; 5] = ["open", "openSync", "fopen", "new", "ZipFile"];

fn is_among(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|listed| listed == name)
}

pub fn is_writing_function(module: &str, name: &str) -> bool {
    let first_access = function(name).and_then(|[first, _]| first);
    matches!(module, "os" | "shutil" | "fs") && first_access.is_some_and(Access::writes)
}

pub fn only_looks(call: &Call) -> bool {
    is_among(LOOKING, call.name.strip_suffix("Sync").unwrap_or(call.name))
}

/// Whether the call gives back an open file.
pub fn opens(call: &Call) -> bool {
    OPENERS.contains(&call.name) || call.name == "createWriteStream"
}

/// Whether it is `document.write(path)` or the like, as far as one can tell it from a stream's
/// `write(text)`.
pub fn saves_document(call: &Call) -> bool {
    let owner = call.owner.trim_start_matches('$').to_ascii_lowercase();
    let is_stream = !call.receiver.is_empty() || owner.starts_with("std");
    matches!(call.name, "write" | "save") && !is_stream
}

fn function(name: &str) -> Option<Accesses> {
    Some(match name.strip_suffix("Sync").unwrap_or(name) {
        "writeFile" | "appendFile" | "createWriteStream" | "file_put_contents" | "write"
        | "binwrite" => [Some(Write), None],
        "truncate" | "touch" | "chown" | "utime" | "utimes" | "mkfifo" | "make_archive" => {
            [Some(Write), None]
        }
        "to_csv" | "to_json" | "to_parquet" | "to_excel" | "to_pickle" | "savefig" | "savetxt"
        | "imwrite" | "writeTextFile" | "outputFile" | "writeJson" | "chmod" => [Some(Write), None],
        "remove" | "unlink" | "rmdir" | "delete" | "rm_f" | "removedirs" => [Some(Remove), None],
        "rmtree" | "rm" | "rm_r" | "rm_rf" | "remove_tree" => [Some(RemoveTree), None],
        "mkdir" | "makedirs" | "mkdir_p" | "mkpath" | "make_path" => [Some(MakeDir), None],
        "copy" | "copy2" | "copyfile" | "copyFile" | "copytree" | "cp" | "cp_r" => {
            [Some(Read), Some(Into)]
        }
        "unpack_archive" => [Some(Read), Some(Into)],
        "FileHandler" | "RotatingFileHandler" => [Some(Write), None],
        "urlretrieve" => [None, Some(Write)],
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
    // Without a known receiver, arguments show a function of the same name.
    let is_method = !call.receiver.is_empty() || call.args.is_empty();
    Some(match call.name {
        "write_text" | "write_bytes" => [Some(Write), None],
        "symlink_to" | "hardlink_to" => [Some(Replace), None],
        "read_text" | "read_bytes" => [Some(Read), None],
        _ if !is_method => return None,
        "touch" | "chmod" => [Some(Write), None],
        "unlink" | "rmdir" => [Some(Remove), None],
        "mkdir" => [Some(MakeDir), None],
        // A string's `replace` has two arguments.
        "rename" | "replace" if call.args.len() == 1 => [Some(RemoveTree), Some(Replace)],
        _ => return None,
    })
}

/// Whether Perl or Ruby would be calling something that matters here, even without parentheses.
pub fn acts(name: &str) -> bool {
    function(name).is_some() || matches!(name, "open" | "system" | "chdir" | "print" | "puts")
}

/// What the call does to paths, each with the values that the path may have. These are empty if
/// the path is unknown.
pub fn touched(syntax: Syntax, call: &Call) -> Vec<(Access, Vec<String>)> {
    if OPENERS.contains(&call.name) {
        return vec![opened(syntax, call)];
    }
    if call.given(usize::MAX, "inplace").is_some() && matches!(call.name, "input" | "FileInput") {
        return vec![(Write, call.arg(0, "files").to_vec())];
    }
    if call.name == "basicConfig" {
        return Vec::from_iter(call.given(0, "filename").map(|log| (Write, log.to_vec())));
    }
    let is_from_module = !COMMON_NAMES.contains(&call.name) || FILE_MODULES.contains(&call.owner);
    let (accesses, paths) = if let Some(accesses) = method(call) {
        (
            accesses,
            [Some(&call.receiver[..]), call.given(0, "target")],
        )
    } else if call.receiver.is_empty()
        && is_from_module
        && let Some(accesses) = function(call.name)
    {
        let has_mode_first = call.name == "chmod" && matches!(syntax, Syntax::Perl | Syntax::Ruby);
        let first = usize::from(has_mode_first && call.arg(0, "").is_empty());
        (accesses, [call.given(first, "src"), call.given(1, "dst")])
    } else {
        return Vec::new();
    };
    let pairs = accesses.into_iter().zip(paths);
    pairs
        .filter_map(|(access, paths)| Some((access?, paths?.to_vec())))
        .collect()
}

fn opened(syntax: Syntax, call: &Call) -> (Access, Vec<String>) {
    let text = |position, name| call.arg(position, name).first().map_or("", String::as_str);
    let access = |writes| if writes { Write } else { Read };
    if syntax == Syntax::Perl && call.name == "open" {
        // `open FILE, ">", path` or `open FILE, ">path"`.
        let mode = text(1, "");
        let in_mode = vec![mode.trim_start_matches(['>', '<', '+', ' ']).to_owned()];
        let paths = call.args.get(2).cloned().unwrap_or(in_mode);
        return (access(mode.starts_with(['>', '+'])), paths);
    }
    let writes =
        |mode: &str| mode.len() < 6 && (mode.starts_with(['w', 'a', 'x']) || mode.contains('+'));
    let has_only_mode = call.args.len() == 1 && matches!(text(0, ""), "w" | "a" | "wb" | "ab");
    if !call.receiver.is_empty() || (has_only_mode && !call.owner.is_empty()) {
        return (access(writes(text(0, "mode"))), call.receiver.clone());
    }
    (
        access(writes(text(1, "mode"))),
        call.arg(0, "file").to_vec(),
    )
}

/// Changes directory or starts a command. Returns false if the call does neither.
pub fn run(process: &mut Process, syntax: Syntax, call: &Call) -> bool {
    let folder = |values: &'_ [String]| values.first().cloned().unwrap_or(UNKNOWN_FOLDER.into());
    if call.name == "chdir" {
        process.change_dir(&folder(call.arg(0, "path")));
        return true;
    }
    let is_from_library = matches!(
        call.owner,
        "os" | "subprocess" | "child_process" | "cp" | "require" | "process" | "Dir"
    ) || call.name.ends_with("Sync")
        || (call.owner.is_empty() && syntax != Syntax::Python);
    if !is_from_library || !is_among(STARTERS, call.name) {
        return false;
    }
    let moved_to = call.given(usize::MAX, "cwd").map(folder);
    let mut argv = call.args.concat();
    // A command line with more behind it, such as `"rm %s" % name`, is still a command line.
    if matches!(&argv[..], [line, more] if line.contains(' ') && more == UNKNOWN_TEXT) {
        argv.pop();
    }
    match (&argv[..], moved_to) {
        ([text], None) => process.run_script(Language::Bash, Script::Text(text), &[]),
        ([text], Some(folder)) => process.run(&folder, &["sh".into(), "-c".into(), text.clone()]),
        (argv, folder) => process.run(folder.as_deref().unwrap_or("."), argv),
    }
    true
}
