// Counting CPUs takes a few system calls. Asking hwloc takes milliseconds, so it waits until the
// order of CPUs matters: when a pool of more than two starts, or when a device is partitioned.
#include "backend/system/machine.h"

#include "backend/system/affinity.h"
#include "backend/system/cgroup.h"
#include "support/log.h"
#include "support/settings.h"
#include "support/thread.h"

#include <fcntl.h>
#include <hwloc.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#define NO_DOMAIN (-1)
#define TYPICAL_CACHE (UINT64_C(32) << 20) // where the system names none
#define TYPICAL_CORE_CACHE (UINT64_C(512) << 10)
#define OLDEST_HWLOC 0x20100 // that has hwloc_topology_set_components()

static struct {
    struct affinity allowed; // when the workers were counted
    _Atomic uint32_t worker_count;
    uint32_t cpu_count;
    bool simulated;       // hwloc was told to describe another machine
    _Atomic pid_t holder; // the process that has a thread to hold its CPUs
    uint64_t memory_size;
    uint64_t cache_size, core_cache_size;
    _Atomic uint64_t one_cache_size;
    bool is_cache_stated;
} machine;

// The usable CPUs, in hwloc's order.
static struct {
    uint32_t count;
    int cpus[MACHINE_MAX_WORKERS];
    int domains[MACHINE_DOMAIN_COUNT][MACHINE_MAX_WORKERS];
    struct machine_place places[MACHINE_MAX_WORKERS];
} layout;

static int domain_of(hwloc_topology_t topology, hwloc_obj_t cpu, enum machine_domain domain)
{
    static const hwloc_obj_type_t caches[] = {[MACHINE_DOMAIN_L4] = HWLOC_OBJ_L4CACHE,
                                              [MACHINE_DOMAIN_L3] = HWLOC_OBJ_L3CACHE,
                                              [MACHINE_DOMAIN_L2] = HWLOC_OBJ_L2CACHE,
                                              [MACHINE_DOMAIN_L1] = HWLOC_OBJ_L1CACHE};
    if (domain == MACHINE_DOMAIN_NUMA)
        return hwloc_bitmap_first(cpu->nodeset);
    hwloc_obj_t cache = hwloc_get_ancestor_obj_by_type(topology, caches[domain], cpu);
    return cache ? (int)cache->logical_index : NO_DOMAIN;
}

// The host's own hwloc may be older than 2.4, which brought these.
#pragma weak hwloc_cpukinds_get_nr
#pragma weak hwloc_cpukinds_get_by_cpuset

// hwloc lists the kinds of core from the slowest to the fastest.
static enum machine_rank rank_of(hwloc_topology_t topology, hwloc_obj_t cpu, hwloc_obj_t previous)
{
    if (previous && cpu->parent->type == HWLOC_OBJ_CORE && previous->parent == cpu->parent)
        return MACHINE_RANK_SIBLING;
    bool is_slow = hwloc_cpukinds_get_nr && hwloc_cpukinds_get_nr(topology, 0) > 1 &&
                   hwloc_cpukinds_get_by_cpuset(topology, cpu->cpuset, 0) == 0;
    return is_slow ? MACHINE_RANK_SLOW : MACHINE_RANK_FAST;
}

static int compare_sizes(const void *left, const void *right)
{
    return (int)((const struct worker_range *)left)->count -
           (int)((const struct worker_range *)right)->count;
}

static void draw_circles(void)
{
    static const enum machine_domain shared[MACHINE_CIRCLE_COUNT] = {
        MACHINE_DOMAIN_L2, MACHINE_DOMAIN_L3, MACHINE_DOMAIN_NUMA};
    for (int circle = 0; circle < MACHINE_CIRCLE_COUNT; circle++) {
        const int *domains = layout.domains[shared[circle]];
        for (uint32_t first = 0, end = 1; end <= layout.count; end++) {
            if (end < layout.count && domains[end] == domains[first])
                continue;
            for (struct worker_range range = {first, end - first}; first < end; first++)
                layout.places[first].circles[circle] = range;
        }
    }
    for (uint32_t i = 0; i < layout.count; i++) {
        layout.places[i].node = (uint32_t)MAX(layout.domains[MACHINE_DOMAIN_NUMA][i], 0);
        qsort(layout.places[i].circles, MACHINE_CIRCLE_COUNT, sizeof(struct worker_range),
              compare_sizes);
    }
}

