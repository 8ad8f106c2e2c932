// A call to printf on both sides: the compiler packs its arguments, and the driver formats them.
// The input is a format, and after a zero byte the arguments: a byte for a type, then the elements.
#include "backend/queue/print.h"
#include "compiler/builtins/expand/rules.h"
#include "tests/fuzz/fuzz.h"

#include <llvm-c/Target.h>
#include <string.h>

enum { MOST_ARGUMENTS = 24, MOST_ELEMENTS = 16, MOST_TEXT = 1 << 20 };

enum element { BOOL, CHAR, SHORT, INT, LONG, HALF, FLOAT, DOUBLE, STRING, WIDE, STRUCT, ELEMENTS };

struct call {
    LLVMContextRef context;
    LLVMValueRef arguments[1 + MOST_ARGUMENTS];
    unsigned count;
    FILE *format;   // one that suits the arguments
    FILE *expected; // what that prints
    bool is_printable;
};

static LLVMTypeRef type_of(LLVMContextRef context, enum element element)
{
    static const unsigned bits[] = {1, 8, 16, 32, 64, [WIDE] = 128};
    switch (element) {
    case HALF:
        return LLVMHalfTypeInContext(context);
    case FLOAT:
        return LLVMFloatTypeInContext(context);
    case DOUBLE:
        return LLVMDoubleTypeInContext(context);
    case STRING:
        return LLVMPointerTypeInContext(context, SPACE_CONSTANT);
    case STRUCT:
        return LLVMStructTypeInContext(context, NULL, 0, false);
    default:
        return LLVMIntTypeInContext(context, bits[element]);
    }
}

static LLVMValueRef make_element(struct call *call, enum element element, int8_t seed)
{
    static const char *const strings[] = {"", "weft", "%n%s", "\xc3\xa9\xff"};
    LLVMTypeRef type = type_of(call->context, element);
    if (element == STRUCT || element == BOOL)
        return LLVMConstNull(type);
    if (element == STRING) {
        const char *string = strings[seed & 3];
        fputs(string, call->expected);
        return LLVMConstIntToPtr(
            LLVMConstInt(LLVMInt64TypeInContext(call->context), (uintptr_t)string, false), type);
    }
    if (element >= HALF && element <= DOUBLE) {
        double real = seed ? seed / 4.0 : __builtin_inf();
        fprintf(call->expected, "%g", real);
        return LLVMConstReal(type, real);
    }
    fprintf(call->expected, "%d", seed);
    return LLVMConstInt(type, seed, true);
}

// Returns how many bytes it took.
static size_t add_argument(struct call *call, const uint8_t *data, size_t size)
{
    static const unsigned widths[] = {1, 1, 1, 2, 3, 4, 8, 16};
    enum element element = data[0] / 8 % ELEMENTS;
    unsigned width = element == STRUCT ? 1 : widths[data[0] % 8];
    LLVMValueRef elements[MOST_ELEMENTS];
    for (unsigned i = 0; i < width; i++) {
        fputs(i ? "," : "", call->expected);
        elements[i] = make_element(call, element, (int8_t)data[(1 + i) % size]);
    }
    call->arguments[call->count++] = width > 1 ? LLVMConstVector(elements, width) : elements[0];
    call->is_printable &= element != BOOL && element < WIDE;
    fprintf(call->format, "%%v%ul%c", width, element == STRING ? 's' : element < HALF ? 'd' : 'g');
    return 1 + width < size ? 1 + width : size;
}

static uint64_t bits_of(LLVMValueRef value)
{
    if (LLVMIsAConstantExpr(value)) // a pointer
        value = LLVMGetOperand(value, 0);
    if (LLVMIsAConstantFP(value))
        value = LLVMConstBitCast(
            value, ir_integers_like(LLVMTypeOf(value), ir_element_bits(LLVMTypeOf(value))));
    return ir_element_bits(LLVMTypeOf(value)) <= 64 ? LLVMConstIntGetZExtValue(value) : 0;
}

