// The API's side of SPIR-V: making, specialising, linking and refusing modules.
#include "tests/spirv/modules.h"

#include <CL/cl_ext.h>
#include <CL/cl_weft_khronos.h>
#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MODEL " OpMemoryModel Physical64 OpenCL "
#define ENTRY MODEL " OpEntryPoint Kernel %test \"test\" "
#define START                                                                                      \
    " %test = OpFunction %void None %kernel %out = OpFunctionParameter %uints %start = OpLabel "
#define END " OpReturn OpFunctionEnd "

static const char stores_seven[] = MODULE_CAPABILITIES ENTRY MODULE_TYPES
    "%seven = OpConstant %uint 7" START "OpStore %out %seven" END;

// Gives 1000 * flag + the length of an array of (small + large >> 32) words.
static const char specialised[] = MODULE_CAPABILITIES ENTRY
    "OpDecorate %flag SpecId 1 OpDecorate %small SpecId 2 OpDecorate %large SpecId 30" MODULE_TYPES
    "%flag = OpSpecConstantFalse %bool %small = OpSpecConstant %uchar 3 "
    "%large = OpSpecConstant %ulong 0x200000000 %zero = OpConstant %uint 0 %one = OpConstant %uint "
    "1 "
    "%shift = OpConstant %uint 32 %thousand = OpConstant %uint 1000 "
    "%wide = OpSpecConstantOp %ulong UConvert %small "
    "%high = OpSpecConstantOp %ulong ShiftRightLogical %large %shift "
    "%length = OpSpecConstantOp %ulong IAdd %wide %high "
    "%base = OpSpecConstantOp %uint Select %flag %thousand %zero "
    "%array = OpTypeArray %uint %length %arrays = OpTypePointer CrossWorkgroup %array" START
    "%whole = OpBitcast %arrays %out %end = OpPtrAccessChain %uints %whole %one %zero "
    "%count = OpPtrDiff %uint %end %out %sum = OpIAdd %uint %count %base OpStore %out %sum" END;

static cl_uint result_of(cl_program program)
{
    cl_uint word = 0;
    module_run(program, &word, 1);
    return word;
}

static cl_uint build_and_run(cl_program program)
{
    module_build(program, NULL);
    return result_of(program);
}

TEST(the_device_lists_its_spirv)
{
    char text[128] = "";
    CHECK_CL(clGetDeviceInfo(harness_device(), CL_DEVICE_IL_VERSION, sizeof text, text, NULL));
    CHECK_CONTAINS(text,
                   "SPIR-V_1.0 SPIR-V_1.1 SPIR-V_1.2 SPIR-V_1.3 SPIR-V_1.4 SPIR-V_1.5 SPIR-V_1.6");
    const char *set = "";
    CHECK_CL(clGetDeviceInfo(harness_device(), CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS,
                             sizeof set, (void *)&set, NULL));
    CHECK_CONTAINS(set, "OpenCL.std");
    cl_uint capabilities[128] = {0};
    CHECK_CL(clGetDeviceInfo(harness_device(), CL_DEVICE_SPIRV_CAPABILITIES, sizeof capabilities,
                             capabilities, NULL));
    bool has_images = false;
    for (size_t i = 0; i < COUNT_OF(capabilities); i++) {
        has_images |= capabilities[i] == SpvCapabilityImageBasic;
        CHECK(capabilities[i] != SpvCapabilityPipes);
    }
    CHECK(has_images);
}

TEST(each_version_runs_under_the_extension_name)
{
    clCreateProgramWithILKHR_fn create =
        clGetExtensionFunctionAddressForPlatform(harness_platform(), "clCreateProgramWithILKHR");
    struct module module = module_assemble(stores_seven);
    for (cl_uint minor = 0; CHECK(create != NULL) && minor <= 6; minor++) {
        ((cl_uint *)module.bytes)[1] = 0x10000 | minor << 8;
        cl_program program = create(harness_context(), module.bytes, module.size, NULL);
        CHECK_EQUAL(build_and_run(program), 7);
        clReleaseProgram(program);
    }
    free(module.bytes);
}

