// What DPC++ and Khronos's translator write, though Debian's validator refuses it or has no name
// for it. `!N` is the assembler's way to give a word as a number.
#include "tests/spirv/modules.h"

#include <CL/cl_weft_khronos.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXTENSION(name)                                                                            \
    ((__typeof__(&(name)))clGetExtensionFunctionAddressForPlatform(harness_platform(), #name))

struct parts {
    const char *head, *notes, *types, *body;
};

static cl_program build(struct parts parts)
{
    char text[8192];
    snprintf(
        text, sizeof text, "%s %s %s %s %s %s %s %s OpReturn OpFunctionEnd",
        MODULE_CAPABILITIES "OpCapability GenericPointer", parts.head ?: "",
        "OpMemoryModel Physical64 OpenCL OpEntryPoint Kernel %test \"test\"", parts.notes ?: "",
        MODULE_TYPES "%zero = OpConstant %uint 0 %one = OpConstant %uint 1 %two = OpConstant %uint "
                     "2 %seven = OpConstant %uint 7",
        parts.types ?: "",
        "%test = OpFunction %void None %kernel %out = OpFunctionParameter %uints %start = OpLabel",
        parts.body);
    cl_program program = module_program_from_text(text);
    module_build(program, NULL);
    return program;
}

// The kernel finds 2 in its argument.
static void check_stores_seven(struct parts parts)
{
    cl_program program = build(parts);
    cl_uint word = 2;
    module_run(program, &word, 1);
    CHECK_THAT(word == 7, "%u from %s", word, parts.body);
    clReleaseProgram(program);
}

TEST(debug_information_is_not_judged)
{
    check_stores_seven((struct parts){
        "%debug = OpExtInstImport \"OpenCL.DebugInfo.100\"", "%name = OpString \"uint\"",
        "%basic = OpExtInst %void %debug DebugTypeBasic %name %seven Unsigned "
        "%const = OpExtInst %void %debug DebugTypeQualifier %basic ConstType "
        "%pointer = OpExtInst %void %debug DebugTypePointer %const CrossWorkgroup None",
        "OpStore %out %seven"});
}

TEST(control_flow_is_as_llvm_had_it)
{
    check_stores_seven((struct parts){.body = "%n = OpLoad %uint %out OpSwitch %n %other 1 %end 2 "
                                              "%end %other = OpLabel OpBranch %end "
                                              "%end = OpLabel %result = OpPhi %uint %seven %start "
                                              "%seven %start %one %other OpStore %out %result"});
    check_stores_seven((struct parts){
        .body =
            "OpBranch %first %second = OpLabel OpStore %out %sum OpBranch %end "
            "%first = OpLabel %sum = OpIAdd %uint %seven %zero OpBranch %second %end = OpLabel"});
    check_stores_seven((struct parts){
        .body = "OpBranch %loop %loop = OpLabel %n = OpPhi %uint %zero %start %next %loop "
                "%next = OpIAdd %uint %n %one OpLoopMerge %end %loop DontUnroll %done = OpIEqual "
                "%bool %next %seven "
                "OpBranchConditional %done %end %loop %end = OpLabel OpStore %out %next"});
}

TEST(a_failed_exchange_may_ask_to_release)
{
    check_stores_seven((struct parts){
        .types = "%both = OpConstant %uint 0x208",
        .body = "%found = OpAtomicCompareExchange %uint %out %one %both %both %seven %two"});
}

TEST(an_interface_may_leave_a_variable_out)
{
    check_stores_seven((struct parts){.types = "%held = OpVariable %uints CrossWorkgroup %seven",
                                      .body = "%n = OpLoad %uint %held OpStore %out %n"});
}

TEST(hints_and_newer_capabilities_pass)
{
    check_stores_seven(
        (struct parts){"OpCapability !6999 OpCapability MemoryAccessAliasingINTEL OpCapability "
                       "FPFastMathModeINTEL "
                       "OpExtension \"SPV_INTEL_memory_access_aliasing\" OpExtension "
                       "\"SPV_INTEL_fp_fast_math_mode\" OpExtension \"SPV_NEW_hint\"",
                       "OpDecorate %sum FPFastMathMode !0x30000",
                       "%domain = OpAliasDomainDeclINTEL %scope = OpAliasScopeDeclINTEL %domain "
                       "%list = OpAliasScopeListDeclINTEL %scope %half = OpConstant %float 3.5",
                       "%sum = OpFAdd %float %half %half %n = OpConvertFToU %uint %sum OpStore "
                       "%out %n NoAliasINTELMask %list"});
}

TEST(a_boolean_vector_has_elements)
{
    check_stores_seven(
        (struct parts){.types = "%bool4 = OpTypeVector %bool 4 %flags = OpTypePointer Function "
                                "%bool4 %flag = OpTypePointer Function %bool "
                                "%none = OpConstantNull %bool4 %true = OpConstantTrue %bool",
                       .body = "%all = OpVariable %flags Function %none %n = OpLoad %uint %out "
                               "%third = OpAccessChain %flag %all %n OpStore %third %true "
                               "%now = OpLoad %bool4 %all %is_set = OpCompositeExtract %bool %now "
                               "2 %is_other_set = OpCompositeExtract %bool %now 0 "
                               "%first = OpSelect %uint %is_set %seven %one %result = OpSelect "
                               "%uint %is_other_set %one %first OpStore %out %result"});
}

TEST(an_intrinsic_may_be_imported)
{
    check_stores_seven((struct parts){
        .notes = "OpDecorate %less LinkageAttributes \"llvm.usub.sat.i32\" Import",
        .types =
            "%binary = OpTypeFunction %uint %uint %uint %less = OpFunction %uint None %binary "
            "%left = OpFunctionParameter %uint %right = OpFunctionParameter %uint OpFunctionEnd",
        .body = "%n = OpLoad %uint %out %rest = OpFunctionCall %uint %less %n %seven %sum = OpIAdd "
                "%uint %rest %seven OpStore %out %sum"});
}

TEST(a_format_may_be_in_any_memory)
{
    check_stores_seven((struct parts){
        "OpExtension \"SPV_EXT_relaxed_printf_string_address_space\" %std = OpExtInstImport "
        "\"OpenCL.std\"",
        .types = "%chars = OpTypePointer CrossWorkgroup %uchar %any = OpTypePointer Generic %uchar "
                 "%end = OpConstantNull %uchar %text = OpVariable %chars CrossWorkgroup %end",
        "%format = OpPtrCastToGeneric %any %text %status = OpExtInst %uint %std printf %format "
        "%sum = OpIAdd %uint %status %seven OpStore %out %sum"});
}

TEST(a_kernel_may_require_a_number_of_sub_groups)
{
    cl_program program = build((struct parts){
        "OpCapability SubgroupDispatch OpCapability GroupUniformArithmeticKHR OpExtension "
        "\"SPV_KHR_uniform_group_instructions\"",
        "OpExecutionMode %test SubgroupSize 4 OpExecutionMode %test SubgroupsPerWorkgroup 3",
        .body = "%power = OpGroupIMulKHR %uint %two Reduce %two OpStore %out %power"});
    cl_kernel kernel = clCreateKernel(program, "test", NULL);
    size_t count = 0, items = 24;
    CHECK_CL(clGetKernelSubGroupInfo(kernel, NULL, CL_KERNEL_COMPILE_NUM_SUB_GROUPS, 0, NULL,
                                     sizeof count, &count, NULL));
    CHECK_EQUAL(count, 3);
    cl_uint power = 0;
    cl_mem buffer = harness_buffer(sizeof power, NULL);
    SET_ARGUMENT(kernel, 0, buffer);
    CHECK_CODE(
        clEnqueueNDRangeKernel(harness_queue(), kernel, 1, NULL, &items, &items, 0, NULL, NULL),
        CL_INVALID_WORK_GROUP_SIZE);
    CHECK_CL(clEnqueueNDRangeKernel(harness_queue(), kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
    harness_read(buffer, sizeof power, &power);
    CHECK_EQUAL(power, 1 << 12);
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
}

TEST(the_host_reaches_a_variable_by_name)
{
    // 6188 is HostAccessINTEL, and then 0 allows reading alone and 2 writing too.
    cl_program program = build((struct parts){
        .notes = "OpDecorate %given !6188 !2 \"given\" OpDecorate %total !6188 !0 \"total\"",
        .types =
            "%given = OpVariable %uints CrossWorkgroup %total = OpVariable %uints CrossWorkgroup",
        .body = "%n = OpLoad %uint %given %sum = OpIAdd %uint %n %two OpStore %total %sum"});
    __auto_type get = EXTENSION(clEnqueueReadGlobalVariableINTEL);
    __auto_type set = EXTENSION(clEnqueueWriteGlobalVariableINTEL);
    cl_command_queue queue = harness_queue();
    cl_uint five = 5, word = 0, *address = NULL;
    CHECK_CL(set(queue, program, "given", CL_FALSE, 4, 0, &five, 0, NULL, NULL));
    module_run(program, &word, 1);
    CHECK_CL(get(queue, program, "total", CL_TRUE, 4, 0, &word, 0, NULL, NULL));
    CHECK_EQUAL(word, 7);
    size_t size = 0;
    CHECK_CL(EXTENSION(clGetDeviceGlobalVariablePointerINTEL)(harness_device(), program, "total",
                                                              &size, (void **)&address));
    CHECK(size == 4 && address && *address == 7);
    CHECK_CODE(set(queue, program, "total", CL_TRUE, 4, 0, &five, 0, NULL, NULL),
               CL_INVALID_OPERATION);
    CHECK_CODE(set(queue, program, "given", CL_TRUE, 4, 1, &five, 0, NULL, NULL), CL_INVALID_VALUE);
    CHECK_CODE(get(queue, program, "other", CL_TRUE, 4, 0, &word, 0, NULL, NULL),
               CL_INVALID_ARG_VALUE);

    cl_event gate = clCreateUserEvent(harness_context(), NULL);
    CHECK_CL(get(queue, program, "given", CL_FALSE, 4, 0, &word, 1, &gate, NULL));
    clReleaseProgram(program);
    CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK_CL(clFinish(queue));
    CHECK_EQUAL(word, 5);
    clReleaseEvent(gate);
}

CHILD_TEST(asserts_that_the_word_is_two)
{
    cl_program program = build((struct parts){
        .notes = "OpDecorate %fail LinkageAttributes \"__devicelib_assert_fail\" Import",
        .types = "%any = OpTypePointer Generic %uchar %letters = OpConstant %uint 0x6e7325 %id = "
                 "OpConstant %ulong 9 %held = OpVariable %uints CrossWorkgroup %letters "
                 "%generic = OpTypePointer Generic %uint "
                 "%report = OpTypeFunction %void %any %any %uint %any %ulong %ulong %ulong %fail = "
                 "OpFunction %void None %report "
                 "%a = OpFunctionParameter %any %b = OpFunctionParameter %any %c = "
                 "OpFunctionParameter %uint %d = OpFunctionParameter %any "
                 "%e = OpFunctionParameter %ulong %f = OpFunctionParameter %ulong %g = "
                 "OpFunctionParameter %ulong OpFunctionEnd",
        .body = "%n = OpLoad %uint %out %holds = OpIEqual %bool %n %two OpBranchConditional %holds "
                "%end %wrong %wrong = OpLabel "
                "%words = OpPtrCastToGeneric %generic %held %text = OpBitcast %any %words "
                "%none = OpFunctionCall %void %fail %text %text %seven %text %id %id %id OpBranch "
                "%end %end = OpLabel"});
    module_run(program, &(cl_uint){2}, 1);
    cl_kernel kernel = clCreateKernel(program, "test", NULL);
    cl_mem buffer = harness_buffer(sizeof(cl_uint), NULL);
    SET_ARGUMENT(kernel, 0, buffer);
    cl_event event;
    CHECK_CL(clEnqueueNDRangeKernel(harness_queue(), kernel, 1, NULL, &(size_t){100}, NULL, 0, NULL,
                                    &event));
    CHECK_CODE(clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    clReleaseEvent(event);
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
}

TEST(a_false_assertion_fails_its_command)
{
    struct harness_outcome outcome =
        harness_spawn("asserts_that_the_word_is_two", (const char *[]){NULL});
    CHECK_EQUAL(outcome.status, 0);
    CHECK_CONTAINS(outcome.output,
                   "an assertion is false for work-item (9, 9, 9)\n  line 7 of %sn: %sn");
    free(outcome.output);
}

// The loop of SYCL's rounded ranges sums 0, 2 and 4. The others nearly match it.
TEST(a_loop_may_keep_its_test_in_a_flag)
{
    static const struct {
        const char *tested, *limit, *added;
        cl_uint sum;
    } cases[] = {{"%next", "%limit", "%zero", 6},
                 {"%next", "%limit", "%i", 7},
                 {"%i", "%limit", "%zero", 12},
                 {"%next", "%two", "%zero", 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char body[1024];
        snprintf(
            body, sizeof body, "%s %s %s %s %s %s",
            "%limit = OpLoad %uint %out %any = OpULessThan %bool %zero %limit OpBranch %loop %loop "
            "= OpLabel "
            "%i = OpPhi %uint %zero %start %kept %step %sum = OpPhi %uint %zero %start %more %step "
            "%flag = OpPhi %bool %any %start %again %step OpBranchConditional %flag %step %end "
            "%step = OpLabel "
            "%more = OpIAdd %uint %sum %i %next = OpIAdd %uint %i %two %again = OpULessThan %bool",
            cases[i].tested, cases[i].limit,
            "%kept = OpSelect %uint %again %next %one OpBranch %loop %end = OpLabel %total = "
            "OpIAdd %uint %sum",
            cases[i].added, "OpStore %out %total");
        cl_program program = build((struct parts){.body = body});
        cl_uint word = 5;
        module_run(program, &word, 1);
        CHECK_EQUAL(word, cases[i].sum);
        clReleaseProgram(program);
    }
}
