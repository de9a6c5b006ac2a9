//! Targets, and the three ways of linking a member.

use super::names::Resolved;
use super::{Lowered, Lowering, This, script_of};
use crate::bytecode::{Arg, Literal, Opcode, Operand, Scalar, Shape, Type};
use crate::lang::entity::tree::{Expression, Form};
use crate::lang::syntax::Token;
use crate::source::{Problem, Severity, did_you_mean};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum MemberKind {
    Property,
    Method,
}

/// The entities that a send, a property or a `with` applies to, with their script if that is known.
#[derive(Clone, Copy)]
pub enum Target {
    One(Arg, Option<u16>),
    /// A slot with an array of entities.
    Group(Arg, Option<u16>),
}

#[derive(Clone, Copy)]
pub enum Link {
    /// The script is known. With the member's index in it.
    Linked(u16, u32),
    /// Only this script has such a member.
    Checked(u16, u32),
    /// The member is found by name at run time. With the name's index among the strings.
    Named(u32),
}

const GROUP: Type = Type { shape: Shape::Array, scalar: Scalar::Entity };

impl MemberKind {
    fn word(self) -> &'static str {
        ["property", "method"][self as usize]
    }
}

impl Target {
    /// The target of a member that is named without one.
    pub(super) fn of(this: This) -> Self {
        Self::One(if this.dying { Arg::Literal(Literal::This) } else { this.entity }, this.script())
    }

    pub fn script(self) -> Option<u16> {
        let (Self::One(_, script) | Self::Group(_, script)) = self;
        script
    }

    /// The type of each entity.
    pub fn ty(self) -> Type {
        self.script().map_or(Type::ENTITY, |script| Scalar::Script(script).one())
    }
}

impl Link {
    pub fn member(self) -> Option<(u16, u32)> {
        match self {
            Self::Linked(script, index) | Self::Checked(script, index) => Some((script, index)),
            Self::Named(_) => None,
        }
    }

    /// Which of an instruction's three forms this takes, and the operands that name the member.
    pub fn form(self, [linked, checked, named]: [Opcode; 3]) -> (Opcode, Vec<Operand>) {
        match self {
            Self::Linked(script, index) => (linked, vec![u32::from(script).into(), index.into()]),
            Self::Checked(script, index) => (checked, vec![u32::from(script).into(), index.into()]),
            Self::Named(name) => (named, vec![name.into()]),
        }
    }
}

impl<'a> Lowering<'a> {
    /// Evaluates a target. A group is gathered at once, before anything else in its statement can change it.
    pub(super) fn target(&mut self, expression: &Expression<'a>) -> Lowered<Target> {
        if let Some(script) = self.script_named(expression)? {
            let group = self.builder.compute(Opcode::GatherScript, GROUP, [u32::from(script).into()]);
            return Ok(Target::Group(self.stash(group), Some(script)));
        }
        let source = match expression.form {
            Form::Target(group @ (Literal::All | Literal::AllOther)) => Arg::Literal(group),
            _ => match self.value(expression)? {
                entity if entity.ty().is_entity() => return Ok(Target::One(entity, script_of(entity.ty()))),
                name if matches!(name.ty(), Type::STR | Type::VAR) => name,
                other => {
                    let found = self.type_info(other.ty());
                    let message = format!("expected an entity, a script or a name, found `{found}`");
                    return Err(Problem::error(expression.span, message));
                }
            },
        };
        let group = self.builder.compute(Opcode::Gather, GROUP, [source.into()]);
        Ok(Target::Group(self.stash(group), None))
    }

    fn script_named(&mut self, expression: &Expression<'a>) -> Lowered<Option<u16>> {
        let Form::Name(name) = expression.form else { return Ok(None) };
        Ok(if let Resolved::Script(script) = self.resolve_name(name)? { Some(script) } else { None })
    }

    /// The entity that answers for a target: the first of a group that has the member.
    pub(super) fn first(&mut self, target: Target, member: &str) -> Arg {
        match target {
            Target::One(entity, _) => entity,
            Target::Group(group, _) => {
                let name = self.builder.string(member);
                self.builder.compute(Opcode::Pick, Type::ENTITY, [group.into(), name.into()])
            }
        }
    }

