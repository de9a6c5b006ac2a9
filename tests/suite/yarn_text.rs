//! `format` and markup. Each text expected here is what Yarn Spinner 3.2.7 gives on .NET 10.

use crate::support::{Folder, Ran, story};

fn play(body: &str) -> Ran {
    Folder::with(&[("a.yarn", &story(body))]).run(&["play", "a.yarn"]).succeeds()
}

#[test]
fn each_style_follows_its_rule() {
    for (style, value, text) in [
        ("0,K", "12345", "12K"),
        ("#,##0,,.0M", "1234567890", "1,234.6M"),
        ("0.00E+0", "12345", "1.23E+4"),
        ("00e-00", "0.00123", "12e-04"),
        ("0.", "4", "4"),
        (".##", "12.5", "12.5"),
        ("#.##", "0.05", ".05"),
        ("0.0%", "0.1234", "12.3%"),
        ("0‰", "0.5", "500‰"),
        ("0'%;'", "5", "5%;"),
        ("\\#0", "7", "#7"),
        ("00-00", "12345", "123-45"),
        ("0.0 m 0", "1.25", "1.2 m 5"),
        ("0;(0);nil", "-2", "(2)"),
        ("0;(0);nil", "-0.2", "nil"),
        ("0;;nil", "-2", "-2"),
        ("0.0", "-0.01", "-0.0"),
        ("0.00", "9.995", "10.00"),
        ("0000000000", "123456789", "0123456800"),
        ("C0", "-3", "(¤3)"),
        ("P1", "0.12345", "12.3 %"),
        ("N2", "-1234567.9", "-1,234,567.88"),
        ("e2", "1234.5", "1.23e+003"),
        ("G3", "1234.5", "1.23E+03"),
        ("g2", "0.00001234", "1.2e-05"),
        ("G", "0.0001", "0.0001"),
        ("F0", "2.5", "2"),
        ("R", "2125838.25", "2125838.2"),
    ] {
        play(&format!("{{format(\"{{0:{style}}}\", {value})}}")).prints(&format!("{text}\n"));
    }
}

#[test]
fn an_integer_keeps_its_digits_and_has_no_negative_zero() {
    play("{format(\"{0:0} {0:E1}\", int(12500000))} {format(\"{0:0,}\", int(-5))}").prints("12500000 1.3E+007 0\n");
}

#[test]
fn of_two_shortest_forms_the_even_one_is_printed() {
    play("{2125838.25} {2125838.75}").prints("2125838.2 2125838.8\n");
}

fn escaped(line: &str) -> String {
    line.replace('#', "\\#")
}

#[test]
fn markers_are_read_as_the_game_reads_them() {
    for (line, text) in [
        ("The [color=#ff8800]amber[/color] lamp", "The amber lamp"),
        ("[a|b]x[/a|b]", "x"),
        ("[size=50%]x[/size]", "]x"),
        ("[a=b_c]x[/a]", "c]x"),
        ("[a][b]x[/a] y[/b]", "x y"),
        ("[b]Ada:[/b] hi", "Ada: hi"),
        ("Ada: [link=\"a:b\"]x[/link]", "Ada: x"),
        ("a [p/][b] x[/b]", "a x"),
        ("a [b][p/][/b] x", "a  x"),
        ("a [b trimwhitespace=true]x[/b] y", "a xy"),
        ("[select value=1 1=5/]", "5"),
        ("[plural value=2 other=\"% of %\"/]", "2 of 2"),
        ("[nomarkup][b]\\[[/nomarkup]", "[b]["),
    ] {
        play(&escaped(line)).never_complains().prints(&format!("{text}\n"));
    }
}

#[test]
fn what_the_game_cannot_read_is_shown_whole() {
    for line in [
        "[a=.5 b=- ]x[/a]",
        "[a=1px]x[/a]",
        "[a x=1 x=2]y[/a]",
        "[a][b]x[/a][/b]",
        "[b]Ada:[/b]",
        "[link=\"a:b\"]x[/link]",
        "[plural value=1 one=5/]",
        "[select value=a a=\"x\"]y[/select]",
        "[nomarkup][[/nomarkup]",
    ] {
        play(&escaped(line)).complains(&["bad markup"]).prints(&format!("{line}\n"));
    }
}

#[test]
fn markers_nest_two_hundred_deep_and_no_deeper() {
    let nested = |depth: usize| play(&format!("{}In.[/]", "[a]".repeat(depth)));
    nested(200).never_complains().prints("In.\n");
    nested(201).complains(&["more than 200 markers"]);
}
