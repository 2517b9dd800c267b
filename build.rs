//! Links the optimized binary statically against glibc, where a static glibc is installed.
//!
//! Loading shared libraries would take longer than all of the hook's own work. rustc's `crt-static` can only be set
//! from outside the crate, where `cargo install --git` never sees it, and fails on systems that lack `libc.a`. So we
//! put a folder of static libraries first on the linker's search path instead.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// What the standard library asks the linker for, and the archive that stands in for each.
const LIBRARIES: [(&str, &str); 7] =
    [("c", "c"), ("dl", "dl"), ("gcc_s", "gcc_eh"), ("m", "m"), ("pthread", "pthread"), ("rt", "rt"), ("util", "util")];

fn main() {
    println!("cargo::rerun-if-env-changed=TREEFENCE_DYNAMIC");
    let var = |name| env::var(name).unwrap_or_default();
    let is_wanted = var("PROFILE") == "release"
        && var("TARGET").ends_with("linux-gnu")
        && var("TARGET") == var("HOST")
        && var("TREEFENCE_DYNAMIC").is_empty()
        && !var("CARGO_CFG_TARGET_FEATURE").contains("crt-static")
        && !var("CARGO_ENCODED_RUSTFLAGS").contains("sanitizer");
    let folder = var("OUT_DIR");
    if is_wanted && provide_archives(Path::new(&folder)).is_some() {
        for argument in [&format!("-L{folder}"), "-static", "-no-pie"] {
            println!("cargo::rustc-link-arg-bins={argument}");
        }
    }
}

fn provide_archives(folder: &Path) -> Option<()> {
    for (name, archive) in LIBRARIES {
        let found = Command::new("cc").arg(format!("-print-file-name=lib{archive}.a")).output().ok()?.stdout;
        let path = Some(PathBuf::from(String::from_utf8(found).ok()?.trim())).filter(|path| path.is_absolute())?;
        fs::write(folder.join(format!("lib{name}.a")), format!("INPUT(\"{}\")", path.display())).ok()?;
    }
    Some(())
}
