"""The Level Zero wrapper and hook, through the real loader, to a test driver that calls ocloc."""

import tempfile
import unittest
from pathlib import Path

from lab import tools
from lab.cases import case

from .needs import need, require

CLIENT = tools.BUILD / "test/level-zero-client"
MODULES = [case(name).module() for name in ("wide-arithmetic/carry-loop", "version/version-1-6")]


class Base(unittest.TestCase):
    def create(self, how, modules, chain="", **env):
        return self.launch([CLIENT, how, chain], modules, **env)

    def launch(self, program, modules, **env):
        """The exit status, and what the driver was given."""
        need("igc-12504")
        require(CLIENT.exists(), "libze-dev")
        env["ZE_ENABLE_ALT_DRIVERS"] = str(tools.BUILD / "test/liblevel-zero-driver.so")
        with tempfile.TemporaryDirectory() as folder:
            for number, module in enumerate(modules):
                Path(folder, str(number)).write_bytes(module)
            command = [*program, *range(len(modules))]
            result = tools.run(command, cwd=Path(folder), env=env)
        lines = result.stdout.decode().splitlines()
        self.printed, self.said = lines, result.stderr.decode()
        reports = ("spirv ", "native ", "extension ", "another program")
        return result.returncode, [line for line in lines if line.startswith(reports)]

    def given(self, modules):
        return [f"spirv {len(module)} -flag 7=42" for module in modules]

    def given_legal(self, modules):
        return self.given(tools.legalize(module, "--target=intel-gpu") for module in modules)


class Wrapper(Base):
    def test_one_module_and_several(self):
        for modules, chain in [(MODULES[:1], ""), (MODULES, "P")]:
            self.assertEqual(self.create("plain", modules, chain), (3, self.given(modules)))
            self.assertEqual(self.create("wrapper", modules, chain), (0, self.given_legal(modules)))

    def test_the_program_descriptor_anywhere_in_the_chain(self):
        for chain, seen in {
            "Pa": ["extension a"],
            "aP": ["extension a", "another program"],
            "abPc": ["extension a", "extension b", "another program", "extension c"],
        }.items():
            with self.subTest(chain):
                self.assertEqual(
                    self.create("wrapper", MODULES, chain), (0, seen + self.given_legal(MODULES))
                )

    def test_a_chain_with_no_program_descriptor(self):
        expected = ["extension a", "extension b", *self.given_legal(MODULES[:1])]
        self.assertEqual(self.create("wrapper", MODULES[:1], "ab"), (0, expected))

    def test_the_chain_is_the_callers_if_no_module_changes(self):
        legal = [tools.legalize(module, "--target=intel-gpu") for module in MODULES]
        self.assertEqual(
            self.create("wrapper", legal, "aP"), (0, ["extension a", *self.given(legal)])
        )

    def test_a_full_heap_gets_the_originals(self):
        self.assertEqual(self.create("full-heap", MODULES, "P"), (3, self.given(MODULES)))

    def test_native_binaries_pass_through(self):
        self.assertEqual(self.create("native", MODULES[:1]), (0, [f"native {len(MODULES[0])}"]))

    def test_unreadable_modules_and_unknown_devices_get_the_original(self):
        self.assertEqual(self.create("wrapper", [b"junk" * 9]), (3, self.given([b"junk" * 9])))
        self.assertEqual(
            self.create("wrapper", MODULES[:1], TEST_VENDOR_ID="0x10de"),
            (3, self.given(MODULES[:1])),
        )


class UnmodifiedProgram(Base):
    UNDER_RUN = (tools.COMMAND, "run", "--")

    def test_linked_to_the_loader(self):
        for modules, chain, env in [(MODULES[:1], "", {}), (MODULES, "P", {"LD_BIND_NOW": "1"})]:
            outcome = self.launch([*self.UNDER_RUN, CLIENT, "plain", chain], modules, **env)
            self.assertEqual(outcome, (0, self.given_legal(modules)))

    def test_julia_which_opens_the_loader(self):
        need("julia")
        loader = tools.output(["cc", "-print-file-name=libze_loader.so.1"]).decode().strip()
        script = Path(__file__).with_name("level_zero.jl")
        julia = [tools.LAB / "julia/bin/julia", "--startup-file=no", script, loader]
        one = MODULES[:1]
        self.assertEqual(self.launch(julia, one), (3, self.given(one)))
        self.assertEqual(self.launch([*self.UNDER_RUN, *julia], one), (0, self.given_legal(one)))

    def test_the_log_and_the_tag_for_caches(self):
        program, names = [*self.UNDER_RUN, CLIENT, "plain", ""], []
        for env, line in [
            ({}, r"rewrote wide-arithmetic.*; driver: intel-gpu \(Level Zero\); kernels: k\n"),
            ({"SPV_LEGALIZE_DISABLE": "int16-wrap"}, "rewrote wide-arithmetic"),
            ({"TEST_VENDOR_ID": "0x10de"}, "unchanged: no rule is on for this driver"),
        ]:
            self.launch(program, MODULES[:1], SPV_LEGALIZE_LOG="1", **env)
            self.assertRegex(self.said, r"spv-legalize: module \w{16}: " + line)
            names.append(self.printed[0])
        self.assertRegex(names[0], r"^device Pretend spv-legalize-\w{16}$")
        self.assertNotEqual(names[0], names[1])
        self.assertEqual(names[2], "device Pretend")

    def test_a_library_with_much_thread_local_storage_still_loads(self):
        library = b"__thread char big[99999]; char *get(void) { return big; }"
        main = b"""char *get(void); int puts(const char *);
            int main(int count, char **words) { while (count--) puts(*words++); return *get(); }"""
        with tempfile.TemporaryDirectory() as folder:
            shared, program = Path(folder, "libbig.so"), Path(folder, "program")
            static = ["-shared", "-fPIC", "-ftls-model=initial-exec"]
            tools.output(["cc", *static, "-x", "c", "-", "-o", shared], library)
            tools.output(["cc", "-x", "c", "-", "-x", "none", shared, "-o", program], main)
            printed = tools.output([*self.UNDER_RUN, program, "a b", "", "c"])
        self.assertEqual(printed.decode().splitlines(), [str(program), "a b", "", "c"])

    def test_switched_off(self):
        program, one = [*self.UNDER_RUN, CLIENT, "plain", ""], MODULES[:1]
        outcome = self.launch(program, one, SPV_LEGALIZE_LEVEL_ZERO="0")
        self.assertEqual(outcome, (3, self.given(one)))
