//! Tools that work on a path which their arguments do not name as an output.

use super::options::Args;
use super::repository::Repository;
use crate::effect::{Access, Implied, Report, Target};
use crate::machine::{FileKind, Process};
use crate::path::partial::{dir_name, is_known, join};
use crate::path::{Flavour, PartialPath};

pub(super) fn report(process: &mut Process, how: Implied, access: Access, path: &str) {
    let path = PartialPath::from_text(&process.files().resolve(path));
    process
        .effects()
        .report(Report::Implied(how, Target::new(access, path)));
}

/// The nearest folder that holds `marker`, if that is above the working directory.
pub(super) fn folder_above(process: &Process, marker: &str) -> Option<String> {
    // An earlier program may well have made a project or an environment, but hardly a workspace.
    let may_be_new = !matches!(marker, ".jj" | "pnpm-workspace.yaml");
    let here = process.files().resolve(".");
    let mut folder = here.as_str();
    while is_known(folder) {
        match process.files().kind(&join(folder, marker), false) {
            FileKind::Unknown if may_be_new => break,
            FileKind::Unknown | FileKind::Missing => {}
            _ if folder == here => break,
            _ => return Some(folder.to_owned()),
        }
        let parent = dir_name(folder);
        if parent.len() >= folder.len() {
            break;
        }
        folder = parent;
    }
    None
}

/// The program works on the nearest folder that holds `marker`.
pub(super) fn project(process: &mut Process, args: &Args, marker: &str, access: Access) {
    let is_overridden = match marker {
        "pnpm-workspace.yaml" => args.has("--ignore-workspace"),
        "Cargo.toml" => args.has("--manifest-path"),
        _ => false,
    };
    if !is_overridden && let Some(folder) = folder_above(process, marker) {
        report(
            process,
            Implied::Project(marker.to_owned()),
            access,
            &folder,
        );
    }
}

/// `SOURCE:TARGET[:OPTIONS]` or `type=bind,source=SOURCE,...`.
pub(super) fn mount(process: &mut Process, spec: &str) {
    // A drive's colon separates nothing.
    let view = &process.machine.view;
    let spec = match spec.as_bytes() {
        [_, b':', b'/' | b'\\', ..] if view.flavour != Flavour::Posix => &[
            &view.read_path("/", &spec[..3]),
            &*view.flavour.slashed(&spec[3..]),
        ]
        .concat(),
        _ => spec,
    };
    let is_long_form = spec
        .split([':', '/'])
        .next()
        .is_some_and(|start| start.contains('='));
    let (source, options) = if is_long_form {
        let mut fields = spec.split(',').filter_map(|field| field.split_once('='));
        let source = fields.find(|(key, _)| matches!(*key, "source" | "src"));
        (source.map(|(_, path)| path), spec)
    } else {
        let source = spec.split_once(':').map(|(path, _)| path);
        (source, spec.splitn(3, ':').nth(2).unwrap_or(""))
    };
    // podman's `O` keeps the writes in an overlay.
    let is_read_only = options.split(',').any(|option| {
        matches!(
            option,
            "ro" | "O" | "readonly" | "ro=true" | "ro=1" | "readonly=true" | "readonly=1"
        )
    });
    // Any other source is the name of a volume.
    let is_path = |source: &&str| source.starts_with(['/', '.']) || source.contains(':');
    let Some(source) = source.filter(is_path) else {
        return;
    };
    process.effects().access(Access::Read, source);
    if !is_read_only {
        process.effects().report(Report::UnseenCode);
        report(process, Implied::Mount, Access::RunIn, source);
    }
}

/// Moves the branch after `-b`, or else the default branch, as `gh repo sync` does.
pub(super) fn sync_branch(process: &mut Process, args: &Args) {
    let Some(repository) = Repository::find(process) else {
        return;
    };
    let head = repository.dirs.common.join("refs/remotes/origin/HEAD");
    let head = process
        .contents(&head.to_string_lossy())
        .unwrap_or_default();
    let default = head.trim().strip_prefix("ref: refs/remotes/origin/");
    let branches = match args.value("-b").or(default) {
        Some(branch) => vec![branch],
        None => vec!["main", "master"],
    };
    for branch in branches {
        let name = format!("refs/heads/{branch}");
        process.run(
            ".",
            &["git", "update-ref", &name, "FETCH_HEAD"].map(str::to_owned),
        );
    }
}
