//! `.ysls.json` files, which describe the game's functions. Their keys may be in any letter case.

use std::rc::Rc;

use serde::Deserialize;
use serde_json::Value;

use crate::compile::{Description, Parameter};
use crate::lang::yarn::check::{Signature, Signatures, Ty};
use crate::source::{AnyCase, Result, SourceFile, parse_jsonc};

#[derive(Deserialize)]
#[serde(expecting = "definitions, such as { \"functions\": [] }")]
struct Definitions {
    functions: Option<Vec<AnyCase<Function>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Function {
    yarn_name: String,
    parameters: Option<Vec<AnyCase<Typed>>>,
    return_type: Option<String>,
    r#return: Option<AnyCase<Typed>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Typed {
    r#type: Option<String>,
    default_value: Option<serde::de::IgnoredAny>,
    #[serde(default)]
    is_params_array: bool,
}

pub fn read(source: &Rc<SourceFile>) -> Result<Signatures> {
    let ty = |name: &Option<String>| name.as_deref().and_then(Ty::named);
    let signature = |AnyCase::<Function>(function)| {
        let listed: Vec<_> = function.parameters.iter().flatten().map(|each| &each.0).collect();
        let least = listed.iter().filter(|each| each.default_value.is_none() && !each.is_params_array).count();
        let is_open = function.parameters.is_none() || listed.iter().any(|each| each.is_params_array);
        let signature = Signature {
            parameters: listed.iter().map(|each| ty(&each.r#type)).collect(),
            count: least..=if is_open { usize::MAX } else { listed.len() },
            result: ty(&function.r#return.map_or(function.return_type, |result| result.0.r#type)),
        };
        (function.yarn_name, signature)
    };
    Ok(parse_jsonc::<AnyCase<Definitions>>(source)?.0.functions.into_iter().flatten().map(signature).collect())
}

/// Prose is read apart from the signatures, so that nothing odd in it keeps a story from compiling.
pub fn describe(source: &Rc<SourceFile>) -> Vec<Description> {
    let definitions: Value = parse_jsonc(source).unwrap_or_default();
    let field = |object: &Value, name: &str| {
        let found = object.as_object().and_then(|fields| fields.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)));
        found.map_or(Value::Null, |(_, value)| value.clone())
    };
    let text = |object: &Value, name| field(object, name).as_str().unwrap_or_default().to_string();
    let list = |object: &Value, name| field(object, name).as_array().cloned().unwrap_or_default();
    let parameter = move |each: &Value| Parameter {
        name: text(each, "name"),
        type_name: text(each, "type"),
        default: text(each, "defaultValue"),
    };
    let described = [("functions", false), ("commands", true)].into_iter().flat_map(|(kind, is_command)| {
        list(&definitions, kind).into_iter().map(move |entry| Description {
            name: text(&entry, "yarnName"),
            is_command,
            text: text(&entry, "documentation"),
            parameters: list(&entry, "parameters").iter().map(parameter).collect(),
        })
    });
    described.collect()
}
