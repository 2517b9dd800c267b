//! `cp`, `mv`, `ln` and `install`: sources, then a destination that may be a folder.

use super::options::{Args, Style, scan_with};
use crate::effect::Access;
use crate::limits;
use crate::machine::{Entry, FileKind, Host};
use crate::path::partial::{base_name, is_known, join};

const DESTINATION: &str = "-t,--target-directory= -T,--no-target-directory -S,--suffix=";

fn scan_transfer<'a>(argv: &'a [String], spec: &'a str) -> Args<'a> {
    scan_with(&argv[1..], &[DESTINATION, spec], Style::GNU)
}

pub fn cp(host: &mut dyn Host, argv: &[String]) {
    let spec = "-r,-R,--recursive,-a,--archive -P,-d,--no-dereference -L,-H,--dereference -s,--symbolic-link \
                -l,--link --parents --remove-destination -b,--backup? --no-preserve= --sparse=";
    let args = scan_transfer(argv, spec);
    let keeps_links = (args.has("-r") || args.has("-P")) && !args.has("-L");
    let unlinks_first = ["--remove-destination", "-b", "-s", "-l"]
        .iter()
        .any(|name| args.has(name));
    for (source, target) in pairs(host, &args, true) {
        host.access(Access::Read, source);
        if let Some(link) = host.link_target(source).filter(|_| keeps_links) {
            host.access(Access::Replace, &target);
            host.remember(&target, Entry::LinkTo(&link));
            continue;
        }
        if host.is_dir(source) && host.is_dir(&target) {
            merge_folder(host, source, &target, Access::Write);
            continue;
        }
        host.access(
            if unlinks_first {
                Access::Replace
            } else {
                Access::Write
            },
            &target,
        );
        let entry = match () {
            () if args.has("-s") => Entry::LinkTo(source),
            () if args.has("-l") => Entry::HardLinkTo(source),
            () => Entry::CopyOf(source),
        };
        host.remember(&target, entry);
    }
}

pub fn mv(host: &mut dyn Host, argv: &[String]) {
    for (source, target) in pairs(host, &scan_transfer(argv, "-h"), true) {
        let link = host.link_target(source);
        host.access(Access::Replace, &target);
        host.remember(
            &target,
            link.as_deref().map_or(Entry::CopyOf(source), Entry::LinkTo),
        );
        host.access(Access::Read, source);
        host.access(Access::RemoveTree, source);
    }
}

pub fn ln(host: &mut dyn Host, argv: &[String]) {
    let mut args = scan_transfer(
        argv,
        "-s,--symbolic -n,-h,--no-dereference -r,--relative -f,--force",
    );
    if args.operands.len() == 1 && !args.has("-t") {
        args.operands.push(".");
    }
    for (source, target) in pairs(host, &args, !args.has("-n")) {
        // Without `-f`, a name that is taken stays what it is.
        let is_taken = !args.has("-f") && host.link_target(&target).is_some();
        host.access(
            if is_taken {
                Access::Entry
            } else {
                Access::Replace
            },
            &target,
        );
        let absolute = args.has("-r").then(|| host.resolve(source));
        if !is_taken {
            let source = absolute.as_deref().unwrap_or(source);
            host.remember(
                &target,
                if args.has("-s") {
                    Entry::LinkTo(source)
                } else {
                    Entry::HardLinkTo(source)
                },
            );
        }
    }
}

pub fn install(host: &mut dyn Host, argv: &[String]) {
    let spec = "-d,--directory -m,--mode,-o,--owner,-g,--group,--strip-program= --strip";
    let args = scan_transfer(argv, spec);
    if args.has("-d") {
        let changes_existing = args.has("-m");
        return host.access_all(
            if changes_existing {
                Access::Into
            } else {
                Access::MakeDir
            },
            &args.operands,
        );
    }
    for (source, target) in pairs(host, &args, true) {
        host.access(Access::Read, source);
        host.access(Access::Replace, &target);
        host.remember(&target, Entry::CopyOf(source));
    }
}

/// Each source with the path that it ends up at.
pub(super) fn pairs<'a>(
    host: &mut dyn Host,
    args: &Args<'a>,
    follows_link: bool,
) -> Vec<(&'a str, String)> {
    let (destination, sources) = match (args.value("-t"), args.operands.split_last()) {
        (Some(folder), _) => (folder, &args.operands[..]),
        (None, Some((last, sources))) => (*last, sources),
        (None, None) => return Vec::new(),
    };
    let is_folder = args.has("-t")
        || sources.len() > 1
        || destination.ends_with('/')
        || (!args.has("-T") && host.kind(destination, follows_link) == FileKind::Dir);
    let mut target = |source: &str| {
        let name = if args.has("--parents") {
            source.trim_start_matches('/')
        } else {
            base_name(source)
        };
        let inside = join(destination, if name == ".." { "." } else { name });
        // Afterwards, a folder that lacks the source's name is itself the copy.
        let is_copy = host.in_hindsight()
            && is_known(&inside)
            && host.kind(&inside, false) == FileKind::Missing;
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

/// Copies a folder's contents over an existing one. Only the names in `source` are touched, so copying into `~` is
/// fine.
pub(super) fn merge_folder(host: &mut dyn Host, source: &str, target: &str, file_access: Access) {
    host.access(Access::Into, target);
    let mut files = 0;
    // These may lead elsewhere, so a file that lands on one is never skipped.
    let mut links = host.list(target);
    links.retain(|(_, kind)| *kind == FileKind::Link);
    for (name, kind) in host.list(source) {
        files += usize::from(kind == FileKind::File);
        if kind == FileKind::File
            && files > limits::FILES_OF_A_FOLDER
            && links.binary_search_by(|link| link.0.cmp(&name)).is_err()
        {
            continue;
        }
        let path = join(target, &name);
        let merges =
            kind == FileKind::Dir && host.kind(&path, file_access.follows_link()) == FileKind::Dir;
        let access = if merges {
            Access::Tree
        } else if kind == FileKind::Link {
            Access::Replace
        } else {
            file_access
        };
        host.access(access, &path);
    }
}
