//! Small file programs whose arguments a row cannot describe.

use super::options::scan;
use crate::effect::Access;
use crate::machine::{FileKind, Host, Lines};
use crate::path::partial::{base_name, join};

/// `chmod`, `chown` and `chgrp`.
pub fn change_attributes(host: &mut dyn Host, argv: &[String]) {
    let args = scan(
        argv,
        "-R,--recursive -h,--no-dereference -H,-L --reference= --from= -r,-w,-x,-X,-s,-t",
    );
    let is_chmod = base_name(&argv[0]).ends_with("chmod");
    // In `chmod -x file` the mode looks like an option.
    let names_mode = !(args.has("--reference") || (is_chmod && args.has("-r")));
    let follows = !args.has("-h") && (is_chmod || !args.has("-R") || args.has("-H"));
    for path in args.operands.iter().skip(names_mode.into()) {
        let access = match () {
            () if !follows && host.link_target(path).is_some() => Access::Entry,
            () if args.has("-R") => Access::Tree,
            () => Access::Write,
        };
        host.access(access, path);
    }
}

pub fn dd(host: &mut dyn Host, argv: &[String]) {
    for operand in argv {
        match operand.split_once('=') {
            Some(("of", path)) => host.access(Access::Write, path),
            Some(("if", path)) => host.access(Access::Read, path),
            _ => {}
        }
    }
}

pub fn tee(host: &mut dyn Host, argv: &[String]) {
    let args = scan(argv, "-a,--append");
    let input = host.input();
    for path in &args.operands {
        host.write_text(path, input.text.clone(), args.has("-a"));
    }
    host.print(input);
}

/// Prints the template as it stands, which gives later commands one consistent name to use.
pub fn mktemp(host: &mut dyn Host, argv: &[String]) {
    let args = scan(
        argv,
        "-p= --tmpdir? -t -d,--directory -u,--dry-run --suffix=",
    );
    let in_temp = args.operands.is_empty() || args.has("-t") || args.has("--tmpdir");
    let temp = host.variable("TMPDIR").filter(|folder| !folder.is_empty());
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
    while matches!(host.kind(&path, false), FileKind::File | FileKind::Dir) {
        path.push('X');
    }
    if !args.has("-u") {
        host.access(
            if args.has("-d") {
                Access::MakeDir
            } else {
                Access::Replace
            },
            &path,
        );
    }
    host.print(Lines::exact(path + "\n"));
}
