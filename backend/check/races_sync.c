#include "backend/check/races_sync.h"

#include <string.h>

enum { BUCKET_BITS = 13, SEARCH_BITS = 12, LONGEST_SEARCH = 1 << (SEARCH_BITS - 1) };
#define MOST_NODES (1U << 22) // for each thread
#define EVERY_GROUP UINT64_MAX

// It never changes once it is made. Whoever knows it knows its parents, as far as its spaces go.
struct node {
    const struct node *parents[2];
    unsigned spaces;
    bool is_release;
    // A release stands for these accesses of its work-item, of its sub-group and of its group.
    uint64_t item, time;
    uint64_t sub_group_times[WEFT_RACE_SPACE_COUNT], barrier_times[WEFT_RACE_SPACE_COUNT];
};
#define JOIN_SIZE offsetof(struct node, item)

// All that has been released through one atomic variable, to one group or to every one.
struct chain {
    uintptr_t address;
    uint64_t group;
    const struct node *head;
    struct chain *next;
};

struct races_chains {
    struct bucket {
        atomic_bool is_locked; // guards its chains
        struct chain *first;
    } buckets[1 << BUCKET_BITS];
};

struct item_knowledge {
    const struct node *known;
    const struct node *seen;   // by relaxed reads, and known from its next fence that acquires
    const struct node *fenced; // its last fence that releases
};

struct races_knowledge {
    struct item_knowledge *items;
    const struct node *shared, *fenced; // by the whole group, at its barriers
    bool is_used, has_news;             // since the group began, and since its last barrier

    unsigned node_count;
    struct {
        uint64_t item;
        uintptr_t address;
    } spinning; // its last release, while another would add nothing

    const struct node *queue[LONGEST_SEARCH];
    const struct node *visited[1 << SEARCH_BITS];
    uint16_t places[LONGEST_SEARCH]; // of the queue's nodes, in `visited`
};

static void *take(struct racer *racer, size_t size)
{
    void *memory = races_pool_take(&racer->pools[WEFT_RACE_GLOBAL], size);
    if (!memory)
        races_lack_memory(racer->races);
    return memory;
}

// A release that is missing on one thread must cause no false alarm on another.
static void *take_node(struct racer *racer, size_t size)
{
    void *node = racer->knowledge->node_count++ < MOST_NODES ? take(racer, size) : NULL;
    if (!node) {
        racer->knowledge->node_count = MOST_NODES;
        atomic_store(&racer->races->has_lost_releases, true);
    }
    return node;
}

static uint64_t hash(uint64_t key, unsigned bits)
{
    return key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits);
}

static struct item_knowledge *knowledge_of(const struct racer *racer, uint64_t item)
{
    return &racer->knowledge->items[races_local_id_of(racer->races, item)];
}

// ---- The graph

static const struct node *join(struct racer *racer, const struct node *older,
                               const struct node *newer)
{
    if (!older || !newer || older == newer)
        return newer ?: older;
    struct node *node = take_node(racer, JOIN_SIZE);
    if (!node)
        return newer;
    node->parents[0] = newer;
    node->parents[1] = older;
    node->spaces = WEFT_RACE_BOTH_SPACES;
    return node;
}

// With no spaces, it stands for the work-item's atomic operations alone.
static const struct node *make_release(struct racer *racer, uint64_t item, unsigned spaces)
{
    const struct races *races = racer->races;
    struct node *node = take_node(racer, sizeof *node);
    if (!node)
        return NULL;
    *node = (struct node){{knowledge_of(racer, item)->known, racer->knowledge->shared},
                          spaces,
                          true,
                          item,
                          .time = races_tick(racer)};
    memcpy(node->sub_group_times,
           racer->sub_group_times[races_local_id_of(races, item) >> races->sub_group_bits],
           sizeof node->sub_group_times);
    memcpy(node->barrier_times, racer->barrier_times, sizeof node->barrier_times);
    return node;
}

