//! The syntax tree, from which both the bytecode and the JavaScript are made.
//!
//! Names keep the case that they were written in. Constructs that can repeat without nesting (`else if`, `?:`, `.`, one
//! level of operators) are lists, so no walk recurses past the limit on nesting.

use super::numbers;
use crate::source::Span;

/// What stands at the top level of a file.
#[derive(Debug)]
pub enum Item {
    Statement(Statement),
    Function(Function),
    Package { name: Name, functions: Vec<Function> },
}

#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Debug)]
pub struct Function {
    /// `f` or `Ns::f`.
    pub name: Name,
    /// With their `%` or `$`. A global takes its argument as by an assignment.
    pub parameters: Vec<Name>,
    pub body: Vec<Statement>,
    /// The closing brace.
    pub end: Span,
}

#[derive(Debug)]
pub struct Statement {
    /// Without the `;`. For a statement with a body, only its head.
    pub span: Span,
    pub kind: StatementKind,
}

#[derive(Debug)]
pub enum StatementKind {
    /// A datablock is an [`Object`] too.
    Expression(Expression),
    /// The `if` and each `else if`, then the `else`.
    If(Vec<(Expression, Vec<Statement>)>, Vec<Statement>),
    While(Expression, Vec<Statement>),
    DoWhile(Vec<Statement>, Expression),
    For(Box<For>),
    Foreach(Box<Foreach>),
    Switch(Box<Switch>),
    Break,
    Continue,
    Return(Option<Expression>),
}

#[derive(Debug)]
pub struct For {
    pub start: Option<Expression>,
    pub condition: Option<Expression>,
    pub step: Option<Expression>,
    pub body: Vec<Statement>,
}

#[derive(Debug)]
pub struct Foreach {
    /// `foreach$`.
    pub words: bool,
    /// With its `%` or `$`.
    pub variable: Name,
    pub source: Expression,
    pub body: Vec<Statement>,
}

#[derive(Debug)]
pub struct Switch {
    /// `switch$`.
    pub textual: bool,
    pub subject: Expression,
    /// The labels of each case, and its statements.
    pub cases: Vec<(Vec<Expression>, Vec<Statement>)>,
    pub default: Vec<Statement>,
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub span: Span,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub enum Form {
    /// Also `true` and `false`.
    Number(f64),
    /// A string with its escapes resolved, or a bare name.
    Text(String),
    Variable(Indexed),
    Unary(Unary, Box<Expression>),
    /// Operators of one level, grouping to the left.
    Binary(Box<Expression>, Vec<(Binary, Expression)>),
    /// `a ? b : c ? d : e` is `a`, `[(b, c), (d, e)]`: each result is the condition of the next pair.
    Conditional(Box<Expression>, Vec<(Expression, Expression)>),
    /// `%i++` is `%i += 1`.
    Assign(Box<Assignment>),
    /// The name is `f`, `Ns::f` or `Parent::f`.
    Call(Name, Vec<Expression>),
    /// At least one link.
    Access(Box<Expression>, Vec<Link>),
    Object(Box<Object>),
}

/// A variable (with its `%` or `$`) or a field, and the indices that are joined to its name.
#[derive(Clone, Debug)]
pub struct Indexed {
    pub name: Name,
    pub indices: Vec<Expression>,
}

#[derive(Clone, Debug)]
pub enum Link {
    Field(Indexed),
    Method(Name, Vec<Expression>),
    /// `->`, or `-->` if it is deep.
    Member {
        name: Expression,
        deep: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Assignment {
    /// If there is an object, the target is its field. Otherwise it is a variable.
    pub object: Option<Expression>,
    pub target: Indexed,
    pub operator: Option<Binary>,
    pub value: Expression,
}

#[derive(Clone, Debug)]
pub struct Object {
    pub kind: ObjectKind,
    /// From the keyword to the `)`.
    pub head: Span,
    pub class: Expression,
    pub name: Option<Expression>,
    pub source: Option<Name>,
    pub slots: Vec<(Indexed, Expression)>,
    pub children: Vec<Object>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ObjectKind {
    New,
    Singleton,
    Datablock,
}

/// `*x` is `x`, and leaves no node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Not,
    Complement,
    Negate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    /// `@`, `SPC`, `TAB` or `NL`, with what it puts between.
    Join(&'static str),
    SameText,
    OtherText,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    Unequal,
    BitAnd,
    BitXor,
    BitOr,
    And,
    Or,
}

impl Binary {
    /// Whether an engine reads this operand as a 32-bit float. It does so for a variable, if the operator takes floats.
    pub fn narrows(self, operand: &Expression) -> bool {
        use Binary::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, Unequal};
        let takes_floats =
            self.is_float() || matches!(self, Less | LessOrEqual | Greater | GreaterOrEqual | Equal | Unequal);
        takes_floats && matches!(operand.form, Form::Variable(_))
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Multiply | Self::Divide | Self::Add | Self::Subtract)
    }

    /// Whether the right operand is evaluated before the left. It is the same across a level.
    pub fn is_right_first(self) -> bool {
        !matches!(self, Self::Join(_) | Self::SameText | Self::OtherText | Self::And | Self::Or)
    }
}

impl Name {
    pub fn is_global(&self) -> bool {
        self.text.starts_with('$')
    }

