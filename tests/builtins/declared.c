// Every function that clang's opencl-c.h declares for Weft's extensions must link.
#include "compiler/abi/extensions.h"
#include "compiler/builtins/builtins.h"
#include "compiler/builtins/signature.h"
#include "tests/harness/harness.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ENABLE(name, ...) ",+" #name
#define DEFINE(name, ...) "#define " #name " 1\n"

static const char extensions[] =
    "-cl-ext=-all" WEFT_LANGUAGE_EXTENSIONS(ENABLE) WEFT_LANGUAGE_FEATURES(ENABLE);
static const char extension_macros[] = WEFT_LANGUAGE_EXTENSIONS(DEFINE);
static const char feature_macros[] = WEFT_LANGUAGE_FEATURES(DEFINE);

// The base header defines every macro for SPIR, unless it is told of another target.
#define HEADER                                                                                     \
    "#undef __SPIR__\n%s#if __OPENCL_C_VERSION__ >= 300\n%s#endif\n#include <opencl-c.h>\n"

static char *run_clang(const char *standard, const char *source, const char *action)
{
    char path[1024];
    (void)snprintf(path, sizeof path, "%s/source.cl", harness_scratch());
    harness_write_file(path, source);
    char output[1024];
    (void)snprintf(output, sizeof output, "%s/output", harness_scratch());
    struct harness_outcome outcome =
        harness_command((const char *[]){WEFT_CLANG, "--target=spir64", standard, "-cl-no-stdinc",
                                         "-w", "-O0", "-Xclang", extensions, "-Wno-return-type",
                                         "-emit-llvm", action, path, "-o", output, NULL},
                        NULL);
    if (outcome.status != 0)
        harness_abandon("clang failed: %s", outcome.output);
    free(outcome.output);
    return strdup(output);
}

static bool mentions(const char *text, size_t length, const char *word)
{
    return memmem(text, length, word, strlen(word)) != NULL;
}

// Clang emits no unused prototype, so each one gets an empty body. Those on uintptr_t repeat
// others.
static char *define_prototypes(const char *text)
{
    char *result = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&result, &size);
    for (const char *end; (end = strchr(text, ';')); text = end + 1) {
        size_t length = (size_t)(end - text);
        bool is_prototype =
            mentions(text, length, "overloadable") && !mentions(text, length, "atomic_uintptr_t");
        (void)fprintf(stream, "%.*s%s", (int)length, text, is_prototype ? "{}" : ";");
    }
    (void)fclose(stream);
    return result;
}

static LLVMModuleRef load_prototypes(LLVMContextRef context, const char *standard)
{
    char header[sizeof HEADER + sizeof extension_macros + sizeof feature_macros];
    (void)snprintf(header, sizeof header, HEADER, extension_macros, feature_macros);
    char *path = run_clang(standard, header, "-E");
    char *text = harness_read_file(path);
    char *source = define_prototypes(text);
    free(run_clang(standard, source, "-c"));
    LLVMMemoryBufferRef bitcode = NULL;
    LLVMModuleRef module = NULL;
    char *message = NULL;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &bitcode, &message) ||
        LLVMGetBitcodeModuleInContext2(context, bitcode, &module))
        harness_abandon("cannot read %s", path);
    free(source);
    free(text);
    free(path);
    return module;
}

static void add_caller(LLVMModuleRef module, const char *name, LLVMTypeRef type)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    LLVMValueRef caller = LLVMAddFunction(module, "caller", type);
    LLVMValueRef arguments[16];
    LLVMGetParams(caller, arguments);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
    LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, caller, ""));
    LLVMValueRef call = LLVMBuildCall2(builder, type, LLVMAddFunction(module, name, type),
                                       arguments, LLVMCountParams(caller), "");
    if (LLVMGetTypeKind(LLVMTypeOf(call)) == LLVMVoidTypeKind)
        LLVMBuildRetVoid(builder);
    else
        LLVMBuildRet(builder, call);
    LLVMDisposeBuilder(builder);
}

