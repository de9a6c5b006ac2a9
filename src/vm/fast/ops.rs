//! What each operation does.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Sub};

use super::Stop;
use super::machine::{Handler, Machine, Next};
use super::order::Order;
use crate::vm::arithmetic::{compute_numbers, float_remainder};
use crate::vm::convert::truth_as;
use crate::vm::fast_step::{FastStep, Op, TRUTHS, VERDICT};
use crate::vm::{Time, Value, Vm};

pub(super) struct Handlers<const COUNTS: bool>;

macro_rules! handlers {
    ($m:ident, $s:ident; $($op:ident => $body:expr,)*) => {
        impl<const COUNTS: bool> Handlers<COUNTS> {
            /// With a place for every byte, so that no index is checked.
            pub const ALL: &[Handler; 256] = &{
                let mut all = [Self::of(Op::Slow); 256];
                $(all[Op::$op as usize] = Self::of(Op::$op);)*
                all
            };

            const fn of(op: Op) -> Handler {
                match op {
                    $(Op::$op => {
                        #[allow(non_snake_case, reason = "a profile then names the operation")]
                        fn $op<const COUNTS: bool>(
                            vm: &mut Vm,
                            ip: *const FastStep,
                            step: *const FastStep,
                            frame: *mut Value,
                            fuel: Time,
                        ) -> Stop {
                            #[inline(always)]
                            #[allow(unused_variables)]
                            fn body<const COUNTS: bool>($s: FastStep, $m: &mut Machine<COUNTS>) -> Option<Next> {
                                $body
                            }
                            let mut machine = Machine::<COUNTS>::new(vm, ip, step, frame, fuel);
                            let next = body(machine.step(), &mut machine);
                            machine.follow(next)
                        }
                        $op::<COUNTS>
                    })*
                }
            }
        }
    };
}

