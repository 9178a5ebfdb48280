//! Hands out ids, and declares each type, constant and undefined value once.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{BuiltIn, Capability, Decoration, Dim, FunctionControl, Op, StorageClass, Word};
use wavefold_dialects::prelude::{
    Context, FloatKind, Identifier, TypeExt, TypeHandle, TypeKind, ty,
};
use wavefold_spirv_dialect::{
    OpaqueType, Platform, Version, container_bits, is_odd_vector, options, typed_pointer,
};

use crate::{
    requirements::Requirements,
    words::{Section, number},
};

/// A value in the output, with its type there.
#[derive(Clone, Copy)]
pub(crate) struct Written {
    pub id: Word,
    pub ty: Word,
}

pub(crate) struct Registry<'a> {
    pub ctx: &'a Context,
    pub platform: &'a Platform<'a>,
    pub requirements: Requirements,
    pub annotations: Section,
    pub declarations: Section,
    /// The variables declared so far, each with its pointer type.
    pub variables: FxHashMap<Identifier, (Word, TypeHandle)>,
    /// The functions that were defined or called so far.
    pub functions: FxHashMap<Identifier, Word>,
    pub built_ins: Vec<(BuiltIn, Word)>,
    pub opencl_std: Option<Word>,
    /// The constants that depend on where variables are placed.
    pub addresses: FxHashSet<Word>,
    bound: Word,
    types: FxHashMap<TypeHandle, Word>,
    interned: FxHashMap<Vec<Word>, Word>,
}

impl<'a> Registry<'a> {
    pub fn new(ctx: &'a Context, platform: &'a Platform<'a>) -> Self {
        Self {
            ctx,
            platform,
            requirements: Requirements::new(platform.options.version),
            annotations: Section::default(),
            declarations: Section::default(),
            variables: FxHashMap::default(),
            functions: FxHashMap::default(),
            built_ins: Vec::new(),
            opencl_std: None,
            addresses: FxHashSet::default(),
            bound: 1,
            types: FxHashMap::default(),
            interned: FxHashMap::default(),
        }
    }

    pub fn new_id(&mut self) -> Word {
        self.bound += 1;
        self.bound - 1
    }

    pub fn decorate(
        &mut self,
        id: Word,
        decoration: Decoration,
        words: &[Word],
    ) -> Result<(), String> {
        let is_wrap = matches!(decoration, Decoration::NoSignedWrap | Decoration::NoUnsignedWrap);
        if is_wrap && !self.platform.options.asks_for(Version::V1_4) {
            self.requirements.extension(options::NO_INTEGER_WRAP);
        }
        self.annotations.push(Op::Decorate, &[&[id, decoration as Word], words])
    }

    /// Declares a type or, given its type, a constant, unless the same one is there already.
    pub fn intern(
        &mut self,
        opcode: Op,
        ty: Option<Word>,
        operands: &[Word],
    ) -> Result<Word, String> {
        self.intern_decorated(opcode, ty, operands, None)
    }

    fn intern_decorated(
        &mut self,
        opcode: Op,
        ty: Option<Word>,
        operands: &[Word],
        decoration: Option<Decoration>,
    ) -> Result<Word, String> {
        let head = [opcode as Word, ty.unwrap_or(0), decoration.map_or(0, |it| it as Word)];
        let key = [&head, operands].concat();
        if let Some(id) = self.interned.get(&key) {
            return Ok(*id);
        }
        let id = self.new_id();
        self.declarations.push(opcode, &[ty.as_slice(), &[id], operands])?;
        if let Some(decoration) = decoration {
            self.decorate(id, decoration, &[])?;
        }
        self.interned.insert(key, id);
        Ok(id)
    }

    pub fn type_id(&mut self, ty: TypeHandle) -> Result<Word, String> {
        if let Some(id) = self.types.get(&ty) {
            return Ok(*id);
        }
        let id = self.declare_type(ty)?;
        self.types.insert(ty, id);
        Ok(id)
    }

    /// The type of a value. Halves as values need more than halves behind a pointer do.
    pub fn value_type(&mut self, ty: TypeHandle) -> Result<Word, String> {
        if ty.shape(self.ctx).0 == TypeKind::Float(FloatKind::Half) {
            self.requirements.capability(Capability::Float16)?;
        }
        self.type_id(ty)
    }