TEST(constants_are_specialised_for_the_next_build)
{
    cl_program program = module_program_from_text(specialised);
    CHECK_EQUAL(build_and_run(program), 5);
    CHECK_CL(clSetProgramSpecializationConstant(program, 1, 1, &(cl_uchar){2}));
    CHECK_CL(clSetProgramSpecializationConstant(program, 2, 1, &(cl_uchar){9}));
    CHECK_CL(clSetProgramSpecializationConstant(program, 2, 1, &(cl_uchar){200}));
    CHECK_CL(clSetProgramSpecializationConstant(program, 30, 8, &(cl_ulong){40ULL << 32}));
    CHECK_EQUAL(result_of(program), 5);
    CHECK_EQUAL(build_and_run(program), 1240);
    CHECK_CL(clSetProgramSpecializationConstant(program, 1, 1, &(cl_uchar){0}));
    CHECK_EQUAL(build_and_run(program), 240);

    struct module original = module_assemble(specialised);
    char returned[1024];
    size_t size = 0;
    CHECK_CL(clGetProgramInfo(program, CL_PROGRAM_IL, sizeof returned, returned, &size));
    CHECK(size == original.size && !memcmp(returned, original.bytes, size));
    free(original.bytes);
    clReleaseProgram(program);
}

TEST(bad_specialisations_are_refused)
{
    cl_program program = module_program_from_text(specialised);
    cl_ulong value = 1;
    CHECK_CODE(clSetProgramSpecializationConstant(program, 3, 1, &value), CL_INVALID_SPEC_ID);
    CHECK_CODE(clSetProgramSpecializationConstant(program, 30, 4, &value), CL_INVALID_VALUE);
    CHECK_CODE(clSetProgramSpecializationConstant(program, 30, 8, NULL), CL_INVALID_VALUE);
    clReleaseProgram(program);
    program = harness_program("kernel void test() {}", NULL);
    CHECK_CODE(clSetProgramSpecializationConstant(program, 1, 1, &value), CL_INVALID_PROGRAM);
    clReleaseProgram(program);
}

TEST(a_module_links_with_source)
{
    cl_program parts[] = {
        module_program_from_text(
            MODULE_CAPABILITIES MODEL
            "OpEntryPoint Kernel %test \"test\" %bias OpDecorate %twice LinkageAttributes "
            "\"twice\" "
            "Import OpDecorate %bias LinkageAttributes \"bias\" Import" MODULE_TYPES
            "%unary = OpTypeFunction %uint %uint %bias = OpVariable %uints CrossWorkgroup "
            "%twice = OpFunction %uint None %unary %value = OpFunctionParameter %uint "
            "OpFunctionEnd" START
            "%held = OpLoad %uint %bias %result = OpFunctionCall %uint %twice %held "
            "OpStore %out %result" END),
        clCreateProgramWithSource(
            harness_context(), 1,
            &(const char *){"global uint bias = 21; uint twice(uint n) { return 2 * n; }"}, NULL,
            NULL)};
    CHECK_CODE(clBuildProgram(parts[0], 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        CHECK_CL(clCompileProgram(parts[i], 0, NULL, "-cl-std=CL3.0", 0, NULL, NULL, NULL, NULL));
    cl_program linked = clLinkProgram(harness_context(), 0, NULL, NULL, 2, parts, NULL, NULL, NULL);
    CHECK_EQUAL(result_of(linked), 42);
    char *log = harness_build_log(linked);
    CHECK_THAT(!*log, "the log says %s", log);
    free(log);
    clReleaseProgram(linked);
    clReleaseProgram(parts[0]);
    clReleaseProgram(parts[1]);
}

TEST(kernels_keep_their_names_and_modes)
{
    cl_program program = module_program_from_text(
        MODULE_CAPABILITIES ENTRY "OpEntryPoint Kernel %test \"again\" OpExecutionMode %test "
                                  "LocalSize 4 2 1 OpName %out \"out\" "
                                  "OpDecorate %inner LinkageAttributes \"test\" Export OpDecorate "
                                  "%out FuncParamAttr NoWrite" MODULE_TYPES START END
                                  "%inner = OpFunction %void None %kernel %in = "
                                  "OpFunctionParameter %uints %body = OpLabel" END);
    module_build(program, "-cl-kernel-arg-info");
    char text[64] = "";
    CHECK_CL(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof text, text, NULL));
    CHECK_CONTAINS(text, "test;again");
    cl_kernel kernel = clCreateKernel(program, "again", NULL);
    size_t required[3] = {0};
    CHECK_CL(clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                      sizeof required, required, NULL));
    CHECK(required[0] == 4 && required[1] == 2 && required[2] == 1);
    CHECK_CL(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, sizeof text, text, NULL));
    CHECK_CONTAINS(text, "out");
    cl_kernel_arg_type_qualifier qualifier = 0;
    CHECK_CL(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifier,
                                &qualifier, NULL));
    CHECK_EQUAL(qualifier, CL_KERNEL_ARG_TYPE_CONST);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
}

static void check_refused(const void *bytes, size_t size)
{
    cl_int code;
    CHECK(!clCreateProgramWithIL(harness_context(), bytes, size, &code));
    CHECK_CODE(code, CL_INVALID_VALUE);
}

