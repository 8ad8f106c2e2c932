// Needs a canonical kernel whose local memory is all in parameters. An array of structs or short
// vectors qualifies if its address goes nowhere but into loads and stores of whole fields of one
// size, and each index steps by whole records. Where neighbouring lanes take neighbouring records,
// leaves one array for each field.
//
//     local float2 points[64]; x = points[lid].y;
//     // becomes
//     local float points[2][64]; x = points[1][lid];
#include "compiler/abi/launch.h"
#include "compiler/analysis/induction.h"
#include "compiler/analysis/shapes.h"
#include "compiler/analysis/uniformity.h"
#include "compiler/ir/build.h"
#include "compiler/kernel/run_llvm.h"
#include "compiler/passes/memory/interleave.h"
#include "compiler/passes/memory/passes.h"
#include "compiler/target/target.h"

#include <stdlib.h>

enum { MAX_FIELDS = 32 };

struct records {
    struct array_uses *array;
    int64_t size;   // of a record: every index is scaled by a multiple of it
    unsigned field; // the size of each field
};

static int64_t common_divisor(int64_t left, int64_t right)
{
    return right ? common_divisor(right, left % right) : llabs(left);
}

// 0 unless the address is the array's own, with indices added.
static int64_t record_size(const struct array_uses *array)
{
    int64_t size = 0;
    LIST_EACH (LLVMValueRef, access, array->accesses) {
        LLVMValueRef at = ir_address(access);
        for (; ir_opcode(at) == LLVMGetElementPtr; at = LLVMGetOperand(at, 0)) {
            struct ir_offsets step = ir_gep_offsets(at);
            for (unsigned i = 0; i < step.count; i++)
                size = common_divisor(size, step.terms[i].scale);
        }
        if (at != array->variable)
            return 0;
    }
    return size;
}

static int64_t constant_offset(LLVMValueRef address)
{
    int64_t offset = 0;
    for (; ir_opcode(address) == LLVMGetElementPtr; address = LLVMGetOperand(address, 0))
        offset += ir_gep_offsets(address).offset;
    return offset;
}

static bool has_whole_fields(const struct kernel *kernel, const struct records *records)
{
    LIST_EACH (LLVMValueRef, access, records->array->accesses) {
        LLVMTypeRef type = ir_access_type(access);
        if (ir_size(ir_element_type(type)) != records->field || LLVMGetVolatile(access) ||
            constant_offset(ir_address(access)) % records->field ||
            (ir_is_vector(type) && kernel->keeps_vectors))
            return false;
    }
    return true;
}

// Scattered lanes do better with whole records, which they load in one piece. So do lanes that all
// read one record, so those must not be in the deepest loop.
static bool pays(const struct shapes *shapes, const struct records *records)
{
    const uint32_t *local_size = shapes->kernel->variant->local_size;
    bool is_alone = local_size[0] * local_size[1] * local_size[2] == 1;
    unsigned gain = 0, loss = 0;
    LIST_EACH (LLVMValueRef, access, records->array->accesses) {
        const struct cfg_loop *loop = cfg_block_of(shapes->cfg, access)->loop;
        int64_t stride = shape_likely(shapes_of(shapes, ir_address(access)));
        if (is_alone && loop &&
            !induction_constant_step(shapes->cfg, loop, ir_address(access), &stride))
            continue;
        if (stride && stride != records->size && stride != -records->size)
            return false;
        unsigned weight = loop ? loop->depth + 2 : 1, *heaviest = stride ? &gain : &loss;
        *heaviest = weight > *heaviest ? weight : *heaviest;
    }
    return gain && gain >= loss;
}

static LLVMValueRef build_record_index(const struct records *records, LLVMValueRef address)
{
    LLVMValueRef index = build_i64(0);
    for (; ir_opcode(address) == LLVMGetElementPtr; address = LLVMGetOperand(address, 0)) {
        struct ir_offsets step = ir_gep_offsets(address);
        for (unsigned i = 0; i < step.count; i++)
            index = build_advance(
                index,
                build_binary_constant(LLVMMul, build_resize(step.terms[i].index, ir.i64, true),
                                      step.terms[i].scale / records->size));
    }
    return index;
}

