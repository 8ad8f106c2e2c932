// A device_global that lives in its program. It needs a file of its own, since each of a file's
// device images would have a copy.
#include <sycl/sycl.hpp>

#include <cstdio>

namespace oneapi = sycl::ext::oneapi::experimental;

oneapi::device_global<int[4], decltype(oneapi::properties{oneapi::device_image_scope})> table;

int main()
{
    sycl::queue queue;
    std::printf("on %s\n", queue.get_device().get_info<sycl::info::device::name>().c_str());
    int given[4] = {1, 2, 3, 4}, found[4] = {};
    queue.copy(given, table).wait();
    queue.single_task([] { table[2] += table[3]; }).wait();
    queue.copy(table, found).wait();
    return found[0] != 1 || found[2] != 7;
}
