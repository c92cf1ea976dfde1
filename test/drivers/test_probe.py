import json
import tempfile
import unittest

from lab import drivers, tools
from lab.cases import CASES, case
from product.folder import UNLINKABLE, InFolder
from rules.shapes import module

from .needs import need, notice


def too_new_for_our_assembler(rules):
    """The command links the system's SPIRV-Tools, and not the pinned ones."""
    canaries = [canary for canary in CASES if canary.header.get("probe") and canary.rule in rules]
    return {c.rule for c in canaries if tools.run(["spirv-as", c.path, "-o", "-"]).returncode}


class Probe(unittest.TestCase):
    def test_finds_and_cures_the_bugs_that_the_table_lists(self):
        need("cpu-2026.2")
        result = tools.run(
            [tools.COMMAND, "probe", "--report=json"],
            env=drivers.environment("cpu-2026.2"),
            timeout=900,
        )
        (device,) = json.loads(result.stdout)["devices"]
        bugs = {bug["rule"]: bug for bug in device["bugs"] if bug["tried"]}
        untried = {bug["rule"] for bug in device["bugs"]} - set(bugs)
        self.assertEqual(untried, too_new_for_our_assembler({*bugs, *untried}))
        if untried:
            notice(f"probe needs a newer SPIRV-Tools to try {', '.join(sorted(untried))}")
        self.assertEqual((result.returncode, device["family"]), (0, "intel-cpu"))
        self.assertEqual(
            [bugs[rule]["before"] for rule in ("negation", "aggregates", "version")],
            ["wrong", "crash", "right"],
        )
        self.assertEqual(
            [
                rule
                for rule, bug in bugs.items()
                if bug["after"] != "right" or (bug["present"] and not bug["in_table"])
            ],
            [],
        )

    def test_table_for_people(self):
        need("cpu-2025.3")
        table = tools.output(
            [tools.COMMAND, "probe", "--rules=negation,version"],
            env=drivers.environment("cpu-2025.3"),
        ).decode()
        self.assertRegex(
            table,
            r"OUR TABLE\n  negation +present: +wrong +yes +agrees\n  version +absent +- +agrees\n$",
        )

    def test_no_device(self):
        with tempfile.TemporaryDirectory() as empty:
            result = tools.run([tools.COMMAND, "probe"], env={"OCL_ICD_VENDORS": empty})
        self.assertEqual(
            (result.returncode, result.stderr),
            (2, b"spv-legalize: no OpenCL device is installed\n"),
        )


class Modules(InFolder):
    def probe(self, *arguments, status=0, driver="cpu-2024.2"):
        need(driver)
        return self.command("probe", *arguments, status=status, env=drivers.environment(driver))

    def verdicts(self, *arguments, **settings):
        result = self.probe("--report=json", *arguments, **settings)
        return json.loads(result.stdout)["devices"][0]["modules"]

    def test_names_the_fewest_rules_that_make_a_module_build(self):
        body = "OpCopyMemory %out %own\n%t = OpCompositeConstruct %v2uint %x %y"
        self.write("kernels/a.spv", module(body))
        self.write("kernels/b.spv", case("version/version-1-6").module())
        self.assertEqual(
            [
                (v["before"], v["after"], v["needs"], v["other_rewrites"], v["bug_report"])
                for v in self.verdicts("kernels", "bad.spv")
            ],
            [
                ("refused", "builds", ["copy-memory"], ["composite-construct"], None),
                ("crash", "builds", ["version"], [], None),
                ("builds", "builds", [], ["negation"], None),
            ],
        )
        self.assertEqual(list(self.folder.glob("spv-legalize-report-*")), [])

    def test_rusticl_gets_its_own_rules(self):
        need("rusticl-25.0")
        self.write("new.spv", case("version/version-1-6").module())
        command = [*drivers.starter("rusticl-25.0"), tools.COMMAND, "probe", "new.spv"]
        said = tools.output(command, cwd=self.folder, env=drivers.environment("rusticl-25.0"))
        self.assertRegex(said, rb"(?s)family: rusticl\n.*legalized: builds\n +needs: version\n")

    def test_saves_a_bug_report_for_what_still_fails(self):
        self.write("odd \x1b.spv", UNLINKABLE)
        said = self.probe("odd \x1b.spv", "good.spv", "-o", "new/reports", status=1).stdout.decode()
        (report,) = self.folder.glob("new/reports/*")
        self.assertRegex(
            said,
            rf"odd \\x1b.spv\n +as it is: is refused\n +legalized: is refused\n.*\n"
            rf" +for a bug report: new/reports/{report.name}\n  good.spv\n +as it is: builds",
        )
        self.assertEqual((report / "original.spv").read_bytes(), UNLINKABLE)
        self.assertEqual(
            (report / "legalized.spv").read_bytes(),
            tools.legalize(UNLINKABLE, "--target=intel-cpu"),
        )
        self.assertIn("driver_version: 2024.18.7", (report / "report.txt").read_text())
        self.assertIn("CopyMemory", (report / "original.log").read_text())
        log = (report / "legalized.log").read_text()
        self.assertRegex(log, r"(?s)nowhere_defined.*clBuildProgram returned -11")

    def test_build_options_and_the_time_limit_reach_the_driver(self):
        (refused,) = self.verdicts(
            "--build-options=-no-such-option", "good.spv", status=1, driver="pocl-7.1"
        )
        (slow,) = self.verdicts("--timeout=0.001", "good.spv", status=1)
        self.assertEqual((refused["after"], slow["after"]), ("refused", "hang"))

    def test_errors_of_our_own_stop_nothing(self):
        self.write("broken.spv", UNLINKABLE[:40])
        self.write("unlinkable.spv", UNLINKABLE)
        inputs = ["missing.spv", "broken.spv", "unlinkable.spv", "good.spv"]
        result = self.probe("--report=json", "-o", "bad.spv", *inputs, status=2)
        self.assertRegex(
            result.stderr, rb"missing.spv: error.*\nbroken.spv: error.*\n.*cannot save a bug report"
        )
        modules = json.loads(result.stdout)["devices"][0]["modules"]
        self.assertEqual([v["after"] for v in modules], ["refused", "builds"])
