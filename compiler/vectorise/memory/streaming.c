#include "compiler/vectorise/memory/streaming.h"

#include "compiler/ir/build.h"
#include "compiler/target/target.h"

enum { LEAST_BYTES = 16 }; // that an instruction streams

static bool is_only_written(const struct kernel *kernel, LLVMValueRef root)
{
    if (!LLVMIsAArgument(root) || ir_space(root) != IR_GLOBAL)
        return false;
    unsigned parameter = kernel_parameter_index(root), index = parameter - PARAMETER_FIRST_ARGUMENT;
    return index < kernel->facts.argument_count && kernel_is_own_object(kernel, parameter) &&
           !(kernel->arguments[index].access & WEFT_ACCESS_READ);
}

bool streaming_suits(const struct transfer *transfer, const struct access_plan *plan)
{
    const struct shapes *shapes = transfer->emitter->shapes;
    const struct kernel *kernel = shapes->kernel;
    const uint32_t *size = kernel->variant->global_size;
    int64_t stride = plan->address->stride[AXIS_LANE];
    if (transfer->is_load || transfer->mask || plan->method != METHOD_REGULAR ||
        shapes->scope == SHAPE_CALLEE || !kernel->variant->cache_kibibytes ||
        !kernel_may(kernel, WEFT_OPT_STREAMING_STORES) || kernel->facts.has_ordered_memory ||
        LLVMGetVolatile(transfer->instruction))
        return false;
    bool fills_lines = stride == transfer->components * transfer->element_size &&
                       transfer->lanes * transfer->element_size >= LEAST_BYTES &&
                       !(stride & (stride - 1)) && !shapes->tile.lane_dimension;
    // Each work-item must have its own element, or the lines would be written many times.
    bool is_once = !cfg_block_of(shapes->cfg, transfer->instruction)->loop;
    return fills_lines && is_once &&
           (double)stride * size[0] * size[1] * size[2] >=
               1024 * (double)kernel->variant->cache_kibibytes &&
           is_only_written(kernel, ir_pointer_root(ir_address(transfer->instruction)));
}

void transfer_streaming(struct transfer *transfer, LLVMValueRef first, int64_t stride)
{
    kernel_note(transfer->emitter->shapes->kernel, WEFT_OPT_STREAMING_STORES);
    int64_t bytes = transfer->lanes * transfer->element_size;
    struct transfer streamed = *transfer;
    streamed.streams = true;
    streamed.alignment = bytes < TARGET_LINE_BYTES ? (unsigned)bytes : TARGET_LINE_BYTES;
    LLVMValueRef excess = build_binary_constant(LLVMAnd, build_cast(LLVMPtrToInt, first, ir.i64),
                                                streamed.alignment - 1);
    struct build_choice choice =
        build_if(build_compare_constant(LLVMIntEQ, excess, 0), BUILD_LIKELY);
    transfer_regular(&streamed, first, stride);
    build_else(&choice);
    transfer_regular(transfer, first, stride);
    build_end_if(&choice);
}
