// Needs the item function. Leaves it in SSA form with its callees inlined, apart from recursive
// ones, the built-ins that are vectorised whole, and those that would make it too large.
//
//     float square(float x) { return x * x; }    ... out[i] = square(a);
//     // becomes
//     out[i] = a * a;
#include "compiler/ir/ir.h"
#include "compiler/kernel/run_llvm.h"
#include "compiler/passes/prepare/image_formats.h"
#include "compiler/passes/prepare/passes.h"

#include <string.h>

// In instructions. Past the first, large functions with several callers stay calls.
enum { SIZE_BUDGET = 24000, SIZE_LIMIT = 4000000, SMALL_FUNCTION = 40 };
// Copies gain little in a kernel that is far past the budget, and in a function that stays a call,
// where every access is checked.
enum { HOPELESS_SIZE = 8 * SIZE_BUDGET, COPIES_BUDGET = 2000 };

struct callee {
    LLVMValueRef function;
    struct list calls; // struct callee, once for each call
    uint64_t own_size, size;
    unsigned callers;
    bool needs_item; // it uses a primitive or local memory, which only the item function has
    bool open, recursive, inlined;
};

struct call_graph {
    struct map by_function;
    struct list bottom_up;
};

static struct callee *visit(struct call_graph *graph, LLVMValueRef function)
{
    struct callee *node = map_get(&graph->by_function, function);
    if (node) {
        node->recursive |= node->open;
        return node;
    }
    node = SCRATCH_NEW(struct callee, 1);
    *node = (struct callee){.function = function, .open = true};
    map_put(&graph->by_function, function, node);
    struct list instructions = ir_instructions(function);
    node->own_size = instructions.count;
    LIST_EACH (LLVMValueRef, instruction, instructions) {
        node->needs_item |= ir_names_local_variable(instruction);
        LLVMValueRef called = ir_callee(instruction);
        if (!called || LLVMGetIntrinsicID(called) || ir_is_arithmetic(instruction))
            continue;
        if (LLVMIsDeclaration(called) || image_formats_is_candidate(called)) {
            node->needs_item = true;
            continue;
        }
        LLVMRemoveCallSiteEnumAttribute(instruction, IR_FUNCTION,
                                        LLVMGetEnumAttributeKind(ir_attribute("noinline", 0)));
        struct callee *callee = visit(graph, called);
        callee->callers++;
        node->needs_item |= callee->needs_item;
        list_add(&node->calls, callee);
    }
    node->open = false;
    list_add(&graph->bottom_up, node);
    return node;
}

static bool is_whole_builtin(const struct kernel *kernel, LLVMValueRef function)
{
    return kernel->facts.optimise && ir_has_attribute(function, IR_FUNCTION, "noinline") &&
           ir_has_attribute(function, IR_FUNCTION, "memory");
}

// Inlines what is no larger than `largest`, and returns the size that the kernel then has.
static uint64_t choose(const struct kernel *kernel, struct call_graph *graph, uint64_t largest)
{
    uint64_t size = 0;
    // Debug information is made for the item function alone.
    bool inlines_all = kernel->facts.debug;
    LIST_EACH (struct callee *, node, graph->bottom_up) {
        size = node->own_size;
        LIST_EACH (struct callee *, callee, node->calls)
            size += callee->inlined ? callee->size : 0;
        node->size = size = size < SIZE_LIMIT ? size : SIZE_LIMIT;
        bool wanted = !is_whole_builtin(kernel, node->function) &&
                      (inlines_all || node->callers <= 1 || size <= largest);
        node->inlined = !node->recursive && (node->needs_item || wanted);
    }
    return size;
}

// Whether the functions that stay calls, and the kernel if `counts_root`, are much larger than all
// the source.
static bool has_many_copies(const struct call_graph *graph, const struct callee *root,
                            bool counts_root)
{
    uint64_t total = 0, source = 0;
    LIST_EACH (const struct callee *, node, graph->bottom_up) {
        total += (node == root ? counts_root : !node->inlined) ? node->size : 0;
        source += node->own_size;
    }
    return total > source + COPIES_BUDGET;
}

static void mark(const struct callee *node)
{
    ir_remove_attribute(node->function, IR_FUNCTION, node->inlined ? "noinline" : "alwaysinline");
    ir_add_attribute(node->function, IR_FUNCTION, node->inlined ? "alwaysinline" : "noinline", 0);
    // Inlined, `restrict` would promise that no barrier changes the memory.
    for (unsigned i = 0; i < LLVMCountParams(node->function); i++)
        ir_remove_attribute(node->function, i + 1, "noalias");
}

void pass_inline(struct kernel *kernel)
{
    if (!kernel->facts.shows_variables)
        run_llvm(kernel, NULL, "function(lower-expect,mem2reg)");
    struct call_graph graph = {0};
    struct callee *root = visit(&graph, kernel->function);
    uint64_t largest = SIZE_BUDGET;
    bool is_hopeless = choose(kernel, &graph, SIZE_LIMIT) > HOPELESS_SIZE;
    bool limits_copies = is_hopeless || kernel->variant->bounds != WEFT_BOUNDS_OFF;
    while ((choose(kernel, &graph, largest) > SIZE_BUDGET ||
            (limits_copies && has_many_copies(&graph, root, is_hopeless))) &&
           largest > SMALL_FUNCTION)
        largest /= 2;
    if (root->size >= SIZE_LIMIT) {
        kernel->error = scratch_format("the kernel has over %d instructions once the functions "
                                       "that must be inlined are",
                                       SIZE_LIMIT);
        return;
    }
    LIST_EACH (struct callee *, node, graph.bottom_up) {
        if (node->recursive && node->needs_item) {
            kernel->error = scratch_format("%s is recursive and uses its work-item or group, and "
                                           "OpenCL C allows no recursion",
                                           ir_name(node->function));
            return;
        }
        if (node != root)
            mark(node);
    }
    run_llvm(kernel, NULL, "always-inline,globaldce");
}
