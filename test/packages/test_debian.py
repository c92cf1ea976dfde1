import os

from lab import tools
from product.installed import PACKAGES, Installed

MAINTAINER = {"DEBFULLNAME": "The test suite", "DEBEMAIL": "tests@example.org"}


class Debian(Installed):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        clean_path = {"PATH": os.defpath}
        tools.output([PACKAGES / "debian/make-packages", cls.root], env=MAINTAINER | clean_path)
        for package in cls.root.glob("*.deb"):
            tools.output(["dpkg", "--extract", package, cls.root / "system"])
        cls.usr = cls.root / "system/usr"

    def test_lintian_has_no_error_or_warning(self):
        (changes,) = self.root.glob("*.changes")
        result = tools.run(["lintian", "--fail-on=error,warning", changes], timeout=600)
        self.assertEqual((result.returncode, result.stdout.decode()), (0, ""))

    def test_the_command(self):
        self.assert_cures(self.usr / "bin/spv-legalize", "-", "-o", "-")

    def test_the_layer(self):
        self.assert_layer_cures_on_a_driver(self.usr / "bin/spv-legalize")

    def test_the_library(self):
        (library,) = self.usr.glob("lib/*/libspv-legalize.so")
        self.assert_library_cures(self.usr / "include", library.parent)
