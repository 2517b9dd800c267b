//! `for` and `while`.

use super::flow::{Flow, merge};
use super::frame::Frame;
use super::state::State;
use super::walker::{LoopJumps, Walker};
use crate::lang::bash::syntax::{List, Word};
use crate::lang::bash::{Scope, Value};
use crate::machine::FileKind;
use crate::path::partial::dir_name;

/// Rounds of a loop whose end is unknown. That lets one round's changes reach the next two.
const OPEN_ROUNDS: u32 = 4;
const MOST_ROUNDS: u32 = 1000;
/// Rounds that end in a new folder. Each makes the paths of the next one longer, and no real tree is this deep.
const MOST_MOVES: u32 = 40;
/// After this many steps, loops skip what is only more of the same, so that honest nested loops stay within the limit.
const THRIFTY_FROM: u32 = 4000;

impl Walker<'_> {
    pub fn for_loop(
        &mut self,
        name: &str,
        words: Option<&[Word]>,
        body: &List,
        state: State,
    ) -> Flow {
        let mut frame = Frame::new(self, state);
        let items = match words {
            Some(words) => frame.arguments(words),
            None => frame
                .get("@")
                .elements()
                .iter()
                .map(|item| item.to_string())
                .collect(),
        };
        let mut current = Some(frame.state);
        let mut left = None;
        for (position, item) in items.iter().enumerate() {
            let Some(state) = &mut current else { break };
            if position > 0 && self.is_more_of_the_same(state, &items[position - 1], item) {
                continue;
            }
            state.set(name, Value::Text(item.as_str().into()));
            current = current.and_then(|state| self.round(body, state, left.is_none(), &mut left));
        }
        merge(&mut left, current);
        Flow {
            ok: left,
            ..Flow::default()
        }
    }

    pub fn while_loop(
        &mut self,
        state: State,
        body: &List,
        condition: impl Fn(&mut Self, State) -> Flow,
    ) -> Flow {
        let mut current = Some(state);
        let mut left = None;
        let (mut open_rounds, mut moves) = (0, 0);
        for round in 1.. {
            let Some(state) = current.take() else { break };
            let (before, position) = (state.clone(), self.input.position());
            let mut answer = condition(self, state);
            merge(&mut left, answer.take_failure());
            let Some(state) = answer.ok else { break };
            current = self.round(body, state, left.is_none(), &mut left);
            let has_read = self.input.position() != position;
            open_rounds += u32::from(left.is_some() && !has_read);
            moves += u32::from(
                current
                    .as_ref()
                    .is_some_and(|state| state.cwd != before.cwd),
            );
            let is_settled = current.as_ref().is_some_and(|state| state.is_like(&before));
            let has_had_enough = open_rounds == OPEN_ROUNDS
                || moves >= MOST_MOVES
                || round >= MOST_ROUNDS
                || self.steps > 5 * THRIFTY_FROM;
            // Each new line of input may name a new place.
            if !has_read && (is_settled || has_had_enough) {
                break;
            }
        }
        merge(&mut left, current);
        Flow {
            ok: left,
            ..Flow::default()
        }
    }

    /// Walks the body once, and returns the state for the next round. What breaks out goes to `left`.
    fn round(
        &mut self,
        body: &List,
        state: State,
        is_certain: bool,
        left: &mut Option<State>,
    ) -> Option<State> {
        self.jumps.loops.push(LoopJumps::default());
        let mut next = self
            .branch(is_certain, |walker| walker.list(body, state))
            .next();
        let jumps = self.jumps.loops.pop().unwrap_or_default();
        merge(left, jumps.broke);
        merge(&mut next, jumps.continued);
        next
    }

    /// Two plain files of one folder lead to the same places.
    fn is_more_of_the_same(&self, state: &State, earlier: &str, item: &str) -> bool {
        self.steps > THRIFTY_FROM
            && dir_name(earlier) == dir_name(item)
            && !matches!(
                self.kind(state, item, false),
                FileKind::Dir | FileKind::Link
            )
    }
}
