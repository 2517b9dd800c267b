//! The ways in which a walker of any language descends into a part of its code.

use std::mem;

use super::parts::Machine;
use super::streams::{Lines, Output};
use crate::effect::Span;

/// Each method changes the machine, calls `walk`, and undoes the change.
pub trait Walk: Sized {
    fn machine(&mut self) -> &mut Machine;

    /// Counts one step, one level deeper. Every recursion of a walk goes through here. Past a
    /// limit, `walk` is not called.
    fn step<T: Default>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        if !self.machine().budget.enter() {
            return T::default();
        }
        let result = walk(self);
        self.machine().budget.leave();
        result
    }

    /// Walks code that runs for sure if `is_certain`, and otherwise only may.
    fn branch<T>(&mut self, is_certain: bool, walk: impl FnOnce(&mut Self) -> T) -> T {
        if is_certain {
            return walk(self);
        }
        let checkpoint = self.open_branch();
        let result = walk(self);
        self.close_branch(checkpoint);
        result
    }

    /// The first half of [`Self::branch`]. Its result goes to [`Self::close_branch`].
    fn open_branch(&mut self) -> usize {
        self.machine().branches.conditional_depth += 1;
        self.machine().view.checkpoint()
    }

    fn close_branch(&mut self, checkpoint: usize) {
        self.machine().branches.conditional_depth -= 1;
        self.machine().view.restore_links(checkpoint);
    }

    /// Returns what `walk` prints. If `is_used` is false, the output is left unknown.
    fn capture<T>(&mut self, is_used: bool, walk: impl FnOnce(&mut Self) -> T) -> (T, Lines) {
        let machine = self.machine();
        let inner = is_used.then(|| Output::new(machine.branches.open()));
        let outer = mem::replace(&mut machine.streams.output, inner);
        let result = walk(self);
        let inner = mem::replace(&mut self.machine().streams.output, outer);
        (result, inner.map_or_else(Lines::unknown, Output::finish))
    }

    /// Attributes the effects of `walk` to the text at `span`.
    fn at<T>(&mut self, span: &Span, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.machine().recorder.move_to(span.clone());
        let result = walk(self);
        self.machine().recorder.origin = outer;
        result
    }

    /// Walks the script at the resolved `path`. Returns `None` if it takes too long to follow. A
    /// script that the command itself wrote has no such allowance: it is part of the command.
    fn script<T>(&mut self, path: &str, walk: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.machine().budget.has_abandoned(path) {
            return None;
        }
        if self.machine().view.is_written_by_command(path) {
            return Some(walk(self));
        }
        let outer_limit = self.machine().budget.start_script();
        let result = walk(self);
        let is_complete = self.machine().budget.finish_script(path, outer_limit);
        is_complete.then_some(result)
    }
}
