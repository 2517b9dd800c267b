use std::process::ExitCode;

fn main() -> ExitCode {
    ExitCode::from(treefence::cli::run())
}
