//! Brings a copy of a device module down to the `llvm` and `rocdl` dialects.

use melior::{
    Context,
    ir::{
        BlockLike, Identifier, Location, Module, Operation, Region, Type, Value, ValueLike,
        attribute::{FlatSymbolRefAttribute, TypeAttribute},
        operation::{OperationBuilder, OperationLike},
    },
    pass::PassManager,
    utility::{parse_pass_pipeline, register_all_passes},
};
use wavefold_dialects::gpu::{Combiner, Shuffle};
use wavefold_pass::Settings;

use crate::{
    Error, device,
    ffi::{self, Op},
    ops,
    wave_ops::{Markers, WaveOp},
};

/// The widest wave of any chip.
const MAX_LANES: i64 = 64;

/// A copy of a device module. The original stays as it is until all has gone well.
pub(crate) struct Draft<'c> {
    context: &'c Context,
    holder: Module<'c>,
    /// The copy itself: the holder, or the `gpu.module` in it.
    pub module: Op<'c>,
}

/// The last word of an enum attribute such as `#gpu<shuffle_mode xor>`.
fn keyword(op: Op, attribute: &str) -> String {
    let text = op.attribute(attribute).map(|value| value.to_string()).unwrap_or_default();
    text.trim_end_matches('>').rsplit([' ', '<']).next().unwrap_or_default().into()
}

fn reduction<'c>(op: Op<'c>) -> Result<WaveOp, Error<'c>> {
    let combiner = match keyword(op, "op").as_str() {
        "minsi" => Some(Combiner::SMin),
        "maxsi" => Some(Combiner::SMax),
        "minui" => Some(Combiner::UMin),
        "maxui" => Some(Combiner::UMax),
        "minnumf" => Some(Combiner::FMin),
        "maxnumf" => Some(Combiner::FMax),
        "minimumf" => Some(Combiner::FMinimum),
        "maximumf" => Some(Combiner::FMaximum),
        same => Combiner::from_keyword(same),
    };
    let combiner =
        combiner.ok_or_else(|| Error::new(op.location(), "unknown kind of reduction"))?;
    let (size, stride) =
        (ops::integer(op, "cluster_size"), ops::integer(op, "cluster_stride").unwrap_or(1));
    if size.is_some_and(|size| !(1..=MAX_LANES).contains(&(size * stride))) {
        return Err(Error::new(
            op.location(),
            format!("a cluster cannot span more than {MAX_LANES} lanes"),
        ));
    }
    Ok(WaveOp::Reduce { combiner, size: size.map(|size| size as u32), stride: stride as u32 })
}

fn shuffle_mode(op: Op) -> Shuffle {
    Shuffle::from_keyword(&keyword(op, "mode")).unwrap_or(Shuffle::Index)
}

fn insert_before<'c>(anchor: Op<'c>, op: Operation<'c>) -> Op<'c> {
    let block = anchor.block().expect("an op inside a module");
    ffi::handle(&block.insert_operation_before(ffi::as_ref(anchor), op))
}

impl<'c> Draft<'c> {
    pub fn of(context: &'c Context, original: Op<'c>) -> Self {
        let copy = Operation::clone(&original);
        let (holder, module) = if ops::name(original) == "gpu.module" {
            let holder = Module::new(original.location());
            let module = ffi::handle(&holder.body().append_operation(copy));
            (holder, module)
        } else {
            let module = ffi::handle(&copy);
            (Module::from_operation(copy).expect("a builtin module"), module)
        };
        device::state_layout(context, module);
        Self { context, holder, module }
    }

    /// Replaces the wave ops of MLIR's `gpu` dialect with calls that survive its translation.
    pub fn mark_wave_ops(&self) -> Result<Markers, Error<'c>> {
        let mut markers = Markers::default();
        for op in ffi::nested(self.module) {
            let results = match ops::name(op).as_str() {
                "gpu.subgroup_reduce" => vec![reduction(op)?],
                "gpu.shuffle" => vec![
                    WaveOp::Shuffle(shuffle_mode(op)),
                    WaveOp::ShuffleIsValid(shuffle_mode(op)),
                ],
                "gpu.barrier" => {
                    let barrier = OperationBuilder::new("rocdl.barrier", op.location()).build();
                    insert_before(op, barrier.expect("a barrier has no parts"));
                    Vec::new()
                }
                _ => continue,
            };
            for (result, wave_op) in op.results().zip(results) {
                let marked = self.call_marker(op, &markers.add(wave_op), result.r#type());
                ffi::replace_uses(result.into(), marked);
            }
            ffi::erase(op);
        }
        Ok(markers)
    }

