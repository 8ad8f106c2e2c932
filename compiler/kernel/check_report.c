// The cold side of a check. One function for the whole kernel finds the work-item and the site that
// failed, from constant tables. The tables hold no pointers, which would need relocations.
#include "compiler/kernel/check_report.h"

#include "compiler/ir/build.h"
#include "compiler/kernel/check_calls.h"

#include <string.h>

#define REPORT_NAME "weft.report"

// Tables are 64-bit words. A text is its distance in bytes from the table's start, or 0 for none.
// A check's table is this header, then its sites.
enum {
    HEADER_SITES,
    HEADER_SHIFT,
    HEADER_ITEMS,
    HEADER_LENGTH,
    HEADER_LANES,
    HEADER_DIMENSION,
    HEADER_ROW_DIMENSION,
    HEADER_LANE_STRIDE,
    HEADER_COLUMN_STRIDE,
    HEADER_ROW_STRIDE,
    HEADER_WORDS
};
enum { SITE_KIND, SITE_LINE, SITE_FILE, SITE_BYTES, SITE_DISTANCE, SITE_WORDS };
enum { OBJECT_KIND, OBJECT_ARGUMENT, OBJECT_NAME, OBJECT_WORDS };

// The parameters of the report function.
enum {
    GIVEN_WORKER,
    GIVEN_TABLE,
    GIVEN_INDEX,
    GIVEN_OBJECT,
    GIVEN_SIZE,
    GIVEN_BYTES,
    GIVEN_ID,
    GIVEN_COUNT = GIVEN_ID + 3
};

struct report_table {
    int64_t *words;
    size_t size; // in bytes, with the texts that follow the words
};

static struct report_table start_table(size_t words)
{
    return (struct report_table){SCRATCH_NEW(int64_t, words), words * sizeof(int64_t)};
}

static void put_text(struct report_table *table, size_t word, const char *text)
{
    if (!text)
        return;
    size_t size = strlen(text) + 1;
    char *grown = scratch_allocate(table->size + size, 1);
    memcpy(grown, table->words, table->size);
    memcpy(grown + table->size, text, size);
    table->words = (int64_t *)grown;
    table->words[word] = (int64_t)table->size;
    table->size += size;
}

static LLVMValueRef finish_table(const struct report_table *table)
{
    LLVMValueRef bytes =
        LLVMConstStringInContext2(ir.context, (const char *)table->words, table->size, true);
    LLVMValueRef global = LLVMAddGlobal(ir.module, LLVMTypeOf(bytes), "weft.table");
    LLVMSetInitializer(global, bytes);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    LLVMSetAlignment(global, sizeof(int64_t));
    return global;
}

// The distances are counted from `start`.
static LLVMValueRef check_table(const struct bounds_check *check, struct bounds_sweep sweep,
                                int64_t start)
{
    struct report_table table = start_table(HEADER_WORDS + (size_t)check->sites.count * SITE_WORDS);
    int64_t header[] = {check->sites.count,  check->shift,      (int64_t)sweep.length * sweep.rows,
                        sweep.length,        sweep.lanes,       sweep.dimension,
                        sweep.row_dimension, sweep.lane_stride, sweep.column_stride,
                        sweep.row_stride};
    memcpy(table.words, header, sizeof header);
    size_t word = HEADER_WORDS;
    LIST_EACH (const struct bounds_site *, site, check->sites) {
        table.words[word + SITE_KIND] = site->kind;
        table.words[word + SITE_LINE] = site->line;
        table.words[word + SITE_BYTES] = (int64_t)site->bytes;
        table.words[word + SITE_DISTANCE] = site->distance - start;
        put_text(&table, word + SITE_FILE, site->file);
        word += SITE_WORDS;
    }
    return finish_table(&table);
}

static LLVMValueRef object_table(const struct bounds *bounds)
{
    struct report_table table = start_table((size_t)bounds->objects.count * OBJECT_WORDS);
    LIST_EACH (const struct bounds_object *, object, bounds->objects) {
        size_t word = (size_t)object->number * OBJECT_WORDS;
        table.words[word + OBJECT_KIND] = object->kind;
        table.words[word + OBJECT_ARGUMENT] = object->argument;
        put_text(&table, word + OBJECT_NAME, object->name);
    }
    return finish_table(&table);
}

