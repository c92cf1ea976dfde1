"""tap.py MODULE: runs its unittest tests, and reports each to meson in TAP."""

import sys
import unittest


class Tap(unittest.TestResult):
    count = 0

    def report(self, test, passed, directive=""):
        self.count += 1
        name = test.id().split(".", 3)[-1].replace("#", "")
        print(f"{'ok' if passed else 'not ok'} {self.count} {name}{directive}", flush=True)

    def addSuccess(self, test):
        self.report(test, True)

    def addSkip(self, test, reason):
        self.report(test, True, f" # SKIP {reason}")

    def addFailure(self, test, err):
        super().addFailure(test, err)
        print(f"{test}\n{self.failures[-1][1]}", file=sys.stderr)
        self.report(test, False)

    addError = addFailure

    def addSubTest(self, test, subtest, err):
        if err:
            self.addFailure(subtest, err)


if __name__ == "__main__":
    result = Tap()
    unittest.defaultTestLoader.loadTestsFromName(sys.argv[1]).run(result)
    print(f"1..{result.count}")
    sys.exit(bool(result.failures) or not result.count)