    /// The `g` of `Parent::g`.
    pub fn of_parent(&self) -> Option<&str> {
        let (namespace, function) = self.text.split_once("::")?;
        namespace.eq_ignore_ascii_case("parent").then_some(function)
    }
}

impl Statement {
    /// What a parameter `%a = value` stands for: `if (%a $= "") %a = value;`.
    pub fn default_for(parameter: &Name, value: Expression) -> Self {
        let span = parameter.span.to(value.span);
        let node = |form| Expression { span, form };
        let target = || Indexed { name: parameter.clone(), indices: Vec::new() };
        let empty = vec![(Binary::SameText, node(Form::Text(String::new())))];
        let is_missing = node(Form::Binary(Box::new(node(Form::Variable(target()))), empty));
        let fill = node(Form::Assign(Box::new(Assignment { object: None, target: target(), operator: None, value })));
        let fill = Self { span, kind: StatementKind::Expression(fill) };
        Self { span, kind: StatementKind::If(vec![(is_missing, vec![fill])], Vec::new()) }
    }
}

impl Form {
    /// Whether this node has a side effect, not counting its operands.
    pub fn has_effect(&self) -> bool {
        match self {
            Self::Assign(_) | Self::Call(..) | Self::Object(_) => true,
            Self::Access(_, links) => links.iter().any(|link| matches!(link, Link::Method(..))),
            _ => false,
        }
    }
}

impl Expression {
    /// Whether an engine works it out as a float, and not as an integer or a text.
    pub fn is_float(&self) -> bool {
        match &self.form {
            Form::Number(number) => number.fract() != 0.0 || number.abs() >= 1e6,
            Form::Unary(operator, _) => *operator == Unary::Negate,
            Form::Binary(_, rest) => rest.last().is_some_and(|(last, _)| last.is_float()),
            Form::Conditional(_, pairs) => pairs.last().is_some_and(|(yes, _)| yes.is_float()),
            Form::Assign(assignment) => {
                assignment.operator.map_or_else(|| assignment.value.is_float(), Binary::is_float)
            }
            _ => false,
        }
    }

    /// The operands of a run of `&&`, or of `||`.
    pub fn as_logic(&self) -> Option<(&Self, &[(Binary, Self)])> {
        let Form::Binary(first, rest) = &self.form else { return None };
        matches!(rest.first()?, (Binary::And | Binary::Or, _)).then_some((first, rest))
    }

    /// Whether its value may be a number with more digits than its text.
    pub fn may_be_precise(&self) -> bool {
        self.is_float() || matches!(self.form, Form::Variable(_) | Form::Conditional(..) | Form::Assign(_))
    }

    /// The value of a literal where a number is wanted. Only here is `"true"` 1.
    pub fn literal_number(&self) -> Option<f64> {
        match &self.form {
            Form::Number(number) => Some(*number),
            Form::Text(text) if text.eq_ignore_ascii_case("true") => Some(1.0),
            Form::Text(text) => Some(numbers::parse(text)),
            _ => None,
        }
    }

    /// The value of a literal where text is wanted.
    pub fn literal_text(&self) -> Option<String> {
        match &self.form {
            Form::Number(number) => Some(numbers::text(*number, None)),
            Form::Text(text) => Some(text.clone()),
            _ => None,
        }
    }
}
