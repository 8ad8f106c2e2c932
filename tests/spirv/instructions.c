// Instructions that clang does not write, each against a value worked out from the specification.
#include "tests/spirv/modules.h"

#include <stdio.h>
#include <stdlib.h>

// A body has %a and %b, the same bits as %x and %y, and their vector %ab. It makes the word %r.
static const char before[] = MODULE_CAPABILITIES
    "OpCapability GenericPointer OpCapability BitInstructions OpCapability DotProduct "
    "OpCapability DotProductInput4x8BitPacked OpCapability AtomicFloat32AddEXT OpCapability Groups "
    "OpExtension \"SPV_KHR_bit_instructions\" OpExtension \"SPV_KHR_integer_dot_product\" "
    "OpExtension \"SPV_EXT_shader_atomic_float_add\" %std = OpExtInstImport \"OpenCL.std\" "
    "OpMemoryModel Physical64 OpenCL OpEntryPoint Kernel %test \"test\" %size %table ";

static const char between[] =
    " OpDecorate %size BuiltIn GlobalSize OpDecorate %packed CPacked" MODULE_TYPES
    "%uint2 = OpTypeVector %uint 2 %ulong3 = OpTypeVector %ulong 3 %bool2 = OpTypeVector %bool 2 "
    "%pair = OpTypeStruct %uint %uint %loose = OpTypeStruct %uchar %uint "
    "%packed = OpTypeStruct %uchar %uint %floats = OpTypePointer CrossWorkgroup %float "
    "%generic = OpTypePointer Generic %uint %locals = OpTypePointer Workgroup %uint "
    "%sizes = OpTypePointer Input %ulong3 %input = OpTypePointer Input %ulong "
    "%c0 = OpConstant %uint 0 %c1 = OpConstant %uint 1 %c2 = OpConstant %uint 2 "
    "%c4 = OpConstant %uint 4 %c16 = OpConstant %uint 16 %byte = OpConstant %uchar 9 "
    "%array = OpTypeArray %uint %c2 %arrays = OpTypePointer CrossWorkgroup %array "
    "%initial = OpConstantComposite %array %c4 %c16 %size = OpVariable %sizes Input "
    "%table = OpVariable %arrays CrossWorkgroup %initial "
    "%second = OpSpecConstantOp %uints InBoundsAccessChain %table %c1 "
    "%address = OpSpecConstantOp %uint ConvertPtrToU %second "
    "%low = OpSpecConstantOp %uint UMod %address %c4 "
    "%test = OpFunction %void None %kernel %out = OpFunctionParameter %uints %start = OpLabel "
    "%next = OpPtrAccessChain %uints %out %c1 %a = OpLoad %uint %out %b = OpLoad %uint %next "
    "%x = OpBitcast %float %a %y = OpBitcast %float %b %ab = OpCompositeConstruct %uint2 %a %b ";

struct example {
    cl_uint left, right, expected;
    const char *body;
    const char *annotations; // execution modes and decorations
};

#define REAL(instruction) "%real = " instruction " %r = OpBitcast %uint %real"
#define TRUTH(instruction) "%truth = " instruction " %r = OpSelect %uint %truth %c1 %c0"
#define SECOND(instruction) "%both = " instruction " %r = OpCompositeExtract %uint %both 1"
#define SQUARE_MINUS "%square = OpFMul %float %x %x " REAL("OpFSub %float %square %y")

static void check_examples(const struct example *examples, size_t count)
{
    for (const struct example *example = examples; example < examples + count; example++) {
        char *text;
        if (asprintf(&text, "%s%s%s%s OpStore %%out %%r OpReturn OpFunctionEnd", before,
                     example->annotations ? example->annotations : "", between, example->body) < 0)
            harness_abandon("out of memory");
        cl_program program = module_program_from_text(text);
        module_build(program, NULL);
        cl_uint words[] = {example->left, example->right};
        module_run(program, words, COUNT_OF(words));
        CHECK_THAT(words[0] == example->expected, "%s gives %#x, not %#x", example->body, words[0],
                   example->expected);
        clReleaseProgram(program);
        free(text);
    }
}

TEST(integers)
{
    static const struct example examples[] = {
        {-7, 3, 2, .body = "%r = OpSMod %uint %a %b"},
        {7, -3, -2, .body = "%r = OpSMod %uint %a %b"},
        {-6, 3, 0, .body = "%r = OpSMod %uint %a %b"},
        {-1, 1, 1, .body = SECOND("OpIAddCarry %pair %a %b")},
        {1, 2, 1, .body = SECOND("OpISubBorrow %pair %a %b")},
        {2, 2, 0, .body = SECOND("OpISubBorrow %pair %a %b")},
        {-1, 16, 15, .body = SECOND("OpUMulExtended %pair %a %b")},
        {-1, 16, -1, .body = SECOND("OpSMulExtended %pair %a %b")},
        {3, 0, 0x600, .body = "%r = OpShiftLeftLogical %uint %a %byte"},
        {0xf0, 4, -1, .body = "%r = OpBitFieldSExtract %uint %a %b %c4"},
        {0, 0xff, 0x1e00, .body = "%r = OpBitFieldInsert %uint %a %b %byte %c4"},
        {1, 0, 0x80000000, .body = "%r = OpBitReverse %uint %a"},
        {0xff02, 0xff03, -249, .body = "%r = OpSUDot %uint %a %b PackedVectorFormat4x8Bit"},
        {-1, -1, -1, .body = "%r = OpUDotAccSat %uint %a %a %b PackedVectorFormat4x8Bit"},
        {-5, 0, 0, .body = "%r = OpSatConvertSToU %uint %a"},
        {-5, 0, 0x7fffffff, .body = "%r = OpSatConvertUToS %uint %a"},
    };
    check_examples(examples, COUNT_OF(examples));
}

