//! The instructions that pliron-spirv lacks. Each is named as in SPIR-V's grammar.

use pliron::derive::pliron_op;

macro_rules! define_ops {
    ($($(#[$doc:meta])* $name:ident = $id:literal;)+) => {$(
        $(#[$doc])*
        #[pliron_op(name = $id, format, verifier = "succ")]
        pub(crate) struct $name;
    )+};
}

define_ops! {
    /// The address of the input variable that its `BuiltInAttr` names.
    BuiltInOp = "spirvx.BuiltIn";
    ConstantSamplerOp = "spirvx.ConstantSampler";
    SampledImageOp = "spirvx.SampledImage";
    ImageSampleExplicitLodOp = "spirvx.ImageSampleExplicitLod";
    ImageReadOp = "spirvx.ImageRead";
    ImageWriteOp = "spirvx.ImageWrite";
    ImageQuerySizeOp = "spirvx.ImageQuerySize";
    ImageQuerySizeLodOp = "spirvx.ImageQuerySizeLod";
    ImageQueryFormatOp = "spirvx.ImageQueryFormat";
    ImageQueryOrderOp = "spirvx.ImageQueryOrder";
}
