// A random graph of commands over several queues, beside a model of its bytes and of its failures.
//
// A command waits for the last writer of each buffer that it uses, and for the readers of the one
// that it writes. So the outcome is that of running them in the order in which they were made.
#include "tests/soak/soak.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { QUEUES = 3, BUFFERS = 6, GATES = 3, MOST_COMMANDS = 60, GRAPHS = 4 };

const char graphs_source[] =
    "#define KERNEL(name) kernel void name(global uint *out, global const uint *in, long fault)\n"
    "#define ID get_global_id(0)\n"
    "#define OUT out[ID + (fault << 45)]\n"
    "KERNEL(scramble) { OUT = in[ID] * 31 + ID; }\n"
    "KERNEL(accumulate) { OUT = out[ID] + in[ID]; }\n"
    "kernel void tally(global int *sum) { atomic_inc(sum); }\n";

enum operation { FILL, COPY, SCRAMBLE, ACCUMULATE, OPERATION_COUNT };

// Of a wait list's outcomes, the last in this order is passed on.
enum outcome { COMPLETE, CANCELLED, FAILED };

struct node {
    cl_event event;
    enum outcome outcome;
};

struct buffer {
    cl_mem memory;
    uint32_t *values;
    bool *failed;
    const struct node *writer;
    const struct node *readers[MOST_COMMANDS];
    int reader_count;
};

struct graph {
    const struct soak_phase *phase;
    struct soak_totals *totals;
    uint64_t seed;
    uint64_t random;
    size_t items;
    cl_command_queue queues[QUEUES];
    cl_kernel scramble, accumulate, tally;
    struct buffer buffers[BUFFERS];
    struct node gates[GATES];
    struct node nodes[MOST_COMMANDS];
    int node_count;
    atomic_int callbacks_due;
};

struct step {
    enum operation operation;
    struct buffer *out, *in; // a fill has no `in`
    size_t first, count;     // of the items that it writes
    uint32_t value;
    bool faults;
    cl_event waits[MOST_COMMANDS + 3];
    cl_uint wait_count;
    enum outcome inherited;
};

static uint32_t pick(struct graph *graph, size_t bound)
{
    return soak_random(&graph->random, (uint32_t)bound);
}

static bool one_in(struct graph *graph, uint32_t count)
{
    return pick(graph, count) == 0;
}

static void wait_for(struct step *step, const struct node *node)
{
    if (!node)
        return;
    step->waits[step->wait_count++] = node->event;
    if (node->outcome > step->inherited)
        step->inherited = node->outcome;
}

static void choose_step(struct graph *graph, struct step *step)
{
    uint32_t out = pick(graph, BUFFERS), in = (out + 1 + pick(graph, BUFFERS - 1)) % BUFFERS;
    *step = (struct step){.operation = pick(graph, OPERATION_COUNT),
                          .out = &graph->buffers[out],
                          .count = graph->items};
    step->value = pick(graph, UINT32_MAX);
    if (step->operation != FILL)
        step->in = &graph->buffers[in];
    if (step->operation >= SCRAMBLE) {
        step->faults = one_in(graph, 100);
    } else if (one_in(graph, 3)) {
        step->first = pick(graph, graph->items);
        step->count = 1 + pick(graph, graph->items - step->first);
    }
    wait_for(step, step->out->writer);
    wait_for(step, step->in ? step->in->writer : NULL);
    for (int i = 0; i < step->out->reader_count; i++)
        wait_for(step, step->out->readers[i]);
    if (one_in(graph, 10))
        wait_for(step, &graph->gates[pick(graph, GATES)]);
}

static bool has_failed(const struct buffer *buffer, size_t first, size_t count)
{
    return memchr(buffer->failed + first, true, count);
}

static uint32_t result_of(const struct step *step, size_t index)
{
    switch (step->operation) {
    case FILL:
        return step->value;
    case COPY:
        return step->in->values[index];
    case SCRAMBLE:
        return step->in->values[index] * 31 + (uint32_t)index;
    default:
        return step->out->values[index] + step->in->values[index];
    }
}

static enum outcome model(const struct step *step)
{
    if (step->inherited == CANCELLED)
        return CANCELLED;
    bool fails = step->inherited == FAILED || step->faults ||
                 (step->in && has_failed(step->in, step->first, step->count)) ||
                 (step->operation == ACCUMULATE && has_failed(step->out, 0, step->count));
    memset(step->out->failed + step->first, fails, step->count);
    for (size_t i = step->first; !fails && i < step->first + step->count; i++)
        step->out->values[i] = result_of(step, i);
    return fails ? FAILED : COMPLETE;
}

