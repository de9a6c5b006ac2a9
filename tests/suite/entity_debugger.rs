//! Calls, scopes and entities in the debugger, from source and from bytecode alike.

use crate::support::Folder;

const PROGRAM: &str = r#"const int LIMIT = 3
global hash int stock
int factorial(int n) {
    if (n < 2) return 1
    int below = factorial(n - 1)
    return n * below
}
script ball {
    int x
    void push(int dx) {
        x += dx
    }
    void pull() {
        with (all_other) x = other.x
    }
}
void restock(hash int shelf) { shelf["fig"] += 2 }
main {
    int n = factorial(LIMIT + 1)
    {
        str n = "inner"
        print(n)
    }
    ball a = spawn(ball, "red"), b = spawn(ball, "red"), c = spawn(ball)
    entity alias = b
    alias.push(5)
    restock(stock)
    b.pull()
    foreach (int each in [7, 8]) print(each)
}
"#;

#[track_caller]
fn check(commands: &[&str], printed: &[&str]) {
    let folder = Folder::with(&[("a.gcs", PROGRAM)]);
    folder.run(&["build", "a.gcs", "-o", "a.bin"]).succeeds();
    for file in ["a.gcs", "a.bin"] {
        folder.debug(&[file], commands).succeeds().prints_in_order(printed);
    }
}

#[test]
fn each_frame_of_a_recursion_has_its_own_locals() {
    check(
        &["break factorial if n == 2", "c", "bt", "frame 2", "print n * LIMIT", "frame 1", "finish"],
        &["#0 factorial(n = 2)", "#2 factorial(n = 4)", "#3 main", "12\n", "factorial returned 6"],
    );
}

#[test]
fn next_steps_over_a_recursive_call_both_ways() {
    check(
        &["tbreak 5", "c", "next", "print [n, below]", "rn", "print -n"],
        &["a.gcs:6", "[4, 6]\n", "a.gcs:5", "-4\n"],
    );
}

#[test]
fn a_name_means_the_innermost_variable_in_scope() {
    check(
        &["until 22", "print n", "vars", "next", "print n"],
        &["\"inner\"\n", "n (shadowed) = 24", "a.gcs:24", "24\n"],
    );
}

#[test]
fn a_method_is_found_by_its_own_name_and_sees_its_properties() {
    check(
        &["break push if x == 0 and dx > 1", "c", "set x = 10", "push(100)", "finish", "print b.x"],
        &["a.gcs:11 in ball.push", "ball.push returned\n", "115\n"],
    );
}

#[test]
fn a_with_block_sees_its_own_this_and_other() {
    check(
        &["break 14 if self() == \"ball\"", "c", "print [this, other, x, other.x]", "x = 9", "print [x, other.x]"],
        &["[ball#3, ball#2 \"red\", 0, 5]\n", "[9, 5]\n"],
    );
}

#[test]
fn a_breakpoint_in_a_loop_of_one_line_stops_at_each_pass() {
    check(&["break 29 if each > 0", "c", "print -each", "c", "print -each", "why each"], &["-7\n", "-8\n", "a.gcs:29"]);
}

#[test]
fn watchpoints_see_writes_through_any_alias() {
    check(
        &["until 25", "watch b.x", "watch stock[\"fig\"]", "watch c.x", "c", "c", "c", "frame 1", "why c.x"],
        &[
            "b.x changed at a.gcs:11",
            "new: 5",
            "stock[\"fig\"] changed at a.gcs:17",
            "c.x changed at a.gcs:14",
            "other.x = 5",
        ],
    );
}

#[test]
fn a_look_leaves_no_trace_and_a_statement_does() {
    check(
        &[
            "until 26",
            "print spawn(ball, \"new\")",
            "print [ball.x, typeof(\"new\".x)]",
            "ball.push(1)",
            "with (all) print(self() + x)",
        ],
        &["ball#4 \"new\"\n", "red1\nred1\nball1\n"],
    );
}

#[test]
fn an_entity_has_a_number_at_the_prompt() {
    check(&["until 27", "print [ball#2.x, ball#2 == b, ball#99]"], &["[5, 1, nothing]\n"]);
}

#[test]
fn the_prompt_defines_variables_functions_and_scripts() {
    let input = "int n = 2\nconst int K = 10\nint scale(int by) {\n return n * by\n}\nscript cat {\n int lives = K\n\
                 int lose() { lives--; return lives }\n}\nspawn(cat, \"tom\")\nspawn(cat)\ncat.lose()\n\
                 with (cat) print(scale(lives))\nvar v = nothing\n[v, n]\nint scale(int by) { return 0 }\nscale(1)\nstr n\n";
    Folder::with(&[])
        .run_with_stdin(&["repl", "--lang", "entity"], input)
        .prints_in_order(&["cat#0 \"tom\"\ncat#1\n9\n18\n18\n[nothing, 2]\n0\n"])
        .complains(&["`n` is already a global of type `int`"]);
}
