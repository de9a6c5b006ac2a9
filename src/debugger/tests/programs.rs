//! Random programs that end, for the property tests.

use proptest::prelude::*;
use proptest::sample::select;

#[derive(Clone, Debug, Default)]
pub struct Generated {
    pub file: &'static str,
    pub engine: Option<&'static str>,
    pub text: String,
    /// Expressions worth watching, and edits that fit the program.
    pub places: &'static [&'static str],
    pub edits: &'static [&'static str],
    /// Elements and fields whose holders are replaced now and then.
    pub parts: &'static [&'static str],
    /// For breakpoints. Some have effects, fail, or make sense only in places.
    pub conditions: &'static [&'static str],
    /// What it loads as it runs: each a name and a text.
    pub late: Vec<(&'static str, String)>,
}

pub fn any_program() -> impl Strategy<Value = Generated> {
    prop_oneof![3 => entity_program(), 3 => threaded_program(), 1 => classic_story(), 1 => story()]
}

/// Some of these must be on disk to run.
pub fn program_in_any_language() -> impl Strategy<Value = Generated> {
    prop_oneof![
        entity_program(),
        threaded_program(),
        classic_story(),
        story(),
        npc_script(),
        pinion_script(),
        torque_mod(true),
        torque_mod(true)
    ]
}

pub fn program_with_parts() -> impl Strategy<Value = Generated> {
    prop_oneof![entity_program(), threaded_program(), torque_mod(false)]
}

pub fn number(
    leaves: &'static [&'static str],
    operators: &'static [&'static str],
) -> impl Strategy<Value = String> + Clone {
    let leaf = prop_oneof![select(leaves).prop_map(String::from), (0..9).prop_map(|digit: i32| digit.to_string())];
    leaf.prop_recursive(2, 6, 2, move |inner| {
        (inner.clone(), select(operators), inner).prop_map(|(a, sign, b)| format!("({a} {sign} {b})"))
    })
}

/// Statements are templates, in which each `#` stands for a number.
pub fn filled(
    templates: &'static [&'static str],
    number: impl Strategy<Value = String> + Clone,
) -> impl Strategy<Value = String> {
    (select(templates), number.clone(), number)
        .prop_map(|(template, a, b)| template.replacen('#', &a, 1).replace('#', &b))
}

fn entity_block(leaves: &'static [&'static str]) -> impl Strategy<Value = String> {
    const STATEMENTS: &[&str] = &[
        "a = #",
        "b += #",
        "ratio = ratio * 0.5 + #",
        "list[# & 7] = #",
        "table[\"k\" + (# & 3)] += #",
        "word = \"w\" + # + \"_\" + #",
        "list = [#, #, 3, 4, 5, 6, 7, 8]",
        "print(#)",
        "a = random(5) + #",
        "pet.feed(#)",
        "all.feed(#)",
        "pet.food = #",
        "with (pet) { food += # }",
        "with (spawn(cat)) { die() }",
        "pet = spare",
        "spare.food = #",
        "table = [\"k1\": #]",
    ];
    let number = number(leaves, &["+", "-", "*", "&", "<", "==", "and", "or"]);
    let statement = filled(STATEMENTS, number.clone()).prop_recursive(2, 12, 3, move |inner| {
        let body = prop::collection::vec(inner, 1..4).prop_map(|lines| lines.join("\n"));
        (0..3, number.clone(), body.clone(), body).prop_map(|(shape, test, first, second)| match shape {
            0 => format!("if ({test}) {{\n{first}\n}} else {{\n{second}\n}}"),
            1 => format!("for (int i = 0; i < 3; i++) {{\n{first}\n}}"),
            _ => format!("foreach (int each in [1, 2]) {{\nb += each\n{first}\n}}"),
        })
    });
    prop::collection::vec(statement, 1..5).prop_map(|lines| lines.join("\n"))
}

fn entity_program() -> impl Strategy<Value = Generated> {
    let (inner, outer) = (
        entity_block(&["a", "b", "n", "list[1]", "pet.food"]),
        entity_block(&["a", "b", "table[\"k1\"]", "work(a & 1)", "depth(2)"]),
    );
    (inner, outer).prop_map(|(inner, outer)| Generated {
        file: "generated.gcs",
        text: format!(
            "global int a = 1\nglobal int b\nglobal float ratio\nglobal str word\nglobal cat pet\nglobal cat spare\nglobal hash int table\n\
             global array int list = [1, 2, 3, 4, 5, 6, 7, 8]\n\
             script cat {{\nint food\nvoid feed(int more) {{\nfood += more\n}}\n}}\n\
             int depth(int n) {{\nif (n == 0) return b\nreturn depth(n - 1) + 1\n}}\n\
             int work(int n) {{\n{inner}\nreturn n + a\n}}\n\
             main {{\npet = spawn(cat)\nspare = spawn(cat)\n{outer}\nprint(work(2))\n}}\n"
        ),
        places: &["a", "b", "list", "table", "word", "pet"],
        edits: &["a = 7", "b += 3", "word = word + \"!\"", "table[\"k1\"] = 2", "spawn(cat)"],
        parts: &["list[1]", "table[\"k1\"]", "pet.food"],
        ..Generated::default()
    })
}

