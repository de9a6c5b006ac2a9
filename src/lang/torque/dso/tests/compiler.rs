//! Writes `.dso` files in the shapes that the engines' compilers do, to have some to read.

use std::collections::BTreeMap;

use crate::lang::torque::dso::opcodes::Opcode;
use crate::lang::torque::tree::*;
use crate::lang::torque::{numbers, walk};
use crate::source::{SourceFile, Span};

const UINT: &str = "UINT";
const FLT: &str = "FLT";
const STR: &str = "STR";
const NONE: &str = "NONE";

pub struct Compiler<'a> {
    version: u32,
    file: Option<&'a SourceFile>,
    pub cells: Vec<u32>,
    strings: [Vec<u8>; 2],
    floats: [Vec<f64>; 2],
    in_function: bool,
    lines: Vec<[u32; 2]>,
    names: BTreeMap<u32, Vec<u32>>,
    /// For each open loop, the cells that wait for the targets of `break` and of `continue`.
    loops: Vec<[Vec<usize>; 2]>,
}

impl<'a> Compiler<'a> {
    pub fn new(version: u32, file: Option<&'a SourceFile>) -> Self {
        let (cells, strings, floats, lines, names, loops) = Default::default();
        Self { version, file, cells, strings, floats, in_function: false, lines, names, loops }
    }

    pub fn items(mut self, items: &[Item]) -> Vec<u8> {
        for item in items {
            if let Item::Statement(statement) = item {
                self.statement(statement);
            }
            walk::functions(std::slice::from_ref(item))
                .for_each(|(package, function)| self.function(package, function));
        }
        self.ops("RETURN").bytes()
    }

    pub fn bytes(&self) -> Vec<u8> {
        let number = |number: usize| (number as u32).to_le_bytes().to_vec();
        let mask = |(byte, mask): (&u8, &u8)| if self.version == 190 { byte ^ mask } else { *byte };
        let strings = |table: &Vec<u8>| {
            [number(table.len()), table.iter().zip(b"cl3buotro".iter().cycle()).map(mask).collect()].concat()
        };
        let floats = |table: &Vec<f64>| {
            [number(table.len()), table.iter().flat_map(|each| each.to_le_bytes()).collect()].concat()
        };
        let ([s0, s1], [f0, f1]) = (self.strings.each_ref().map(strings), self.floats.each_ref().map(floats));
        let tables = if self.version == 36 { [s0, s1, f0, f1] } else { [s0, f0, s1, f1] };
        let mut out =
            [number(self.version as usize), tables.concat(), number(self.cells.len()), number(self.lines.len())]
                .concat();
        out.extend(
            self.cells.iter().flat_map(|&cell| {
                if cell < 255 { vec![cell as u8] } else { [vec![255], number(cell as usize)].concat() }
            }),
        );
        let names =
            self.names.iter().flat_map(|(&offset, cells)| [vec![offset, cells.len() as u32], cells.clone()].concat());
        let rest = self.lines.as_flattened().iter().copied().chain([self.names.len() as u32]).chain(names);
        out.into_iter().chain(rest.flat_map(u32::to_le_bytes)).collect()
    }

    /// By their names, with spaces between.
    pub fn ops(&mut self, names: &str) -> &mut Self {
        let table = Opcode::table(self.version);
        let number =
            |name| table.iter().position(|opcode| opcode.is_some_and(|opcode| opcode.name == name)).expect(name);
        self.cells.extend(names.split(' ').map(|name| number(name) as u32));
        self
    }

    pub fn cell(&mut self, number: usize) -> &mut Self {
        self.cells.push(number as u32);
        self
    }

    pub fn name(&mut self, name: &str) -> &mut Self {
        if !name.is_empty() {
            self.names.entry(self.strings[0].len() as u32).or_default().push(self.cells.len() as u32);
            self.strings[0].extend(name.bytes().chain([0]));
        }
        self.cell(0)
    }

    fn string(&mut self, text: &str) {
        let (table, shifts) = (&mut self.strings[usize::from(self.in_function)], self.version == 174);
        self.cells.push(table.len() as u32);
        table.extend(text.bytes().map(|byte| byte + u8::from(shifts && (1..=7).contains(&byte))).chain(*b"\0\xfe\x01"));
    }

    /// Gives the cell of its target, for [`Self::land`].
    fn jump(&mut self, name: &str) -> usize {
        self.ops(name).cell(0).cells.len() - 1
    }

    fn land(&mut self, cell: usize) {
        self.cells[cell] = self.cells.len() as u32;
    }

