#include "backend/build/background.h"

#include "backend/system/machine.h"
#include "support/counted.h"
#include "support/thread.h"

#include <pthread.h>

#define MOST_THREADS 8

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // guards the rest
static struct list jobs = LIST_INITIALIZER(jobs);
static uint32_t thread_count;

static void before_fork(void)
{
    pthread_mutex_lock(&lock);
}

static void after_fork_in_parent(void)
{
    pthread_mutex_unlock(&lock);
}

// The jobs wait for the child's first thread.
static void after_fork_in_child(void)
{
    thread_count = 0;
    pthread_mutex_unlock(&lock);
}

static void set_up(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

static void *run_jobs(void *unused)
{
    pthread_setname_np(pthread_self(), "weft-compile");
    // A worker may have started this thread, and weftc would inherit its one CPU.
    machine_bind(-1);
    pthread_mutex_lock(&lock);
    while (!list_empty(&jobs)) {
        struct background_job *job = CONTAINER_OF(jobs.next, struct background_job, link);
        list_remove(&job->link);
        pthread_mutex_unlock(&lock);
        job->run(job);
        pthread_mutex_lock(&lock);
    }
    thread_count--;
    pthread_mutex_unlock(&lock);
    return unused;
}

static bool start_thread(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    // The host's signals are for the host's threads.
    pthread_t thread;
    bool started = thread_create_blocked(&thread, &attributes, run_jobs, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

bool background_submit(struct background_job *job)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    uint32_t spare_workers = machine_worker_count() - 1;
    pthread_mutex_lock(&lock);
    if ((!thread_count || (thread_count < spare_workers && thread_count < MOST_THREADS)) &&
        start_thread())
        thread_count++;
    bool accepted = thread_count > 0;
    if (accepted)
        list_append(&jobs, &job->link);
    pthread_mutex_unlock(&lock);
    return accepted;
}
