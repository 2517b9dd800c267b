//! `tar`.

use super::options::scan;
use crate::effect::Access;
use crate::machine::Process;
use crate::path::partial::join;

const SPEC: &str = "\
    -x,--extract,--get -c,--create,-r,--append,-u,--update,-A,--catenate,--concatenate,--delete \
    -f,--file= -C,--directory,--cd= -O,--to-stdout --remove-files -P,--absolute-names \
    --one-top-level? -g,--listed-incremental,--index-file= -t,--list --sparse,--xattrs,\
    --checkpoint,--null -T,--files-from,-X,--exclude-from,-I,--use-compress-program,-b,-H,\
    --format,-K,-N,--newer,-V,-L,-F,--exclude,--transform,--xform,--strip-components,--owner,\
    --group,--mode,--mtime,--sort,--suffix,--to-command=";

pub fn tar(process: &mut Process, argv: &[String]) {
    let argv = with_dashes(argv);
    let args = scan(&argv, SPEC);
    let folder = args
        .values("-C")
        .fold(".".to_owned(), |folder, next| join(&folder, next));
    let members = args.operands.iter().map(|member| join(&folder, member));
    if args.has("-c") {
        args.values("-f")
            .chain(args.values("-g"))
            .for_each(|path| process.effects().write_unless_stdout(path));
        let access = if args.has("--remove-files") {
            Access::RemoveTree
        } else {
            Access::Read
        };
        members.for_each(|member| process.effects().access(access, &member));
    } else if args.has("-x") && !args.has("-O") {
        process.effects().access(
            Access::Into,
            &join(&folder, args.value("--one-top-level").unwrap_or(".")),
        );
        // tar takes the slash off an absolute name unless it is told not to.
        for name in &args.operands {
            let member = if args.has("-P") {
                name
            } else {
                name.trim_start_matches('/')
            };
            process
                .effects()
                .access(Access::Entry, &join(&folder, member));
        }
    }
}

/// Rewrites the old style, `tar czf out.tgz`, in which the values follow all of the letters.
fn with_dashes(argv: &[String]) -> Vec<String> {
    let Some(letters) = argv.get(1).filter(|first| !first.starts_with('-')) else {
        return argv.to_vec();
    };
    let mut rest = argv[2..].iter().cloned();
    let mut rewritten = vec![argv[0].clone()];
    for letter in letters.chars() {
        rewritten.push(format!("-{letter}"));
        if "fCgTXIbHKNVLF".contains(letter) {
            rewritten.extend(rest.next());
        }
    }
    rewritten.extend(rest);
    rewritten
}
