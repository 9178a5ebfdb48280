//! Naming chips, and the facts that depend on nothing else.

use wavefold_target::*;

fn chip(name: &str) -> Target {
    Target::new(name).unwrap()
}

#[test]
fn settings_follow_the_name() {
    let target = chip("gfx90a:xnack-:sramecc+");
    assert_eq!(target.name(), "gfx90a");
    assert_eq!(target.to_string(), "gfx90a:sramecc+:xnack-");
    assert_eq!(target.llc_features(), "+wavefrontsize64,+sramecc,-xnack");
    assert_eq!(chip("fiji"), chip("gfx803"));
    assert_eq!(chip("gfx940"), chip("gfx942"));
}

#[test]
fn bad_names_say_what_is_wrong() {
    for (name, cause) in [
        ("gfx999", "unknown chip `gfx999`; the chips are gfx803"),
        ("", "unknown chip ``"),
        ("gfx700", "older than gfx803"),
        ("tahiti", "older than gfx803"),
        ("gfx90a:xnack", "unknown setting `xnack`"),
        ("gfx90a:", "unknown setting ``"),
        ("gfx90a:é", "unknown setting `é`"),
        ("gfx1100:xnack+", "gfx1100 has no `xnack` setting"),
    ] {
        let message = Target::new(name).unwrap_err().to_string();
        assert!(message.contains(cause), "{name}: {message}");
    }
}

#[test]
fn wave_sizes() {
    let size = |name, features| chip(name).with_features(features).map(|t| t.wave_size());
    assert_eq!(size("gfx1030", "+dpp,+unheard-of"), Ok(32));
    assert_eq!(size("gfx1030", "-wavefrontsize32,+wavefrontsize64"), Ok(64));
    assert_eq!(
        size("gfx1030", "+wavefrontsize32,+wavefrontsize64"),
        Err(TargetError::TwoWaveSizes)
    );
    assert!(size("gfx90a", "+wavefrontsize32").is_err());
    assert!(size("gfx1250", "+wavefrontsize64").is_err());
    assert_eq!(Target::generic().wave_size(), 64);
}

#[test]
fn a_named_feature_wins_over_the_operating_system() {
    let speed = |target: Target| target.access_speed(AddressSpace::Global, 4, 1);
    assert_eq!(speed(chip("gfx900")), AccessSpeed::Fast);
    assert_eq!(speed(chip("gfx900").with_os(Os::AmdPal)), AccessSpeed::Forbidden);
    let off = chip("gfx900").with_features("-unaligned-access-mode").unwrap();
    assert_eq!(speed(off.with_os(Os::AmdHsa)), AccessSpeed::Forbidden);
}

#[test]
fn workgroups_are_limited_by_lds_waves_and_barriers() {
    let target = chip("gfx900");
    assert_eq!(target.workgroups_per_cu(16_384, 64), 4);
    assert_eq!(target.workgroups_per_cu(16_385, 64), 3);
    assert_eq!(target.workgroups_per_cu(0, 256), 10);
    assert_eq!(target.workgroups_per_cu(0, 128), 16);
    assert_eq!(target.workgroups_per_cu(65_537, 64), 0);
    assert_eq!(chip("gfx1100").workgroups_per_cu(65_536, 64), 2);
    assert_eq!(chip("gfx1100").workgroups_per_cu(4100, 64), 25);
    assert_eq!(chip("gfx1010").workgroups_per_cu(4100, 64), 28);
    assert_eq!(chip("gfx1250").workgroups_per_cu(1, 1024), 2);
}

#[test]
fn triples_may_name_the_chip() {
    let named = |triple| AmdgpuTriple::parse(triple).unwrap().chip().map(|c| c.map(|c| c.name()));
    assert_eq!(named("amdgpu9.0a-amd-amdhsa"), Ok(Some("gfx90a")));
    assert_eq!(named("amdgpu12.50"), Ok(Some("gfx1250")));
    assert_eq!(named("amdgpu9.4--"), Ok(Some("gfx9-4-generic")));
    assert_eq!(named("amdgpu11-amd-amdpal"), Ok(Some("gfx11-generic")));
    for triple in ["", "amdgcn-amd-amdhsa", "amdgpu-amd-amdhsa", "amdgpu8--"] {
        assert_eq!(named(triple), Ok(None));
    }
    assert!(matches!(named("amdgpu7--"), Err(TargetError::ChipTooOld(_))));
    assert!(matches!(named("amdgpu9.99--"), Err(TargetError::UnknownChip(_))));
    assert_eq!(AmdgpuTriple::parse("spirv64-amd-amdhsa"), None);

    let triple = AmdgpuTriple::parse("amdgpu9.42-amd-amdpal").unwrap();
    assert_eq!((&*triple.for_llvm_22(), triple.os()), ("amdgcn-amd-amdpal", Os::AmdPal));
    assert!(chip("gfx9-4-generic").covers(&chip("gfx950")));
    assert!(!chip("gfx9-generic").covers(&chip("gfx90a")));
    assert!(chip("gfx1170").needs_llvm_23() && !chip("gfx1153").needs_llvm_23());
}

#[test]
fn encodings_round_trip() {
    let controls: Vec<_> = (0..0x200).filter_map(|code| Some((code, Dpp::decode(code)?))).collect();
    assert_eq!(controls.len(), 256 + 3 * 15 + 8 + 2 * 16);
    assert!(controls.iter().all(|(code, dpp)| dpp.encode() == *code));
    for kind in RmwKind::ALL {
        assert_eq!(RmwKind::from_keyword(kind.keyword()), Some(kind));
    }
    assert_eq!(Scope::of_name("agent-one-as"), Some(Scope::Agent));
}

#[test]
fn pointer_widths_agree_with_the_data_layout() {
    for space in AddressSpace::ALL.into_iter().filter(|space| (1..10).contains(&space.number())) {
        let prefix = format!("p{}:", space.number());
        let entry = AMDGPU_DATA_LAYOUT.split('-').find_map(|entry| entry.strip_prefix(&prefix));
        let fields: Vec<u32> = entry.unwrap().split(':').map(|n| n.parse().unwrap()).collect();
        assert_eq!(space.pointer_bits(), fields[0]);
        assert_eq!(space.memory_bits(), fields[1]);
        assert_eq!(space.index_bits(), *fields.get(3).unwrap_or(&fields[0]));
    }
}
