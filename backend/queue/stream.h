// A stream orders the commands of one queue.
#pragma once

#include "backend/queue/stream_state.h"

void stream_family_init(struct stream_family *family);

// Waits for every command that was submitted so far to any of its streams.
void stream_family_finish(struct stream_family *family);

// Fails when there is no memory.
bool stream_init(struct stream *stream, struct stream_family *family,
                 const struct stream_hooks *hooks, struct worker_range workers);

// Calls the `destroy` hook once every command has ended.
void stream_close(struct stream *stream);

// For the `destroy` hook.
void stream_dispose(struct stream *stream);

// The one way in. On success it takes the caller's references to the commands. It fails when there
// is no memory, or when they would wait for work that a fork left in the parent.
//
// Several commands run one after another. `order` applies to the first, whose failure passes to all
// the others, and the last takes the failure of any.
bool stream_submit(struct stream *stream, struct command *const *commands, uint32_t count,
                   const struct stream_order *order);

// Waits for every command that was submitted so far. Fails if a fork left some in the parent.
bool stream_finish(struct stream *stream);

// Retains and returns up to `limit` of the failures that its commands met, oldest first, and
// forgets those if `drain` is set. Returns how many the stream had.
uint32_t stream_failures(struct stream *stream, struct failure **failures, uint32_t limit,
                         bool drain);
