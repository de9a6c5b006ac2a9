//! Small programs that can be written in every language, and a plain interpreter of them that notes everything.

use std::collections::BTreeSet;

use proptest::prelude::*;

pub const VARIABLES: [&str; 3] = ["a", "b", "c"];
const LAPS: usize = 3;

#[derive(Clone, Debug)]
pub enum Statement {
    Set(usize, Value),
    If(Condition, Vec<Statement>, Vec<Statement>),
}

#[derive(Clone, Debug)]
pub enum Value {
    Literal(i32),
    Plus(usize, i32),
    Minus(usize, usize),
    /// One more than the variable; by a function, where the language has those.
    Next(usize),
}

#[derive(Clone, Debug)]
pub enum Condition {
    Less(usize, i32),
    Joined(bool, Box<Condition>, Box<Condition>),
}

pub fn statements() -> impl Strategy<Value = Vec<Statement>> {
    let value = prop_oneof![
        (0..5).prop_map(Value::Literal),
        (0..3_usize, 0..4).prop_map(|(a, b)| Value::Plus(a, b)),
        (0..3_usize, 0..3_usize).prop_map(|(a, b)| Value::Minus(a, b)),
        (0..3_usize).prop_map(Value::Next),
    ];
    let condition = (0..3_usize, 0..4).prop_map(|(a, b)| Condition::Less(a, b)).prop_recursive(2, 4, 2, |inner| {
        (any::<bool>(), inner.clone(), inner).prop_map(|(any, a, b)| Condition::Joined(any, a.into(), b.into()))
    });
    let set = (0..3_usize, value).prop_map(|(target, value)| Statement::Set(target, value));
    let statement = set.prop_recursive(2, 8, 2, move |inner| {
        let block = |least| prop::collection::vec(inner.clone(), least..3);
        (condition.clone(), block(1), block(0)).prop_map(|(test, yes, no)| Statement::If(test, yes, no))
    });
    prop::collection::vec(statement, 2..6)
}

/// In its templates, `#` stands for what is filled in.
#[derive(Debug)]
pub struct Spelling {
    pub file: &'static str,
    pub sigil: &'static str,
    /// A function `next` has its `return` on line 2, and the rest sets each variable to 0 without a statement.
    head: &'static str,
    set: &'static str,
    branch: [&'static str; 3],
    tail: &'static str,
    has_function: bool,
    pub is_lazy: bool,
}

const BRACES: [&str; 3] = ["if (#) {", "} else {", "}"];
const STORY: Spelling = Spelling {
    file: "model.yarn",
    sigil: "$",
    head: "title: Start\n---\n<<declare $a = 0>>\n<<declare $b = 0>>\n<<declare $c = 0>>\n<<declare $laps = 0>>",
    set: "<<set # = #>>",
    branch: ["<<if #>>", "<<else>>", "<<endif>>"],
    tail: "<<set $laps += 1>>\n<<if $laps < 3>>\n<<jump Start>>\n<<endif>>\n===",
    has_function: false,
    is_lazy: false,
};

pub static SPELLINGS: [Spelling; 6] = [
    STORY,
    Spelling {
        file: "model.yarn.txt",
        head: "title: Start\n---",
        tail: "<<set $laps += 1>>\n<<if $laps < 3>>\n[[Start]]\n<<endif>>\n===",
        ..STORY
    },
    Spelling {
        file: "model.pinion",
        head: "#INIT\ndeclare(int, $a)\ndeclare(int, $b)\ndeclare(int, $c)\n#END_INIT\n#MAIN\nfor (declare(int, $i, 0); $i < 3; $i++)",
        set: "# = #",
        branch: ["if (#)", "else", "endif"],
        tail: "endfor\n#END_MAIN",
        ..STORY
    },
    Spelling {
        file: "model.npc",
        sigil: "",
        head: "int a;\nint b;\nint c;\nmain() {\nagain:",
        set: "# = #;",
        branch: BRACES,
        tail: "if (++laps < 3) goto again;\n}",
        has_function: false,
        is_lazy: true,
    },
    Spelling {
        file: "model.cs",
        sigil: "$",
        head: "function next(%n) {\nreturn %n + 1;\n}\nwhile ($laps++ <= 3) {",
        set: "# = #;",
        branch: BRACES,
        tail: "}",
        has_function: true,
        is_lazy: true,
    },
    Spelling {
        file: "model.gcs",
        sigil: "",
        head: "int next(int n) {\nreturn n + 1\n}\nglobal int a\nglobal int b\nglobal int c\nmain {\nfor (int i = 0; i < 3; i++) {",
        set: "# = #",
        branch: BRACES,
        tail: "}\n}",
        has_function: true,
        is_lazy: true,
    },
];

/// The truth of each part of a condition, with whether it decided.
pub type Parts = Vec<(Option<bool>, bool)>;

/// One run of one statement.
#[derive(Debug)]
pub struct Event {
    pub line: u32,
    /// Of the variables, just before.
    pub values: [i32; 3],
    /// For a test: its outcome, and its parts.
    pub tested: Option<(bool, Parts)>,
}

#[derive(Default)]
pub struct Model {
    pub text: String,
    /// Each assignment's line, with the tests around it, outermost first: their lines, and how they must come out.
    pub guards: Vec<(u32, Vec<(u32, bool)>)>,
    pub events: Vec<Event>,
    pub values: [i32; 3],
    /// For each variable, the lines that its value came through.
    pub origins: [BTreeSet<u32>; 3],
}

impl Model {
    pub fn new(program: &[Statement], spelling: &Spelling) -> Self {
        let (mut model, mut lines) = (Self::default(), spelling.head.lines().map(String::from).collect::<Vec<_>>());
        let first = lines.len() as u32 + 1;
        model.write(program, spelling, &mut lines, &[]);
        model.text = format!("{}\n{}\n", lines.join("\n"), spelling.tail);
        for _ in 0..LAPS {
            model.run(program, spelling, first);
        }
        model
    }

