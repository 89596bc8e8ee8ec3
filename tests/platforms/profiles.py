"""Profiles that hold this machine's drivers to another machine's limits: `pytest --profile NAME`.

Under either, the OpenCL device poses as a GPU, so the kernels' GPU forms run. Whatever goes past a limit fails as it
would there. Mesa reads its limits once, so a profile must be applied before any OpenGL context exists.
"""

import ctypes

import pyopencl as cl

from particles.compute import queue
from particles.compute.program import Program
from particles.interop.native import Functions

KIB, MIB, GIB = 2**10, 2**20, 2**30
GL_TIMESTAMP, GL_QUERY_COUNTER_BITS = 0x8E28, 0x8864

# What Apple's OpenGL 4.1 lacks, of the extensions that Mesa would go on offering.
_AFTER_OPENGL_41 = [
    *("compute_shader", "shader_storage_buffer_object", "shader_image_load_store", "shading_language_420pack"),
    *("conservative_depth", "base_instance", "buffer_storage", "clip_control", "copy_image", "direct_state_access"),
    *("explicit_uniform_location", "multi_draw_indirect", "shader_atomic_counters", "shading_language_packing"),
]
_APPLE_TYPE_NAMES = "".join(
    f"typedef {name} __{name};\n#define {name} __{name}\n"
    for name in (f"{kind}{lanes}" for kind in ("uchar", "ushort", "uint", "ulong") for lanes in (2, 3, 4, 8, 16))
)
# OpenCL leaves the range of these to the driver.
_NARROW_SINES = "#undef ON_NVIDIA\n#define ON_NVIDIA 0\n" + "".join(
    f"#undef native_{name}\n#define native_{name}(x) (fabs(x) > 6.2832f ? 0.0f * (x) : {name}(x))\n"
    for name in ("sin", "cos")
)
_WIDE = "double double2 double3 double4 atom_add atom_sub atom_inc atom_min atom_max atom_xchg atom_cmpxchg"
_IMAGES = "image2d_t image3d_t read_imagef write_imagef"


def macos(patch):
    """An M1 with 8 GB: OpenGL 4.1 core and OpenCL 1.2, with Apple's type names and clocks."""
    patch.setenv("MESA_GL_VERSION_OVERRIDE", "4.1FC")
    patch.setenv("MESA_GLSL_VERSION_OVERRIDE", "410")
    patch.setenv("MESA_EXTENSION_OVERRIDE", " ".join(f"-GL_ARB_{name}" for name in _AFTER_OPENGL_41))
    # Metal, which runs Apple's OpenCL, binds at most 31 buffers to a kernel.
    _limit_device(patch, memory=5461 * MIB, largest=GIB, integrated=True, prelude=_APPLE_TYPE_NAMES, buffers=31)
    opencl_clock(patch, tick=125 / 3)
    opengl_clock(patch, bits=0)


def small_gpu(patch):
    """An old card with 2 GB and OpenGL 3.3: no images, and a watchdog so short that every long launch is split."""
    patch.setenv("MESA_GL_VERSION_OVERRIDE", "3.3FC")
    patch.setenv("MESA_GLSL_VERSION_OVERRIDE", "330")
    _limit_device(patch, memory=2 * GIB, largest=512 * MIB, integrated=False, prelude=_forbid(_IMAGES))
    patch.setattr(cl.Device, "image_support", 0)
    patch.setattr(cl, "create_image", lambda *_, **__: _refuse("this device has no images"))
    patch.setattr(queue, "launch_budget", lambda device: 10**6)
    opengl_clock(patch, bits=36)


PROFILES = {"macos": macos, "small-gpu": small_gpu}


def opencl_clock(patch, tick=1, timed_markers=True):
    """Have OpenCL's events count in ticks of so many nanoseconds."""
    real = cl.Event.get_profiling_info

    def time_of(event, which):
        is_marker = event.command_type == cl.command_type.MARKER
        return 0 if is_marker and not timed_markers else int(real(event, which) / tick)

    patch.setattr(cl.Event, "get_profiling_info", time_of)