    pub(super) fn owners<'s>(&'s self, member_kind: MemberKind, name: &'s str) -> &'s [(u16, u32)] {
        let members: &rustc_hash::FxHashMap<(MemberKind, &'s str), _> = &self.members;
        members.get(&(member_kind, name)).map_or(&[], Vec::as_slice)
    }

    /// Whether an entity of this script, or of an unknown one, could have a member.
    pub(super) fn may_have(&self, script: Option<u16>, member_kind: MemberKind, name: &str) -> bool {
        script.map_or(!self.owners(member_kind, name).is_empty(), |script| {
            self.index_in(script, member_kind, name).is_some()
        })
    }

    pub(super) fn index_in(&self, script: u16, member_kind: MemberKind, name: &str) -> Option<u32> {
        let owners = self.owners(member_kind, name);
        owners.binary_search_by_key(&script, |&(owner, _)| owner).ok().map(|found| owners[found].1)
    }

    pub(super) fn member_names(&self, script: Option<u16>, member_kind: MemberKind) -> impl Iterator<Item = &str> {
        let names = self.members.keys().map(|&(_, name)| name);
        names.filter(move |name| self.may_have(script, member_kind, name))
    }

    pub(super) fn link(&mut self, script: Option<u16>, member_kind: MemberKind, name: Token) -> Lowered<Link> {
        let (text, word) = (name.text, member_kind.word());
        if let Some(script) = script {
            return self.index_in(script, member_kind, text).map(|index| Link::Linked(script, index)).ok_or_else(
                || {
                    let owner = &self.builder.unit.scripts[usize::from(script)].name;
                    let help = match member_kind {
                        MemberKind::Property if self.may_have(Some(script), MemberKind::Method, text) => {
                            Some(format!("to call the method, write `{text}()`"))
                        }
                        _ => self.near(text, self.member_names(Some(script), member_kind)),
                    };
                    Problem::error(name.span, format!("`{owner}` has no {word} `{text}`")).maybe_help(help)
                },
            );
        }
        match *self.owners(member_kind, text) {
            [(script, index)] => return Ok(Link::Checked(script, index)),
            [] if !self.problems.is_full(Severity::Warning) => {
                let problem = Problem::warning(name.span, format!("no script has a {word} `{text}`"));
                self.problems.add(problem.maybe_help(did_you_mean(text, self.member_names(None, member_kind))));
            }
            _ => {}
        }
        Ok(Link::Named(self.builder.string(text)))
    }

    pub(super) fn property_type(&self, link: Link) -> Type {
        let scripts = &self.builder.unit.scripts;
        link.member().map_or(Type::VAR, |(script, index)| scripts[usize::from(script)].properties[index as usize].what)
    }

    pub(super) fn read_property(&mut self, owner: Target, name: Token) -> Lowered<Arg> {
        let link = self.link(owner.script(), MemberKind::Property, name)?;
        let entity = self.first(owner, name.text);
        Ok(self.load_member(entity, link))
    }

    pub(super) fn load_member(&mut self, entity: Arg, link: Link) -> Arg {
        let (opcode, member) = link.form([Opcode::LoadMember, Opcode::LoadMemberChecked, Opcode::LoadMemberNamed]);
        self.builder.compute(opcode, self.property_type(link), [entity.into()].into_iter().chain(member))
    }

    pub(super) fn store_member(&mut self, entity: Arg, link: Link, value: Arg) {
        let (opcode, member) = link.form([Opcode::StoreMember, Opcode::StoreMemberChecked, Opcode::StoreMemberNamed]);
        self.builder.emit(opcode, [entity.into()].into_iter().chain(member).chain([value.into()]));
    }

    /// Lowers both meanings of a bare name, for a `this` that may or may not have it as a member.
    pub(super) fn if_member(
        &mut self,
        name: &str,
        as_member: impl FnOnce(&mut Self) -> Lowered<()>,
        otherwise: impl FnOnce(&mut Self) -> Lowered<()>,
    ) -> Lowered<()> {
        let (lacks, end) = (self.builder.label(), self.builder.label());
        let alone = self.builder.compute(Opcode::Gather, GROUP, [Arg::Literal(Literal::This).into()]);
        let found = self.first(Target::Group(alone, None), name);
        self.builder.jump_if(found, false, lacks);
        as_member(self)?;
        self.builder.jump(end);
        self.builder.bind(lacks);
        otherwise(self)?;
        self.builder.bind(end);
        Ok(())
    }
}
