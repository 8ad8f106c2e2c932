// SYCL's features, each checked against plain C++. With no argument, this runs them all.
#include <sycl/sycl.hpp>

#include <cassert>
#include <complex>
#include <cstdio>
#include <cstring>
#include <numeric>
#include <vector>

namespace oneapi = sycl::ext::oneapi::experimental;

static int failures;
#define CHECK(condition)                                                                           \
    ((condition) ? 0 : (std::printf("line %d: %s is false\n", __LINE__, #condition), failures++))

constexpr int N = 1024, GROUP = 128;
static const sycl::nd_range<1> grouped{N, GROUP};

// Shared memory, which the tests leave to the end of the process.
template <typename T, typename F> static T *filled(sycl::queue &queue, F value, int count = N)
{
    T *data = sycl::malloc_shared<T>(count, queue);
    for (int i = 0; i < count; i++)
        data[i] = value(i);
    return data;
}

template <typename T> static T *zeros(sycl::queue &queue, int count = N)
{
    return filled<T>(queue, [](int) { return T{}; }, count);
}

template <typename T, typename F> static bool holds(const T *data, F value, int count = N)
{
    for (int i = 0; i < count; i++)
        if (!(data[i] == T(value(i))))
            return false;
    return true;
}

static void unified_memory(sycl::queue &queue)
{
    int *device = sycl::malloc_device<int>(N, queue), *host = sycl::malloc_host<int>(N, queue);
    sycl::event fill = queue.fill(device, 3, N);
    sycl::event add = queue.parallel_for(N - 3, fill, [=](sycl::id<1> i) { device[i] += int(i); });
    queue.copy(device, host, N, add).wait();
    CHECK(holds(host, [](int i) { return i < N - 3 ? 3 + i : 3; }));
    sycl::free(device, queue);
    sycl::free(host, queue);
}

static void buffers(sycl::queue &queue)
{
    std::vector<float> in(N), out(N);
    std::iota(in.begin(), in.end(), 0.0F);
    {
        sycl::buffer<float, 2> from(in.data(), {16, 64}), to(out.data(), {64, 16});
        queue.submit([&](sycl::handler &handler) {
            sycl::accessor read(from, handler, sycl::read_only);
            sycl::accessor write(to, handler, sycl::write_only, sycl::no_init);
            handler.parallel_for(from.get_range(),
                                 [=](sycl::id<2> at) { write[at[1]][at[0]] = read[at]; });
        });
    }
    CHECK(holds(out.data(), [](int i) { return i % 16 * 64 + i / 16; }));
}

static void local_accessors(sycl::queue &queue)
{
    int *data = filled<int>(queue, [](int i) { return i; });
    queue.submit([&](sycl::handler &handler) {
        sycl::local_accessor<int> tile(GROUP, handler);
        handler.parallel_for(grouped, [=](sycl::nd_item<1> item) {
            tile[item.get_local_id(0)] = data[item.get_global_id(0)];
            sycl::group_barrier(item.get_group());
            data[item.get_global_id(0)] = tile[GROUP - 1 - item.get_local_id(0)];
        });
    });
    queue.wait();
    CHECK(holds(data, [](int i) { return i ^ (GROUP - 1); }));
}

static void hierarchy(sycl::queue &queue)
{
    int *out = zeros<int>(queue);
    queue.submit([&](sycl::handler &handler) {
        handler.parallel_for_work_group(
            sycl::range<1>(N / GROUP), sycl::range<1>(GROUP), [=](sycl::group<1> group) {
                int base = 10 * int(group.get_group_id(0));
                group.parallel_for_work_item([&](sycl::h_item<1> item) {
                    out[item.get_global_id(0)] = base + int(item.get_local_id(0));
                });
            });
    });
    queue.wait();
    CHECK(holds(out, [](int i) { return i / GROUP * 10 + i % GROUP; }));
}

static void reductions(sycl::queue &queue)
{
    double *sum = zeros<double>(queue, 1);
    int *most = zeros<int>(queue, 1), *bits = zeros<int>(queue, 1);
    queue.parallel_for(sycl::range<1>(100000), sycl::reduction(sum, sycl::plus<>()),
                       sycl::reduction(most, sycl::maximum<>()),
                       [=](sycl::id<1> i, auto &total, auto &greatest) {
                           total += double(i[0]);
                           greatest.combine(int(i[0] * 7 % 1001));
                       });
    queue.parallel_for(
        grouped, sycl::reduction(bits, sycl::bit_or<>()),
        [=](sycl::nd_item<1> item, auto &any) { any |= 1 << item.get_global_id(0) % 9; });
    queue.wait();
    CHECK(*sum == 99999.0 * 50000 && *most == 994 && *bits == 511);
}

template <typename T, typename Operation>
static void check_collective(sycl::queue &queue, Operation operation)
{
    T *in = filled<T>(queue, [](int i) { return T(i % 29 == 3 ? 2 : i % 7 != 5 ? 1 : -1); });
    T *totals = zeros<T>(queue), *before = zeros<T>(queue), *after = zeros<T>(queue);
    queue.parallel_for(grouped, [=](sycl::nd_item<1> item) {
        size_t i = item.get_global_id(0);
        totals[i] = sycl::reduce_over_group(item.get_group(), in[i], operation);
        before[i] = sycl::exclusive_scan_over_group(item.get_group(), in[i], operation);
        after[i] = sycl::inclusive_scan_over_group(item.get_sub_group(), in[i], operation);
        if (item.get_sub_group().get_local_linear_id() > 3)
            after[i] = T{};
    });
    queue.wait();
    auto fold = [&](int first, int end) {
        return std::accumulate(in + first, in + end, sycl::known_identity_v<Operation, T>,
                               operation);
    };
    CHECK(holds(totals, [&](int i) { return fold(i - i % GROUP, i - i % GROUP + GROUP); }));
    CHECK(holds(before, [&](int i) { return fold(i - i % GROUP, i); }));
    CHECK(holds(after, [&](int i) { return fold(0, i + 1); }, 4));
}

static void group_algorithms(sycl::queue &queue)
{
    check_collective<float>(queue, sycl::plus<float>());
    check_collective<long>(queue, sycl::multiplies<long>());
    check_collective<double>(queue, sycl::multiplies<double>());
    check_collective<signed char>(queue, sycl::minimum<signed char>());
    check_collective<short>(queue, sycl::maximum<short>());
    check_collective<unsigned>(queue, sycl::bit_xor<unsigned>());
    check_collective<unsigned char>(queue, sycl::bit_and<unsigned char>());
    check_collective<bool>(queue, sycl::logical_or<bool>());
    int *in = filled<int>(queue, [](int i) { return i; }), *out = zeros<int>(queue);
    queue.parallel_for(grouped, [=](sycl::nd_item<1> item) {
        auto group = item.get_group();
        int own = in[item.get_global_id(0)];
        out[own] = sycl::joint_reduce(group, in, in + 300, sycl::plus<>()) +
                   sycl::group_broadcast(group, own, 5) + sycl::any_of_group(group, own == 130);
    });
    queue.wait();
    CHECK(holds(out, [](int i) { return 299 * 150 + i - i % GROUP + 5 + (i / GROUP == 1); }));
}

template <int Size> static void check_sub_groups_of(sycl::queue &queue)
{
    int *out = zeros<int>(queue);
    queue.parallel_for(grouped, [=](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(Size)]] {
        auto lanes = item.get_sub_group();
        int own = int(item.get_global_id(0));
        out[own] = sycl::reduce_over_group(lanes, 1, sycl::plus<>()) * 10000 +
                   sycl::permute_group_by_xor(lanes, own, Size - 1);
    });
    queue.wait();
    CHECK(holds(out, [](int i) { return Size * 10000 + (i ^ (Size - 1)); }));
}

template <typename T> static void check_blocks(sycl::queue &queue)
{
    T *in = filled<T>(queue, [](int i) { return T(i); }, 4 * N), *out = zeros<T>(queue, 4 * N);
    queue.parallel_for(grouped, [=](sycl::nd_item<1> item) {
        auto lanes = item.get_sub_group();
        size_t first = 4 * (item.get_global_id(0) - lanes.get_local_linear_id());
        constexpr auto striped = oneapi::properties{oneapi::data_placement_striped,
                                                    oneapi::contiguous_memory, oneapi::full_group};
        sycl::vec<T, 4> block;
        oneapi::group_load(lanes, in + first, block, striped);
        oneapi::group_store(lanes, block + T(1), out + first, striped);
    });
    queue.wait();
    CHECK(holds(out, [](int i) { return i + 1; }, 4 * N));
}

static void sub_groups(sycl::queue &queue)
{
    check_sub_groups_of<1>(queue);
    check_sub_groups_of<8>(queue);
    check_sub_groups_of<64>(queue);
    check_blocks<unsigned char>(queue);
    check_blocks<unsigned short>(queue);
    check_blocks<unsigned>(queue);
    check_blocks<unsigned long>(queue);
}

template <typename T>
using Atomic = sycl::atomic_ref<T, sycl::memory_order::acq_rel, sycl::memory_scope::device>;

static void atomics(sycl::queue &queue)
{
    int *counts = zeros<int>(queue, 8);
    float *sum = zeros<float>(queue, 1);
    long *swapped = zeros<long>(queue, 1);
    queue.parallel_for(N, [=](sycl::id<1> i) {
        Atomic<int>(counts[i % 8]) += 2;
        Atomic<float>(*sum).fetch_add(0.5F);
        long seen = Atomic<long>(*swapped).load();
        while (!Atomic<long>(*swapped).compare_exchange_weak(seen, seen + 3))
            continue;
    });
    queue.wait();
    CHECK(holds(counts, [](int) { return N / 4; }, 8) && *sum == N / 2 && *swapped == 3 * N);
}

// The caller looks for these in the output.
static void streams(sycl::queue &queue)
{
    queue.submit([&](sycl::handler &handler) {
        sycl::stream out(1024, 256, handler);
        handler.single_task([=] {
            out << "stream says " << 42 << ' ' << 1.5F << sycl::endl;
            oneapi::printf("printf says %d %s\n", 7, "words");
        });
    });
    queue.wait();
}

struct Weights {
    int scale;
    float offset;
};
constexpr sycl::specialization_id<int> repeats{1};
constexpr sycl::specialization_id<Weights> weights{Weights{1, 0}};

static void specialisation(sycl::queue &queue)
{
    float *out = zeros<float>(queue);
    for (int count : {2, 5}) {
        queue.submit([&](sycl::handler &handler) {
            handler.set_specialization_constant<repeats>(count);
            handler.set_specialization_constant<weights>({3, 0.5F});
            handler.parallel_for(N, [=](sycl::item<1> item, sycl::kernel_handler known) {
                Weights chosen = known.get_specialization_constant<weights>();
                out[item] = chosen.offset;
                for (int i = 0; i < known.get_specialization_constant<repeats>(); i++)
                    out[item] += float(chosen.scale * int(item[0]));
            });
        });
        queue.wait();
        CHECK(holds(out, [&](int i) { return 0.5F + float(3 * count * i); }));
    }
}

oneapi::device_global<long> counter;

static void device_globals(sycl::queue &queue)
{
    long count = 40;
    queue.copy(&count, counter).wait();
    queue.single_task([] { counter += 2; }).wait();
    queue.copy(counter, &count).wait();
    CHECK(count == 42);
}

static void mathematics(sycl::queue &queue)
{
    unsigned *left = zeros<unsigned>(queue);
    int *close = zeros<int>(queue);
    queue.parallel_for(N, [=](sycl::id<1> id) {
        unsigned i = unsigned(id[0]);
        left[i] = i > 500 ? i - 500 : 0; // LLVM makes llvm.usub.sat of this
        std::complex<double> turn = std::exp(std::complex<double>(0, i));
        sycl::vec<bool, 4> flags(false);
        flags[int(i % 4)] = true;
        sycl::half eighth = sycl::half(float(i % 8)) / sycl::half(8);
        close[i] = sycl::fabs(std::norm(turn) - 1) < 1e-14 && flags[2] == (i % 4 == 2) &&
                   float(eighth) * 8 == float(i % 8);
    });
    queue.wait();
    CHECK(holds(left, [](int i) { return i > 500 ? i - 500 : 0; }));
    CHECK(holds(close, [](int) { return 1; }));
}

template <typename F> static bool throws(F launch)
{
    try {
        launch().wait_and_throw();
    } catch (const sycl::exception &) {
        return true;
    }
    return false;
}

struct Span {
    int *data;
    int size;
};
struct Views {
    Span from, to[2];
};

// Only Weft promises these.
static void accidents(sycl::queue &queue)
{
    int *out = zeros<int>(queue), *neighbour = zeros<int>(queue);
    auto count_up = [&] { return filled<int>(queue, [](int i) { return i; }); };
    auto shift = [&](int by) {
        Views views = {{count_up(), N}, {{zeros<int>(queue), N}, {out, N}}};
        return queue.parallel_for(
            N, [=](sycl::id<1> i) { views.to[1].data[int(i) + by] = views.from.data[i]; });
    };
    CHECK(throws([&] { return shift(8); }));
    CHECK(throws([&] { return queue.parallel_for(N, [=](sycl::id<1> i) { out[i + N] = 1; }); }));
    CHECK(throws([&] {
        return queue.parallel_for(
            N, [in = count_up()](sycl::id<1> i) { assert(in[i] != 77 && "unlucky"); });
    }));
    queue.fill(out, 0, N).wait_and_throw();
    CHECK(!throws([&] { return shift(0); }));
    std::vector<int> found(N);
    queue.copy(out, found.data(), N).wait_and_throw();
    CHECK(holds(found.data(), [](int i) { return i; }) && holds(neighbour, [](int) { return 0; }));
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(sycl::queue &queue);
    } tests[] = {
#define TEST(name) {#name, name}
        TEST(unified_memory), TEST(buffers),        TEST(local_accessors),  TEST(hierarchy),
        TEST(reductions),     TEST(sub_groups),     TEST(group_algorithms), TEST(atomics),
        TEST(streams),        TEST(specialisation), TEST(device_globals),   TEST(mathematics),
        TEST(accidents)};
    sycl::queue queue([](sycl::exception_list errors) {
        for (const std::exception_ptr &error : errors)
            std::rethrow_exception(error);
    });
    std::printf("on %s\n", queue.get_device().get_info<sycl::info::device::name>().c_str());
    for (const auto &test : tests) {
        if (count > 1 && std::strcmp(words[1], test.name) != 0)
            continue;
        int before = failures;
        try {
            test.run(queue);
        } catch (const sycl::exception &error) {
            std::printf("%s\n", error.what());
            failures++;
        }
        std::printf("%s %s\n", failures == before ? "pass" : "FAIL", test.name);
    }
    return failures != 0;
}
