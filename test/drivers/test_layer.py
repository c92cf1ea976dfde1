"""The layer and the wrapper, from programs that hand unrewritten modules to real drivers."""

import struct
import tempfile
import unittest
from pathlib import Path

from lab import drivers, tools
from lab.cases import CASES, case
from rules.shapes import BARRIER, module

from .needs import PYOPENCL_PYTHON, for_each, need, pyopencl_environment

LAYER = {"OPENCL_LAYERS": str(tools.BUILD / "lib/drivers/libspv-legalize-layer.so")}
CPU = "cpu-2026.2"
NEGATION = case("negation/derived")

PYOPENCL = """
import sys, numpy, pyopencl as cl
context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
out = numpy.zeros(16384, numpy.uint32)
buffers = [cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=out) for _ in range(2)]
cl.Program(context, sys.stdin.buffer.read()).build().k(queue, (64,), (16,), *buffers)
cl.enqueue_copy(queue, out, buffers[0])
sys.stdout.buffer.write(out.tobytes())
"""


def client(driver, scenario, binary, launch, library=b"", env=LAYER):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.spv").write_bytes(binary)
        Path(folder, "library.spv").write_bytes(library)
        command = [tools.BUILD / "test/opencl-client", scenario, "k.spv", launch, "library.spv"]
        return tools.run(command, cwd=Path(folder), env=drivers.environment(driver) | env)


def negated_ids(notes, step, **parts):
    """Stores -float(id) across a barrier, with `step` making %n of %value."""
    body = f"""%value = OpConvertUToF %float %id
        {step}
        {BARRIER}
        %bits = OpBitcast %uint %n
        %to = OpPtrAccessChain %global_uint %out %id
        OpStore %to %bits"""
    expected = struct.pack("<64f", *(-float(i) for i in range(64))).ljust(65536, b"\0")
    return module(body, notes=notes, **parts), drivers.checksum(expected)


class Base(unittest.TestCase):
    def assert_right(self, result, expected):
        self.assertEqual(drivers.verdict(result, expected), "ok", result.stderr.decode())


def through_dlopen(driver):
    """A case of each of the family's rules, unrewritten."""

    def test(self):
        need(driver)
        is_needed = tools.listed_rules(f"--target={drivers.family(driver)}")
        for sample in {each.rule: each for each in CASES if is_needed[each.rule]}.values():
            with self.subTest(sample.name):
                result = drivers.run_kernel(
                    driver, sample.module(), sample.header["run"], env=LAYER
                )
                self.assert_right(result, sample.header["expect"])

    return test


@for_each(["cpu-2024.2", CPU, "pocl-7.1"], through_dlopen)
class UnmodifiedProgram(Base):
    pass


def scenario(name):
    def test(self):
        for driver, sample in [
            (CPU, NEGATION),
            ("pocl-7.1", case("barrier-load/load-across-barrier")),
        ]:
            need(driver)
            if (name, driver) not in [("threads", "pocl-7.1"), ("leak", "pocl-7.1")]:
                self.assert_right(
                    client(driver, name, sample.module(), sample.header["run"]),
                    sample.header["expect"],
                )

    return test


