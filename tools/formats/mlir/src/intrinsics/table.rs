//! MLIR's ops that stand for one intrinsic each. `ops.txt` explains its format.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use wavefold_dialects::Intrinsic;

/// An op of the `llvm` or the `rocdl` dialect.
#[derive(Default)]
pub(super) struct IntrinsicOp {
    pub name: &'static str,
    /// `None` if it takes any number.
    pub arguments: Option<usize>,
    /// How many type suffixes the intrinsic's name may have.
    overloads: usize,
    /// The arguments that are attributes in MLIR, by position.
    pub immediates: Vec<(usize, &'static str)>,
    traits: Vec<&'static str>,
}

impl IntrinsicOp {
    fn parse(line: &'static str) -> Option<Self> {
        let mut words = line.split(' ');
        let (name, arguments) = (words.next()?, words.next()?.parse().ok());
        let mut op =
            Self { name, arguments, overloads: words.next()?.parse().ok()?, ..Self::default() };
        for word in words {
            match word.split_once('=') {
                Some((position, attribute)) => {
                    op.immediates.push((position.parse().ok()?, attribute))
                }
                None => op.traits.push(word),
            }
        }
        Some(op)
    }

    pub fn has(&self, word: &str) -> bool {
        self.traits.contains(&word)
    }
}

/// By the intrinsic's name, with dots in place of underscores.
static OPS: LazyLock<FxHashMap<String, IntrinsicOp>> = LazyLock::new(|| {
    let lines = include_str!("ops.txt").lines().filter(|line| !line.starts_with('#'));
    let ops = lines.map(|line| IntrinsicOp::parse(line).expect("a well-formed line"));
    let key = |op: &str| {
        op.replace("rocdl.", "llvm.amdgcn.").replace("llvm.intr.", "llvm.").replace('_', ".")
    };
    ops.map(|op| (key(op.name), op)).collect()
});

/// The op for an intrinsic's full name.
pub(super) fn find(intrinsic: &str) -> Option<&'static IntrinsicOp> {
    let name = intrinsic.replace('_', ".");
    let stem_end = "llvm.".len() + Intrinsic::named(intrinsic).stem().len();
    // An op's own name may end like a type, as that of `rocdl.wmma.f32.16x16x16.f16` does.
    let ends = std::iter::once(name.len()).chain(name.rmatch_indices('.').map(|(dot, _)| dot));
    let mut ends = ends.take_while(|end| *end >= stem_end).enumerate();
    let (suffixes, op) =
        ends.find_map(|(suffixes, end)| Some((suffixes, OPS.get(&name[..end])?)))?;
    (suffixes <= op.overloads).then_some(op)
}

#[cfg(test)]
mod tests {
    use super::{OPS, find};

    #[test]
    fn each_op_is_found_with_all_its_suffixes() {
        let is_lost = |(name, op): &(&String, &super::IntrinsicOp)| {
            find(&format!("{name}{}", ".v2i32".repeat(op.overloads))).map(|it| it.name)
                != Some(op.name)
        };
        let lost: Vec<_> = OPS.iter().filter(is_lost).map(|(name, _)| name).collect();
        assert!(lost.is_empty(), "{lost:?}");
    }

    #[test]
    fn only_type_suffixes_are_passed_over() {
        let op = |intrinsic| find(intrinsic).map(|op| op.name);
        assert_eq!(op("llvm.amdgcn.update.dpp.v2f16"), Some("rocdl.update.dpp"));
        assert_eq!(op("llvm.amdgcn.ds.bpermute"), Some("rocdl.ds_bpermute"));
        assert_eq!(op("llvm.memcpy.p3.p1.i64"), Some("llvm.intr.memcpy"));
        assert_eq!(op("llvm.amdgcn.rcp.legacy"), None);
        assert_eq!(op("llvm.amdgcn.s.sleep.var"), None);
        assert_eq!(op("llvm.amdgcn.ds.bpermute.i32"), None);
    }
}
