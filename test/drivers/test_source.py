"""Programs built from OpenCL C under the layer, beside the same programs without it."""

import ctypes.util
import itertools
import re
import shutil
import struct
import tempfile
import unittest
from pathlib import Path

from differential.host import LAUNCH, run_on_host
from lab import drivers, tools
from lab.producers import compile_opencl

from .needs import PYOPENCL_PYTHON, for_each, need, pyopencl_environment, require
from .test_layer import CPU, LAYER

POCL = "pocl-7.1"
LOG = {"SPV_LEGALIZE_LOG": "1"}
FORCED = {"SPV_LEGALIZE_SOURCE": "always"}
WARNING = "is not protected"

# Intel's CPU runtime loses the negation, and PoCL loads `seen` again after the barrier.
BUGGY = """
typedef uint word;
typedef struct { int a; float b; } Pair;
#ifndef NEGATE
inline float NEGATE(float x) { return -x; }
#endif
kernel void k(global word *restrict out, global const volatile uint *in)
{
#ifdef PLAIN
    out[get_global_id(0)] = 7;
#else
    local uint shared[16];
    size_t l = get_local_id(0);
    float negated = NEGATE((float)get_global_id(0));
    shared[l] = l;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint seen = shared[15 - l];
    barrier(CLK_LOCAL_MEM_FENCE);
    shared[l] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = as_uint(negated) + seen + shared[l];
#endif
}
#ifdef BROKEN
#error broken
#endif
#warning a word from the source
__attribute__((reqd_work_group_size(4, 1, 1))) __attribute__((work_group_size_hint(4, 1, 1)))
kernel void other(constant float4 *table, local int *scratch, Pair pair, const unsigned count) {}
"""
RIGHT = [struct.unpack("I", struct.pack("f", -float(i)))[0] + 15 - i % 16 for i in range(64)]

LINKED = [
    '#include "sub/h.h"\n' + BUGGY,
    '#include "sub/h.h"\nfloat NEGATE(float x) { return -x; }',
    "#define NEGATE minus\nfloat minus(float x);",
]


class Run:
    """One run of source-client."""

    def __init__(self, folder, driver, scenario, sources, options, env):
        need(driver, "llvm-15")
        paths = [Path(folder, f"{number}.cl") for number in range(len(sources))]
        for path, source in zip(paths, sources, strict=True):
            path.write_bytes(source if isinstance(source, bytes) else source.encode())
        command = [tools.BUILD / "test/source-client", scenario, options, *paths]
        env = drivers.environment(driver) | {"POCL_CACHE_DIR": str(folder)} | env
        result = tools.run(command, cwd=Path(folder), env=env)
        self.status, self.said = result.returncode, result.stderr.decode()
        self.log = [line for line in self.said.splitlines() if line.startswith("spv-legalize:")]
        lines = result.stdout.decode().splitlines()
        self.results = [
            [int(word, 16) for word in line.split()[1:]] for line in lines if line[:6] == "result"
        ]
        self.answers = [steady(line) for line in lines if line[:6] != "result"]


def steady(answer):
    """A build log names a temporary file or a count of programs, and describes the code."""
    answer = re.sub(r"tempfile_\w+|(?<=<10>)\d+(?=:\d+:\d+)", "FILE", answer)
    return re.sub("(?<=Device build done).*", "", answer)


