//! Tables of keywords, from LLVM 15 to 23.

use pliron_llvm::attributes::LinkageAttr;
use wavefold_dialects::{
    Flags, Opcode, Text,
    prelude::{FCmp, ICmp},
};

/// Defines a test of whether a word is in a list.
macro_rules! word_set {
    ($(#[$doc:meta])* $name:ident: $($word:literal)+) => {
        $(#[$doc])*
        pub fn $name(word: &[u8]) -> bool {
            matches!(word, $($word)|+)
        }
    };
}

/// Defines the meaning of each word, and the word for each meaning.
macro_rules! word_table {
    ($read:ident, $write:ident, $enum:ident: $($word:literal $variant:ident)+) => {
        pub fn $read(word: &[u8]) -> Option<$enum> {
            match word { $($word => Some($enum::$variant),)+ _ => None }
        }

        pub fn $write(meaning: &$enum) -> Option<&'static str> {
            #[allow(unreachable_patterns)]
            let word: &[u8] = match meaning { $($enum::$variant => $word,)+ _ => return None };
            str::from_utf8(word).ok()
        }
    };
}

word_table! { linkage, linkage_word, LinkageAttr:
    b"external" ExternalLinkage b"available_externally" AvailableExternallyLinkage
    b"linkonce" LinkOnceAnyLinkage b"linkonce_odr" LinkOnceODRLinkage b"weak" WeakAnyLinkage
    b"weak_odr" WeakODRLinkage b"appending" AppendingLinkage b"internal" InternalLinkage
    b"private" PrivateLinkage b"extern_weak" ExternalWeakLinkage b"common" CommonLinkage
}

word_table! { icmp, icmp_word, ICmp:
    b"eq" EQ b"ne" NE b"slt" SLT b"sle" SLE b"sgt" SGT b"sge" SGE b"ult" ULT b"ule" ULE b"ugt" UGT
    b"uge" UGE
}

word_table! { fcmp, fcmp_word, FCmp:
    b"false" False b"oeq" OEQ b"ogt" OGT b"oge" OGE b"olt" OLT b"ole" OLE b"one" ONE b"ord" ORD
    b"ueq" UEQ b"ugt" UGT b"uge" UGE b"ult" ULT b"ule" ULE b"une" UNE b"uno" UNO b"true" True
}

/// The opcode of an instruction. Loads and stores may yet turn out atomic, and `br` conditional.
pub fn opcode(word: &[u8]) -> Option<Opcode> {
    macro_rules! table {
        ($($word:literal $opcode:ident)+) => {
            match word { $($word => Some(Opcode::$opcode),)+ _ => None }
        };
    }
    table! {
        b"add" Add b"sub" Sub b"mul" Mul b"udiv" UDiv b"sdiv" SDiv b"urem" URem b"srem" SRem
        b"shl" Shl b"lshr" LShr b"ashr" AShr b"and" And b"or" Or b"xor" Xor b"fadd" FAdd
        b"fsub" FSub b"fmul" FMul b"fdiv" FDiv b"frem" FRem b"fneg" FNeg b"icmp" ICmp b"fcmp" FCmp
        b"select" Select b"freeze" Freeze b"trunc" Trunc b"zext" ZExt b"sext" SExt
        b"fptrunc" FPTrunc b"fpext" FPExt b"fptoui" FPToUI b"fptosi" FPToSI b"uitofp" UIToFP
        b"sitofp" SIToFP b"ptrtoint" PtrToInt b"ptrtoaddr" PtrToAddr b"inttoptr" IntToPtr
        b"bitcast" Bitcast b"addrspacecast" AddrSpaceCast b"extractvalue" ExtractValue
        b"insertvalue" InsertValue b"extractelement" ExtractElement b"insertelement" InsertElement
        b"shufflevector" ShuffleVector b"alloca" Alloca b"getelementptr" Gep b"load" Load
        b"store" Store b"fence" Fence b"atomicrmw" AtomicRmw b"cmpxchg" AtomicCmpxchg b"call" Call
        b"va_arg" VaArg b"br" Br b"switch" Switch b"ret" Return b"unreachable" Unreachable
    }
}

/// Whether LLVM 22 still has constant expressions with this opcode.
pub fn is_constant_expression(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, Add | Sub | Xor | Trunc | PtrToInt | PtrToAddr | IntToPtr | Bitcast)
        || matches!(opcode, AddrSpaceCast | Gep | ExtractElement | InsertElement | ShuffleVector)
}

macro_rules! flags {
    ($($word:literal $flag:ident)+) => {
        /// Each flag with its word, in the order that LLVM writes them.
        pub const FLAGS: &[(&str, Flags)] = &[$(($word, Flags::$flag)),+];

        pub fn flag(word: &[u8]) -> Option<Flags> {
            $(if word == $word.as_bytes() { return Some(Flags::$flag); })+
            None
        }
    };
}