// A handler that calls a function must first save its registers. So the hottest leave their rare cases to another.
handlers! { m, s;
    Slow => Some(Next::Stop(Stop::Slow)),
    Base => Some(Next::Stop(Stop::Slow)),
    SlowInLoop => m.slow_in_loop(),

    Cold => Some(Next::Stop(Stop::Cold)),
    Warm => Some(Next::Stop(Stop::Cold)),
    Trap => Some(Next::Stop(Stop::Trap)),
    Filter => m.filter(),
    FilterLight => m.enter_light_condition(),
    FilterInt => m.compare_for_filter(Order::of(m.a().as_int(), m.b().as_int())),
    FilterAtLeast => m.pass_if(m.a().as_int() >= s.b as i32),
    FilterAtMost => m.pass_if(m.a().as_int() <= s.b as i32),
    FilterUnequal => m.pass_if(m.a().as_int() != s.b as i32),
    FilterFloat => m.compare_for_filter(Order::of(m.a().bare_float(), m.b().bare_float())),
    FilterSingle => m.compare_for_filter(Order::of(m.a().as_single(), m.b().as_single())),
    Verdict => match m.a() {
        value if value.is_int() || value.as_bool().is_some() => m.verdict(value.as_int() != 0),
        value if !value.bare_float().is_nan() => m.verdict(value.bare_float() != 0.0),
        _ => Some(Next::Else(Op::AnyVerdict)),
    },
    AnyVerdict => m.verdict(m.vm.truth(m.a())),
    Undo => m.undo(),
    Release => {
        m.vm.undo_fast_condition(m.vm.context.back.heap);
        Some(Next::Else(Op::Undo))
    },
    Journal => m.journal(),
    Barrier => m.barrier(m.a()),
    BarrierThis => m.barrier(m.top().this),

    Move => m.set(m.b()),
    MoveLocal => m.set_local(m.local(s.b)),
    MoveImmediate => m.set_local(Value::from_bits(u64::from(s.c) << 32 | u64::from(s.b))),
    MoveTwo => m.fused(|m| {
        m.write_local(s.a, m.b());
        m.write_local(s.a + 1, m.c());
        m.advance()
    }),
    ToInt => m.set(Value::int(m.b().as_number()? as i64 as i32)),
    ToFloat => if m.b().is_float() { m.set(m.b()) } else { Some(Next::Else(Op::AnyFloat)) },

    AddInt => m.int(i32::wrapping_add),
    SubInt => m.int(i32::wrapping_sub),
    MulInt => m.int(i32::wrapping_mul),
    DivInt => m.set(Value::int(m.b().as_int().checked_div(m.c().as_int())?)),
    RemInt => m.set(Value::int(m.b().as_int().checked_rem(m.c().as_int())?)),
    AndInt => m.int(i32::bitand),
    OrInt => m.int(i32::bitor),
    XorInt => m.int(i32::bitxor),
    ShlInt => m.int(|a, b| a.wrapping_shl(b as u32)),
    ShrInt => m.int(|a, b| a.wrapping_shr(b as u32)),
    NegateInt => m.set(Value::int(m.b().as_int().wrapping_neg())),
    NotInt => m.set(truth_as(m.b().as_int() == 0, *TRUTHS.get(usize::from(s.zones[2]))?)),
    AndBool => m.set(Value::bool(m.b().as_int() & m.c().as_int() != 0)),
    OrBool => m.set(Value::bool(m.b().as_int() | m.c().as_int() != 0)),
    AddLocal => m.local_int(i32::wrapping_add, m.local(s.c).as_int()),
    AddImmediate => m.local_int(i32::wrapping_add, s.c as i32),
    SubLocal => m.local_int(i32::wrapping_sub, m.local(s.c).as_int()),
    MulLocal => m.local_int(i32::wrapping_mul, m.local(s.c).as_int()),
    MulImmediate => m.local_int(i32::wrapping_mul, s.c as i32),
    RemImmediate => m.set_local(Value::int(m.local(s.b).as_int().checked_rem(s.c as i32 & i32::MAX)?)),

    AddFloat => m.float(f64::add),
    SubFloat => m.float(f64::sub),
    MulFloat => m.float(f64::mul),
    DivFloat => m.float(f64::div),
    RemFloat => m.float(float_remainder),
    NegateFloat => m.set(Value::float(-m.b().as_number()?)),
    AnyFloat => m.any_float(),
    AddSingle => m.single(f32::add),
    SubSingle => m.single(f32::sub),
    MulSingle => m.single(f32::mul),
    DivSingle => m.single(f32::div),
    NegateSingle => m.set(Value::single(-m.b().as_single())),
    ComputeVar => {
        m.unless_gc_due()?;
        m.write(s.a & 0xff_ffff, compute_numbers((s.a >> 24) as u8, m.b(), m.c())?);
        m.advance()
    },
    Join => {
        m.unless_gc_due()?;
        let joined = m.vm.join_short(m.b(), m.c())?;
        m.set(joined)
    },

    TestInt => m.test(Order::of(m.b().as_int(), m.c().as_int())),
    TestFloat => match Order::of(m.b().bare_float(), m.c().bare_float()) {
        Order::NONE => Some(Next::Else(Op::AnyFloat)),
        order => m.test(order),
    },
    TestSingle => m.test(Order::of(m.b().as_single(), m.c().as_single())),
    TestStr => m.test(Order::of_texts(m.vm.as_str(m.b())?, m.vm.as_str(m.c())?, (s.a >> 24) as u8)),

    Jump => m.jump(),
    JumpIf => m.branch(m.a().as_int() != 0),
    JumpUnless => m.branch(m.a().as_int() == 0),
    JumpOnNumber => m.branch((m.a().as_number()? != 0.0) == (s.zones[2] != 0)),
    BranchLess => m.branch(m.a().as_int() < m.b().as_int()),
    BranchAtMost => m.branch(m.a().as_int() <= m.b().as_int()),
    BranchEqual => m.branch(m.a().as_int() == m.b().as_int()),
    BranchUnequal => m.branch(m.a().as_int() != m.b().as_int()),
    LessLocal => m.branch(m.local(s.a).as_int() < m.local(s.b).as_int()),
    AtMostLocal => m.branch(m.local(s.a).as_int() <= m.local(s.b).as_int()),
    LessImmediate => m.branch(m.local(s.a).as_int() < s.b as i32),
    GreaterImmediate => m.branch(m.local(s.a).as_int() > s.b as i32),
    EqualImmediate => m.branch(m.local(s.a).as_int() == s.b as i32),
    UnequalImmediate => m.branch(m.local(s.a).as_int() != s.b as i32),
    BranchFloat => match Order::of(m.a().bare_float(), m.b().bare_float()) {
        Order::NONE => Some(Next::Else(Op::AnyFloat)),
        order => m.branch(order.is(s.zones[2])),
    },
    BranchSingle => m.branch(Order::of(m.a().as_single(), m.b().as_single()).is(s.zones[2])),
    BranchStr => m.branch(Order::of_texts(m.vm.as_str(m.a())?, m.vm.as_str(m.b())?, s.zones[2]).is(s.zones[2])),
    CountBelow => m.count(|counter, limit| counter < limit),
    CountUpTo => m.count(|counter, limit| counter <= limit),
    CountFloat => {
        let counter = m.a().bare_float() + 1.0;
        let order = Some(Order::of(counter, m.b().bare_float())).filter(|&order| order != Order::NONE)?;
        m.fused(|m| {
            m.write(s.a, Value::from_bits(counter.to_bits()));
            m.branch(order.is(s.zones[2]))
        })
    },

    Call => m.call::<false>(s.b),
    AnyCall => m.call::<true>(s.b),
    CallNamed => m.call_named(),
    Query => m.query(),
    Store => m.store(),
    JoinName => m.join_name(),
    LoadJoined => m.load_joined(),
    StoreJoined => m.store_joined(),
    LoadNamed => m.load_named(),
    Method => m.dispatch::<true>(),
    AnyMethod => m.dispatch_any::<true>(),
    Parent => m.dispatch::<false>(),
    AnyParent => m.dispatch_any::<false>(),
    Send => m.send(),
    Return => m.leave::<false>(),
    AnyReturn => m.leave::<true>(),
    // `Vm::transfer` also clears a block, a menu and arguments, which only base code sets.
    Transfer => if m.vm.pause_depth == 0 { m.transfer(s.b) } else { None },
    Reply => {
        m.vm.reply();
        m.advance()
    },
    Ticks => m.set(Value::int(m.vm.tick() as i32)),

    Size => m.size(),
    LoadElement => m.load_element(),
    StoreElement => m.store_element(),
    Append => m.append(),
    LoadEntry => m.set(m.vm.load_entry(m.b(), m.c())?),
    StoreEntry => {
        m.unless_gc_due()?;
        m.vm.store_entry_unwatched(m.a().handle()?, m.b(), m.c())?;
        m.advance()
    },
    LoadMember => m.load_member(),
    StoreMember => m.store_member(),
    LoadField => m.load_field(),
    LoadAnyField => m.load_any_field(),
    StoreField => m.store_field(),
    StoreAnyField => m.store_any_field(),
}

