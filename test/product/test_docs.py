"""The manual covers what the product has."""

import re
import unittest

from lab import tools

DOCS = tools.ROOT / "docs"


class Docs(unittest.TestCase):
    def test_each_rule_has_a_section_in_order(self):
        listing = tools.output([tools.COMMAND, "--list-rules"]).decode()
        sections = re.findall(r"(?m)^### (.*)$", (DOCS / "rules.md").read_text())
        self.assertEqual(sections, [line.split()[0] for line in listing.splitlines()])

    def test_each_option_is_in_the_manual_and_the_man_page(self):
        options = set(re.findall(r"--[a-z-]+", tools.output([tools.COMMAND, "--help"]).decode()))
        for page in ("command.md", "spv-legalize.1"):
            text = (DOCS / page).read_text().replace("\\-", "-")
            self.assertEqual({option for option in options if option not in text}, set(), page)

    def test_links_lead_somewhere(self):
        for page in [tools.ROOT / "README.md", *DOCS.glob("*.md")]:
            for target in re.findall(r"\]\((?!https:|#)([^)#]+)", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")