class Base(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def client(self, driver, scenario="run", sources=(BUGGY,), options="", env=LAYER | LOG):
        run = Run(self.folder, driver, scenario, sources, options, env)
        self.assertEqual(run.status, 0, run.said)
        return run

    def compare(self, driver, scenario="run", sources=(BUGGY,), options="", env=None):
        """The runs without and with the layer, which got the same answers."""
        env = env or {}
        plain = self.client(driver, scenario, sources, options, env)
        layered = self.client(driver, scenario, sources, options, LAYER | LOG | env)
        self.assertEqual(layered.answers, plain.answers)
        return plain, layered

    def assert_cured(self, plain, layered):
        self.assertNotIn(RIGHT, plain.results)
        self.assertEqual(layered.results, [RIGHT] * max(1, len(plain.results)), layered.said)


def transparent(driver):
    def test(self):
        self.assert_cured(*self.compare(driver, "build", options="-cl-kernel-arg-info"))
        self.assert_cured(*self.compare(driver, "link", LINKED))

    return test


@for_each(drivers.CPU_DRIVERS, transparent)
class ProgramCannotTell(Base):
    def test_rebuilds(self):
        plain, layered = self.compare(CPU, "rebuild")
        self.assertNotEqual(plain.results[0], RIGHT)
        self.assertEqual(layered.results, [RIGHT, [7] * 64])

    def test_several_devices(self):
        for scenario in ("build", "devices"):
            self.assert_cured(*self.compare(POCL, scenario, env={"POCL_DEVICES": "cpu cpu"}))

    def test_threads(self):
        self.assert_cured(*self.compare(CPU, "threads"))

    def test_no_twin_is_left_behind(self):
        _, layered = self.compare(POCL, "release")
        self.assertIn("built a twin", layered.log[-1])

    def test_errors_are_the_drivers_own(self):
        for options in ("-DBROKEN", "-Werror", "-no-such-option", "-D"):
            plain, layered = self.compare(CPU, options=options)
            self.assertNotIn("status = 0", plain.answers)
            self.assertIn("the driver refused it", layered.log[0])

    def test_an_error_that_only_the_driver_sees(self):
        source = BUGGY + "void f(global int *p) { global float *q = p; }"
        self.assertEqual(self.compare(CPU, sources=[source])[1].answers[0], "status = -11")


MACROS = """
__OPENCL_C_VERSION__ __OPENCL_VERSION__ __IMAGE_SUPPORT__ __ENDIAN_LITTLE__ __SPIR__
__x86_64__ __FAST_RELAXED_MATH__ cl_khr_fp64 cl_khr_fp16 cl_khr_icd cl_khr_subgroups
cl_khr_subgroup_shuffle cl_khr_subgroup_rotate cl_intel_subgroups cl_amd_media_ops
cl_khr_depth_images cl_khr_3d_image_writes cl_khr_gl_msaa_sharing __opencl_c_fp64
__opencl_c_pipes __opencl_c_generic_address_space __opencl_c_ext_fp16_global_atomic_add
FP_FAST_FMAF MINE
"""


def macro_values(names):
    lines = [
        f"#ifdef {name}\nout[{i}] = 1 + ({name} + 0);\n#endif\n" for i, name in enumerate(names)
    ]
    return f"kernel void k(global uint *out, global uint *in) {{\n{''.join(lines)}}}"


def same_macros(driver):
    names = MACROS.split()

    def test(self):
        for options in ("", '-cl-std=CL3.0 -cl-fast-relaxed-math -D MINE="2 + 3"'):
            plain, layered = self.compare(driver, "run", [macro_values(names)], options, FORCED)
            self.assertIn("built a twin", layered.log[0])
            values = zip(names, plain.results[0], layered.results[0], strict=False)
            self.assertEqual([name for name, theirs, ours in values if theirs != ours], [])

    return test


@for_each(["cpu-2024.2", CPU, POCL], same_macros)
class TwinSeesTheSame(Base):
    def test_include_paths_a_bom_and_crlf(self):
        (self.folder / "a b").mkdir()
        (self.folder / "a b/body.h").write_text(BUGGY)
        source = b'\xef\xbb\xbf#include "body.h"\r\n'
        self.assert_cured(*self.compare(CPU, sources=[source], options='-I "a b"'))

    def test_intels_built_in_functions(self):
        source = BUGGY.replace(
            "+ seen", "+ intel_sub_group_shuffle(seen, get_sub_group_local_id())"
        )
        self.assert_cured(*self.compare(CPU, sources=[source]))

    def test_checked_arithmetic_of_mixed_types(self):
        types = ["ulong", "long", "uint", "short"]
        steps = [
            f"{{ {r} r; sum = sum * 31 + __builtin_{op}_overflow(({a})x, ({b})y, &r); sum += r; }}"
            for op, a, b, r in itertools.product(["add", "sub", "mul"], types[:3], types[:2], types)
        ]
        source = f"""constant long edges[] = {{0, 1, -1, 32768, INT_MIN, 1L << 32, LONG_MAX, LONG_MIN}};
            kernel void k(global uint *out, global uint *in) {{
                long x = edges[get_global_id(0) % 8], y = edges[get_global_id(0) / 8];
                ulong sum = 0; {" ".join(steps)} out[get_global_id(0)] = sum ^ sum >> 32; }}"""
        plain, layered = self.compare(CPU, sources=[source])
        self.assertIn("built a twin", layered.log[0])
        self.assertEqual(layered.results, plain.results)

    def test_another_front_end(self):
        need("llvm-19")
        env = {"SPV_LEGALIZE_CLANG": str(tools.LAB / "llvm-19/bin/clang-19")}
        self.assert_cured(*self.compare(CPU, "link", LINKED, env=env))


class DriversOwnBuild(Base):
    def fake_front_end(self, clang):
        """A script in place of clang, with the real translator."""
        need("llvm-15")
        (self.folder / "clang-15").write_text(f"#!/bin/sh\n{clang}\n")
        (self.folder / "clang-15").chmod(0o755)
        (self.folder / "llvm-spirv-15").symlink_to(shutil.which("llvm-spirv-15"))
        return {"SPV_LEGALIZE_CLANG": str(self.folder / "clang-15")}

    def assert_falls_back(self, env, reason, scenario="run", source=BUGGY):
        plain = self.client(CPU, scenario, [source], env={})
        layered = self.client(CPU, scenario, [source], env=LAYER | env)
        self.assertEqual(layered.answers, plain.answers)
        self.assertNotEqual(layered.results[0], RIGHT, "the driver's optimizer did not run")
        self.assertEqual(len(layered.log), 1, layered.said)
        self.assertIn(f"{WARNING}: {reason}", layered.log[0])

    def test_no_front_end_is_told_once(self):
        self.assert_falls_back({"PATH": str(self.folder)}, "no front end was found", "rebuild")

    def test_a_front_end_that_crashes(self):
        self.assert_falls_back(self.fake_front_end("kill -SEGV $$"), "clang did not compile it")

    def test_a_front_end_that_hangs(self):
        env = self.fake_front_end("exec /bin/sleep 600") | {"SPV_LEGALIZE_CLANG_SECONDS": "1"}
        self.assert_falls_back(env, "the front end passed its time limit")

    def test_a_front_end_that_writes_junk(self):
        self.assert_falls_back(self.fake_front_end("echo junk"), "llvm-spirv did not translate it")

    def test_a_twin_with_another_interface(self):
        env = self.fake_front_end(f'exec {shutil.which("clang-15")} "$@" -DOURS')
        source = BUGGY + "kernel void third(int a\n#ifdef OURS\n, int b\n#endif\n) {}"
        self.assert_falls_back(env, "its twin has another interface", source=source)

    def test_a_twin_that_does_not_build(self):
        env = self.fake_front_end(f'exec {shutil.which("clang-15")} "$@" -Dsin=absent')
        source = "#ifdef sin\nfloat sin(float);\n#endif\n" + BUGGY
        source += "kernel void third(global float *a) { *a = sin(*a); }"
        self.assert_falls_back(env, "its twin did not build", source=source)

    def test_options_are_only_data(self):
        env = self.fake_front_end(f'echo "$@" > {self.folder}/arguments; exit 1')
        self.client(CPU, options="-DA=$(id);x -I @file", env=LAYER | env)
        self.assertIn(" -DA=$(id);x -I@file ", (self.folder / "arguments").read_text())
        (self.folder / "arguments").unlink()
        self.client(CPU, options="-o written", env=LAYER | env)
        self.assertFalse((self.folder / "arguments").exists())

    def test_a_program_with_no_bug(self):
        _, layered = self.compare(CPU, options="-DPLAIN")
        self.assertRegex(
            "".join(layered.log),
            r"^spv-legalize: source \w{16}: unchanged: no rule had a cure to make; "
            r"driver: intel-cpu 2026\S+; kernels: k other$",
        )

    def test_switched_off(self):
        _, layered = self.compare(CPU, env={"SPV_LEGALIZE_SOURCE": "0"})
        self.assertNotEqual(layered.results, [RIGHT])
        self.assertRegex(layered.log[0], "unchanged: SPV_LEGALIZE_SOURCE is 0;.*kernels:.* k")


PYOPENCL = """
import sys, numpy, pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
out = numpy.zeros(64, numpy.uint32)
buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=out) for _ in range(2)]
cl.Program(context, sys.stdin.read()).build().k(queue, (64,), (16,), *buffers)
cl.enqueue_copy(queue, out, buffers[0])
print(*out)
"""


def with_a_full_cache(driver):
    def test(self):
        need(driver, "llvm-15")
        env = pyopencl_environment(driver) | LOG | {"XDG_CACHE_HOME": str(self.folder)}
        del env["PYOPENCL_NO_CACHE"]

        def outcome(*prefix, **more):
            result = tools.run(
                [*prefix, *PYOPENCL_PYTHON, PYOPENCL], BUGGY.encode(), env=env | more
            )
            self.assertEqual(result.returncode, 0, result.stderr.decode())
            kinds = re.findall(r"spv-legalize: (\w+)", result.stderr.decode())
            return [int(word) for word in result.stdout.split()] == RIGHT, kinds

        under_run = [tools.COMMAND, "run", "--"]
        self.assertEqual(outcome(), (False, []))
        self.assertEqual(outcome(*under_run, SPV_LEGALIZE_DISABLE="negation"), (False, ["source"]))
        self.assertEqual(outcome(*under_run), (True, ["source"]))
        self.assertEqual(outcome(*under_run), (True, ["binary"]))

    return test


@for_each(drivers.CPU_DRIVERS[:3], with_a_full_cache)
class Binaries(Base):
    def test_the_version_changes_with_the_cures(self):
        switches = [{}, FORCED, {"SPV_LEGALIZE_SOURCE": "0"}, {"SPV_LEGALIZE_DISABLE": "negation"}]
        runs = [self.client(CPU, "version", env=LAYER | env).answers for env in [{}, *switches]]
        version, short_buffer = self.client(CPU, "version", env={}).answers
        self.assertEqual(len({run[0] for run in runs}), len(switches))
        for run in runs:
            self.assertEqual(
                [re.sub(r" spv-legalize-\w{16}", "", run[0]), run[1]], [version, short_buffer]
            )

    def test_spirv_as_a_binary(self):
        module = compile_opencl(BUGGY, "llvm-15", "-O2", "-cl-std=CL1.2")
        _, layered = self.compare(POCL, "binary", [module])
        self.assertRegex(layered.log[0], r"module \w{16}: rewrote .*barrier-load")


CLFFT = """
import ctypes, numpy, pyopencl as cl
from ctypes import byref, c_size_t, c_void_p
fft = ctypes.CDLL("libclFFT.so.2")
context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
assert not fft.clfftSetup(None)
for batch, *shape in [(1, 1024), (1, 1000), (1, 64, 128), (4001, 64)]:
    pairs = numpy.random.default_rng(0).random((batch, *shape, 2), numpy.float32)
    data = pairs.view(numpy.complex64)[..., 0]
    expected = numpy.fft.fftn(data, axes=range(1, data.ndim))
    buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=data)
    plan, lengths = c_size_t(), (c_size_t * len(shape))(*reversed(shape))
    assert not fft.clfftCreateDefaultPlan(byref(plan), c_void_p(context.int_ptr), len(shape), lengths)
    assert not fft.clfftSetPlanBatchSize(plan, c_size_t(batch))
    handles = [byref(c_void_p(each.int_ptr)) for each in (queue, buffer)]
    assert not fft.clfftEnqueueTransform(plan, -1, 1, handles[0], 0, None, None, handles[1], None, None)
    cl.enqueue_copy(queue, data, buffer)
    print(numpy.allclose(data, expected, atol=0.05))
"""


class ClFFT(unittest.TestCase):
    def test_on_pocl(self):
        need(POCL, "llvm-15")
        require(ctypes.util.find_library("clFFT"), "libclfft2")
        python, env = [*PYOPENCL_PYTHON, CLFFT], pyopencl_environment(POCL)
        self.assertIn(b"False", tools.output(python, env=env).split())
        cured = tools.output([tools.COMMAND, "run", "--", *python], env=env)
        self.assertEqual(cured.split(), [b"True"] * 4)


CRASHES_THE_BUILD = b"""
__attribute__((intel_reqd_sub_group_size(8)))
kernel void k(global uint *out, global const uint *in)
{
    uint id = get_global_id(0), result;
    bool has_wrapped;
    if (id & 1) {
        out[id + 64] = 1;
        has_wrapped = __builtin_add_overflow(id, -9u, &result);
    } else {
        out[id + 128] = 0;
        has_wrapped = __builtin_sub_overflow(id, (uint)get_local_size(0), &result);
    }
    out[id] = has_wrapped ? 1 : result;
}"""


def crash_is_cured(driver):
    expected = [
        (1 if i >= 9 else 2**32 + i - 9) if i & 1 else 1 if i < 16 else i - 16 for i in range(64)
    ]

    def test(self):
        need(driver, "llvm-15", "llvm-19")
        plain = drivers.run_kernel(driver, CRASHES_THE_BUILD, "bits 64 16", "", 16384, 0)
        self.assertEqual(drivers.verdict(plain, ""), "CRASH")
        for clang in ("", str(tools.LAB / "llvm-19/bin/clang-19")):
            env = LAYER | {"SPV_LEGALIZE_CLANG": clang}
            cured = drivers.run_kernel(driver, CRASHES_THE_BUILD, "bits 64 16", env=env)
            self.assertEqual(list(memoryview(cured.stdout).cast("I")[:64]), expected, cured.stderr)

    return test


@for_each(drivers.CPU_DRIVERS[:3], crash_is_cured)
class CrashInTheBuild(unittest.TestCase):
    pass


def kernels_from_source(driver):
    def test(self):
        need(driver, "llvm-15")
        for path in sorted((tools.ROOT / "test/kernels").glob("*.cl")):
            with self.subTest(path.name):
                source = "#ifndef SHARED\n#define SHARED local\n#endif\n" + path.read_text()
                result = drivers.run_kernel(driver, source.encode(), LAUNCH, env=LAYER)
                self.assertEqual(drivers.verdict(result, run_on_host(source)), "ok")
                self.assertNotIn(WARNING, result.stderr.decode())

    return test


@for_each(drivers.CPU_DRIVERS, kernels_from_source)
class Kernels(unittest.TestCase):
    pass
