// A circular list whose links live in its members. The head is a link in no member.
#pragma once

#include <stdbool.h>

struct list {
    struct list *next;
    struct list *previous;
};

#define LIST_INITIALIZER(head) {&(head), &(head)}

static inline void list_init(struct list *link)
{
    link->next = link->previous = link;
}

// For a member's link: whether it is in no list.
static inline bool list_empty(const struct list *link)
{
    return link->next == link;
}

static inline void list_prepend(struct list *head, struct list *link)
{
    link->next = head->next;
    link->previous = head;
    head->next->previous = link;
    head->next = link;
}

static inline void list_append(struct list *head, struct list *link)
{
    list_prepend(head->previous, link);
}

// Harmless on a link that is in no list.
static inline void list_remove(struct list *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
    list_init(link);
}
