//! The last pass: sizes jumps. A jump is as wide as its target's offset needs, and that offset
//! depends on the widths of the jumps before it.

use crate::bytecode::varint_size;

/// Takes the size of each instruction, and each jump with the instruction that it goes to. Gives
/// the offset of each instruction, and then of the end.
pub fn offsets(mut sizes: Vec<u32>, jumps: &[(usize, usize)]) -> Vec<u32> {
    // Jumps start at their narrowest and only grow, so this settles.
    loop {
        let ends = sizes.iter().scan(0, |end, size| {
            *end += size;
            Some(*end)
        });
        let offsets: Vec<u32> = std::iter::once(0).chain(ends).collect();
        let mut grew = false;
        for &(jump, target) in jumps {
            let size = 1 + varint_size(offsets[target].into()) as u32;
            grew |= std::mem::replace(&mut sizes[jump], size) != size;
        }
        if !grew {
            return offsets;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_jump_that_pushes_its_own_target_past_255_grows_again() {
        assert_eq!(offsets(vec![2, 252, 1], &[(0, 2)]), [0, 3, 255, 256]);
        assert_eq!(offsets(vec![2, 253, 1], &[(0, 2)]), [0, 4, 257, 258]);
    }
}
