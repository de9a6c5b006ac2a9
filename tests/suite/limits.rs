//! Each limit from both sides, in 4 GiB of address space. Nesting of 200 and 201 is with each language.
#![cfg(target_os = "linux")]

use std::fs::File;

use crate::support::{Folder, Ran, story};

fn run(folder: &Folder, arguments: &[&str]) -> Ran {
    folder.run_limited("-v 4194304", arguments)
}

fn play(name: &str, text: &str) -> Ran {
    run(&Folder::with(&[(name, text)]), &["play", name])
}

#[test]
fn a_file_may_have_256_mib_and_no_more() {
    let folder = Folder::with(&[]);
    for (size, status, complaint) in [(256 << 20, 1, "cannot load a.bin"), ((256 << 20) + 1, 2, "limit of 256 MiB")] {
        File::create(folder.path("a.bin")).unwrap().set_len(size).unwrap();
        run(&folder, &["check", "a.bin"]).exits(status).complains(&[complaint]);
    }
}

#[test]
fn a_device_is_never_read() {
    let folder = Folder::with(&[("a.yarn.txt", &story("One"))]);
    run(&folder, &["play", "/dev/zero", "--lang", "npc"]).exits(2).complains(&["not a regular file"]);
    run(&folder, &["play", "a.yarn.txt", "--host", "/dev/zero"]).exits(2).complains(&["not a regular file"]);
    folder.run(&["build", "a.yarn.txt"]).succeeds();
    let sourcemap = String::from_utf8(folder.read("a.jqrd.sourcemap")).unwrap();
    folder.write("device.sourcemap", sourcemap.replace("a.yarn.txt", "/dev/zero"));
    let ran = run(&folder, &["run", "a.bin", "--sourcemap", "device.sourcemap", "--batch", "-x", "continue"]);
    ran.succeeds().prints_in_order(&["One"]).complains(&["cannot find the source /dev/zero"]);
}

#[test]
fn a_hundred_thousand_brackets_are_refused_in_every_language() {
    let deep = format!("{}1{}", "(".repeat(100_000), ")".repeat(100_000));
    for (name, text) in [
        ("a.yarn.txt", story(&format!("{{{deep}}}"))),
        ("a.yarn", story(&format!("{{{deep}}}"))),
        ("a.pinion", format!("Log({deep})")),
        ("a.npc", format!("main() {{ x = {deep}; }}")),
        ("a.gcs", format!("main {{ print({deep}) }}")),
        ("a.cs", format!("echo({deep});")),
    ] {
        let ran = play(name, &text).exits(1).complains(&[&format!("{name}:"), "200"]);
        assert!(ran.stderr.len() < 4000, "{name}'s error quotes the whole line");
    }
}

#[test]
fn a_count_of_billions_is_refused_wherever_it_stands() {
    let folder =
        Folder::with(&[("a.yarn.txt", &story("Al: {$a}")), ("b.gcs", "script s { int x }\nglobal str g\nmain {}")]);
    for (source, file) in [("a.yarn.txt", "a.bin"), ("a.yarn.txt", "a.jqrdd"), ("b.gcs", "b.bin")] {
        folder.run(&["build", source]).succeeds();
        let (whole, program) = (folder.read(file), format!("{}.bin", &file[..1]));
        // A varint of one byte, such as every count here, starts with its width.
        let mut refused = 0;
        for at in (0..whole.len() - 1).filter(|&at| whole[at] == 1) {
            folder.write(file, [&whole[..at], &[4, 0xff, 0xff, 0xff, 0xff], &whole[at + 2..]].concat());
            let ran = run(&folder, &["check", &program]);
            assert!(matches!(ran.status, Some(0 | 1)), "{file} at {at}: {}", ran.stderr);
            refused += usize::from(ran.status == Some(1));
        }
        assert!(refused > 3);
    }
}

