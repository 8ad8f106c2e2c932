// Reads a module in three passes: kernels and what lies outside functions, the functions'
// prototypes, and their bodies.
#include "compiler/spirv/load.h"
#include "compiler/spirv/newer.h"
#include "compiler/spirv/reader.h"
#include "compiler/spirv/spirv.h"
#include "compiler/spirv/tools.h"

#include <llvm-c/Analysis.h>
#include <stdarg.h>
#include <string.h>

// Those of the front end, so that modules of both kinds link.
#define TRIPLE "spir64-unknown-unknown"
#define LAYOUT                                                                                     \
    "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1"

static const struct spirv_rule *const families[] = {
    spirv_arithmetic_rules, spirv_atomic_rules,     spirv_composite_rules, spirv_constant_rules,
    spirv_control_rules,    spirv_conversion_rules, spirv_extended_rules,  spirv_function_rules,
    spirv_group_rules,      spirv_image_rules,      spirv_line_rules,      spirv_memory_rules,
    spirv_preamble_rules,   spirv_type_rules};

void spirv_fail(struct spirv_reader *reader, const char *format, ...)
{
    fprintf(reader->log, "error: SPIR-V instruction %td, Op%s: ",
            reader->current - reader->source.instructions + 1,
            spvOpcodeString(reader->current->opcode));
    va_list arguments;
    va_start(arguments, format);
    vfprintf(reader->log, format, arguments);
    va_end(arguments);
    fputc('\n', reader->log);
    longjmp(reader->failure, 1);
}

static void add_fast_math(const struct spirv_step *step, LLVMValueRef value)
{
    const uint32_t *mode = spirv_result_decoration(step, SpvDecorationFPFastMathMode);
    uint32_t mask = mode ? *mode : 0;
    LLVMFastMathFlags flags =
        step->reader->fast_math | (mask & SpvFPFastMathModeNotNaNMask ? LLVMFastMathNoNaNs : 0) |
        (mask & SpvFPFastMathModeNotInfMask ? LLVMFastMathNoInfs : 0) |
        (mask & SpvFPFastMathModeNSZMask ? LLVMFastMathNoSignedZeros : 0) |
        (mask & SpvFPFastMathModeAllowRecipMask ? LLVMFastMathAllowReciprocal : 0) |
        (mask & SpvFPFastMathModeFastMask ? LLVMFastMathAll : 0);
    // One with uses is an operand that was passed on.
    if (flags && LLVMIsAInstruction(value) && !LLVMGetFirstUse(value) &&
        LLVMCanValueUseFastMathFlags(value))
        LLVMSetFastMathFlags(value, flags);
}

LLVMValueRef spirv_translate(struct spirv_reader *reader, LLVMBuilderRef builder,
                             const struct spirv_instruction *instruction)
{
    struct spirv_step step = {
        .reader = reader,
        .builder = builder,
        .rule = (unsigned)instruction->opcode < SPIRV_OP_END ? reader->rules[instruction->opcode]
                                                             : NULL,
        .instruction = instruction,
        .type = instruction->type ? spirv_type(reader, instruction->type) : NULL,
    };
    if (!step.rule)
        spirv_fail(reader, "this device does not have that instruction");
    LLVMValueRef value = step.rule->translate(&step);
    if (!instruction->type || !value)
        return NULL;
    // A built-in variable is private memory here, whatever its storage class.
    bool is_pointer = ir_is_pointer(step.type);
    spirv_require(&step,
                  is_pointer ? ir_is_pointer(LLVMTypeOf(value)) : LLVMTypeOf(value) == step.type);
    if (instruction->opcode != SpvOpCopyObject)
        add_fast_math(&step, value);
    struct spirv_entry *entry = spirv_entry(reader, instruction->result);
    entry->value = value;
    entry->owner = LLVMIsConstant(value) ? NULL : reader->function;
    return value;
}

static void read_instruction(struct spirv_reader *reader,
                             const struct spirv_instruction *instruction, bool is_outside)
{
    reader->current = instruction;
    bool is_query = spirv_is_item_query(reader, instruction);
    bool has_value = is_query || spirv_translate(reader, reader->body, instruction);
    if (has_value && (is_query || is_outside))
        spirv_entry(reader, instruction->result)->is_deferred = true;
}

static void read_outside(struct spirv_reader *reader, size_t end)
{
    // LLVM folds most constant operations. What it leaves in here, each user computes again.
    LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(reader->context), NULL, 0, false);
    LLVMValueRef outside = LLVMAddFunction(reader->module, "", type);
    LLVMPositionBuilderAtEnd(reader->body, spirv_open_function(reader, outside));
    for (size_t i = 0; i < end; i++)
        read_instruction(reader, &reader->source.instructions[i], true);
}

