//! Games of many quests, whose verdicts are known by construction.

use std::fmt::Write;

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// How a game keeps track of its quests.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Idiom {
    /// A number for each, and tolls from one purse.
    Stages,
    Texts,
    Visits,
    /// Each takes an hour.
    Clock,
    /// Each uses up a key, and there is a chest for every second one.
    Keys,
}

pub const IDIOMS: [Idiom; 5] = [Idiom::Stages, Idiom::Texts, Idiom::Visits, Idiom::Clock, Idiom::Keys];

/// Each quest may need an earlier one, and is done kindly or cruelly, for good. A crier's line that says `never` is
/// impossible, and every other line can be reached.
pub fn town(idiom: Idiom, quests: usize, seed: u64) -> String {
    let below =
        |bound: usize, salt: [usize; 2]| xxh3_64_with_seed(format!("{salt:?}").as_bytes(), seed) as usize % bound;
    let done = |n: usize| match idiom {
        Idiom::Texts => format!("$quest{n} == \"done\""),
        Idiom::Visits => format!("visited(\"Done{n}\")"),
        _ => format!("$quest{n} == 2"),
    };
    let (chests, mut text, mut depths) = (quests.div_ceil(2), String::new(), Vec::<usize>::new());
    let mut node = |name: &str, body: &str| writeln!(text, "title: {name}\n---\n{body}\n===").unwrap();
    let mut checks = vec![("$gold < 0".to_string(), false), ("$gold >= 30".into(), true)];
    node("Work", "<<declare $gold = 0>>\n<<declare $hour = 0>>\n<<declare $keys = 0>>\n<<set $gold += 1>>");
    for n in 0..quests {
        let parent = (below(4, [n, 0]) > 0 && n > 0).then(|| n - 1 - below(n.min(6), [n, 1]));
        let parent = parent.filter(|&parent| depths[parent] < chests / 4);
        depths.push(parent.map_or(1, |parent| depths[parent] + 1));
        let [new, begun, over] =
            if idiom == Idiom::Texts { ["\"new\"", "\"begun\"", "\"done\""] } else { ["0", "1", "2"] };
        let (price, payment) = match idiom {
            Idiom::Stages => ("$gold >= 2".into(), "<<set $gold -= 2>>".into()),
            Idiom::Visits => (format!("visited_count(\"Quest{n}\") >= 2"), format!("<<detour Done{n}>>")),
            Idiom::Clock => ("true".into(), "<<set $hour += 1>>".into()),
            Idiom::Keys => ("$keys > 0".into(), "<<set $keys -= 1>>".into()),
            Idiom::Texts => ("true".to_string(), format!("<<set $latest = \"quest {n}\">>")),
        };
        let body = format!(
            "<<declare $quest{n} = {new}>>\n<<if $quest{n} == {new} and {}>>\n-> Accept\n    <<set $quest{n} = {begun}>>\n-> Later\n\
             <<elseif $quest{n} == {begun} and {price}>>\n-> Kindly\n    <<set $kind{n} = true>>\n-> Cruelly\n    <<set $cruel{n} = true>>\n\
             <<set $quest{n} = {over}>>\n{payment}\n<<endif>>",
            parent.map_or("true".into(), done)
        );
        node(&format!("Quest{n}"), &body);
        let other = below(quests, [n, 2]);
        checks
            .extend([(format!("$kind{n} and $cruel{n}"), false), (format!("$kind{n} and $cruel{other}"), n != other)]);
        checks.extend(parent.map(|parent| (format!("{} and not ({})", done(n), done(parent)), false)));
        match idiom {
            Idiom::Stages => checks.push((format!("$quest{n} == 3"), false)),
            Idiom::Texts => checks.push((format!("$latest == \"quest {n}\" and $quest{n} == {begun}"), false)),
            Idiom::Visits => {
                node(&format!("Done{n}"), "It is done.");
                checks.push((format!("visited_count(\"Done{n}\") > 1"), false));
            }
            Idiom::Clock => {
                checks.extend([0, 1].map(|less| (format!("{} and $hour <= {}", done(n), depths[n] - less), less == 0)))
            }
            Idiom::Keys if n < chests => node(&format!("Chest{n}"), "<<once>>\n<<set $keys += 1>>\n<<endonce>>"),
            Idiom::Keys => checks.push((format!("{} and $keys == {chests}", done(n)), false)),
        }
    }
    if idiom == Idiom::Keys {
        checks.extend([0, 1].map(|more| (format!("$keys == {}", chests + more), more == 0)));
    }
    for (number, some) in checks.chunks(10).enumerate() {
        let cry = |(test, can): &(String, bool)| {
            format!("<<if {test}>>\nCrier: {}\n<<endif>>\n", if *can { "Hear!" } else { "never" })
        };
        node(&format!("Crier{number}"), &some.iter().map(cry).collect::<String>());
    }
    text
}

/// From the JSON of `explore`: how many lines and options there are, how many are decided, and how many wrongly.
pub fn score(json: &str) -> [usize; 3] {
    let report: serde_json::Value = serde_json::from_str(json).unwrap();
    let lines = report["lines"].as_array().unwrap();
    let decided = || lines.iter().filter(|line| line["verdict"] != "undecided");
    let wrong = decided().filter(|line| (line["verdict"] == "impossible") != (line["text"] == "Crier: never"));
    [lines.len(), decided().count(), wrong.count()]
}