    fn line(&mut self, span: Span) {
        if self.in_function || self.version == 36 {
            self.lines.push([self.file.unwrap().position(span.start).line, self.cells.len() as u32]);
        }
    }

    fn function(&mut self, package: Option<&str>, function: &Function) {
        let (namespace, name) = function.name.text.split_once("::").unwrap_or(("", &function.name.text));
        let end = self.ops("FUNC_DECL").name(name).name(namespace).name(package.unwrap_or("")).cell(1).cells.len();
        self.cell(0).cell(function.parameters.len());
        function.parameters.iter().for_each(|parameter| _ = self.name(parameter.text.trim_start_matches("%unused")));
        self.in_function = true;
        self.block(&function.body);
        if self.version == 36 {
            self.line(function.end);
        }
        self.in_function = false;
        self.ops("RETURN").land(end);
    }

    fn block(&mut self, statements: &[Statement]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, Statement { span, kind }: &Statement) {
        self.line(*span);
        match kind {
            StatementKind::Expression(expression) => self.expression(expression, NONE),
            StatementKind::If(branches, otherwise) => self.branches(branches, otherwise),
            StatementKind::While(test, body) => self.repeat(true, test, body, None),
            StatementKind::DoWhile(body, test) => self.repeat(false, test, body, None),
            StatementKind::For(each) => {
                each.start.iter().for_each(|start| self.expression(start, NONE));
                self.repeat(true, each.condition.as_ref().unwrap(), &each.body, each.step.as_ref());
            }
            StatementKind::Break | StatementKind::Continue => {
                let cell = self.jump("JMP");
                self.loops.last_mut().unwrap()[usize::from(matches!(kind, StatementKind::Continue))].push(cell);
            }
            StatementKind::Return(value) => {
                value.iter().for_each(|value| self.expression(value, STR));
                self.ops("RETURN");
            }
            StatementKind::Switch(switch) => {
                let node = |form| Expression { span: *span, form };
                let operator = if switch.textual { Binary::SameText } else { Binary::Equal };
                let same = |label: &Expression| {
                    node(Form::Binary(Box::new(switch.subject.clone()), vec![(operator, label.clone())]))
                };
                let either = |later, first| node(Form::Binary(Box::new(first), vec![(Binary::Or, later)]));
                let cases = switch
                    .cases
                    .iter()
                    .map(|(labels, body)| (labels.iter().rev().map(same).reduce(either).unwrap(), body));
                self.branches(&cases.collect::<Vec<_>>(), &switch.default);
            }
            StatementKind::Foreach(_) => panic!("no engine with these versions has it"),
        }
    }

    fn branches(&mut self, branches: &[(Expression, impl AsRef<[Statement]>)], otherwise: &[Statement]) {
        let Some(((test, body), rest)) = branches.split_first() else { return self.block(otherwise) };
        let other = self.test(test, "NOT");
        self.block(body.as_ref());
        let end = (!rest.is_empty() || !otherwise.is_empty()).then(|| self.jump("JMP"));
        self.land(other);
        rest.first().into_iter().for_each(|(next, _)| self.line(next.span));
        self.branches(rest, otherwise);
        end.into_iter().for_each(|end| self.land(end));
    }

    fn repeat(&mut self, is_guarded: bool, test: &Expression, body: &[Statement], step: Option<&Expression>) {
        let guard = is_guarded.then(|| self.test(test, "NOT"));
        let top = self.cells.len() as u32;
        self.loops.push(Default::default());
        self.block(body);
        let [breaks, continues] = self.loops.pop().unwrap();
        continues.into_iter().for_each(|cell| self.land(cell));
        step.into_iter().for_each(|step| self.expression(step, NONE));
        let again = self.test(test, "");
        self.cells[again] = top;
        breaks.into_iter().chain(guard).for_each(|cell| self.land(cell));
    }

    fn test(&mut self, test: &Expression, not: &str) -> usize {
        let is_float = !matches!(test.form, Form::Binary(..)) || test.is_float();
        self.expression(test, if is_float { FLT } else { UINT });
        self.jump(&format!("JMPIF{}{not}", if is_float { "F" } else { "" }))
    }