flags! {
    "fast" FAST "reassoc" REASSOC "nnan" NNAN "ninf" NINF "nsz" NSZ "arcp" ARCP "contract" CONTRACT
    "afn" AFN "inbounds" INBOUNDS "nusw" NUSW "nuw" NUW "nsw" NSW "exact" EXACT "disjoint" DISJOINT
    "samesign" SAMESIGN "nneg" NNEG "volatile" VOLATILE "tail" TAIL "musttail" MUSTTAIL
    "notail" NOTAIL "alignstack" ALIGNSTACK "inteldialect" INTELDIALECT "unwind" UNWIND
    "inalloca" INALLOCA "swifterror" SWIFTERROR
}

/// The flags that stand before `call`.
pub const TAIL_FLAGS: Flags = Flags::TAIL.union(Flags::MUSTTAIL).union(Flags::NOTAIL);
/// The flags that stand after `asm`.
pub const ASM_FLAGS: Flags = Flags::ALIGNSTACK.union(Flags::INTELDIALECT).union(Flags::UNWIND);

/// The flags that may follow an instruction's keyword.
pub fn flags_after(opcode: Opcode) -> Flags {
    use Opcode::*;
    match opcode {
        Add | Sub | Mul | Shl | Trunc => Flags::NUW | Flags::NSW,
        UDiv | SDiv | LShr | AShr => Flags::EXACT,
        Or => Flags::DISJOINT,
        ICmp => Flags::SAMESIGN,
        ZExt => Flags::NNEG,
        UIToFP => Flags::NNEG | Flags::FAST,
        SIToFP => Flags::FAST,
        FAdd | FSub | FMul | FDiv | FRem | FNeg | FCmp | FPTrunc | FPExt | Select | Call => {
            Flags::FAST
        }
        Gep => Flags::INBOUNDS | Flags::NUSW | Flags::NUW,
        Load | Store => Flags::VOLATILE,
        Alloca => Flags::INALLOCA | Flags::SWIFTERROR,
        _ => Flags::empty(),
    }
}

word_set! { is_function_attribute:
    b"alignstack" b"allockind" b"allocsize" b"alwaysinline" b"argmemonly" b"builtin" b"cold"
    b"convergent" b"coro_elide_safe" b"coro_only_destroy_when_complete" b"denormal_fpenv"
    b"disable_sanitizer_instrumentation" b"flatten" b"fn_ret_thunk_extern" b"hot"
    b"hybrid_patchable" b"inaccessiblemem_or_argmemonly" b"inaccessiblememonly" b"inlinehint"
    b"jumptable" b"memory" b"minsize" b"mustprogress" b"naked" b"nobuiltin" b"nocallback"
    b"nocf_check" b"nocreateundeforpoison" b"nodivergencesource" b"noduplicate" b"nofree"
    b"noimplicitfloat" b"noinline" b"noipa" b"nomerge" b"nonlazybind" b"nooutline" b"noprofile"
    b"norecurse" b"noredzone" b"noreturn" b"nosanitize_bounds" b"nosanitize_coverage" b"nosync"
    b"nounwind" b"null_pointer_is_valid" b"optdebug" b"optforfuzzing" b"optnone" b"optsize"
    b"preallocated" b"presplitcoroutine" b"readnone" b"readonly" b"returns_twice" b"safestack"
    b"sanitize_address" b"sanitize_alloc_token" b"sanitize_hwaddress" b"sanitize_memory"
    b"sanitize_memtag" b"sanitize_numerical_stability" b"sanitize_realtime"
    b"sanitize_realtime_blocking" b"sanitize_thread" b"sanitize_type" b"shadowcallstack"
    b"skipprofile" b"speculatable" b"speculative_load_hardening" b"ssp" b"sspreq" b"sspstrong"
    b"strictfp" b"uwtable" b"vscale_range" b"willreturn" b"writeonly"
}

/// What follows the word of a parameter's attribute.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    Nothing,
    Alignment,
    Brackets,
    /// Brackets, in newer versions.
    MaybeBrackets,
    Type,
}