static void list_cpus(hwloc_topology_t topology)
{
    hwloc_obj_t cpu = NULL, previous = NULL;
    while (layout.count < MACHINE_MAX_WORKERS &&
           (cpu = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, cpu))) {
        if (!machine.simulated && !affinity_has(&machine.allowed, cpu->os_index))
            continue;
        for (int domain = 0; domain < MACHINE_DOMAIN_COUNT; domain++)
            layout.domains[domain][layout.count] = domain_of(topology, cpu, domain);
        layout.places[layout.count].rank = rank_of(topology, cpu, previous);
        layout.cpus[layout.count++] = (int)cpu->os_index;
        previous = cpu;
    }
    draw_circles();
}

// hwloc's symbols have no versions, so a copy that the host has loaded answers in place of ours.
static bool is_hwloc_ours(void)
{
    unsigned version = hwloc_get_api_version();
    if (version >> 16 == HWLOC_API_VERSION >> 16 && version >= OLDEST_HWLOC)
        return true;
    log_note("the process has hwloc %u.%u, so workers are not placed by topology", version >> 16,
             version >> 8 & 0xff);
    return false;
}

static void ask_hwloc(void)
{
    // The OpenCL component would call back into this driver, and the x86 one visits every CPU.
    static const char *const unwanted[] = {"opencl", "x86",  "pci",  "gl",
                                           "cuda",   "nvml", "rsmi", "levelzero"};
    hwloc_topology_t topology;
    if (!is_hwloc_ours() || hwloc_topology_init(&topology) != 0)
        return;
    for (size_t i = 0; i < sizeof unwanted / sizeof *unwanted; i++)
        hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST,
                                      unwanted[i]);
    hwloc_topology_set_flags(topology,
                             HWLOC_TOPOLOGY_FLAG_NO_DISTANCES | HWLOC_TOPOLOGY_FLAG_NO_MEMATTRS);
    if (hwloc_topology_load(topology) == 0)
        list_cpus(topology);
    hwloc_topology_destroy(topology);
}

static void discover_layout(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, ask_hwloc);
}

static bool describes_another_machine(void)
{
    const char *is_this = settings_text("HWLOC_THISSYSTEM");
    return (settings_text("HWLOC_SYNTHETIC") || settings_text("HWLOC_XMLFILE")) &&
           !(is_this && strtol(is_this, NULL, 10));
}

static void count_workers(void)
{
    affinity_of_process(&machine.allowed, NULL);
    machine.cpu_count = affinity_count(&machine.allowed);
    machine.simulated = describes_another_machine();
    if (machine.simulated)
        discover_layout();
    uint64_t count = layout.count ? layout.count : machine.cpu_count;
    uint64_t quota = machine.simulated ? UINT64_MAX : cgroup_cpu_limit();
    count = MIN(MIN(count, quota), MACHINE_MAX_WORKERS);
    machine.worker_count =
        (uint32_t)settings_integer("WEFT_THREADS", 1, MACHINE_MAX_WORKERS, count ? (long)count : 1);
}

uint32_t machine_worker_count(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!machine.worker_count)
        pthread_once(&once, count_workers);
    return machine.worker_count;
}

static void measure_memory(void)
{
    uint64_t physical = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t limit = cgroup_memory_limit();
    machine.memory_size = limit < physical ? limit : physical;
}

uint64_t machine_memory_size(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, measure_memory);
    return machine.memory_size;
}

// Linux lists a CPU's two first-level caches, and then one for each level. The C library is no use:
// on AMD's CPUs it gives the sum of the whole socket's, though a core reaches only one of them.
static uint64_t read_cache_size(int level)
{
    char path[64], text[32] = "";
    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu0/cache/index%d/size", level);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    return length > 0 ? strtoull(text, NULL, 10) << 10 : 0;
}

