//! Words of other versions, as LLVM 22 spells them.

use wavefold_dialects::Attribute;

/// `preservesign|ieee` as `preserve-sign,ieee`. One mode stands for both results and inputs.
fn denormal_modes(text: &str) -> Option<String> {
    let (results, inputs) = text.split_once('|').unwrap_or((text, text));
    let mode = |word: &str| match word.trim() {
        "ieee" => Some("ieee"),
        "dynamic" => Some("dynamic"),
        "preservesign" => Some("preserve-sign"),
        "positivezero" => Some("positive-zero"),
        _ => None,
    };
    Some(format!("{},{}", mode(results)?, mode(inputs)?))
}

/// Adds an attribute with arguments, or those that mean the same. `None` if it is malformed.
pub fn attribute(key: &str, arguments: &str, mut add: impl FnMut(Attribute)) -> Option<()> {
    if key == "denormal_fpenv" {
        for part in arguments.split(", ") {
            let (key, modes) = part
                .strip_prefix("float:")
                .map_or(("denormal-fp-math", part), |modes| ("denormal-fp-math-f32", modes));
            add(Attribute::String(key.into(), denormal_modes(modes)?.into()));
        }
    } else if key == "memory" && arguments.contains("target_mem:") {
        let split = |part: &str| match part.strip_prefix("target_mem:") {
            Some(access) => format!("target_mem0:{access}, target_mem1:{access}"),
            None => part.into(),
        };
        add(Attribute::Known(
            key.into(),
            Some(arguments.split(", ").map(split).collect::<Vec<_>>().join(", ").into()),
        ));
    } else {
        add(Attribute::Known(key.into(), Some(arguments.into())));
    }
    Some(())
}

/// LLVM 23 says by the key alone what LLVM 22 says with `"true"`.
pub fn string_attribute(attribute: Attribute) -> Attribute {
    match (attribute.key(), attribute.value()) {
        (key @ "uniform-work-group-size", "") => Attribute::String(key.into(), "true".into()),
        _ => attribute,
    }
}

/// The present form of a word in metadata.
pub fn word(word: &str) -> &str {
    if word == "DW_CC_LLVM_OpenCLKernel" { "DW_CC_LLVM_DeviceKernel" } else { word }
}
