//! What a breakpoint whose condition never holds costs, beside the same test written into the script.

use crate::measure::{BINARY, scratch, side_by_side};

struct Loop {
    file: &'static str,
    /// It does little but go round. The breakpoint goes on the line that starts with `TEST`.
    text: &'static str,
    /// What takes the place of that word, with `#` for the condition.
    test: &'static str,
    conditions: &'static [&'static str],
}

const LOOPS: [Loop; 5] = [
    Loop {
        file: "condition.cs",
        text: "function Unit::isDead(%this) { return %this.hp < 0; }\nfunction counted() { $calls++; return 0; }\n\
               function run() {\n$o = new ScriptObject() { class = Unit; hp = 5; team = \"red\"; };\n$name = \"Ayla Stone\";\n\
               $list[1] = 2;\nfor (%i = 0; %i < 5000000; %i++) {\nTEST %sum += %i % 7;\n}\n}\nrun();\n",
        test: "if (#) echo(1);",
        conditions: &[
            "%i < 0",
            "$o.hp < 0",
            "$o.hp < 0 || $o.team $= \"none\"",
            "$list[%i & 3] > 5",
            "getWord($name, 1) @ %i $= \"x\"",
            "$o.isDead()",
            "counted()",
        ],
    },
    Loop {
        file: "condition.gcs",
        text: "script unit { int hp = 5; int dead() { return hp < 0 } }\nint twice(int n) { return 2 * n }\n\
               main {\nunit hero = spawn(unit)\nstr name = \"Ayla\"\narray int list = [1, 2, 3, 4]\nhash int table\nint sum = 0\n\
               for (int i = 0; i < 10000000; i++) {\nTEST sum += i % 7\n}\n}\n",
        test: "if (#) print(1)\n",
        conditions: &[
            "i < 0",
            "hero.hp < 0",
            "list[i & 3] > 9",
            "table[name] > 0",
            "name + i == \"x\"",
            "twice(i) < 0",
            "hero.dead() or hero == nothing",
            "random(5) > 9",
        ],
    },
    Loop {
        file: "condition.pinion",
        text: "declare(int, $sum, 0)\ndeclare(string, $name, \"Ayla\")\nfor (declare(int, $i, 0); $i < 5000000; $i++)\n\
               TEST $sum += $i % 7\nendfor\n",
        test: "if (#)\nLog(1)\nendif\n",
        conditions: &["ToString(Min($i, 99)) == $name"],
    },
    Loop {
        file: "condition.yarn",
        text: "title: Start\n---\n<<declare $lap = 0>>\n<<declare $name = \"Ayla\">>\nTEST <<set $lap += 1>>\n\
               <<if $lap < 5000000>>\n<<jump Start>>\n<<endif>>\n===\ntitle: End\ntracking: always\n---\nBye.\n===\n",
        test: "<<if #>>\nSeen.\n<<endif>>\n",
        conditions: &["$name == \"x\" or visited(\"End\")"],
    },
    Loop {
        file: "condition.yarn.txt",
        text: "title: Start\n---\n<<set $name to \"Ayla\">>\nTEST <<set $lap += 1>>\n<<if $lap < 3000000>>\n[[Start]]\n<<endif>>\n===\n",
        test: "<<if #>>\nSeen.\n<<endif>>\n",
        conditions: &["$lap < 0", "$name == \"x\""],
    },
];

pub fn beside_written_tests() {
    println!("| script | condition | written / bare loop | breakpoint / written |\n|---|---|---|---|");
    for Loop { file, text, test, conditions } in LOOPS {
        let line = 1 + text.lines().position(|line| line.starts_with("TEST")).unwrap();
        let bare = scratch(&format!("bare-{file}"), &text.replace("TEST ", ""));
        for condition in conditions {
            let written = scratch(file, &text.replace("TEST ", &test.replace('#', condition)));
            let [bare, armed, written] = side_by_side([
                &[BINARY, "run", &bare, "--batch", "-x", "continue"],
                &[BINARY, "run", &bare, "--batch", "-x", &format!("break {line} if {condition}"), "-x", "continue"],
                &[BINARY, "run", &written, "--batch", "-x", "continue"],
            ])
            .map(|cost| cost.filter(|cost| cost.stdout.contains("The program ended")).unwrap().seconds);
            let (ending, condition) = (file.split_once('.').unwrap().1, condition.replace('|', "\\|"));
            println!("| `.{ending}` | `{condition}` | {:.2} | {:.2} |", written / bare, armed / written);
        }
    }
}
