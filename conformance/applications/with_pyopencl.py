"""pyopencl's arrays and algorithms against numpy."""

import numpy as np
import pyopencl as cl
from numpy.testing import assert_allclose, assert_array_equal, assert_raises
from pyopencl import algorithm, array, clmath, clrandom, scan
from pyopencl.bitonic_sort import BitonicSort

SIZES = (1, 255, 4097, 300_001)
context = cl.create_some_context()
queue = cl.CommandQueue(context)
random = np.random.default_rng(1)


def arrays() -> None:
    for size in SIZES:
        for kind in (np.float32, np.float64):
            left, right = random.uniform(0.5, 4, (2, size)).astype(kind)
            first, second = array.to_device(queue, left), array.to_device(queue, right)
            assert_allclose((2 * first + second / first).get(), 2 * left + right / left, 1e-6)
            assert_allclose((first**second).get(), left**right, 1e-5)
            assert_array_equal((first < second).get(), left < right)
            assert_array_equal(first.astype(np.int32).get(), left.astype(np.int32))
            for name in ("exp", "log", "sin", "sqrt", "tanh"):
                assert_allclose(getattr(clmath, name)(first).get(), getattr(np, name)(left), 1e-5)
        order = random.permutation(size).astype(np.int32)
        assert_array_equal(array.take(first, array.to_device(queue, order)).get(), left[order])
        numbers = left + 1j * right
        assert_allclose((array.to_device(queue, numbers) * (2 - 3j)).get(), numbers * (2 - 3j))
    noise = clrandom.rand(queue, 100_000, np.float32).get()
    assert_allclose([noise.mean(), noise.var()], [1 / 2, 1 / 12], 0.03)


def reductions() -> None:
    for size in SIZES:
        for kind in (np.int32, np.float32, np.float64):
            host = random.uniform(0, 50, size).astype(kind)
            device = array.to_device(queue, host)
            assert_allclose(array.sum(device).get(), host.sum(dtype=float), 1e-5)
            assert_allclose(array.dot(device, device).get(), host.astype(float) @ host, 1e-5)
            assert array.max(device).get() == host.max() and array.min(device).get() == host.min()


def scans() -> None:
    inclusive = scan.InclusiveScanKernel(context, np.int32, "a + b", neutral="0")
    exclusive = scan.ExclusiveScanKernel(context, np.int32, "a + b", neutral="0")
    for size in SIZES:
        host = random.integers(0, 100, size, np.int32)
        assert_array_equal(inclusive(array.to_device(queue, host)).get(), host.cumsum())
        assert_array_equal(exclusive(array.to_device(queue, host)).get(), host.cumsum() - host)
        kept, count, _ = algorithm.copy_if(array.to_device(queue, host), "ary[i] > 70")
        assert_array_equal(kept.get()[: count.get()], host[host > 70])


def sort() -> None:
    radix = algorithm.RadixSort(context, "int *keys", key_expr="keys[i]", sort_arg_names=["keys"])
    for size in SIZES:
        host = random.integers(0, 1 << 16, size, np.int32)
        (ordered,), _ = radix(array.to_device(queue, host), key_bits=16)
        assert_array_equal(ordered.get(), np.sort(host))
    rows = random.random((4, 1024), np.float32)
    ordered, _ = BitonicSort(context)(array.to_device(queue, rows), axis=1)
    assert_array_equal(ordered.get(), np.sort(rows, axis=1))


def fault() -> None:
    """A wild pointer raises at the read, and the queue and the buffer are then used again."""
    source = """
        kernel void wild(global int *out, ulong address) {
            out[get_global_id(0)] = *(global int *)address;
        }
        kernel void count(global int *out) { out[get_global_id(0)] = get_global_id(0); }"""
    program = cl.Program(context, source).build()
    wild, count = program.wild, program.count
    host = np.zeros(1000, np.int32)
    buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, host.nbytes)
    wild(queue, host.shape, None, buffer, np.uint64(64))
    assert_raises(cl.Error, cl.enqueue_copy, queue, host, buffer)

    count(queue, host.shape, None, buffer)
    cl.enqueue_copy(queue, host, buffer)
    assert_array_equal(host, np.arange(1000))
    fresh = array.empty(queue, 1000, np.int32)
    count(queue, fresh.shape, None, fresh.data)
    assert_array_equal((fresh + 1).get(), np.arange(1, 1001))
