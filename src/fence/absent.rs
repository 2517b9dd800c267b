//! Windows has neither the library nor a namespace. No session is armed, so every call is left to
//! the check afterwards.

use std::ffi::OsString;

const REASON: &str = "Windows has no fence";

pub fn run_helper(_args: &[OsString]) -> Option<u8> {
    None
}

pub mod launcher {
    use std::path::Path;
    use std::process::Command;

    use anyhow::{Result, bail};

    use crate::fence::calls::Ticket;
    use crate::settings::Settings;

    pub fn prelude(_binary: &Path, _library_folder: &Path) -> String {
        String::new()
    }

    pub fn fence_by_hand(_: &mut Command, _: Ticket, _: &Settings) -> Result<()> {
        bail!(super::REASON)
    }
}

pub mod library_file {
    use std::path::PathBuf;

    use anyhow::{Result, bail};

    pub fn install() -> Result<PathBuf> {
        bail!(super::REASON)
    }
}

pub mod namespace {
    use crate::analysis::Analysis;
    use crate::fence::calls::Refusal;
    use crate::guard::Situation;
    use crate::protocol::Call;

    pub fn is_needed(_analysis: &Analysis) -> bool {
        false
    }

    pub fn refusal_in(_: &Situation, _: &Call, _error: &str) -> Option<Refusal> {
        None
    }
}
