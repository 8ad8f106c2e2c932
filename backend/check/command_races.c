// Commands get a *node* as they end, so all that is ordered before one has a node by then. A node
// keeps a bit for each earlier node that a chain of queues and events leads from. It is dropped
// once no pending or future command can be unordered with it, or when the window is full.
#include "backend/check/command_races.h"

#include "backend/check/command_accesses.h"
#include "support/lock.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define NEVER UINT64_MAX

enum { WINDOW = 4096, WORDS = WINDOW / 64 };
// For each command: the others that it is compared with, and the steps that all of that may take.
enum { MOST_RIVALS = 64, BUDGET = 1 << 21 };

struct node {
    const struct command *command; // only a name, as is the next
    const struct stream *stream;
    uint64_t sequence, submitted;
    uint64_t horizon; // it follows all that the host had learnt by then
    uint64_t learnt;  // when the host learnt that it had ended, or NEVER
    bool is_barrier;
    struct command_accesses *accesses; // may be NULL
    uint64_t follows[WORDS];           // by number % WINDOW, for the numbers below its own
};

struct mapping {
    struct mapping *next;
    struct command_accesses *accesses;
};

static struct {
    struct lock lock;    // guards the rest
    uint64_t now;        // counts what the host does
    struct list pending; // struct command_order, oldest first
    struct mapping *mappings;
    uint64_t first, end; // the numbers of the nodes
    struct node *nodes;  // by number % WINDOW; NULL until there is one
} state = {.pending = LIST_INITIALIZER(state.pending)};

__attribute__((constructor)) static void initialise(void)
{
    lock_guard_fork(&state.lock);
}

// ---- Nodes. All of this needs the lock.

static struct node *node_at(uint64_t number)
{
    return &state.nodes[number % WINDOW];
}

static bool follows(const struct node *node, uint64_t number)
{
    return node->follows[number % WINDOW / 64] >> number % 64 & 1;
}

// The highest number below `number` that the node is not known to follow. Returns false if there is
// none. In an in-order queue all bits are set, so this passes over them by the word.
static bool step_back(const struct node *node, uint64_t *number)
{
    while (*number > state.first) {
        if (*number % 64 == 0 && node->follows[(*number - 1) % WINDOW / 64] == UINT64_MAX)
            *number -= 64;
        else if (!follows(node, --*number))
            return true;
    }
    return false;
}

// For the node that is being made, whose number is state.end.
static void follow(struct node *node, uint64_t number)
{
    const struct node *earlier = node_at(number);
    // The bits of the numbers after its own stood for older nodes, which have gone.
    for (uint64_t word = state.first / 64; word * 64 <= number; word++) {
        uint64_t own = word == number / 64 ? UINT64_C(1) << number % 64 : 0;
        uint64_t valid = own - 1;
        if (word == state.first / 64)
            valid &= UINT64_MAX << state.first % 64;
        node->follows[word % WORDS] |= (earlier->follows[word % WORDS] & valid) | own;
    }
    node->horizon = MAX(node->horizon, earlier->horizon);
}

// The caller holds the command, so the newest node with its address is its own. NEVER if none is.
static uint64_t number_of(const struct command *command)
{
    for (uint64_t number = state.end; number-- > state.first;)
        if (node_at(number)->command == command)
            return number;
    return NEVER;
}

static void learn(uint64_t number)
{
    const struct node *node = node_at(number);
    if (node->learnt != NEVER)
        return;
    state.now++;
    for (uint64_t other = state.first; other <= number; other++)
        if (other == number || follows(node, other))
            node_at(other)->learnt = MIN(node_at(other)->learnt, state.now);
}

// Returns what the caller must release, outside the lock.
static struct counted *drop_first(void)
{
    struct command_accesses *accesses = node_at(state.first++)->accesses;
    return accesses ? &accesses->counted : NULL;
}

