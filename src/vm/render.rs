//! Values as text: as the script prints them, and as literals.

use super::{Kind, Value, Vm};

/// Collections nested deeper are shown as `[...]`, as are those that hold themselves.
pub(super) const MAX_NESTING: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Entities {
    /// As a script prints them.
    Named,
    /// `ball#3 "red"`, which the prompt reads back. Names need not be unique.
    Numbered,
}

pub fn json_quote(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

impl Vm {
    /// As the script's own output shows it.
    pub fn text(&self, value: Value) -> String {
        let mut text = String::new();
        self.write_text(value, &mut text);
        text
    }

    #[inline]
    pub fn write_text(&self, value: Value, out: &mut String) {
        match value.kind() {
            Kind::Str => out.push_str(self.str(value)),
            Kind::Int(number) => out.push_str(itoa::Buffer::new().format(number)),
            Kind::Array(_) | Kind::Hash(_) | Kind::Entity(_) => {
                self.write_literal(value, out, self.settings.max_memory, Entities::Named, &mut Vec::new())
            }
            scalar => self.semantics.write_scalar(scalar, out),
        }
    }

    /// Whole, and spelled as the language's literals are.
    pub fn literal(&self, value: Value) -> String {
        self.preview(value, self.settings.max_memory)
    }

    /// A literal cut to `limit` characters, at a cost that does not grow with the value.
    pub fn preview(&self, value: Value, limit: usize) -> String {
        let mut text = String::new();
        let bytes = limit.saturating_mul(4).min(self.settings.max_memory);
        self.write_literal(value, &mut text, bytes, Entities::Numbered, &mut Vec::new());
        crate::source::shorten(&text, limit).into_owned()
    }

    /// `ball#3`.
    pub fn entity_number(&self, entity: Value) -> String {
        format!("{}#{}", self.type_name(self.type_of(entity)), entity.handle().unwrap_or_default())
    }

    /// Stops early once `out` is past `limit` bytes.
    fn write_literal(&self, value: Value, out: &mut String, limit: usize, entities: Entities, open: &mut Vec<Value>) {
        match value.kind() {
            Kind::Str => {
                let text = self.str(value);
                out.push_str(&self.semantics.quote(&text[..text.ceil_char_boundary(limit)]));
            }
            Kind::Int(_) => self.write_text(value, out),
            Kind::Entity(_) => match self.living(value) {
                Some(entity) if entities == Entities::Named => out.push_str(self.str(entity.name)),
                Some(entity) => {
                    out.push_str(&self.entity_number(value));
                    if self.str(entity.name) != self.type_name(self.type_of(value)) {
                        out.push(' ');
                        self.write_literal(entity.name, out, limit, entities, open);
                    }
                }
                None => self.semantics.write_literal(Kind::Null, out),
            },
            Kind::Array(_) | Kind::Hash(_) if open.contains(&value) || open.len() >= MAX_NESTING => {
                out.push_str("[...]")
            }
            Kind::Array(_) | Kind::Hash(_) => {
                open.push(value);
                out.push('[');
                let entries =
                    self.table(value).into_iter().flat_map(|table| table.iter()).map(|(key, item)| (Some(key), item));
                for (position, (key, item)) in
                    entries.chain(self.items(value).iter().map(|&item| (None, item))).enumerate()
                {
                    if out.len() > limit {
                        break;
                    }
                    out.push_str(if position == 0 { "" } else { ", " });
                    if let Some(key) = key {
                        *out += &format!("{}: ", self.semantics.quote(key));
                    }
                    self.write_literal(item, out, limit, entities, open);
                }
                out.push(']');
                open.pop();
            }
            scalar => self.semantics.write_literal(scalar, out),
        }
    }

    /// `name("text", 2, true)`.
    pub fn call_text(&self, name: &str, arguments: &[Value]) -> String {
        let spell = |&value: &Value| match value.kind() {
            Kind::Str => json_quote(self.str(value)),
            Kind::Array(_) | Kind::Hash(_) | Kind::Entity(_) => self.text(value),
            _ => self.literal(value),
        };
        format!("{name}({})", arguments.iter().map(spell).collect::<Vec<_>>().join(", "))
    }
}
