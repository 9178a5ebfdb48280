//! How the input's address spaces and types look in SPIR-V for OpenCL.
//!
//! Values keep their LLVM types all the way to the writer, which represents them so:
//!
//! | LLVM | SPIR-V |
//! |---|---|
//! | `i1` | a boolean |
//! | an integer of odd width | the next of 8, 16, 32 and 64 bits, with the spare bits 0 |
//! | a vector of odd length, or of pointers | an array |
//! | `ptr` | a pointer to `i8`; selection casts it wherever a use needs another pointee |

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use spirv::StorageClass;
use wavefold_dialects::{Convention, Global, Module, OpcodeSet, Symbol, prelude::*};

use crate::{
    options::Options,
    types::{OpaqueType, container_bits, is_odd_vector, typed_pointer},
};

/// The input module and the options, with what follows from them.
pub struct Platform<'a> {
    /// The input.
    pub module: &'a Module,
    /// What the output may use.
    pub options: &'a Options,
    /// Whether the input's address spaces are AMD's.
    pub is_amdgpu: bool,
    /// The width of every pointer in the output.
    pub pointer_bits: u32,
    /// AMD passes structs to kernels in its constant space, and OpenCL in private memory.
    has_byref_arguments: bool,
    verdicts: RefCell<FxHashMap<TypeHandle, Result<(), String>>>,
    natural_layouts: RefCell<FxHashMap<TypeHandle, Option<Natural>>>,
    pub(crate) has_narrow_atomics: bool,
    pub(crate) long_lists: RefCell<FxHashMap<OpPtr, bool>>,
}

/// The size and alignment that OpenCL gives a type.
#[derive(Clone, Copy)]
struct Natural {
    size: u64,
    align: u64,
}

impl<'a> Platform<'a> {
    /// Fails on a triple that is not for OpenCL or AMD.
    pub fn new(ctx: &Context, module: &'a Module, options: &'a Options) -> Result<Self, String> {
        let triple = &*module.header.triple;
        let architecture = triple.split('-').next().unwrap_or_default();
        let vulkan = || format!("`{triple}` is for Vulkan, which is out of scope");
        let pointer_bits = match architecture.split("v1.").next().unwrap_or_default() {
            _ if triple.contains("vulkan") => return Err(vulkan()),
            "spirv32" | "spir" if !triple.starts_with("spirv1") => 32,
            "spirv64" | "spir64" => 64,
            _ if module.header.amdgpu().is_some() => 64,
            "spirv" | "spir" => return Err(vulkan()),
            _ => return Err(format!("`{triple}` is neither a SPIR-V nor an AMDGPU triple")),
        };
        let takes_byref = |function: &Function| {
            let signature = function.signature(ctx);
            Convention::of_keyword(&signature.convention) == Convention::Kernel
                && signature.params.iter().any(|param| param.has("byref"))
        };
        let has_narrow_atomic = |function: &Function| {
            let atomics = function.ops_among(ctx, OpcodeSet::ATOMICS);
            let mut atomics = atomics.into_iter().filter_map(|op| Atomic::of(ctx, op));
            atomics.any(|atomic| matches!(atomic.value_type(ctx).bits(ctx), Some(8 | 16)))
        };
        Ok(Self {
            has_narrow_atomics: module.definitions(ctx).iter().any(has_narrow_atomic),
            module,
            options,
            is_amdgpu: !module.header.is_spirv(),
            pointer_bits,
            has_byref_arguments: module.definitions(ctx).iter().any(takes_byref),
            verdicts: RefCell::default(),
            natural_layouts: RefCell::default(),
            long_lists: RefCell::default(),
        })
    }

    /// OpenCL's `size_t`.
    pub fn size_type(&self, ctx: &Context) -> TypeHandle {
        ty::int(ctx, self.pointer_bits)
    }

