// Chains of launches. WEFT_CPU_CACHE makes small buffers count as large.
#include "tests/api/rig.h"

#include <CL/cl_weft_khronos.h>
#include <sched.h>
#include <sys/mman.h>

enum { WIDTH = 64, HEIGHT = 1024, COUNT = WIDTH * HEIGHT, MARGIN = 1024 };
enum { SIZE = (COUNT + MARGIN) * sizeof(int), BUFFERS = 4, MOST_STEPS = 40 };

// Each kernel is (out, in, k), for k from 0 to 3. Those before `reverse` move through their data.
static const char source[] =
    "#define KERNEL(name) kernel void name(global uint *out, global const uint *in, int k, int w, "
    "int h)\n"
    "#define I (int)get_global_id(0)\n"
    "#define Y (int)get_global_id(1)\n"
    "KERNEL(map) { out[I] = in[I] * 3 + k; }\n"
    "KERNEL(update) { out[I] += in[I] ^ k; }\n"
    "KERNEL(stride) { for (int i = I; i < 65536; i += get_global_size(0)) out[i] = in[i] + i * k; "
    "}\n"
    "KERNEL(ahead) { out[I] = in[I] + in[min(I + 50 * k, w * h - 1)] * 5; }\n"
    "KERNEL(behind) { out[I] = in[I >= 70 * k ? I - 70 * k : 0] + 1; }\n"
    "KERNEL(halve) { out[I] = in[2 * I] - in[2 * I + 1]; }\n"
    "KERNEL(flat) { int y = I / w, x = I % w; out[I] = in[max(y - k, 0) * w + x] * 7; }\n"
    "KERNEL(sum) { local uint all[64]; all[get_local_id(0)] = in[I]; "
    "barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    out[I] = all[63 - get_local_id(0)] + get_group_id(0); }\n"
    "KERNEL(window) { uint sum = 0; for (int dy = -k; dy <= k; dy++) for (int dx = -1; dx < 2; "
    "dx++)\n"
    "    sum = sum * 3 + in[clamp(Y + dy, 0, h - 1) * w + clamp(I + dx, 0, w - 1)];\n"
    "    out[Y * w + I] = sum; }\n"
    "KERNEL(edges) { int up = Y < k ? 0 : Y - k, down = Y + 1 >= h ? h - 1 : Y + 1;\n"
    "    if (Y == 0) out[I] = k; else out[Y * w + I] = in[up * w + I] - in[down * w + I]; }\n"
    "KERNEL(columns) { out[I * w + Y] = in[I * w + Y] + (I ? in[(I - 1) * w + w - 1 - Y] : 9); }\n"
    "KERNEL(reverse) { out[I] = in[w * h - 1 - I] + k; }\n"
    "KERNEL(wrap) { out[I] = in[(I + 64 * k + 1) % (w * h)]; }\n"
    "KERNEL(gather) { out[I] = in[in[I] % (2 * w * h)]; }\n"
    "KERNEL(stray) { out[I + (I == 999) * 4 * w * h] = in[I]; }\n";

enum shape { LINE, HALF, GROUPS, FEW, ROWS, COLUMNS };

static const struct form {
    const char *name;
    enum shape shape;
    bool works_in_place;
} forms[] = {{"map", LINE, true},    {"update", LINE, true},      {"stride", FEW, true},
             {"ahead", LINE, false}, {"behind", LINE, false},     {"halve", HALF, false},
             {"flat", LINE, false},  {"sum", GROUPS, true},       {"window", ROWS, false},
             {"edges", ROWS, false}, {"columns", COLUMNS, false}, {"reverse", LINE, false},
             {"wrap", LINE, false},  {"gather", LINE, false},     {"stray", LINE, true}};
enum { MAP, UPDATE, AHEAD = 3, REVERSE = 11, COPY = COUNT_OF(forms), FILL };

struct step {
    unsigned form; // or COPY or FILL
    cl_mem out, in;
    int k;
    bool has_offset, has_tiles;
    cl_event after;
};

struct world {
    struct rig *rig;
    cl_kernel kernels[COUNT_OF(forms)];
};

static struct world open_world(void)
{
    struct world world = {.rig = rig_open_with(source, NULL)};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        world.kernels[i] = clCreateKernel(world.rig->program, forms[i].name, NULL);
        SET_ARGUMENT(world.kernels[i], 3, (int){WIDTH});
        SET_ARGUMENT(world.kernels[i], 4, (int){HEIGHT});
    }
    return world;
}

static void close_world(const struct world *world)
{
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        CHECK_CL(clReleaseKernel(world->kernels[i]));
    rig_close(world->rig);
}

