//! Putting a question to the treefence binary.

use core::ffi::CStr;
use core::sync::atomic::{AtomicBool, Ordering};
use core::{iter, ptr};

use crate::kernel;
use crate::rules::{self, Rules};
use crate::wire::{self, Answer, Change, tag};

const MOST_VARIABLES: usize = 16;

/// Returns the exit code.
#[cold]
pub fn ask<'a>(rules: Rules, change: Change, words: impl Iterator<Item = &'a CStr> + Clone) -> u8 {
    // The program's handlers must not run in our copies of it.
    let blocked = kernel::block_signals(u64::MAX);
    // The binary's end sends SIGCHLD to its parent, so a child of ours stands in between.
    let code = kernel::in_child(|| {
        kernel::restore_default_action(kernel::SIGCHLD);
        kernel::in_child(|| {
            start_binary(rules, change, words);
            0
        })
        .unwrap_or(Answer::Failed as u8)
    });
    kernel::block_signals(blocked);

    if code == Some(Answer::Release as u8) {
        rules::turn_off();
    }
    if code == Some(Answer::Failed as u8) && !matches!(change, Change::Unchecked) {
        return pass_unchecked() as u8;
    }
    code.unwrap_or(Answer::Pass as u8)
}

/// Lets a change go on that could not be checked, and calls for the check afterwards.
#[cold]
pub fn pass_unchecked() -> Answer {
    static IS_REPORTED: AtomicBool = AtomicBool::new(false);
    if let Some(rules) = Rules::get()
        && !IS_REPORTED.load(Ordering::Relaxed)
    {
        ask(rules, Change::Unchecked, iter::empty());
        IS_REPORTED.store(true, Ordering::Relaxed);
    }
    Answer::Pass
}

pub fn answer_in(code: u8) -> Answer {
    let objections = [Answer::Refuse, Answer::Pretend];
    objections
        .into_iter()
        .find(|answer| *answer as u8 == code)
        .unwrap_or(Answer::Pass)
}

/// Returns only if it fails.
fn start_binary<'a>(
    rules: Rules,
    change: Change,
    words: impl Iterator<Item = &'a CStr> + Clone,
) -> Option<()> {
    let change = [change as u8, 0];
    let binary = rules.tagged(tag::BINARY).next()?;
    let start = [binary.as_ptr(), wire::ASK.as_ptr(), change.as_ptr().cast()];
    // SAFETY: all zeroes is a null pointer.
    let arguments = unsafe { kernel::zeroed(start.len() + words.clone().count() + 1) }?;
    for (slot, word) in arguments
        .iter_mut()
        .zip(start.into_iter().chain(words.map(CStr::as_ptr)))
    {
        *slot = word;
    }
    let mut environment = [ptr::null(); MOST_VARIABLES + 1];
    let pairs = rules.tagged(tag::ENVIRONMENT).take(MOST_VARIABLES);
    for (slot, pair) in environment.iter_mut().zip(pairs) {
        *slot = pair.as_ptr();
    }
    // The program may have used up its descriptors, and the binary needs a few.
    for descriptor in 3..32 {
        // SAFETY: this copy of the program only starts the binary or exits.
        unsafe { kernel::close(descriptor) };
    }
    kernel::execute(arguments, &environment);
    None
}
