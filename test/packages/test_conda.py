from lab import tools
from product.installed import PACKAGES, Installed

TOOLS = tools.LAB / "conda-tools/bin"


class Conda(Installed):
    def test_conda_smithy_has_no_lint_or_hint(self):
        said = tools.output([TOOLS / "conda-smithy", "recipe-lint", PACKAGES / "conda"])
        self.assertIn(b"is in fine form", said)

    def test_the_package_builds_installs_and_cures(self):
        channel, prefix = self.root / "channel", self.root / "environment"
        build = [TOOLS / "rattler-build", "build", "--recipe", PACKAGES / "conda"]
        result = tools.run([*build, "-c", "conda-forge", "--output-dir", channel], timeout=1800)
        self.assertEqual(result.returncode, 0, result.stderr.decode()[-5000:])
        channels = ["--override-channels", "-c", channel, "-c", "conda-forge"]
        tools.output(["micromamba", "create", "-y", "-p", prefix, *channels, "spv-legalize"])

        self.assert_cures(prefix / "bin/spv-legalize", "-", "-o", "-")
        self.assert_layer_cures_on_a_driver(prefix / "bin/spv-legalize")
        self.assert_library_cures(prefix / "include", prefix / "lib")
