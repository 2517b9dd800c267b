//! The library calls that write, run a command or build a path.

use super::Language;
use super::reader::{Call, Values, combine};
use crate::partial::{UNKNOWN, UNKNOWN_TEXT, dir_name, join};
use crate::programs::{Access, Host, Script};

/// Modules that own the names which lists and strings have too, such as `remove`, `replace` and `write`.
const FILE_MODULES: [&str; 12] =
    ["", "os", "shutil", "fs", "fsp", "promises", "require", "File", "FileUtils", "IO", "Dir", "Bun"];

/// What a function does with its first and second argument. `Sync` is left off.
fn function(name: &str) -> Option<[Option<Access>; 2]> {
    use Access::{Into, MakeDir, Read, Remove, RemoveTree, Replace, Write};
    Some(match name.strip_suffix("Sync").unwrap_or(name) {
        "writeFile" | "appendFile" | "createWriteStream" | "file_put_contents" | "write" | "binwrite"
        | "truncate" | "touch" | "chown" | "utime" | "utimes" | "mkfifo" | "to_csv" | "to_json"
        | "to_parquet" | "savefig" | "make_archive" => [Some(Write), None],
        // Perl and Ruby put the mode first.
        "chmod" => [Some(Write), Some(Write)],
        "remove" | "unlink" | "rmdir" | "delete" | "rm_f" | "removedirs" => [Some(Remove), None],
        "rmtree" | "rm" | "rm_r" | "rm_rf" | "remove_tree" => [Some(RemoveTree), None],
        "mkdir" | "makedirs" | "mkdir_p" | "mkpath" | "make_path" => [Some(MakeDir), None],
        "copy" | "copy2" | "copyfile" | "copyFile" | "copytree" | "cp" | "cp_r" | "unpack_archive" => {
            [Some(Read), Some(Into)]
        }
        "move" | "mv" => [Some(RemoveTree), Some(Into)],
        "rename" | "renames" | "replace" => [Some(RemoveTree), Some(Replace)],
        "symlink" | "link" | "ln_s" => [None, Some(Replace)],
        "extractall" => [Some(Into), None],
        "readFile" | "read" | "readlines" | "file_get_contents" => [Some(Read), None],
        _ => return None,
    })
}

/// What a method of a path object does with the path and with its argument.
fn method(call: &Call) -> Option<[Option<Access>; 2]> {
    Some(match call.name {
        "write_text" | "write_bytes" | "touch" | "chmod" => [Some(Access::Write), None],
        "unlink" | "rmdir" => [Some(Access::Remove), None],
        "mkdir" => [Some(Access::MakeDir), None],
        "symlink_to" | "hardlink_to" => [Some(Access::Replace), None],
        // A string's `replace` has two arguments.
        "rename" | "replace" if call.args.len() == 1 => [Some(Access::RemoveTree), Some(Access::Replace)],
        "read_text" | "read_bytes" => [Some(Access::Read), None],
        _ => return None,
    })
}

/// Whether Perl or Ruby would be calling something that matters here, even without parentheses.
pub fn acts(name: &str) -> bool {
    function(name).is_some() || matches!(name, "open" | "system" | "chdir")
}