static void check_text_refused(const char *text)
{
    struct module module = module_assemble(text);
    check_refused(module.bytes, module.size);
    free(module.bytes);
}

CHILD_TEST(offers_invalid_modules)
{
    check_text_refused(MODULE_CAPABILITIES ENTRY MODULE_TYPES "%half = OpConstant %float 0.5" START
                                                              "OpStore %out %half" END);
    check_text_refused(MODULE_CAPABILITIES "OpMemoryModel Physical32 OpenCL");
    // The validator is not shown these as they are: a merge that swallows a store, a parent with
    // two values, and a mode of a function that is no kernel.
    check_text_refused(MODULE_CAPABILITIES ENTRY MODULE_TYPES "%one = OpConstant %uint 1" START
                                                              "!0x600f7 !1 !0 !0x3003e !2 !3" END);
    check_text_refused(
        MODULE_CAPABILITIES ENTRY MODULE_TYPES
        "%one = OpConstant %uint 1 %two = OpConstant %uint 2" START
        "OpBranch %next %next = OpLabel %either = OpPhi %uint %one %start %two %start" END);
    check_text_refused(MODULE_CAPABILITIES MODEL
                       "OpExecutionMode %test ContractionOff" MODULE_TYPES START END);
    struct module module = module_assemble(stores_seven);
    check_refused(NULL, module.size);
    check_refused(module.bytes, 0);
    check_refused(module.bytes, module.size - 1);
    check_refused(module.bytes, module.size - sizeof(cl_uint));
    check_refused("kernel void test() {}", 21);
    cl_uint *words = module.bytes;
    words[1] = 0x10700;
    check_refused(words, module.size);
    words[0] = __builtin_bswap32(words[0]);
    check_refused(words, module.size);
    free(words);
}

TEST(an_invalid_module_is_refused_with_the_reason)
{
    static const char *const reasons[] = {
        "OpStore Pointer", "not Physical64",     "whole number of words",
        "OpFunctionEnd",   "this is not SPIR-V", "SPIR-V 1.7",
        "byte order"};
    struct harness_outcome outcome =
        harness_spawn("offers_invalid_modules", (const char *[]){"WEFT_LOG=1", NULL});
    CHECK_EQUAL(outcome.status, 0);
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        CHECK_CONTAINS(outcome.output, reasons[i]);
    free(outcome.output);
}

TEST(what_the_device_lacks_fails_the_build_by_name)
{
    static const char *const cases[][2] = {
        {MODULE_CAPABILITIES "OpCapability Pipes" MODEL, "capability Pipes"},
        {MODULE_CAPABILITIES MODEL "OpDecorate %uint !6000" MODULE_TYPES, "decoration 6000"},
        {MODULE_CAPABILITIES ENTRY "OpExecutionMode %test Initializer" MODULE_TYPES START END,
         "execution mode 33"},
        {MODULE_CAPABILITIES MODEL MODULE_TYPES
         "%huge = OpConstant %ulong 0x4000000000000001 %array = OpTypeArray %uint %huge",
         "passes the limit"},
        {MODULE_CAPABILITIES MODEL MODULE_TYPES
         "%huge = OpConstant %uint 0xffffffff %array = OpTypeArray %uint %huge "
         "%zeros = OpConstantNull %array %most = OpSpecConstantOp %array CompositeInsert %huge "
         "%zeros 0",
         "limit of 65535 parts"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cl_program program = module_program_from_text(cases[i][0]);
        CHECK_CODE(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
        char *log = harness_build_log(program);
        CHECK_CONTAINS(log, cases[i][1]);
        free(log);
        clReleaseProgram(program);
    }
}

TEST(weftc_takes_a_module_with_lines)
{
    struct module module = module_assemble(MODULE_CAPABILITIES ENTRY
                                           "%file = OpString \"lines.cl\"" MODULE_TYPES
                                           "%seven = OpConstant %uint 7" START
                                           "OpLine %file 12 1 OpStore %out %seven OpNoLine" END);
    char path[4096];
    snprintf(path, sizeof path, "%s/lines.spv", harness_scratch());
    FILE *file = fopen(path, "we");
    CHECK(file && fwrite(module.bytes, module.size, 1, file) && !fclose(file));
    free(module.bytes);
    const char *weftc = WEFT_BUILD_DIR "/weftc";
    struct harness_outcome outcome =
        harness_command((const char *[]){weftc, "--verify", "--ir=inline", path, NULL}, NULL);
    CHECK_EQUAL(outcome.status, 0);
    CHECK_CONTAINS(outcome.output, "filename: \"lines.cl\"");
    CHECK_CONTAINS(outcome.output, "line: 12");
    free(outcome.output);
}
