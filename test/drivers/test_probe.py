import json
import tempfile
import unittest

from lab import drivers, tools

from .needs import need


class Probe(unittest.TestCase):
    def test_finds_and_cures_the_bugs_that_the_table_lists(self):
        need("cpu-2026.2")
        result = tools.run(
            [tools.COMMAND, "probe", "--report=json"], env=drivers.environment("cpu-2026.2")
        )
        (device,) = json.loads(result.stdout)["devices"]
        bugs = {bug["rule"]: bug for bug in device["bugs"]}
        self.assertEqual((result.returncode, device["family"]), (0, "intel-cpu"))
        self.assertEqual(
            [bugs[rule]["before"] for rule in ("negation", "aggregates", "version")],
            ["wrong", "crash", "right"],
        )
        self.assertEqual(
            [
                rule
                for rule, bug in bugs.items()
                if bug["after"] != "right" or not bug["table_agrees"]
            ],
            [],
        )

    def test_table_for_people(self):
        need("cpu-2025.3")
        table = tools.output(
            [tools.COMMAND, "probe"], env=drivers.environment("cpu-2025.3")
        ).decode()
        self.assertRegex(table, r"negation +present: +wrong +yes +agrees")

    def test_no_device(self):
        with tempfile.TemporaryDirectory() as empty:
            result = tools.run([tools.COMMAND, "probe"], env={"OCL_ICD_VENDORS": empty})
        self.assertEqual(
            (result.returncode, result.stderr),
            (2, b"spv-legalize: no OpenCL device is installed\n"),
        )
