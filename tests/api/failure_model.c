// Random graphs of commands with injected faults, against a model that keeps a root for each cell.
// A launch is given whole cells, and may leave some of them alone. Commands go to several queues,
// and wait for just those earlier ones that they conflict with.
#include "tests/api/rig.h"

enum { BUFFERS = 3, CELLS = 8, CELL_ITEMS = ITEMS / CELLS, CELL_BYTES = BYTES / CELLS };
enum { QUEUES = 3, STEPS = 40, GRAPHS = 150 };
enum { HEALTHY = 0, CANCELLED = -1 }; // any other outcome is 1 + the step of its root

enum kind { FILL, COPY, READ, INCREMENT, ACCUMULATE, READ_BACK, KINDS };

static const char *const kernel_names[] = {
    [INCREMENT] = "increment", [ACCUMULATE] = "accumulate", [READ_BACK] = "read_back"};

// No footprint can tell which cells `mask` leaves alone.
static const char kernels[] =
    "#define KERNEL(name, body) \\\n"
    "    kernel void name(volatile global int *out, global int *in, long fault, int mask) \\\n"
    "    { if (mask >> ID / 32 & 1) { body; } }\n"
    "#define ID get_global_id(0)\n"
    "#define OUT out[ID + (fault << 45)]\n"
    "KERNEL(increment, OUT = in[ID] + 1)\n"
    "KERNEL(accumulate, OUT = out[ID] + in[ID])\n"
    "KERNEL(read_back, OUT = in[ID]; out[ID] *= 2)\n";

struct step {
    enum kind kind;
    int target, source; // first cells, counted through all buffers
    int cells;
    int launched; // of those cells, for a kernel
    int mask;     // of those that are launched, the ones that it reads and writes
    int value;
    bool faults;
    bool cancelled; // it waits for a user event that is set to an error
    int waits_for;  // an earlier step, or -1
    int queue;
    int outcome;
    int expected[CELLS];
    int delivered[ITEMS];
    cl_event event;
    cl_event done; // completes once `event` has ended, whatever its status
};

struct graph {
    struct rig *rig;
    unsigned seed;
    cl_mem buffers[BUFFERS];
    cl_command_queue queues[QUEUES];
    cl_event start, cancel;
    int values[BUFFERS * CELLS];
    int roots[BUFFERS * CELLS];
    int root_count;
    struct step steps[STEPS];
};

static int below(struct graph *graph, int limit)
{
    return rand_r(&graph->seed) / 16 % limit;
}

static void invent(struct graph *graph, int index)
{
    struct step *step = &graph->steps[index];
    int target = below(graph, BUFFERS);
    int source = (target + 1 + below(graph, BUFFERS - 1)) % BUFFERS;
    step->kind = below(graph, 4) ? (enum kind)below(graph, KINDS) : FILL;
    step->cells = 1 + below(graph, CELLS / 2);
    step->target = target * CELLS + below(graph, CELLS - step->cells + 1);
    step->source = source * CELLS + below(graph, CELLS - step->cells + 1);
    step->value = below(graph, 100);
    step->faults = step->kind >= INCREMENT && below(graph, 5) == 0;
    bool is_partial = step->kind >= INCREMENT && below(graph, 3);
    step->launched = is_partial && below(graph, 2) ? 1 + below(graph, step->cells) : step->cells;
    step->mask = (1 << step->launched) - 1;
    if (is_partial && below(graph, 2))
        step->mask = below(graph, step->mask + 1) | step->faults;
    step->cancelled = below(graph, 20) == 0;
    step->waits_for = index && !step->cancelled && below(graph, 5) == 0 ? below(graph, index) : -1;
    step->queue = below(graph, QUEUES);
}

static int first_root(const struct graph *graph, int first, int cells)
{
    for (int i = first; i < first + cells; i++) {
        if (graph->roots[i])
            return graph->roots[i];
    }
    return HEALTHY;
}

static cl_ulong root_id(const struct graph *graph, int outcome)
{
    return outcome > 0 ? rig_event_root(graph->steps[outcome - 1].event) : 0;
}

static bool has_wholly_failed(const struct graph *graph, int first, int cells)
{
    for (int i = first; i < first + cells; i++) {
        if (!graph->roots[i])
            return false;
    }
    return true;
}

