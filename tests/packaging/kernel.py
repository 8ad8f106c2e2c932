"""Runs a kernel through pyopencl on a packaged Weft, which must be listed once.

usage: kernel.py FOLDER, the one that the driver must be loaded from
"""

import os
import sys
from pathlib import Path

import numpy
import pyopencl
import pyopencl.array

SOURCE = "kernel void k(global float *x) { x[get_global_id(0)] = sqrt(x[get_global_id(0)]); }"

# With no cache weftc has to run, and only hwloc can count the CPUs of a made-up machine.
os.environ.update(WEFT_CACHE_SIZE="0", PYOPENCL_NO_CACHE="1", HWLOC_SYNTHETIC="core:3 pu:1")
(platform,) = (each for each in pyopencl.get_platforms() if each.name == "Weft")
(device,) = platform.get_devices()
queue = pyopencl.CommandQueue(pyopencl.Context([device]))
roots = numpy.arange(1000, dtype=numpy.float32)
numbers = pyopencl.array.to_device(queue, roots * roots)
pyopencl.Program(queue.context, SOURCE).build().k(queue, roots.shape, None, numbers.data)
numpy.testing.assert_array_equal(numbers.get(), roots)
assert device.max_compute_units == 3, "hwloc did not run"

mappings = Path("/proc/self/maps").read_text()
assert f"{Path(sys.argv[1]).resolve()}/libweft.so" in mappings, "another copy of Weft ran"
assert "hwloc" not in mappings, "the system's hwloc, or a plugin of it, was loaded"
