//! A place in the code that has found a field, a method or a variable many times still sees each change.

use crate::support::Folder;

/// `look` is worked out often before and after each change, always by the same code.
#[track_caller]
fn check(start: &str, look: &str, changes: &[(&str, &str)]) {
    let rounds: String = changes.iter().map(|(change, _)| format!("{change}\nreport();\n")).collect();
    let text = format!(
        "function Cat::say() {{ return \"mew\"; }}\nfunction Dog::say() {{ return \"woof\"; }}\n\
         function Pet::say() {{ return \"hm\"; }}\nfunction Rex::say() {{ return \"grr\"; }}\n\
         package Loud {{ function Cat::say(%this) {{ return strupr(Parent::say(%this)); }} }};\n\
         function report() {{ for (%i = 0; %i < 9; %i++) %seen = {look}; echo(\"<\" @ %seen @ \">\"); }}\n{start}\n{rounds}"
    );
    let expected: String = changes.iter().map(|(_, seen)| format!("<{seen}>\n")).collect();
    let folder = Folder::with(&[("main.cs", &text)]);
    folder.run(&["play", "main.cs"]).succeeds().prints(&expected);
    // The caches are now those of the end, and the run is replayed from its start.
    let parts: Vec<_> = expected.lines().chain(expected.lines()).collect();
    folder.debug(&["main.cs"], &["continue", "goto 0", "continue"]).prints_in_order(&parts);
}

#[test]
fn a_method_follows_its_class_its_name_and_the_packages() {
    let changes = [
        ("", "mew"),
        ("activatePackage(Loud);", "MEW"),
        ("$pet.class = Dog;", "woof"),
        ("$pet.CL[\"ass\"] = Cat;", "MEW"),
        ("deactivatePackage(Loud);", "mew"),
        ("eval(\"function Cat::say() { return 9; }\");", "9"),
        ("$pet.setFieldValue(\"class\", \"\"); $pet.superClass = Pet;", "hm"),
        ("$pet.setName(Rex);", "grr"),
        ("$pet = new ScriptObject() { class = Eel; superClass = Dog; };", "woof"),
    ];
    check("$pet = new ScriptObject() { class = Cat; };", "$pet.say()", &changes);
}

#[test]
fn a_name_means_its_newest_holder() {
    let changes = [
        ("", "1"),
        ("$new = new ScriptObject(Den) { other = 0; FOOD = 2; };", "2"),
        ("$new.setName(Nest);", "1"),
        ("$new.setName(DEN);", "2"),
        ("$new.delete();", "1"),
        ("Den.delete();", ""),
    ];
    check("new ScriptObject(Den) { food = 1; };", "Den.food", &changes);
}

#[test]
fn a_joined_name_is_the_variable_that_it_spells() {
    let changes = [
        ("", "  "),
        ("$a1 = 1; $pet.bag1 = 2; $a1_1 = 3;", "1 2 3"),
        ("$A[$one] = 4; $pet.ba[\"G\" @ $one] = 5; $a1[\"_\" @ $one] = 6;", "4 5 6"),
        ("deleteVariables(\"$a*\");", " 5 "),
        ("$one = \"1\"; $a[$one]++;", "1 5 "),
    ];
    check("$one = 1; $pet = new ScriptObject();", "$a[$one] SPC $pet.bag[$one] SPC $a[$one, $one]", &changes);
}