@for_each(["core", "khr", "il", "threads", "leak"], scenario)
class Layer(Base):
    def test_specialization_constant(self):
        need(CPU)
        binary, expected = negated_ids(
            "OpDecorate %factor SpecId 7",
            "%n = OpFMul %float %value %factor",
            globals="%factor = OpSpecConstant %float 3",
        )
        self.assert_right(client(CPU, "specialize", binary, "bits 64 16"), expected)
        self.assertEqual(
            drivers.verdict(client(CPU, "specialize", binary, "bits 64 16", env={}), expected),
            "WRONG",
        )

    def test_compile_then_link(self):
        need(CPU)
        head = "%minus = OpFunction %float None %fn_float__float\n%a = OpFunctionParameter %float\n"
        linkage = 'OpDecorate %minus LinkageAttributes "minus" '
        binary, expected = negated_ids(
            linkage + "Import",
            "%n = OpFunctionCall %float %minus %value",
            functions=head + "OpFunctionEnd",
        )
        library = tools.assemble(
            f"""OpCapability Addresses OpCapability Linkage OpCapability Kernel
            OpMemoryModel Physical64 OpenCL {linkage} Export
            %float = OpTypeFloat 32 %fn_float__float = OpTypeFunction %float %float
            {head} %start = OpLabel %r = OpFNegate %float %a OpReturnValue %r OpFunctionEnd"""
        )
        self.assert_right(client(CPU, "link", binary, "bits 64 16", library), expected)
        self.assertEqual(
            drivers.verdict(client(CPU, "link", binary, "bits 64 16", library, {}), expected),
            "WRONG",
        )

    def test_pyopencl_under_the_run_command(self):
        need(CPU)
        binary, expected = negated_ids("", "%n = OpFNegate %float %value")
        python, env = [*PYOPENCL_PYTHON, PYOPENCL], pyopencl_environment(CPU)
        self.assert_right(
            tools.run([tools.COMMAND, "run", "--", *python], binary, env=env), expected
        )
        self.assertEqual(drivers.verdict(tools.run(python, binary, env=env), expected), "WRONG")

    def test_switches_log_and_dump_survive_a_crash(self):
        need(CPU)
        sample = case("aggregates/return-array")
        with tempfile.TemporaryDirectory() as folder:
            env = LAYER | {"SPV_LEGALIZE_LOG": "1", "SPV_LEGALIZE_DUMP": folder + "/new"}
            cured = drivers.run_kernel(CPU, sample.module(), sample.header["run"], env=env)
            self.assertIn(b": rewrote aggregates", cured.stderr)
            env["SPV_LEGALIZE_DISABLE"] = "aggregates"
            crashed = drivers.run_kernel(CPU, sample.module(), sample.header["run"], env=env)
            self.assertEqual(drivers.verdict(crashed, ""), "CRASH")
            dumps = sorted(
                (path.suffixes[-2], path.read_bytes() == sample.module())
                for path in Path(folder, "new").iterdir()
            )
        self.assertEqual(dumps, [(".after", False), (".after", True), (".before", True)])


def late_retain(driver):
    """On each driver, since they differ in how soon they use an address again."""

    def test(self):
        need(driver)
        binary, expected = negated_ids("", "%n = OpFNegate %float %value")
        env = LAYER | {"SPV_LEGALIZE_ENABLE": "negation"}
        self.assert_right(client(driver, "retain", binary, "bits 64 16", env=env), expected)

    return test


@for_each(drivers.CPU_DRIVERS, late_retain)
class RetainThroughKernel(Base):
    pass


def pretend_scenario(name):
    def test(self):
        binary, _ = negated_ids("", "%n = OpFNegate %float %value")
        env = {"SPV_LEGALIZE_ENABLE": "negation"}
        result = client(CPU, "pretend-" + name, binary, LAYER["OPENCL_LAYERS"], env=env)
        self.assertEqual(result.returncode, 0, result.stderr.decode())

    return test


@for_each(
    [
        "refused_retains",
        "refused_releases",
        "reused_address",
        "module_as_binary",
        "unseen_creation",
        "creation_during_release",
        "full_heap",
        "full_heap_khr",
    ],
    pretend_scenario,
)
class PretendDriver(unittest.TestCase):
    """The layer's books, on a driver that refuses calls and reuses addresses on demand."""


class LoaderWithNoLayers(unittest.TestCase):
    def test_run_warns(self):
        with tempfile.TemporaryDirectory() as folder:
            compiler = ["cc", "-shared", "-x", "c", "-", "-o", Path(folder, "libOpenCL.so.1")]
            tools.output(compiler, b"void clGetPlatformIDs(void) {}")
            command = [tools.COMMAND, "run", "--", "true"]
            old, new = tools.run(command, env={"LD_LIBRARY_PATH": folder}), tools.run(command)
        self.assertIn(b"libOpenCL.so.1 takes no layers", old.stderr)
        self.assertEqual((old.returncode, new.returncode, new.stderr), (0, 0, b""))


class Wrapper(Base):
    def test_negation_and_aggregates(self):
        need(CPU)
        for sample in (each for each in CASES if each.rule in ("negation", "aggregates")):
            with self.subTest(sample.name):
                result = client(CPU, "wrapper", sample.module(), sample.header["run"], env={})
                self.assert_right(result, sample.header["expect"])

    def test_errors_are_the_drivers_own(self):
        need(CPU)
        result = client(CPU, "errors", NEGATION.module(), NEGATION.header["run"], env={})
        self.assert_right(result, NEGATION.header["expect"])
