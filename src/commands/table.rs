//! The one table of commands. Parsing, help, completion and the manual's page all come from it.

use super::{
    Call, Console, Direction, Reply, changing, conversations, help, info, listing, looking, moving, past, points,
    questions, saving, threads, traces,
};
use crate::debugger::Motion;
use crate::source::{Error, Result};

/// How a command is typed and explained.
pub struct Definition {
    pub name: &'static str,
    pub short: &'static [&'static str],
    /// The form of its arguments. They may be left out if this starts with a bracket.
    pub usage: &'static str,
    pub takes: Takes,
    pub group: Group,
    pub summary: &'static str,
    /// Further help, in sentences.
    pub details: &'static str,
    /// An empty line runs it again.
    pub repeats: bool,
    /// Parses its arguments, and runs it.
    pub run: fn(&mut Console, Call) -> Result<Reply>,
}

/// What its arguments are, for completing and highlighting them.
#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    Nothing,
    /// A line, a function or a node; then, it may be, a condition.
    Target,
    Node,
    Expression,
    Event,
    Topic,
    Command,
    Time,
    Other,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Group {
    Forward,
    Backward,
    Asking,
    Stopping,
    Looking,
    Changing,
    Session,
}

impl Group {
    pub const ALL: [(Group, &str); 7] = [
        (Self::Forward, "Going forward"),
        (Self::Backward, "Going back"),
        (Self::Asking, "Asking about the run"),
        (Self::Stopping, "Stopping"),
        (Self::Looking, "Looking"),
        (Self::Changing, "Changing the run"),
        (Self::Session, "The session"),
    ];
}

impl Definition {
    pub fn named(word: &str) -> Option<&'static Self> {
        COMMANDS.iter().find(|command| command.name == word || command.short.contains(&word))
    }

    /// `break WHERE [if EXPR]`.
    pub fn synopsis(&self) -> String {
        format!("{} {}", self.name, self.usage).trim_end().into()
    }

    /// Whether script compiles after it as it did before.
    pub fn keeps_scope(&self) -> bool {
        matches!(self.group, Asking | Stopping | Looking) && !["frame", "up", "down", "thread"].contains(&self.name)
    }

    pub fn misused(&self) -> Error {
        Error::script(format!("the command is written `{}`", self.synopsis())).help(format!("see `help {}`", self.name))
    }

    const fn new(
        group: Group,
        name: &'static str,
        summary: &'static str,
        run: fn(&mut Console, Call) -> Result<Reply>,
    ) -> Self {
        Self { name, short: &[], usage: "", takes: Takes::Nothing, group, summary, details: "", repeats: false, run }
    }

    const fn short(self, short: &'static [&'static str]) -> Self {
        Self { short, ..self }
    }

    const fn takes(self, takes: Takes, usage: &'static str) -> Self {
        Self { takes, usage, ..self }
    }

    const fn details(self, details: &'static str) -> Self {
        Self { details, ..self }
    }

    const fn repeats(self) -> Self {
        Self { repeats: true, ..self }
    }

    /// A step, which takes a count and repeats.
    const fn steps(self) -> Self {
        self.takes(Takes::Other, "[COUNT]").repeats()
    }
}

use Group::{Asking, Backward, Changing, Forward, Looking, Session, Stopping};