    fn expression(&mut self, expression: &Expression, wanted: &'static str) {
        let made = match &expression.form {
            Form::Number(_) | Form::Text(_) => return self.literal(expression, wanted),
            Form::Variable(variable) => {
                self.select(variable, "").ops(&format!("LOADVAR_{wanted}"));
                wanted
            }
            Form::Conditional(test, pairs) => {
                let other = self.test(test, "NOT");
                self.expression(&pairs[0].0, wanted);
                let end = self.jump("JMP");
                self.land(other);
                self.expression(&pairs[0].1, wanted);
                return self.land(end);
            }
            Form::Unary(operator, operand) => {
                let (name, kind) = [("NOT", UINT), ("ONESCOMPLEMENT", UINT), ("NEG", FLT)][*operator as usize];
                self.expression(operand, kind);
                self.ops(name);
                kind
            }
            Form::Binary(first, rest) => self.binary(first, rest),
            Form::Assign(assignment) => self.assignment(assignment),
            Form::Call(name, arguments) => {
                let (namespace, function) = name.text.split_once("::").unwrap_or(("", &name.text));
                let is_parent = name.of_parent().is_some();
                self.arguments(arguments).ops(if is_parent { "CALLFUNC" } else { "CALLFUNC_RESOLVE" });
                self.name(function).name(namespace).cell(2 * usize::from(is_parent));
                STR
            }
            Form::Access(first, links) => {
                let (last, earlier) = links.split_last().unwrap();
                let form =
                    if earlier.is_empty() { first.form.clone() } else { Form::Access(first.clone(), earlier.into()) };
                let object = Expression { form, ..**first };
                match last {
                    Link::Method(name, arguments) => self
                        .arguments([&object].into_iter().chain(arguments))
                        .ops("CALLFUNC")
                        .name(&name.text)
                        .name("")
                        .cell(1),
                    Link::Field(field) => self.select_field(Some(&object), field).ops("LOADFIELD_STR"),
                    Link::Member { .. } => panic!("no engine with these versions has it"),
                };
                STR
            }
            Form::Object(object) => {
                self.ops("LOADIMMED_UINT").cell(0).object(object, true);
                UINT
            }
        };
        self.convert(made, wanted);
    }

    fn convert(&mut self, made: &str, wanted: &str) {
        if made != wanted {
            self.ops(&format!("{made}_TO_{wanted}"));
        }
    }

    fn literal(&mut self, literal: &Expression, wanted: &str) {
        let (number, table) = (literal.literal_number().unwrap(), usize::from(self.in_function));
        match (wanted, &literal.form, self.file.unwrap().text().as_bytes()[literal.span.start as usize]) {
            (UINT, ..) => _ = self.ops("LOADIMMED_UINT").cell(number as usize),
            (FLT, ..) => {
                let index = self.floats[table].len();
                self.ops("LOADIMMED_FLT").cell(index).floats[table].push(number);
            }
            (_, Form::Text(text), b'"') => self.ops("LOADIMMED_STR").string(text),
            (_, Form::Text(text), b'\'') => self.ops("TAG_TO_STR").string(text),
            (_, Form::Text(word), _) => _ = self.ops("LOADIMMED_IDENT").name(word),
            _ => self.ops("LOADIMMED_STR").string(&numbers::text(number, None)),
        }
    }