    fn declare_type(&mut self, ty: TypeHandle) -> Result<Word, String> {
        let ctx = self.ctx;
        if let Some((pointee, class)) = typed_pointer(ctx, ty) {
            return self.pointer_type(pointee, class);
        }
        self.platform.check_type(ctx, ty)?;
        match ty.kind(ctx) {
            TypeKind::Void => self.intern(Op::TypeVoid, None, &[]),
            TypeKind::Int(1) => self.intern(Op::TypeBool, None, &[]),
            TypeKind::Int(bits) => {
                match container_bits(bits) {
                    8 => self.requirements.capability(Capability::Int8)?,
                    16 => self.requirements.capability(Capability::Int16)?,
                    64 => self.requirements.capability(Capability::Int64)?,
                    _ => {}
                }
                self.intern(Op::TypeInt, None, &[container_bits(bits), 0])
            }
            TypeKind::Float(float) => {
                match float.bits() {
                    16 => self.requirements.capability(Capability::Float16Buffer)?,
                    64 => self.requirements.capability(Capability::Float64)?,
                    _ => {}
                }
                self.intern(Op::TypeFloat, None, &[float.bits()])
            }
            TypeKind::Pointer(space) => {
                self.pointer_type(ty::int(ctx, 8), self.platform.class(space)?)
            }
            TypeKind::Vector(element, length) if is_odd_vector(ctx, ty) => {
                self.type_id(ty::array(ctx, element, length.into()))
            }
            TypeKind::Vector(element, length) => {
                if length > 4 {
                    self.requirements.capability(Capability::Vector16)?;
                }
                let element = self.type_id(element)?;
                self.intern(Op::TypeVector, None, &[element, length])
            }
            TypeKind::Array(_, 0) => self.intern(Op::TypeStruct, None, &[]),
            TypeKind::Array(element, length) => {
                let bits = if u32::try_from(length).is_ok() { 32 } else { 64 };
                let operands = [self.type_id(element)?, self.integer(bits, length)?];
                self.intern(Op::TypeArray, None, &operands)
            }
            TypeKind::Struct => {
                let (fields, packed) = ty.fields(ctx).expect("an opaque struct fails the check");
                let fields = fields.into_iter().map(|field| self.type_id(field));
                let fields = fields.collect::<Result<Vec<_>, _>>()?;
                let packed = packed.then_some(Decoration::CPacked);
                self.intern_decorated(Op::TypeStruct, None, &fields, packed)
            }
            TypeKind::Target => self.opaque_type(OpaqueType::of(ctx, ty)?),
            _ => Err(format!("SPIR-V has no values of type `{}`", ty.spelling(ctx))),
        }
    }

    pub fn pointer_type(
        &mut self,
        pointee: TypeHandle,
        class: StorageClass,
    ) -> Result<Word, String> {
        if class == StorageClass::Generic {
            self.requirements.capability(Capability::GenericPointer)?;
        }
        let pointee = self.type_id(pointee)?;
        self.intern(Op::TypePointer, None, &[class as Word, pointee])
    }

    fn opaque_type(&mut self, opaque: OpaqueType) -> Result<Word, String> {
        match opaque {
            OpaqueType::Event => self.intern(Op::TypeEvent, None, &[]),
            OpaqueType::Sampler => self.intern(Op::TypeSampler, None, &[]),
            OpaqueType::SampledImage(image) => {
                let image = self.opaque_type(OpaqueType::Image(image))?;
                self.intern(Op::TypeSampledImage, None, &[image])
            }
            OpaqueType::Image(image) => {
                self.requirements.capability(Capability::ImageBasic)?;
                match image.dim() {
                    Dim::Dim1D => self.requirements.capability(Capability::Sampled1D)?,
                    Dim::DimBuffer => self.requirements.capability(Capability::SampledBuffer)?,
                    _ => {}
                }
                if image.is_read_write() {
                    self.requirements.capability(Capability::ImageReadWrite)?;
                }
                let void = self.type_id(ty::void(self.ctx))?;
                self.intern(Op::TypeImage, None, &[&[void][..], &image.0].concat())
            }
        }
    }

    pub fn integer(&mut self, bits: u32, value: u64) -> Result<Word, String> {
        let ty = self.type_id(ty::int(self.ctx, bits))?;
        self.intern(Op::Constant, Some(ty), &number(value, bits))
    }

    /// The id of a function, which may be defined later.
    pub fn function(&mut self, symbol: &Identifier) -> Word {
        if let Some(id) = self.functions.get(symbol) {
            return *id;
        }
        let id = self.new_id();
        self.functions.insert(symbol.clone(), id);
        id
    }

    /// Writes the head of a function, and returns its parameters. The first type is the result's.
    pub fn begin_function(
        &mut self,
        out: &mut Section,
        id: Word,
        control: FunctionControl,
        types: &[Word],
    ) -> Result<Vec<Written>, String> {
        let function_type = self.intern(Op::TypeFunction, None, types)?;
        out.push(Op::Function, &[&[types[0], id, control.bits(), function_type]])?;
        let parameter = |&ty: &Word| {
            let id = self.new_id();
            out.push(Op::FunctionParameter, &[&[ty, id]]).map(|()| Written { id, ty })
        };
        types[1..].iter().map(parameter).collect()
    }

    /// The input variable of a built-in, which holds this type.
    pub fn built_in(&mut self, built_in: BuiltIn, ty: TypeHandle) -> Result<Word, String> {
        if let Some((_, id)) = self.built_ins.iter().find(|(known, _)| *known == built_in) {
            return Ok(*id);
        }
        if (BuiltIn::SubgroupEqMask..=BuiltIn::SubgroupLtMask).contains(&built_in) {
            self.requirements.capability(Capability::GroupNonUniformBallot)?;
        }
        let (pointer, id) = (self.pointer_type(ty, StorageClass::Input)?, self.new_id());
        self.declarations.push(Op::Variable, &[&[pointer, id, StorageClass::Input as Word]])?;
        self.decorate(id, Decoration::BuiltIn, &[built_in as Word])?;
        self.decorate(id, Decoration::Constant, &[])?;
        self.built_ins.push((built_in, id));
        Ok(id)
    }

    /// The id of the `OpenCL.std` instruction set.
    pub fn opencl_std(&mut self) -> Word {
        let id = self.opencl_std.unwrap_or_else(|| self.new_id());
        *self.opencl_std.insert(id)
    }
}
