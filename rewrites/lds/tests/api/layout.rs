//! The layout of buffers with live ranges, as a front end uses it.

use std::ops::Range;

use proptest::collection::vec;
use proptest::prelude::*;
use wavefold_lds::{Buffer, LayoutError, layout};

type Shape = (u64, u64, Option<Range<u32>>);

fn shapes(count: Range<usize>) -> impl Strategy<Value = Vec<Shape>> {
    let steps = (0..8u32, 1..4u32).prop_map(|(start, length)| start..start + length);
    let align = (0..7u32).prop_map(|bits| 1 << bits);
    vec((0..300u64, align, proptest::option::of(steps)), count)
}

fn check(shapes: &[Shape]) {
    let always = |&(size, align, _): &Shape| Buffer::new(size, align);
    let timed = |shape: &Shape| shape.2.iter().cloned().fold(always(shape), Buffer::live);
    let placed = layout(&shapes.iter().map(timed).collect::<Vec<_>>()).unwrap();
    let unshared = layout(&shapes.iter().map(always).collect::<Vec<_>>()).unwrap();
    assert!(placed.size <= unshared.size);
    for step in 0..11 {
        let mut live = Vec::new();
        for ((size, align, steps), &offset) in shapes.iter().zip(&placed.offsets) {
            assert!(offset % align == 0 && offset + size <= placed.size && *align <= placed.align);
            if *size > 0 && steps.as_ref().is_none_or(|steps| steps.contains(&step)) {
                live.push((offset, offset + size));
            }
        }
        live.sort_unstable();
        assert!(live.windows(2).all(|pair| pair[0].1 <= pair[1].0));
    }
}

proptest! {
    #[test]
    fn buffers_that_are_live_together_never_overlap(shapes in shapes(0..12)) {
        check(&shapes);
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(4))]
    #[test]
    fn nor_do_they_when_there_are_many(shapes in shapes(600..700)) {
        check(&shapes);
    }
}

#[test]
fn small_buffers_fill_the_padding_between_aligned_ones() {
    let buffers = [Buffer::new(16, 64), Buffer::new(16, 64), Buffer::new(32, 16)];
    let placed = layout(&buffers).unwrap();
    assert_eq!((placed.offsets, placed.size), (vec![0, 64, 16], 80));
}

#[test]
fn two_freed_neighbours_make_room_for_one_large_buffer() {
    let small = Buffer::new(100, 4).live(0..1);
    let buffers = [small.clone(), small, Buffer::new(200, 4).live(1..2)];
    assert_eq!(layout(&buffers).unwrap().size, 200);
}

#[test]
fn bad_buffers_are_refused() {
    let (buffer, align) = (0, 3);
    assert_eq!(layout(&[Buffer::new(4, 3)]), Err(LayoutError::Alignment { buffer, align }));
    assert_eq!(layout(&[Buffer::new(4, 4).live(2..2)]), Err(LayoutError::NeverLive { buffer }));
    let half = Buffer::new(1 << 63, 4);
    assert_eq!(layout(&[half.clone(), half]), Err(LayoutError::TooLarge));
}
