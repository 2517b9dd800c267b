//! The real Claude Code client, with a loopback server in the model's place that plays scripted
//! tool calls.
//!
//! `CLAUDE_BIN` names the client. The session plays the script `main`, and a subagent the one given
//! to [`agent`].

use std::collections::{HashMap, VecDeque};
use std::process::Command;
use std::time::Duration;
use std::{env, thread};

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

use super::{Ran, Sandbox, merged, run};

/// Makes the next tool call from what has happened so far. `None` skips the step.
pub type Step<'a> = Box<dyn FnOnce(&Transcript) -> Option<Value> + 'a>;

/// In `input`, `@CWD@` stands for the working directory that the client has announced to the agent.
pub fn call<'a>(tool: &str, input: Value) -> Step<'a> {
    let call = tool_use(tool, input);
    Box::new(move |_| Some(call))
}

pub fn tool_use(tool: &str, input: Value) -> Value {
    json!({"type": "tool_use", "name": tool, "input": input})
}

pub fn bash<'a>(command: impl AsRef<str>) -> Step<'a> {
    call("Bash", json!({"command": command.as_ref()}))
}

/// Starts a subagent on `script`. `fields` may set `isolation` or `subagent_type`.
pub fn agent<'a>(script: &str, fields: Value) -> Step<'a> {
    let input = json!({
        "description": script,
        "prompt": format!("<<{script}>>"),
        "subagent_type": "general-purpose",
        "run_in_background": false,
    });
    call("Agent", merged(input, fields))
}

/// Ends the agent's turn. The script goes on if the agent is resumed.
pub fn end_of_turn<'a>() -> Step<'a> {
    Box::new(|_| Some(Value::Null))
}

/// Runs `action` between two calls.
pub fn meanwhile<'a>(action: impl FnOnce(&Transcript) + 'a) -> Step<'a> {
    Box::new(|transcript| {
        action(transcript);
        None
    })
}

#[derive(Debug, Default)]
pub struct ToolResult {
    pub script: String,
    pub text: String,
    pub is_error: bool,
}

#[derive(Debug, Default)]
pub struct Transcript {
    /// One for each call, in the order in which the calls were made.
    pub results: Vec<ToolResult>,
    /// All the text of each script's latest request: what the model would have read.
    pub context: HashMap<String, String>,
}

impl Transcript {
    pub fn of(&self, script: &str) -> Vec<&ToolResult> {
        self.results
            .iter()
            .filter(|result| result.script == script)
            .collect()
    }
}

/// `claude -p` in the main checkout with the writing tools allowed, for a test to add flags and
/// variables to.
pub fn command(sandbox: &Sandbox) -> Command {
    command_from(sandbox.command(binary(), &sandbox.main))
}

pub fn binary() -> String {
    env::var("CLAUDE_BIN").expect("CLAUDE_BIN names the Claude Code client; see .ci/run")
}

/// The same for a `client` that is started in some other way.
pub fn command_from(mut client: Command) -> Command {
    client.args([
        "-p",
        "<<main>>",
        "--allowedTools=Bash,Write,Edit,Read,Grep,Monitor,EnterWorktree,ExitWorktree",
    ]);
    client.env("ANTHROPIC_API_KEY", "unused");
    client
        .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
        .env("DISABLE_AUTOUPDATER", "1");
    client
}

/// Runs `client` to its end, which must be a good one.
#[track_caller]
pub fn play(client: &mut Command, scripts: Vec<(&str, Vec<Step>)>) -> Transcript {
    let (transcript, ran) = try_play(client, scripts);
    assert_eq!(ran.code, 0, "{ran:?}\n{:#?}", transcript.results);
    transcript
}

pub fn try_play(client: &mut Command, scripts: Vec<(&str, Vec<Step>)>) -> (Transcript, Ran) {
    let server = Server::http("127.0.0.1:0").unwrap();
    client.env(
        "ANTHROPIC_BASE_URL",
        format!("http://{}", server.server_addr()),
    );
    let steps = scripts
        .into_iter()
        .map(|(name, steps)| (name.to_owned(), steps.into()))
        .collect();
    let mut model = Model {
        steps,
        transcript: Transcript::default(),
    };
    let ran = thread::scope(|scope| {
        let running = scope.spawn(|| run(client, ""));
        // Moved here so that a failing step closes the port, which ends the client.
        let server = server;
        while !running.is_finished() {
            if let Some(request) = server.recv_timeout(Duration::from_millis(20)).unwrap() {
                model.serve(request);
            }
        }
        running.join().unwrap()
    });
    (model.transcript, ran)
}