    fn binary(&mut self, first: &Expression, rest: &[(Binary, Expression)]) -> &'static str {
        let ((operator, right), earlier) = rest.split_last().unwrap();
        let left = |this: &mut Self, wanted| match earlier {
            [] => this.expression(first, wanted),
            _ => this.expression(
                &Expression { form: Form::Binary(Box::new(first.clone()), earlier.into()), ..*first },
                wanted,
            ),
        };
        let (name, from, to) = instruction(*operator);
        if operator.is_right_first() {
            self.expression(right, from);
            left(self, from);
            self.ops(name);
            return to;
        }
        left(self, from);
        let end = match operator {
            Binary::And | Binary::Or => Some(self.jump(name)),
            Binary::Join(between @ (" " | "\t" | "\n")) => {
                (self.ops("ADVANCE_STR_APPENDCHAR").cell(between.as_bytes()[0].into()), None).1
            }
            _ => (self.ops(if to == STR { "ADVANCE_STR" } else { "ADVANCE_STR_NUL" }), None).1,
        };
        self.expression(right, from);
        match end {
            Some(end) => self.land(end),
            None => _ = self.ops(name),
        }
        to
    }

    fn assignment(&mut self, Assignment { object, target, operator, value }: &Assignment) -> &'static str {
        let plain = match value.form {
            _ if object.is_some() => STR,
            _ if value.is_float() => FLT,
            Form::Number(_) => UINT,
            _ => STR,
        };
        let (applied, kind, _) = operator.map_or(("", plain, ""), instruction);
        let is_set_aside = kind == STR && (object.is_some() || !target.indices.is_empty());
        self.expression(value, kind);
        is_set_aside.then(|| self.ops("ADVANCE_STR"));
        let place = match object {
            Some(object) => (self.select_field(Some(object), target), "FIELD").1,
            None => (self.select(target, "_CREATE"), "VAR").1,
        };
        is_set_aside.then(|| self.ops("TERMINATE_REWIND_STR"));
        operator.map(|_| self.ops(&format!("LOAD{place}_{kind} {applied}")));
        self.ops(&format!("SAVE{place}_{kind}"));
        kind
    }

    fn object(&mut self, object: &Object, is_outermost: bool) {
        self.arguments([&object.class]);
        match &object.name {
            Some(name) => self.expression(name, STR),
            None => self.ops("LOADIMMED_STR").string(""),
        }
        self.ops("PUSH CREATE_OBJECT").name(object.source.as_ref().map_or("", |source| &source.text));
        let failure = self.cell(usize::from(object.kind == ObjectKind::Datablock)).cell(0).cells.len() - 1;
        for (field, value) in &object.slots {
            self.expression(value, STR);
            self.ops("ADVANCE_STR").select_field(None, field).ops("TERMINATE_REWIND_STR SAVEFIELD_STR STR_TO_NONE");
        }
        self.ops("ADD_OBJECT").cell(is_outermost.into());
        object.children.iter().for_each(|child| self.object(child, false));
        self.ops("END_OBJECT").cell(is_outermost.into()).land(failure);
    }

    fn arguments<'e>(&mut self, arguments: impl IntoIterator<Item = &'e Expression>) -> &mut Self {
        self.ops("PUSH_FRAME");
        for argument in arguments {
            self.expression(argument, STR);
            self.ops("PUSH");
        }
        self
    }

    fn indices(&mut self, indices: &[Expression]) -> &mut Self {
        for (position, index) in indices.iter().enumerate() {
            (position > 0).then(|| self.ops("ADVANCE_STR_COMMA"));
            self.expression(index, STR);
            (position > 0).then(|| self.ops("REWIND_STR"));
        }
        self
    }

    fn select(&mut self, Indexed { name, indices }: &Indexed, create: &str) -> &mut Self {
        if indices.is_empty() {
            return self.ops(&format!("SETCURVAR{create}")).name(&name.text);
        }
        self.ops("LOADIMMED_IDENT")
            .name(&name.text)
            .ops("ADVANCE_STR")
            .indices(indices)
            .ops(&format!("REWIND_STR SETCURVAR_ARRAY{create}"))
    }

    fn select_field(&mut self, object: Option<&Expression>, Indexed { name, indices }: &Indexed) -> &mut Self {
        (!indices.is_empty()).then(|| self.indices(indices).ops("ADVANCE_STR"));
        object.into_iter().for_each(|object| self.expression(object, STR));
        self.ops(if object.is_some() { "SETCUROBJECT SETCURFIELD" } else { "SETCUROBJECT_NEW SETCURFIELD" })
            .name(&name.text);
        (!indices.is_empty()).then(|| self.ops("TERMINATE_REWIND_STR SETCURFIELD_ARRAY"));
        self
    }
}

/// With the kinds of its operands and of its result.
fn instruction(operator: Binary) -> (&'static str, &'static str, &'static str) {
    use Binary::*;
    match operator {
        Multiply => ("MUL", FLT, FLT),
        Divide => ("DIV", FLT, FLT),
        Add => ("ADD", FLT, FLT),
        Subtract => ("SUB", FLT, FLT),
        Remainder => ("MOD", UINT, UINT),
        ShiftLeft => ("SHL", UINT, UINT),
        ShiftRight => ("SHR", UINT, UINT),
        BitAnd => ("BITAND", UINT, UINT),
        BitXor => ("XOR", UINT, UINT),
        BitOr => ("BITOR", UINT, UINT),
        And => ("JMPIFNOT_NP", UINT, UINT),
        Or => ("JMPIF_NP", UINT, UINT),
        Less => ("CMPLT", FLT, UINT),
        LessOrEqual => ("CMPLE", FLT, UINT),
        Greater => ("CMPGR", FLT, UINT),
        GreaterOrEqual => ("CMPGE", FLT, UINT),
        Equal => ("CMPEQ", FLT, UINT),
        Unequal => ("CMPNE", FLT, UINT),
        Join(_) => ("REWIND_STR", STR, STR),
        SameText => ("COMPARE_STR", STR, UINT),
        OtherText => ("COMPARE_STR NOT", STR, UINT),
    }
}
