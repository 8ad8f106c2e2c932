#include "backend/code/precompile.h"

#include "backend/build/background.h"
#include "backend/code/tiers.h"
#include "backend/code/variants.h"
#include "backend/system/machine.h"

#include <stdlib.h>

// Some applications make hundreds of kernels and launch a few. This bounds what they waste.
#define MOST_BETS 32

enum forecast { FORECAST_NONE, FORECAST_WAITING, FORECAST_BET, FORECAST_SETTLED };

static _Atomic int waiting_count; // kernels that are made and not yet launched
static _Atomic int bet_count;     // kernels that were compiled ahead and have never been launched

struct bet {
    struct background_job job;
    struct code_kernel *kernel;
    struct weft_variant variant;
};

// The first tier's variant for the most common launch, if the source alone decides it.
static bool predict(const struct code_kernel *kernel, struct weft_variant *variant)
{
    const struct weft_kernel_info *info = &kernel->info;
    for (uint32_t i = 0; i < info->argument_count; i++)
        if (info->arguments[i].kind == WEFT_ARGUMENT_IMAGE ||
            info->arguments[i].kind == WEFT_ARGUMENT_SAMPLER)
            return false;
    uint32_t shape = WEFT_ASSUME_SMALL | WEFT_ASSUME_ZERO_OFFSET | WEFT_ASSUME_UNIFORM_GROUPS;
    variants_general(kernel, shape | (info->uses_stored_pointers ? 0 : WEFT_ASSUME_DISJOINT),
                     variant);
    for (uint32_t i = 0; i < 3; i++) {
        if (info->uses_groups)
            variant->local_size[i] = info->required_local_size[i];
        if (variant->local_size[0] <= 1)
            variant->extent_hint[i] = weft_extent_hint(i < info->dimensions ? UINT64_MAX : 1);
    }
    return !info->uses_groups || variant->local_size[0];
}

static void run_bet(struct background_job *job)
{
    struct bet *bet = CONTAINER_OF(job, struct bet, job);
    if (bet->kernel->forecast == FORECAST_BET && bet->kernel->product->references > 1)
        loaded_prepare(bet->kernel, &bet->variant);
    product_release(bet->kernel->product);
    free(bet);
}

static void place_bet(struct code_kernel *kernel)
{
    struct weft_variant variant;
    if (!predict(kernel, &variant) || !loaded_is_worth_preparing(kernel, &variant))
        return;
    struct bet *bet = malloc(sizeof *bet);
    int expected = FORECAST_WAITING;
    if (!bet || !atomic_compare_exchange_strong(&kernel->forecast, &expected, FORECAST_BET)) {
        free(bet);
        return;
    }
    bet_count++;
    *bet = (struct bet){{.run = run_bet}, kernel, variant};
    product_retain(kernel->product);
    if (!background_submit(&bet->job)) {
        product_release(kernel->product);
        free(bet);
    }
}

void ahead_created(struct code_kernel *kernel)
{
    int expected = FORECAST_NONE;
    if (!atomic_compare_exchange_strong(&kernel->forecast, &expected, FORECAST_WAITING))
        return;
    // What an earlier run of the application did not need, this one will not either.
    if (waiting_count++ > 0 && kernel->product->is_fresh && bet_count < MOST_BETS &&
        machine_seat_count() > 1 && tiers_mode() != TIERS_SECOND)
        place_bet(kernel);
}

static enum forecast settle(struct code_kernel *kernel)
{
    enum forecast forecast = atomic_exchange(&kernel->forecast, FORECAST_SETTLED);
    if (forecast == FORECAST_WAITING || forecast == FORECAST_BET)
        waiting_count--;
    return forecast;
}

void ahead_launched(struct code_kernel *kernel)
{
    if (settle(kernel) == FORECAST_BET)
        bet_count--;
}

// A lost bet stays counted.
void ahead_forget(struct code_kernel *kernel)
{
    settle(kernel);
}