/// Ants work in threads of their own, and the cat answers them before or after it idles.
pub fn threaded_program() -> impl Strategy<Value = Generated> {
    const STATEMENTS: &[&str] = &[
        "idle()",
        "idle(# & 3)",
        "rest(# & 1)",
        "a = #",
        "b += #",
        "n = a\nidle()\na = n + #",
        "mine[# & 1] = #\nlist = mine",
        "list[# & 1] = #",
        "word = \"w\" + # + word_of(#)",
        "print(ticks() + \" \" + self() + #)",
        "a = random(5) + #",
        "b += pet.ask(#)",
        "n = spare.answer(#)",
        "pet.tell(#)",
        "all.tell(#)",
        "pet.food = #",
        "pet = spare",
        "with (ant) {\nif (# == 1) die()\n}",
    ];
    let block = |more: &'static [&'static str]| {
        let number = number(&["a", "b", "n", "ticks()", "mine[1]", "pet.food"], &["+", "-", "&", "<", "==", "and"]);
        let simple = prop_oneof![4 => filled(STATEMENTS, number.clone()), 1 => filled(more, number.clone())];
        let statement = simple.prop_recursive(1, 6, 3, move |inner| {
            let body = prop::collection::vec(inner, 1..3).prop_map(|lines| lines.join("\n"));
            (any::<bool>(), number.clone(), body).prop_map(|(is_loop, test, body)| match is_loop {
                true => format!("for (int i = 0; i < 2; i++) {{\n{body}\n}}"),
                false => format!("if ({test}) {{\n{body}\n}}"),
            })
        });
        let locals = "int n = 1\narray int mine = [1, 2]";
        prop::collection::vec(statement, 2..5).prop_map(move |lines| format!("{locals}\n{}", lines.join("\n")))
    };
    (block(&["idle()", "die()"]), block(&["spawn(ant, \"a\" + #)"])).prop_map(|(ant, main)| Generated {
        file: "threads.gcs",
        text: format!(
            "global int a = 1\nglobal int b\nglobal str word\nglobal cat pet\nglobal cat spare\nglobal array int list = [1, 2]\n\
             script cat {{\nint food\n\
             int ask(int more) {{\nrest(1)\nreturn food + more\n}}\n\
             int answer(int more) {{\nif (more & 1) idle()\nreply food\nfood += ask(more)\n}}\n\
             void tell(int more) {{\nreply\nint had = food\nidle(2)\nfood = had + more\n}}\n}}\n\
             void rest(int frames) {{\nwhile (frames > 0) {{\nidle()\nframes--\n}}\n}}\n\
             str word_of(int n) {{\nstr kept = \"_\" + n\nidle()\nreturn kept + n\n}}\n\
             script ant {{\nmain {{\n{ant}\n}}\n}}\n\
             main {{\npet = spawn(cat)\nspare = spawn(cat)\nspawn(ant)\nspawn(ant, \"second\")\n{main}\n}}\n"
        ),
        places: &["a", "b", "list", "word", "pet"],
        edits: &["a = 7", "b += 3", "word = word + \"!\"", "spawn(ant)", "cat.tell(1)"],
        parts: &["list[1]", "pet.food"],
        ..Generated::default()
    })
}

fn classic_story() -> impl Strategy<Value = Generated> {
    const STATEMENTS: &[&str] = &[
        "<<set $a to #>>",
        "<<set $b += #>>",
        "<<set $word to \"w\" + #>>",
        "Ayla: It is {#}.",
        "<<ring {#}>>",
        "<<if # > #>>\nYes.\n<<else>>\n<<set $a -= 1>>\n<<endif>>",
        "-> Left\n    <<set $a to #>>\n-> Right\n    <<set $b to #>>\nOn we go.",
    ];
    let number = number(&["$a", "$b", "$laps"], &["+", "-", "*", "%", "<=", "==", "and", "or"]);
    prop::collection::vec(filled(STATEMENTS, number), 1..7).prop_map(|lines| Generated {
        file: "generated.yarn.txt",
        text: format!(
            "title: Start\n---\n<<set $laps += 1>>\n{}\n<<if $laps < 3>>\n[[Start]]\n<<endif>>\n===\n",
            lines.join("\n")
        ),
        places: &["$a", "$b", "$laps"],
        edits: &["$a = 7", "$b += 3", "$word = \"new\""],
        ..Generated::default()
    })
}

