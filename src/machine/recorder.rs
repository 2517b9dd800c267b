//! The list of effects, each with the text that caused it.

use std::mem;
use std::rc::Rc;

use crate::effect::{Action, Effect, Origin, Span};

/// What the caller wants the effects for.
#[derive(Default)]
pub struct Purpose {
    /// Reads are of interest only where files are private.
    pub watches_reads: bool,
    /// The command has already run, so the disk shows what came of it.
    pub in_hindsight: bool,
    /// Wildcard patterns for file names that sampling a large folder must not skip.
    pub kept_names: Vec<String>,
}

#[derive(Default)]
pub struct Recorder {
    pub effects: Vec<Effect>,
    /// The script or string being walked, unless that is the call's own command.
    pub source: Option<Rc<str>>,
    /// See [`Origin::decisions`]. A plain `&&` is no decision: it only stops at a failure.
    pub decisions: u32,
    /// See [`Origin::fallback_for`].
    pub fallback_for: Option<usize>,
    pub(super) origin: Origin,
}

impl Recorder {
    pub(super) fn record(&mut self, action: Action, is_conditional: bool) {
        let origin = Origin {
            is_conditional,
            decisions: self.decisions,
            position: self.effects.len(),
            fallback_for: self.fallback_for,
            ..self.origin.clone()
        };
        self.effects.push(Effect { action, origin });
    }

    /// Attributes further effects to `span` of the present source. Returns the origin before.
    pub(super) fn move_to(&mut self, span: Span) -> Origin {
        let origin = match &self.source {
            None => Origin {
                span,
                ..Origin::default()
            },
            Some(source) => Origin {
                inner: Some((Rc::clone(source), span)),
                ..self.origin.clone()
            },
        };
        mem::replace(&mut self.origin, origin)
    }

    /// Adds the written text to the effect at `position`. A redirect is recorded before its
    /// command has printed anything.
    pub fn set_text(&mut self, position: usize, text: Rc<str>) {
        if let Some(effect) = self.effects.get_mut(position)
            && let Action::Touch(target) = &mut effect.action
        {
            target.text = Some(text);
        }
    }
}