// Its number is state.end, which the caller advances. NULL when there is no memory.
static struct node *start_node(const struct command *command, uint64_t horizon)
{
    if (!state.nodes)
        state.nodes = malloc(WINDOW * sizeof *state.nodes);
    if (!state.nodes)
        return NULL;
    assert(state.end - state.first < WINDOW);
    struct node *node = node_at(state.end);
    *node = (struct node){command, .submitted = horizon, .horizon = horizon, .learnt = NEVER};
    return node;
}

static void place_in_order(struct node *node, const struct command_order *order)
{
    for (uint32_t i = 0; i < order->wait_count; i++) {
        uint64_t number = number_of(order->wait_list[i]);
        if (number != NEVER)
            follow(node, number);
    }
    for (uint64_t number = state.end; step_back(node, &number);) {
        const struct node *other = node_at(number);
        if (other->stream == node->stream && other->sequence < node->sequence &&
            (order->follows_all || other->is_barrier))
            follow(node, number);
    }
}

// ---- Dropping nodes

// A pending command may follow the node through a user event, and so take its horizon.
static bool is_spent(const struct node *node)
{
    const struct command_order *oldest =
        CONTAINER_OF(state.pending.next, struct command_order, link);
    return node->learnt != NEVER &&
           (list_empty(&state.pending) || node->learnt <= oldest->submitted);
}

// Returns with the lock, and with room for a node.
static void lock_and_tidy(void)
{
    lock_acquire(&state.lock);
    while (state.first < state.end &&
           (state.end - state.first == WINDOW || is_spent(node_at(state.first)))) {
        struct counted *accesses = drop_first();
        lock_release(&state.lock);
        counted_release(accesses);
        lock_acquire(&state.lock);
    }
}

// Lets go of the programs that spent nodes keep alive.
static void tidy(void)
{
    lock_and_tidy();
    lock_release(&state.lock);
}

// ---- Mappings

static void open_mapping(struct command_accesses *accesses)
{
    struct mapping *mapping = accesses ? malloc(sizeof *mapping) : NULL;
    if (!mapping)
        return;
    counted_retain(&accesses->counted);
    *mapping = (struct mapping){state.mappings, accesses};
    state.mappings = mapping;
}

// Returns its accesses, with their reference. With a NULL address, any mapping of the owner will
// do.
static struct command_accesses *close_mapping(const void *owner, const char *address)
{
    for (struct mapping **link = &state.mappings; *link; link = &(*link)->next) {
        struct mapping *mapping = *link;
        struct command_accesses *accesses = mapping->accesses;
        if (accesses->list[0].owner != owner ||
            (address && accesses->list[0].span.address != address))
            continue;
        *link = mapping->next;
        free(mapping);
        return accesses;
    }
    return NULL;
}

// ---- Commands

struct rivals {
    uint32_t count;
    struct command_accesses *accesses[MOST_RIVALS]; // retained
    const char *notes[MOST_RIVALS];
};

static void add_rival(struct rivals *rivals, const struct node *node,
                      struct command_accesses *other, const char *note)
{
    if (rivals->count == MOST_RIVALS || !other ||
        !command_accesses_may_collide(node->accesses, other))
        return;
    counted_retain(&other->counted);
    rivals->accesses[rivals->count] = other;
    rivals->notes[rivals->count++] = note;
}

static void find_rivals(const struct node *node, struct rivals *rivals)
{
    for (const struct mapping *mapping = state.mappings; mapping; mapping = mapping->next)
        add_rival(rivals, node, mapping->accesses, "no unmap comes between them");
    for (uint64_t number = state.end; rivals->count < MOST_RIVALS && step_back(node, &number);) {
        const struct node *other = node_at(number);
        if (other->learnt > node->horizon)
            add_rival(rivals, node, other->accesses,
                      other->stream == node->stream
                          ? "their queue is out of order, and no event or barrier orders them"
                          : "they are on different queues, and no event or wait orders them");
    }
}

void command_races_begin(struct command_order *order)
{
    lock_acquire(&state.lock);
    order->submitted = ++state.now;
    list_append(&state.pending, &order->link);
    lock_release(&state.lock);
}

