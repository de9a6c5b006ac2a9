//! The opcode table. The decoder, the verifier, the listing and the manual all come from it.

/// What one operand of an instruction is, and so how it is encoded and checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// One byte: a place on the argument stack, 0 being the top.
    Depth,
    /// One byte: how many; 255 means all.
    Count,
    /// A count byte, then that many depths.
    Depths,
    /// A code offset.
    Offset,
    Integer,
    Float32,
    BlockId,
    /// An index into the characters, or -1.
    Character,
    /// Indexes into the tables of the same name.
    Variable,
    Text,
    Function,
    Routine,
    Script,
    /// A property or a method of the script before it.
    Property,
    Method,
    /// A moded operand that is read.
    In,
    /// A moded operand that is written; the literal `none` drops the value.
    Out,
    /// An `Out` that can only push or drop, because the callee leaves its result on the stack.
    Reply,
    /// A collection, in reference mode: the next operand is the index.
    Indexed,
    /// A code address literal, relative to the end of the instruction.
    Target,
    /// How many arguments are popped.
    Arguments,
    Test,
    Type,
}

impl Field {
    /// Whether the instruction writes this operand.
    pub fn is_result(self) -> bool {
        matches!(self, Self::Out | Self::Reply)
    }
}

/// Where an opcode may stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Anywhere,
    Base,
    Logic,
    Dialogue,
    Extended,
}

macro_rules! opcodes {
    ($($variant:ident = $byte:literal, $name:literal, $scope:ident, [$($field:ident),*], $effect:literal, $meaning:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum Opcode { $(#[doc = $meaning] $variant = $byte,)* }

        impl Opcode {
            pub const ALL: &[Opcode] = &[$(Opcode::$variant),*];

            #[inline]
            pub fn from_byte(byte: u8) -> Option<Self> {
                match byte { $($byte => Some(Self::$variant),)* _ => None }
            }

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub fn scope(self) -> Scope {
                match self { $(Self::$variant => Scope::$scope,)* }
            }

            #[inline]
            pub fn fields(self) -> &'static [Field] {
                match self { $(Self::$variant => &[$(Field::$field),*],)* }
            }

            /// What it does to the stack, beyond what its operand modes say.
            pub fn effect(self) -> &'static str {
                match self { $(Self::$variant => $effect,)* }
            }

            pub fn meaning(self) -> &'static str {
                match self { $(Self::$variant => $meaning,)* }
            }
        }
    };
}

