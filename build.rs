//! Links the optimized binary statically against glibc, where a static glibc is installed.
//!
//! Loading shared libraries would take longer than all of the hook's own work. rustc's `crt-static` can only be set
//! from outside the crate, where `cargo install --git` never sees it, and fails on systems that lack `libc.a`. So we
//! put a folder of static libraries first on the linker's search path instead.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// What the standard library asks the linker for.
const LIBRARIES: [&str; 7] = ["c", "dl", "gcc_s", "m", "pthread", "rt", "util"];
/// What stands in for each of them. The archives need one another, so GNU ld must get them as one group.
const ARCHIVES: [&str; 8] = ["c", "dl", "gcc", "gcc_eh", "m", "pthread", "rt", "util"];

fn main() {
    println!("cargo::rerun-if-env-changed=TREEFENCE_DYNAMIC");
    println!("cargo::rerun-if-changed=src/hot.ld");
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
        // The kernel maps code in blocks, so a call costs more the further its functions are scattered.
        // Not every linker reads such a script, but the default ones do.
        if var("RUSTC_LINKER").is_empty() && !var("CARGO_ENCODED_RUSTFLAGS").contains("link") {
            println!(
                "cargo::rustc-link-arg-bins=-T{}/src/hot.ld",
                var("CARGO_MANIFEST_DIR")
            );
        }
    }
}

fn provide_archives(folder: &Path) -> Option<()> {
    let find = |name| {
        let found = Command::new("cc")
            .arg(format!("-print-file-name=lib{name}.a"))
            .output()
            .ok()?
            .stdout;
        let path = String::from_utf8(found).ok()?;
        path.starts_with('/')
            .then(|| format!("\"{}\" ", path.trim()))
    };
    let group = format!(
        "GROUP({})",
        ARCHIVES.into_iter().map(find).collect::<Option<String>>()?
    );
    LIBRARIES
        .iter()
        .try_for_each(|name| fs::write(folder.join(format!("lib{name}.a")), &group).ok())
}
