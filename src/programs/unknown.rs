//! What can be said about a program whose work cannot be seen.

use super::options::{self, Style};
use crate::effect::{Access, Report};
use crate::machine::Process;
use crate::path::partial::base_name;

/// Options that name an output or a project directory in nearly every program that has them.
const PLACES: &str = "\
    -o,--out,--output,--outdir,--out-dir,--outDir,--output-dir,--output-directory,--output-path,\
    --outfile,--outFile,--out-file,--output-file,--dest,--destination,--dest-dir,--target-dir,\
    --build-dir,--cache-dir,--log-file,--logfile,--junitxml,--junit-xml,--prefix,-C,--cwd,\
    --chdir,--directory,--workdir,--work-dir,--project,--project-dir,--rootDir= --write,--fix,\
    --in-place,--inplace";

const PLACE_VARIABLES: [&str; 8] = [
    "DESTDIR",
    "PREFIX",
    "O",
    "OUT",
    "OUTDIR",
    "OUT_DIR",
    "OUTPUT_DIR",
    "BUILD_DIR",
];

pub fn describe(process: &mut Process, argv: &[String]) {
    if !only_asks_about_itself(&argv[0], &argv[1..]) {
        run_here(process, &argv[1..]);
    }
}

/// The programs whose `-v` prints a version. For most others it means "verbose".
const SHORT_VERSION: &str = "\
    biome bun bundle cc clang clang++ composer deno docker esbuild eslint g++ gcc gem gmake gradle \
    gradlew hugo jest ld lua make mise mvn mvnw next nginx node nodejs npm npx perl php playwright \
    pnpm podman prettier rails ruby terraform tofu ts-node tsc tsx vite vitest webpack yarn zip";

pub fn only_asks_about_itself(program: &str, words: &[String]) -> bool {
    let name = base_name(program);
    match words {
        [only] if only == "-v" => SHORT_VERSION.split(' ').any(|known| known == name),
        [only] if only == "-V" => name != "ctest",
        [only] if only == "-version" || only == "-h" => true,
        [last] | [_, last] => last == "--version" || last == "--help",
        _ => false,
    }
}

/// Unseen code runs in the working directory, with `words` as its arguments.
pub fn run_here(process: &mut Process, words: &[String]) {
    process.effects().report(Report::UnseenCode);
    process.effects().access(Access::RunIn, ".");
    // A script runner passes on what follows `--`.
    for words in words.split(|word| word == "--") {
        let args = options::scan_with(words, &[PLACES], Style::SINGLE_DASH);
        for place in args.values("-o") {
            process.effects().access(Access::RunIn, place);
        }
        for operand in &args.operands {
            match operand.split_once('=') {
                Some((name, place)) if PLACE_VARIABLES.contains(&name) => {
                    process.effects().access(Access::RunIn, place)
                }
                _ => process.effects().access(
                    if args.has("--write") {
                        Access::RunIn
                    } else {
                        Access::Read
                    },
                    operand,
                ),
            }
        }
    }
}