static LLVMValueRef read_word(LLVMValueRef row, int64_t word)
{
    return build_load(ir.i64, build_advance_constant(row, word * (int64_t)sizeof(int64_t)), 8);
}

static LLVMValueRef read_text(LLVMValueRef table, LLVMValueRef row, int64_t word)
{
    LLVMValueRef distance = read_word(row, word);
    return build_select(build_compare_constant(LLVMIntEQ, distance, 0), LLVMConstNull(ir.pointer),
                        build_advance(table, distance));
}

static LLVMValueRef row_of(LLVMValueRef rows, LLVMValueRef number, int64_t words)
{
    return build_advance(rows,
                         build_binary_constant(LLVMMul, number, words * (int64_t)sizeof(int64_t)));
}

// The access that the search is at.
struct suspect {
    LLVMValueRef site, column, row, offset, bytes, is_outside;
};

static struct suspect build_suspect(const LLVMValueRef *given, LLVMValueRef counter)
{
    LLVMValueRef table = given[GIVEN_TABLE], size = given[GIVEN_SIZE];
    LLVMValueRef sites = read_word(table, HEADER_SITES), lanes = read_word(table, HEADER_LANES);
    LLVMValueRef item = build_binary(LLVMUDiv, counter, sites);
    struct suspect suspect = {
        .site = row_of(build_advance_constant(table, HEADER_WORDS * sizeof(int64_t)),
                       build_binary(LLVMURem, counter, sites), SITE_WORDS),
        .column = build_binary(LLVMURem, item, read_word(table, HEADER_LENGTH)),
        .row = build_binary(LLVMUDiv, item, read_word(table, HEADER_LENGTH)),
    };
    LLVMValueRef places[] = {build_binary(LLVMURem, suspect.column, lanes),
                             build_binary(LLVMUDiv, suspect.column, lanes), suspect.row};
    LLVMValueRef index = given[GIVEN_INDEX], shift = read_word(table, HEADER_SHIFT);
    for (unsigned axis = 0; axis < 3; axis++)
        index = build_advance(index, build_binary(LLVMMul, places[axis],
                                                  read_word(table, HEADER_LANE_STRIDE + axis)));
    LLVMValueRef start = build_binary(LLVMShl, index, shift);
    suspect.offset = build_advance(start, read_word(suspect.site, SITE_DISTANCE));
    LLVMValueRef bytes = read_word(suspect.site, SITE_BYTES);
    suspect.bytes =
        build_select(build_compare_constant(LLVMIntEQ, bytes, 0), given[GIVEN_BYTES], bytes);
    LLVMValueRef wrapped = build_compare(LLVMIntNE, build_binary(LLVMAShr, start, shift), index);
    suspect.is_outside = build_binary(
        LLVMOr, wrapped,
        build_compare(LLVMIntUGE, suspect.offset, bounds_build_limit(size, suspect.bytes, 0)));
    return suspect;
}

static void put(LLVMValueRef violation, size_t offset, LLVMValueRef value)
{
    build_store(value, build_advance_constant(violation, (int64_t)offset), 4);
}

static void put_narrow(LLVMValueRef violation, size_t offset, LLVMValueRef word)
{
    put(violation, offset, build_resize(word, ir.i32, false));
}

static void describe_item(LLVMValueRef violation, const LLVMValueRef *given,
                          const struct suspect *suspect)
{
    for (unsigned d = 0; d < 3; d++) {
        LLVMValueRef id = given[GIVEN_ID + d], steps[] = {suspect->column, suspect->row};
        for (unsigned i = 0; i < 2; i++) {
            LLVMValueRef dimension = read_word(given[GIVEN_TABLE], HEADER_DIMENSION + i);
            id = build_advance(id, build_select(build_compare_constant(LLVMIntEQ, dimension, d),
                                                steps[i], build_i64(0)));
        }
        put(violation, offsetof(struct weft_violation, global_id) + d * sizeof(uint64_t), id);
    }
}