opcodes! {
    Noop = 0x00, "Noop", Anywhere, [], "", "Do nothing.";
    ShowText = 0x01, "ShowText", Base, [], "", "Show the whole stack as one line, bottom first.";
    RunCommand = 0x41, "RunCommand", Base, [], "", "Send the whole stack as a command, bottom first.";
    ShowDialogBlock = 0x81, "ShowDialogBlock", Logic, [BlockId, Character], "", "Run a block of the dialogue file, with that speaker.";
    DialogBlockEnd = 0xc1, "DialogBlockEnd", Dialogue, [], "", "Go back to the logic file.";
    NodeEntry = 0x02, "NodeEntry", Logic, [Routine], "", "Mark the node as visited.";
    Jump = 0x03, "Jump", Logic, [Offset], "", "Go to the offset.";
    JumpIfTrue = 0x43, "JumpIfTrue", Logic, [Offset], "pop", "Go to the offset if the top is true.";
    JumpIfFalse = 0x83, "JumpIfFalse", Logic, [Offset], "pop", "Go to the offset if the top is false.";
    VariableLoad = 0x10, "VariableLoad", Base, [Variable], "push", "Read a variable; an unset one is null.";
    VariableSet = 0x90, "VariableSet", Logic, [Variable], "", "Store the top in a variable.";
    StaticNull = 0x11, "StaticNull", Base, [], "push", "Null.";
    StaticTrue = 0x51, "StaticTrue", Base, [], "push", "True.";
    StaticFalse = 0x91, "StaticFalse", Base, [], "push", "False.";
    StaticString = 0xd1, "StaticString", Base, [Text], "push", "A string of this file.";
    StaticFloat = 0x12, "StaticFloat", Base, [Float32], "push", "A 32-bit float, widened.";
    StaticInteger = 0x52, "StaticInteger", Base, [Integer], "push", "A whole number.";
    Add = 0x13, "Add", Base, [Depth, Depth], "push", "The sum, or the two joined if either is a string.";
    Subtract = 0x53, "Subtract", Base, [Depth, Depth], "push", "The difference.";
    Multiply = 0x14, "Multiply", Base, [Depth, Depth], "push", "The product.";
    Divide = 0x54, "Divide", Base, [Depth, Depth], "push", "The quotient.";
    Modulus = 0x94, "Modulus", Base, [Depth, Depth], "push", "The remainder, with the sign of the first.";
    Equal = 0x15, "Equal", Base, [Depth, Depth], "push", "Whether they are equal: two strings as text, all else as numbers.";
    GreaterThan = 0x17, "GreaterThan", Base, [Depth, Depth], "push", "Whether the first is greater.";
    LessThan = 0x57, "LessThan", Base, [Depth, Depth], "push", "Whether the first is less.";
    And = 0x16, "And", Base, [Depth, Depth], "push", "The first if it is false, else the second.";
    Or = 0x56, "Or", Base, [Depth, Depth], "push", "The first if it is true, else the second.";
    Xor = 0x96, "Xor", Base, [Depth, Depth], "push", "Whether just one is true; the second if neither is.";
    Not = 0x55, "Not", Base, [Depth], "push", "Whether it is false.";
    FunctionReturn = 0x18, "FunctionReturn", Base, [Function, Depths], "push", "Call a function and keep its result.";
    FunctionNoReturn = 0x58, "FunctionNoReturn", Base, [Function, Depths], "", "Call a function and drop its result.";
    PushOption = 0x28, "PushOption", Logic, [Offset], "", "Note the next instruction as an option, and go to the offset.";
    RunOptions = 0x29, "RunOptions", Logic, [], "", "Run each option up to its label, show the menu, and resume the pick.";
    ClearArguments = 0xfd, "ClearArguments", Base, [Depth, Count], "remove", "Remove values, from that depth down.";
    ClearOptionStack = 0xfe, "ClearOptionStack", Logic, [Depth, Count], "", "Remove options, from that depth down.";
    StopExecution = 0xff, "StopExecution", Anywhere, [], "", "End the program.";

    Move = 0xa0, "move", Extended, [Out, In], "", "Copy a value.";
    Convert = 0xa1, "convert", Extended, [Out, In], "", "Copy a value, converted to the type of its destination.";
    Sum = 0xa2, "add", Extended, [Out, In, In], "", "The sum; strings are joined. Ints wrap.";
    Difference = 0xa3, "sub", Extended, [Out, In, In], "", "The difference.";
    Product = 0xa4, "mul", Extended, [Out, In, In], "", "The product.";
    Quotient = 0xa5, "div", Extended, [Out, In, In], "", "The quotient. Ints truncate, and fail on zero.";
    ExactQuotient = 0xa6, "div.exact", Extended, [Out, In, In], "", "As `div`, but an int overflow fails too.";
    Remainder = 0xa7, "rem", Extended, [Out, In, In], "", "The remainder, with the sign of the first. Ints fail on zero.";
    BitAnd = 0xa8, "and", Extended, [Out, In, In], "", "Bitwise on ints, logical on bools.";
    BitOr = 0xa9, "or", Extended, [Out, In, In], "", "Bitwise on ints, logical on bools.";
    BitXor = 0xaa, "xor", Extended, [Out, In, In], "", "Bitwise on ints, logical on bools.";
    ShiftLeft = 0xab, "shl", Extended, [Out, In, In], "", "Shift left by the second, modulo 32.";
    ShiftRight = 0xac, "shr", Extended, [Out, In, In], "", "Shift right by the second, modulo 32, keeping the sign.";
    Negate = 0xad, "neg", Extended, [Out, In], "", "The number with its sign turned.";
    IsFalse = 0xae, "not", Extended, [Out, In], "", "Whether it is false, as the destination's type.";
    Compare = 0xaf, "test", Extended, [Test, Out, In, In], "", "Whether the test holds, as the destination's type.";
    Is = 0xb0, "is", Extended, [Out, In, Type], "", "Whether the value now has that type.";
    Goto = 0xb1, "jump", Extended, [Target], "", "Go to the target.";
    GotoIf = 0xb2, "jump.if", Extended, [In, Target], "", "Go to the target if the value is true.";
    GotoUnless = 0xb3, "jump.unless", Extended, [In, Target], "", "Go to the target if the value is false.";
    Branch = 0xb4, "branch", Extended, [Test, In, In, Target], "", "Go to the target if the test holds.";
    Call = 0xb5, "call", Extended, [Reply, Routine, Arguments], "pop arguments", "Call a routine; the arguments become its first slots.";
    CallNamed = 0xb6, "call.named", Extended, [Reply, Function, Arguments], "pop arguments", "Call whatever routine the name is bound to now.";
    CallBuiltin = 0xb7, "call.builtin", Extended, [Reply, Function, Arguments], "pop arguments", "Call a function of the language's library.";
    CallGame = 0xb8, "call.game", Extended, [Reply, Function, Arguments], "pop arguments", "Call the game, and check its answer against the destination's type.";
    Return = 0xb9, "return", Extended, [In], "", "Leave the routine; from the first one, end the program.";
    Collect = 0xba, "collect", Extended, [Out, Arguments], "pop arguments", "A new array of the arguments, or a hash of their pairs.";
    Size = 0xbb, "size", Extended, [Out, In], "", "How many elements a collection has.";
    LoadElement = 0xbc, "load.element", Extended, [Out, Indexed, In], "", "Read an element of an array or a hash.";
    StoreElement = 0xbd, "store.element", Extended, [Indexed, In, In], "", "Write an element; an array that is not fixed grows.";
    Offer = 0xbe, "option", Extended, [In, In, In, Target], "", "Add an option: its label, whether it is available, and the text of its condition.";
    Menu = 0xbf, "menu", Extended, [Out], "", "Show and clear the options, and go to the pick's target. Gives its number, or 0.";
    Transfer = 0xc0, "jump.node", Extended, [Routine], "", "Leave every frame, and start the node.";
    Spawn = 0xe0, "spawn", Extended, [Out, Script, In], "", "A new entity with that name.";
    Gather = 0xe1, "gather", Extended, [Out, In], "", "An array of the entities that a target means, in spawn order.";
    GatherScript = 0xe2, "gather.script", Extended, [Out, Script], "", "An array of the entities that run the script.";
    Pick = 0xe3, "pick", Extended, [Out, In, Text], "", "The first entity of an array that has the member.";
    Enter = 0xe4, "enter", Extended, [In, In], "", "Set this frame's `this` and `other`.";
    Send = 0xe5, "send.linked", Extended, [Reply, Script, Method, Arguments], "pop arguments", "Call a method of the first argument.";
    SendChecked = 0xe6, "send.checked", Extended, [Reply, Script, Method, Arguments], "pop arguments", "The same, skipped if the entity runs another script.";
    SendNamed = 0xe7, "send.named", Extended, [Reply, Text, Arguments], "pop arguments", "The same, found by name; skipped if there is none.";
    LoadMember = 0xe8, "load.member.linked", Extended, [Out, In, Script, Property], "", "Read a property.";
    LoadMemberChecked = 0xe9, "load.member.checked", Extended, [Out, In, Script, Property], "", "The same; the default if the entity runs another script.";
    LoadMemberNamed = 0xea, "load.member.named", Extended, [Out, In, Text], "", "The same, found by name.";
    StoreMember = 0xeb, "store.member.linked", Extended, [In, Script, Property, In], "", "Write a property.";
    StoreMemberChecked = 0xec, "store.member.checked", Extended, [In, Script, Property, In], "", "The same, skipped if the entity runs another script.";
    StoreMemberNamed = 0xed, "store.member.named", Extended, [In, Text, In], "", "The same, found by name, and converted to its type.";
    Idle = 0xee, "idle", Extended, [In], "", "Wait for that many frames, at least one. The innermost call that has replied becomes a new thread, and its caller goes on.";
    Reply = 0xef, "reply", Extended, [In], "", "Let this call's caller go on at an `idle`, with what the slot then holds.";
    Ticks = 0xf0, "ticks", Extended, [Out], "", "The number of the frame, from 0.";
}

impl Opcode {
    /// Whether it goes to its target, or on, by the values that it is given.
    pub fn is_test(self) -> bool {
        matches!(self, Self::Branch | Self::GotoIf | Self::GotoUnless | Self::JumpIfFalse | Self::JumpIfTrue)
    }

    /// Whether one of its operands takes a result.
    pub fn has_result(self) -> bool {
        self.fields().iter().any(|field| field.is_result())
    }

    /// Whether it adds an option to a menu.
    pub fn offers(self) -> bool {
        matches!(self, Self::Offer | Self::PushOption)
    }

    /// Whether the next instruction never runs straight after this one.
    pub fn diverts(self) -> bool {
        matches!(
            self,
            Self::Jump | Self::Goto | Self::Transfer | Self::Return | Self::StopExecution | Self::DialogBlockEnd
        )
    }
}