// Work-items run in any order, so the launch may have met any of its causes first.
static int predict_launch(struct graph *graph, int index)
{
    const struct step *step = &graph->steps[index];
    if (has_wholly_failed(graph, step->source, step->cells))
        return graph->roots[step->source];
    int outcome = HEALTHY;
    for (int i = 0; i < step->cells; i++) {
        int read[] = {graph->roots[step->source + i],
                      step->kind == ACCUMULATE ? graph->roots[step->target + i] : HEALTHY};
        for (size_t j = 0; step->mask >> i & 1 && j < COUNT_OF(read); j++) {
            if (read[j] && root_id(graph, read[j]) == rig_event_root(step->event))
                return read[j];
            outcome = outcome ? outcome : read[j];
        }
    }
    graph->root_count += step->faults;
    return step->faults ? index + 1 : outcome;
}

static int predict_outcome(struct graph *graph, int index)
{
    const struct step *step = &graph->steps[index];
    int outcome = step->cancelled        ? CANCELLED
                  : step->waits_for >= 0 ? graph->steps[step->waits_for].outcome
                                         : HEALTHY;
    if (outcome || step->kind == FILL)
        return outcome;
    return step->kind >= INCREMENT ? predict_launch(graph, index)
                                   : first_root(graph, step->source, step->cells);
}

static void predict(struct graph *graph, int index)
{
    struct step *step = &graph->steps[index];
    step->outcome = predict_outcome(graph, index);
    for (int i = 0; i < step->cells && step->outcome != CANCELLED; i++) {
        int source = step->expected[i] = graph->values[step->source + i];
        int *target = &graph->values[step->target + i];
        if (step->kind == READ || (step->outcome == HEALTHY && !(step->mask >> i & 1)))
            continue;
        graph->roots[step->target + i] = step->outcome;
        *target = step->kind == FILL         ? step->value
                  : step->kind == COPY       ? source
                  : step->kind == INCREMENT  ? source + 1
                  : step->kind == ACCUMULATE ? *target + source
                                             : source * 2;
    }
}

static bool overlap(int first, int cells, int other_first, int other_cells)
{
    return first < other_first + other_cells && other_first < first + cells;
}

static bool disturbs(const struct step *writer, const struct step *other)
{
    return writer->kind != READ && ((other->kind != READ && overlap(writer->target, writer->cells,
                                                                    other->target, other->cells)) ||
                                    (other->kind != FILL && overlap(writer->target, writer->cells,
                                                                    other->source, other->cells)));
}

static cl_mem part(const struct graph *graph, int first, int cells)
{
    cl_buffer_region region = {(size_t)first % CELLS * CELL_BYTES, (size_t)cells * CELL_BYTES};
    return clCreateSubBuffer(graph->buffers[first / CELLS], 0, CL_BUFFER_CREATE_TYPE_REGION,
                             &region, NULL);
}

static cl_int enqueue_command(struct graph *graph, struct step *step, cl_uint count,
                              const cl_event *list)
{
    cl_command_queue queue = graph->queues[step->queue];
    cl_mem target = part(graph, step->target, step->cells),
           source = part(graph, step->source, step->cells);
    size_t size = (size_t)step->cells * CELL_BYTES, items = (size_t)step->launched * CELL_ITEMS;
    cl_int code;
    if (step->kind == FILL) {
        code = clEnqueueFillBuffer(queue, target, &step->value, sizeof(int), 0, size, count, list,
                                   &step->event);
    } else if (step->kind == COPY) {
        code = clEnqueueCopyBuffer(queue, source, target, 0, 0, size, count, list, &step->event);
    } else if (step->kind == READ) {
        code = clEnqueueReadBuffer(queue, source, CL_FALSE, 0, size, step->delivered, count, list,
                                   &step->event);
    } else {
        cl_kernel kernel =
            rig_kernel(graph->rig, kernel_names[step->kind], target, source, step->faults);
        SET_ARGUMENT(kernel, 3, step->mask);
        code =
            clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, count, list, &step->event);
        CHECK_CL(clReleaseKernel(kernel));
    }
    RELEASE(target, source);
    return code;
}

