//! The rows beside LLVM 22: its definitions give a declaration of each intrinsic, and `opt` gives
//! that its name and its attributes.

use std::{
    collections::HashMap,
    io::Write,
    process::{Command, Stdio},
};

use pliron::{context::Context, r#type::TypeHandle};
use serde_json::Value as Json;

use super::{Intrinsic, amdgcn, generic};
use crate::{Conduct, FloatKind, TypeExt, llx, ty};

/// Parts of the names that only LLVM 23 has.
const NEWER: [&str; 4] = ["async.lds", "load.async.to.lds", "wait.+", "asyncmark"];

fn run(program: &str, arguments: &[&str], input: &str) -> String {
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|_| panic!("{program} is not installed"));
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{program} failed");
    String::from_utf8(output.stdout).unwrap()
}

struct Declaration {
    name: String,
    result: TypeHandle,
    arguments: Vec<TypeHandle>,
}

/// A type that a slot of a definition takes. `overloaded` holds those chosen so far.
fn sample(
    ctx: &Context,
    records: &Json,
    slot: &Json,
    overloaded: &mut Vec<TypeHandle>,
) -> Option<TypeHandle> {
    let record = &records[slot["def"].as_str()?];
    let matched = || overloaded.get(record["Number"].as_u64()? as usize).copied();
    let scalar = |name: &str| {
        let float = FloatKind::ALL.iter().find(|kind| ty::float(ctx, **kind).mangled(ctx) == name);
        let int = || Some(ty::int(ctx, name.strip_prefix('i')?.parse().ok()?));
        float.map(|kind| ty::float(ctx, *kind)).or_else(int)
    };
    let chosen = match (
        record["!superclasses"].as_array()?.last()?.as_str()?,
        record["VT"]["def"].as_str()?,
    ) {
        ("LLVMMatchType", _) => return matched(),
        ("LLVMVectorElementType", _) => return Some(matched()?.scalar(ctx)),
        ("LLVMScalarOrSameVectorWidth", _) => {
            return Some(matched()?.with_scalar(ctx, ty::int(ctx, 1)));
        }
        ("LLVMQualPointerType", _) => {
            return Some(ty::pointer(ctx, record["Sig"][1].as_u64().unwrap_or(0) as u32));
        }
        (_, "MetadataVT") => return Some(llx::MetadataType::get(ctx).into()),
        (_, "token") => return Some(llx::TokenType::get(ctx).into()),
        (_, "iAny" | "Any") => ty::int(ctx, 32),
        (_, "fAny") => ty::float(ctx, FloatKind::Float),
        (_, "pAny") => ty::pointer(ctx, 1),
        (_, "vAny") => ty::vector(ctx, ty::int(ctx, 32), 2),
        (_, name) => {
            let Some(vector) = name.strip_prefix('v') else { return scalar(name) };
            let (length, element) = vector.split_at(vector.find(|c: char| c.is_alphabetic())?);
            return Some(ty::vector(ctx, scalar(element)?, length.parse().ok()?));
        }
    };
    overloaded.push(chosen);
    Some(chosen)
}

fn declarations(ctx: &Context) -> (Vec<String>, Vec<Declaration>) {
    let include = run("llvm-config-22", &["--includedir"], "");
    let json = run(
        "llvm-tblgen-22",
        &["--dump-json", "-I", include.trim()],
        "include \"llvm/IR/Intrinsics.td\"",
    );
    let records: Json = serde_json::from_str(&json).unwrap();
    let (mut names, mut declarations) = (Vec::new(), Vec::new());
    for key in records["!instanceof"]["Intrinsic"].as_array().unwrap().iter().flat_map(Json::as_str)
    {
        let record = &records[key];
        let name = match record["LLVMName"].as_str().unwrap() {
            "" => key.replacen("int_", "llvm.", 1).replace('_', "."),
            name => name.into(),
        };
        let mut overloaded = Vec::new();
        let mut types = |field: &str| -> Option<Vec<_>> {
            record[field]
                .as_array()?
                .iter()
                .map(|slot| sample(ctx, &records, slot, &mut overloaded))
                .collect()
        };
        names.push(name.clone());
        let is_ours = ["", "amdgcn"].contains(&record["TargetPrefix"].as_str().unwrap());
        let (true, Some(results), Some(arguments)) =
            (is_ours, types("RetTypes"), types("ParamTypes"))
        else {
            continue;
        };
        let result = match results[..] {
            [] => ty::void(ctx),
            [one] => one,
            _ => ty::structure(ctx, results, false),
        };
        let name = overloaded.iter().fold(name, |name, ty| name + "." + &ty.mangled(ctx));
        declarations.push(Declaration { name, result, arguments });
    }
    (names, declarations)
}