TEST(reals)
{
    static const struct example examples[] = {
        {0xc0e00000, 0x40400000, 0x40000000, .body = REAL("OpFMod %float %x %y")}, // -7, 3, 2
        {0xc0e00000, 0x40400000, 0xbf800000, .body = REAL("OpFRem %float %x %y")},
        {0x7fc00000, 0, 1, .body = TRUTH("OpFUnordLessThan %bool %x %y")},
        {0x7fc00000, 0, 0, .body = TRUTH("OpFOrdNotEqual %bool %x %y")},
        {1, 0, 0, .body = TRUTH("OpIsNormal %bool %x")},
        {0x3fa00000, 0, 2, "%r = OpConvertFToU %uint %x", "OpDecorate %r FPRoundingMode RTP"},
        {0x7f000000, 0, 0x7fffffff, "%r = OpConvertFToS %uint %x",
         "OpDecorate %group SaturatedConversion %group = OpDecorationGroup OpGroupDecorate %group "
         "%r"},
        // (1 + 2^-12)^2 - (1 + 2^-11) is 2^-24 when fused.
        {0x3f800800, 0x3f801000, 0, SQUARE_MINUS, "OpExecutionMode %test ContractionOff"},
        {0x40400000, 0x3f800000, 0x41000000, .body = SQUARE_MINUS},
        {0x40400000, 0x3f800000, 0xc1000000,
         .body = "%square = OpFMul %float %x %x " REAL("OpFSub %float %y %square")},
    };
    check_examples(examples, COUNT_OF(examples));
}

TEST(composites_and_control)
{
    static const struct example examples[] = {
        {5, 6, 6,
         .body =
             "%made = OpCompositeConstruct %loose %byte %b " SECOND("OpCopyLogical %packed %made")},
        {5, 1, 1, .body = "%r = OpVectorExtractDynamic %uint %ab %b"},
        {5, 6, 5, .body = SECOND("OpVectorShuffle %uint2 %ab %ab 0xffffffff 2")},
        {5, 6, 0,
         .body = "%aa = OpCompositeConstruct %uint2 %a %a %same = OpIEqual %bool2 %ab %aa " TRUTH(
             "OpAll %bool %same")},
        // Two cases share an edge, and the selector takes two words.
        {3, 8, 8,
         .body = "%wide = OpUConvert %ulong %a OpSwitch %wide %other 0x100000003 %other 3 %join 4 "
                 "%join "
                 "%other = OpLabel OpBranch %join %join = OpLabel %r = OpPhi %uint %b %start %c0 "
                 "%other"},
    };
    check_examples(examples, COUNT_OF(examples));
}

TEST(pointers_and_atomics)
{
    static const struct example examples[] = {
        {0, 0, 16, .body = "%r = OpLoad %uint %second"},
        {0, 7, 7, .body = "%r = OpIAdd %uint %low %b"},
        {0, 2, 1,
         .body = "%place = OpInBoundsAccessChain %input %size %b %held = OpLoad %ulong %place "
                 "%r = OpUConvert %uint %held"},
        {0, 0, 0x200,
         .body =
             "%any = OpPtrCastToGeneric %generic %out %r = OpGenericPtrMemSemantics %uint %any"},
        {0, 0, 0,
         .body = "%any = OpPtrCastToGeneric %generic %out "
                 "%narrow = OpGenericCastToPtrExplicit %locals %any Workgroup "
                 "%r = OpConvertPtrToU %uint %narrow"},
        {5, 6, 6, .body = "%r = OpAtomicCompareExchange %uint %next %c1 %c16 %c2 %c4 %a"},
        {6, 6, 4,
         .body = "%old = OpAtomicCompareExchange %uint %next %c1 %c16 %c2 %c4 %a "
                 "%r = OpAtomicLoad %uint %next %c1 %c2"},
        {-1, 6, -1, .body = "%old = OpAtomicSMin %uint %next %c1 %c0 %a %r = OpLoad %uint %next"},
        {0, 0, 1,
         .body = "%old = OpAtomicFlagTestAndSet %bool %next %c1 %c0 " TRUTH(
             "OpAtomicFlagTestAndSet %bool %next %c1 %c0")},
        {0x3f800000, 0x40000000, 0x40400000,
         .body = "%place = OpBitcast %floats %next %old = OpAtomicFAddEXT %float %place %c1 %c0 %x "
                 "%r = OpLoad %uint %next"},
        {5, 6, 6, .body = SECOND("OpGroupBroadcast %uint2 %c2 %ab %c0")},
    };
    check_examples(examples, COUNT_OF(examples));
}