// An atomic write follows the fence that it publishes, and whoever has read it comes later still.
static bool covers(const struct races *races, const struct node *release,
                   enum weft_race_space space, uint64_t stamp)
{
    const struct weft_race_site *site = races_site_of(races, stamp);
    enum races_distance distance = races_distance(races, release->item, stamp);
    uint64_t time = races_time_of(races, stamp);
    if (distance == RACES_SAME_ITEM && site->action & WEFT_RACE_ATOMIC)
        return true;
    if (distance == RACES_OTHER_GROUP || !(release->spaces >> space & 1))
        return false;
    return site->traits & WEFT_RACE_COPIES || time < release->barrier_times[space] ||
           (distance == RACES_SAME_SUB_GROUP && time < release->sub_group_times[space]) ||
           (distance == RACES_SAME_ITEM && time < release->time);
}

static unsigned enqueue(struct races_knowledge *knowledge, unsigned count, const struct node *node)
{
    uint64_t place = hash((uintptr_t)node, SEARCH_BITS);
    while (node && knowledge->visited[place] && knowledge->visited[place] != node)
        place = (place + 1) % (1 << SEARCH_BITS);
    if (!node || knowledge->visited[place] || count == LONGEST_SEARCH)
        return count;
    knowledge->visited[place] = knowledge->queue[count] = node;
    knowledge->places[count] = (uint16_t)place;
    return count + 1;
}

// Breadth first, since the release that is wanted is nearly always a recent one.
bool races_sync_holds(struct racer *racer, enum weft_race_space space, uint64_t earlier,
                      uint64_t now)
{
    struct races_knowledge *knowledge = racer->knowledge;
    unsigned count = enqueue(knowledge, 0, knowledge_of(racer, now)->known);
    count = enqueue(knowledge, count, knowledge->shared);
    bool holds = false;
    for (unsigned i = 0; i < count && !holds; i++) {
        const struct node *node = knowledge->queue[i];
        holds = count == LONGEST_SEARCH ||
                (node->is_release && covers(racer->races, node, space, earlier));
        for (unsigned j = 0; j < 2 && node->spaces >> space & 1; j++)
            count = enqueue(knowledge, count, node->parents[j]);
    }
    while (count)
        knowledge->visited[knowledge->places[--count]] = NULL;
    return holds;
}

// ---- Atomic variables

// Adds `published`, which may be NULL, to the variable's chain. Returns the chain's head.
static const struct node *update_chain(struct racer *racer, uintptr_t address, uint64_t group,
                                       const struct node *published)
{
    struct bucket *bucket =
        &racer->races->chains->buckets[hash(address ^ group << 32, BUCKET_BITS)];
    races_lock(&bucket->is_locked);
    struct chain *chain = bucket->first;
    while (chain && (chain->address != address || chain->group != group))
        chain = chain->next;
    if (!chain && published && (chain = take_node(racer, sizeof *chain))) {
        *chain = (struct chain){address, group, .next = bucket->first};
        bucket->first = chain;
    }
    const struct node *head = chain ? chain->head = join(racer, chain->head, published) : NULL;
    races_unlock(&bucket->is_locked);
    return head;
}

// An operation whose scope is its group meets only those of that group, of any scope.
static const struct node *update_variable(struct racer *racer, const struct weft_race_site *site,
                                          uintptr_t address, const struct node *published)
{
    const struct races *races = racer->races;
    bool is_narrow = site->traits & WEFT_RACE_NARROW || address - racer->arena < races->local_bytes;
    const struct node *own = is_narrow || races->traits & WEFT_RACE_NARROW
                                 ? update_chain(racer, address, racer->group, published)
                                 : NULL;
    const struct node *any =
        is_narrow ? NULL : update_chain(racer, address, EVERY_GROUP, published);
    return published ? NULL : join(racer, own, any);
}

// A relaxed write publishes the fences before it, also those that a barrier lies between.
static void release(struct racer *racer, const struct weft_race_site *site, uint64_t item,
                    uintptr_t address)
{
    struct races_knowledge *knowledge = racer->knowledge;
    if (knowledge->spinning.item == item && knowledge->spinning.address == address)
        return;
    bool releases = site->traits & WEFT_RACE_RELEASES ||
                    (site->traits & WEFT_RACE_LEGACY && racer->races->code->needs->may_wait);
    const struct node *published =
        releases ? NULL : join(racer, knowledge->fenced, knowledge_of(racer, item)->fenced);
    if (!releases && !published)
        return;
    published =
        join(racer, make_release(racer, item, releases ? WEFT_RACE_BOTH_SPACES : 0), published);
    update_variable(racer, site, address, published);
    knowledge->spinning.item = item;
    knowledge->spinning.address = releases ? address : 0;
}

