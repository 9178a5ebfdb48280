//! MLIR's ops that stand for one intrinsic each. `ops.txt` explains its format.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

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

/// Whether a part of a name spells a type, as `v2f16` and `p3` do.
fn is_type_suffix(part: &str) -> bool {
    let scalar = part
        .strip_prefix('v')
        .map_or(part, |rest| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
    let width = scalar.strip_prefix(['i', 'f', 'p']).or(scalar.strip_prefix("bf"));
    width.is_some_and(|width| width.parse::<u32>().is_ok())
}

/// The op for an intrinsic's full name.
pub(super) fn find(intrinsic: &str) -> Option<&'static IntrinsicOp> {
    let name = intrinsic.replace('_', ".");
    let (mut stem, mut suffixes) = (name.as_str(), 0);
    loop {
        if let Some(op) = OPS.get(stem) {
            return (suffixes <= op.overloads).then_some(op);
        }
        stem = stem.rsplit_once('.').filter(|(_, last)| is_type_suffix(last))?.0;
        suffixes += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::find;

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