/// Tells `host` what the call does, and returns the paths that it gives back.
pub fn perform(host: &mut dyn Host, language: Language, call: &Call) -> Values {
    let arg = |index: usize| call.args.get(index).map_or(&[][..], Vec::as_slice);
    let is_on_path = !call.receiver.is_empty() && !FILE_MODULES[1..].contains(&call.owner);
    let joined = |start: &[String], parts: &[Values]| {
        parts.iter().fold(start.to_vec(), |path, part| combine(&path, part, join))
    };
    match call.name {
        "open" | "openSync" | "fopen" | "new" | "ZipFile" => open(host, language, call, is_on_path),
        "chdir" => arg(0).iter().take(1).for_each(|folder| host.change_dir(folder)),
        "system" | "popen" | "exec" | "execSync" | "run" | "call" | "check_call" | "check_output"
        | "Popen" | "spawnSync" | "execFileSync" => run(host, language, call),
        "resolve" | "absolute" | "expanduser" | "joinpath" if is_on_path => {
            return from_home(host, joined(&call.receiver, &call.args));
        }
        "glob" | "rglob" | "iterdir" | "with_suffix" | "with_name" if is_on_path => {
            let folder = |path| if call.name.starts_with("with") { dir_name(path) } else { path };
            return call.receiver.iter().map(|path| join(folder(path), UNKNOWN_TEXT)).collect();
        }
        "Path" | "Pathname" | "str" | "join" | "resolve" | "abspath" | "realpath" | "normpath" | "glob"
        | "sorted"
            if !is_on_path =>
        {
            return joined(arg(0), call.args.get(1..).unwrap_or_default());
        }
        "expanduser" | "expand_path" => return from_home(host, arg(0).to_vec()),
        "home" | "homedir" => return from_home(host, vec!["~".into()]),
        "dirname" => return arg(0).iter().map(|path| dir_name(path).to_owned()).collect(),
        _ if is_on_path => touch(host, method(call), [&call.receiver, arg(0)]),
        name if FILE_MODULES.contains(&call.owner)
            || name.ends_with("Sync")
            || name.starts_with("to_")
            || name.len() > 9 =>
        {
            touch(host, function(name), [arg(0), arg(1)]);
        }
        _ => {}
    }
    Values::new()
}

fn touch(host: &mut dyn Host, accesses: Option<[Option<Access>; 2]>, paths: [&[String]; 2]) {
    for (access, paths) in accesses.into_iter().flatten().zip(paths) {
        for (access, path) in
            paths.iter().filter(|path| !path.starts_with(UNKNOWN)).filter_map(|path| Some((access?, path)))
        {
            host.access(access, path);
        }
    }
}

fn open(host: &mut dyn Host, language: Language, call: &Call, is_on_path: bool) {
    let named = |wanted: &str| call.named.iter().find(|(name, _)| *name == wanted).map(|(_, values)| values);
    let mut args = call.args.iter();
    let (paths, mode) = if language == Language::Perl && call.name == "open" {
        // `open FILE, ">", path` or `open FILE, ">path"`.
        let Some(mode) = args.nth(1).and_then(|mode| mode.first()) else { return };
        let in_mode = vec![mode.trim_start_matches(['>', '<', '+', ' ']).to_owned()];
        (args.next().cloned().unwrap_or(in_mode), if mode.starts_with(['>', '+']) { "w" } else { "r" })
    } else {
        let paths = if is_on_path { Some(&call.receiver) } else { args.next().or(named("file")) };
        let mode = args.next().or(named("mode")).and_then(|mode| mode.first());
        (paths.cloned().unwrap_or_default(), mode.map_or("r", String::as_str))
    };
    let writes = mode.len() < 6 && (mode.starts_with(['w', 'a', 'x']) || mode.contains('+'));
    touch(host, Some([Some(if writes { Access::Write } else { Access::Read }), None]), [&paths, &[]]);
}

fn run(host: &mut dyn Host, language: Language, call: &Call) {
    let is_process = matches!(call.owner, "os" | "subprocess" | "child_process" | "cp" | "require")
        || call.name.ends_with("Sync")
        || (call.owner.is_empty() && language != Language::Python);
    let words: Vec<String> = call.args.concat();
    let folder = call
        .named
        .iter()
        .find(|(name, _)| *name == "cwd")
        .map(|(_, folder)| folder.first().map_or("/\0", String::as_str));
    match &words[..] {
        _ if !is_process => {}
        [text] if folder.is_none() => host.run_shell(Script::Text(text), &[]),
        [text] => host.run(folder.unwrap_or("."), &["sh".into(), "-c".into(), text.clone()]),
        argv => host.run(folder.unwrap_or("."), argv),
    }
}

fn from_home(host: &mut dyn Host, paths: Values) -> Values {
    let home = host.variable("HOME").unwrap_or("~".into());
    paths
        .into_iter()
        .map(|path| path.strip_prefix('~').map(|rest| format!("{home}{rest}")).unwrap_or(path))
        .collect()
}
