"""Runs the commands of docs/recipes.md and docs/examples/ci-job.yml as they are printed."""

import os
import re
import shutil

from lab import drivers, tools
from product.folder import BAD, CURED, UNLINKABLE, InFolder
from product.installed import EXAMPLES, PACKAGES

from .needs import need, pyopencl_environment


def recipe(heading):
    page = (tools.ROOT / "docs/recipes.md").read_text()
    return re.findall(rf"(?s)\n## {heading}\n.*?```sh\n(.*?)```", page)[0]


class Recipes(InFolder):
    def shell(self, script, programs, env, status=0):
        path = {"PATH": f"{tools.COMMAND.parent}:{programs}:{os.environ['PATH']}"}
        result = tools.run(["sh", "-ec", script], cwd=self.folder, env=env | path, timeout=600)
        self.assertEqual(result.returncode, status, f"{script}\n{result.stderr.decode()}")
        return result.stdout.decode()

    def assert_cures(self, heading, example, programs, env):
        shutil.copy(EXAMPLES / example, self.folder)
        without_us = recipe(heading).replace("spv-legalize run -- ", "")
        self.assertRegex(self.shell(without_us, programs, env, status=1), r"^[1-9]\d* of \d+ wrong")
        self.assertRegex(self.shell(recipe(heading), programs, env), r"^0 of \d+ wrong")

    def test_pyopencl(self):
        need("cpu-2026.2", "llvm-15")
        self.assert_cures("PyOpenCL", "negate.py", "/usr/bin", pyopencl_environment("cpu-2026.2"))

    def sycl(self, heading):
        need("dpcpp")
        env = drivers.environment("dpcpp") | {"LD_LIBRARY_PATH": str(tools.LAB / "dpcpp/lib")}
        self.assert_cures(heading, "choice.cpp", tools.LAB / "dpcpp/bin", env)

    def test_sycl(self):
        self.sycl("SYCL")

    def test_sycl_ahead_of_time(self):
        self.sycl("SYCL, ahead of time")

    def test_julia(self):
        need("julia")
        shutil.copy(EXAMPLES / "legalize.jl", self.folder)
        self.write("kernel.spv", BAD)
        env = {
            "JULIA_LOAD_PATH": f"{PACKAGES}/julia/SPVLegalize.jl",
            "JULIA_DEPOT_PATH": f"{self.folder}:",
            "LD_LIBRARY_PATH": str(tools.BUILD / "lib"),
        }
        said = self.shell(recipe("Julia"), tools.LAB / "julia/bin", env)
        self.assertIn("negation in k: rewritten\n", said)
        self.assertEqual(self.read("legal.spv"), tools.legalize(BAD, "--target=intel-cpu"))

    def test_ci_job(self):
        need("cpu-2026.2", "llvm-15")
        sources, modules, builds = re.findall(r"run: (.*)", (EXAMPLES / "ci-job.yml").read_text())
        bad_source = re.findall(r'(?s)SOURCE = """(.*?)"""', (EXAMPLES / "negate.py").read_text())[
            0
        ]
        for step, name, good, bad in [
            (sources, "src/k.cl", bad_source.replace("-c", "c").encode(), bad_source.encode()),
            (modules, "kernels/k.spv", CURED, BAD),
            (builds, "kernels/k.spv", BAD, UNLINKABLE),
        ]:
            for contents, status in ((good, 0), (bad, 1)):
                self.write(name, contents)
                self.shell(step, "/usr/bin", drivers.environment("cpu-2026.2"), status)
