"""clFFT's complex transforms against numpy's."""

from ctypes import CDLL, byref, c_size_t, c_uint, c_void_p

import numpy as np
import pyopencl as cl
import pyopencl.array

FORWARD = -1
PRECISIONS = {np.complex64: (1, 1e-5), np.complex128: (2, 1e-12)}
SHAPES = [(1024,), (3 * 5 * 7 * 8,), (1 << 16,), (64, 96), (8, 16, 20)]


def transform(library: CDLL, data: cl.array.Array, precision: int) -> None:
    plan, lengths = c_size_t(), (c_size_t * data.ndim)(*reversed(data.shape))
    context, queue = c_void_p(data.context.int_ptr), byref(c_void_p(data.queue.int_ptr))
    buffer = byref(c_void_p(data.data.int_ptr))
    assert library.clfftCreateDefaultPlan(byref(plan), context, data.ndim, lengths) == 0
    assert library.clfftSetPlanPrecision(plan, precision) == 0
    assert library.clfftBakePlan(plan, 1, queue, None, None) == 0
    no_events = 0, None, None
    code = library.clfftEnqueueTransform(plan, FORWARD, 1, queue, *no_events, buffer, None, None)
    assert code == 0, f"{data.dtype} {data.shape}: code {code}"
    data.queue.finish()
    assert library.clfftDestroyPlan(byref(plan)) == 0


def check() -> None:
    context = cl.create_some_context()
    queue = cl.CommandQueue(context)
    library = CDLL("libclFFT.so.2")
    assert library.clfftSetup((c_uint * 8)(2, 12, 2)) == 0
    random = np.random.default_rng(1)
    for kind, (precision, tolerance) in PRECISIONS.items():
        for shape in SHAPES:
            signal = (random.normal(size=shape) + 1j * random.normal(size=shape)).astype(kind)
            data = cl.array.to_device(queue, signal)
            transform(library, data, precision)
            expected = np.fft.fftn(signal.astype(np.complex128))
            assert abs(data.get() - expected).max() < tolerance * abs(expected).max(), shape
    library.clfftTeardown()