// With the lock. Returns whether the node now has the reference to `accesses`.
static bool add_command(const struct command_order *order, const struct command *command,
                        struct command_accesses *accesses, struct rivals *rivals)
{
    struct node *node = start_node(command, order->submitted);
    if (!node)
        return false;
    node->stream = command->stream;
    node->sequence = command->sequence;
    node->is_barrier = order->is_barrier;
    node->accesses = accesses;
    place_in_order(node, order);
    if (accesses)
        find_rivals(node, rivals);
    if (order->role == COMMAND_ROLE_MAP)
        open_mapping(accesses);
    state.end++;
    return true;
}

void command_races_end(struct command_order *order, const struct command *command)
{
    bool has_run = command->stream && command->outcome == COMMAND_COMPLETE;
    struct command_accesses *accesses =
        has_run ? command_accesses_create(command, order->role == COMMAND_ROLE_MAP) : NULL;
    struct rivals rivals;
    rivals.count = 0;
    lock_and_tidy();
    if (command->stream && order->role == COMMAND_ROLE_UNMAP) {
        assert(!accesses && command->use_count == 1);
        accesses = close_mapping(command->uses[0].owner, command->uses[0].span.address);
    }
    if (command->stream && add_command(order, command, accesses, &rivals))
        counted_retain(accesses ? &accesses->counted : NULL);
    list_remove(&order->link);
    lock_release(&state.lock);
    int64_t budget = BUDGET;
    for (uint32_t i = 0; i < rivals.count; i++) {
        command_accesses_compare(rivals.accesses[i], accesses, rivals.notes[i], &budget);
        counted_release(&rivals.accesses[i]->counted);
    }
    counted_release(accesses ? &accesses->counted : NULL);
}

// ---- The host

void command_races_set_event(const struct command *event)
{
    lock_and_tidy();
    struct node *node = start_node(event, ++state.now);
    if (node) {
        node->learnt = state.now;
        state.end++;
    }
    lock_release(&state.lock);
}

// The node only stands in for the command, which gets its own when it ends.
void command_races_call_host(const struct command_order *order, const struct command *command)
{
    lock_and_tidy();
    struct node *node = start_node(command, order->submitted);
    if (node) {
        node->stream = command->stream;
        node->sequence = command->sequence;
        place_in_order(node, order);
        learn(state.end);
    }
    lock_release(&state.lock);
}

void command_races_learn(const struct command *command)
{
    lock_acquire(&state.lock);
    uint64_t number = number_of(command);
    if (number != NEVER)
        learn(number);
    lock_release(&state.lock);
    tidy();
}

uint64_t command_races_now(void)
{
    lock_acquire(&state.lock);
    uint64_t now = state.now;
    lock_release(&state.lock);
    return now;
}

void command_races_learn_stream(const struct stream *stream, uint64_t then)
{
    lock_acquire(&state.lock);
    for (uint64_t number = state.end; number-- > state.first;) {
        const struct node *node = node_at(number);
        if (node->stream == stream && node->submitted <= then)
            learn(number);
    }
    lock_release(&state.lock);
    tidy();
}

void command_races_forget_stream(const struct stream *stream)
{
    lock_acquire(&state.lock);
    for (uint64_t number = state.first; number < state.end; number++)
        if (node_at(number)->stream == stream)
            node_at(number)->stream = NULL;
    lock_release(&state.lock);
}

void command_races_forget_memory(const void *owner, const struct allocation *allocation)
{
    lock_acquire(&state.lock);
    for (struct command_accesses *left; (left = close_mapping(owner, NULL));) {
        lock_release(&state.lock);
        counted_release(&left->counted);
        lock_acquire(&state.lock);
    }
    for (uint64_t number = state.first; allocation && number < state.end; number++) {
        struct command_accesses *accesses = node_at(number)->accesses;
        for (uint32_t i = 0; accesses && i < accesses->count; i++)
            if (accesses->list[i].allocation == allocation)
                accesses->list[i].allocation = NULL;
    }
    lock_release(&state.lock);
}
