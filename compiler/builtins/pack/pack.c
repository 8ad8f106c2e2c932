// weft-pack TABLE DATA INPUT...: cuts prepared bitcode files into the pieces of pieces.h. It writes
// their bytes to DATA, and to TABLE the C file that embeds and indexes them.
#include "compiler/builtins/expand/site.h"
#include "compiler/builtins/pack/files.h"

#include <err.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Linker.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct entry {
    char *name;
    long name_offset;
    long bitcode_offset;
    size_t size;
    unsigned inline_cost;
};

struct pack {
    FILE *data;
    struct entry *entries;
    size_t count;
};

static unsigned inline_cost(LLVMValueRef function)
{
    unsigned noinline = LLVMGetEnumAttributeKindForName("noinline", strlen("noinline"));
    if (LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, noinline))
        return 1;
    unsigned count = 0;
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block)) {
        for (LLVMValueRef next = LLVMGetFirstInstruction(block); next;
             next = LLVMGetNextInstruction(next))
            count++;
    }
    return count;
}

// The linker copies the one external function and, of the rest, what that reaches.
static LLVMMemoryBufferRef cut_piece(const char *path, const char *symbol, unsigned *cost)
{
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef whole = files_read_bitcode(context, path, true);
    for (LLVMValueRef function = LLVMGetFirstFunction(whole); function;
         function = LLVMGetNextFunction(function)) {
        if (!LLVMIsDeclaration(function))
            LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
    }
    LLVMSetLinkage(LLVMGetNamedFunction(whole, symbol), LLVMExternalLinkage);
    LLVMModuleRef piece = LLVMModuleCreateWithNameInContext("", context);
    if (LLVMLinkModules2(piece, whole))
        errx(EXIT_FAILURE, "%s: cannot cut out %s", path, symbol);
    *cost = inline_cost(LLVMGetNamedFunction(piece, symbol));
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(piece);
    LLVMContextDispose(context);
    return bitcode;
}

static long append(FILE *data, const char *bytes, size_t size)
{
    static const char padding[4];
    long offset = ftell(data);
    size_t excess = -size % sizeof padding;
    if (fwrite(bytes, 1, size, data) != size || fwrite(padding, 1, excess, data) != excess)
        err(EXIT_FAILURE, "writing the pieces");
    return offset;
}

static void add_piece(struct pack *pack, const char *path, const char *symbol)
{
    char *name = strdup(symbol + strlen(SITE_LIBRARY_PREFIX));
    pack->entries = reallocarray(pack->entries, pack->count + 1, sizeof *pack->entries);
    if (!name || !pack->entries)
        err(EXIT_FAILURE, "%s", symbol);
    unsigned cost = 0;
    LLVMMemoryBufferRef bitcode = cut_piece(path, symbol, &cost);
    struct entry *entry = &pack->entries[pack->count++];
    *entry = (struct entry){.name = name, .size = LLVMGetBufferSize(bitcode), .inline_cost = cost};
    entry->name_offset = append(pack->data, name, strlen(name) + 1);
    entry->bitcode_offset = append(pack->data, LLVMGetBufferStart(bitcode), entry->size);
    LLVMDisposeMemoryBuffer(bitcode);
}

static void add_file(struct pack *pack, const char *path)
{
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = files_read_bitcode(context, path, true);
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
         function = LLVMGetNextFunction(function)) {
        size_t length = 0;
        if (!LLVMIsDeclaration(function) && LLVMGetLinkage(function) == LLVMExternalLinkage)
            add_piece(pack, path, LLVMGetValueName2(function, &length));
    }
    LLVMContextDispose(context);
}

static int compare_entries(const void *left, const void *right)
{
    return strcmp(((const struct entry *)left)->name, ((const struct entry *)right)->name);
}

static void write_table(const struct pack *pack, FILE *table, const char *data_path)
{
    (void)fprintf(
        table,
        "#include \"compiler/builtins/pieces.h\"\n"
        "__asm__(\".pushsection .rodata; .balign 4; .globl pieces_data;\"\n"
        "        \".hidden pieces_data; pieces_data: .incbin \\\"%s\\\"; .popsection\");\n"
        "const size_t pieces_count = %zu;\n"
        "const struct piece pieces_table[] = {\n",
        data_path, pack->count);
    for (size_t i = 0; i < pack->count; i++) {
        const struct entry *entry = &pack->entries[i];
        if (i > 0 && compare_entries(entry - 1, entry) == 0)
            errx(EXIT_FAILURE, "%s is defined twice", entry->name);
        (void)fprintf(table, "    {%ld, %ld, %zu, %u}, // %s\n", entry->name_offset,
                      entry->bitcode_offset, entry->size, entry->inline_cost, entry->name);
    }
    (void)fputs("};\n", table);
}

int main(int count, char **arguments)
{
    if (count < 4)
        errx(EXIT_FAILURE, "usage: weft-pack TABLE DATA INPUT...");
    FILE *table = fopen(arguments[1], "w");
    struct pack pack = {.data = fopen(arguments[2], "wb")};
    if (!table || !pack.data)
        err(EXIT_FAILURE, "opening the outputs");
    for (int i = 3; i < count; i++)
        add_file(&pack, arguments[i]);
    if (!pack.entries)
        errx(EXIT_FAILURE, "the inputs define nothing");
    qsort(pack.entries, pack.count, sizeof *pack.entries, compare_entries);
    write_table(&pack, table, arguments[2]);
    if (fclose(pack.data) != 0 || fclose(table) != 0)
        err(EXIT_FAILURE, "writing the outputs");
    for (size_t i = 0; i < pack.count; i++)
        free(pack.entries[i].name);
    free(pack.entries);
    return EXIT_SUCCESS;
}