static LLVMValueRef describe(const struct bounds *bounds, const LLVMValueRef *given,
                             const struct suspect *suspect)
{
    LLVMValueRef violation = build_variable(LLVMArrayType2(ir.i8, sizeof(struct weft_violation)));
    LLVMSetAlignment(violation, _Alignof(struct weft_violation));
    LLVMValueRef objects = object_table(bounds), site = suspect->site;
    LLVMValueRef object = row_of(objects, given[GIVEN_OBJECT], OBJECT_WORDS);
    put_narrow(violation, offsetof(struct weft_violation, kind), read_word(site, SITE_KIND));
    put_narrow(violation, offsetof(struct weft_violation, line), read_word(site, SITE_LINE));
    put(violation, offsetof(struct weft_violation, file),
        read_text(given[GIVEN_TABLE], site, SITE_FILE));
    put_narrow(violation, offsetof(struct weft_violation, object_kind),
               read_word(object, OBJECT_KIND));
    put_narrow(violation, offsetof(struct weft_violation, argument),
               read_word(object, OBJECT_ARGUMENT));
    put(violation, offsetof(struct weft_violation, object_name),
        read_text(objects, object, OBJECT_NAME));
    put(violation, offsetof(struct weft_violation, access_size), suspect->bytes);
    put(violation, offsetof(struct weft_violation, offset), suspect->offset);
    put(violation, offsetof(struct weft_violation, object_size), given[GIVEN_SIZE]);
    describe_item(violation, given, suspect);
    return violation;
}

static void build_search(const struct bounds *bounds, LLVMValueRef function)
{
    LLVMValueRef given[GIVEN_COUNT];
    LLVMGetParams(function, given);
    build_at_end(LLVMAppendBasicBlockInContext(ir.context, function, ""));
    LLVMValueRef count = build_binary(LLVMMul, read_word(given[GIVEN_TABLE], HEADER_ITEMS),
                                      read_word(given[GIVEN_TABLE], HEADER_SITES));
    struct build_loop loop = build_loop(build_i64(0));
    struct suspect suspect = build_suspect(given, loop.counter);
    build_end_loop(loop, build_i64(1), build_select(suspect.is_outside, build_i64(0), count));
    LLVMValueRef worker = given[GIVEN_WORKER];
    LLVMValueRef arguments[] = {worker, describe(bounds, given, &suspect)};
    LLVMValueRef fail = build_load(
        ir.pointer, build_advance_constant(worker, offsetof(struct weft_worker, fail)), 8);
    LLVMTypeRef types[] = {ir.pointer, ir.pointer};
    LLVMBuildCall2(ir.builder, LLVMFunctionType(ir.none, types, 2, false), fail, arguments, 2, "");
    LLVMBuildUnreachable(ir.builder);
}

static LLVMValueRef report_function(const struct bounds *bounds)
{
    LLVMValueRef function = LLVMGetNamedFunction(ir.module, REPORT_NAME);
    if (function)
        return function;
    LLVMTypeRef types[GIVEN_COUNT];
    for (unsigned i = 0; i < GIVEN_COUNT; i++)
        types[i] = i <= GIVEN_TABLE ? ir.pointer : ir.i64;
    function = build_function(REPORT_NAME, LLVMFunctionType(ir.none, types, GIVEN_COUNT, false));
    static const char *const attributes[] = {"noinline", "noreturn", "cold"};
    for (unsigned i = 0; i < sizeof attributes / sizeof *attributes; i++)
        ir_add_attribute(function, IR_FUNCTION, attributes[i], 0);
    LLVMBasicBlockRef position = LLVMGetInsertBlock(ir.builder);
    LLVMMetadataRef location = LLVMGetCurrentDebugLocation2(ir.builder);
    build_search(bounds, function);
    build_at_end(position);
    LLVMSetCurrentDebugLocation2(ir.builder, location);
    return function;
}

