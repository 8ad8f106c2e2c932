// Each request gets a thread of its own, while the first thread watches its time and memory and
// whether the driver is still there.
#include "compiler/weftc/server.h"

#include "compiler/weftc/descriptors.h"
#include "compiler/weftc/requests.h"
#include "compiler/weftc/thread.h"
#include "support/clock.h"

#include <llvm-c/ErrorHandling.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#define DRIVER STDIN_FILENO
#define IDLE_MILLISECONDS 30000
#define ADOPTED_IDLE_MILLISECONDS 500
#define WATCH_MILLISECONDS 50
// After a request that took more, it is better to leave than to sit on the memory.
#define KEPT_BYTES (UINT64_C(768) << 20)
// Beside busy workers, this still gets about a third of a CPU.
#define BACKGROUND_NICENESS 3

struct request {
    struct wire_reader reader;
    uint64_t kind;
    bool background;
    uint64_t seconds;
    uint64_t memory;
    int finished; // an eventfd
};

// Whoever takes this sends the one reply.
static pthread_mutex_t reply_lock = PTHREAD_MUTEX_INITIALIZER;
static bool replied;

static void reply(enum weft_status status, struct bytes log, struct bytes answer)
{
    uint64_t head[] = {status, log.size};
    struct bytes parts[] = {{(const char *)head, sizeof head}, log, {"", 1}, answer};
    pthread_mutex_lock(&reply_lock);
    if (!replied)
        wire_send(DRIVER, parts, sizeof parts / sizeof *parts);
    replied = true;
    pthread_mutex_unlock(&reply_lock);
}

_Noreturn static void give_up(const char *reason)
{
    char log[1024];
    snprintf(log, sizeof log, "error: %s\n", reason);
    reply(WEFT_STATUS_FAILED, (struct bytes){log, strlen(log)}, (struct bytes){0});
    _exit(EXIT_FAILURE);
}

static struct sigaction actions_before[NSIG];

// The driver is not our parent, so only we can tell it how we ended.
static void on_crash(int number)
{
    uint64_t record = (uint64_t)number;
    if (!pthread_mutex_trylock(&reply_lock) && !replied)
        wire_send(DRIVER, &(struct bytes){(const char *)&record, sizeof record}, 1);
    sigaction(number, &actions_before[number], NULL);
    raise(number);
}

static void report_crashes(void)
{
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, SIGXCPU};
    struct sigaction action = {.sa_handler = on_crash, .sa_flags = SA_ONSTACK};
    for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++)
        sigaction(crashes[i], &action, &actions_before[crashes[i]]);
}

static void *work(void *argument)
{
    static char signal_stack[64 << 10]; // for when the thread's own overflows
    stack_t stack_before;
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, &stack_before);
    struct request *request = argument;
    if (request->background) // on Linux, this is for the calling thread alone
        setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + BACKGROUND_NICENESS);
    char *log;
    size_t log_size;
    FILE *log_stream = open_memstream(&log, &log_size);
    if (!log_stream)
        give_up("weftc ran out of memory");
    struct session session;
    session_start(&session, log_stream);
    struct wire_writer answer = {0};
    enum weft_status status = requests_answer(&session, request->kind, &request->reader, &answer);
    if (answer.failed || fflush(log_stream))
        give_up("weftc ran out of memory");
    reply(status, (struct bytes){log, log_size}, wire_written(&answer));

    session_end(&session);
    fclose(log_stream);
    free(log);
    free(answer.data);
    sigaltstack(&stack_before, NULL);
    eventfd_write(request->finished, 1);
    return NULL;
}

// Not getrusage(), whose peak starts at that of the host.
static uint64_t resident_bytes(void)
{
    char text[128] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    if (!file)
        return 0;
    const char *resident = fgets(text, sizeof text, file) ? strchr(text, ' ') : NULL;
    fclose(file);
    return resident ? strtoull(resident, NULL, 10) * (uint64_t)getpagesize() : 0;
}

static void check_limits(const struct request *request, uint64_t start)
{
    char reason[128];
    if ((clock_now() - start) / CLOCK_SECOND >= request->seconds)
        snprintf(reason, sizeof reason, "compiling took more than %lu s (WEFT_COMPILE_SECONDS)",
                 request->seconds);
    else if (resident_bytes() > request->memory)
        snprintf(reason, sizeof reason, "compiling took more than %lu MiB (WEFT_COMPILE_MEMORY)",
                 request->memory >> 20);
    else
        return;
    give_up(reason);
}

static void watch(const struct request *request)
{
    uint64_t start = clock_now();
    struct pollfd events[] = {{request->finished, POLLIN, 0}, {DRIVER, POLLRDHUP, 0}};
    while (poll(events, 2, WATCH_MILLISECONDS) <= 0)
        check_limits(request, start);
    if (!events[0].revents)
        _exit(EXIT_SUCCESS);
    eventfd_t count;
    eventfd_read(request->finished, &count);
}

static void serve(struct bytes record, int finished)
{
    replied = false;
    struct request request = {.reader = {.rest = record}, .finished = finished};
    if (wire_get_number(&request.reader) != WEFT_PROTOCOL_VERSION)
        give_up("weftc and libweft.so come from different builds");
    request.kind = wire_get_number(&request.reader);
    request.background = wire_get_number(&request.reader);
    request.seconds = wire_get_number(&request.reader);
    request.memory = wire_get_number(&request.reader);
    pthread_t thread;
    if (!thread_start_deep(&thread, work, &request))
        give_up("weftc could not start a thread");
    watch(&request);
    pthread_join(thread, NULL);
}

// A host that has adopted us, as a subreaper does, may be waiting for all of its children to end.
static int idle_milliseconds(void)
{
    const char *host = getenv(WEFT_HOST_VARIABLE);
    bool is_adopted = host && strtol(host, NULL, 10) == getppid();
    return is_adopted ? ADOPTED_IDLE_MILLISECONDS : IDLE_MILLISECONDS;
}

int server_run(void)
{
    descriptors_close_inherited();
    report_crashes();
    LLVMInstallFatalErrorHandler(give_up);
    int finished = eventfd(0, EFD_CLOEXEC);
    struct pollfd driver = {DRIVER, POLLIN, 0};
    bool open = finished >= 0;
    while (open && poll(&driver, 1, idle_milliseconds()) != 0) {
        struct wire_writer record = {0};
        open = wire_receive(DRIVER, &record);
        if (open)
            serve(wire_written(&record), finished);
        free(record.data);
        // An idle compiler keeps no folder busy.
        open = open && !chdir("/") && resident_bytes() < KEPT_BYTES;
    }
    return EXIT_SUCCESS;
}