    /// The storage class of pointers into an address space.
    pub fn class(&self, space: u32) -> Result<StorageClass, String> {
        use StorageClass::*;
        Ok(match (self.is_amdgpu, space) {
            (_, 1) => CrossWorkgroup,
            (_, 3) => Workgroup,
            (true, 0) | (false, 4) => Generic,
            (true, 5) | (false, 0) => Function,
            // AMD's constant space is global memory, and casts to the flat one. OpenCL's does not.
            (true, 4) if self.has_byref_arguments => Generic,
            (true, 4) | (false, 5 | 6) => CrossWorkgroup,
            (false, 2) => UniformConstant,
            (false, 7) => Input,
            _ => return Err(format!("address space {space} has no storage class in OpenCL")),
        })
    }

    /// The address space of the stack.
    pub fn private_space(&self) -> u32 {
        if self.is_amdgpu { 5 } else { 0 }
    }

    /// The storage class of a variable.
    pub fn variable_class(&self, ctx: &Context, symbol: &Symbol) -> Result<StorageClass, String> {
        match self.class(symbol.address_space)? {
            StorageClass::Generic => Ok(StorageClass::CrossWorkgroup),
            StorageClass::Function if self.is_private_table(ctx, symbol) => {
                Ok(StorageClass::UniformConstant)
            }
            StorageClass::Function => Err("a global variable cannot be in private memory".into()),
            class => Ok(class),
        }
    }

    /// Whether the symbol is a constant in the space of the stack. Functions read a copy of it.
    pub fn is_private_table(&self, ctx: &Context, symbol: &Symbol) -> bool {
        symbol.address_space == self.private_space()
            && symbol.is_definition
            && self.global(ctx, &symbol.identifier).is_some_and(|global| global.is_constant(ctx))
    }

    /// The variable that ops call so.
    pub fn global(&self, ctx: &Context, identifier: &Identifier) -> Option<Global> {
        Global::of(ctx, self.module.loaded(self.module.id(identifier)?)?)
    }

    /// The pointee and the class of a pointer, typed or not, that passed [`Self::check_type`].
    pub fn pointer_parts(&self, ctx: &Context, pointer: TypeHandle) -> (TypeHandle, StorageClass) {
        match pointer.address_space(ctx) {
            Some(space) => (ty::int(ctx, 8), self.class(space).expect("types were checked")),
            None => typed_pointer(ctx, pointer).expect("a pointer"),
        }
    }

    /// The storage class of a pointer.
    pub fn class_of(&self, ctx: &Context, pointer: Value) -> StorageClass {
        self.pointer_parts(ctx, pointer.get_type(ctx)).1
    }

    /// Whether the type is a pointer that has fewer bits in the input than in the output.
    pub fn is_narrow_pointer(&self, ctx: &Context, ty: TypeHandle) -> bool {
        let bits = |space| self.module.layout.pointer_bits(space);
        ty.address_space(ctx).is_some_and(|space| bits(space) < self.pointer_bits)
    }

    /// Whether values of this type can be represented.
    pub fn check_type(&self, ctx: &Context, ty: TypeHandle) -> Result<(), String> {
        if let Some(verdict) = self.verdicts.borrow().get(&ty) {
            return verdict.clone();
        }
        let verdict = match ty.kind(ctx) {
            TypeKind::Void | TypeKind::Int(..=64) | TypeKind::Metadata | TypeKind::Token => Ok(()),
            TypeKind::Float(FloatKind::Half | FloatKind::Float | FloatKind::Double) => Ok(()),
            TypeKind::Pointer(space) => self.class(space).map(drop),
            TypeKind::Vector(element, _) | TypeKind::Array(element, _) => {
                self.check_type(ctx, element)
            }
            TypeKind::Struct if let Some((fields, _)) = ty.fields(ctx) => {
                fields.into_iter().try_for_each(|field| self.check_type(ctx, field))
            }
            TypeKind::Target => OpaqueType::of(ctx, ty).map(drop),
            _ => Err(format!("SPIR-V for OpenCL has no type for `{}`", ty.spelling(ctx))),
        };
        self.verdicts.borrow_mut().insert(ty, verdict.clone());
        verdict
    }

