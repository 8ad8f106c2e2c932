// Prints the single-precision GFLOP/s that independent multiply-adds reach on all allowed cores.
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <time.h>

enum { CHAINS = 12, STEPS = 4000000, ATTEMPTS = 10 };

// Each such function returns the operations that it did.
#define DEFINE_LOOP(name, lanes, ...)                                                              \
    __VA_ARGS__ static double name(void)                                                           \
    {                                                                                              \
        typedef float vector __attribute__((vector_size((lanes) * sizeof(float))));                \
        volatile vector opaque = {0};                                                              \
        vector chains[CHAINS], factor = opaque + 0.5f;                                             \
        _Pragma("GCC unroll 12") for (int i = 0; i < CHAINS; i++) chains[i] = opaque;              \
        for (int step = 0; step < STEPS; step++) {                                                 \
            _Pragma("GCC unroll 12") for (int i = 0; i < CHAINS; i++) chains[i] =                  \
                chains[i] * factor + factor;                                                       \
        }                                                                                          \
        _Pragma("GCC unroll 12") for (int i = 0; i < CHAINS; i++) opaque = chains[i];              \
        return 2.0 * (lanes) * CHAINS * STEPS;                                                     \
    }

DEFINE_LOOP(four_lanes, 4)

#ifdef __x86_64__
DEFINE_LOOP(eight_lanes, 8, __attribute__((target("avx,fma"))))
DEFINE_LOOP(sixteen_lanes, 16, __attribute__((target("avx512f"))))

static double widest_loop(void)
{
    if (__builtin_cpu_supports("avx512f"))
        return sixteen_lanes();
    return __builtin_cpu_supports("fma") ? eight_lanes() : four_lanes();
}
#else
#define widest_loop four_lanes
#endif

static void *work(void *operations)
{
    *(double *)operations = widest_loop();
    return NULL;
}

static double attempt(int thread_count)
{
    pthread_t threads[CPU_SETSIZE];
    double operations[CPU_SETSIZE], total = 0;
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int i = 0; i < thread_count; i++)
        pthread_create(&threads[i], NULL, work, &operations[i]);
    for (int i = 0; i < thread_count; i++) {
        pthread_join(threads[i], NULL);
        total += operations[i];
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    return total /
           ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec));
}

int main(void)
{
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    double best = 0;
    for (int i = 0; i < ATTEMPTS; i++) {
        double rate = attempt(CPU_COUNT(&allowed));
        best = rate > best ? rate : best;
    }
    printf("%.1f\n", best);
    return 0;
}
