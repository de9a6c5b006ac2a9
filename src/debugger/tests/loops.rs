//! Random programs in every language that go round a loop, so that the fast path's caches are warm when things change.

use proptest::prelude::*;
use proptest::sample::select;

use super::programs::{Generated, filled, number};

pub fn looping_program() -> impl Strategy<Value = Generated> {
    prop_oneof![5 => torque(), 3 => entity(), 1 => pinion(), 1 => npc(), 1 => yarn(), 1 => classic()]
}

fn lines(
    statements: &'static [&'static str],
    leaves: &'static [&'static str],
    operators: &'static [&'static str],
) -> impl Strategy<Value = String> {
    prop::collection::vec(filled(statements, number(leaves, operators)), 3..9).prop_map(|lines| lines.join("\n"))
}

fn torque() -> impl Strategy<Value = Generated> {
    const STATEMENTS: &[&str] = &[
        "$a = #;",
        "$b += # / 3;",
        "%n = #;",
        "%n++; if (%n != %n) $a = 9;",
        "$score[# & 3] = #;",
        "$score[$pet.team] += #;",
        "$grid[%i, # & 1]++;",
        "%list[# & 3] = #;",
        "%list[$pet.team @ \"x\"] = #;",
        "$pet.food -= #;",
        "$pet.FOOD = $other.food = # / 7;",
        "$pet.bag[# & 1] = #;",
        "$pet.bag[$other.team] += #;",
        "Den.food += #;",
        "$word = setWord($word, # & 3, #);",
        "$word = strupr(firstWord($word)) SPC # @ \"th\" SPC vectorAdd($word, \"1 0.5 2\");",
        "echo($pet.speak(#) SPC Den.speak(#));",
        "$a = $all.getObject(# & 1).speak($all.getCount());",
        "foreach (%each in $all) $b += %each.food;",
        "switch$ (getWord($word, 1)) { case 2: $a++; case \"b\": $b--; }",
        "if (%i == 2) $pet.class = Dog;",
        "if (%i == 2) $pet.cl[\"ass\"] = \"\";",
        "if (%i == 3) $other.setName(Den);",
        "if (%i == 2) activatePackage(Loud);",
        "if (%i == 4) deactivatePackage(Loud);",
        "if (%i == 3) $other.delete();",
        "if (%i == 3) deleteVariables(\"$score*\");",
        "if (%i == 2) eval(\"function Cat::speak(%this) { return 9; } function getWord() { return 2; }\");",
        "$other = new ScriptObject(Den) { food = #; class = Dog; };",
        "%held = $pet; $pet = $other; $other = %held;",
        "$pet = $pet + 0;",
    ];
    const LEAVES: &[&str] = &[
        "$a",
        "%i",
        "%n",
        "$unset",
        "$pet.food",
        "Den.food",
        "$pet.bag[%i & 1]",
        "$score[%i & 3]",
        "$grid[%i, 1]",
        "%list[%i & 3]",
        "getWord($word, 1)",
        "$pet.speak(%i)",
        "\"2.5\"",
    ];
    let operators = &["+", "-", "*", "/", "%", "<", "==", "&&", "||", "$=", "@", "<<"];
    (lines(STATEMENTS, LEAVES, operators), select(&[None, None, Some("tge")][..])).prop_map(|(lines, engine)| Generated {
        file: "loop.cs",
        engine,
        text: format!(
            "function Pet::speak(%this, %n) {{ return %this.food + %n; }}\n\
             function Cat::speak(%this, %n) {{ return %this.team @ %n; }}\n\
             package Loud {{ function Pet::speak(%this, %n) {{ return Parent::speak(%this, %n) * 2; }} }};\n\
             function noted(%n) {{ %seen[%n] = $b++; if (%n & 1) $pet.food = \"\"; return %seen[%n] + %n; }}\n\
             function run() {{\nfor (%i = 0; %i < 6; %i++) {{\n{lines}\n}}\n}}\n\
             $word = \"a 2 c\";\n$pet = new ScriptObject() {{ class = Cat; superClass = Pet; food = 2; team = \"red\"; }};\n\
             $other = new ScriptObject(Den) {{ team = \"blue\"; class = Dog; superClass = Pet; food = 1; }};\n\
             $all = new SimSet();\n$all.add($pet, $other);\nrun();\n"
        ),
        places: &["$a", "$b", "$score", "$word"],
        edits: &["$a = 7", "$pet.class = Dog", "activatePackage(Loud)", "$score[1] = 2"],
        parts: &["$pet.food", "Den.food"],
        conditions: &[
            "%i > 3",
            "$unset",
            "$word < 1",
            "$pet.food < 2 || $pet.team $= \"blue\"",
            "$score[%i & 3] && %list[1]",
            "$word @ %i $= \"a 2 c4\"",
            "$pet.speak(%i) > 4",
            "noted(%i) > 5",
            "getRandom(3) == 1",
            "$b++ + $b++ > 7",
            "($a = %i) == 4",
            "new ScriptObject() > 0 && %i == 2",
            "$nobody.speak() || %i == 1",
        ],
        ..Generated::default()
    })
}

