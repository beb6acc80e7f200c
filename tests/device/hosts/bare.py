"""The OpenCL API with nothing in between, for short hosts that make the calls which PyOpenCL hides."""
import array
import ctypes
from ctypes import byref, c_char_p, c_size_t, c_ulong, c_void_p

cl = ctypes.CDLL("libOpenCL.so.1")
for maker in ("Context", "CommandQueue", "ProgramWithSource", "ProgramWithBinary", "Kernel", "Buffer", "SubBuffer",
              "Image2D", "UserEvent"):
    getattr(cl, "clCreate" + maker).restype = c_void_p
cl.clLinkProgram.restype = cl.clGetExtensionFunctionAddressForPlatform.restype = cl.clSVMAlloc.restype = c_void_p
READ_WRITE, COPIED = 1, 32

platform, device = c_void_p(), c_void_p()
cl.clGetPlatformIDs(1, byref(platform), None)
assert cl.clGetDeviceIDs(platform, c_ulong(0xFFFFFFFF), 1, byref(device), None) == 0
context = c_void_p(cl.clCreateContext(None, 1, byref(device), None, None, None))
queue = c_void_p(cl.clCreateCommandQueue(context, device, c_ulong(2), None))  # with profiling


def floats(values):
    return array.array("f", values)


def ramp(count, low=0.1, high=0.9):
    return floats(low + (high - low) * i / count for i in range(count))


def start_of(values):
    return c_void_p(values.buffer_info()[0])


def size_of(values):
    return c_size_t(len(values) * values.itemsize)


def source(text):
    return c_void_p(cl.clCreateProgramWithSource(context, 1, byref(c_char_p(text.encode())), None, None))


def build(text, options=""):
    program = source(text)
    assert cl.clBuildProgram(program, 0, None, options.encode(), None, None) == 0
    return program


def link(*units, options=""):
    """Each unit is a text and its options."""
    parts = (c_void_p * len(units))(*(source(text) for text, _ in units))
    for part, (_, own) in zip(parts, units):
        assert cl.clCompileProgram(c_void_p(part), 0, None, own.encode(), 0, None, None, None, None) == 0
    return c_void_p(cl.clLinkProgram(context, 0, None, options.encode(), len(units), parts, None, None, None))


def buffer(values):
    return c_void_p(cl.clCreateBuffer(context, c_ulong(READ_WRITE | COPIED), size_of(values), start_of(values), None))


def part_of(memory, offset, size):
    return c_void_p(cl.clCreateSubBuffer(memory, c_ulong(0), 0x1220, (c_size_t * 2)(offset, size), None))


def unseen_buffer(values):
    """Made by the driver's own table, as a vendor's extension would do it."""
    table = ctypes.cast(context, ctypes.POINTER(ctypes.POINTER(c_void_p)))[0]
    create = ctypes.CFUNCTYPE(c_void_p, c_void_p, c_ulong, c_size_t, c_void_p, c_void_p)(table[14])
    return c_void_p(create(context, READ_WRITE | COPIED, size_of(values), start_of(values), None))


def image(values, channel_type, width):
    """With four channels, and one row."""
    form = (ctypes.c_uint * 2)(0x10B5, channel_type)
    return c_void_p(cl.clCreateImage2D(context, c_ulong(READ_WRITE | COPIED), form, c_size_t(width), c_size_t(1),
                                       c_size_t(0), start_of(values), None))


def kernel(program, name, *arguments):
    """An argument is a handle, a Python number, or None for no value at all."""
    made = c_void_p(cl.clCreateKernel(program, name.encode(), None))
    for index, value in enumerate(arguments):
        value = {int: ctypes.c_int, float: ctypes.c_float}.get(type(value), lambda same: same)(value)
        size, place = (8, None) if value is None else (ctypes.sizeof(value), byref(value))
        assert cl.clSetKernelArg(made, index, c_size_t(size), place) == 0
    return made


def launch(handle, items, after=None):
    done = c_void_p()
    assert cl.clEnqueueNDRangeKernel(queue, handle, 1, None, byref(c_size_t(items)), None, 1 if after else 0,
                                     byref(after) if after else None, byref(done)) == 0
    return done


def run(program, name, items, *arguments):
    return launch(kernel(program, name, *arguments), items)


def write(memory, offset, values):
    return cl.clEnqueueWriteBuffer(queue, memory, 1, c_size_t(offset), size_of(values), start_of(values), 0, None, None)


def read(memory, count):
    values = floats([0] * count)
    assert cl.clEnqueueReadBuffer(queue, memory, 1, c_size_t(0), size_of(values), start_of(values), 0, None, None) == 0
    return values


def extension(name, result=ctypes.c_int):
    return ctypes.CFUNCTYPE(result)(cl.clGetExtensionFunctionAddressForPlatform(platform, name.encode()))
