//! The trip of a module: out of MLIR, through our passes, and back.

use melior::{
    Context,
    ir::{Location, Module, OperationRef, operation::OperationLike, r#type::TypeId},
    pass::{ExternalPass, Pass, create_external},
};
use wavefold_pass::Settings;
use wavefold_pipeline::{Exit, Log, Pipeline};
use wavefold_rewrite::{Outcome, Remarks};

use crate::{
    Error, Remark, device,
    ffi::{self, Op},
    ops,
    origins::Origins,
    prepare::Draft,
    wave_ops::Markers,
};

/// Module-level ops that no pass changes, so the originals stay.
const KEPT: [&str; 2] = ["llvm.module_flags", "llvm.linker_options"];

/// A pipeline of Wavefold's passes, for MLIR's modules.
///
/// It lowers each `gpu.module`, apart from those for other vendors, and leaves the host's code
/// alone. A module with no `gpu.module` is itself taken for device code.
#[derive(Clone, Debug)]
pub struct Lowering {
    pipeline: Pipeline,
    settings: Settings,
    bare_pointers: bool,
}

/// MLIR tells passes apart by the address of something aligned to 8 bytes.
static PASS_ID: u64 = 0;

impl Lowering {
    /// The chip of a module's `#rocdl.target` wins over `settings`, and a function's wins over both.
    pub fn new(pipeline: Pipeline, settings: Settings) -> Self {
        Self { pipeline: pipeline.completed(Exit::Mlir, false), settings, bare_pointers: false }
    }

    /// Whether a `gpu.func` takes each `memref` as one pointer, in place of a descriptor.
    #[must_use]
    pub fn with_bare_pointers(mut self, bare_pointers: bool) -> Self {
        self.bare_pointers = bare_pointers;
        self
    }

    /// Lowers `module` in place, and says what was done. After an error the module is unchanged.
    pub fn run<'c>(
        &self,
        context: &'c Context,
        module: &mut Module<'c>,
    ) -> Result<Vec<Remark<'c>>, Error<'c>> {
        crate::register(context);
        self.run_on(context, ffi::handle(&module.as_operation()))
    }

    /// A pass on `builtin.module`, for a pass manager of `context`. Errors go to the context's
    /// diagnostic handlers, and notes on dropped facts to standard error.
    pub fn into_pass(self, context: &Context) -> Pass {
        crate::register(context);
        let run = move |module: OperationRef, pass: ExternalPass| {
            let module = ffi::handle(&module);
            ffi::with_context(module, |context| match self.run_on(context, module) {
                Ok(remarks) => {
                    let notes = remarks.iter().filter(|remark| remark.outcome == Outcome::Note);
                    notes.for_each(|note| eprintln!("{note}"));
                }
                Err(error) => {
                    ffi::emit_error(&error);
                    pass.signal_failure();
                }
            });
        };
        let help = "Packs LDS and combines atomics for AMD GPUs";
        create_external(
            run,
            TypeId::create(&PASS_ID),
            "Wavefold",
            "wavefold",
            help,
            "builtin.module",
            &[],
        )
    }

    fn run_on<'c>(&self, context: &'c Context, root: Op<'c>) -> Result<Vec<Remark<'c>>, Error<'c>> {
        let (originals, mut remarks) = (device::modules(root), Vec::new());
        let lowered = originals.iter().map(|original| self.lower(context, *original, &mut remarks));
        for (original, lowered) in originals.iter().zip(lowered.collect::<Result<Vec<_>, _>>()?) {
            let replaced = |module| {
                ops::children(module).into_iter().filter(|op| !KEPT.contains(&&*ops::name(*op)))
            };
            replaced(*original).for_each(ffi::erase);
            replaced(ffi::handle(&lowered.as_operation()))
                .for_each(|op| ffi::move_into(op, *original));
            device::state_layout(context, *original);
        }
        Ok(remarks)
    }

    /// The new contents of one device module, in a module of their own.
    fn lower<'c>(
        &self,
        context: &'c Context,
        original: Op<'c>,
        remarks: &mut Vec<Remark<'c>>,
    ) -> Result<Module<'c>, Error<'c>> {
        let settings = device::settings_for(original, &self.settings)?;
        let mut draft = Draft::of(context, original);
        ffi::capture_errors(context, original.location(), || draft.module.verify().then_some(()))?;
        let markers = draft.mark_wave_ops()?;
        draft.convert_to_rocdl(&settings, self.bare_pointers)?;
        remarks.extend(draft.strip_debug_variables().map(|location| Remark {
            outcome: Outcome::Note,
            location,
            message: "the values of variables are dropped from the debug information".into(),
        }));

        let origins = Origins::record(context, draft.module);
        let llvm_ir =
            ffi::capture_errors(context, original.location(), || ffi::translate(draft.module))
                .map_err(|error| Error::new(origins.locate(error.location), error.message))?;
        let lines = Lines { origins: origins.locate_lines(&llvm_ir), module: original.location() };
        let text = self.transform(llvm_ir, &markers, &settings, &lines, remarks)?;

        let lowered =
            ffi::capture_errors(context, original.location(), || Module::parse(context, &text))
                .map_err(|error| {
                    Error::new(
                        original.location(),
                        format!("MLIR rejects the lowered module: {}", error.message),
                    )
                })?;
        origins.restore(ffi::handle(&lowered.as_operation()));
        Ok(lowered)
    }

    /// From LLVM IR text to lowered MLIR text.
    fn transform<'c>(
        &self,
        llvm_ir: String,
        markers: &Markers,
        settings: &Settings,
        lines: &Lines<'c>,
        remarks: &mut Vec<Remark<'c>>,
    ) -> Result<String, Error<'c>> {
        let source = wavefold_ll::Source::new("mlir", llvm_ir, None)
            .map_err(|error| Error::new(lines.line(error.line as usize), error.message))?;
        let (ctx, mut log, mut notes) =
            (&mut pliron::context::Context::new(), Log::default(), Remarks::new());
        let mut lower = || {
            let mut module = source.read_module(ctx)?;
            markers.raise(ctx, &mut module);
            self.pipeline.run(ctx, &mut module, settings, &mut log)?;
            wavefold_mlir_text::write(ctx, &module, &mut notes)
        };
        let text =
            lower().map_err(|error| Error::new(lines.locate(&error.loc), error.err.to_string()))?;

        eprint!("{}", log.printed);
        let said = log.remarks.iter().map(|logged| &logged.remark).chain(notes.iter());
        remarks.extend(said.map(|remark| Remark {
            outcome: remark.outcome,
            location: lines.locate(&remark.location),
            message: match &remark.help {
                Some(help) => format!("{}; {help}", remark.message),
                None => remark.message.to_string(),
            },
        }));
        Ok(text)
    }
}

/// Where in MLIR each line of the LLVM IR came from.
struct Lines<'c> {
    origins: Vec<Location<'c>>,
    module: Location<'c>,
}

impl<'c> Lines<'c> {
    fn line(&self, number: usize) -> Location<'c> {
        number
            .checked_sub(1)
            .and_then(|index| self.origins.get(index))
            .copied()
            .unwrap_or(self.module)
    }

    fn locate(&self, location: &pliron::location::Location) -> Location<'c> {
        match location {
            pliron::location::Location::SrcPos { pos, .. } => self.line(pos.line as usize),
            _ => self.module,
        }
    }
}
