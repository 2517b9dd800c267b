//! The less usual subcommands that leave a checkout alone, but for the files that they name.

use super::options::scan;
use crate::effect::Access;
use crate::machine::{Language, Process, Script};

/// Returns false for a subcommand that is not one of them.
pub fn describe(process: &mut Process, argv: &[String]) -> bool {
    let name = argv[0].as_str();
    let args = scan(argv, "-o,--output-directory= --output= --in-place --stdout");
    let (access, paths) = match name {
        "interpret-trailers" if args.has("--in-place") => (Access::Write, args.operands.clone()),
        "interpret-trailers" => (Access::Read, args.operands.clone()),
        "fast-export" => (Access::Write, args.values("--export-marks").collect()),
        "diagnose" => (Access::Into, vec![args.value("-o").unwrap_or(".")]),
        "mailsplit" => (Access::Into, args.values("-o").collect()),
        "mailinfo" => (Access::Write, args.operands.clone()),
        "index-pack" if args.has("-o") => (Access::Write, args.values("-o").collect()),
        "pack-objects" => (Access::Write, args.operands.clone()),
        "unpack-file" => (Access::Into, vec!["."]),
        "difftool" => {
            for command in args.values("-x") {
                process.run_script(Language::Bash, Script::Text(command), &[]);
            }
            (Access::Write, args.values("--output").collect())
        }
        _ => return false,
    };
    process.effects().access_all(access, &paths);
    true
}
