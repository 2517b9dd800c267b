//! Taking and printing times.

use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::Sandbox;

/// From the start of the process to its end, with `input` on a pipe as the client gives it.
pub fn time(command: &mut Command, input: &str) -> Duration {
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let start = Instant::now();
    let mut child = command.spawn().unwrap();
    // `true` does not read.
    _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    let mut stdout = child.stdout.take().unwrap();
    let mut buffer = [0; 1 << 16];
    while stdout.read(&mut buffer).unwrap() > 0 {}
    let status = child.wait().unwrap();
    let elapsed = start.elapsed();
    // A hook may refuse with exit code 2.
    assert!(
        matches!(status.code(), Some(0 | 2)),
        "{command:?} ended with {status}"
    );
    elapsed
}

pub fn bin_true(sandbox: &Sandbox) -> Command {
    sandbox.command(
        if cfg!(target_os = "macos") {
            "/usr/bin/true"
        } else {
            "/bin/true"
        },
        &sandbox.root,
    )
}

pub fn percentile(times: &mut [Duration], share: f64) -> Duration {
    times.sort();
    times[((times.len() - 1) as f64 * share).round() as usize]
}

pub fn print(name: &str, ours: Duration, yardstick: Duration) {
    let ms = |time: Duration| time.as_secs_f64() * 1e3;
    println!(
        "  {name:<50}{:>9.3} ms{:>9.3} ms{:>8.2}x",
        ms(ours),
        ms(yardstick),
        ms(ours) / ms(yardstick)
    );
}

/// Runs the two in turn, so that a busy spell slows both, and prints their medians.
pub fn compare(
    name: &str,
    rounds: usize,
    mut ours: impl FnMut(usize) -> Duration,
    mut yardstick: impl FnMut(usize) -> Duration,
) {
    let (mut own, mut other): (Vec<_>, Vec<_>) = (0..rounds)
        .map(|round| (ours(round), yardstick(round)))
        .unzip();
    print(name, percentile(&mut own, 0.5), percentile(&mut other, 0.5));
}

pub fn beside_true(
    name: &str,
    sandbox: &Sandbox,
    rounds: usize,
    ours: impl FnMut(usize) -> Duration,
) {
    compare(name, rounds, ours, |_| time(&mut bin_true(sandbox), ""));
}
