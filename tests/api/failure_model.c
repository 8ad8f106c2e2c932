// Random graphs of commands with injected faults, against a model that keeps a root for each cell.
// Commands go to several queues, and wait for just those earlier ones that they conflict with.
#include "tests/api/rig.h"

enum { BUFFERS = 3, CELLS = 8, CELL_ITEMS = ITEMS / CELLS, CELL_BYTES = BYTES / CELLS };
enum { QUEUES = 3, STEPS = 40, GRAPHS = 150 };
enum { HEALTHY = 0, CANCELLED = -1 }; // any other outcome is 1 + the step of its root

enum kind { FILL, COPY, READ, INCREMENT, ACCUMULATE, KINDS };

struct step {
    enum kind kind;
    int target, source; // first cells, counted through all buffers
    int cells;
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

static int predict_outcome(struct graph *graph, int index)
{
    const struct step *step = &graph->steps[index];
    int outcome = step->cancelled        ? CANCELLED
                  : step->waits_for >= 0 ? graph->steps[step->waits_for].outcome
                                         : HEALTHY;
    if (!outcome && step->kind == ACCUMULATE)
        outcome = first_root(graph, step->target, step->cells);
    if (!outcome && step->kind != FILL)
        outcome = first_root(graph, step->source, step->cells);
    if (!outcome && step->faults) {
        graph->root_count++;
        outcome = index + 1;
    }
    return outcome;
}

static void predict(struct graph *graph, int index)
{
    struct step *step = &graph->steps[index];
    step->outcome = predict_outcome(graph, index);
    for (int i = 0; i < step->cells && step->outcome != CANCELLED; i++) {
        int source = step->expected[i] = graph->values[step->source + i];
        int *target = &graph->values[step->target + i];
        if (step->kind == READ)
            continue;
        graph->roots[step->target + i] = step->outcome;
        *target = step->kind == FILL        ? step->value
                  : step->kind == COPY      ? source
                  : step->kind == INCREMENT ? source + 1
                                            : *target + source;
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
    size_t size = (size_t)step->cells * CELL_BYTES, items = size / sizeof(int);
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
            rig_kernel(graph->rig, step->kind == INCREMENT ? "increment" : "accumulate", target,
                       source, step->faults);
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

static cl_ulong root_id(const struct graph *graph, int outcome)
{
    return outcome > 0 ? rig_event_root(graph->steps[outcome - 1].event) : 0;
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
        predict(graph, i);
        enqueue(graph, i);
    }
    for (int i = 0; i < QUEUES; i++) {
        CHECK_CL(clFinish(graph->queues[i]));
        CHECK_CL(clReleaseCommandQueue(graph->queues[i]));
    }
}

TEST(random_graphs_follow_the_model)
{
    struct rig *rig = rig_open();
    int root_count = 0;
    for (unsigned seed = 1; seed <= GRAPHS; seed++) {
        struct graph *graph = calloc(1, sizeof *graph);
        graph->rig = rig;
        graph->seed = seed;
        run_graph(graph);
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
