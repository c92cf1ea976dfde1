import json
import os

from lab import tools
from lab.cases import CASES
from rules.shapes import BARRIER, module

from .folder import BAD, UNFIXABLE, InFolder

# Each is one finding of copy-memory.
COPY = "OpCopyMemory %out %own"


def helper(name):
    return f"""%{name} = OpFunction %void None %fn_void__global_uint
        %{name}_p = OpFunctionParameter %global_uint
        %{name}_entry = OpLabel
        OpCopyMemory %{name}_p %{name}_p
        OpReturn
        OpFunctionEnd"""


def named(name):
    text = tools.disassemble(module(COPY))
    return tools.assemble(text.replace('"k"', f'"{name}"'))


class Reports(InFolder):
    def test_check(self):
        self.assertRegex(
            self.command("--check", "bad.spv", status=1).stdout,
            rb"^bad.spv: kernel k\n  negation: wrong results on intel-cpu; 2 places\n$",
        )
        self.assertEqual(self.command("--check", "good.spv").stdout, b"")
        self.assertEqual(self.read("bad.spv"), BAD)

    def test_what_is_left_is_a_warning_even_when_quiet(self):
        self.write("new.spv", UNFIXABLE)
        self.assertRegex(
            self.command("-q", "--check", "new.spv").stderr,
            rb"^new.spv: warning: version: left unfixed; 1 place\n  why: capability DotProduct.*\n"
            rb"  risk: a refusal on intel-cpu.*\n  to avoid it: .*SPIR-V 1.4",
        )
        self.command("--strict", "new.spv", "-o", "out.spv", status=1)
        self.assertEqual(self.read("out.spv"), UNFIXABLE)

    def test_a_costly_cure_names_its_cause(self):
        (canary,) = [c for c in CASES if c.rule == "barrier-tail" and c.header.get("probe")]
        self.write("slow.spv", canary.module())
        arguments = ["--target=pocl", "slow.spv"]
        findings = json.loads(self.command("--report=json", *arguments).stdout)["files"][0][
            "findings"
        ]
        cause = next(f["slow_because"] for f in findings if f["rule"] == "barrier-tail").encode()
        self.assertIn(
            b"may be slower: " + cause, self.command("--check", *arguments, status=1).stdout
        )
        self.assertIn(b"why: " + cause, self.command("-o", "out.spv", *arguments).stderr)
        self.assertEqual(self.command("-q", "-o", "out.spv", *arguments).stderr, b"")

    def test_diff(self):
        self.assertRegex(
            self.command("--diff", "bad.spv").stdout,
            rb"(?s)^--- bad.spv\n.*\n-[^\n]*OpFNegate.*\n\+",
        )

    def test_names_stay_text(self):
        body = f"{BARRIER}\nOpLine %file 1 1\n%n = OpFNegate %float %f"
        odd = module(body, notes='%file = OpString "\x1b[2J\\"\\\\é\n?\u202e"').replace(
            b"\n?", b"\n\xff"
        )
        name = os.fsdecode(b"-\x1b \xfe\n.spv")
        self.write(name, odd)
        report = json.loads(self.command("--report=json", "--", name).stdout)["files"][0]
        self.assertEqual(report["findings"][0]["file"], '\x1b[2J"\\é\n\ufffd\u202e')
        for option in ("--check", "--diff"):
            printed = self.command(option, "--", name, status=option == "--check").stdout.decode()
            self.assertNotRegex(printed, "[\x1b\u202e]")
            self.assertIn("\\x1b[2J", printed)


