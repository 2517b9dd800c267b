//! Small file programs whose arguments a row cannot describe.

use super::options::scan;
use crate::effect::Access;
use crate::machine::{FileKind, Lines, Process};
use crate::path::partial::{base_name, join};

/// `chmod`, `chown` and `chgrp`.
pub fn change_attributes(process: &mut Process, argv: &[String]) {
    let args = scan(
        argv,
        "-R,--recursive -h,--no-dereference -H,-L --reference= --from= -r,-w,-x,-X,-s,-t",
    );
    let is_chmod = base_name(&argv[0]).ends_with("chmod");
    // In `chmod -x file` the mode looks like an option.
    let names_mode = !(args.has("--reference") || (is_chmod && args.has("-r")));
    let follows = !args.has("-h") && (is_chmod || !args.has("-R") || args.has("-H"));
    for path in args.operands.iter().skip(names_mode.into()) {
        let access = if !follows && process.files().link_target(path).is_some() {
            Access::Entry
        } else if args.has("-R") {
            Access::Tree
        } else {
            Access::Write
        };
        process.effects().access(access, path);
    }
}

pub fn dd(process: &mut Process, argv: &[String]) {
    for operand in argv {
        match operand.split_once('=') {
            Some(("of", path)) => process.effects().access(Access::Write, path),
            Some(("if", path)) => process.effects().access(Access::Read, path),
            _ => {}
        }
    }
}

pub fn tee(process: &mut Process, argv: &[String]) {
    let args = scan(argv, "-a,--append");
    let input = process.stdio().input();
    for path in &args.operands {
        process
            .effects()
            .write_text(path, input.text.clone(), args.has("-a"));
    }
    process.stdio().print(input);
}

/// Prints the template as it stands, which gives later commands one consistent name to use.
pub fn mktemp(process: &mut Process, argv: &[String]) {
    let args = scan(
        argv,
        "-p= --tmpdir? -t -d,--directory -u,--dry-run --suffix=",
    );
    let in_temp = args.operands.is_empty() || args.has("-t") || args.has("--tmpdir");
    let temp = process
        .variable("TMPDIR")
        .filter(|folder| !folder.is_empty());
    let default = if in_temp {
        temp.as_deref().unwrap_or("/tmp")
    } else {
        ""
    };
    let folder = args
        .value("-p")
        .or(args.value("--tmpdir"))
        .unwrap_or(default);
    let mut path = join(folder, args.operands.first().unwrap_or(&"tmp.XXXXXXXXXX"))
        + args.value("--suffix").unwrap_or("");
    while matches!(
        process.files().kind(&path, false),
        FileKind::File | FileKind::Dir
    ) {
        path.push('X');
    }
    let name = base_name(&path);
    if let Some(random_from) = name.find("XXX") {
        process
            .machine
            .view
            .stand_ins
            .note_temporary(name, random_from);
    }
    if !args.has("-u") {
        let access = if args.has("-d") {
            Access::MakeDir
        } else {
            Access::Replace
        };
        process.effects().access(access, &path);
    }
    process.stdio().print(Lines::exact(path + "\n"));
}