    /// Declares the function `name`, and calls it with the operands of `op`.
    fn call_marker(&self, op: Op<'c>, name: &str, result: Type<'c>) -> Value<'c, 'c> {
        let context = self.context;
        let key = |name| Identifier::new(context, name);
        let operands: Vec<_> = op.operands().collect();
        let types: Vec<_> = operands.iter().map(ValueLike::r#type).collect();
        let function_type = melior::dialect::llvm::r#type::function(result, &types, false);
        let declaration = OperationBuilder::new("llvm.func", op.location())
            .add_attributes(&[
                (key("sym_name"), ops::string(context, name)),
                (key("function_type"), TypeAttribute::new(function_type).into()),
            ])
            .add_regions([Region::new()]);
        let body = ops::blocks(self.module).next().expect("a module has a block");
        body.append_operation(declaration.build().expect("a complete declaration"));

        let segments = format!("array<i32: {}, 0>", operands.len());
        let call = OperationBuilder::new("llvm.call", op.location())
            .add_attributes(&[
                (key("callee"), FlatSymbolRefAttribute::new(context, name).into()),
                (key("operandSegmentSizes"), ops::parsed(context, &segments)),
                (key("op_bundle_sizes"), ops::parsed(context, "array<i32>")),
            ])
            .add_operands(&operands)
            .add_results(&[result]);
        let call = insert_before(op, call.build().expect("a complete call"));
        call.result(0).expect("the call has a result").into()
    }

    /// Removes the ops that describe variables to a debugger, and returns the first one's location.
    pub fn strip_debug_variables(&self) -> Option<Location<'c>> {
        let mut described = ffi::nested(self.module);
        described.retain(|op| ops::name(*op).starts_with("llvm.intr.dbg."));
        let location = described.first().map(OperationLike::location);
        described.into_iter().for_each(ffi::erase);
        location
    }

    /// The first op that is neither LLVM's nor ROCDL's. A leftover cast is only ever a symptom.
    fn foreign_op(&self) -> Option<Op<'c>> {
        let mut foreign = ffi::nested(self.module);
        foreign.retain(|op| {
            !["llvm.", "rocdl."].iter().any(|dialect| ops::name(*op).starts_with(dialect))
        });
        foreign.into_iter().min_by_key(|op| ops::name(*op) == "builtin.unrealized_conversion_cast")
    }

    /// Has MLIR convert a `gpu.func`, with its workgroup attributions, and the ops inside it.
    pub fn convert_to_rocdl(
        &mut self,
        settings: &Settings,
        bare_pointers: bool,
    ) -> Result<(), Error<'c>> {
        if ops::name(self.module) == "gpu.module" && self.foreign_op().is_some() {
            let chip = settings.target.as_ref().map(|target| format!("chipset={}", target.name()));
            let pipeline = format!(
                "builtin.module(gpu.module(convert-gpu-to-rocdl{{use-bare-ptr-memref-call-conv={bare_pointers} {}}},\
                 reconcile-unrealized-casts,cse))",
                chip.unwrap_or_default()
            );
            register_all_passes();
            let manager = PassManager::new(self.context);
            parse_pass_pipeline(manager.as_operation_pass_manager(), &pipeline)
                .expect("a valid pipeline");
            ffi::capture_errors(self.context, self.module.location(), || {
                manager.run(&mut self.holder).ok()
            })?;
        }
        if let Some(op) = self.foreign_op() {
            let message = format!(
                "`{}` must be converted to the `llvm` or `rocdl` dialect first",
                ops::name(op)
            );
            return Err(Error::new(op.location(), message));
        }
        ffi::capture_errors(self.context, self.module.location(), || {
            self.module.verify().then_some(())
        })
    }
}