static void split_access(const struct records *records, LLVMValueRef count, LLVMValueRef access)
{
    LLVMTypeRef type = ir_access_type(access), element = ir_element_type(type);
    LLVMValueRef *fields = SCRATCH_NEW(LLVMValueRef, ir_component_count(type));
    bool is_load = ir_opcode(access) == LLVMLoad;
    build_before(access);
    LLVMValueRef record = build_record_index(records, ir_address(access));
    for (unsigned i = 0; i < ir_component_count(type); i++) {
        int64_t offset = constant_offset(ir_address(access)) + (int64_t)i * records->field;
        int64_t within = (offset % records->size + records->size) % records->size;
        LLVMValueRef start = build_binary_constant(LLVMMul, count, within / records->field);
        start = build_advance_constant(start, (offset - within) / records->size);
        LLVMValueRef address =
            LLVMBuildInBoundsGEP2(ir.builder, element, records->array->variable,
                                  &(LLVMValueRef){build_advance(start, record)}, 1, "");
        fields[i] = is_load ? build_load(element, address, records->field)
                            : build_store(build_component(LLVMGetOperand(access, 0), i), address,
                                          records->field);
    }
    if (is_load)
        LLVMReplaceAllUsesWith(access, build_from_components(type, fields));
    LLVMInstructionEraseFromParent(access);
}

// Returns NULL when the last record may be cut short, and the fields' arrays would then not fit.
static LLVMValueRef build_record_count(const struct kernel *kernel, unsigned parameter,
                                       int64_t size)
{
    unsigned argument = parameter - PARAMETER_FIRST_ARGUMENT;
    if (argument >= kernel->facts.argument_count) {
        const struct local_variable *local =
            kernel->locals.items[argument - kernel->facts.argument_count];
        int64_t bytes = (int64_t)ir_size(LLVMGlobalGetValueType(local->variable));
        return bytes % size ? NULL : build_i64(bytes / size);
    }
    if (WEFT_LOCAL_ALIGNMENT % size)
        return NULL;
    build_at_entry(kernel->function);
    LLVMValueRef address = build_advance_constant(
        kernel_parameter(kernel, PARAMETER_ARGUMENT_BLOCK),
        kernel->arguments[argument].offset + (int64_t)offsetof(struct weft_local_argument, size));
    LLVMValueRef bytes = build_advance_constant(build_load(ir.i64, address, 8), size - 1);
    return build_binary_constant(LLVMUDiv, bytes, size);
}

static bool find_records(const struct kernel *kernel, LLVMValueRef pointer, struct records *records)
{
    if (!ir_is_pointer(LLVMTypeOf(pointer)) ||
        LLVMGetPointerAddressSpace(LLVMTypeOf(pointer)) != IR_LOCAL)
        return false;
    records->array = array_uses_find(pointer);
    records->field = interleave_granule(records->array);
    records->size = records->field ? record_size(records->array) : 0;
    return records->size > records->field && records->size <= MAX_FIELDS * records->field &&
           records->size % records->field == 0 && has_whole_fields(kernel, records);
}

void pass_make_struct_of_arrays(struct kernel *kernel)
{

    if (kernel->coarsening > 1 || kernel_is_scalar(kernel))
        return;
    const struct shapes *shapes = NULL;
    struct list chosen = {0};
    for (unsigned i = PARAMETER_FIRST_ARGUMENT; i < LLVMCountParams(kernel->function); i++) {
        struct records *records = SCRATCH_NEW(struct records, 1);
        if (!find_records(kernel, LLVMGetParam(kernel->function, i), records))
            continue;
        struct tile tile = {{target_get()->vector_bits / 32, 1, 1}, 0, 1};
        shapes =
            shapes ? shapes
                   : uniformity_analyse(kernel, cfg_build(kernel->function), tile, SHAPE_FULL_TILE);
        if (pays(shapes, records))
            list_add(&chosen, records);
    }
    LIST_EACH (const struct records *, records, chosen) {
        LLVMValueRef count = build_record_count(
            kernel, kernel_parameter_index(records->array->variable), records->size);
        if (!count)
            continue;
        LIST_EACH (LLVMValueRef, access, records->array->accesses)
            split_access(records, count, access);
        kernel_note(kernel, WEFT_OPT_STRUCT_OF_ARRAYS);
    }
    if (chosen.count)
        run_llvm_tidy_unless_arrays(kernel);
}
