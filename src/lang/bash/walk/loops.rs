//! `for`, `while` and zsh's `repeat`.

use super::flow::{Flow, merge};
use super::frame::Frame;
use super::state::State;
use super::walker::{LoopJumps, Walker};
use crate::lang::bash::expand::text_of;
use crate::lang::bash::scope::Scope;
use crate::lang::bash::syntax::{List, Word};
use crate::machine::{FileKind, Value, Walk};
use crate::path::partial::dir_name;

/// How many rounds are walked of a loop whose end is unknown. Several are needed, since a variable
/// that one round sets may be used only in a later one.
const OPEN_ROUNDS: u32 = 4;
const MOST_ROUNDS: u32 = 1000;
/// Rounds that end in a new folder. Each makes the paths of the next one longer, and no real tree
/// is this deep.
const MOST_MOVES: u32 = 40;
/// After this many steps, loops skip items like the one before, so that ordinary nested loops stay
/// within the limit.
const SKIP_SIMILAR_FROM: u32 = 4000;

impl Walker<'_> {
    pub fn for_loop(
        &mut self,
        names: &[String],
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
        let state = frame.state;
        self.go_through(names, &items, body, state)
    }

    pub fn repeat(&mut self, count: &Word, body: &List, state: State) -> Flow {
        let mut frame = Frame::new(self, state);
        let count = text_of(count, &mut frame).parse::<u32>();
        let state = frame.state;
        match count {
            Ok(count @ ..=MOST_MOVES) => {
                self.go_through(&[], &vec![String::new(); count as usize], body, state)
            }
            _ => self.while_loop(state, body, |_, state| Flow::of(None, state)),
        }
    }

    /// Each round takes one item for each name, or one in all if there is no name.
    fn go_through(
        &mut self,
        names: &[String],
        items: &[String],
        body: &List,
        state: State,
    ) -> Flow {
        let mut current = Some(state);
        let mut exits = None;
        for (position, taken) in items.chunks(names.len().max(1)).enumerate() {
            let Some(state) = &mut current else { break };
            if position > 0
                && names.len() == 1
                && self.can_skip(state, &items[position - 1], &taken[0])
            {
                continue;
            }
            for (place, name) in names.iter().enumerate() {
                state.set(
                    name,
                    Value::Text(taken.get(place).map_or("", String::as_str).into()),
                );
            }
            current =
                current.and_then(|state| self.round(body, state, exits.is_none(), &mut exits));
        }
        merge(&mut exits, current);
        Flow {
            ok: exits,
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
        let mut exits = None;
        let (mut open_rounds, mut moves) = (0, 0);
        for round in 1.. {
            let Some(state) = current.take() else { break };
            let (before, position) = (state.clone(), self.machine.streams.input.position());
            let mut answer = condition(self, state);
            merge(&mut exits, answer.take_failure());
            let Some(state) = answer.ok else { break };
            current = self.round(body, state, exits.is_none(), &mut exits);
            let has_read = self.machine.streams.input.position() != position;
            open_rounds += u32::from(exits.is_some() && !has_read);
            moves += u32::from(
                current
                    .as_ref()
                    .is_some_and(|state| state.env.cwd != before.env.cwd),
            );
            let is_settled = current
                .as_ref()
                .is_some_and(|state| state.env.is_like(&before.env));
            let is_at_limit = open_rounds == OPEN_ROUNDS
                || moves >= MOST_MOVES
                || round >= MOST_ROUNDS
                || self.machine.budget.steps() > 5 * SKIP_SIMILAR_FROM;
            // Each new line of input may name a new place.
            if !has_read && (is_settled || is_at_limit) {
                break;
            }
        }
        merge(&mut exits, current);
        Flow {
            ok: exits,
            ..Flow::default()
        }
    }

    /// Walks the body once, and returns the state for the next round. What breaks out goes to
    /// `exits`.
    fn round(
        &mut self,
        body: &List,
        state: State,
        is_certain: bool,
        exits: &mut Option<State>,
    ) -> Option<State> {
        self.jumps.loops.push(LoopJumps::default());
        let mut next = self
            .branch(is_certain, |walker| walker.list(body, state))
            .next();
        let jumps = self.jumps.loops.pop().unwrap_or_default();
        merge(exits, jumps.broke);
        merge(&mut next, jumps.continued);
        next
    }

    /// Two plain files of one folder lead to the same places.
    fn can_skip(&self, state: &State, earlier: &str, item: &str) -> bool {
        self.machine.budget.steps() > SKIP_SIMILAR_FROM
            && dir_name(earlier) == dir_name(item)
            && !matches!(
                self.machine.files(&state.env).kind(item, false),
                FileKind::Dir | FileKind::Link
            )
    }
}
