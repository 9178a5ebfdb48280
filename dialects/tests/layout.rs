//! Sizes and offsets under AMDGPU's data layout.

use wavefold_dialects::{DataLayout, prelude::*};
use wavefold_target::AMDGPU_DATA_LAYOUT;

#[test]
fn types_take_the_room_that_llvm_gives_them() {
    let (ctx, layout) = (&Context::new(), DataLayout::parse(AMDGPU_DATA_LAYOUT).unwrap());
    let (byte, word) = (ty::int(ctx, 8), ty::int(ctx, 32));
    let fields = vec![byte, ty::vector(ctx, word, 3), ty::pointer(ctx, 3)];
    let cases = [
        (ty::int(ctx, 1), (1, 1, 1)),
        (ty::int(ctx, 24), (3, 4, 4)),
        (ty::int(ctx, 128), (16, 16, 8)),
        (ty::vector(ctx, word, 3), (12, 16, 16)),
        (ty::pointer(ctx, 7), (20, 32, 32)),
        (ty::structure(ctx, fields.clone(), false), (48, 48, 16)),
        (ty::structure(ctx, fields.clone(), true), (21, 21, 1)),
    ];
    for (ty, expected) in cases {
        let found = layout.of(ctx, ty).unwrap();
        assert_eq!((found.store_size, found.size, found.align), expected, "{}", ty.spelling(ctx));
    }
    assert_eq!(layout.field_offsets(ctx, ty::structure(ctx, fields, false)), Some(vec![0, 16, 32]));
    assert_eq!(layout.of(ctx, ty::array(ctx, word, u64::MAX / 2)), None);
}

#[test]
fn a_layout_that_makes_no_sense_names_its_entry() {
    assert_eq!(DataLayout::parse("e-p3:32:7-A5").unwrap_err(), "p3:32:7");
}
