"""Runs kernels that follow cldrift_math.h on every platform, with and without flushing.

It calls OpenCL through ctypes, so that a machine with another device needs only NumPy and pytest.
"""
import ctypes
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint, c_uint64, c_void_p
from dataclasses import dataclass

import numpy as np

from project import SOURCE

OPENCL = ctypes.CDLL("libOpenCL.so.1")
# From CL/cl.h.
PLATFORM_NAME, BUILD_LOG, RGBA, FLOAT = 0x902, 0x1183, 0x10B5, 0x10DE
ALL_DEVICES, COPY_HOST_PTR = c_uint64(0xFFFFFFFF), c_uint64(1 << 5)
IMAGE_TYPES = {"2d": 0x10F1, "3d": 0x10F2, "2d_array": 0x10F3, "1d": 0x10F4, "1d_array": 0x10F5}


@dataclass
class Image:
    kind: str
    texels: np.ndarray  # of float, by layer or slice, row, column and channel


def call(name, *arguments):
    status = getattr(OPENCL, name)(*arguments)
    assert status == 0, f"{name} failed with {status}"


def create(name, *arguments):
    function, status = getattr(OPENCL, name), c_int()
    function.restype = c_void_p
    handle = c_void_p(function(*arguments, byref(status)))
    assert status.value == 0, f"{name} failed with {status.value}"
    return handle


def text_from(name, *arguments):
    text = ctypes.create_string_buffer(1 << 20)
    call(name, *arguments, c_size_t(len(text)), text, None)
    return text.value.decode()


class Run:
    def __init__(self, platform, source, options):
        self.name = f"{text_from('clGetPlatformInfo', platform, PLATFORM_NAME)} {options}"
        device = c_void_p()
        call("clGetDeviceIDs", platform, ALL_DEVICES, 1, byref(device), None)
        self.context = create("clCreateContext", None, 1, byref(device), None, None)
        self.queue = create("clCreateCommandQueue", self.context, device, c_uint64(0))
        self.program = create("clCreateProgramWithSource", self.context, 1, byref(c_char_p(source.encode())), None)
        failed = OPENCL.clBuildProgram(self.program, 0, None, options.encode(), None, None)
        assert not failed, text_from("clGetProgramBuildInfo", self.program, device, BUILD_LOG)

    def memory(self, value):
        if isinstance(value, np.ndarray):
            return create("clCreateBuffer", self.context, COPY_HOST_PTR, c_size_t(value.nbytes), value.tobytes())
        sizes = list(reversed(value.texels.shape[:-1]))
        layers = sizes.pop() if "array" in value.kind else 0
        shape = (c_size_t * 9)(IMAGE_TYPES[value.kind], *(sizes + [0, 0])[:3], layers)  # as cl_image_desc lies
        return create("clCreateImage", self.context, COPY_HOST_PTR, (c_uint * 2)(RGBA, FLOAT), shape,
                      value.texels.tobytes())

    def launch(self, name, items, group, arguments):
        """The contents of the first argument afterwards."""
        kernel = create("clCreateKernel", self.program, name.encode())
        memories = []
        for index, value in enumerate(arguments):
            if not isinstance(value, np.generic):
                memories.append(self.memory(value))
            raw = value.tobytes() if isinstance(value, np.generic) else bytes(memories[-1])
            call("clSetKernelArg", kernel, index, c_size_t(len(raw)), raw)
        call("clEnqueueNDRangeKernel", self.queue, kernel, 1, None, byref(c_size_t(items)), byref(c_size_t(group)),
             0, None, None)
        contents = np.empty_like(arguments[0])
        call("clEnqueueReadBuffer", self.queue, memories[0], 1, c_size_t(0), c_size_t(contents.nbytes),
             c_void_p(contents.ctypes.data), 0, None, None)
        for memory in memories:
            call("clReleaseMemObject", memory)
        call("clReleaseKernel", kernel)
        return contents


class Runner:
    def __init__(self, source, options="", edits=None):
        header = (SOURCE / "math/cldrift_math.h").read_text()
        for old, new in (edits or {}).items():
            assert header.count(old) == 1, old
            header = header.replace(old, new)
        platforms, count = (c_void_p * 16)(), c_uint()
        call("clGetPlatformIDs", len(platforms), platforms, byref(count))
        self.runs = [Run(c_void_p(platform), header + source, f"{options} {flushing}")
                     for platform in platforms[:count.value] for flushing in ("", "-cl-denorms-are-zero")]

    def same(self, kernel, items, *arguments, group=1):
        """What the kernel leaves in its first argument, which has to be the same bits in every run."""
        first, *others = (run.launch(kernel, items, group, arguments) for run in self.runs)
        for run, other in zip(self.runs[1:], others):
            assert np.array_equal(other.view(np.uint32), first.view(np.uint32)), run.name
        return first
