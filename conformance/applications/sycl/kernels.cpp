// Ten kernels as SYCL's users write them. Prints the seconds that each takes, once it is right.
#include <sycl/sycl.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <numeric>

static sycl::queue queue{sycl::property::queue::in_order()};
static int failures;

static float *noise(size_t count)
{
    static unsigned state = 1;
    float *data = sycl::malloc_shared<float>(count, queue);
    for (size_t i = 0; i < count; i++)
        data[i] = float((state = state * 1664525 + 1013904223) >> 8) / (1 << 24);
    return data;
}

template <typename F> static double seconds_of(F launch)
{
    auto start = std::chrono::steady_clock::now();
    launch();
    queue.wait_and_throw();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// The best of nine after warming up. A sample of `out` must match what the host expects.
template <typename F, typename T, typename E>
static void measure(const char *name, F launch, const T *out, size_t count, E expected)
{
    seconds_of(launch);
    double best = INFINITY;
    for (double spent = 0; spent < 0.4;)
        spent += seconds_of(launch);
    for (int i = 0; i < 9; i++)
        best = std::min(best, seconds_of(launch));
    bool is_right = true;
    for (size_t i = 0; i < count; i += count / 97 + 1)
        is_right &=
            std::fabs(double(out[i]) - expected(i)) <= 2e-3 * (1 + std::fabs(double(out[i])));
    failures += !is_right;
    std::printf("%s %s %.9f\n", is_right ? "pass" : "FAIL", name, best);
}

// For a kernel that is one function of an index.
template <typename F> static void measure_map(const char *name, size_t count, F value)
{
    float *out = noise(count);
    auto launch = [=] { queue.parallel_for(count, [=](sycl::id<1> i) { out[i] = value(i); }); };
    measure(name, launch, out, count, value);
}

static void maps()
{
    const size_t odd = 1000003; // so the runtime rounds the range up
    const float *a = noise(odd), *b = noise(odd);
    measure_map("triad", odd, [=](size_t i) { return a[i] + 3 * b[i]; });
    measure_map("black_scholes", 1 << 19, [=](size_t i) {
        float price = 10 + 20 * a[i], years = 0.25F + b[i], spread = 0.3F * sycl::sqrt(years);
        float d = (sycl::log(price / 20) + 0.065F * years) / spread;
        return price * 0.5F * sycl::erfc(-d * 0.70710678F) -
               10 * sycl::exp(-0.02F * years) * sycl::erfc((spread - d) * 0.70710678F);
    });
    measure_map("nbody", 4096, [=](size_t i) {
        float force = 0;
        for (int j = 0; j < 4096; j++) {
            float x = a[j] - a[i], y = b[j] - b[i], inverse = sycl::rsqrt(x * x + y * y + 0.01F);
            force += sycl::fabs(x) * inverse * inverse * inverse;
        }
        return force;
    });
    measure_map("collatz", 1 << 17, [](size_t i) {
        int steps = 0;
        for (unsigned n = unsigned(i) + 1; n != 1 && steps < 200; steps++)
            n = n % 2 ? 3 * n + 1 : n / 2;
        return float(steps);
    });
}

static void grids()
{
    constexpr size_t side = 512, tile = 16, wide = 1024;
    const float *a = noise(wide * wide), *b = noise(side * side);
    float *out = noise(wide * wide);
    auto product = [=](size_t i) {
        float sum = 0;
        for (size_t k = 0; k < side; k++)
            sum += a[i / side * side + k] * b[k * side + i % side];
        return sum;
    };
    auto naive = [=] {
        queue.parallel_for(sycl::range<2>(side, side), [=](sycl::id<2> at) {
            float sum = 0;
            for (size_t k = 0; k < side; k++)
                sum += a[at[0] * side + k] * b[k * side + at[1]];
            out[at[0] * side + at[1]] = sum;
        });
    };
    measure("gemm_naive", naive, out, side * side, product);
    auto tiled = [=](sycl::handler &handler) {
        sycl::local_accessor<float, 2> left({tile, tile}, handler), right({tile, tile}, handler);
        handler.parallel_for(sycl::nd_range<2>({side, side}, {tile, tile}),
                             [=](sycl::nd_item<2> item) {
                                 size_t row = item.get_global_id(0), column = item.get_global_id(1);
                                 size_t y = item.get_local_id(0), x = item.get_local_id(1);
                                 float sum = 0;
                                 for (size_t first = 0; first < side; first += tile) {
                                     left[y][x] = a[row * side + first + x];
                                     right[y][x] = b[(first + y) * side + column];
                                     sycl::group_barrier(item.get_group());
                                     for (size_t k = 0; k < tile; k++)
                                         sum += left[y][k] * right[k][x];
                                     sycl::group_barrier(item.get_group());
                                 }
                                 out[row * side + column] = sum;
                             });
    };
    queue.fill(out, 0.0F, wide * wide);
    measure("gemm_tiled", [=] { queue.submit(tiled); }, out, side * side, product);
    auto relaxed = [=](size_t y, size_t x) {
        const float *at = a + y * wide + x;
        bool is_edge = y == 0 || x == 0 || y == wide - 1 || x == wide - 1;
        return is_edge ? *at : 0.25F * (at[-1] + at[1] + *(at - wide) + at[wide]);
    };
    auto stencil = [=] {
        queue.parallel_for(sycl::range<2>(wide, wide), [=](sycl::id<2> at) {
            out[at[0] * wide + at[1]] = relaxed(at[0], at[1]);
        });
    };
    measure("stencil", stencil, out, wide * wide,
            [=](size_t i) { return relaxed(i / wide, i % wide); });
}

static void collectives()
{
    constexpr size_t count = 1 << 20, group = 256;
    const float *a = noise(count), *b = noise(count);
    float *out = noise(count);
    auto dot = [=] {
        auto sum = sycl::reduction(out, sycl::plus<>(),
                                   sycl::property::reduction::initialize_to_identity());
        queue.parallel_for(sycl::range<1>(count), sum,
                           [=](sycl::id<1> i, auto &total) { total += a[i] * b[i]; });
    };
    measure("dot", dot, out, 1, [=](size_t) { return std::inner_product(a, a + count, b, 0.0); });
    auto scan = [=] {
        queue.parallel_for(sycl::nd_range<1>(count, group), [=](sycl::nd_item<1> item) {
            size_t i = item.get_global_id(0);
            out[i] = sycl::inclusive_scan_over_group(item.get_group(), a[i], sycl::plus<>());
        });
    };
    measure("scan", scan, out, count,
            [=](size_t i) { return std::accumulate(a + i - i % group, a + i + 1, 0.0); });
    int *bins = sycl::malloc_shared<int>(64, queue);
    auto histogram = [=] {
        queue.fill(bins, 0, 64);
        queue.parallel_for(count, [=](sycl::id<1> i) {
            sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device> bin(
                bins[int(a[i] * 64)]);
            bin += 1;
        });
    };
    measure("histogram", histogram, bins, 64, [=](size_t bin) {
        return double(std::count_if(a, a + count, [=](float x) { return size_t(x * 64) == bin; }));
    });
}

int main()
{
    std::printf("on %s\n", queue.get_device().get_info<sycl::info::device::name>().c_str());
    maps();
    grids();
    collectives();
    return failures != 0;
}
