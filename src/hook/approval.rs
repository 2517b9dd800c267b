//! Letting the person approve one call that the guard refuses.
//!
//! The first try is denied, so that an accident corrects itself without troubling anybody. A session
//! that repeats the call means it, and then the person is asked.

use crate::files;
use crate::guard::Objection;
use crate::protocol::{Call, Caller, Tool};
use crate::settings::Mode;
use crate::state::store::{ASKED, REFUSED};

/// A model may send several calls in one turn, and repeat them all in the next.
const REMEMBERED: usize = 8;
const HINT: &str = "If the user asked for exactly this, repeat the call unchanged, and they will \
                    be asked to approve it.";

/// Turns the denial of a repeated call into a question, or else says that it can be.
pub fn offer(caller: &Caller, call: &Call, objection: &mut Objection) {
    let Some(question) = objection.question.take() else {
        return;
    };
    let input = match &call.tool {
        Tool::Shell { command, .. } => command.clone(),
        Tool::Write {
            written, removed, ..
        } => format!("{written:?} {removed:?}"),
        _ => question.clone(),
    };
    let identity = files::name_for(format!("{} {:?} {input}", call.tool_name, caller.cwd));
    let mut recent: Vec<String> = REFUSED.get(&caller.session).unwrap_or_default();
    let is_repeat = recent.contains(&identity);
    if is_repeat {
        recent.retain(|earlier| *earlier != identity);
    } else {
        recent.insert(0, identity);
    }
    // The record keeps its length, so that it can be overwritten.
    recent.resize(REMEMBERED, files::name_for(""));
    let is_noted = REFUSED
        .overwrite(&caller.session, format!("{recent:?}").as_bytes())
        .is_ok();
    if is_repeat {
        objection.mode = Mode::Ask;
        objection.message = question;
    } else if is_noted {
        objection.message = format!("{}\n{HINT}", objection.message);
    }
}

/// For a call that is put to the person.
pub fn note_question(caller: &Caller, call: &Call) {
    ASKED.put([&*caller.session, &call.id].join("/"), &());
}

/// For a call that has run.
pub fn was_approved(caller: &Caller, call: &Call) -> bool {
    ASKED.remove([&*caller.session, &call.id].join("/"))
}
