#include "backend/build/weftc_client.h"

#include "backend/build/weftc_process.h"
#include "backend/system/machine.h"
#include "support/counted.h"
#include "support/cpu.h"
#include "support/list.h"
#include "support/settings.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_SECONDS 600
#define DEFAULT_MEBIBYTES 8192
#define MOST_PARTS 8

// Set once.
static pthread_once_t once = PTHREAD_ONCE_INIT;
static char program_path[PATH_MAX];
static struct digest identity;
static uint64_t seconds_allowed;
static uint64_t memory_allowed;

struct slot {
    struct list link;
    struct server server;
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

static void forget_all(struct list *slots)
{
    for (struct list *link = slots->next, *next; link != slots; link = next) {
        next = link->next;
        struct slot *slot = CONTAINER_OF(link, struct slot, link);
        server_forget(&slot->server);
        free(slot);
    }
    list_init(slots);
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

static void set_up(void)
{
    seconds_allowed =
        (uint64_t)settings_integer("WEFT_COMPILE_SECONDS", 1, INT_MAX, DEFAULT_SECONDS);
    memory_allowed =
        (uint64_t)settings_integer("WEFT_COMPILE_MEMORY", 64, INT_MAX, DEFAULT_MEBIBYTES) << 20;
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);

    char start[4096] = {0}; // has the build id
    int descriptor = open(program_path, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        ssize_t size = read(descriptor, start, sizeof start);
        identity = digest_of((struct bytes){start, size > 0 ? (size_t)size : 0});
        close(descriptor);
    }
    const struct cpu *cpu = cpu_get();
    identity = digest_extend(identity, cpu->isa, strlen(cpu->isa));
    identity = digest_extend(identity, cpu->features, strlen(cpu->features));
}

struct digest compiler_identity(void)
{
    pthread_once(&once, set_up);
    return identity;
}

// Its server may not be running.
static struct slot *take_slot(void)
{
    uint32_t most = machine_seat_count() + 1;
    pthread_mutex_lock(&lock);
    while (busy_count >= most)
        pthread_cond_wait(&returned, &lock);
    struct slot *slot;
    if (list_empty(&idle)) {
        slot = calloc(1, sizeof *slot);
    } else {
        slot = CONTAINER_OF(idle.next, struct slot, link);
        list_remove(&slot->link);
    }
    if (slot) {
        list_append(&busy, &slot->link);
        busy_count++;
    }
    pthread_mutex_unlock(&lock);
    return slot;
}

static void return_slot(struct slot *slot)
{
    pthread_mutex_lock(&lock);
    list_remove(&slot->link);
    list_prepend(&idle, &slot->link);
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

static bool exchange(struct server *server, const struct bytes *parts, size_t count,
                     struct wire_writer *reply)
{
    reply->size = 0;
    return wire_send(server->socket, parts, count) && wire_receive(server->socket, reply);
}

static void ask_server(struct server *server, const struct bytes *parts, size_t count,
                       struct wire_writer *reply)
{
    // One that was kept may have left since, which is no fault of this request.
    if (server_is_open(server) && exchange(server, parts, count, reply))
        return;
    server_stop(server);
    if (reply->failed)
        return;
    // Under the lock, so that no child of a fork gets a socket that it does not know to close.
    pthread_mutex_lock(&lock);
    int error = server_start(server, program_path);
    pthread_mutex_unlock(&lock);
    if (error == ENOMEM)
        reply->failed = true;
    else if (error)
        write_failure(reply, "could not be started", strerrordesc_np(error));
    else if (!exchange(server, parts, count, reply))
        write_failure(reply, "stopped without an answer", server_stop(server));
}

bool compiler_ask(enum weft_request kind, bool background, const struct bytes *parts, size_t count,
                  struct wire_writer *reply)
{
    pthread_once(&once, set_up);
    uint64_t head[] = {WEFT_PROTOCOL_VERSION, kind, background, seconds_allowed, memory_allowed};
    struct bytes request[MOST_PARTS + 1] = {{(const char *)head, sizeof head}};
    memcpy(request + 1, parts, count * sizeof *parts);
    struct slot *slot = take_slot();
    if (!slot)
        return false;
    ask_server(&slot->server, request, count + 1, reply);
    return_slot(slot);
    return !reply->failed;
}

void compiler_dismiss(void)
{
    pthread_mutex_lock(&lock);
    for (struct list *link = idle.next; link != &idle; link = link->next)
        server_stop(&CONTAINER_OF(link, struct slot, link)->server);
    forget_all(&idle);
    pthread_mutex_unlock(&lock);
}