def opengl_clock(patch, bits, shift=0):
    """Give OpenGL's timestamps so many bits, after adding `shift`. With 0 bits, they all read 0."""
    bind = Functions.__getattr__

    def narrowed(functions, name):
        real = bind(functions, name)

        def call(*arguments):
            real(*arguments)
            if name == "glGetQueryiv" and arguments[:2] == (GL_TIMESTAMP, GL_QUERY_COUNTER_BITS):
                arguments[-1]._obj.value = bits
            elif name == "glQueryCounter":
                assert bits, "this driver has no timestamps"
            elif (name == "glGetQueryObjectui64v" and bits) or arguments[0] == GL_TIMESTAMP:
                result: ctypes.c_uint64 = arguments[-1]._obj
                result.value = (result.value + shift) % 2**bits

        if name not in ("glGetQueryiv", "glQueryCounter", "glGetQueryObjectui64v", "glGetInteger64v"):
            return real
        setattr(functions, name, call)
        return call

    patch.setattr(Functions, "__getattr__", narrowed)


def _limit_device(patch, memory, largest, integrated, prelude, buffers=None):
    """An OpenCL 1.2 GPU without doubles or 64-bit atomics, with work-groups of 256 and 32 KB of local memory."""
    facts = {
        "type": cl.device_type.GPU,
        "version": "OpenCL 1.2 ",
        "extensions": "cl_khr_byte_addressable_store",
        "global_mem_size": memory,
        "max_mem_alloc_size": largest,
        "host_unified_memory": integrated,
        "max_work_group_size": 256,
        "max_work_item_sizes": [256] * 3,
        "local_mem_size": 32 * KIB,
    }
    for name, value in facts.items():
        patch.setattr(cl.Device, name, value)
    open_queue, build, launch = queue.DeviceQueue.__init__, Program.__init__, cl.enqueue_nd_range_kernel

    def open_with_workarounds(self, commands):
        open_queue(self, commands)
        self.is_pocl = "PoCL" in self.device.platform.version  # which still does the compiling

    def build_within_limits(self, owner, file, text, structs):
        start = f'#line 1 "{file}"'
        build(self, owner, file, text.replace(start, prelude + _NARROW_SINES + _forbid(_WIDE) + start, 1), structs)
        for kernel in self._built.all_kernels():
            _check_kernel(kernel, owner.device, {struct.name: struct.size for struct in structs}, buffers)

    def launch_within_limits(commands, kernel, items, group, *rest):
        assert group[0] <= 256, f"{kernel.function_name} was launched in work-groups of {group[0]}"
        return launch(commands, kernel, items, group, *rest)

    patch.setattr(queue.DeviceQueue, "__init__", open_with_workarounds)
    patch.setattr(Program, "__init__", build_within_limits)
    patch.setattr(cl, "enqueue_nd_range_kernel", launch_within_limits)


def _check_kernel(kernel, device, struct_sizes, most_buffers):
    """Against the least that OpenCL 1.2 promises."""
    name, info = kernel.function_name, cl.kernel_arg_info
    local = kernel.get_work_group_info(cl.kernel_work_group_info.LOCAL_MEM_SIZE, device)
    assert local <= 32 * KIB, f"{name} takes {local} bytes of local memory"
    types = [kernel.get_arg_info(index, info.TYPE_NAME) for index in range(kernel.num_args)]
    spaces = [kernel.get_arg_info(index, info.ADDRESS_QUALIFIER) for index in range(kernel.num_args)]
    size = sum(8 if kind.endswith("*") else struct_sizes.get(kind, 16) for kind in types)
    assert size <= KIB, f"{name} takes {size} bytes of arguments"
    assert spaces.count(cl.kernel_arg_address_qualifier.CONSTANT) <= 8, f"{name} takes too many constant buffers"
    pointers = sum(kind.endswith("*") for kind in types)
    assert not most_buffers or pointers <= most_buffers, f"{name} takes {pointers} buffers"


def _forbid(words):
    return "".join(f"#undef {word}\n#define {word} this_device_has_no_{word}\n" for word in words.split())


def _refuse(reason):
    raise AssertionError(reason)