#[test]
fn calls_nest_ten_thousand_deep_and_no_deeper() {
    let down = |depth: usize| {
        let text = format!(
            "int down(int n) {{ if (n > 1) return down(n - 1) else return 7 }}\nmain {{ print(down({depth})) }}"
        );
        play("a.gcs", &text)
    };
    down(10_000).succeeds().prints("7\n");
    let ran = down(10_001).exits(1).complains(&["a.gcs:1", "10000", "--max-depth"]);
    assert!(ran.stderr.lines().count() < 60);
}

#[test]
#[ignore = "slow unless optimised"]
fn a_string_that_doubles_for_ever_is_refused_in_every_language() {
    for (name, text) in [
        ("a.yarn.txt", story("<<if not $s>><<set $s to \"x\">><<endif>>\n<<set $s to $s + $s>>\n[[Start]]")),
        ("a.yarn", story("<<set $s to $s + $s + \"x\">>\n<<jump Start>>")),
        ("a.pinion", "declare(string, $s, \"x\")\nwhile (true)\n$s += $s\nendwhile".into()),
        ("a.gcs", "main { str s = \"x\"\nwhile (1) s += s }".into()),
        ("a.cs", "$s = \"x\"; while (1) $s = $s @ $s;".into()),
    ] {
        let folder = Folder::with(&[(name, &text)]);
        run(&folder, &["play", name]).exits(1).complains(&[&format!("{name}:"), "--max-memory"]);
        run(&folder, &["run", name, "--batch", "-x", "continue", "-x", "reverse-step"])
            .exits(1)
            .prints_in_order(&["--max-memory"]);
    }
}

#[test]
#[ignore = "slow unless optimised"]
fn the_heap_holds_a_gibibyte_and_no_more() {
    let filled =
        |mebibytes: usize| play("a.gcs", &format!("main {{ array int a\na[{}] = 1\nprint(1) }}", mebibytes << 17));
    filled(1000).succeeds().prints("1\n");
    filled(1025).exits(1).complains(&["a.gcs:2", "--max-memory"]);
}

#[test]
#[ignore = "slow unless optimised"]
fn one_evaluation_may_take_a_hundred_million_instructions() {
    let folder = Folder::with(&[("a.gcs", "int spin(int n) { do { n-- } while (n)\nreturn 7 }\nmain {}")]);
    let spin = |laps: &str| run(&folder, &["run", "a.gcs", "--batch", "-x", &format!("print spin({laps})")]);
    // A lap is two instructions.
    spin("49000000").succeeds().prints_in_order(&["\n7\n"]);
    spin("51000000").exits(1).complains(&["100"]);
}

#[test]
#[ignore = "slow unless optimised"]
fn snapshots_thin_out_and_the_start_stays_reachable() {
    let text = "global array int a\nmain { a[8000000] = 0\nfor (int i = 0; i < 400000000; i++) a[i % 8000000] = i }";
    let arguments = ["run", "a.gcs", "--batch", "-x", "continue", "-x", "goto start", "-x", "print a"];
    Folder::with(&[("a.gcs", text)])
        .run_limited("-v 1048576", &arguments)
        .succeeds()
        .prints_in_order(&["ended", "\n[]\n"]);
}

#[test]
#[ignore = "slow unless optimised"]
fn a_million_threads_may_be_alive_and_no_more() {
    let spawned = |count: usize, first: &str| {
        let main = format!("main {{ for (int i = 1; i < {count}; i++) spawn(ant)\nprint(1) }}");
        play("a.gcs", &format!("script ant {{ main {{ {first}; idle() }} }}\n{main}"))
    };
    spawned(1_000_000, "").succeeds().prints("1\n");
    spawned(1_000_001, "").exits(1).complains(&["a.gcs:1", "1000000 threads", "die()"]);
    spawned(3_000_000, "die()").succeeds();
}

#[test]
fn the_stacks_of_threads_count_toward_the_heap() {
    let text = "void dive(int n) { if (n) dive(n - 1) else idle() }\nscript ant { main { dive(500) } }\nmain { while (1) spawn(ant) }";
    run(&Folder::with(&[("a.gcs", text)]), &["play", "a.gcs", "--max-memory", "4M"])
        .exits(1)
        .complains(&["--max-memory"]);
}