static void enqueue(struct graph *graph, int index)
{
    struct step *step = &graph->steps[index];
    cl_event list[STEPS + 2] = {graph->start};
    cl_uint count = 1;
    for (int i = 0; i < index; i++) {
        if (disturbs(&graph->steps[i], step) || disturbs(step, &graph->steps[i]))
            list[count++] = graph->steps[i].done;
    }
    if (step->cancelled || step->waits_for >= 0)
        list[count++] = step->cancelled ? graph->cancel : graph->steps[step->waits_for].event;
    memset(step->delivered, 0xff, sizeof step->delivered);
    CHECK_CL(enqueue_command(graph, step, count, list));
    CHECK_CL(clEnqueueMarkerWithWaitList(graph->queues[step->queue], 0, NULL, &step->done));
}

static bool step_agrees(const struct graph *graph, const struct step *step)
{
    bool agrees = rig_event_root(step->event) == root_id(graph, step->outcome) &&
                  (rig_status(step->event) == CL_COMPLETE) == (step->outcome == HEALTHY) &&
                  (root_id(graph, step->outcome) != 0) == (step->outcome > 0);
    for (int i = 0; step->kind == READ && i < step->cells * CELL_ITEMS; i++)
        agrees &= step->delivered[i] == (step->outcome ? -1 : step->expected[i / CELL_ITEMS]);
    return agrees;
}

static bool cell_agrees(const struct graph *graph, int cell)
{
    cl_mem buffer = graph->buffers[cell / CELLS];
    size_t offset = (size_t)cell % CELLS * CELL_BYTES;
    return rig_range_root(buffer, offset, CELL_BYTES) == root_id(graph, graph->roots[cell]) &&
           rig_peek(graph->rig, buffer, offset / sizeof(int) + CELL_ITEMS - 1) ==
               (graph->roots[cell] ? CL_OUT_OF_RESOURCES : graph->values[cell]);
}

static void run_graph(struct graph *graph)
{
    bool gated = below(graph, 2);
    graph->start = clCreateUserEvent(graph->rig->context, NULL);
    graph->cancel = clCreateUserEvent(graph->rig->context, NULL);
    for (int i = 0; i < QUEUES; i++)
        graph->queues[i] = rig_queue(graph->rig, i ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    for (int i = 0; i < BUFFERS; i++)
        graph->buffers[i] = rig_buffer(graph->rig, 0);
    for (int i = 0; i < STEPS; i++) {
        if (i == (gated ? STEPS - 1 : 0))
            CHECK_CL(clSetUserEventStatus(graph->start, CL_COMPLETE));
        if (i == STEPS / 2)
            CHECK_CL(clSetUserEventStatus(graph->cancel, -1));
        invent(graph, i);
        enqueue(graph, i);
    }
    for (int i = 0; i < QUEUES; i++) {
        CHECK_CL(clFinish(graph->queues[i]));
        CHECK_CL(clReleaseCommandQueue(graph->queues[i]));
    }
}

TEST(random_graphs_follow_the_model)
{
    struct rig *rig = rig_open_with(kernels, NULL);
    int root_count = 0;
    for (unsigned seed = 1; seed <= GRAPHS; seed++) {
        struct graph *graph = calloc(1, sizeof *graph);
        graph->rig = rig;
        graph->seed = seed;
        run_graph(graph);
        for (int i = 0; i < STEPS; i++)
            predict(graph, i);
        for (int i = 0; i < STEPS; i++)
            CHECK_THAT(step_agrees(graph, &graph->steps[i]), "seed %u, step %d", seed, i);
        for (int i = 0; i < BUFFERS * CELLS; i++)
            CHECK_THAT(cell_agrees(graph, i), "seed %u, cell %d", seed, i);
        root_count += graph->root_count;
        for (int i = 0; i < STEPS; i++) {
            CHECK_CL(clReleaseEvent(graph->steps[i].event));
            CHECK_EQUAL(rig_end(graph->steps[i].done), CL_COMPLETE);
        }
        CHECK_CL(clReleaseEvent(graph->start));
        CHECK_CL(clReleaseEvent(graph->cancel));
        rig_release(graph->buffers, BUFFERS);
        free(graph);
    }
    CHECK(root_count > GRAPHS / 2);
    CHECK_EQUAL(rig->reports, root_count);
    rig_close(rig);
}
