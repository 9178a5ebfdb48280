//! The rules of accesses, casts and atomics. `test/compare/target_facts.py` checks them with LLVM.

use wavefold_target::AddressSpace::*;
use wavefold_target::*;

fn chip(name: &str) -> Target {
    Target::new(name).unwrap()
}

fn sizes(target: Target, access: Access) -> Vec<u64> {
    target.split_access(&access).iter().map(|piece| piece.bytes).collect()
}

#[test]
fn pieces_cover_exactly_the_access() {
    for target in Target::all().flat_map(|target| [target, target.with_os(Os::AmdPal)]) {
        for space in [Flat, Global, Lds, Private] {
            for (bytes, alignment) in (1..40).flat_map(|bytes| [1, 2, 4, 8, 16].map(|a| (bytes, a)))
            {
                let mut end = 0;
                for piece in target.split_access(&Access::new(space, bytes, alignment)) {
                    assert_eq!(piece.offset, end);
                    assert!(piece.alignment <= alignment && piece.offset % piece.alignment == 0);
                    end += piece.bytes;
                }
                assert_eq!(end, bytes);
            }
        }
    }
}

#[test]
fn splitting_follows_the_chip() {
    assert_eq!(sizes(chip("gfx900"), Access::new(Private, 12, 16)), [4, 4, 4]);
    assert_eq!(sizes(chip("gfx942"), Access::new(Private, 12, 16)), [12]);
    assert_eq!(sizes(chip("gfx1010"), Access::new(Flat, 16, 8)), [8, 8]);
    assert_eq!(sizes(chip("gfx1030"), Access::new(Flat, 16, 8)), [16]);
    let mut flat = Access::new(Flat, 8, 8);
    assert_eq!(sizes(chip("gfx803"), flat), [4, 4]);
    flat.may_be_private = false;
    assert_eq!(sizes(chip("gfx803"), flat), [8]);
}

#[test]
fn only_aligned_uniform_loads_of_constant_memory_widen() {
    let widened = |space, bytes, alignment, uniform| {
        let mut load = Access::new(space, bytes, alignment);
        load.is_uniform_load = uniform;
        chip("gfx90a").widened_load_bytes(&load)
    };
    assert_eq!(widened(Constant, 1, 4, true), Some(4));
    assert_eq!(widened(Constant, 12, 16, true), Some(16));
    assert_eq!(widened(Constant, 12, 8, true), None);
    assert_eq!(widened(Constant, 1, 2, true), None);
    assert_eq!(widened(Constant, 1, 4, false), None);
    assert_eq!(widened(Global, 1, 4, true), None);
}

#[test]
fn aliasing_is_symmetric() {
    for (a, b) in AddressSpace::ALL.into_iter().flat_map(|a| AddressSpace::ALL.map(|b| (a, b))) {
        assert_eq!(a.may_alias(b), b.may_alias(a));
    }
    assert!(Flat.may_alias(Lds) && Global.may_alias(BufferFatPointer));
    assert!(!Flat.may_alias(Region) && !Lds.may_alias(Private));
}

#[test]
fn apertures_depend_on_chip_and_code_object() {
    assert_eq!(chip("gfx900").aperture(Lds), Some(ApertureSource::Register));
    assert_eq!(chip("gfx803").aperture(Lds), Some(ApertureSource::ImplicitArgument(196)));
    let old = chip("gfx803").with_code_object_version(400);
    assert_eq!(old.aperture(Private), Some(ApertureSource::Queue(0x44)));
    assert!(!chip("gfx1250").is_free_cast(Flat, Private));
    assert_eq!(CastKind::of(Private, Lds), CastKind::Impossible);
}

#[test]
fn remedies_are_the_smallest_changes_that_work() {
    let remedies = |name, kind, ty| {
        let atomic = AtomicAccess::new(AtomicOperation::Rmw(kind), ty, Global);
        chip(name).remedies(&atomic).iter().map(Remedy::to_string).collect::<Vec<_>>()
    };
    assert_eq!(
        remedies("gfx90a", RmwKind::FAdd, AtomicType::F32),
        ["!amdgpu.no.fine.grained.memory with !amdgpu.ignore.denormal.mode"]
    );
    assert_eq!(
        remedies("gfx942", RmwKind::Max, AtomicType::Int(32)),
        ["!amdgpu.no.fine.grained.memory", "!amdgpu.no.remote.memory", "syncscope(\"agent\")"]
    );
    assert!(remedies("gfx942", RmwKind::Nand, AtomicType::Int(32)).is_empty());
}

#[test]
fn buffer_intrinsics_follow_the_chip() {
    let has = |name, kind, ty| chip(name).has_buffer_atomic(kind, ty, true);
    assert!(has("gfx950", RmwKind::FAdd, AtomicType::V2BF16));
    assert!(!has("gfx942", RmwKind::FAdd, AtomicType::V2BF16));
    assert!(has("gfx803", RmwKind::UIncWrap, AtomicType::Int(64)));
    assert!(!has("gfx1200", RmwKind::Xchg, AtomicType::F64));
}
