"""CLBlast's own test programs, which compare it with a BLAS on the host."""

import ctypes
import re
from functools import partial

import numpy as np
import pyopencl as cl
import pyopencl.array

from conformance.applications.measuring import output_of, warm_seconds_of

ROW_MAJOR, AS_IS = 101, 111


def run_tests(routine: str) -> None:
    output = output_of(f"clblast_test_{routine}", "-platform", "0", "-device", "0")
    output = re.sub(r"\x1b\[[\d;]*m", "", output)
    assert sum(map(int, re.findall(r"(\d+) test\(s\) passed", output))) > 0
    assert set(re.findall(r"(\d+) test\(s\) failed", output)) == {"0"}


xaxpy, xdot, xgemv, xgemm = (partial(run_tests, n) for n in ("xaxpy", "xdot", "xgemv", "xgemm"))


def measure() -> dict[str, float]:
    side = 1024
    context = cl.create_some_context()
    queue = cl.CommandQueue(context)
    host = np.random.default_rng(1).random((3, side, side), np.float32)
    left, right, product = (cl.array.to_device(queue, matrix) for matrix in host)
    library = ctypes.CDLL("libclblast.so.1")
    size = ctypes.c_size_t

    def matrix(array: cl.array.Array) -> tuple[object, ...]:
        return ctypes.c_void_p(array.data.int_ptr), size(0), size(side)

    def multiply() -> None:
        shape = ROW_MAJOR, AS_IS, AS_IS, size(side), size(side), size(side)
        inputs = ctypes.c_float(1), *matrix(left), *matrix(right), ctypes.c_float(0)
        handle = ctypes.byref(ctypes.c_void_p(queue.int_ptr))
        assert library.CLBlastSgemm(*shape, *inputs, *matrix(product), handle, None) == 0
        queue.finish()

    seconds = warm_seconds_of(multiply)
    np.testing.assert_allclose(product.get(), host[0] @ host[1], rtol=1e-4)
    return {"clblast_gemm": seconds}
