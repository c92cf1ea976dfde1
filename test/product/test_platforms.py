"""The core on other systems: programs/api_test.c on musl and under Wine, the command on aarch64."""

import re
import shutil

from drivers.needs import require
from lab import tools
from lab.cases import CASES

from .folder import BAD
from .installed import CORE_ONLY, EXAMPLES, PACKAGES, QUICK, Installed, build

PROGRAMS = tools.ROOT / "test/programs"
CHECKS = re.findall(r'\{"([a-z-]+)", check_\w+\}', (PROGRAMS / "api_test.c").read_text())
FOR_EVERY_MODULE = ["allocations", "threads"]
WATCHED_HEAP = "-Wl,--wrap=malloc,--wrap=realloc,--wrap=calloc,--wrap=free"


class Platforms(Installed):
    def cross_compile(self, triple, compiler):
        require(shutil.which(compiler), compiler)
        cross_file = f"--cross-file={tools.ROOT}/tools/cross/{triple}.ini"
        build(tools.ROOT, self.root / triple, *QUICK, *CORE_ONLY, cross_file)
        return self.root / triple / "lib"

    def link_api_test(self, compiler, lib, name, *flags):
        includes = [f"-I{tools.ROOT}/include", f"-I{tools.ROOT}/lib", f"-I{lib}"]
        sources = [PROGRAMS / "api_test.c", PROGRAMS / "heap.c"]
        tools.output([compiler, *includes, *sources, WATCHED_HEAP, *flags, "-o", lib / name])
        return lib / name

    def run_checks(self, command, checks, env=None):
        (self.root / "bad").write_bytes(BAD)
        for number, case in enumerate(CASES):
            if not (self.root / str(number)).exists():
                (self.root / str(number)).write_bytes(case.module())
        self.assertLess(set(FOR_EVERY_MODULE), set(CHECKS))
        for check in checks:
            modules = range(len(CASES)) if check in FOR_EVERY_MODULE else ["bad"]
            tools.output([*command, check, *modules], cwd=self.root, env=env)

    def test_musl_as_the_binarybuilder_recipe_builds_it(self):
        require(shutil.which("musl-gcc"), "musl-tools")
        recipe = (PACKAGES / "julia/build_tarballs.jl").read_text()
        script = re.findall(r'(?s)script = raw"""(.*?)"""', recipe)[0]
        (self.root / "srcdir").mkdir()
        shutil.copytree(
            tools.ROOT,
            self.root / "srcdir/spv-legalize",
            ignore=shutil.ignore_patterns(".*", "build", "build-*"),
        )
        variables = {
            "WORKSPACE": self.root,
            "MESON_TARGET_TOOLCHAIN": tools.ROOT / "tools/cross/x86_64-linux-musl.ini",
            "prefix": self.root / "musl",
            "includedir": "/usr/include",
            "nproc": 2,
        }
        tools.output(
            ["bash", "-euc", 'install_license() { test -f "$1"; }' + script],
            env={name: str(value) for name, value in variables.items()},
        )

        lib, installed = self.root / "srcdir/build/lib", self.root / "musl"
        program = self.link_api_test("musl-gcc", lib, "api-test", lib / "libcore.a")
        self.run_checks([program], CHECKS)
        flags = [f"-I{installed}/include", installed / "lib/libspv-legalize.so"]
        tools.output(["musl-gcc", EXAMPLES / "filter.c", *flags, "-o", lib / "filter"])
        self.assert_cures(lib / "filter", env={"LD_LIBRARY_PATH": str(installed / "lib")})

    def test_windows_under_wine(self):
        compiler = "x86_64-w64-mingw32-gcc"
        require(shutil.which("wine"), "wine")
        lib = self.cross_compile("x86_64-w64-mingw32", compiler)
        flags = ["-Dmalloc_usable_size(p)=((p) ? _msize(p) : 0)", "-static", "-pthread"]
        with_dll = self.link_api_test(
            compiler, lib, "dll.exe", lib / "libspv-legalize.dll.a", *flags
        )
        # Only a static link lets the test watch the library's heap.
        static = self.link_api_test(compiler, lib, "static.exe", lib / "libcore.a", *flags)
        wine = {
            "WINEPREFIX": str(self.root / "wine"),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe=",  # no downloads, no debugger
        }
        self.addCleanup(tools.run, ["wineserver", "--wait"], env=wine)
        self.run_checks(["wine", static], ["allocations"], wine)
        self.run_checks(["wine", with_dll], sorted(set(CHECKS) - {"allocations"}), wine)

        listing = tools.output(["x86_64-w64-mingw32-objdump", "-p", lib / "libspv-legalize-0.dll"])
        header = (tools.ROOT / "include/spv_legalize.h").read_text()
        self.assertEqual(
            set(re.findall(r"\t\[ *\d+\] (\w+)\n", listing.decode())),
            set(re.findall(r"(?m)^SPVL_API [^(]*?(\w+)\(", header)),
        )

    def test_aarch64_under_qemu(self):
        require(shutil.which("qemu-aarch64"), "qemu-user")
        lib = self.cross_compile("aarch64-linux-gnu", "aarch64-linux-gnu-gcc")
        command = lib.parent / "tools/spv-legalize"
        self.assert_cures("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", command, "-", "-o", "-")