fn entity() -> impl Strategy<Value = Generated> {
    const STATEMENTS: &[&str] = &[
        "a = #",
        "n += #",
        "n = (n * 3 + #) % 7",
        "ratio = ratio / 2 + sqrt(# & 7) % 2.0",
        "list[# & 7] = #",
        "append(list, #)",
        "table[\"k\" + (# & 7)] += #",
        "remove(table, \"k\" + (# & 7))",
        "word = substr(word + #, 1, 40)",
        "any = any + #",
        "if (any is int and pet != spare) any = \"\" + #",
        "pet.feed(#)",
        "all.feed(#)",
        "pet = spare",
        "spare = spawn(cat)",
        "for (int j = 5; j >= (# & 3); j -= 2) b += j",
        "for (int j = 0; j <= 2; j++) b = max(b, #)",
    ];
    const LEAVES: &[&str] = &["a", "i", "n", "list[i]", "table[\"k1\"]", "pet.food", "twice(i)", "length(word)"];
    lines(STATEMENTS, LEAVES, &["+", "-", "*", "&", "<", "<=", "==", "and"]).prop_map(|lines| Generated {
        file: "loop.gcs",
        text: format!(
            "global int a = 1\nglobal int b\nglobal float ratio\nglobal str word = \"éa\"\nglobal var any = 1\n\
             global cat pet\nglobal cat spare\nglobal hash int table\nglobal array int list = [1, 2, 3, 4, 5, 6, 7, 8]\n\
             script cat {{\nint food\nint age = 3\nint older() {{ return age + 1 }}\nvoid feed(int more) {{\nfood += more\n}}\n}}\n\
             int twice(int n) {{ return 2 * n }}\n\
             int noted(int n) {{\narray int own = [n]\nown[1] = twice(n)\nb++\nlist[0] = 9\ntable[\"new\"] = 1\nreturn own[1] + b\n}}\n\
             main {{\npet = spawn(cat)\nspare = spawn(cat)\nint n = 1\nfor (int i = 0; i < 5; i++) {{\n{lines}\n}}\n}}\n"
        ),
        places: &["a", "b", "list", "table", "word", "pet"],
        edits: &["a = 7", "list[2] = 1", "table[\"k1\"] = 2", "pet.feed(1)"],
        parts: &["list[1]", "table[\"k1\"]", "pet.food"],
        conditions: &[
            "a > 3",
            "a <= 1",
            "b == 2",
            "a == b",
            "ratio > 1.5",
            "any > 2",
            "word + a == \"éa1\"",
            "pet.food > 2 or pet == spare",
            "list[a & 15] > 7",
            "twice(a) > 6",
            "noted(a) > 6",
            "random(3) == 1",
            "age + food > 6",
            "spare.older() + age + food > 9",
            "spawn(cat).age < a",
        ],
        ..Generated::default()
    })
}