fn story() -> impl Strategy<Value = Generated> {
    const STATEMENTS: &[&str] = &[
        "<<set $a to #>>",
        "<<set $b += #>>",
        "<<set $word to \"w\" + string(#)>>",
        "Ayla: It is {#}.",
        "<<detour Aside>>",
        "<<if # > #>>\n<<jump Lap>>\n<<endif>>",
        "<<once>>\nOnly now.\n<<endonce>>",
        "=> One.\n=> Another. <<if # > #>>",
        "-> Left\n    <<set $a to #>>\n-> Right\n    <<set $b to #>>\n-> Away {$a} <<if $b < 4>>\nOn we go.",
    ];
    let number = number(&["$a", "$b", "$laps", "visited_count(\"Aside\")"], &["+", "-", "*"]);
    prop::collection::vec(filled(STATEMENTS, number), 1..7).prop_map(|lines| Generated {
        file: "generated.yarn",
        text: format!(
            "title: Start\n---\n<<declare $a = 0>>\n<<declare $b = 0>>\n<<declare $laps = 0>>\n<<declare $word = \"\">>\n\
             {}\n<<jump Lap>>\n===\n\
             title: Aside\n---\n<<set $b += 1>>\n<<if $a > $b>>\n<<jump Lap>>\n<<endif>>\n===\n\
             title: Lap\n---\n<<set $laps += 1>>\n<<if $laps < 3>>\n<<jump Start>>\n<<endif>>\n===\n",
            lines.join("\n")
        ),
        places: &["$a", "$b", "$laps"],
        edits: &["$a = 7", "$b += 3", "$word = \"new\""],
        ..Generated::default()
    })
}

fn npc_script() -> impl Strategy<Value = Generated> {
    const STATEMENTS: &[&str] = &[
        "a = #;",
        "b += # + roll();",
        "say(\"It is %d.\", #);",
        "if (# > #) a--;",
        "say(\"<Left> <Right>\");\nswitch (wait(0)) {\n1: a = #;\n2: b = #;\n}",
    ];
    let number = number(&["a", "b", "laps"], &["+", "-", "*", "<", "&&"]);
    prop::collection::vec(filled(STATEMENTS, number), 1..7).prop_map(|lines| Generated {
        file: "generated.npc",
        text: format!("int a;\nint b;\nmain() {{\nagain:\n{}\nif (++laps < 3) goto again;\n}}\n", lines.join("\n")),
        places: &["a", "b", "laps"],
        edits: &["a = 7", "b += 3"],
        ..Generated::default()
    })
}

fn pinion_script() -> impl Strategy<Value = Generated> {
    const STATEMENTS: &[&str] =
        &["$a = #", "$b += #", "$list[$i] = #", "Log(ToString(#))", "$b = Roll()", "if (# > #)\n$a -= 1\nendif"];
    let number = number(&["$a", "$b", "$list[1]"], &["+", "-", "*"]);
    prop::collection::vec(filled(STATEMENTS, number), 1..7).prop_map(|lines| Generated {
        file: "generated.pinion",
        text: format!(
            "#INIT\ndeclare(int, $a, 1)\ndeclare(int, $b)\ndeclare(int[], $list, 3)\n#END_INIT\n#MAIN\n\
             for (declare(int, $i, 0); $i < 3; $i++)\n{}\nendfor\n#END_MAIN\n",
            lines.join("\n")
        ),
        places: &["$a", "$b", "$list"],
        edits: &["$a = 7", "$b += 3", "$list[1] = 2"],
        ..Generated::default()
    })
}

/// If it `loads` files, which of them depends on `$a`, and two have one name.
fn torque_mod(loads: bool) -> impl Strategy<Value = Generated> {
    const STATEMENTS: &[&str] = &[
        "$a = #;",
        "$b += #;",
        "$score[# & 3] = #;",
        "echo(#);",
        "$pet.food = #;",
        "$pet = new ScriptObject() { food = #; };",
        "Den.food = #;",
        "new ScriptObject(Den) { food = #; };",
        "eval(\"$b += \" @ # @ \";\");",
        "schedule(10, 0, feed, #);",
        "feed(#);",
    ];
    let number = number(&["$a", "$b", "$pet.food"], &["+", "-", "<", "&&"]);
    let block = || prop::collection::vec(filled(STATEMENTS, number.clone()), 1..5).prop_map(|lines| lines.join("\n"));
    let loading = if loads { "if ($a < 5) exec(\"./parts/late.cs\");\n$b++;\nexec(\"./late.cs\");" } else { "" };
    [block(), block(), block(), block()].prop_map(move |[first, inner, outer, last]| Generated {
        file: "generated.cs",
        text: format!(
            "function feed(%more) {{\n$pet.food += %more;\n}}\nnew ScriptObject(Den) {{ food = 1; }};\n\
             $pet = new ScriptObject() {{ food = 2; }};\n{first}\n{loading}\n{last}\n"
        ),
        places: &["$a", "$b", "$score"],
        edits: &[
            "$a = 7",
            "$b += 3",
            "feed(2)",
            "exec(\"./late.cs\")",
            "schedule(5, 0, feed, 1)",
            "function feed(%more) { $b++; }",
        ],
        parts: &["$pet.food", "Den.food"],
        late: vec![("parts/late.cs", inner), ("late.cs", outer)],
        ..Generated::default()
    })
}
