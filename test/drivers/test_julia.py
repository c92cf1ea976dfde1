import shutil
import unittest
import uuid

from lab import drivers, tools
from product.folder import BAD, CURED
from product.installed import PACKAGES, Installed

from .needs import need

JULIA = [tools.LAB / "julia/bin/julia", "--startup-file=no"]
LIBRARY = tools.BUILD / "lib/libspv-legalize.so"


class Julia(unittest.TestCase):
    def divide(self, how, *prefix):
        need("julia", "llvm-19", "cpu-2026.2")
        script = tools.ROOT / "test/drivers/complex_division.jl"
        command = [
            *prefix,
            *JULIA,
            script,
            tools.LAB / "llvm-19/bin",
            how,
        ]
        library = {"SPV_LEGALIZE_LIBRARY": str(LIBRARY)}
        return tools.run(command, env=drivers.environment("cpu-2026.2") | library)

    def test_complex_division_crashes_without_us(self):
        result = self.divide("plain")
        self.assertEqual(
            (result.stdout, drivers.failure(result)),
            (b"building\n", "CRASH"),
            result.stderr.decode(),
        )

    def test_complex_division_matches_julia_with_us(self):
        result = self.divide("legalized")
        self.assertIn(b"256 quotients match", result.stdout, result.stderr.decode())

    def test_an_unmodified_program_under_run(self):
        result = self.divide("plain", tools.COMMAND, "run")
        self.assertIn(b"256 quotients match", result.stdout, result.stderr.decode())


class Package(Installed):
    def julia(self, code, **variables):
        offline = {"JULIA_DEPOT_PATH": f"{self.root}/depot:", "JULIA_PKG_OFFLINE": "true"}
        offline |= {"JULIA_PKG_SERVER": ""}
        return tools.output([*JULIA, "-e", code], cwd=self.root, env=offline | variables).decode()

    def test_installs_passes_its_tests_and_finds_the_library_when_it_loads(self):
        need("julia")
        shutil.copytree(PACKAGES / "julia/SPVLegalize.jl", self.root / "SPVLegalize.jl")
        shutil.copy(LIBRARY, self.root / "libspv-legalize.so.0")
        # With no registry at all, Pkg would download one.
        registry = self.root / "depot/registries/Empty/Registry.toml"
        registry.parent.mkdir(parents=True)
        registry.write_text(f'name = "Empty"\nuuid = "{uuid.uuid4()}"\n[packages]\n')

        install = 'using Pkg; Pkg.develop(path="SPVLegalize.jl"); Pkg.precompile()'
        self.julia(install, SPV_LEGALIZE_LIBRARY="/nowhere")
        (self.root / "bad.spv").write_bytes(BAD)
        self.julia(
            'using SPVLegalize; write("cured.spv", legalize(read("bad.spv")))',
            LD_LIBRARY_PATH=str(self.root),
        )
        self.assertEqual((self.root / "cured.spv").read_bytes(), CURED)
        said = self.julia(
            'using Pkg; Pkg.test("SPVLegalize"; io=stdout)', SPV_LEGALIZE_LIBRARY=str(LIBRARY)
        )
        self.assertRegex(said, r"SPVLegalize +\| +(\d+) +\1 ")

    def test_the_binarybuilder_recipe_parses(self):
        need("julia")
        recipe = PACKAGES / "julia/build_tarballs.jl"
        code = f'print(Meta.parseall(read("{recipe}", String)).args[end].args[1])'
        self.assertEqual(self.julia(code), "build_tarballs")
