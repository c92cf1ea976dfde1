"""What the reader takes, and how it refuses the rest."""

import json
import struct
import unittest

from lab import tools
from lab.cases import case
from rules.shapes import BARRIER, module

SAMPLE = case("negation/derived").module()


def words(binary):
    return list(struct.unpack(f"<{len(binary) // 4}I", binary))


def binary(numbers, order="<"):
    return struct.pack(f"{order}{len(numbers)}I", *numbers)


def offsets(numbers):
    at = 5
    while at < len(numbers):
        yield at
        at += numbers[at] >> 16


def find(numbers, opcode):
    return next(at for at in offsets(numbers) if numbers[at] & 0xFFFF == opcode)


def with_word(index, value):
    numbers = words(SAMPLE)
    numbers[index] = value
    return binary(numbers)


class Refused(unittest.TestCase):
    def assert_refused(self, data, message):
        result = tools.run([tools.COMMAND, "-", "-o", "-"], data)
        self.assertEqual((result.returncode, result.stdout), (2, b""))
        self.assertRegex(result.stderr.decode(), message)

    def test_the_usual_mistakes_are_named(self):
        self.assert_refused(b"", "word 0: the input is empty")
        self.assert_refused(b"BC\xc0\xde\x35\x14\0\0", "LLVM bitcode")
        self.assert_refused(b"\x7fELF\2\1\1\0\0\0\0\0", "ELF file")
        self.assert_refused(b"; ModuleID = 'Op'\n", "LLVM IR")
        self.assert_refused("OpCapability Kernel".encode("utf-16"), "UTF-16")
        self.assert_refused(bytes(range(64)), "magic number")
        self.assert_refused(b"OpCapability Kernel\nOpNonsense\n", "line 2")

    def test_every_truncation(self):
        for size in [
            1,
            3,
            21,
            *(4 * at + part for at in offsets(words(SAMPLE)) for part in (0, 4)),
        ]:
            if size < len(SAMPLE):
                self.assert_refused(SAMPLE[:size], r"word \d+: .*truncated")

    def test_the_cause_and_the_word(self):
        at = find(words(SAMPLE), 127)
        self.assert_refused(with_word(1, 0x20000), "word 1: the version")
        self.assert_refused(with_word(at, 127), f"word {at}: OpFNegate has a word count of zero")
        self.assert_refused(
            with_word(at, 3 << 16 | 127), f"word {at}: OpFNegate has too few operands"
        )
        self.assert_refused(with_word(at + 2, 0), f"word {at}: OpFNegate defines id 0")
        self.assert_refused(with_word(at + 2, 1), f"word {at}: .* already defined")
        for operand in (1, 2, 3):
            self.assert_refused(with_word(at + operand, 0x80000001), f"word {at}: .* id bound")


class Taken(unittest.TestCase):
    def test_the_other_byte_order(self):
        swapped = binary(words(SAMPLE), ">")
        self.assertEqual(tools.legalize(swapped), tools.legalize(SAMPLE))
        self.assertEqual(tools.legalize(swapped, "--disable=all"), swapped)

    def test_instructions_of_one_word(self):
        body = BARRIER + "\n%n = OpFNegate %float %f\n"
        plain, padded = module(body), module("OpNoLine\n" * 50000 + body)
        legal = tools.disassemble(tools.legalize(padded))
        self.assertEqual(legal.replace("OpNoLine\n", ""), tools.disassemble(tools.legalize(plain)))

    def test_text_as_editors_save_it(self):
        text = case("negation/derived").path.read_bytes()
        for variant in (b"\xef\xbb\xbf" + text, text.replace(b"\n", b"\r\n"), text.rstrip()):
            self.assertEqual(tools.legalize(variant, "--binary"), tools.legalize(text, "--binary"))

    def test_a_shader_passes_through_and_the_report_says_why(self):
        shader = tools.assemble(
            "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450", "1.6"
        )
        self.assertEqual(tools.legalize(shader), shader)
        report = json.loads(tools.output([tools.COMMAND, "--report=json", "-"], shader))
        self.assertIn("shader", report["files"][0]["skipped"])

    def test_an_unknown_opcode_keeps_its_operands_defined(self):
        body = """%v = OpCompositeInsert %pair %x %null_pair 0
            %s = OpSelect %pair %c %v %null_pair
            %m = OpCompositeExtract %uint %s 0
            %n = OpCompositeExtract %uint %v 0
            %r = OpBitFieldInsert %uint %s %m %n %n"""
        known, unknown = 7 << 16 | 201, 7 << 16 | 0xFFF0
        numbers = [unknown if word == known else word for word in words(module(body))]
        legal = words(tools.legalize(binary(numbers)))
        at, old = find(legal, 0xFFF0), find(numbers, 0xFFF0)
        self.assertEqual(legal[at : at + 7], numbers[old : old + 7])
        legal[at] = known
        text = tools.disassemble(binary(legal))
        self.assertNotIn("OpSelect %_struct", text)
        for operand in legal[at + 3 : at + 6]:
            self.assertIn(f"\n%{operand} = ", text)

    def test_blocks_before_their_dominators(self):
        body = """OpBranch %early
            %late = OpLabel
            %m = OpCompositeExtract %uint %changed 1
            OpStore %out %m
            OpReturn
            %early = OpLabel
            %p = OpBitcast %global_pair %in
            %v = OpLoad %pair %p
            %changed = OpCompositeInsert %pair %x %v 0
            OpBranch %late
            %unreached = OpLabel"""
        text = tools.disassemble(tools.legalize(module(body), "--disable=block-order"))
        self.assertRegex(text, r"(?s)OpStore %\d+ (%\d+)\n.*\1 = OpLoad %uint")

    def test_line_information_reaches_the_report_and_survives(self):
        source = module(
            f"{BARRIER}\nOpLine %file 12 3\n%n = OpFNegate %float %f",
            notes='%file = OpString "wave.cl"',
        )
        result = tools.run([tools.COMMAND, "--check", "-"], source)
        self.assertRegex(result.stdout, rb"negation: .* on intel-cpu; 1 place at wave.cl:12\n")
        self.assertRegex(
            tools.disassemble(tools.legalize(source)), r"OpLine %\d+ 12 3\n%\d+ = OpFSub"
        )