static cl_kernel bind(const struct world *world, const struct step *step)
{
    cl_kernel kernel = world->kernels[step->form];
    SET_ARGUMENT(kernel, 0, step->out);
    SET_ARGUMENT(kernel, 1, step->in);
    SET_ARGUMENT(kernel, 2, step->k);
    return kernel;
}

static cl_event enqueue(const struct world *world, cl_command_queue queue, struct step step)
{
    static const size_t sizes[][2] = {{COUNT, 1}, {COUNT / 2, 1},  {COUNT, 1},
                                      {256, 1},   {WIDTH, HEIGHT}, {HEIGHT, WIDTH}};
    cl_event event = NULL, *after = step.after ? &step.after : NULL;
    size_t shift = (size_t)step.k * 100 * sizeof(int), bytes = COUNT * sizeof(int);
    if (step.form == COPY) {
        CHECK_CL(clEnqueueCopyBuffer(queue, step.in, step.out, 0, shift, bytes - shift, !!after,
                                     after, &event));
    } else if (step.form == FILL) {
        CHECK_CL(clEnqueueFillBuffer(queue, step.out, &step.k, 4, shift, bytes - shift, !!after,
                                     after, &event));
    } else {
        enum shape shape = forms[step.form].shape;
        size_t offset[] = {step.has_offset ? 128 : 0, 0};
        size_t global[] = {sizes[shape][0] - offset[0] * (shape != ROWS), sizes[shape][1]};
        size_t local[] = {shape < ROWS ? 64 : 16, shape < ROWS ? 1 : 4};
        CHECK_CL(clEnqueueNDRangeKernel(
            queue, bind(world, &step), shape < ROWS ? 1 : 2, shape == ROWS ? NULL : offset, global,
            shape == GROUPS || step.has_tiles ? local : NULL, !!after, after, &event));
    }
    return event;
}

static cl_mem numbered_buffer(const struct world *world, unsigned seed)
{
    unsigned *values = malloc(SIZE);
    for (unsigned i = 0; i < SIZE / sizeof *values; i++)
        values[i] = (i + seed) * 2654435761U >> 7;
    cl_mem buffer = clCreateBuffer(world->rig->context, CL_MEM_COPY_HOST_PTR, SIZE, values, NULL);
    free(values);
    return buffer;
}

// So that every command is there before the first starts.
static cl_event hold(const struct world *world, cl_command_queue queue)
{
    cl_event gate = clCreateUserEvent(world->rig->context, NULL);
    CHECK_CL(clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL));
    return gate;
}

static void let_go(cl_event gate)
{
    CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK_CL(clReleaseEvent(gate));
}

// ---- Random chains

struct outcome {
    cl_int statuses[MOST_STEPS];
    cl_int reads[BUFFERS][2]; // of each half
    unsigned words[BUFFERS][COUNT + MARGIN];
};

static struct step draw_step(unsigned *random, cl_mem views[BUFFERS][2], bool may_fail)
{
    unsigned form = rand_r(random) % 8 ? rand_r(random) % REVERSE : rand_r(random) % (FILL + 1);
    form -= form == COUNT_OF(forms) - 1 && !may_fail;
    form = rand_r(random) % 12 ? form : COPY + rand_r(random) % 2U;
    int out = rand_r(random) % BUFFERS, in = (out + 1 + rand_r(random) % (BUFFERS - 1)) % BUFFERS;
    struct step step = {form,
                        views[out][rand_r(random) % 3 == 0],
                        views[in][rand_r(random) % 3 == 0],
                        rand_r(random) % 4,
                        rand_r(random) % 6 == 0,
                        rand_r(random) % 2,
                        NULL};
    if (form < COPY && forms[form].works_in_place && rand_r(random) % 4 == 0)
        step.in = step.out;
    return step;
}

static void read_all(cl_command_queue queue, cl_mem buffer, cl_int codes[2], unsigned *words)
{
    for (size_t half = 0; half < 2; half++)
        codes[half] = clEnqueueReadBuffer(queue, buffer, CL_TRUE, half * SIZE / 2, SIZE / 2,
                                          (char *)words + half * SIZE / 2, 0, NULL, NULL);
}

