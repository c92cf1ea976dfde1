"""Builds and installs outside the checkout, as users and packagers do."""

import os
import re
import shutil

from drivers.needs import need, require
from lab import tools

from .folder import BAD, CURED
from .installed import CORE_ONLY, EXAMPLES, PACKAGES, QUICK, Installed, build


def defined_symbols(*arguments):
    listing = tools.output(["nm", "--defined-only", "--extern-only", *arguments]).decode()
    return set(re.findall(r"(?m)^\w+ [A-Z] (\w+)", listing))


class Packaging(Installed):
    @classmethod
    def setUpClass(cls):
        """Installs from a git URL of the working tree as it is."""
        super().setUpClass()
        origin, cls.source, cls.prefix = (
            cls.root / "origin",
            cls.root / "source",
            cls.root / "prefix",
        )
        shutil.copytree(
            tools.ROOT,
            origin,
            symlinks=True,
            ignore=shutil.ignore_patterns(".git", "build", "build-*"),
        )
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for step in (["init"], ["add", "."], [*identity, "commit", "-m", "all"]):
            tools.output(["git", *step], cwd=origin)
        tools.output(["git", "clone", origin.as_uri(), cls.source])
        build(cls.source, cls.root / "build", *QUICK, f"--prefix={cls.prefix}", "--libdir=lib")
        tools.output(["meson", "install", "-C", cls.root / "build"])
        cls.env = {
            "PKG_CONFIG_PATH": str(cls.prefix / "lib/pkgconfig"),
            "LD_LIBRARY_PATH": str(cls.prefix / "lib"),
            "PATH": f"{cls.prefix}/bin:{os.environ['PATH']}",
        }

    def example(self, kind, name):
        folder = shutil.copytree(EXAMPLES / kind, self.root / name)
        shutil.copy(EXAMPLES / "filter.c", folder)
        (folder / "kernel.spv").write_bytes(BAD)
        return folder

    def test_the_command_finds_its_layer_and_needs_no_loader(self):
        command = self.prefix / "bin/spv-legalize"
        self.assert_cures(command, "-", "-o", "-")
        layers = tools.output([command, "run", "printenv", "OPENCL_LAYERS"]).decode()
        self.assertEqual(
            layers.strip(), str(self.prefix.resolve() / "lib/libspv-legalize-layer.so")
        )
        self.assertNotIn(b"OpenCL", tools.output(["ldd", command]))
        self.assertTrue((self.prefix / "share/man/man1/spv-legalize.1").exists())

    def test_symbols_sonames_and_dependencies(self):
        libraries = [*self.prefix.glob("lib/*.so.0"), *self.prefix.glob("lib/*.a")]
        self.assertGreaterEqual(len(libraries), 4)
        for library in libraries:
            symbols = defined_symbols(*(["-D"] if library.suffix == ".0" else []), library)
            private = r"spvl_[a-z]" if library.suffix == ".0" else r"spvl_"
            self.assertEqual(
                {symbol for symbol in symbols if not re.match(private, symbol)}, set(), library
            )
        self.assertEqual(
            defined_symbols("-D", self.prefix / "lib/libspv-legalize-layer.so"),
            {"clGetLayerInfo", "clInitLayer", "clInitLayerWithProperties", "clDeinitLayer"},
        )
        dynamic = tools.output(["readelf", "-d", self.prefix / "lib/libspv-legalize.so"]).decode()
        self.assertEqual(
            re.findall(r"(?:NEEDED|SONAME).*\[(.*)\]", dynamic),
            ["libc.so.6", "libspv-legalize.so.0"],
        )

    def test_the_core_has_no_state_and_never_prints_or_exits(self):
        listing = tools.output(["nm", self.prefix / "lib/libspv-legalize.a"]).decode()
        self.assertNotRegex(
            listing, r" [bB] | U (_*(f?printf|f?puts|exit|abort|assert_fail|getenv)\w*)\n"
        )

    def test_headers_compile_alone_with_their_pkg_config_files(self):
        for header in (self.prefix / "include").iterdir():
            flags = tools.output(
                ["pkg-config", "--cflags", "--libs", header.stem.replace("_", "-")], env=self.env
            )
            for compiler, language in (("cc", "c"), ("c++", "c++")):
                command = [
                    compiler,
                    "-Wall",
                    "-Wextra",
                    "-Werror",
                    "-x",
                    language,
                    "-",
                    "-o",
                    self.root / "alone",
                ]
                source = f"#include <{header.name}>\nint main(void) {{ return !spvl_version(); }}\n"
                tools.output([*command, *flags.decode().split()], source.encode())

    def test_meson_example(self):
        folder = self.example("meson", "meson")
        build(folder, folder / "build", env=self.env)
        self.assert_cures(folder / "build/filter", env=self.env)
        self.assertEqual((folder / "build/kernel.legal.spv").read_bytes(), CURED)

    def test_as_a_subproject_with_no_features(self):
        folder = self.example("meson", "parent")
        shutil.copytree(self.source, folder / "subprojects/spv-legalize")
        options = [option.replace("-D", "-Dspv-legalize:") for option in CORE_ONLY]
        build(folder, folder / "build", "--wrap-mode=forcefallback", *options)
        self.assert_cures(folder / "build/filter")
        self.assertEqual((folder / "build/kernel.legal.spv").read_bytes(), CURED)

    def test_cmake_example(self):
        require(shutil.which("cmake"), "cmake")
        folder = self.example("cmake", "cmake")
        tools.output(["cmake", "-S", folder, "-B", folder / "build"], env=self.env)
        tools.output(["cmake", "--build", folder / "build"], env=self.env)
        self.assert_cures(folder / "build/filter", env=self.env)
        self.assertEqual((folder / "build/kernel.legal.spv").read_bytes(), CURED)

    def test_from_a_dist_archive(self):
        tools.output(["meson", "dist", "--no-tests", "-C", self.root / "build"])
        shutil.unpack_archive(
            next(self.root.glob("build/meson-dist/*.tar.xz")), self.root / "unpacked"
        )
        source = next((self.root / "unpacked").iterdir())
        build(source, source / "build", *QUICK, f"--prefix={self.root / 'dist'}")
        tools.output(["meson", "install", "-C", source / "build"])
        self.assert_cures(self.root / "dist/bin/spv-legalize", "-", "-o", "-")

    def test_against_the_newest_headers(self):
        need("spirv-headers")
        headers = f"-Dspirv-headers={tools.LAB / 'spirv-headers/include'}"
        build(self.source, self.root / "newest", *QUICK, *CORE_ONLY, headers)
        self.assert_cures(self.root / "newest/tools/spv-legalize", "-", "-o", "-")

    def test_a_plain_build_has_no_tests(self):
        self.assertFalse((self.root / "build/test").exists())

    def test_every_package_has_the_version_of_the_command(self):
        version = tools.output([self.prefix / "bin/spv-legalize", "--version"]).decode().split()[1]
        for name in (
            "conda/recipe.yaml",
            "julia/build_tarballs.jl",
            "julia/SPVLegalize.jl/Project.toml",
        ):
            stated = re.findall(r'\bversion[ :=]+v?"(.*)"', (PACKAGES / name).read_text())
            self.assertEqual(stated, [version], name)
