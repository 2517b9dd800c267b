//! Which ignored files a tool makes again, so that they need no rescue.

use std::fs;
use std::path::Path;

use crate::settings::Patterns;

/// Folders that only one tool uses, whatever is around them.
const TOOL_FOLDERS: [&str; 13] = [
    ".dart_tool",
    ".mypy_cache",
    ".next",
    ".nuxt",
    ".parcel-cache",
    ".pytest_cache",
    ".ruff_cache",
    ".svelte-kit",
    ".tox",
    ".turbo",
    ".zig-cache",
    "__pycache__",
    "node_modules",
];
const TOOL_FILES: [&str; 2] = [".DS_Store", ".eslintcache"];

/// Folders whose names people use too, each with the files that prove a tool's hand. Paths count
/// from the folder.
const PROVEN_FOLDERS: [(&str, &[&str]); 4] = [
    (
        "target",
        &[
            "CACHEDIR.TAG",
            "../Cargo.toml",
            "../pom.xml",
            "../build.sbt",
            "../project.clj",
        ],
    ),
    ("venv", &["pyvenv.cfg"]),
    (".venv", &["pyvenv.cfg"]),
    (
        ".gradle",
        &[
            "../build.gradle",
            "../build.gradle.kts",
            "../settings.gradle",
            "../settings.gradle.kts",
        ],
    ),
];

/// The endings of compiled files, each with the endings of a source that must lie beside it.
const COMPILED: [(&str, &[&str]); 3] = [
    ("o", &["c", "cc", "cpp", "cxx", "m", "s", "S", "f", "f90"]),
    ("class", &["java", "kt", "scala"]),
    ("pyc", &["py"]),
];

/// Whether `relative` is rebuildable by its own name. The `settings` have the last word.
pub fn is_rebuildable(root: &Path, relative: &Path, is_dir: bool, settings: &Patterns) -> bool {
    if let Some(verdict) = settings.verdict(relative, is_dir) {
        return verdict;
    }
    let Some(name) = relative.file_name().and_then(|name| name.to_str()) else {
        return false;
    };
    let path = root.join(relative);
    if is_dir {
        is_rebuildable_folder(&path, name)
    } else {
        is_rebuildable_file(&path, name)
    }
}

fn is_rebuildable_folder(folder: &Path, name: &str) -> bool {
    if TOOL_FOLDERS.contains(&name) || name.ends_with(".egg-info") {
        return true;
    }
    match PROVEN_FOLDERS.iter().find(|(known, _)| *known == name) {
        Some((_, proofs)) => proofs.iter().any(|proof| is_file(&folder.join(proof))),
        None => false,
    }
}

fn is_rebuildable_file(file: &Path, name: &str) -> bool {
    if TOOL_FILES.contains(&name) || name.ends_with(".tsbuildinfo") {
        return true;
    }
    let Some((stem, ending)) = name.rsplit_once('.') else {
        return false;
    };
    let Some((_, sources)) = COMPILED.iter().find(|(known, _)| *known == ending) else {
        return false;
    };
    // `Outer$Inner.class` comes from `Outer.java`.
    let stem = stem.split('$').next().unwrap_or(stem);
    sources
        .iter()
        .any(|source| is_file(&file.with_file_name(format!("{stem}.{source}"))))
}

/// A proof that cannot be read proves nothing.
fn is_file(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| found.is_file())
}
