//! Enums. A program keeps each case as a hidden global, from which the prompt learns them.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Ty;
use crate::bytecode::{Constant, Global, Role};
use crate::compile::Problems;
use crate::lang::yarn::release::refusal;
use crate::lang::yarn::tree::{EnumDefinition, Expression, Form};
use crate::source::Problem;
use crate::vm::Image;

pub type Enums<'a> = IndexMap<&'a str, Enum<'a>, FxBuildHasher>;

pub struct Enum<'a> {
    /// Number or Text.
    pub raw: Ty,
    pub cases: IndexMap<&'a str, Constant, FxBuildHasher>,
    /// It is defined by the code being compiled.
    pub is_new: bool,
}

impl<'a> Enum<'a> {
    pub fn define(definition: &EnumDefinition<'a>, problems: &mut Problems) -> Self {
        let first = definition.cases.iter().find_map(|(_, raw)| raw.as_ref());
        let raw = if matches!(first, Some(Expression { form: Form::Text(_), .. })) { Ty::Text } else { Ty::Number };
        if definition.cases.is_empty() {
            let problem = Problem::error(definition.name.span, "this enum has no cases");
            problems.add(problem.help("list each as `<<case Name>>`"));
        }
        if definition.name.text == "Any" {
            problems.add(refusal(definition.name.span, "an enum named `Any`", "it has such a type: rename the enum"));
        }
        let (mut cases, mut taken) = (IndexMap::default(), FxHashSet::default());
        for (position, (name, written)) in definition.cases.iter().enumerate() {
            let value = match written {
                None if first.is_none() => Ok(Constant::Single(position as f32)),
                None => Err(Problem::error(name.span, "this case needs a raw value, since another has one")),
                Some(written) => raw_value(written, raw),
            };
            let value = problems.keep(value).unwrap_or(Constant::Default);
            if matches!(value, Constant::Single(number) if number as i32 as f32 != number) {
                problems.add(refusal(name.span, "a raw value that does not fit in 32 bits", "use a smaller one"));
            }
            let key = match &value {
                Constant::Str(text) => Some(text.clone()),
                Constant::Single(number) => Some(number.to_string()),
                _ => None,
            };
            if cases.insert(name.text, value).is_some() {
                problems.error(name.span, format!("this enum has a case `{}` already", name.text));
            } else if key.is_some_and(|key| !taken.insert(key)) {
                problems.error(name.span, "another case has this raw value already");
            }
        }
        Self { raw, cases, is_new: true }
    }

    pub fn globals(&self, name: &str) -> impl Iterator<Item = Global> {
        self.cases.iter().map(move |(case, value)| Global {
            type_name: name.into(),
            role: Role::Hidden,
            initial: value.clone(),
            ..Global::new(format!("{name}.{case}"), self.raw.vm_type())
        })
    }
}

fn raw_value(written: &Expression, raw: Ty) -> Result<Constant, Problem> {
    let fault = match (&written.form, raw) {
        (&Form::Number(number), Ty::Number) if number.fract() == 0.0 => return Ok(Constant::Single(number)),
        (&Form::Text(text), Ty::Text) => return Ok(Constant::Str(text.into())),
        (Form::Number(_), Ty::Text) | (Form::Text(_), _) => "an enum's raw values are all numbers, or all strings",
        _ => "a raw value is a whole number or a string, written out",
    };
    Err(Problem::error(written.span, fault))
}

/// The name of the case that a global stands for.
pub fn case_of(global: &Global) -> Option<&str> {
    global.name.strip_prefix(&global.type_name)?.strip_prefix('.')
}

/// The enums of a running program.
pub fn enums_of(image: &Image) -> Enums<'_> {
    let mut enums = Enums::default();
    for global in &image.typed_globals {
        if let (Some(case), Some(raw)) = (case_of(global), Ty::of_scalar(global.ty.scalar)) {
            let known =
                enums.entry(&global.type_name).or_insert(Enum { raw, cases: IndexMap::default(), is_new: false });
            known.raw = raw;
            known.cases.insert(case, global.initial.clone());
        }
    }
    enums
}
