//! Plays an editor to `scriptdbg dap`, through real pipes.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::Folder;

/// Turns a hang into a failure. No test waits this out.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Editor {
    pub folder: Folder,
    pub adapter: Child,
    inbox: Receiver<Value>,
    sent: u64,
    received: u64,
    /// Those that have come, and have not been asked for.
    events: VecDeque<Value>,
    outputs: Vec<Value>,
}

impl Editor {
    pub fn with(files: &[(&str, &str)]) -> Self {
        Self::introduced(files, json!({ "adapterID": "scriptdbg", "supportsInvalidatedEvent": true }))
    }

    pub fn introduced(files: &[(&str, &str)], client: Value) -> Self {
        let folder = Folder::with(files);
        let mut adapter = folder.command(&["dap"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut stdout, (sender, inbox)) = (BufReader::new(adapter.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || std::iter::from_fn(|| read(&mut stdout)).try_for_each(|one| sender.send(one)));
        let mut editor =
            Self { folder, adapter, inbox, sent: 0, received: 0, events: VecDeque::new(), outputs: Vec::new() };
        editor.ask("initialize", client);
        editor.event("initialized");
        editor
    }

    /// Launches the first file, and waits at its first statement.
    pub fn at_entry(files: &[(&str, &str)]) -> Self {
        let mut editor = Self::with(files);
        editor.launch(json!({ "program": files[0].0, "stopOnEntry": true }));
        editor.stops("entry");
        editor
    }

    #[track_caller]
    pub fn launch(&mut self, arguments: Value) {
        self.ask("launch", arguments);
        self.ask("configurationDone", Value::Null);
    }

    pub fn write(&mut self, text: &str) {
        self.adapter.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    pub fn send(&mut self, body: &str) {
        self.write(&format!("Content-Length: {}\r\n\r\n{body}", body.len()));
    }

    /// The body of the response.
    #[track_caller]
    pub fn ask(&mut self, command: &str, arguments: Value) -> Value {
        let mut response = self.request(command, arguments);
        assert_eq!(response["success"], true, "{response}");
        response["body"].take()
    }

    #[track_caller]
    pub fn is_refused(&mut self, command: &str, arguments: Value, words: &str) {
        let response = self.request(command, arguments);
        assert!(response["success"] == false && text(&response["message"]).contains(words), "{response}");
    }

    #[track_caller]
    fn request(&mut self, command: &str, arguments: Value) -> Value {
        self.sent += 1;
        let request = json!({ "seq": self.sent, "type": "request", "command": command, "arguments": arguments });
        self.send(&request.to_string());
        let response = self.response();
        assert!(response["request_seq"] == self.sent && response["command"] == command, "{response}");
        response
    }

    #[track_caller]
    pub fn response(&mut self) -> Value {
        loop {
            match self.receive() {
                event if event["type"] == "event" => self.events.push_back(event),
                response => return response,
            }
        }
    }

    /// The body of the next such event. Only a stop or the end may not be passed over.
    #[track_caller]
    pub fn event(&mut self, name: &str) -> Value {
        loop {
            let mut event = if let Some(event) = self.events.pop_front() { event } else { self.receive() };
            if event["event"] == name {
                return event["body"].take();
            }
            assert!(event["event"] != "stopped" && event["event"] != "terminated", "expected {name}, not {event}");
        }
    }

    #[track_caller]
    fn receive(&mut self) -> Value {
        let message = self.inbox.recv_timeout(PATIENCE).expect("the adapter has more to say");
        self.received += 1;
        assert_eq!(message["seq"], self.received);
        if message["event"] == "output" {
            self.outputs.push(message["body"].clone());
        }
        message
    }

    /// All that has come so far in one category.
    pub fn output(&self, category: &str) -> String {
        self.outputs.iter().filter(|body| body["category"] == category).map(|body| text(&body["output"])).collect()
    }

    /// Waits for a stop, and gives its line.
    #[track_caller]
    pub fn stops(&mut self, reason: &str) -> u64 {
        let stop = self.event("stopped");
        assert_eq!(stop["reason"], reason, "{stop}");
        self.frames()[0]["line"].as_u64().unwrap()
    }

    #[track_caller]
    pub fn go(&mut self, command: &str, reason: &str) -> u64 {
        self.ask(command, json!({ "threadId": 1 }));
        self.stops(reason)
    }

    #[track_caller]
    pub fn exits(&mut self, status: u8) {
        assert_eq!(self.event("exited")["exitCode"], status);
        self.event("terminated");
    }

    #[track_caller]
    pub fn frames(&mut self) -> Value {
        self.ask("stackTrace", json!({ "threadId": 1 }))["stackFrames"].take()
    }

    #[track_caller]
    pub fn break_in(&mut self, file: &str, breakpoints: Value) -> Value {
        let source = json!({ "path": self.folder.path(file) });
        self.ask("setBreakpoints", json!({ "source": source, "breakpoints": breakpoints }))["breakpoints"].take()
    }

    /// The reference of one of the innermost frame's scopes.
    #[track_caller]
    pub fn scope(&mut self, name: &str) -> Value {
        let scopes = self.ask("scopes", json!({ "frameId": 1 }));
        let found = scopes["scopes"].as_array().unwrap().iter().find(|scope| scope["name"] == name);
        found.unwrap()["variablesReference"].clone()
    }

    #[track_caller]
    pub fn variables(&mut self, reference: &Value) -> Value {
        self.ask("variables", json!({ "variablesReference": reference }))["variables"].take()
    }

    #[track_caller]
    pub fn evaluate(&mut self, context: &str, expression: &str) -> String {
        text(&self.ask("evaluate", json!({ "expression": expression, "context": context, "frameId": 1 }))["result"])
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.adapter.kill();
        _ = self.adapter.wait();
    }
}

pub fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// One field of each element.
pub fn each(list: &Value, field: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|element| text(&element[field])).collect()
}

/// Strict, so that anything but protocol on stdout fails the test.
fn read(stdout: &mut impl BufRead) -> Option<Value> {
    let mut header = String::new();
    if stdout.read_line(&mut header).unwrap() == 0 {
        return None;
    }
    stdout.read_line(&mut header).unwrap();
    let length = header.strip_prefix("Content-Length: ").and_then(|rest| rest.strip_suffix("\r\n\r\n"));
    Some(serde_json::from_reader(stdout.take(length.expect(&header).parse().unwrap())).unwrap())
}
