//! `cp`, `mv`, `ln` and `install`: sources, then a destination that may be a folder.

use super::options::{Args, Style, scan_with};
use crate::effect::Access;
use crate::limits;
use crate::machine::{Entry, FileKind, Process, Sampler};
use crate::path::partial::{base_name, is_known, join};

const DESTINATION: &str = "-t,--target-directory= -T,--no-target-directory -S,--suffix=";

fn scan_transfer<'a>(argv: &'a [String], spec: &'a str) -> Args<'a> {
    scan_with(&argv[1..], &[DESTINATION, spec], Style::GNU)
}

pub fn cp(process: &mut Process, argv: &[String]) {
    let spec = "\
        -r,-R,--recursive,-a,--archive -P,-d,--no-dereference -L,-H,--dereference -s,\
        --symbolic-link -l,--link --parents --remove-destination -b,--backup? --no-preserve= \
        --sparse=";
    let args = scan_transfer(argv, spec);
    let keeps_links = (args.has("-r") || args.has("-P")) && !args.has("-L");
    let unlinks_first = ["--remove-destination", "-b", "-s", "-l"]
        .iter()
        .any(|name| args.has(name));
    for (source, target) in pairs(process, &args, true) {
        process.effects().access(Access::Read, source);
        if keeps_links && let Some(link) = process.files().link_target(source) {
            process.effects().access(Access::Replace, &target);
            process.effects().remember(&target, Entry::LinkTo(&link));
            continue;
        }
        if process.files().is_dir(source) && process.files().is_dir(&target) {
            if args.has("-l") {
                link_into_folder(process, source, &target);
            } else {
                merge_folder(process, source, &target, Access::Write);
            }
            continue;
        }
        let access = if unlinks_first {
            Access::Replace
        } else {
            Access::Write
        };
        process.effects().access(access, &target);
        let entry = if args.has("-s") {
            Entry::LinkTo(source)
        } else if args.has("-l") {
            Entry::HardLinkTo(source)
        } else {
            Entry::CopyOf(source)
        };
        process.effects().remember(&target, entry);
    }
}

/// `cp -l` of a folder's contents into an existing one.
fn link_into_folder(process: &mut Process, source: &str, target: &str) {
    let taken = process.files().list(target);
    merge_folder(process, source, target, Access::Replace);
    for (name, kind) in process.files().list(source) {
        let is_free = taken.binary_search_by(|entry| entry.0.cmp(&name)).is_err();
        if is_free && kind != FileKind::Link {
            let original = join(source, &name);
            process
                .effects()
                .remember(&join(target, &name), Entry::HardLinkTo(&original));
        }
    }
}

pub fn mv(process: &mut Process, argv: &[String]) {
    for (source, target) in pairs(process, &scan_transfer(argv, "-h"), true) {
        let link = process.files().link_target(source);
        process.effects().access(Access::Replace, &target);
        process.effects().remember(
            &target,
            link.as_deref().map_or(Entry::CopyOf(source), Entry::LinkTo),
        );
        process.effects().access(Access::Read, source);
        process.effects().take_away(source);
    }
}

pub fn ln(process: &mut Process, argv: &[String]) {
    let mut args = scan_transfer(
        argv,
        "-s,--symbolic -n,-h,--no-dereference -r,--relative -f,--force",
    );
    if args.operands.len() == 1 && !args.has("-t") {
        args.operands.push(".");
    }
    for (source, target) in pairs(process, &args, !args.has("-n")) {
        // Without `-f`, a name that is taken stays what it is.
        let is_taken = !args.has("-f") && process.files().link_target(&target).is_some();
        let access = if is_taken {
            Access::Entry
        } else {
            Access::Replace
        };
        process.effects().access(access, &target);
        if is_taken {
            continue;
        }
        let source = if args.has("-r") {
            process.files().resolve(source)
        } else {
            source.to_owned()
        };
        let entry = if args.has("-s") {
            Entry::LinkTo(&source)
        } else {
            Entry::HardLinkTo(&source)
        };
        process.effects().remember(&target, entry);
    }
}

pub fn install(process: &mut Process, argv: &[String]) {
    let spec = "-d,--directory -m,--mode,-o,--owner,-g,--group,--strip-program= --strip";
    let args = scan_transfer(argv, spec);
    if args.has("-d") {
        let changes_existing = args.has("-m");
        let access = if changes_existing {
            Access::Into
        } else {
            Access::MakeDir
        };
        return process.effects().access_all(access, &args.operands);
    }
    for (source, target) in pairs(process, &args, true) {
        process.effects().access(Access::Read, source);
        process.effects().access(Access::Replace, &target);
        process.effects().remember(&target, Entry::CopyOf(source));
    }
}

/// Each source with the path that it ends up at.
pub(super) fn pairs<'a>(
    process: &mut Process,
    args: &Args<'a>,
    follows_link: bool,
) -> Vec<(&'a str, String)> {
    let (destination, sources) = match (args.value("-t"), args.operands.split_last()) {
        (Some(folder), _) => (folder, &args.operands[..]),
        (None, Some((last, sources))) => (*last, sources),
        (None, None) => return Vec::new(),
    };
    let flavour = process.machine.view.flavour;
    let is_folder = args.has("-t")
        || sources.len() > 1
        || flavour.slashed(destination).ends_with('/')
        || (!args.has("-T") && process.files().kind(destination, follows_link) == FileKind::Dir);
    let target = |source: &str| {
        let source = &*flavour.slashed(source);
        let name = if args.has("--parents") {
            source.trim_start_matches('/')
        } else {
            base_name(source)
        };
        let inside = join(destination, if name == ".." { "." } else { name });
        // When the command has already run and `inside` is missing, the command must have
        // created the destination as the copy.
        let is_copy = process.machine.purpose.in_hindsight
            && is_known(&inside)
            && process.files().kind(&inside, false) == FileKind::Missing;
        if is_folder && !is_copy {
            inside
        } else {
            destination.to_owned()
        }
    };
    sources
        .iter()
        .map(|source| (*source, target(source)))
        .collect()
}

/// Copies a folder's contents over an existing one. Only the names in `source` are touched, so
/// copying into `~` is fine.
pub(super) fn merge_folder(process: &mut Process, source: &str, target: &str, file_access: Access) {
    process.effects().access(Access::Into, target);
    let mut sampler = Sampler::new(&process.machine.purpose, limits::FILES_OF_A_FOLDER);
    // These may lead elsewhere, so a file that lands on one is never skipped.
    let mut links = process.files().list(target);
    links.retain(|(_, kind)| *kind == FileKind::Link);
    for (name, kind) in process.files().list(source) {
        if !sampler.keeps(&name, kind) && links.binary_search_by(|link| link.0.cmp(&name)).is_err()
        {
            continue;
        }
        let path = join(target, &name);
        let merges = kind == FileKind::Dir
            && process.files().kind(&path, file_access.follows_link()) == FileKind::Dir;
        let access = if merges {
            Access::Tree
        } else if kind == FileKind::Link {
            Access::Replace
        } else {
            file_access
        };
        process.effects().access(access, &path);
    }
}
