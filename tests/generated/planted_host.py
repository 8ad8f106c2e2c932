"""Runs kernels of one program on the first OpenCL device, and announces each on standard error.

usage: planted_host.py SOURCE OPTIONS [NAME:GLOBAL:LOCAL]...

A kernel takes the buffers `out`, `in`, `work` and `fresh`, as motifs.py describes them.
"""

import ctypes
import sys
from ctypes import byref, c_char_p, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path

MARK = "== kernel "
MOST_MOTIFS = 3
COPY_HOST_POINTER = 1 << 5
ANY_DEVICE = 0xFFFFFFFF
BUILD_LOG = 0x1183


class Host:
    def __init__(self) -> None:
        ctypes.CDLL("libOpenCL.so.1", ctypes.RTLD_GLOBAL)
        self.library = ctypes.CDLL(None)  # so that a preloaded library comes first
        platform, self.device = c_void_p(), c_void_p()
        self.call("clGetPlatformIDs", 1, byref(platform), None)
        self.call("clGetDeviceIDs", platform, c_uint64(ANY_DEVICE), 1, byref(self.device), None)
        self.context = self.create("clCreateContext", None, 1, byref(self.device), None, None)
        self.queue = self.new_queue()

    def call(self, name: str, *arguments: object) -> None:
        if code := self.library[name](*arguments):
            sys.exit(f"{name} gave {code}")

    def create(self, name: str, *arguments: object) -> c_void_p:
        function = self.library[name]
        function.restype = c_void_p
        return c_void_p(function(*arguments, None) or sys.exit(f"{name} failed"))

    def new_queue(self) -> c_void_p:
        return self.create("clCreateCommandQueue", self.context, self.device, c_uint64(0))

    def build(self, source: bytes, options: str) -> c_void_p:
        text = c_char_p(source)
        program = self.create("clCreateProgramWithSource", self.context, 1, byref(text), None)
        if self.library.clBuildProgram(program, 0, None, options.encode(), None, None):
            log = ctypes.create_string_buffer(1 << 20)
            size = c_size_t(len(log))
            self.call("clGetProgramBuildInfo", program, self.device, BUILD_LOG, size, log, None)
            sys.exit(log.value.decode())
        return program

    def buffer(self, count: int, words: list[int] | None) -> c_void_p:
        contents = None if words is None else (c_uint32 * count)(*words)
        flags = c_uint64(0 if words is None else COPY_HOST_POINTER)
        return self.create("clCreateBuffer", self.context, flags, c_size_t(4 * count), contents)

    def launch(self, queue: c_void_p, kernel: c_void_p, size: int, group: int) -> None:
        sizes = byref(c_size_t(size)), byref(c_size_t(group))
        self.call("clEnqueueNDRangeKernel", queue, kernel, 1, None, *sizes, 0, None, None)

    def run(self, program: c_void_p, name: str, size: int, group: int) -> None:
        kernel = self.create("clCreateKernel", program, name.encode())
        buffers = [
            self.buffer(size, None),
            self.buffer(size, [1 + (7 + 37 * i) % 250 for i in range(size)]),
            self.buffer(4 * size * MOST_MOTIFS, []),
            self.buffer(size * MOST_MOTIFS, None),
        ]
        for index, buffer in enumerate(buffers):
            self.call("clSetKernelArg", kernel, index, c_size_t(8), byref(buffer))
        self.launch(self.queue, kernel, size, group)
        self.call("clFinish", self.queue)
        for buffer in buffers:
            self.call("clReleaseMemObject", buffer)
        self.call("clReleaseKernel", kernel)


def main() -> None:
    host = Host()
    program = host.build(Path(sys.argv[1]).read_bytes(), sys.argv[2])
    for launch in sys.argv[3:]:
        name, size, group = launch.split(":")
        print(MARK + name, file=sys.stderr, flush=True)
        host.run(program, name, int(size), int(group))


if __name__ == "__main__":
    main()
