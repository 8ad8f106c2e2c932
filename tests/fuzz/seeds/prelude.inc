; What every seed starts with. It ends inside the kernel's first block.
OpCapability Addresses OpCapability Kernel OpCapability Linkage OpCapability GenericPointer
OpCapability Int8 OpCapability Int64 OpCapability Float16 OpCapability Float64
OpCapability Vector16 OpCapability ImageBasic OpCapability LiteralSampler OpCapability Groups
OpCapability GroupNonUniformArithmetic OpCapability GroupNonUniformBallot
OpCapability GroupNonUniformVote OpCapability GroupNonUniformClustered
OpCapability GroupNonUniformShuffle OpCapability GroupNonUniformRotateKHR
OpCapability SubgroupShuffleINTEL OpCapability SubgroupBufferBlockIOINTEL
OpCapability DotProduct OpCapability DotProductInput4x8BitPacked OpCapability BitInstructions
OpExtension "SPV_KHR_subgroup_rotate" OpExtension "SPV_INTEL_subgroups"
OpExtension "SPV_KHR_integer_dot_product" OpExtension "SPV_KHR_bit_instructions"
%std = OpExtInstImport "OpenCL.std"
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %test "test" %ids %table %shared %text
OpExecutionMode %test LocalSize 8 1 1
OpExecutionMode %test VecTypeHint 0x40005
%file = OpString "seed.cl"
OpName %out "out"
OpDecorate %ids BuiltIn GlobalInvocationId
OpDecorate %packed CPacked
OpDecorate %table LinkageAttributes "table" Export
OpDecorate %copy FuncParamAttr ByVal
OpDecorateId %out AlignmentId %c4
OpDecorate %narrow SaturatedConversion
OpDecorate %narrow FPRoundingMode RTZ
OpDecorate %group Volatile
%group = OpDecorationGroup
OpGroupDecorate %group %out
%void = OpTypeVoid
%bool = OpTypeBool
%uchar = OpTypeInt 8 0
%uint = OpTypeInt 32 0
%ulong = OpTypeInt 64 0
%half = OpTypeFloat 16
%float = OpTypeFloat 32
%bool4 = OpTypeVector %bool 4
%uint2 = OpTypeVector %uint 2
%uint4 = OpTypeVector %uint 4
%ulong3 = OpTypeVector %ulong 3
%float4 = OpTypeVector %float 4
%c0 = OpConstant %uint 0
%c1 = OpConstant %uint 1
%c2 = OpConstant %uint 2
%c3 = OpConstant %uint 3
%c4 = OpConstant %uint 4
%length = OpConstant %ulong 2
%real = OpConstant %float 1.5
%true = OpConstantTrue %bool
%array = OpTypeArray %uint %length
%pair = OpTypeStruct %uint %uint
%loose = OpTypeStruct %uchar %array
%packed = OpTypeStruct %uchar %array
%event = OpTypeEvent
%sampler = OpTypeSampler
%source = OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly
%target = OpTypeImage %void 2D 0 0 0 0 Unknown WriteOnly
%sampled = OpTypeSampledImage %source
OpTypeForwardPointer %links CrossWorkgroup
%link = OpTypeStruct %links
%links = OpTypePointer CrossWorkgroup %link
%uints = OpTypePointer CrossWorkgroup %uint
%arrays = OpTypePointer CrossWorkgroup %array
%locals = OpTypePointer Workgroup %uint
%generic = OpTypePointer Generic %uint
%privates = OpTypePointer Function %loose
%events = OpTypePointer Function %event
%chars = OpTypePointer UniformConstant %uchar
%sizes = OpTypePointer Input %ulong3
%helper = OpTypeFunction %uint %uint
%kernel = OpTypeFunction %void %uints %privates %source %target
%nothing = OpConstantNull %uchar
%zeros = OpConstantNull %loose
%floats = OpConstantComposite %float4 %real %real %real %real
%initial = OpConstantComposite %array %c3 %c4
%ids = OpVariable %sizes Input
%table = OpVariable %arrays CrossWorkgroup %initial
%shared = OpVariable %locals Workgroup
%text = OpVariable %chars UniformConstant %nothing
%nearest = OpConstantSampler %sampler Clamp 0 Nearest
%second = OpSpecConstantOp %uints InBoundsAccessChain %table %c1
%address = OpSpecConstantOp %uint ConvertPtrToU %second
%low = OpSpecConstantOp %uint UMod %address %c4
%changed = OpSpecConstantOp %loose CompositeInsert %c1 %zeros 1 1
%same = OpFunction %uint None %helper
%given = OpFunctionParameter %uint
%only = OpLabel
OpReturnValue %given
OpFunctionEnd
%test = OpFunction %void None %kernel
%out = OpFunctionParameter %uints
%copy = OpFunctionParameter %privates
%picture = OpFunctionParameter %source
%canvas = OpFunctionParameter %target
%start = OpLabel
%own = OpVariable %privates Function %zeros
%pending = OpVariable %events Function
%a = OpLoad %uint %out Aligned 4
%x = OpConvertUToF %float %a
%narrow = OpConvertFToU %uchar %x
%ab = OpCompositeConstruct %uint2 %a %low
