//! Compiles the fence's library for the binary to carry, and links the optimized binary statically.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

const LIBRARY_SOURCE: &str = "src/fence/library";
/// What the standard library asks the linker for.
const LIBRARIES: [&str; 7] = ["c", "dl", "gcc_s", "m", "pthread", "rt", "util"];
/// What stands in for each of them. The archives need one another, so GNU ld must get them as one
/// group.
const ARCHIVES: [&str; 8] = ["c", "dl", "gcc", "gcc_eh", "m", "pthread", "rt", "util"];

fn main() {
    let folder = variable("OUT_DIR");
    build_library(&Path::new(&folder).join("fence.so"));
    link_statically(&folder);
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// Leaves the file empty where there can be no library. treefence then runs without a fence.
fn build_library(file: &Path) {
    println!("cargo::rerun-if-changed={LIBRARY_SOURCE}");
    fs::write(file, "").expect("OUT_DIR is writable");
    let is_supported = variable("CARGO_CFG_TARGET_OS") == "linux"
        && matches!(&*variable("CARGO_CFG_TARGET_ARCH"), "x86_64" | "aarch64");
    // Each segment less makes every program start sooner, but not every linker has the option.
    if is_supported
        && let Err(error) = compile(file, &["-Wl,--no-rosegment"]).or_else(|_| compile(file, &[]))
    {
        for line in format!("the fence's library could not be built:\n{error}").lines() {
            println!("cargo::warning={line}");
        }
    }
    let mut hasher = DefaultHasher::new();
    fs::read(file).unwrap_or_default().hash(&mut hasher);
    println!(
        "cargo::rustc-env=TREEFENCE_LIBRARY_HASH={:016x}",
        hasher.finish()
    );
}

fn compile(file: &Path, linker_options: &[&str]) -> Result<(), String> {
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.args([
        "--edition=2024",
        "--crate-type=cdylib",
        "--crate-name=fence",
    ]);
    rustc
        .args(["--target", &variable("TARGET"), "-o"])
        .arg(file);
    rustc.arg(format!("{LIBRARY_SOURCE}/lib.rs"));
    rustc.args(["-Copt-level=s", "-Cpanic=abort", "-Clto", "-Cstrip=symbols"]);
    rustc.args([
        "-Crelro-level=off",
        "-Cforce-unwind-tables=n",
        "-Ctarget-feature=-crt-static",
    ]);
    // Before glibc 2.34, `dlsym` is in a library of its own.
    for option in ["-nostartfiles", "-Wl,-Bsymbolic", "-ldl"]
        .iter()
        .chain(linker_options)
    {
        rustc.arg(format!("-Clink-arg={option}"));
    }
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    // Of the user's flags, only one that says where the target's `core` is suits the library.
    let flags = variable("CARGO_ENCODED_RUSTFLAGS");
    let mut flags = flags.split('\x1f').skip_while(|flag| *flag != "--sysroot");
    rustc.args(flags.next().into_iter().chain(flags.next()));
    let output = rustc.output().map_err(|error| error.to_string())?;
    if output.status.success() {
        Ok(())
    } else {
        Err(String::from_utf8_lossy(&output.stderr).into_owned())
    }
}

/// Loading shared libraries would take longer than all of the hook's own work. rustc's `crt-static`
/// can only be set from outside the crate, where `cargo install --git` never sees it, and fails on
/// systems that lack `libc.a`. So we put a folder of static libraries first on the linker's path.
fn link_statically(folder: &str) {
    println!("cargo::rerun-if-env-changed=TREEFENCE_DYNAMIC");
    println!("cargo::rerun-if-changed=benches/hot-functions.ld");
    let is_wanted = variable("PROFILE") == "release"
        && variable("TARGET").ends_with("linux-gnu")
        && variable("TARGET") == variable("HOST")
        && variable("TREEFENCE_DYNAMIC").is_empty()
        && !variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static")
        && !variable("CARGO_ENCODED_RUSTFLAGS").contains("sanitizer");
    if !is_wanted || provide_archives(Path::new(folder)).is_none() {
        return;
    }
    for argument in [&format!("-L{folder}"), "-static", "-no-pie"] {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
    // The kernel maps code in blocks, so a call costs more the further its functions are scattered.
    // Not every linker reads such a script, but the default ones do.
    if variable("RUSTC_LINKER").is_empty() && !variable("CARGO_ENCODED_RUSTFLAGS").contains("link")
    {
        println!(
            "cargo::rustc-link-arg-bins=-T{}/benches/hot-functions.ld",
            variable("CARGO_MANIFEST_DIR")
        );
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
