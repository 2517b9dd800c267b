//! How a command may end, and in what state.

use super::state::State;

/// A side is `None` if the command cannot end that way. All are, after `exit` or `break`.
#[derive(Default)]
pub struct Flow {
    pub ok: Option<State>,
    pub failed: Option<State>,
    /// A failure that nobody expects, such as that of `mkdir`. It is followed into an `||` or an
    /// `else`, but what comes after `mkdir x && cd x;` is judged in `x` alone. Otherwise every
    /// later `..` would look like a way out.
    pub unlikely_failure: Option<State>,
}

impl Flow {
    pub fn ok(state: State) -> Self {
        Self {
            ok: Some(state),
            ..Self::default()
        }
    }

    pub fn failed(state: State) -> Self {
        Self {
            failed: Some(state),
            ..Self::default()
        }
    }

    pub fn probably_ok(state: State) -> Self {
        Self {
            ok: Some(state.clone()),
            failed: None,
            unlikely_failure: Some(state),
        }
    }

    /// The end of a test whose answer may be unknown.
    pub fn of(answer: Option<bool>, state: State) -> Self {
        match answer {
            Some(true) => Self::ok(state),
            Some(false) => Self::failed(state),
            None => Self {
                ok: Some(state.clone()),
                failed: Some(state),
                unlikely_failure: None,
            },
        }
    }

    pub fn join(&mut self, other: Self) {
        merge(&mut self.ok, other.ok);
        merge(&mut self.failed, other.failed);
        merge(&mut self.unlikely_failure, other.unlikely_failure);
    }

    pub fn negated(mut self) -> Self {
        Self {
            ok: self.take_failure(),
            failed: self.ok,
            unlikely_failure: None,
        }
    }

    pub fn take_failure(&mut self) -> Option<State> {
        merge(&mut self.failed, self.unlikely_failure.take());
        self.failed.take()
    }

    /// The state in which the next command starts.
    pub fn next(mut self) -> Option<State> {
        merge(&mut self.ok, self.failed);
        self.ok.or(self.unlikely_failure)
    }

    pub fn is_reached(&self) -> bool {
        self.ok.is_some() || self.failed.is_some() || self.unlikely_failure.is_some()
    }

    pub fn states(&mut self) -> impl Iterator<Item = &mut State> {
        [&mut self.ok, &mut self.failed, &mut self.unlikely_failure]
            .into_iter()
            .flatten()
    }

    /// The same endings, for a command that leaves its parent's `state` as it was.
    pub fn in_state(mut self, state: &State) -> Self {
        self.states().for_each(|own| own.clone_from(state));
        self
    }
}

pub fn merge(into: &mut Option<State>, other: Option<State>) {
    match (into.as_mut(), other) {
        (Some(own), Some(other)) => own.join(other),
        (None, other) => *into = other,
        (Some(_), None) => {}
    }
}
