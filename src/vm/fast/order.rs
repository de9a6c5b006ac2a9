//! Comparing, with no branch on which test is asked for.

use crate::bytecode::Test;

/// How two values compare, as the one bit of a [`Test`] that then decides.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Order(u8);

impl Order {
    pub const NONE: Self = Self(8);

    #[inline(always)]
    pub fn of<T: PartialOrd>(a: T, b: T) -> Self {
        match a.partial_cmp(&b) {
            Some(_) => Self(
                if a < b {
                    Test::LT
                } else if a > b {
                    Test::GT
                } else {
                    Test::EQ
                }
                .0,
            ),
            None => Self::NONE,
        }
    }

    /// Compares only as far as `test` needs, since equality alone is much cheaper to find.
    #[inline]
    pub fn of_texts(a: &str, b: &str, test: u8) -> Self {
        match Test(test & 15) {
            Test::EQ | Test::NE if std::ptr::eq(a, b) || (a.as_bytes().first() == b.as_bytes().first() && a == b) => {
                Self(Test::EQ.0)
            }
            Test::EQ | Test::NE => Self::NONE,
            _ => Self::of(a.cmp(b) as i8, 0),
        }
    }

    #[inline(always)]
    pub fn is(self, test: u8) -> bool {
        self.0 & test != 0
    }
}
