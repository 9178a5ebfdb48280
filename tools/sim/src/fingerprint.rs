//! A hash of all that a module adds to a launch.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::machine::Setup;
use crate::memory::{Region, Segment};

pub(crate) fn of(setup: &Setup, global: &Segment) -> u64 {
    let state = &mut DefaultHasher::new();
    let Setup { program, target, grid, parameters, lds, private, stack_start, .. } = setup;
    (&program.functions, &program.constants, target, grid, parameters, stack_start).hash(state);
    for Segment { regions } in [global, lds, private] {
        regions.len().hash(state);
        for Region { name, base, size, writable, input, bytes, .. } in regions {
            // The launch itself says what its inputs hold.
            (name, base, size, writable, input.is_none().then(|| bytes.pages())).hash(state);
        }
    }
    state.finish()
}
