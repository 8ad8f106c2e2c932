#include "backend/build/weftc_client.h"

#include "backend/build/cache.h"
#include "backend/build/weftc_process.h"
#include "backend/system/machine.h"
#include "support/clock.h"
#include "support/counted.h"
#include "support/cpu.h"
#include "support/list.h"
#include "support/log.h"
#include "support/settings.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_SECONDS 600
#define DEFAULT_MEBIBYTES 8192
#define MOST_PARTS 8
#define PATIENCE_SECONDS 10

// Set once.
static pthread_once_t once = PTHREAD_ONCE_INIT;
static char program_path[PATH_MAX];
static struct digest identity;
static uint64_t seconds_allowed;
static uint64_t memory_allowed;

struct client {
    struct list link;
    struct weftc_process process;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // guards the rest
static pthread_cond_t returned = PTHREAD_COND_INITIALIZER;
static struct list idle = LIST_INITIALIZER(idle); // the one used last comes first
static struct list busy = LIST_INITIALIZER(busy);
static uint32_t busy_count;

static void before_fork(void)
{
    pthread_mutex_lock(&lock);
}

static void after_fork_in_parent(void)
{
    pthread_mutex_unlock(&lock);
}

static void forget_all(struct list *clients)
{
    for (struct list *link = clients->next, *next; link != clients; link = next) {
        next = link->next;
        struct client *client = CONTAINER_OF(link, struct client, link);
        weftc_process_forget(&client->process);
        free(client);
    }
    list_init(clients);
}

static void after_fork_in_child(void)
{
    forget_all(&idle);
    forget_all(&busy);
    busy_count = 0;
    pthread_cond_init(&returned, NULL);
    pthread_mutex_unlock(&lock);
}

// weftc lies beside the driver. The path is resolved at load, before the host can change folder.
__attribute__((constructor)) static void find_program(void)
{
    Dl_info library;
    if (!dladdr(program_path, &library) || !realpath(library.dli_fname, program_path))
        return;
    char *name = strrchr(program_path, '/') + 1;
    snprintf(name, sizeof program_path - (size_t)(name - program_path), "weftc");
}

static struct digest read_identity(void)
{
    char start[4096] = {0}; // has the build id
    int descriptor = open(program_path, O_RDONLY | O_CLOEXEC);
    ssize_t size = descriptor < 0 ? 0 : read(descriptor, start, sizeof start);
    if (descriptor >= 0)
        close(descriptor);
    struct digest found = digest_of((struct bytes){start, size > 0 ? (size_t)size : 0});
    // A driver that outlives an upgrade must not take what the new one has cached.
    uint64_t version = WEFT_PROTOCOL_VERSION;
    found = digest_extend(found, &version, sizeof version);
    const struct cpu *cpu = cpu_get();
    found = digest_extend(found, cpu->isa, strlen(cpu->isa));
    return digest_extend(found, cpu->features, strlen(cpu->features));
}

static void set_up(void)
{
    seconds_allowed =
        (uint64_t)settings_integer("WEFT_COMPILE_SECONDS", 1, INT_MAX, DEFAULT_SECONDS);
    memory_allowed =
        (uint64_t)settings_integer("WEFT_COMPILE_MEMORY", 64, INT_MAX, DEFAULT_MEBIBYTES) << 20;
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    identity = read_identity();
}

struct digest weftc_client_identity(void)
{
    pthread_once(&once, set_up);
    return identity;
}

// Its process may not be running.
static struct client *take_client(void)
{
    uint32_t most = machine_worker_count() + 1;
    pthread_mutex_lock(&lock);
    while (busy_count >= most)
        pthread_cond_wait(&returned, &lock);
    struct client *client;
    if (list_empty(&idle)) {
        client = calloc(1, sizeof *client);
    } else {
        client = CONTAINER_OF(idle.next, struct client, link);
        list_remove(&client->link);
    }
    if (client) {
        list_append(&busy, &client->link);
        busy_count++;
    }
    pthread_mutex_unlock(&lock);
    return client;
}

static void return_client(struct client *client)
{
    pthread_mutex_lock(&lock);
    list_remove(&client->link);
    list_prepend(&idle, &client->link);
    busy_count--;
    pthread_cond_broadcast(&returned);
    pthread_mutex_unlock(&lock);
}

static void write_failure(struct wire_writer *reply, const char *what, const char *why)
{
    char *log;
    reply->size = 0;
    if (asprintf(&log, "error: the compiler (%s) %s: %s\n", program_path, what, why) < 0) {
        reply->failed = true;
        return;
    }
    wire_put_number(reply, WEFT_STATUS_FAILED);
    wire_put_text(reply, log);
    free(log);
}

struct question {
    const struct bytes *parts;
    size_t count;
    const char *subject; // NULL when nobody waits for the answer
};

// Someone at a terminal would take a long silence for a hang.
static bool receive(int socket, const char *subject, struct wire_writer *reply)
{
    uint64_t due = clock_now() + PATIENCE_SECONDS * CLOCK_SECOND;
    for (uint64_t now; subject && isatty(STDERR_FILENO);) {
        if ((now = clock_now()) >= due) {
            log_failure("still compiling %s after %d seconds", subject, PATIENCE_SECONDS);
            break;
        }
        int ready = poll(&(struct pollfd){socket, POLLIN, 0}, 1, (int)((due - now) / 1000000 + 1));
        if (ready > 0 || (ready < 0 && errno != EINTR))
            break;
    }
    return wire_receive(socket, reply);
}

// Returns NULL, or why there is no answer.
static const char *exchange(struct weftc_process *process, const struct question *question,
                            struct wire_writer *reply)
{
    reply->size = 0;
    errno = 0;
    if (!wire_send(process->socket, question->parts, question->count) ||
        !receive(process->socket, question->subject, reply))
        return errno == EPIPE || errno == ECONNRESET
                   ? "it was killed as it started, or a library that it needs is missing"
                   : "it exited or was killed";
    struct wire_reader reader = {.rest = wire_written(reply)};
    return reply->size == sizeof(uint64_t) ? strsignal((int)wire_get_number(&reader)) : NULL;
}

// Every key names the weftc that this process found first, so another's work must not be kept.
static void check_identity(void)
{
    if (cache_is_writable() && !digest_equal(read_identity(), identity)) {
        log_note("%s has been replaced, so this process adds no more to the cache", program_path);
        cache_stop_writing();
    }
}

static void ask_process(struct weftc_process *process, const struct question *question,
                        struct wire_writer *reply)
{
    // An idle process may have exited meanwhile. That is no error, and a new one starts below.
    if (weftc_process_is_open(process) && !exchange(process, question, reply))
        return;
    weftc_process_stop(process);
    if (reply->failed)
        return;
    // Under the lock, so that no child of a fork gets a socket that it does not know to close.
    pthread_mutex_lock(&lock);
    int error = weftc_process_start(process, program_path);
    pthread_mutex_unlock(&lock);
    if (error == ENOMEM)
        reply->failed = true;
    else if (error)
        write_failure(reply, "could not be started", strerror(error));
    if (error)
        return;
    check_identity();
    const char *problem = exchange(process, question, reply);
    if (problem) {
        weftc_process_stop(process);
        write_failure(reply, "stopped without an answer", problem);
    }
}

bool weftc_client_ask(enum weft_request kind, const char *subject, const struct bytes *parts,
                      size_t count, struct wire_writer *reply)
{
    pthread_once(&once, set_up);
    uint64_t head[] = {WEFT_PROTOCOL_VERSION, kind, !subject, seconds_allowed, memory_allowed};
    struct bytes request[MOST_PARTS + 1] = {{(const char *)head, sizeof head}};
    memcpy(request + 1, parts, count * sizeof *parts);
    struct client *client = take_client();
    if (!client)
        return false;
    ask_process(&client->process, &(struct question){request, count + 1, subject}, reply);
    return_client(client);
    return !reply->failed;
}

void weftc_client_dismiss(void)
{
    pthread_mutex_lock(&lock);
    for (struct list *link = idle.next; link != &idle; link = link->next)
        weftc_process_stop(&CONTAINER_OF(link, struct client, link)->process);
    forget_all(&idle);
    pthread_mutex_unlock(&lock);
}