struct Model<'a> {
    steps: HashMap<String, VecDeque<Step<'a>>>,
    transcript: Transcript,
}

impl Model<'_> {
    fn serve(&mut self, mut request: tiny_http::Request) {
        if !request
            .url()
            .split('?')
            .next()
            .unwrap()
            .ends_with("/v1/messages")
        {
            return drop(request.respond(Response::empty(404)));
        }
        let body: Value = serde_json::from_reader(request.as_reader()).unwrap();
        let block = self.next_call(&body);
        let stop_reason = if block.is_some() {
            "tool_use"
        } else {
            "end_turn"
        };
        let (block, delta) = match block {
            Some(call) => {
                let delta =
                    json!({"type": "input_json_delta", "partial_json": call["input"].to_string()});
                (merged(call, json!({"input": {}})), delta)
            }
            None => (
                json!({"type": "text", "text": ""}),
                json!({"type": "text_delta", "text": "done"}),
            ),
        };
        let usage = json!({"input_tokens": 1, "output_tokens": 1});
        let id = format!("msg_{}", fastrand::u64(..));
        let message = json!({"id": id, "type": "message", "role": "assistant", "model": body["model"], "content": [], "usage": usage});
        let events = [
            json!({"type": "message_start", "message": message}),
            json!({"type": "content_block_start", "index": 0, "content_block": block}),
            json!({"type": "content_block_delta", "index": 0, "delta": delta}),
            json!({"type": "content_block_stop", "index": 0}),
            json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage}),
            json!({"type": "message_stop"}),
        ];
        let stream = events.map(|event| {
            format!(
                "event: {}\ndata: {event}\n\n",
                event["type"].as_str().unwrap()
            )
        });
        let header = Header::from_bytes("Content-Type", "text/event-stream").unwrap();
        drop(request.respond(Response::from_string(stream.concat()).with_header(header)));
    }

    fn next_call(&mut self, request: &Value) -> Option<Value> {
        request["tools"]
            .as_array()
            .filter(|tools| !tools.is_empty())?;
        let conversation = text_in(&request["messages"]);
        let position = |name: &&String| conversation.find(&format!("<<{name}>>"));
        let script = self
            .steps
            .keys()
            .filter(|name| position(name).is_some())
            .min_by_key(position)?
            .clone();
        let messages = request["messages"].as_array()?.iter();
        for block in messages
            .filter_map(|message| message["content"].as_array())
            .flatten()
        {
            let number = block["tool_use_id"]
                .as_str()
                .and_then(|id| id.strip_prefix("toolu_")?.parse::<usize>().ok());
            if let Some(result) = number.and_then(|number| self.transcript.results.get_mut(number))
            {
                result.text = text_in(&block["content"]).trim_end().to_owned();
                result.is_error = block["is_error"] == true;
            }
        }
        let context = text_in(&request["system"]) + &conversation;
        let cwd = context
            .rsplit("orking directory: ")
            .next()?
            .lines()
            .next()?
            .to_owned();
        self.transcript.context.insert(script.clone(), context);
        let steps = self.steps.get_mut(&script)?;
        let call =
            std::iter::from_fn(|| steps.pop_front()).find_map(|step| step(&self.transcript))?;
        let call = Some(call).filter(Value::is_object)?;
        let call: Value = serde_json::from_str(&call.to_string().replace("@CWD@", &cwd)).unwrap();
        let id = format!("toolu_{:04}", self.transcript.results.len());
        self.transcript.results.push(ToolResult {
            script,
            ..ToolResult::default()
        });
        Some(merged(call, json!({"id": id})))
    }
}

/// The text in a message, a list of blocks or a string.
fn text_in(content: &Value) -> String {
    match content {
        Value::String(text) => format!("{text}\n"),
        Value::Array(items) => items.iter().map(text_in).collect(),
        Value::Object(_) => text_in(&content["text"]) + &text_in(&content["content"]),
        _ => String::new(),
    }
}