static cl_int enqueue(const struct graph *graph, cl_command_queue queue, const struct step *step,
                      cl_event *event)
{
    const cl_event *waits = step->wait_count ? step->waits : NULL;
    size_t offset = step->first * sizeof(uint32_t), size = step->count * sizeof(uint32_t);
    if (step->operation == FILL)
        return clEnqueueFillBuffer(queue, step->out->memory, &step->value, sizeof step->value,
                                   offset, size, step->wait_count, waits, event);
    if (step->operation == COPY)
        return clEnqueueCopyBuffer(queue, step->in->memory, step->out->memory, offset, offset, size,
                                   step->wait_count, waits, event);
    cl_kernel kernel = step->operation == SCRAMBLE ? graph->scramble : graph->accumulate;
    CHECK_CL(clSetKernelArg(kernel, 0, sizeof(cl_mem), &step->out->memory));
    CHECK_CL(clSetKernelArg(kernel, 1, sizeof(cl_mem), &step->in->memory));
    CHECK_CL(clSetKernelArg(kernel, 2, sizeof(cl_long), &(cl_long){step->faults}));
    return clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &step->count, NULL, step->wait_count,
                                  waits, event);
}

static void on_end(cl_event event, cl_int status, void *graph)
{
    (void)event;
    CHECK(status <= CL_COMPLETE);
    ((struct graph *)graph)->callbacks_due--;
}

// None of these changes an outcome.
static void stir(struct graph *graph, cl_command_queue queue, cl_event event)
{
    if (one_in(graph, 8)) {
        graph->callbacks_due++;
        CHECK_CL(clSetEventCallback(event, CL_COMPLETE, on_end, graph));
    }
    if (one_in(graph, 8)) {
        graph->totals->tallied += 10;
        CHECK_CL(clEnqueueNDRangeKernel(queue, graph->tally, 1, NULL, &(size_t){10}, NULL, 0, NULL,
                                        NULL));
    }
    if (one_in(graph, 20))
        CHECK_CL(clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL));
    if (one_in(graph, 6))
        CHECK_CL(clFlush(queue));
}

static void add_command(struct graph *graph)
{
    struct step step;
    choose_step(graph, &step);
    cl_command_queue queue = graph->queues[pick(graph, QUEUES)];
    struct node *node = &graph->nodes[graph->node_count++];
    node->outcome = model(&step);
    CHECK_CL(enqueue(graph, queue, &step, &node->event));
    step.out->writer = node;
    step.out->reader_count = 0;
    if (step.in)
        step.in->readers[step.in->reader_count++] = node;
    graph->totals->commands++;
    graph->totals->faults += step.faults;
    stir(graph, queue, node->event);
}

// A gate that is released unset fails what waits for it.
static void open_gate(const struct node *gate)
{
    if (gate->outcome != FAILED)
        CHECK_CL(clSetUserEventStatus(gate->event, gate->outcome == COMPLETE ? CL_COMPLETE : -1));
    CHECK_CL(clReleaseEvent(gate->event));
}

