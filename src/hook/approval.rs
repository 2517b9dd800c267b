//! Letting the person approve one call that the guard refuses.
//!
//! The first try is denied, so that an accident corrects itself without troubling anybody. A session
//! that repeats the call means it, and then the person is asked.

use crate::files;
use crate::guard::Objection;
use crate::protocol::{Call, Caller, Tool};
use crate::settings::Mode;
use crate::state::store::REFUSED;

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
    // Every identity has the same length, so one can overwrite another.
    let identity = files::name_for(format!("{} {:?} {input}", call.tool_name, caller.cwd));
    if REFUSED.get::<String>(&caller.session).as_ref() == Some(&identity) {
        REFUSED.remove(&caller.session);
        objection.mode = Mode::Ask;
        objection.message = question;
    } else if REFUSED
        .overwrite(&caller.session, format!("{identity:?}").as_bytes())
        .is_ok()
    {
        objection.message = format!("{}\n{HINT}", objection.message);
    }
}
