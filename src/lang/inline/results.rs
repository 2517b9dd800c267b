//! The library calls that give back a path.

use super::values::{Call, Values, combine};
use crate::machine::Process;
use crate::path::partial::{UNKNOWN_TEXT, dir_name, join};

/// The paths that the call gives back. `None` if it is not such a call.
pub fn of(process: &mut Process, call: &Call) -> Option<Values> {
    let first = call.arg(0, "");
    let inside = |folder: &str| join(folder, UNKNOWN_TEXT);
    Some(match (call.name, &call.receiver[..]) {
        (
            "Path" | "Pathname" | "str" | "join" | "resolve" | "abspath" | "realpath" | "normpath"
            | "glob" | "sorted",
            [],
        ) => joined(first, call.args.get(1..).unwrap_or_default()),
        ("expanduser" | "expand_path", []) => from_home(process, first.to_vec()),
        ("home" | "homedir", []) => from_home(process, vec!["~".into()]),
        ("dirname", []) => first.iter().map(|path| dir_name(path).to_owned()).collect(),
        ("getcwd" | "cwd", []) => vec![process.files().resolve(".")],
        (
            "mkdtemp" | "mktemp" | "TemporaryDirectory" | "gettempdir" | "tmpdir" | "mktmpdir",
            [],
        ) => vec![inside("/tmp")],
        ("mkdtempSync", []) => combine(first, &[UNKNOWN_TEXT], |a, b| [a, b].concat()),
        ("resolve" | "absolute" | "expanduser" | "joinpath", paths) => {
            from_home(process, joined(paths, &call.args))
        }
        ("glob" | "rglob" | "iterdir", paths) => paths.iter().map(|path| inside(path)).collect(),
        ("with_suffix" | "with_name", paths) => {
            paths.iter().map(|path| inside(dir_name(path))).collect()
        }
        _ => return None,
    })
}

pub fn is_environment(name: &str) -> bool {
    matches!(name, "environ" | "env" | "ENV" | "$ENV" | "$_ENV")
}

/// The environment variable that the call gives back.
pub fn variable_read_by<'a>(call: &'a Call) -> Option<&'a String> {
    let is_getter = matches!(call.name, "get" | "fetch") && is_environment(call.owner);
    if is_getter || call.name == "getenv" {
        return call.arg(0, "key").first();
    }
    None
}

fn joined(start: &[String], parts: &[Values]) -> Values {
    let mut paths = start.to_vec();
    for part in parts {
        paths = combine(&paths, part, join);
    }
    paths
}

fn from_home(process: &mut Process, mut paths: Values) -> Values {
    let home = process.variable("HOME").unwrap_or("~".into());
    for path in &mut paths {
        if path.starts_with('~') {
            path.replace_range(..1, &home);
        }
    }
    paths
}
