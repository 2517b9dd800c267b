//! `rsync`, `scp` and `curl`, whose operands may be on another machine.

use super::options::{Style, scan, scan_with};
use super::transfer;
use crate::effect::Access;
use crate::machine::{Entry, FileKind, Process};
use crate::path::partial::{UNKNOWN_TEXT, base_name, join};

pub fn rsync(process: &mut Process, argv: &[String]) {
    let spec = "\
        -n,--dry-run,--list-only --remove-source-files,--remove-sent-files -R,--relative \
        --inplace,-K,--keep-dirlinks --delete,--del,--delete-before,--delete-during,\
        --delete-delay,--delete-after,--delete-excluded --log-file,--write-batch,\
        --only-write-batch= -T,--temp-dir= --backup-dir,--partial-dir= --link-dest= -e,--rsh,-f,\
        --filter,-B,--block-size,-M,--remote-option,-@,--modify-window,--exclude,--include,\
        --exclude-from,--include-from,--files-from,--compare-dest,--copy-dest,--chmod,--chown,\
        --usermap,--groupmap,--copy-as,--suffix,--timeout,--contimeout,--port,--address,\
        --sockopts,--bwlimit,--max-size,--min-size,--max-delete,--max-alloc,--rsync-path,\
        --out-format,--log-format,--log-file-format,--info,--debug,--stderr,--outbuf,\
        --password-file,--early-input,--read-batch,--checksum-choice,--cc,--checksum-seed,\
        --compress-choice,--zc,--compress-level,--zl,--compress-threads,--skip-compress,\
        --stop-after,--time-limit,--stop-at,--protocol,--iconv,--confine-root=";
    let args = scan_with(&argv[1..], &[spec], Style::EXACT);
    for path in args.values("--log-file") {
        process.effects().access(Access::Write, path);
    }
    if args.has("-n") {
        return;
    }
    let Some((destination, sources)) = args.operands.split_last() else {
        return;
    };
    for folder in args.values("-T") {
        process.effects().access(Access::Into, folder);
    }
    args.values("--backup-dir").for_each(|folder| {
        process
            .effects()
            .access(Access::Into, &join(destination, folder))
    });
    let file_access = if args.has("--inplace") {
        Access::Write
    } else {
        Access::Replace
    };
    for source in sources {
        if !is_remote(source) {
            process.effects().access(Access::Read, source);
        }
        if !is_remote(destination) {
            let is_file = process.files().kind(source, false) == FileKind::File;
            let renames = is_file
                && sources.len() == 1
                && !destination.ends_with('/')
                && !process.files().is_dir(destination);
            let name = if args.has("-R") {
                source.trim_start_matches('/')
            } else {
                base_name(local_part(source))
            };
            let target = if renames || source.ends_with('/') {
                (*destination).to_owned()
            } else {
                join(destination, name)
            };
            if is_file {
                process.effects().access(file_access, &target);
            } else if args.has("--delete") {
                process.effects().access(Access::Tree, &target);
            } else {
                transfer::merge_folder(process, source, &target, file_access);
            }
            for folder in args.values("--link-dest") {
                let original = join(
                    &join(destination, folder),
                    target
                        .strip_prefix(destination)
                        .unwrap_or(name)
                        .trim_start_matches('/'),
                );
                if process.files().kind(&original, true) == process.files().kind(source, true) {
                    process
                        .effects()
                        .remember(&target, Entry::HardLinkTo(&original));
                }
            }
        }
        if args.has("--remove-source-files") && !is_remote(source) {
            process.effects().access(Access::RemoveTree, source);
        }
    }
}

pub fn scp(process: &mut Process, argv: &[String]) {
    let mut args = scan(argv, "-i,-P,-o,-F,-l,-c,-S,-J,-D,-X=");
    let is_local = args
        .operands
        .last()
        .is_some_and(|destination| !is_remote(destination));
    for operand in &mut args.operands {
        *operand = local_part(operand);
    }
    for (source, target) in transfer::pairs(process, &args, true) {
        process.effects().access(Access::Read, source);
        if is_local {
            process.effects().access(Access::Write, &target);
        }
    }
}

pub fn curl(process: &mut Process, argv: &[String]) {
    let spec = "\
        -o,--output= -O,--remote-name,--remote-name-all --output-dir= -T,--upload-file= -D,\
        --dump-header,-c,--cookie-jar,--trace,--trace-ascii,--stderr,--etag-save,--libcurl= -H,\
        --header,-d,--data,-X,--request,-u,--user,-A,-e,-b,--cookie,-F,--form,-w,--write-out,-m,\
        -x,-r,-K,-E,-C,-z,-U,-Y,-y,-Q,-P,-t,--data-raw,--data-binary,--data-urlencode,--json=";
    let args = scan_with(&argv[1..], &[spec], Style::EXACT);
    let folder = args.value("--output-dir").unwrap_or("");
    let mut names: Vec<&str> = args.values("-o").filter(|name| *name != "-").collect();
    if args.has("-O") {
        names.push(UNKNOWN_TEXT);
    }
    for name in names {
        process.effects().access(Access::Write, &join(folder, name));
    }
    for path in args.values("-D") {
        process.effects().write_unless_stdout(path);
    }
    for path in args.values("-T") {
        process.effects().access(Access::Read, path);
    }
}

pub(super) fn is_remote(operand: &str) -> bool {
    local_part(operand) != operand
}

/// The path of `host:path`.
fn local_part(operand: &str) -> &str {
    operand
        .split_once(':')
        .filter(|(machine, _)| !machine.contains('/'))
        .map_or(operand, |(_, path)| path)
}
