"""The builder and the checked build, through the steps of programs/builder_test.c."""

import re
import signal
import struct
import tempfile
from pathlib import Path

from drivers.needs import need
from lab import drivers, tools
from rules.shapes import CHECKED_ENV, UNTYPED, Shapes, module

HERE = "%here = OpCopyObject %uint %x\n%after = OpNot %uint %here\n"
JOIN = """OpBranchConditional %c %side %join
    %side = OpLabel
    OpBranch %join
    %join = OpLabel
    %phi = OpPhi %uint %x %entry %after %side"""
ASSUME = 'OpCapability ExpectAssumeKHR\nOpExtension "SPV_KHR_expect_assume"'


def named(body, globals="", notes="", **kwargs):
    """A module in which the ids that the steps look for keep their names."""
    wanted = ["here", "phi", "x", "y", "entry", "old", "new"]
    defined = re.findall(r"%(\w+) =", body + globals) + ["x", "y", "entry"]
    names = "".join(f'OpName %{name} "{name}"\n' for name in wanted if name in defined)
    return module(body, globals, notes=names + notes, **kwargs)


class Steps(Shapes):
    def run_step(self, step, binary):
        with tempfile.NamedTemporaryFile() as file:
            Path(file.name).write_bytes(binary)
            return tools.run([tools.BUILD / "test/builder-test", step, file.name], env=CHECKED_ENV)

    def build(self, step, binary):
        self.admit(binary)
        result = self.run_step(step, binary)
        self.assertEqual(result.returncode, 0, result.stderr.decode())
        self.assertEqual(tools.invalidity(result.stdout), "")
        return result.stdout

    def text(self, step, binary):
        return tools.disassemble(self.build(step, binary))


class Control(Steps):
    def test_phis_name_the_last_part_of_a_split_block(self):
        for step, value in (("split", "%x"), ("split_thrice", "%x"), ("split_and_edit_phi", "%y")):
            self.assert_shape(
                self.text(step, named(HERE + JOIN)),
                f"$last = OpLabel\nOpNot %uint _\n%phi = OpPhi %uint {value} $last _ _",
            )

    def test_a_split_block_that_loops_to_itself(self):
        loop = f"""OpBranch %loop
            %loop = OpLabel
            %phi = OpPhi %uint %x %entry %after %loop
            {HERE}OpBranchConditional %c %loop %done
            %done = OpLabel"""
        for step in ("split", "nest"):
            self.assertRegex(self.text(step, named(loop)), r"%phi = OpPhi %uint %x %entry ")

    def test_nested_ifs_and_loops_compute_what_they_say(self):
        body = """%count = OpUConvert %uint %id
            %here = OpCopyObject %uint %count
            %at = OpInBoundsPtrAccessChain %global_uint %out %id
            OpStore %at %here
            %after = OpNot %uint %here\n"""
        built = self.build("nest", named(body + JOIN))
        need("pocl-7.1")
        out = drivers.run_kernel("pocl-7.1", built, "u32 8 8").stdout
        terms = [j if j % 2 else 100 * (j == 2) for j in range(8)]
        expected = tuple(sum(sum(terms[:i]) for i in range(count)) for count in range(8))
        self.assertEqual(struct.unpack_from("<8I", out), expected)


class Features(Steps):
    def test_each_is_added_once(self):
        for head in ("", ASSUME):
            out = self.text("add_features", module("", head=head))
            for feature in ("ity Kernel", "ShuffleINTEL", "ity Matrix", "_subgroups", "_assume"):
                self.assertEqual(out.count(feature), 1, feature)

    def test_dropped_whether_absent_or_repeated(self):
        head = "OpCapability ExpectAssumeKHR\n" + ASSUME
        self.assertEqual(self.build("drop_features", module("", head=head)), module(""))

    def test_a_walk_meets_one_opcode_of_an_extension(self):
        body = "OpAssumeTrueKHR %c\n%e = OpExpectKHR %uint %x %y\nOpAssumeTrueKHR %c"
        out = self.text("remove_assumptions", module(body, head=ASSUME))
        self.assertEqual((out.count("OpAssumeTrue"), out.count("OpExpectKHR")), (0, 1))

    def test_globals_of_any_opcode_are_declared_once(self):
        out = self.text("declare_high_opcodes", module("", head=UNTYPED))
        counts = [out.count(f"= Op{name}") for name in ("TypeNamed", "TypeUntyped", "SpecConstant")]
        self.assertEqual(counts, [1, 1, 100])