static struct outcome *play(const struct world *world, unsigned seed, bool finishes_each)
{
    struct outcome *outcome = calloc(1, sizeof *outcome);
    unsigned random = seed * 7919;
    bool is_in_order = seed % 4;
    cl_command_queue queue =
        rig_queue(world->rig, is_in_order ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem views[BUFFERS][2];
    for (unsigned i = 0; i < BUFFERS; i++) {
        cl_buffer_region region = {(size_t)128 * (1 + rand_r(&random) % (MARGIN / 32)),
                                   COUNT * sizeof(int)};
        views[i][0] = numbered_buffer(world, seed + i);
        views[i][1] =
            clCreateSubBuffer(views[i][0], 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    }
    cl_event events[MOST_STEPS], gate = !finishes_each && seed % 5 ? hold(world, queue) : NULL;
    int count = 2 + rand_r(&random) % (MOST_STEPS - 1);
    for (int i = 0; i < count; i++) {
        struct step step = draw_step(&random, views, seed % 3 == 0);
        if (seed % 3 == 0 && i == count / 2)
            step.form = COUNT_OF(forms) - 1, step.in = step.out = views[0][1];
        if (i && (!is_in_order || rand_r(&random) % 3 == 0))
            step.after = events[is_in_order ? rand_r(&random) % i : i - 1];
        events[i] = enqueue(world, queue, step);
        if (finishes_each)
            CHECK_CL(clFinish(queue));
    }
    if (gate)
        let_go(gate);
    CHECK_CL(clFinish(queue));
    for (int i = 0; i < count; i++)
        outcome->statuses[i] = rig_end(events[i]);
    for (unsigned i = 0; i < BUFFERS; i++) {
        read_all(queue, views[i][0], outcome->reads[i], outcome->words[i]);
        RELEASE(views[i][1], views[i][0]);
    }
    CHECK_CL(clReleaseCommandQueue(queue));
    return outcome;
}

// CHAINS_SEEDS asks for more.
CHILD_TEST(random_chains)
{
    const char *wanted = getenv("CHAINS_SEEDS");
    struct world world = open_world();
    for (unsigned seed = 1; seed <= (wanted ? strtoul(wanted, NULL, 10) : 30); seed++) {
        struct outcome *apart = play(&world, seed, true), *chained = play(&world, seed, false);
        CHECK_THAT(!memcmp(apart, chained, sizeof *apart), "seed %u differs when chained", seed);
        free(apart);
        free(chained);
    }
    close_world(&world);
}

#define SMALL_CACHE "WEFT_CPU_CACHE=128", "WEFT_LOG=1"

TEST(random_chains_give_the_same_bytes_and_statuses)
{
    // Testing each slice against its footprint is slow, so few seeds do that.
    CHECK(harness_count_output(
              "random_chains",
              (const char *[]){SMALL_CACHE, "WEFT_THREADS=3", "CHAINS_SEEDS=5", NULL},
              "weft: chained ") >= 4);
    CHECK(harness_count_output(
              "random_chains",
              (const char *[]){SMALL_CACHE, "WEFT_THREADS=3", "WEFT_VERIFY=contracts", NULL},
              "weft: chained ") >= 40);
    CHECK(harness_count_output(
              "random_chains",
              (const char *[]){SMALL_CACHE, "WEFT_THREADS=64", "WEFT_VERIFY=contracts", NULL},
              "weft: chained ") >= 30);
}

TEST(the_benchmarks_chains_are_right)
{
    const char *program = WEFT_BUILD_DIR "/bench/measure";
    static const char *const names[] = {"array_expression", "jacobi_steps", "fdtd_steps",
                                        "image_pipeline"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *command[] = {program, "--check", "--cache=1024", names[i], NULL};
        struct harness_outcome outcome =
            harness_command(command, (const char *[]){"WEFT_CPU_CACHE=1024", "WEFT_THREADS=2",
                                                      "WEFT_VERIFY=contracts", NULL});
        CHECK_THAT(outcome.status == 0, "it exits with %d:\n%s", outcome.status, outcome.output);
        CHECK_CONTAINS(outcome.output, "right");
        free(outcome.output);
    }
}

// ---- What is chained

static cl_int words_differ(cl_command_queue queue, cl_mem left, cl_mem right)
{
    struct outcome *both = calloc(1, sizeof *both);
    read_all(queue, left, both->reads[0], both->words[0]);
    read_all(queue, right, both->reads[1], both->words[1]);
    cl_int differ =
        both->reads[0][0] || both->reads[1][0] || memcmp(both->words[0], both->words[1], SIZE) != 0;
    free(both);
    return differ;
}

// Each form runs between two maps.
CHILD_TEST(every_form)
{
    struct world world = open_world();
    cl_command_queue queue = world.rig->queue;
    cl_mem a = numbered_buffer(&world, 1), b = numbered_buffer(&world, 2);
    for (unsigned form = 0; form <= FILL; form++) {
        cl_event gate = hold(&world, queue);
        CHECK_CL(clReleaseEvent(enqueue(&world, queue, (struct step){MAP, a, b, .k = 0})));
        if (form != COUNT_OF(forms) - 1)
            CHECK_CL(clReleaseEvent(enqueue(&world, queue, (struct step){form, b, a, .k = 2})));
        CHECK_CL(clReleaseEvent(enqueue(&world, queue, (struct step){UPDATE, a, b, .k = 0})));
        let_go(gate);
        CHECK_CL(clFinish(queue));
    }
    RELEASE(a, b);
    close_world(&world);
}

TEST(the_log_and_the_trace_say_what_is_chained_and_why_not)
{
    char trace[512];
    snprintf(trace, sizeof trace, "WEFT_TRACE=%s/chains.json", harness_scratch());
    const char *settings[] = {"WEFT_CPU_CACHE=384", "WEFT_LOG=1", "WEFT_THREADS=1", trace, NULL};

    // With the copy and the fill, but `halve` moves at another pace, and `columns` has few slices.
    CHECK_EQUAL(
        harness_count_output("every_form", settings, "chained 3 commands, from map to update"),
        REVERSE);
    struct harness_outcome outcome = harness_spawn("every_form", settings);
    CHECK_CONTAINS(outcome.output, "kernel stride gets a work-item for each index");
    CHECK_CONTAINS(outcome.output, "gather is not chained, because it has checks that may fail");
    CHECK_CONTAINS(outcome.output,
                   "map is not chained, because the next depends on all of an earlier one");
    free(outcome.output);
    char *text = harness_read_file(strchr(trace, '=') + 1);
    CHECK_CONTAINS(text, "\"chain\":");
    CHECK_CONTAINS(text, "\"not_chained\":\"it has checks that may fail\"");
    free(text);
}

TEST(data_that_fits_in_the_cache_is_not_chained)
{
    CHECK_EQUAL(harness_count_output("every_form",
                                     (const char *[]){"WEFT_CPU_CACHE=600", "WEFT_LOG=1", NULL},
                                     "weft: chained "),
                0);
}

// ---- Events

enum { LINKS = 6 };
static atomic_int callbacks_seen;

static void in_turn(cl_event event, cl_int status, void *place)
{
    (void)event, (void)status;
    CHECK_EQUAL(callbacks_seen++, *(int *)place);
}

static cl_ulong time_of(cl_event event, cl_profiling_info name)
{
    cl_ulong time = 0;
    CHECK_CL(clGetEventProfilingInfo(event, name, sizeof time, &time, NULL));
    return time;
}

CHILD_TEST(events)
{
    struct world world = open_world();
    cl_command_queue queue = rig_queue(world.rig, CL_QUEUE_PROFILING_ENABLE);
    cl_mem buffers[] = {numbered_buffer(&world, 1), numbered_buffer(&world, 2)};
    cl_event gate = hold(&world, queue), events[LINKS];
    int places[LINKS][2];
    for (int i = 0; i < LINKS; i++) {
        events[i] =
            enqueue(&world, queue, (struct step){AHEAD, buffers[i % 2], buffers[!(i % 2)], .k = 1});
        for (int j = 0; j < 2; j++) {
            places[i][j] = 2 * i + j;
            CHECK_CL(clSetEventCallback(events[i], j ? CL_COMPLETE : CL_RUNNING, in_turn,
                                        &places[i][j]));
        }
    }
    let_go(gate);
    CHECK_CL(clFinish(queue));
    while (callbacks_seen < 2 * LINKS)
        sched_yield();
    cl_ulong previous_end = time_of(events[0], CL_PROFILING_COMMAND_START);
    for (int i = 0; i < LINKS; i++) {
        for (cl_profiling_info name = CL_PROFILING_COMMAND_QUEUED; name < CL_PROFILING_COMMAND_END;
             name++)
            CHECK(time_of(events[i], name) <= time_of(events[i], name + 1));
        CHECK_EQUAL(time_of(events[i], CL_PROFILING_COMMAND_START), previous_end);
        previous_end = time_of(events[i], CL_PROFILING_COMMAND_END);
        CHECK_EQUAL(rig_end(events[i]), CL_COMPLETE);
    }
    RELEASE(buffers[0], buffers[1]);
    CHECK_CL(clReleaseCommandQueue(queue));
    close_world(&world);
}

TEST(links_keep_their_events_callbacks_and_times)
{
    CHECK_EQUAL(harness_count_output("events",
                                     (const char *[]){SMALL_CACHE, "WEFT_THREADS=2", NULL},
                                     "chained 6 commands"),
                1);
}

// The second link faults halfway, in memory that the host has taken away. The sixth heals `d`.
CHILD_TEST(fault)
{
    struct world world = open_world();
    cl_command_queue queue = world.rig->queue;
    char *pages = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cl_mem hosts = clCreateBuffer(world.rig->context, CL_MEM_USE_HOST_PTR, SIZE, pages, NULL);
    cl_mem a = numbered_buffer(&world, 1), b = numbered_buffer(&world, 2),
           c = numbered_buffer(&world, 3), d = numbered_buffer(&world, 4),
           e = numbered_buffer(&world, 5), expected = numbered_buffer(&world, 5);
    CHECK_EQUAL(mprotect(pages + (1 << 17), 1 << 16, PROT_NONE), 0);
    cl_event gate = hold(&world, queue), events[7];
    events[0] = enqueue(&world, queue, (struct step){MAP, b, a, .k = 1});
    events[1] = enqueue(&world, queue, (struct step){MAP, hosts, b, .k = 1});
    events[2] = enqueue(&world, queue, (struct step){MAP, c, hosts, .k = 1});
    events[3] = enqueue(&world, queue, (struct step){MAP, d, a, .after = events[2]});
    events[4] = enqueue(&world, queue, (struct step){UPDATE, e, b, .k = 1});
    events[5] = enqueue(&world, queue, (struct step){MAP, d, b, .k = 1});
    events[6] = enqueue(&world, queue, (struct step){MAP, a, d, .k = 1});
    let_go(gate);
    CHECK_EQUAL(rig_event_root(events[3]), rig_event_root(events[1]));
    static const cl_int statuses[] = {CL_COMPLETE,     CL_OUT_OF_RESOURCES, CL_OUT_OF_RESOURCES,
                                      WAIT_LIST_ERROR, CL_COMPLETE,         CL_COMPLETE,
                                      CL_COMPLETE};
    for (int i = 0; i < 7; i++)
        CHECK_EQUAL(rig_end(events[i]), statuses[i]);
    CHECK_EQUAL(world.rig->reports, 1);
    CHECK_EQUAL(rig_peek(world.rig, c, 0), CL_OUT_OF_RESOURCES);
    CHECK_EQUAL(rig_end(enqueue(&world, queue, (struct step){UPDATE, expected, b, .k = 1})),
                CL_COMPLETE);
    CHECK(!words_differ(queue, e, expected));
    RELEASE(hosts, a, b, c, d, e, expected);
    close_world(&world);
}

TEST(a_fault_in_a_chain_fails_only_what_depends_on_it)
{
    CHECK_EQUAL(
        harness_count_output("fault", (const char *[]){SMALL_CACHE, NULL}, "chained 5 commands"),
        1);
}

// ---- Command buffers

CHILD_TEST(replays)
{
    struct world world = open_world();
    cl_command_queue queue = world.rig->queue;
    cl_mem buffers[2][2];
    for (unsigned i = 0; i < 4; i++)
        buffers[i / 2][i % 2] = numbered_buffer(&world, i % 2);
    cl_command_buffer_khr recording = EXTENSION(clCreateCommandBufferKHR)(1, &queue, NULL, NULL);
    for (int i = 0; i < 4; i++)
        CHECK_CL(EXTENSION(clCommandNDRangeKernelKHR)(
            recording, NULL, NULL,
            bind(&world, &(struct step){AHEAD, buffers[0][i % 2], buffers[0][!(i % 2)], .k = 1}), 1,
            NULL, &(size_t){COUNT}, NULL, 0, NULL, NULL, NULL));
    CHECK_CL(EXTENSION(clFinalizeCommandBufferKHR)(recording));
    for (int i = 0; i < 3; i++)
        CHECK_CL(EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, recording, 0, NULL, NULL));
    for (int i = 0; i < 12; i++)
        rig_end(enqueue(&world, queue,
                        (struct step){AHEAD, buffers[1][i % 2], buffers[1][!(i % 2)], .k = 1}));
    CHECK(!words_differ(queue, buffers[0][1], buffers[1][1]));
    CHECK_CL(EXTENSION(clReleaseCommandBufferKHR)(recording));
    RELEASE(buffers[0][0], buffers[0][1], buffers[1][0], buffers[1][1]);
    close_world(&world);
}

TEST(a_command_buffer_is_planned_once)
{
    CHECK_EQUAL(harness_count_output("replays",
                                     (const char *[]){SMALL_CACHE, "WEFT_THREADS=2", NULL},
                                     "as planned before"),
                2);
}