static void build_report_if(const struct kernel *kernel, LLVMValueRef condition, LLVMValueRef table,
                            const struct bounds_values *values, const LLVMValueRef *parameters)
{
    LLVMBasicBlockRef passed = build_block("passed"), failed = build_block("failed");
    LLVMBuildCondBr(ir.builder, condition, failed, passed);
    build_enter(failed);
    LLVMValueRef given[GIVEN_COUNT] = {parameters[PARAMETER_WORKER],
                                       table,
                                       values->index,
                                       values->object,
                                       values->size,
                                       values->bytes};
    for (unsigned d = 0; d < 3; d++)
        given[GIVEN_ID + d] = build_resize(kernel_global_id(kernel, parameters, d), ir.i64, false);
    build_call(report_function(kernel->bounds), given);
    LLVMBuildUnreachable(ir.builder);
    build_enter(passed);
}

void bounds_build_report(const struct kernel *kernel, const struct bounds_check *check,
                         const struct bounds_values *values, const LLVMValueRef *parameters,
                         struct bounds_sweep sweep)
{
    build_report_if(kernel, bounds_build_is_known(values->size),
                    check_table(check, sweep, bounds_span_of(check).start), values, parameters);
}

// Whether some work-item's resume point is not the first one's.
static LLVMValueRef build_any_differs(LLVMValueRef points, LLVMValueRef count)
{
    LLVMValueRef first = build_load(ir.i32, points, 4), differences = build_variable(ir.i32);
    build_write(differences, build_i32(0));
    struct build_loop loop = build_loop(build_i64(0));
    LLVMValueRef own = build_load(
        ir.i32, build_advance(points, build_binary_constant(LLVMMul, loop.counter, 4)), 4);
    build_write(differences,
                build_binary(LLVMOr, build_read(differences), build_binary(LLVMXor, own, first)));
    build_end_loop(loop, build_i64(1), count);
    return build_compare_constant(LLVMIntNE, build_read(differences), 0);
}

// Names the barrier if the work-item with this linear id waits at it.
static void report_waiting(const struct kernel *kernel, const struct region *barrier,
                           LLVMValueRef point, const LLVMValueRef *parameters)
{
    struct bounds_site site = {WEFT_VIOLATION_BARRIER, barrier->line, barrier->file, 0, 0};
    struct bounds_check check = {0};
    list_add(&check.sites, &site);
    LLVMValueRef zero = build_i64(0);
    build_report_if(kernel, build_compare_constant(LLVMIntEQ, point, barrier->index),
                    check_table(&check, BOUNDS_ONE_ITEM, 0),
                    &(struct bounds_values){zero, zero, zero, zero, zero}, parameters);
}

void bounds_build_barrier_test(const struct kernel *kernel, const struct region *region,
                               const LLVMValueRef *parameters)
{
    if (kernel->variant->bounds != WEFT_BOUNDS_FAIL || kernel->flow == FLOW_TOGETHER ||
        !region->successors.count)
        return;
    LLVMValueRef count = build_i64(1), first_item[PARAMETER_FIRST_ARGUMENT];
    memcpy((void *)first_item, (const void *)parameters, sizeof first_item);
    for (unsigned d = 0; d < 3; d++) {
        first_item[PARAMETER_POSITION + d] = LLVMConstNull(kernel->index_type);
        count = build_binary(LLVMMul, count,
                             build_resize(parameters[PARAMETER_LOCAL_SIZE + d], ir.i64, false));
    }
    LLVMValueRef kept_count = build_resize(parameters[PARAMETER_KEPT_COUNT], ir.i64, false);
    LLVMValueRef points =
        build_advance(parameters[PARAMETER_KEPT],
                      build_binary_constant(LLVMMul, kept_count, (int64_t)kernel->resume_offset));
    struct build_choice choice = build_if(build_any_differs(points, count), BUILD_HARDLY);
    struct build_loop loop = build_loop(build_i64(0));
    LLVMValueRef point = build_load(
        ir.i32, build_advance(points, build_binary_constant(LLVMMul, loop.counter, 4)), 4);
    LIST_EACH (const struct region *, barrier, region->successors)
        report_waiting(kernel, barrier, point, first_item);
    build_end_loop(loop, build_i64(1), count);
    build_end_if(&choice);
}