static void run_store(LLVMValueRef store, char *block, uint64_t size)
{
    LLVMValueRef value = LLVMGetOperand(store, 0);
    LLVMValueRef address = LLVMGetOperand(store, 1);
    uint64_t offset = LLVMIsAAllocaInst(address) ? 0 : bits_of(LLVMGetOperand(address, 1));
    unsigned width = ir_element_count(LLVMTypeOf(value));
    LLVMTypeRef element = ir_element_type(LLVMTypeOf(value));
    unsigned bytes = ir_is_pointer(element) ? sizeof(void *) : (ir_element_bits(element) + 7) / 8;
    fuzz_require(offset + width * bytes <= size, "the arguments lie within their block");
    for (unsigned i = 0; i < width; i++) {
        uint64_t bits[2] = {bits_of(width > 1 ? LLVMGetAggregateElement(value, i) : value)};
        memcpy(block + offset + i * bytes, bits, bytes);
    }
}

// Has the compiler expand the call, and does what that code would. The caller frees the block.
static char *pack(struct call *call, uint64_t *size)
{
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("", call->context);
    LLVMTypeRef text = LLVMTypeOf(call->arguments[0]);
    LLVMTypeRef type = LLVMFunctionType(LLVMInt32TypeInContext(call->context), &text, 1, true);
    LLVMValueRef function = LLVMAddFunction(module, "printf", type);
    LLVMBasicBlockRef body = LLVMAppendBasicBlockInContext(call->context, function, "");
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(call->context);
    LLVMPositionBuilderAtEnd(builder, body);
    struct site site;
    site_open(&site, LLVMBuildCall2(builder, type, function, call->arguments, call->count, ""),
              NULL);
    LLVMValueRef print = rules_printf(&site);
    fuzz_require(site_close(&site, print), "the call is expanded");

    *size = bits_of(LLVMGetOperand(print, 2));
    LLVMValueRef variable = LLVMGetOperand(print, 1);
    fuzz_require(!*size || LLVMABISizeOfType(LLVMGetModuleDataLayout(module),
                                             LLVMGetAllocatedType(variable)) == *size,
                 "the block has the size that the driver is told");
    char *block = *size ? calloc(*size, 1) : NULL;
    for (LLVMValueRef each = LLVMGetFirstInstruction(body); each;
         each = LLVMGetNextInstruction(each))
        if (LLVMIsAStoreInst(each))
            run_store(each, block, *size);
    LLVMDisposeBuilder(builder);
    LLVMDisposeModule(module);
    return block;
}

// What the call prints, or NULL when it fails. The caller frees it.
static char *printed(const char *format, const char *block, uint64_t size)
{
    char *text;
    size_t length;
    FILE *saved = stdout;
    stdout = open_memstream(&text, &length);
    int32_t result = print_values(format, block, size);
    fclose(stdout);
    stdout = saved;
    fuzz_require(length <= (result ? 0 : MOST_TEXT), "a call prints within its limit, or nothing");
    if (!result)
        return text;
    free(text);
    return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *format = strndup((const char *)data, size);
    char *suitable, *expected;
    size_t lengths[2];
    struct call call = {.context = LLVMContextCreate(),
                        .count = 1,
                        .format = open_memstream(&suitable, &lengths[0]),
                        .expected = open_memstream(&expected, &lengths[1]),
                        .is_printable = true};
    call.arguments[0] = LLVMConstNull(type_of(call.context, STRING));
    for (size_t at = strlen(format) + 1; at < size && call.count <= MOST_ARGUMENTS;)
        at += add_argument(&call, data + at, size - at);
    fclose(call.format);
    fclose(call.expected);
    uint64_t block_size;
    char *block = pack(&call, &block_size);

    char *text = printed(format, block, block_size);
    fuzz_require(strchr(format, '%') || (text && !strcmp(text, format)), "plain text is printed");
    free(text);
    text = printed(suitable, block, block_size);
    fuzz_require(!call.is_printable || (text && !strcmp(text, expected)),
                 "the driver prints the values that the compiler packed");
    free(text);
    free(block);
    free(expected);
    free(suitable);
    free(format);
    LLVMContextDispose(call.context);
    return 0;
}