/// The attributes of each declaration, by its name.
fn attributes_from_opt(ctx: &Context, declarations: &[Declaration]) -> HashMap<String, String> {
    let line = |Declaration { name, result, arguments }: &Declaration| {
        let arguments: Vec<_> = arguments.iter().map(|ty| ty.spelling(ctx)).collect();
        format!("declare {} @{name}({})\n", result.spelling(ctx), arguments.join(", "))
    };
    let output = run(
        "opt-22",
        &["-S", "-disable-verify"],
        &declarations.iter().map(line).collect::<String>(),
    );
    let entry = |paragraph: &str| {
        let (attributes, rest) =
            paragraph.trim().strip_prefix("; Function Attrs: ")?.split_once('\n')?;
        Some((rest.split_once('@')?.1.split_once('(')?.0.into(), attributes.into()))
    };
    output.split("\n\n").filter_map(entry).collect()
}

/// Where a row promises more than LLVM's attributes do.
fn disagreements(intrinsic: Intrinsic, attributes: &str) -> Vec<&'static str> {
    let meaning = intrinsic.meaning();
    let has = |word: &str| attributes.split(' ').any(|attribute| attribute == word);
    let memory = attributes
        .split_once("memory(")
        .map_or("readwrite", |(_, rest)| rest.split(')').next().unwrap());
    let modes: Vec<_> = memory
        .split(", ")
        .filter(|part| !part.starts_with("inaccessiblemem"))
        .flat_map(|part| part.split(' ').next_back())
        .collect();
    // `readwrite` is also how LLVM keeps an intrinsic in its place.
    let must = |mode| modes.contains(&mode) && !intrinsic.stem().ends_with("prefetch");
    let rules = [
        (!meaning.only_computes() || memory == "none", "it does more than compute"),
        (meaning.conduct != Conduct::Speculatable || has("speculatable"), "it is not speculatable"),
        (meaning.convergent || !has("convergent"), "it is convergent"),
        (meaning.may_read() || !must("read"), "it reads"),
        (meaning.may_write() || !must("write"), "it writes"),
        (meaning.conduct == Conduct::Unknown || !has("noreturn"), "it does not return"),
        (
            !(memory == "none" && has("speculatable") && intrinsic.stem().starts_with("amdgcn."))
                || meaning.conduct != Conduct::Unknown,
            "it is harmless",
        ),
    ];
    rules.into_iter().filter(|rule| !rule.0).map(|rule| rule.1).collect()
}

#[test]
fn rows_agree_with_llvm() {
    let ctx = &Context::new();
    let (names, declarations) = declarations(ctx);
    let attributes = attributes_from_opt(ctx, &declarations);
    let (mut faults, mut compared) = (Vec::new(), 0);
    for Declaration { name, result, arguments } in &declarations {
        let intrinsic = Intrinsic::named(name);
        let Some(attributes) = attributes.get(name) else { continue };
        compared += 1;
        faults.extend(
            disagreements(intrinsic, attributes).iter().map(|why| format!("{name}: {why}")),
        );
        // Our samples of any vector and of any type hold integers.
        if !intrinsic.row.signature.is_empty()
            && !name.contains("vector.reduce.f")
            && !name.contains("ptrmask")
        {
            let ours = intrinsic.name_for(ctx, *result, arguments);
            faults.extend(
                (ours.as_ref() != Some(name)).then(|| format!("{name}: we call it {ours:?}")),
            );
        }
    }
    for (prefix, rows) in [("llvm.", generic::ROWS), ("llvm.amdgcn.", amdgcn::ROWS)] {
        for listed in rows.iter().flat_map(|row| row.names.split(' ')) {
            let stem = format!("{prefix}{}", listed.trim_end_matches(['*', '+', '.']));
            let exists = names.iter().any(|name| {
                *name == stem || listed.ends_with(['*', '+']) && name.starts_with(&stem)
            });
            faults.extend(
                (!exists && !NEWER.iter().any(|newer| listed.contains(newer)))
                    .then(|| format!("{stem}: LLVM lacks it")),
            );
        }
    }
    assert!(faults.is_empty() && compared > 1500, "of {compared}:\n{}", faults.join("\n"));
}

#[test]
fn stems_keep_the_types_that_belong_to_the_name() {
    let stems = [
        ("llvm.umax.v4i32", "umax"),
        ("llvm.memcpy.inline.p3.p1.i64", "memcpy.inline"),
        ("llvm.memcpy.p0i8.p1s_struct.pairs.i32", "memcpy"),
        ("llvm.amdgcn.mul.i24.i32", "amdgcn.mul.i24"),
        ("llvm.amdgcn.cvt.pk.u8.f32", "amdgcn.cvt.pk.u8.f32"),
        ("llvm.amdgcn.raw.ptr.buffer.load.format.v4f32", "amdgcn.raw.ptr.buffer.load.format"),
        ("llvm.made.up.i32.p0", "made.up"),
    ];
    for (name, stem) in stems {
        assert_eq!(Intrinsic::named(name).stem(), stem);
    }
    assert_eq!(Intrinsic::named("llvm.umax.other").meaning().conduct, Conduct::Unknown);
}