pub fn parameter_attribute(word: &[u8]) -> Option<Takes> {
    Some(match word {
        b"allocalign" | b"allocptr" | b"dead_on_unwind" | b"immarg" | b"inreg" | b"nest"
        | b"noalias" | b"nocapture" | b"noext" | b"nofree" | b"nonnull" | b"noundef"
        | b"readnone" | b"readonly" | b"returned" | b"signext" | b"swiftasync" | b"swifterror"
        | b"swiftself" | b"writable" | b"writeonly" | b"zeroext" => Takes::Nothing,
        b"align" => Takes::Alignment,
        b"alignstack"
        | b"captures"
        | b"dereferenceable"
        | b"dereferenceable_or_null"
        | b"initializes"
        | b"nofpclass"
        | b"range" => Takes::Brackets,
        b"dead_on_return" => Takes::MaybeBrackets,
        b"byref" | b"byval" | b"elementtype" | b"inalloca" | b"preallocated" | b"sret" => {
            Takes::Type
        }
        _ => return None,
    })
}

word_set! {
    /// Whether the word may stand between a symbol's linkage and the rest.
    is_symbol_prefix:
    b"dso_local" b"dso_preemptable" b"default" b"hidden" b"protected" b"dllimport" b"dllexport"
}

word_set! { is_unnamed_addr: b"unnamed_addr" b"local_unnamed_addr" }

word_set! { is_sanitizer_mark:
    b"no_sanitize_address" b"no_sanitize_hwaddress" b"sanitize_memtag" b"sanitize_address_dyninit"
}

word_set! { is_comdat_kind: b"any" b"exactmatch" b"largest" b"nodeduplicate" b"samesize" }

word_set! { is_debug_record:
    b"dbg_value" b"dbg_declare" b"dbg_assign" b"dbg_label" b"dbg_declare_value"
}

word_set! { is_cpu_convention:
    b"aarch64_sve_vector_pcs" b"aarch64_vector_pcs" b"anyregcc" b"arm_aapcs_vfpcc" b"arm_aapcscc"
    b"arm_apcscc" b"cxx_fast_tlscc" b"ghccc" b"intel_ocl_bicc" b"preserve_allcc" b"preserve_mostcc"
    b"preserve_nonecc" b"swiftcc" b"swifttailcc" b"tailcc" b"win64cc" b"x86_64_sysvcc"
    b"x86_fastcallcc" b"x86_regcallcc" b"x86_stdcallcc" b"x86_thiscallcc" b"x86_vectorcallcc"
}

/// The conventions that matter on a GPU, with the numbers that `cc 91` gives them by.
const CONVENTIONS: [(u32, &str); 19] = [
    (0, ""),
    (8, "fastcc"),
    (9, "coldcc"),
    (71, "ptx_kernel"),
    (72, "ptx_device"),
    (75, "spir_func"),
    (76, "spir_kernel"),
    (87, "amdgpu_vs"),
    (88, "amdgpu_gs"),
    (89, "amdgpu_ps"),
    (90, "amdgpu_cs"),
    (91, "amdgpu_kernel"),
    (93, "amdgpu_hs"),
    (95, "amdgpu_ls"),
    (96, "amdgpu_es"),
    (100, "amdgpu_gfx"),
    (104, "amdgpu_cs_chain"),
    (105, "amdgpu_cs_chain_preserve"),
    (124, "amdgpu_gfx_whole_wave"),
];

pub fn is_calling_convention(word: &[u8]) -> bool {
    CONVENTIONS[1..].iter().any(|(_, name)| name.as_bytes() == word) || is_cpu_convention(word)
}

pub fn numbered_convention(number: u32) -> Text {
    let known = CONVENTIONS.iter().find(|known| known.0 == number);
    known.map_or_else(|| format!("cc{number}").into(), |known| known.1.into())
}

/// Why a word of valid LLVM is refused, and the way out.
pub fn refusal(word: &[u8]) -> Option<&'static str> {
    Some(match word {
        b"invoke" | b"landingpad" | b"resume" | b"catchswitch" | b"catchpad" | b"catchret"
        | b"cleanuppad" | b"cleanupret" => {
            "GPUs have no exceptions; compile with -fno-exceptions, or run `opt -passes=lower-invoke,simplifycfg`"
        }
        b"callbr" | b"indirectbr" | b"blockaddress" => {
            "blocks have no addresses here; use `br` or `switch` in place of a computed goto or `asm goto`"
        }
        b"ifunc" => "GPU loaders run no resolvers; call the chosen function directly",
        b"elementwise" | b"fmaximumnum" | b"fminimumnum" => {
            "it is new in LLVM 23; write a `cmpxchg` loop, or one atomic for each element"
        }
        b"vscale" => "GPUs have no scalable vectors; use a fixed length",
        b"dso_local_equivalent" | b"no_cfi" | b"ptrauth" | b"x86_mmx" | b"x86_amx" => {
            "it exists only for CPUs; pass the device side of the compilation"
        }
        b"b1" | b"b8" | b"b16" | b"b32" | b"b64" | b"b128" => {
            "LLVM 22, which reads our output, has no byte types; use the integer type of that width"
        }
        _ => return None,
    })
}