// OpenCL C 1 has no fence for reading that programs bother with, so its atomics all acquire.
static void acquire(struct racer *racer, const struct weft_race_site *site, uint64_t item,
                    uintptr_t address)
{
    struct item_knowledge *own = knowledge_of(racer, item);
    const struct node *head = update_variable(racer, site, address, NULL);
    bool acquires = site->traits & (WEFT_RACE_ACQUIRES | WEFT_RACE_LEGACY);
    const struct node **set = acquires ? &own->known : &own->seen;
    if (!*set || (*set)->parents[0] != head) // as it is all the while that a loop waits
        *set = join(racer, *set, head);
    if (address != racer->knowledge->spinning.address)
        racer->knowledge->spinning.address = 0;
}

static void fence(struct racer *racer, const struct weft_race_site *site, uint64_t item)
{
    struct item_knowledge *own = knowledge_of(racer, item);
    if (site->traits & WEFT_RACE_ACQUIRES) {
        own->known = join(racer, own->known, own->seen);
        own->seen = NULL;
    }
    if (site->traits & WEFT_RACE_RELEASES)
        own->fenced = join(racer, own->fenced, make_release(racer, item, site->spaces));
    racer->knowledge->spinning.address = 0;
}

static bool prepare(struct racer *racer)
{
    struct races *races = racer->races;
    struct races_chains *none = NULL;
    if (!races->chains)
        atomic_compare_exchange_strong(&races->chains, &none, take(racer, sizeof *none));
    struct races_knowledge *knowledge = races->chains ? take(racer, sizeof *knowledge) : NULL;
    if (knowledge &&
        (knowledge->items = take(racer, sizeof *knowledge->items << races->local_bits)))
        racer->knowledge = knowledge;
    else
        atomic_store(&races->has_lost_releases, true);
    return racer->knowledge;
}

void races_sync_watch(struct racer *racer, const struct weft_race_site *site, uint64_t item,
                      uintptr_t address)
{
    if (racer->races->has_lost_releases || (!racer->knowledge && !prepare(racer)))
        return;
    racer->knowledge->is_used = racer->knowledge->has_news = true;
    if (site->action == WEFT_RACE_RELEASE)
        release(racer, site, item, address);
    else if (site->action == WEFT_RACE_ACQUIRE)
        acquire(racer, site, item, address);
    else
        fence(racer, site, item);
}

void races_sync_note_access(struct racer *racer)
{
    racer->knowledge->spinning.address = 0;
}

// ---- Barriers

void races_sync_begin_group(struct racer *racer)
{
    struct races_knowledge *knowledge = racer->knowledge;
    if (knowledge->is_used)
        memset(knowledge->items, 0, sizeof *knowledge->items << racer->races->local_bits);
    knowledge->shared = knowledge->fenced = NULL;
    knowledge->is_used = knowledge->has_news = false;
}

void races_sync_barrier(struct racer *racer)
{
    struct races_knowledge *knowledge = racer->knowledge;
    const struct node *fenced = knowledge->fenced;
    for (uint64_t i = 0; knowledge->has_news && i < UINT64_C(1) << racer->races->local_bits; i++) {
        struct item_knowledge *own = &knowledge->items[i];
        knowledge->shared = join(racer, knowledge->shared, own->known);
        knowledge->fenced = join(racer, knowledge->fenced, own->fenced);
        own->known = own->fenced = NULL;
    }
    if (knowledge->fenced != fenced)
        knowledge->shared = join(racer, knowledge->shared, knowledge->fenced);
    knowledge->has_news = false;
    knowledge->spinning.address = 0;
}

void races_sync_sub_group_barrier(struct racer *racer, uint64_t item)
{
    uint64_t size = UINT64_C(1) << racer->races->sub_group_bits;
    struct item_knowledge *members = knowledge_of(racer, item & -size);
    const struct node *known = NULL;
    for (uint64_t i = 0; i < size; i++)
        if (!i || members[i].known != members[i - 1].known)
            known = join(racer, known, members[i].known);
    for (uint64_t i = 0; i < size; i++)
        members[i].known = known;
    racer->knowledge->spinning.address = 0;
}
