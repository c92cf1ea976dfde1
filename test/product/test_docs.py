"""The manual covers what the product has."""

import re
import unittest

from lab import tools

DOCS = tools.ROOT / "docs"


class Docs(unittest.TestCase):
    def test_each_rule_has_a_section_in_order(self):
        listing = tools.output([tools.COMMAND, "--list-rules"]).decode()
        rules = [line.split()[0] for line in listing.splitlines()]
        pages = [page for page in (DOCS / "rules.md", DOCS / "features.md") if page.exists()]
        sections = [re.findall(r"(?m)^### (.*)$", page.read_text()) for page in pages]
        self.assertCountEqual([name for names in sections for name in names], rules)
        for names in sections:
            self.assertEqual(names, sorted(names, key=rules.index))

    def test_each_rule_has_a_before_and_after(self):
        for page in ("rules.md", "features.md"):
            for section in (DOCS / page).read_text().split("\n### ")[1:]:
                self.assertRegex(section, r"before: .*\n(.*\n)?after:  |\| Before \|")

    def test_each_option_is_in_the_manual_and_the_man_page(self):
        options = set(re.findall(r"--[a-z-]+", tools.output([tools.COMMAND, "--help"]).decode()))
        for page in ("command.md", "spv-legalize.1"):
            text = (DOCS / page).read_text().replace("\\-", "-")
            self.assertEqual({option for option in options if option not in text}, set(), page)

    def test_links_lead_somewhere(self):
        for page in [tools.ROOT / "README.md", *DOCS.glob("*.md")]:
            for target in re.findall(r"\]\((?!https:|#)([^)#]+)", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")
