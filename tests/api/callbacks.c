// Callbacks run on threads of the driver's, so they may take the caller's locks, block and enqueue.
#include "tests/api/rig.h"

#include <pthread.h>
#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>

// The lock refuses a thread that holds it, where a plain one would hang.
static pthread_mutex_t lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static sem_t arrivals;

__attribute__((constructor)) static void initialise(void)
{
    sem_init(&arrivals, 0, 0);
}

static void arrive(void)
{
    if (CHECK_EQUAL(pthread_mutex_lock(&lock), 0))
        pthread_mutex_unlock(&lock);
    sem_post(&arrivals);
}

static void await_arrivals(int count)
{
    while (count--)
        sem_wait(&arrivals);
}

static void on_event(cl_event event, cl_int status, void *unused)
{
    (void)event, (void)status, (void)unused;
    arrive();
}

static void on_buffer(cl_mem buffer, void *unused)
{
    (void)buffer, (void)unused;
    arrive();
}

static void on_build(cl_program program, void *unused)
{
    (void)program, (void)unused;
    arrive();
}

static cl_event marker(cl_command_queue queue, cl_event after)
{
    cl_event event = NULL;
    CHECK_CL(clEnqueueMarkerWithWaitList(queue, after != NULL, after ? &after : NULL, &event));
    return event;
}

TEST(a_caller_may_hold_the_lock_that_its_callbacks_take)
{
    enum { ROUNDS = 200 };
    struct rig *rig = rig_open();
    cl_mem out = rig_buffer(rig, 0);
    for (int i = 0; i < ROUNDS; i++) {
        pthread_mutex_lock(&lock);
        cl_event ended = marker(rig->queue, NULL), gate = clCreateUserEvent(rig->context, NULL);
        cl_mem in = rig_buffer(rig, i);
        cl_event launch = LAUNCH(rig, .out = out, .in = in, .after = gate);
        CHECK_CL(clSetMemObjectDestructorCallback(in, on_buffer, NULL));
        RELEASE(in);
        CHECK_CL(clSetEventCallback(ended, CL_COMPLETE, on_event, NULL));
        CHECK_CL(clSetEventCallback(gate, CL_COMPLETE, on_event, NULL));
        CHECK_CL(clSetEventCallback(launch, CL_RUNNING, on_event, NULL));
        CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
        CHECK_EQUAL(rig_peek(rig, out, 0), i + 1);
        CHECK_EQUAL(rig_end(launch) | rig_end(gate) | rig_end(ended), CL_COMPLETE);
        pthread_mutex_unlock(&lock);
        await_arrivals(4);
    }
    pthread_mutex_lock(&lock);
    CHECK_CL(clBuildProgram(rig->program, 0, NULL, NULL, on_build, NULL));
    pthread_mutex_unlock(&lock);
    await_arrivals(1);
    RELEASE(out);
    rig_close(rig);
}

enum { LINKS = 50000 };

struct chain {
    cl_command_queue queue;
    int links;
    uintptr_t depth; // the greatest so far
};

static void note_depth(struct chain *chain)
{
    static __thread uintptr_t highest;
    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    if (frame > highest)
        highest = frame;
    if (highest - frame > chain->depth)
        chain->depth = highest - frame;
}

static void add_event(cl_event event, cl_int status, void *data)
{
    struct chain *chain = data;
    CHECK_EQUAL(status, CL_COMPLETE);
    CHECK_CL(clReleaseEvent(event));
    note_depth(chain);
    if (++chain->links == LINKS)
        arrive();
    else
        CHECK_CL(clSetEventCallback(marker(chain->queue, NULL), CL_COMPLETE, add_event, chain));
}

static void add_buffer(cl_mem gone, void *data)
{
    (void)gone;
    struct chain *chain = data;
    note_depth(chain);
    if (++chain->links == LINKS) {
        arrive();
        return;
    }
    static int word;
    cl_mem buffer = clCreateBuffer(harness_context(), CL_MEM_USE_HOST_PTR, 4, &word, NULL);
    CHECK_CL(clSetMemObjectDestructorCallback(buffer, add_buffer, chain));
    RELEASE(buffer);
}

TEST(a_chain_of_callbacks_does_not_nest)
{
    struct chain events = {.queue = harness_queue()}, buffers = {0};
    add_event(marker(events.queue, NULL), CL_COMPLETE, &events);
    add_buffer(NULL, &buffers);
    await_arrivals(2);
    CHECK(events.depth < 1 << 16);
    CHECK(buffers.depth < 1 << 16);
}

struct log {
    atomic_int length;
    atomic_char letters[16];
};