fn pinion() -> impl Strategy<Value = Generated> {
    const STATEMENTS: &[&str] = &[
        "$a = #",
        "$b += #",
        "$list[$i] = #",
        "$ratio = Lerp($ratio, 2.5 * #, 0.5)",
        "$word = ToUpper(\"w\" + ToString(#))",
        "Log(ToString($ratio) + $word)",
        "if (# > # && $word != \"W1\")\n$a -= 1\nendif",
    ];
    const LEAVES: &[&str] = &["$a", "$b", "$list[1]", "Absolute($a)", "FloorToInt($ratio)", "RandomBetween(0, 3)"];
    lines(STATEMENTS, LEAVES, &["+", "-", "*"]).prop_map(|lines| Generated {
        file: "loop.pinion",
        text: format!(
            "declare(int, $a, 1)\ndeclare(int, $b)\ndeclare(float, $ratio)\ndeclare(string, $word)\ndeclare(int[], $list, 4)\n\
             for (declare(int, $i, 0); $i < 4; $i++)\n{lines}\nendfor\n"
        ),
        places: &["$a", "$b", "$list"],
        edits: &["$a = 7", "$list[1] = 2"],
        conditions: &["$a > 3", "$ratio > 1.5", "$word + \"!\" == \"W2!\"", "Max($list[1], $b) > 4"],
        ..Generated::default()
    })
}

fn npc() -> impl Strategy<Value = Generated> {
    const STATEMENTS: &[&str] = &[
        "a = #;",
        "b += # ? # : -a;",
        "say(\"It is %d.\", #);",
        "if (!#) a--;",
        "switch (#) {\n1: a = #;\ndefault: b = ~b;\n}",
    ];
    lines(STATEMENTS, &["a", "b", "laps"], &["+", "*", "/", "%", "<", "&&", "^", ">>"]).prop_map(|lines| Generated {
        file: "loop.npc",
        text: format!("int a;\nint b;\nmain() {{\nagain:\n{lines}\nif (++laps < 5) goto again;\n}}\n"),
        places: &["a", "b", "laps"],
        edits: &["a = 7", "b += 3"],
        conditions: &["laps > 2", "a & 1", "a > 1 || b < 0", "4 / laps == 2"],
        ..Generated::default()
    })
}

fn yarn() -> impl Strategy<Value = Generated> {
    const STATEMENTS: &[&str] = &[
        "<<set $a to #>>",
        "<<set $b += floor(# / 2) % 5>>",
        "<<set $word to \"w\" + string(#)>>",
        "Ayla: It is {#}.",
        "<<if $is_big or $word == \"w1\">>\n<<detour Aside>>\n<<endif>>",
    ];
    lines(STATEMENTS, &["$a", "$laps", "visited_count(\"Aside\")", "min($b, 3)"], &["+", "-", "*"]).prop_map(|lines| {
        Generated {
            file: "loop.yarn",
            text: format!(
                "title: Start\n---\n<<declare $a = 0>>\n<<declare $b = 0>>\n<<declare $laps = 0>>\n<<declare $word = \"\">>\n\
                 <<declare $is_big = $a > 2>>\n{lines}\n<<set $laps += 1>>\n<<if $laps < 5>>\n<<jump Start>>\n<<endif>>\n===\n\
                 title: Aside\ntracking: always\n---\n<<set $b += 1>>\n===\n"
            ),
            places: &["$a", "$b", "$laps"],
            edits: &["$a = 7", "$word = \"new\""],
            conditions: &["$laps > 2", "$is_big", "visited(\"Aside\")", "$word + \"!\" == \"w2!\"", "dice(3) == 1"],
            ..Generated::default()
        }
    })
}

fn classic() -> impl Strategy<Value = Generated> {
    const STATEMENTS: &[&str] = &[
        "<<set $a to #>>",
        "<<set $word to \"w\" + #>>",
        "Ayla: It is {#}.",
        "<<if $word == \"w1\" or visited(\"Start\")>>\n<<set $b -= #>>\n<<endif>>",
        "-> Left {#}\n    <<set $a to #>>\n-> Right\nOn we go.",
    ];
    lines(STATEMENTS, &["$a", "$b", "$laps", "true"], &["+", "-", "/", "%", "<", "==", "and"]).prop_map(|lines| {
        Generated {
            file: "loop.yarn.txt",
            text: format!(
                "title: Start\n---\n<<set $laps += 1>>\n{lines}\n<<if $laps < 4>>\n[[Start]]\n<<endif>>\n===\n"
            ),
            places: &["$a", "$laps"],
            edits: &["$a = 7", "$word = \"new\""],
            conditions: &[
                "$laps > 2",
                "$a",
                "$word + $laps == \"w12\"",
                "visited(\"Start\") and $a > 1",
                "unknown($a)",
            ],
            ..Generated::default()
        }
    })
}