class Grouping(InFolder):
    def check(self, binary, *options):
        self.write("m.spv", binary)
        only = ["--disable=all", "--enable=copy-memory"]
        return self.command("--check", *only, *options, "m.spv", status=1).stdout.decode()

    def test_one_line_with_the_count_and_the_lowest_source_line(self):
        body = "\n".join(f"OpLine %file {line} 1\n{COPY}" for line in (30, 12, 20))
        binary = module(f"{COPY}\n{body}", notes='%file = OpString "wave.cl"')
        self.assertEqual(
            self.check(binary, "--target=pocl"),
            "m.spv: kernel k\n  copy-memory: a refusal on pocl; 4 places, first at wave.cl:12\n",
        )
        findings = json.loads(self.check(binary, "--report=json"))["files"][0]["findings"]
        self.assertEqual([finding["line"] for finding in findings], [None, 30, 12, 20])
        self.assertEqual(findings[0]["effects"], ["refused"])

    def test_only_the_chosen_drivers_are_named(self):
        self.assertIn("on intel-cpu, intel-gpu, pocl", self.check(module(COPY)))
        self.assertIn("on intel-gpu;", self.check(module(COPY), "--target=intel-gpu:24.35"))

    def test_a_callee_counts_for_its_kernel_unless_several_call_it(self):
        second = """%second = OpFunction %void None %fn_void__global_uint
            %p = OpFunctionParameter %global_uint
            %second_entry = OpLabel
            %third_call = OpFunctionCall %void %common %p
            OpReturn
            OpFunctionEnd"""
        binary = module(
            "%first_call = OpFunctionCall %void %mine %out\n"
            "%second_call = OpFunctionCall %void %common %out",
            functions="\n".join([helper("mine"), helper("common"), second]),
            notes="""OpEntryPoint Kernel %second "second"
                OpName %mine "_ZN4wave4mineEPj"
                OpName %common "common\"""",
        )
        self.assertEqual(
            self.check(binary, "--target=pocl").splitlines(),
            [
                "m.spv: outside any one kernel",
                "  copy-memory: a refusal on pocl; 1 place in common",
                "m.spv: kernel k",
                "  copy-memory: a refusal on pocl; 1 place in wave::mine(unsigned int*)",
            ],
        )
        findings = json.loads(self.check(binary, "--report=json"))["files"][0]["findings"]
        self.assertEqual(
            [(finding["kernel"], finding["function"]) for finding in findings],
            [("k", "_ZN4wave4mineEPj"), (None, "common")],
        )

    def test_names_of_kernels(self):
        for name, shown in [
            ("_ZTSZ4mainE4Scan", "main::Scan"),
            ("i", "i"),  # a mangled type
            ("_Zunreadable", "_Zunreadable"),
            ("x" * 5000, "x" * 240 + "..."),
        ]:
            self.assertEqual(self.check(named(name)).splitlines()[0], f"m.spv: kernel {shown}")

    def test_a_name_that_doubles_at_each_step_is_cut_short(self):
        digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
        name = "_Z1f1a1bIS_S_E" + "".join(f"S0_IS{d}_S{d}_E" for d in digits[1:])
        heading = self.check(named(name)).splitlines()[0]
        self.assertRegex(heading, r"^m.spv: kernel f\(a, b<a, a>, b<b<a, a>, .{200,240}\.\.\.$")

    def test_a_name_that_takes_for_ever_to_expand_stays_mangled(self):
        digits = "23456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
        name = "_Z1fDp1cI1a1bIS0_S0_E" + "".join(f"S1_IS{d}_S{d}_E" for d in digits) + "E"
        self.assertIn(f"kernel {name[:240]}...", self.check(named(name)))


class RuleFacts(InFolder):
    def rules(self, *options):
        return json.loads(self.command("--list-rules", "--report=json", *options).stdout)["rules"]

    def test_a_rule_that_loses_something_is_off_and_says_why(self):
        lines = self.command("--list-rules").stdout.decode().splitlines()
        for rule, line in zip(self.rules(), lines, strict=True):
            self.assertEqual(line.split()[:2], [rule["rule"], "off" if rule["loses"] else "on"])
            self.assertEqual("unless a target needs it" in line, bool(rule["loses"]))

    def test_explain_gives_the_symptom(self):
        self.assertIn(b"FixedVectorType::get", self.command("--explain=aggregates").stdout)
