//! Small games, made up from a seed, with all that makes a verdict hard.

use std::cell::Cell;

use xxhash_rust::xxh3::xxh3_64_with_seed;

pub struct Generated {
    pub name: &'static str,
    pub source: String,
    pub host: &'static str,
}

/// What a language's games are made of. `@` stands for a node or a label, `%c` for a condition, and `%b` for a block.
struct Parts {
    atoms: &'static [&'static str],
    /// Of two conditions.
    joins: &'static [&'static str],
    simple: &'static [&'static str],
    nested: &'static [&'static str],
}

const YARN: Parts = Parts {
    atoms: &[
        "$a",
        "$b",
        "$open",
        "$n == 2",
        "$n >= 3",
        "$n < 0",
        "$n > $m",
        "$n % 2 == 1",
        "$n + $m == 5",
        "$m != 1",
        "$m > 40",
        "$f == 0.3",
        "$f > 0.3",
        "$f + 0.1 == 0.4",
        "$f * 10 == 3",
        "$big == 16777218",
        "$big > 16777216",
        "$s == \"x\"",
        "$s == \"xy\"",
        "$s != \"\"",
        "$smart",
        "$twice > 4",
        "visited(\"@\")",
        "visited_count(\"@\") == 2",
        "visited($where)",
        "visited_count(\"@\") > visited_count(\"@\")",
        "dice(3) == 3",
        "dice(3) > 3",
        "dice(2) + $n == 4",
        "random() < 0.2",
        "dice(100) > 99",
        "random_range(2, 4) == $m",
        "has(\"key\")",
        "has($s)",
        "level() > 2",
        "level() + $n == 1",
        "has_any_content(\"Group\")",
        "floor($f * 10) == 2",
        "max($n, 1) == 0",
        "$mood == Mood.Glad",
    ],
    joins: &["(%c and %c)", "(%c and %c)", "(%c or %c)", "(%c xor %c)", "not (%c)"],
    simple: &[
        "Hi",
        "Hi",
        "Hi <<if %c>>",
        "Hi <<once>>",
        "<<set $a = true>>",
        "<<set $a = %c>>",
        "<<set $b = not $b>>",
        "<<set $n += 1>>",
        "<<set $n -= 2>>",
        "<<set $n = 0>>",
        "<<set $n = ($n + 1) % 3>>",
        "<<set $n = min($n + 2, 4)>>",
        "<<set $m = $n>>",
        "<<set $m = dice(2)>>",
        "<<set $m = level()>>",
        "<<set $m *= 2>>",
        "<<set $m = 6 % $n>>",
        "<<set $f += 0.1>>",
        "<<set $f = $f / 2>>",
        "<<set $big += 1>>",
        "<<set $s = \"x\">>",
        "<<set $s += \"y\">>",
        "<<set $s = \"key\">>",
        "<<set $mood = Mood.Glad>>",
        "<<set $where = \"@\">>",
        "<<jump @>>",
        "<<detour @>>",
        "<<detour @>>",
        "<<detour Group>>",
        "<<jump {$where}>>",
        "<<detour {$where}>>",
        "<<return>>",
        "<<stop>>",
        "<<give key>>",
        "<<give {$s} {$n}>>",
        "<<take key>>",
    ],
    nested: &[
        "<<if %c>>\n%b<<endif>>",
        "<<if %c>>\n%b<<elseif %c>>\n%b<<else>>\n%b<<endif>>",
        "<<once>>\n%b<<endonce>>",
        "<<once if %c>>\n%b<<else>>\n%b<<endonce>>",
        "-> One <<if %c>>\n%b-> Two <<once>>\n%b",
        "-> One\n%b-> Two <<if %c>>\n%b",
        "=> One <<if %c>>\n%b=> Two <<once>>\n%b=> Three\n",
    ],
};

const DECLARED: &str = "<<enum Mood>>\n<<case Sad>>\n<<case Glad>>\n<<endenum>>\n<<declare $mood = Mood.Sad>>\n\
    <<declare $a = false>>\n<<declare $b = false>>\n<<declare $open = false>>\n<<declare $n = 0>>\n<<declare $m = 1>>\n\
    <<declare $f = 0>>\n<<declare $big = 16777214>>\n<<declare $s = \"\">>\n<<declare $where = \"B\">>\n\
    <<declare $smart = $n > 1 and not $a>>\n<<declare $twice = $n * 2>>\n";

const HOST: &str = "version = 2\n[tables.bag]\ndefault = 0\n\
    [functions.has]\nparams = ['item']\neval = 'bag($item) > 0'\n\
    [functions.level]\nreturns = [1, 3, 0]\n[commands.give]\nparams = ['item', 'count']\ndefaults = { count = 1 }\n\
    do = 'bag($item) += $count'\n[commands.take]\nparams = ['item']\ndo = ['bag($item) -= 1', '$n += 1']\n\
    [game]\nwhen = { Start = 'not $b' }\nsets = { '$open' = [true] }\n";

