import sys
import unittest

from lab import tools


class Symptoms(unittest.TestCase):
    maxDiff = None

    def test_the_table_is_not_stale(self):
        table = tools.output(
            [sys.executable, tools.ROOT / "tools/generate/symptoms.py", tools.COMMAND]
        )
        self.assertEqual(
            (tools.ROOT / "docs/symptoms.md").read_text(),
            table.decode(),
            "run the command in the page's first line",
        )