    fn write(&mut self, block: &[Statement], spelling: &Spelling, lines: &mut Vec<String>, guards: &[(u32, bool)]) {
        let name = |variable: &usize| format!("{}{}", spelling.sigil, VARIABLES[*variable]);
        for statement in block {
            let line = lines.len() as u32 + 1;
            match statement {
                Statement::Set(target, value) => {
                    let value = match value {
                        Value::Literal(number) => number.to_string(),
                        Value::Plus(a, number) => format!("{} + {number}", name(a)),
                        Value::Minus(a, b) => format!("{} - {}", name(a), name(b)),
                        Value::Next(a) if spelling.has_function => format!("next({})", name(a)),
                        Value::Next(a) => format!("1 + {}", name(a)),
                    };
                    lines.push(spelling.set.replacen('#', &name(target), 1).replace('#', &value));
                    self.guards.push((line, guards.into()));
                }
                Statement::If(test, yes, no) => {
                    lines.push(spelling.branch[0].replace('#', &test.text(&name)));
                    for (block, holds, end) in [(yes, true, 1), (no, false, 2)] {
                        self.write(block, spelling, lines, &[guards, &[(line, holds)]].concat());
                        lines.push(spelling.branch[end].into());
                    }
                }
            }
        }
    }

    fn run(&mut self, block: &[Statement], spelling: &Spelling, mut line: u32) {
        for statement in block {
            let values = self.values;
            match statement {
                Statement::Set(target, value) => {
                    let (number, from) = match *value {
                        Value::Literal(number) => (number, vec![]),
                        Value::Plus(a, number) => (values[a] + number, vec![a]),
                        Value::Minus(a, b) => (values[a] - values[b], vec![a, b]),
                        Value::Next(a) => (values[a] + 1, vec![a]),
                    };
                    let call = (spelling.has_function && matches!(value, Value::Next(_))).then_some(2);
                    let earlier = from.into_iter().flat_map(|variable| self.origins[variable].clone());
                    (self.values[*target], self.origins[*target]) =
                        (number, earlier.chain(call).chain([line]).collect());
                    self.events.push(Event { line, values, tested: None });
                }
                Statement::If(test, yes, no) => {
                    let (holds, parts) = (test.holds(values), test.parts(values, spelling.is_lazy, true, true));
                    self.events.push(Event { line, values, tested: Some((holds, parts)) });
                    if holds {
                        self.run(yes, spelling, line + 1)
                    } else {
                        self.run(no, spelling, line + 2 + length(yes))
                    }
                }
            }
            line += length(std::slice::from_ref(statement));
        }
    }
}

fn length(block: &[Statement]) -> u32 {
    block.iter().map(|it| if let Statement::If(_, yes, no) = it { 3 + length(yes) + length(no) } else { 1 }).sum()
}

impl Condition {
    fn text(&self, name: &dyn Fn(&usize) -> String) -> String {
        match self {
            Self::Less(a, number) => format!("{} < {number}", name(a)),
            Self::Joined(any, a, b) => {
                format!("({}) {} ({})", a.text(name), if *any { "||" } else { "&&" }, b.text(name))
            }
        }
    }

    fn holds(&self, values: [i32; 3]) -> bool {
        match self {
            Self::Less(a, number) => values[*a] < *number,
            Self::Joined(true, a, b) => a.holds(values) || b.holds(values),
            Self::Joined(false, a, b) => a.holds(values) && b.holds(values),
        }
    }

    /// A part decides if it came out as everything around it did.
    fn parts(&self, values: [i32; 3], is_lazy: bool, is_tested: bool, counts: bool) -> Parts {
        let Self::Joined(any, a, b) = self else {
            return vec![(is_tested.then(|| self.holds(values)), is_tested && counts)];
        };
        let side = |side: &Self, is_tested| {
            side.parts(values, is_lazy, is_tested, counts && side.holds(values) == self.holds(values))
        };
        [side(a, is_tested), side(b, is_tested && !(is_lazy && a.holds(values) == *any))].concat()
    }
}