const CLASSIC: Parts = Parts {
    atoms: &[
        "$a",
        "$open",
        "$a == false",
        "$n == 2",
        "$n >= 3",
        "$n < 0",
        "$n > $m",
        "$n % 2 == 1",
        "$f == 0.3",
        "$s == \"x\"",
        "$s == 0",
        "visited(\"@\")",
        "has(\"key\")",
        "level() > 2",
    ],
    joins: &["(%c and %c)", "(%c or %c)", "(%c xor %c)", "!(%c)"],
    simple: &[
        "Hi",
        "Hi {level()}",
        "<<set $a to true>>",
        "<<set $a to %c>>",
        "<<set $n += 1>>",
        "<<set $n -= 2>>",
        "<<set $n to 0>>",
        "<<set $m to $n>>",
        "<<set $f += 0.1>>",
        "<<set $s to \"x\">>",
        "<<set $n to $s>>",
        "[[@]]",
        "[[Go|@]]",
        "<<stop>>",
    ],
    nested: &[
        "<<if %c>>\n%b<<endif>>",
        "<<if %c>>\n[[Go|@]]\n<<endif>>",
        "<<if %c>>\n%b<<else>>\n%b<<endif>>",
        "-> One {level()}\n%b-> Two\n%b",
        "<<if %c>>\n-> One\n%b<<endif>>\n-> Two\n%b",
    ],
};

const NPC: Parts = Parts {
    atoms: &[
        "a",
        "open == 2",
        "n == 2",
        "n >= 3",
        "n < 0",
        "n > m",
        "n % 2 == 1",
        "big < 0",
        "n++ == 1",
        "level() > 2",
        "wait(0) == 2",
        "(a ? n : m) == 1",
    ],
    joins: &["(%c && %c)", "(%c || %c)", "!(%c)"],
    simple: &[
        "say(\"Hi\");",
        "say(\"Hi\");",
        "say(\"<One> <Two>\");",
        "say(\"<Three>\");",
        "a = %c;",
        "n++;",
        "n -= 2;",
        "m = wait(0);",
        "m = level();",
        "m = 6 / n;",
        "m = n + (n = 1);",
        "big += 1073741824;",
        "goto @;",
        "return;",
    ],
    nested: &[
        "if (%c) {\n%b}",
        "if (%c) {\n%b} else {\n%b}",
        "say(\"<Yes> <No>\");\nswitch (wait(0)) {\n1: {\n%b}\n2: {\n%b}\n3: {\n%b}\n}",
        "switch (level()) {\n1: {\n%b}\n3: {\n%b}\n}",
    ],
};

const NODES: [&str; 4] = ["Start", "A", "B", "C"];

struct Writer {
    seed: u64,
    draws: Cell<u64>,
    parts: &'static Parts,
}

impl Writer {
    fn below(&self, bound: usize) -> usize {
        xxh3_64_with_seed(&self.draws.replace(self.draws.get() + 1).to_le_bytes(), self.seed) as usize % bound
    }

    /// Each game uses only some of them, so that its statements have to do with one another.
    fn one_of(&self, all: &[&'static str]) -> &'static str {
        let few = xxh3_64_with_seed(&[self.below(9) as u8, all.len() as u8], self.seed) as usize;
        all[if self.below(5) == 0 { self.below(all.len()) } else { few % all.len() }]
    }

    fn fill(&self, template: &str, depth: usize) -> String {
        let (mut text, mut characters) = (String::new(), template.chars().peekable());
        while let Some(character) = characters.next() {
            match (character, characters.next_if(|next| character == '%' && "bc".contains(*next))) {
                ('@', _) => text += NODES[self.below(NODES.len())],
                (_, Some('b')) => text.extend(self.block(depth + 1).lines().map(|line| format!("    {line}\n"))),
                (_, Some(_)) if depth < 4 && self.below(3) == 0 => {
                    text += &self.fill(self.one_of(self.parts.joins), depth + 2)
                }
                (_, Some(_)) => text += &format!("({})", self.fill(self.one_of(self.parts.atoms), depth)),
                _ => text.push(character),
            }
        }
        text
    }

    fn block(&self, depth: usize) -> String {
        let statement = |_| match depth < 2 && self.below(2 + depth) == 0 {
            true => self.fill(self.one_of(self.parts.nested), depth) + "\n",
            false => self.fill(self.one_of(self.parts.simple), depth) + "\n",
        };
        self.fill(self.parts.simple[0], depth) + "\n" + &(0..=self.below(3 - depth)).map(statement).collect::<String>()
    }

    fn nodes(&self, head: &str) -> String {
        let node = |name: &&str| {
            format!("title: {name}\n---\n{}{}===\n", if *name == "Start" { head } else { "" }, self.block(0))
        };
        NODES.iter().map(node).collect()
    }
}

pub fn generate(seed: u64) -> Generated {
    let writer = |parts| Writer { seed, draws: Cell::new(0), parts };
    match seed % 6 {
        0 => {
            // A menu cannot mix links and arrows.
            let (source, other) = (writer(&CLASSIC).nodes(""), if seed.is_multiple_of(12) { "[[Go" } else { "->" });
            let line = |line: &str| if line.contains(other) { "Hi\n".into() } else { format!("{line}\n") };
            Generated { name: "a.yarn.txt", source: source.lines().map(line).collect(), host: "" }
        }
        1 => {
            let writer = writer(&NPC);
            let body: String = NODES.iter().map(|label| format!("{label}:\n{}", writer.block(0))).collect();
            Generated { name: "a.npc", source: format!("main() {{\n{body}}}\n"), host: "" }
        }
        kind => {
            let writer = writer(&YARN);
            let member =
                |when: &str| format!("title: Group\nwhen: {}\n---\n{}===\n", writer.fill(when, 0), writer.block(1));
            let source = writer.nodes(DECLARED) + &["once", "%c", "once if %c", "always"].map(member).concat();
            Generated { name: "a.yarn", source, host: if kind == 2 { HOST } else { "" } }
        }
    }
}