static bool would_call_libm(const char *name)
{
    static const char *const stems[] = {"llvm.sin",   "llvm.cos",   "llvm.tan", "llvm.exp.",
                                        "llvm.exp2",  "llvm.exp10", "llvm.log", "llvm.pow",
                                        "llvm.ldexp", "llvm.frexp"};
    for (size_t i = 0; i < COUNT_OF(stems); i++) {
        if (strncmp(name, stems[i], strlen(stems[i])) == 0)
            return true;
    }
    return false;
}

static void check_linked(LLVMModuleRef module)
{
    CHECK(!LLVMVerifyModule(module, LLVMPrintMessageAction, NULL));
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function)) {
        size_t length = 0;
        const char *name = LLVMGetValueName2(function, &length);
        if (LLVMIsDeclaration(function) && strncmp(name, "__weft_", strlen("__weft_")) != 0)
            CHECK_THAT(LLVMGetIntrinsicID(function) && !would_call_libm(name), "%s is left", name);
        for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
            if (LLVMGetCalledFunctionType(LLVMGetUser(use)) != LLVMGlobalGetValueType(function))
                CHECK_THAT(false, "%s is called as another type", name);
        }
    }
}

// The header declares get_fence even where there is no generic pointer to give it, block writes to
// an image that is read-only, and blocks of 16 longs, which no extension has.
static bool is_declared_in_error(const char *name)
{
    return strstr(name, "_Z9get_fenceP") || strstr(name, "_ul1614ocl_image2d") ||
           (strstr(name, "block_write") && strstr(name, "ocl_image2d_ro"));
}

static void check_standard(const char *standard)
{
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef prototypes = load_prototypes(context, standard);
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("", context);
    LLVMSetDataLayout(module, LLVMGetDataLayoutStr(prototypes));
    unsigned count = 0;
    for (LLVMValueRef function = LLVMGetFirstFunction(prototypes); function;
         function = LLVMGetNextFunction(function), count++) {
        size_t length = 0;
        const char *name = LLVMGetValueName2(function, &length);
        if (LLVMGetIntrinsicID(function) || is_declared_in_error(name))
            continue;
        if (CHECK_THAT(builtins_provides(name), "%s is missing", name))
            add_caller(module, name, LLVMGlobalGetValueType(function));
    }
    CHECK(count > 9000);
    char *error = NULL;
    bool is_linked = builtins_link(module, &error);
    if (CHECK_THAT(is_linked, "%s", error))
        check_linked(module);
    free(error);
    LLVMContextDispose(context);
}

TEST(all_of_opencl_c_1_2_links)
{
    check_standard("-cl-std=CL1.2");
}

TEST(all_of_opencl_c_3_0_links)
{
    check_standard("-cl-std=CL3.0");
}

TEST(other_names_are_not_built_ins)
{
    static const char *const names[] = {
        "",         "sin",         "_Z",           "_Z3sin",          "_Z3sinff",
        "_Z3sini",  "_Z99sinf",    "_Z3minif",     "_Z3minS_S_",      "_Z3sinDv99_f",
        "_Z3sinPf", "_Z3sinPU3AS", "_Z6vload5mPf", "copy_to_local_4", "_Z3min3FooS_"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        CHECK_THAT(!builtins_provides(names[i]), "%s is provided", names[i]);
}

TEST(only_group_functions_use_groups)
{
    CHECK(signature_uses_groups("_Z7barrierj"));
    CHECK(signature_uses_groups("_Z12get_local_idj"));
    CHECK(signature_uses_groups("_Z14get_num_groupsj"));
    CHECK(signature_uses_groups("_Z23get_enqueued_local_sizej"));
    CHECK(signature_uses_groups("_Z21work_group_reduce_addi"));
    CHECK(!signature_uses_groups("_Z13get_global_idj"));
    CHECK(!signature_uses_groups("_Z20get_global_linear_idv"));
    CHECK(!signature_uses_groups("_Z9mem_fencej"));
}