impl<const COUNTS: bool> Machine<'_, COUNTS> {
    #[inline(always)]
    fn slow_in_loop(&mut self) -> Option<Next> {
        let pc = self.pc();
        let next = if self.vm.is_in_light_condition() { None } else { self.vm.step_in_loop(pc, self.time()) };
        let Some(next) = next else { return Some(Next::Stop(Stop::Slow)) };
        let went = if next == pc + 1 { self.advance() } else { self.go_to(next) };
        if !self.vm.must_pause {
            return went;
        }
        self.fuel -= 1;
        Some(Next::Stop(Stop::Slow))
    }

    #[inline(always)]
    pub fn set(&mut self, value: Value) -> Option<Next> {
        self.write(self.step().a, value);
        self.advance()
    }

    #[inline(always)]
    pub fn set_local(&mut self, value: Value) -> Option<Next> {
        self.write_local(self.step().a, value);
        self.advance()
    }

    /// Runs a superinstruction of two, with `ip` already at the second.
    #[inline(always)]
    fn fused(&mut self, both: impl FnOnce(&mut Self) -> Option<Next>) -> Option<Next> {
        if self.fuel < 2 {
            return Some(Next::Stop(Stop::Fuel));
        }
        self.skip(1);
        both(self)
    }

    #[inline(always)]
    fn int(&mut self, compute: impl FnOnce(i32, i32) -> i32) -> Option<Next> {
        self.set(Value::int(compute(self.b().as_int(), self.c().as_int())))
    }

    #[inline(always)]
    fn local_int(&mut self, compute: impl FnOnce(i32, i32) -> i32, second: i32) -> Option<Next> {
        self.set_local(Value::int(compute(self.local(self.step().b).as_int(), second)))
    }

    #[inline(always)]
    fn single(&mut self, compute: impl FnOnce(f32, f32) -> f32) -> Option<Next> {
        self.set(Value::single(compute(self.b().as_single(), self.c().as_single())))
    }

    /// Any value other than a float reads as a NaN, so one test of the result covers both operands.
    #[inline(always)]
    fn float(&mut self, compute: impl FnOnce(f64, f64) -> f64) -> Option<Next> {
        let result = compute(self.b().bare_float(), self.c().bare_float());
        if result.is_nan() { Some(Next::Else(Op::AnyFloat)) } else { self.set(Value::from_bits(result.to_bits())) }
    }

    /// An operation on floats, with an operand that is something else.
    #[inline(always)]
    fn any_float(&mut self) -> Option<Next> {
        let [a, b] = match self.step().op {
            Op::ToFloat => return self.set(Value::float(self.vm.loose_number(self.b())?)),
            Op::BranchFloat => self.vm.floats(self.pc(), self.a(), self.b())?,
            _ => self.vm.floats(self.pc(), self.b(), self.c())?,
        };
        self.set(Value::float(match self.step().op {
            Op::AddFloat => a + b,
            Op::SubFloat => a - b,
            Op::MulFloat => a * b,
            Op::DivFloat => a / b,
            Op::RemFloat => a % b,
            Op::TestFloat => return self.test(Order::of(a, b)),
            _ => return self.branch(Order::of(a, b).is(self.step().zones[2])),
        }))
    }

    #[inline(always)]
    fn test(&mut self, order: Order) -> Option<Next> {
        let packed = self.step().a;
        let truth = order.is((packed >> 24) as u8);
        if packed >> 28 == VERDICT {
            return self.verdict(truth);
        }
        self.write(packed & 0xff_ffff, truth_as(truth, *TRUTHS.get(packed as usize >> 28)?));
        self.advance()
    }

    #[inline(always)]
    fn branch(&mut self, is_taken: bool) -> Option<Next> {
        if !is_taken {
            return self.advance();
        }
        // Keeps this a real branch: a conditional move would stall the next fetch.
        std::hint::black_box(());
        self.jump()
    }

    #[inline(always)]
    fn count(&mut self, goes_on: impl FnOnce(i32, i32) -> bool) -> Option<Next> {
        self.fused(|machine| {
            let FastStep { a, zones, .. } = machine.step();
            let counter = machine.local(a).as_int().wrapping_add((zones[2] as i8).into());
            machine.write_local(a, Value::int(counter));
            machine.branch(goes_on(counter, machine.b().as_int()))
        })
    }
}