static void write_status(cl_event event, cl_int status, void *data)
{
    (void)event;
    struct log *log = data;
    usleep(1000);
    log->letters[log->length++] = (char)('0' + status);
}

// In a process of its own, since a thread whose callbacks have blocked waits less for the next.
CHILD_TEST(look_after_each_wait)
{
    struct rig *rig = rig_open();
    cl_mem in = rig_buffer(rig, 1), out = rig_buffer(rig, 0);
    for (int wait = 0; wait < 3; wait++) {
        struct log log = {0};
        cl_event gate = clCreateUserEvent(rig->context, NULL);
        cl_event event = LAUNCH(rig, .out = out, .in = in, .after = gate);
        for (cl_int status = CL_COMPLETE; status <= CL_SUBMITTED; status++)
            CHECK_CL(clSetEventCallback(event, status, write_status, &log));
        CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
        if (wait == 0)
            CHECK_CL(clFinish(rig->queue));
        else if (wait == 1)
            CHECK_CL(clWaitForEvents(1, &event));
        else
            CHECK_EQUAL(rig_peek(rig, out, 0), 2);
        CHECK_EQUAL(log.length, 3);
        CHECK_EQUAL(rig_end(event) | rig_end(gate), CL_COMPLETE);
    }
    RELEASE(in, out);
    rig_close(rig);
}

TEST(callbacks_have_run_when_a_wait_returns)
{
    harness_check_child("look_after_each_wait", NULL);
}

static void wait_for_gate(cl_event event, cl_int status, void *gate)
{
    (void)event, (void)status;
    CHECK_EQUAL(rig_end(marker(harness_queue(), gate)), CL_COMPLETE);
    arrive();
}

static void open_gate(cl_event event, cl_int status, void *gate)
{
    (void)event, (void)status;
    CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
}

TEST(callbacks_that_block_hold_up_no_others)
{
    enum { BLOCKED = 5 };
    cl_event gate = clCreateUserEvent(harness_context(), NULL);
    cl_event ended = marker(harness_queue(), NULL);
    for (int i = 0; i < BLOCKED; i++)
        CHECK_CL(clSetEventCallback(ended, CL_COMPLETE, wait_for_gate, gate));
    CHECK_CL(clSetEventCallback(ended, CL_COMPLETE, open_gate, gate));
    await_arrivals(BLOCKED);
    CHECK_EQUAL(rig_end(ended) | rig_end(gate), CL_COMPLETE);
}

static void post(cl_event event, cl_int status, void *semaphore)
{
    (void)event, (void)status;
    sem_post(semaphore);
}

static int count_callbacks_in_child(void)
{
    sem_t own;
    sem_init(&own, 0, 0);
    pthread_mutex_init(&lock, NULL);
    cl_event ended = marker(harness_queue(), NULL);
    CHECK_CL(clSetEventCallback(ended, CL_COMPLETE, post, &own));
    sem_wait(&own);
    int inherited = -1;
    sem_getvalue(&arrivals, &inherited);
    return inherited;
}

TEST(a_forked_child_has_callbacks_of_its_own)
{
    enum { PENDING = 20 };
    cl_event ended = marker(harness_queue(), NULL);
    pthread_mutex_lock(&lock);
    for (int i = 0; i < PENDING; i++)
        CHECK_CL(clSetEventCallback(ended, CL_COMPLETE, on_event, NULL));
    pid_t child = fork();
    if (child == 0)
        _exit(count_callbacks_in_child());
    pthread_mutex_unlock(&lock);
    await_arrivals(PENDING);
    int status = -1;
    waitpid(child, &status, 0);
    CHECK_EQUAL(status, 0);
    CHECK_CL(clReleaseEvent(ended));
}

static void say_goodbye(cl_event event, cl_int status, void *unused)
{
    (void)event, (void)status, (void)unused;
    usleep(5000);
    CHECK(write(STDOUT_FILENO, "goodbye", 7) == 7);
    pause();
}

CHILD_TEST(exit_with_a_callback_due)
{
    static cl_event volatile ended;
    ended = marker(harness_queue(), NULL);
    CHECK_CL(clSetEventCallback(ended, CL_COMPLETE, say_goodbye, NULL));
    exit(0);
}

TEST(exit_waits_for_callbacks_that_are_due_but_not_for_ever)
{
    struct harness_outcome outcome = harness_spawn("exit_with_a_callback_due", NULL);
    CHECK_EQUAL(outcome.status, 0);
    CHECK_CONTAINS(outcome.output, "goodbye");
    free(outcome.output);
}