static cl_int status_of(cl_event event)
{
    cl_int status = -1;
    CHECK_CL(
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status;
}

static void check_node(struct graph *graph, const struct node *node)
{
    if (one_in(graph, 4))
        clWaitForEvents(1, &node->event);
    else if (one_in(graph, 4))
        CHECK_CL(clFinish(graph->queues[pick(graph, QUEUES)]));
    cl_int status;
    while ((status = status_of(node->event)) > CL_COMPLETE)
        sched_yield();
    CHECK_THAT((status == CL_COMPLETE) == (node->outcome == COMPLETE),
               "seed %lu: command %td ended with %d", graph->seed, node - graph->nodes, status);
    CHECK_CL(clReleaseEvent(node->event));
}

// Maps each run of healthy items, and of failed ones.
static void check_buffer(struct graph *graph, const struct buffer *buffer)
{
    cl_command_queue queue = graph->queues[pick(graph, QUEUES)];
    for (size_t first = 0, count; first < graph->items; first += count) {
        const bool *run = buffer->failed + first, *end = memchr(run, !*run, graph->items - first);
        count = end ? (size_t)(end - run) : graph->items - first;
        size_t size = count * sizeof(uint32_t);
        cl_int code;
        void *found = clEnqueueMapBuffer(queue, buffer->memory, CL_TRUE, CL_MAP_READ,
                                         first * sizeof(uint32_t), size, 0, NULL, NULL, &code);
        bool right = *run ? code == CL_OUT_OF_RESOURCES
                          : found && !memcmp(found, buffer->values + first, size);
        CHECK_THAT(right, "seed %lu: the %zu items from %zu are wrong (%s)", graph->seed, count,
                   first, harness_code_name(code));
        if (found)
            CHECK_CL(clEnqueueUnmapMemObject(queue, buffer->memory, found, 0, NULL, NULL));
    }
}

static void run_graph(struct graph *graph)
{
    for (int i = 0; i < GATES; i++) {
        graph->gates[i].event = clCreateUserEvent(graph->phase->context, NULL);
        graph->gates[i].outcome = one_in(graph, 15) ? CANCELLED + pick(graph, 2) : COMPLETE;
        graph->totals->faults += graph->gates[i].outcome != COMPLETE;
    }
    graph->node_count = 0;
    for (int count = 1 + (int)pick(graph, MOST_COMMANDS); count > 0; count--)
        add_command(graph);
    for (int i = 0; i < GATES; i++)
        open_gate(&graph->gates[i]);
    for (int i = graph->node_count; i-- > 0;)
        check_node(graph, &graph->nodes[i]);
    for (int i = 0; i < BUFFERS; i++) {
        check_buffer(graph, &graph->buffers[i]);
        graph->buffers[i].writer = NULL;
        graph->buffers[i].reader_count = 0;
    }
}

// Writes over failed bytes, or the next graph would mostly be skipped.
static void refresh(struct graph *graph, struct buffer *buffer)
{
    CHECK_CL(clEnqueueWriteBuffer(graph->queues[0], buffer->memory, CL_TRUE, 0,
                                  graph->items * sizeof(uint32_t), buffer->values, 0, NULL, NULL));
    memset(buffer->failed, false, graph->items);
}

static void set_up(struct graph *graph)
{
    cl_context context = graph->phase->context;
    // From a few items, which run on the calling thread, to buffers with a mapping of their own.
    graph->items = 1 + pick(graph, one_in(graph, 40) ? 400000 : (size_t)16 << pick(graph, 12));
    for (int i = 0; i < QUEUES; i++)
        graph->queues[i] = clCreateCommandQueue(context, harness_device(), pick(graph, 4), NULL);
    graph->scramble = clCreateKernel(graph->phase->program, "scramble", NULL);
    graph->accumulate = clCreateKernel(graph->phase->program, "accumulate", NULL);
    graph->tally = clCreateKernel(graph->phase->program, "tally", NULL);
    CHECK_CL(clSetKernelArg(graph->tally, 0, sizeof(cl_mem), &graph->phase->tally));
    for (struct buffer *buffer = graph->buffers; buffer < graph->buffers + BUFFERS; buffer++) {
        buffer->memory = clCreateBuffer(context, 0, graph->items * sizeof(uint32_t), NULL, NULL);
        buffer->values = calloc(graph->items, sizeof *buffer->values);
        buffer->failed = calloc(graph->items, sizeof *buffer->failed);
        refresh(graph, buffer);
    }
}

static void tear_down(struct graph *graph)
{
    CHECK_CL(clReleaseKernel(graph->scramble) | clReleaseKernel(graph->accumulate) |
             clReleaseKernel(graph->tally));
    for (struct buffer *buffer = graph->buffers; buffer < graph->buffers + BUFFERS; buffer++) {
        CHECK_CL(clReleaseMemObject(buffer->memory));
        free(buffer->values);
        free(buffer->failed);
    }
    for (int i = 0; i < QUEUES; i++)
        CHECK_CL(clFinish(graph->queues[i]) | clReleaseCommandQueue(graph->queues[i]));
    while (graph->callbacks_due)
        sched_yield();
}

void graphs_run(const struct soak_phase *phase, uint64_t seed, struct soak_totals *totals)
{
    struct graph graph = {.phase = phase,
                          .totals = totals,
                          .seed = seed,
                          .random = seed * UINT64_C(0x9e3779b97f4a7c15)};
    set_up(&graph);
    for (int i = 0; i < GRAPHS; i++) {
        run_graph(&graph);
        for (struct buffer *buffer = graph.buffers; buffer < graph.buffers + BUFFERS; buffer++)
            if (has_failed(buffer, 0, graph.items) && !one_in(&graph, 8))
                refresh(&graph, buffer);
    }
    tear_down(&graph);
}