    /// Whether OpenCL lays the type out in memory as the input does.
    pub fn is_plain(&self, ctx: &Context, ty: TypeHandle) -> bool {
        self.natural(ctx, ty).is_some()
    }

    /// Whether an access has less alignment than OpenCL demands of its type, which is undefined there.
    pub fn is_misaligned(&self, ctx: &Context, ty: TypeHandle, align: u32) -> bool {
        ty.kind(ctx) != TypeKind::Target && self.natural_alignment(ctx, ty) > align
    }

    /// The alignment that OpenCL demands of a plain type. Any other is bytes, and needs none.
    pub fn natural_alignment(&self, ctx: &Context, ty: TypeHandle) -> u32 {
        self.natural(ctx, ty).map_or(1, |natural| natural.align as u32)
    }

    /// The type that stands for `ty` in memory. Without a better one it is an array of bytes.
    pub fn storage_type(&self, ctx: &Context, ty: TypeHandle) -> TypeHandle {
        match ty.kind(ctx) {
            _ if self.is_plain(ctx, ty) => ty,
            TypeKind::Int(bits @ ..=64) => ty::int(ctx, container_bits(bits)),
            TypeKind::Pointer(space) if self.class(space).is_ok() => ty,
            _ => {
                let size = self.module.layout.of(ctx, ty).map_or(0, |layout| layout.size);
                ty::array(ctx, ty::int(ctx, 8), size.max(1))
            }
        }
    }

    fn natural(&self, ctx: &Context, ty: TypeHandle) -> Option<Natural> {
        if let Some(known) = self.natural_layouts.borrow().get(&ty) {
            return *known;
        }
        let stated = |natural: &Natural| {
            ty.kind(ctx) == TypeKind::Target
                || self.module.layout.of(ctx, ty).is_some_and(|layout| layout.size == natural.size)
        };
        let natural = self.check_type(ctx, ty).ok().and_then(|()| self.lay_out(ctx, ty));
        let natural = natural.filter(stated);
        self.natural_layouts.borrow_mut().insert(ty, natural);
        natural
    }

    fn lay_out(&self, ctx: &Context, ty: TypeHandle) -> Option<Natural> {
        let scalar =
            |bits: u32| Some(Natural { size: (bits / 8).into(), align: (bits / 8).into() });
        match ty.kind(ctx) {
            TypeKind::Int(bits @ (8 | 16 | 32 | 64)) => scalar(bits),
            TypeKind::Float(float) => scalar(float.bits()),
            TypeKind::Pointer(_) | TypeKind::Target => scalar(self.pointer_bits),
            TypeKind::Vector(element, length) if !is_odd_vector(ctx, ty) => {
                scalar(self.natural(ctx, element)?.size as u32 * 8 * length.next_power_of_two())
            }
            TypeKind::Array(element, length @ 1..) => {
                let Natural { size, align } = self.natural(ctx, element)?;
                Some(Natural { size: size.checked_mul(length)?, align })
            }
            TypeKind::Struct => {
                let (fields, packed) = ty.fields(ctx).filter(|(fields, _)| !fields.is_empty())?;
                let offsets = self.module.layout.field_offsets(ctx, ty)?;
                let mut whole = Natural { size: 0, align: 1 };
                for (field, offset) in fields.into_iter().zip(offsets) {
                    let field = self.natural(ctx, field)?;
                    let align = if packed { 1 } else { field.align };
                    if whole.size.checked_next_multiple_of(align)? != offset {
                        return None;
                    }
                    let size = offset.checked_add(field.size)?;
                    whole = Natural { size, align: whole.align.max(align) };
                }
                Some(Natural { size: whole.size.checked_next_multiple_of(whole.align)?, ..whole })
            }
            _ => None,
        }
    }
}