static void read_module(struct spirv_reader *reader)
{
    const struct spirv_instruction *instructions = reader->source.instructions;
    size_t count = reader->source.count;
    size_t first_function = 0;
    while (first_function < count && instructions[first_function].opcode != SpvOpFunction)
        first_function++;
    spirv_start_lines(reader);
    read_outside(reader, first_function);
    LLVMValueRef outside = reader->function;

    LLVMValueRef *kernels = SCRATCH_NEW(LLVMValueRef, first_function);
    for (size_t i = 0; i < count; i++) {
        reader->current = &instructions[i];
        if (instructions[i].opcode == SpvOpEntryPoint)
            kernels[i] = spirv_declare_kernel(reader, &instructions[i]);
        else if (instructions[i].opcode == SpvOpFunction)
            spirv_declare_function(reader, &instructions[i]);
    }
    for (size_t i = first_function; i < count; i++)
        read_instruction(reader, &instructions[i], false);
    for (size_t i = 0; i < first_function; i++) {
        reader->current = &instructions[i];
        if (kernels[i])
            spirv_define_kernel(reader, &instructions[i], kernels[i]);
    }
    spirv_name_internals(reader);
    LLVMDeleteFunction(outside);
}

static bool try_to_read(struct spirv_reader *reader)
{
    if (setjmp(reader->failure))
        return false;
    read_module(reader);
    return true;
}

static bool verify(LLVMModuleRef module, FILE *log)
{
    char *message;
    bool is_broken = LLVMVerifyModule(module, LLVMReturnStatusAction, &message);
    if (is_broken)
        fprintf(log, "error: invalid SPIR-V: %s", message);
    LLVMDisposeMessage(message);
    return !is_broken;
}

static void apply_options(struct spirv_reader *reader, const struct options *options)
{
    static const struct {
        const char *name;
        LLVMFastMathFlags flags;
    } relaxations[] = {
        {"-cl-fast-relaxed-math", LLVMFastMathAll},
        {"-cl-finite-math-only", LLVMFastMathNoNaNs | LLVMFastMathNoInfs},
        {"-cl-no-signed-zeros", LLVMFastMathNoSignedZeros},
        {"-cl-unsafe-math-optimizations",
         LLVMFastMathAll & ~(LLVMFastMathNoNaNs | LLVMFastMathNoInfs)},
    };
    for (size_t i = 0; i < options->front_end_count; i++) {
        const char *word = options->front_end[i];
        reader->needs_uniform_groups |= !strcmp(word, "-cl-uniform-work-group-size");
        for (size_t j = 0; j < sizeof relaxations / sizeof *relaxations; j++)
            if (!strcmp(word, relaxations[j].name))
                reader->fast_math |= relaxations[j].flags;
    }
}

static LLVMModuleRef convert(struct spirv_reader *reader)
{
    reader->rules = SCRATCH_NEW(const struct spirv_rule *, SPIRV_OP_END);
    for (size_t i = 0; i < sizeof families / sizeof families[0]; i++)
        for (const struct spirv_rule *rule = families[i]; rule->translate; rule++)
            reader->rules[rule->opcode] = rule;
    reader->module = LLVMModuleCreateWithNameInContext("<SPIR-V>", reader->context);
    LLVMSetTarget(reader->module, TRIPLE);
    LLVMSetDataLayout(reader->module, LAYOUT);
    reader->body = LLVMCreateBuilderInContext(reader->context);
    reader->entry = LLVMCreateBuilderInContext(reader->context);

    bool is_read = try_to_read(reader);
    LLVMDisposeBuilder(reader->body);
    LLVMDisposeBuilder(reader->entry);
    if (reader->lines) {
        LLVMDIBuilderFinalize(reader->lines);
        LLVMDisposeDIBuilder(reader->lines);
    }
    if (is_read && verify(reader->module, reader->log))
        return reader->module;
    LLVMDisposeModule(reader->module);
    return NULL;
}

LLVMModuleRef spirv_read(LLVMContextRef context, struct bytes bytes, const struct options *options,
                         FILE *log)
{
    struct spirv_reader reader = {.context = context, .log = log};
    apply_options(&reader, options);
    LLVMModuleRef module = spirv_module_load(&reader.source, bytes, log) ? convert(&reader) : NULL;
    scratch_release();
    return module;
}