class Replacement(Steps):
    def test_a_later_type_moves_up_and_duplicates_merge(self):
        binary = named(
            "%v = OpVariable %private_v2old Function\n%a = OpLoad %v2old %v\n%b = OpFNegate %v2old %a",
            """%old = OpTypeFloat 16
            %early = OpTypeStruct %v2old %private_v2old
            %takes_old = OpTypeFunction %void %private_v2old
            %new = OpTypeFloat 64
            %takes_new = OpTypeFunction %void %private_v2new""",
        )
        out = self.text("replace_old", binary)
        for declaration in (
            "Float 16",
            "Vector %new",
            "Pointer Function",
            "Function %void %_ptr_F",
        ):
            self.assertEqual(out.count("OpType" + declaration), declaration != "Float 16")

    def test_a_new_type_leaves_the_old_members_annotations_behind(self):
        binary = named(
            "%v = OpVariable %private_a3_old Function %null_a3_old",
            "%old = OpTypeStruct %uint",
            notes='OpMemberName %old 0 "member"\nOpDecorate %old CPacked',
        )
        out = self.text("widen_old", binary)
        self.assert_shape(out, "%old = OpTypeVector %uchar 4\nOpTypeArray %old _")
        self.assertNotRegex(out, "member|CPacked")

    def test_a_constant_in_types_constants_and_decorations(self):
        binary = named(
            "%r = OpIAdd %uint %x %old",
            """%old = OpConstant %uint 4
            %array = OpTypeArray %uint %old
            %both = OpConstantComposite %pair %old %old
            %sum = OpSpecConstantOp %uint IAdd %old %uint_1
            %new = OpConstant %uint 8""",
            notes="OpDecorateId %in AlignmentId %old",
        )
        out = self.text("replace_old", binary)
        self.assertEqual(len(re.findall(r"%new\b(?! [=\"])", out)), 6)

    def test_a_forward_declared_pointer_stays(self):
        binary = tools.assemble(
            """OpCapability Addresses OpCapability Kernel OpCapability Linkage
            OpMemoryModel Physical64 OpenCL
            OpName %old "old" OpName %new "new"
            %uint = OpTypeInt 32 0
            %new = OpTypePointer CrossWorkgroup %uint
            OpTypeForwardPointer %old CrossWorkgroup
            %node = OpTypeStruct %old
            %old = OpTypePointer CrossWorkgroup %node"""
        )
        self.assertEqual(self.build("replace_old", binary), binary)


def call_tree(functions, kernels):
    """`functions` gives each one's callees. Each function copies a constant of its own."""
    text = "OpCapability Addresses OpCapability Kernel OpMemoryModel Physical64 OpenCL\n"
    text += "".join(f'OpEntryPoint Kernel %f{i} "k{i}"\n' for i in kernels)
    text += "%void = OpTypeVoid %uint = OpTypeInt 32 0 %fn = OpTypeFunction %void\n"
    text += "".join(f"%c{i} = OpConstant %uint {i}\n" for i in range(len(functions)))
    for i, callees in enumerate(functions):
        text += (
            f"%f{i} = OpFunction %void None %fn %l{i} = OpLabel %v{i} = OpCopyObject %uint %c{i}\n"
        )
        text += "".join(f"%r{i}_{j} = OpFunctionCall %void %f{j}\n" for j in callees)
        text += "OpReturn OpFunctionEnd\n"
    return tools.assemble(text)


class Interfaces(Steps):
    def lengths(self, functions, kernels):
        out = self.text("load_copied_constants", call_tree(functions, kernels))
        return [listed.count("%") for listed in re.findall(r'OpEntryPoint.*"(.*)', out)]

    def test_each_entry_point_lists_what_its_call_tree_uses(self):
        self.assertEqual(self.lengths([[3, 4], [4], [], [5], [5], [], []], range(3)), [4, 3, 1])

    def test_many_kernels(self):
        self.assertEqual(self.lengths([[]] * 1000, range(1000)), [1] * 1000)

    def test_many_variables_under_a_deep_call_tree(self):
        chain = [[i + 1] for i in range(1, 500)] + [[]]
        self.assertEqual(self.lengths([[], *chain], range(2)), [1, 500])


class Checks(Steps):
    def test_a_broken_step_is_named(self):
        for step, complaint in {
            "remove_used_value": "made the module invalid",
            "remove_and_commit": "made the module invalid",
            "edit_twice": "failed an assertion.*second_edit",
            "change_type": "failed an assertion.*type_of",
            "use_id_zero": "failed an assertion.*ids_in_bound",
        }.items():
            result = self.run_step(step, named(HERE))
            self.assertEqual(result.returncode, -signal.SIGABRT)
            self.assertRegex(result.stderr.decode(), f"rule {step} {complaint}")

    def test_no_step_is_blamed_for_invalid_input(self):
        for step in ("remove_used_value", "change_type"):
            self.assertEqual(
                self.run_step(step, named(HERE + "%bad = OpNot %uint %f")).returncode, 0
            )