#[rustfmt::skip]
pub static COMMANDS: &[Definition] = &[
    Definition::new(Forward, "continue", "run until something stops it", |console, call| moving::step(console, call, Direction::Forward, Motion::Continue))
        .short(&["c"]).repeats()
        .details("Over a past that has not changed, the recorded choices and answers are used again."),
    Definition::new(Forward, "run", "start again, and continue", moving::run),
    Definition::new(Forward, "step", "run one statement, going into calls", |console, call| moving::step(console, call, Direction::Forward, Motion::Step))
        .short(&["s"]).steps(),
    Definition::new(Forward, "next", "run one statement, going over calls", |console, call| moving::step(console, call, Direction::Forward, Motion::Next))
        .short(&["n"]).steps(),
    Definition::new(Forward, "finish", "run until this function returns, and show its result", |console, call| moving::step(console, call, Direction::Forward, Motion::Finish))
        .short(&["fin"]).repeats()
        .details("In a story, it runs until this node is left."),
    Definition::new(Forward, "stepi", "run one instruction", |console, call| moving::step(console, call, Direction::Forward, Motion::Instruction))
        .short(&["si"]).steps(),
    Definition::new(Forward, "until", "run to a line, or until this function returns", moving::until)
        .short(&["u"]).takes(Takes::Target, "WHERE").repeats()
        .details("A line of this function is meant in this call of it."),
    Definition::new(Forward, "reach", "find choices that lead to a line, and go there", moving::reach)
        .takes(Takes::Target, "WHERE")
        .details("It goes on from here, or else starts again, and through other conversations if it must. The steps are recorded like your own, and breakpoints on the way are passed."),
    Definition::new(Forward, "choose", "answer the menu", moving::choose)
        .takes(Takes::Other, "N")
        .details("At a menu, the number alone does the same. After going back, another number changes the past."),
    Definition::new(Forward, "answer", "answer the game function that is waiting", moving::answer)
        .takes(Takes::Expression, "EXPR")
        .details("A plain value alone does the same. `answer --always EXPR` gives that value to its later calls too, until `undo`, `forget` or `restart`."),

    Definition::new(Backward, "reverse-continue", "go back until something stops it", |console, call| moving::step(console, call, Direction::Backward, Motion::Continue))
        .short(&["rc", "rewind"]).repeats()
        .details("A watchpoint stops on the statement that writes, before it runs."),
    Definition::new(Backward, "reverse-step", "go back one statement, into calls", |console, call| moving::step(console, call, Direction::Backward, Motion::Step))
        .short(&["rs"]).steps(),
    Definition::new(Backward, "reverse-next", "go back one statement, over calls", |console, call| moving::step(console, call, Direction::Backward, Motion::Next))
        .short(&["rn", "back"]).steps(),
    Definition::new(Backward, "reverse-finish", "go back to the call of this function", |console, call| moving::step(console, call, Direction::Backward, Motion::Finish))
        .short(&["rfin"]).repeats(),
    Definition::new(Backward, "reverse-stepi", "go back one instruction", |console, call| moving::step(console, call, Direction::Backward, Motion::Instruction))
        .short(&["rsi"]).steps(),
    Definition::new(Backward, "goto", "go to a time, in either direction", past::goto)
        .takes(Takes::Time, "TIME|frame N")
        .details("A time counts instructions. `start`, `end` and the name of a mark serve too. `frame N` is the start of that frame, in a program with threads. Breakpoints are passed. When attached, `goto end` follows the game again."),
    Definition::new(Backward, "part", "open another part of the trace", traces::part)
        .takes(Takes::Other, "N")
        .details("A trace has a part for each time that the game changed its program, or was started again. `info trace` lists them."),
    Definition::new(Backward, "mark", "name this time, for `goto`", past::mark)
        .takes(Takes::Other, "NAME"),

    Definition::new(Asking, "why", "say what gave a value, or what let a line run", questions::why)
        .takes(Takes::Expression, "EXPR|WHERE")
        .details("Of a variable, an element or a field, it shows the last write, the old value and what that statement read. Of another expression or a smart variable, each part. Of a place, the tests, choices, picks and calls that led there, latest first. No question moves."),
    Definition::new(Asking, "whynot", "say why a line has not run, or an option is closed", questions::whynot)
        .takes(Takes::Target, "WHERE|option N")
        .details("It shows where the run last turned away, marks the parts of that test which decided, and says where their values came from. `option N` is of the menu that is waiting."),
    Definition::new(Asking, "origin", "follow a value all the way back", questions::origin)
        .takes(Takes::Expression, "EXPR")
        .details("Each row comes from the row beneath it, or from the rows that branch off it: through copies, arithmetic, arguments, results and elements. A loop's rounds are one row."),
    Definition::new(Asking, "history", "list every write to a variable so far", questions::history)
        .takes(Takes::Expression, "EXPR")
        .details("Oldest first, each with a time to `goto`. For an array, it lists the writes to all its elements."),
    Definition::new(Asking, "when", "list the times at which something became true", questions::when)
        .takes(Takes::Expression, "EXPR")
        .details("Each with the statement that made it so. If it names a local, only the selected call is searched."),
    Definition::new(Asking, "hits", "list the times at which a place has run", questions::hits)
        .takes(Takes::Target, "WHERE [\"text {EXPR}\"] [if EXPR]")
        .details("It is `log` after the fact: the text is as it would have been printed then."),
    Definition::new(Asking, "calls", "show the tree of calls so far", questions::calls)
        .takes(Takes::Target, "[FUNCTION]")
        .details("With arguments, results and times; nodes and the game's functions too. With FUNCTION, its calls and all within them."),
    Definition::new(Asking, "find", "find a phrase or a line id, and when it was shown", questions::find)
        .takes(Takes::Other, "TEXT")
        .details("It looks in the scripts, their translations and the transcript. Letter case, punctuation, markup and filled-in values do not count. `search` is for code."),

    Definition::new(Stopping, "break", "stop at a line, a node or a function", |console, call| points::at(console, call, false))
        .short(&["b"]).takes(Takes::Target, "[WHERE] [if EXPR]")
        .details("WHERE is `LINE`, `+LINES`, `-LINES`, `FILE:LINE`, `NODE`, `FUNCTION`, `line:ID` or `*OFFSET`; without it, this line. A short FILE means every file that it fits, and `./FILE` only one. A line with no code moves to the statement that it is part of, or else to the next."),
    Definition::new(Stopping, "tbreak", "the same, for one stop only", |console, call| points::at(console, call, true))
        .takes(Takes::Target, "[WHERE] [if EXPR]"),
    Definition::new(Stopping, "log", "print text at a place, without stopping", points::log)
        .takes(Takes::Target, "WHERE \"text {EXPR}\" [if EXPR]")
        .details("`{{` and `}}` stand for the brackets themselves."),
    Definition::new(Stopping, "watch", "stop after a write, and show old and new", points::watch)
        .short(&["w"]).takes(Takes::Expression, "EXPR [if EXPR]")
        .details("It takes a variable, an element, a field or a whole array, and sees writes through any other name for it. `a[0]` also stops at `a = b`."),
    Definition::new(Stopping, "catch", "stop at a kind of event", points::catch)
        .takes(Takes::Event, "EVENT [if EXPR]")
        .details("EVENT is `options` (a menu), `command`, `call` (of the game), `error` or `warning`. A runtime error always stops; `catch error` adds those that a script only logs."),
    Definition::new(Stopping, "ignore", "pass the next hits of a breakpoint", points::ignore)
        .takes(Takes::Other, "N COUNT"),
    Definition::new(Stopping, "condition", "change or remove the condition of a breakpoint", points::condition)
        .takes(Takes::Expression, "N [EXPR]"),
    Definition::new(Stopping, "delete", "remove breakpoints; with no number, all", points::delete)
        .short(&["d"]).takes(Takes::Other, "[N...]")
        .details("`2-4` is a range. At a terminal, deleting all asks first."),
    Definition::new(Stopping, "clear", "remove the breakpoints at a place", points::clear)
        .takes(Takes::Target, "[WHERE]"),
    Definition::new(Stopping, "disable", "switch breakpoints off", |console, call| points::enable(console, call, false))
        .takes(Takes::Other, "[N...]"),
    Definition::new(Stopping, "enable", "switch them on again", |console, call| points::enable(console, call, true))
        .takes(Takes::Other, "[N...]"),

    Definition::new(Looking, "print", "show a value, and leave no trace", looking::print)
        .short(&["p"]).takes(Takes::Expression, "EXPR")
        .details("It may call functions: whatever they change is undone. An expression alone does the same, but a bare call is a statement, and its effects stay. `print/x`, `/o`, `/t` and `/c` show a whole number in hexadecimal, octal or binary, or as a character."),
    Definition::new(Looking, "display", "show a value at every stop", looking::display)
        .takes(Takes::Expression, "[EXPR]"),
    Definition::new(Looking, "undisplay", "stop showing it; with no number, all", looking::undisplay)
        .takes(Takes::Other, "[N]"),
    Definition::new(Looking, "vars", "list the variables", looking::vars)
        .takes(Takes::Expression, "[PART]")
        .details("With PART, only those whose names hold it. An object or an array is opened instead."),
    Definition::new(Looking, "stack", "show the values on the stack", looking::stack),
    Definition::new(Looking, "options", "show the option stack, and where each option leads", looking::options),
    Definition::new(Looking, "backtrace", "list the calls under way", looking::backtrace)
        .short(&["bt", "where"]).takes(Takes::Other, "[COUNT]"),
    Definition::new(Looking, "frame", "select one of those calls", looking::frame)
        .short(&["f"]).takes(Takes::Other, "[N]"),
    Definition::new(Looking, "up", "select the caller", |console, _| looking::shift_frame(console, 1)).repeats(),
    Definition::new(Looking, "down", "select the call that it made", |console, _| looking::shift_frame(console, -1)).repeats(),
    Definition::new(Looking, "thread", "select a thread", threads::select)
        .takes(Takes::Other, "[N]")
        .details("`backtrace`, `vars` and the prompt then mean its calls, and a step goes on in it. `info threads` lists them."),
    Definition::new(Looking, "list", "show the source", listing::list)
        .short(&["l"]).takes(Takes::Target, "[WHERE]")
        .details("Again, it goes on where it left off. `list 1,5` shows those lines."),
    Definition::new(Looking, "search", "list the lines of source that hold a text", listing::search)
        .takes(Takes::Other, "TEXT"),
    Definition::new(Looking, "disasm", "show the instructions", listing::disasm)
        .takes(Takes::Target, "[WHERE]"),
    Definition::new(Looking, "info", "list breakpoints, marks, files and more", info::info)
        .takes(Takes::Topic, "[TOPIC]")
        .details("With no topic, it lists those that this language has."),

    Definition::new(Changing, "set", "give a variable a value", changing::set)
        .takes(Takes::Expression, "TARGET = EXPR")
        .details("The change is recorded, and drops whatever had happened after this time. A menu of Yarn Spinner is built again."),
    Definition::new(Changing, "start", "begin a conversation, with the variables as they are", conversations::start)
        .takes(Takes::Node, "[NODE]")
        .details("It pauses before anything of it has run, and going back crosses it. With no NODE, it lists what can be started."),
    Definition::new(Changing, "jump", "go on from another node or line", changing::jump)
        .takes(Takes::Target, "WHERE"),
    Definition::new(Changing, "forget", "drop the recorded future, so that menus ask again", changing::forget),
    Definition::new(Changing, "restart", "start again, with no choices or changes", changing::restart),
    Definition::new(Changing, "undo", "take back the latest change, and restore what it dropped", changing::undo)
        .details("A change is an edit, a start, a jump, another choice or answer, `reach`, `forget` or `restart`. With none left, it takes back the latest choice or answer."),
    Definition::new(Changing, "redo", "take back the latest `undo`", changing::redo),
    Definition::new(Changing, "reload", "compile the edited source, and come back to this moment", past::reload)
        .details("Choices are matched by their text, then by their position. Breakpoints follow their lines. On a compile error the old program stays. With a trace, it plays the same inputs on the sources."),

    Definition::new(Session, "save", "write the session to a file", saving::save)
        .takes(Takes::Other, "[--variables] FILE [--force]")
        .details("`--replay FILE` opens it at this moment, on any machine. A name that ends in `.testplan` gets the playthrough so far as a plan for `scriptdbg test`. When attached, a name that ends in `.trace` gets all that the game has sent. With `--variables` it writes the variables alone, as a save for the game or for `--load`. Only `--force` replaces a plan, or any other file that is not a session."),
    Definition::new(Session, "help", "list the commands, or explain one", help::help)
        .short(&["h", "?"]).takes(Takes::Command, "[COMMAND]")
        .details("It also explains an instruction, such as `JumpIfFalse`."),
    Definition::new(Session, "quit", "leave", |_, _| Ok(Reply { quit: true, ..Reply::default() }))
        .short(&["q", "exit"]),
];
