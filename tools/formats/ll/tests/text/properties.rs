//! Seeded random inputs: what is printed parses back as the same thing.

use pliron::context::Context;
use proptest::{
    collection::vec,
    prelude::*,
    test_runner::{Config, RngSeed},
};
use wavefold_dialects::{Constant, Global, Initializer, SymbolId, text::push_quoted};

use crate::{SAMPLES, from_pliron, read, reprint, to_pliron};

fn quoted(bytes: &[u8]) -> String {
    let mut out = String::new();
    push_quoted(&mut out, bytes);
    out
}

fn initializer(text: &str) -> Initializer {
    let ctx = &mut Context::new();
    let module = read(ctx, text).unwrap();
    Global(module.loaded(SymbolId::new(0)).unwrap()).initializer(ctx)
}

/// A type and a constant of it, spelled as the writer would.
fn constant() -> impl Strategy<Value = (String, String)> {
    let scalar = prop_oneof![
        (2..=128u32, any::<i128>())
            .prop_map(|(bits, value)| (format!("i{bits}"), (value >> (128 - bits)).to_string())),
        any::<u16>().prop_map(|bits| ("half".into(), format!("0xH{bits:04X}"))),
        (0..8u32).prop_map(|space| (format!("ptr addrspace({})", space + 1), "null".into())),
        Just(("i64".to_string(), "ptrtoint (ptr @g to i64)".to_string())),
        Just(("ptr".to_string(), "@g".to_string())),
    ];
    let leaf = prop_oneof![
        scalar.clone(),
        (scalar, 1..4usize).prop_map(|((ty, value), n)| (
            format!("<{n} x {ty}>"),
            format!("<{}>", vec![format!("{ty} {value}"); n].join(", "))
        )),
        vec(any::<u8>(), 0..8)
            .prop_map(|bytes| (format!("[{} x i8]", bytes.len()), format!("c{}", quoted(&bytes)))),
    ];
    leaf.prop_recursive(4, 24, 3, |inner| {
        let structure = |(fields, packed): (Vec<(String, String)>, bool)| {
            let wrap = |parts: Vec<String>| {
                if packed {
                    format!("<{{ {} }}>", parts.join(", "))
                } else {
                    format!("{{ {} }}", parts.join(", "))
                }
            };
            (
                wrap(fields.iter().map(|field| field.0.clone()).collect()),
                wrap(fields.iter().map(|(ty, value)| format!("{ty} {value}")).collect()),
            )
        };
        prop_oneof![
            (vec(inner.clone(), 1..4), any::<bool>()).prop_map(structure),
            inner.clone().prop_map(|(ty, value)| (
                format!("[2 x {ty}]"),
                format!("[{ty} {value}, {ty} poison]")
            )),
            inner.prop_map(|(ty, _)| (format!("[7 x {ty}]"), "zeroinitializer".into())),
        ]
    })
}

/// A function with these branches, and a phi in each block that any of them reaches.
fn function(branches: &[Vec<usize>]) -> String {
    let mut text = String::from("\ndefine void @f(i32 %x) {\n");
    let target = |choice: &usize| 1 + choice % (branches.len() - 1);
    for (block, choices) in branches.iter().enumerate() {
        let arriving = branches
            .iter()
            .enumerate()
            .flat_map(|(from, choices)| choices.iter().map(move |choice| (from, target(choice))));
        let inputs: Vec<_> = arriving
            .filter(|edge| edge.1 == block)
            .map(|(from, _)| format!("[ %v{from}, %b{from} ]"))
            .collect();
        text += &format!("{}b{block}:\n", if block == 0 { "" } else { "\n" });
        if !inputs.is_empty() {
            text += &format!("  %p{block} = phi i32 {}\n", inputs.join(", "));
        }
        let cases = choices
            .iter()
            .enumerate()
            .skip(1)
            .map(|(case, choice)| format!("    i32 {case}, label %b{}\n", target(choice)));
        text += &format!(
            "  %v{block} = add i32 %x, {block}\n  switch i32 %v{block}, label %b{} [\n{}  ]\n",
            target(&choices[0]),
            cases.collect::<String>()
        );
    }
    text + "}\n"
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn constants_survive_both_texts((ty, value) in constant()) {
        let text = format!("@g = global {ty} {value}\n");
        prop_assert_eq!(&reprint(&text).unwrap(), &text);
        prop_assert_eq!(from_pliron(&to_pliron(&text)).unwrap(), text);
    }

    #[test]
    fn control_flow_survives_both_texts(branches in vec(vec(0..64usize, 1..4), 2..8)) {
        let text = function(&branches);
        prop_assert_eq!(&reprint(&text).unwrap(), &text);
        prop_assert_eq!(from_pliron(&to_pliron(&text)).unwrap(), text);
    }

    #[test]
    fn floats_keep_their_bits(bits: u64, cleared in 0..53u32) {
        let bits = bits >> cleared << cleared;
        for (text, bits) in [(format!("double 0x{bits:X}"), bits), (format!("float f0x{:08X}", bits >> 32), bits >> 32)] {
            let written = reprint(format!("@g = global {text}")).unwrap();
            prop_assert_eq!(initializer(&written), Initializer::Constant(Constant::Float(bits.into())));
            prop_assert_eq!(from_pliron(&to_pliron(&written)).unwrap(), written);
        }
    }

    #[test]
    fn names_keep_their_bytes(bytes in vec(1..=255u8, 0..12)) {
        let name = quoted(&[b" ", &bytes[..]].concat());
        let text = format!("%{name} = type {{}}\n\ndefine void @{name}(%{name} %{name}) {name} {{\n  ret void\n}}\n");
        prop_assert_eq!(&reprint(&text).unwrap(), &text);
        prop_assert_eq!(from_pliron(&to_pliron(&text)).unwrap(), text);
    }

    #[test]
    fn a_damaged_file_is_refused_or_reads_back(sample in 0..SAMPLES.len(), start: prop::sample::Index, length in 0..12usize, byte: u8) {
        let mut text = SAMPLES[sample].as_bytes().to_vec();
        let start = start.index(text.len() - length);
        text.splice(start..start + length, [byte]);
        if let Ok(written) = reprint(text) {
            prop_assert_eq!(&reprint(&written).unwrap(), &written);
        }
    }
}