uint64_t machine_last_cache_size(void)
{
    return read_cache_size(3) ?: TYPICAL_CACHE;
}

// Of one cache, unless the setting speaks for them all. This needs no topology.
static void measure_one_cache(void)
{
    uint64_t stated = (uint64_t)settings_integer("WEFT_CPU_CACHE", 1, INT_MAX, 0) << 10;
    uint64_t size = stated ?: machine_last_cache_size(),
             own = read_cache_size(2) ?: TYPICAL_CORE_CACHE;
    machine.is_cache_stated = stated;
    machine.core_cache_size = MIN(own, size);
    machine.one_cache_size = size;
}

static uint64_t one_cache_size(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!machine.one_cache_size)
        pthread_once(&once, measure_one_cache);
    return machine.one_cache_size;
}

static void measure_cache(void)
{
    uint64_t each = one_cache_size();
    struct worker_range all = {0, machine_worker_count()};
    uint32_t count =
        all.count > 2 && !machine.is_cache_stated ? machine_split(all, MACHINE_DOMAIN_L3, NULL) : 1;
    machine.cache_size = each * MAX(count, 1);
}

uint64_t machine_cache_size(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, measure_cache);
    return machine.cache_size;
}

bool machine_cache_is_below(uint64_t bytes)
{
    return one_cache_size() < bytes && machine_cache_size() < bytes;
}

uint64_t machine_core_cache_size(void)
{
    one_cache_size();
    return machine.core_cache_size;
}

const int *machine_worker_cpus(void)
{
    static int pair[2];
    uint32_t count = machine_worker_count();
    if (machine.simulated || count != machine.cpu_count)
        return NULL;
    if (count > 2) {
        discover_layout();
        return layout.count == count ? layout.cpus : NULL;
    }
    for (int cpu = 0, found = 0; found < (int)count; cpu++) {
        if (affinity_has(&machine.allowed, (unsigned)cpu))
            pair[found++] = cpu;
    }
    return pair;
}

const struct machine_place *machine_places(void)
{
    uint32_t count = machine_worker_count();
    if (count <= 2 || (!machine.simulated && count != machine.cpu_count))
        return NULL;
    discover_layout();
    return layout.count == count ? layout.places : NULL;
}

uint32_t machine_nodes(struct worker_range workers)
{
    const struct machine_place *places = machine_places();
    if (!places || places[0].node == places[layout.count - 1].node)
        return 0;
    return (places[workers.first].node + 1) << 16 | places[workers.first + workers.count - 1].node;
}

void machine_bind(int cpu)
{
    struct affinity cpus;
    affinity_of_process(&cpus, &machine.allowed);
    if (cpu >= 0 && affinity_covers(&cpus, &machine.allowed)) {
        cpus = (struct affinity){0};
        affinity_add(&cpus, (unsigned)cpu);
    }
    affinity_apply(&cpus);
}

// Workers start late, and this thread's mask is the one that they would have had by then.
static void *hold_cpus(void *unused)
{
    machine_bind(-1);
    for (;;)
        pause();
    return unused;
}

void machine_hold_cpus(void)
{
    pid_t process = getpid();
    if (machine_worker_count() > 1 && atomic_exchange(&machine.holder, process) != process &&
        !thread_start("weft-affinity", hold_cpus, NULL))
        machine.holder = 0;
}

uint32_t machine_split(struct worker_range workers, enum machine_domain domain,
                       struct worker_range *parts)
{
    discover_layout();
    // Workers that are not one to a CPU float over all of them, so they have no domain.
    if (layout.count != machine_worker_count())
        return 0;
    const int *domains = layout.domains[domain];
    uint32_t count = 0;
    for (uint32_t i = workers.first; i < workers.first + workers.count; i++) {
        if (domains[i] == NO_DOMAIN)
            return 0;
        if (i == workers.first || domains[i] != domains[i - 1]) {
            if (parts)
                parts[count] = (struct worker_range){i, 0};
            count++;
        }
        if (parts)
            parts[count - 1].count++;
    }
    return count;
}
