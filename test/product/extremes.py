"""Modules that are extreme in one way, to any size."""

from lab import tools
from rules.shapes import BARRIER, module


def lines(count, line):
    return "".join(line(i, i + 1) + "\n" for i in range(count))


def spliced(body="", types="", functions="", uses=""):
    """shapes.module() takes too long over so much text, so this fills in one of its modules."""
    uses += " %bool %pair %private_pair %global_pair %null_pair %fn_pair__pair %uint_1 %uint_2 %uint_272 %float_m1"
    head = 'OpExtension "SPV_KHR_non_semantic_info"\n%set = OpExtInstImport "NonSemantic.Uses"'
    names = ["out", "in", "entry", "id", "x", "y", "f", "c", *(use[1:] for use in uses.split())]
    notes = "".join(f'OpName %{name} "{name}"\n' for name in names)
    text = tools.disassemble(
        module(f"%note = OpExtInst %void %set 1 {uses}", head=head, notes=notes)
    )
    before, kernel = text.rsplit("\n", 3)[0].rsplit("\n%", 1)[0].split(" = OpFunction ")
    before, kernel_id = before.rsplit("\n", 1)
    return tools.assemble(
        f"{before}\n{types}{functions}{kernel_id} = OpFunction {kernel}\n{body}OpReturn\nOpFunctionEnd"
    )


def copy_of(name):
    return f"""%p = OpBitcast %pointer %in
        %v = OpLoad %{name} %p
        %s = OpSelect %{name} %c %v %v
        OpStore %p %s\n"""


def nested(count, members):
    types = "%t0 = OpTypeStruct %uint\n" + lines(
        count, lambda i, j: f"%t{j} = OpTypeStruct" + f" %t{i}" * members
    )
    return spliced(
        copy_of(f"t{count}"), types + f"%pointer = OpTypePointer CrossWorkgroup %t{count}\n"
    )


def huge_result(_):
    types = """%length = OpConstant %uint 2147483648
        %huge = OpTypeArray %uint %length
        %nothing = OpConstantNull %huge
        %fn = OpTypeFunction %huge\n"""
    function = "%make = OpFunction %huge None %fn\n%start = OpLabel\nOpReturnValue %nothing\nOpFunctionEnd\n"
    return spliced(
        "%v = OpFunctionCall %huge %make\n%m = OpCompositeExtract %uint %v 2147483647\n",
        types,
        function,
    )


def calls(count, last):
    def function(i, callee):
        return f"""%f{i} = OpFunction %pair None %fn_pair__pair
            %a{i} = OpFunctionParameter %pair
            %l{i} = OpLabel
            %r{i} = {f"OpFunctionCall %pair %f{callee}" if callee is not None else "OpCopyObject %pair"} %a{i}
            {BARRIER if i == count else ""}
            OpReturnValue %r{i}
            OpFunctionEnd\n"""

    body = """%r = OpFunctionCall %pair %f0 %null_pair
        %m = OpCompositeExtract %uint %r 0
        %g = OpConvertSToF %float %m
        %product = OpFMul %float %f %g\n"""
    return spliced(body, functions=lines(count, function) + function(count, last))


def blocks(count):
    """A ladder of phis and conditional barriers."""

    def rung(i, j):
        return f"""OpBranchConditional %c %a{i} %b{j}
            %a{i} = OpLabel
            {BARRIER}
            %w{i} = OpLoad %pair %p
            %n{i} = OpFNegate %float %f
            OpBranchConditional %c %b{j} %b{j}
            %b{j} = OpLabel
            %v{j} = OpPhi %pair %v{i} %b{i} %w{i} %a{i}"""

    start = "%p = OpBitcast %global_pair %out\n%v0 = OpLoad %pair %p\nOpBranch %b0\n%b0 = OpLabel\n"
    return spliced(start + lines(count // 2, rung) + f"OpStore %p %v{count // 2}\n")


def long_chains(count):
    def step(i, j):
        return f"%p{j} = OpPtrAccessChain %chunks %p{i} %id\n%v{j} = OpCompositeInsert %pair %x %v{i} 1"

    types = "%byte = OpTypeInt 8 0\n%chunk = OpTypeArray %byte %uint_2\n%chunks = OpTypePointer Function %chunk\n"
    start = "%p0 = OpConvertUToPtr %chunks %id\n%v0 = OpCopyObject %pair %null_pair\n"
    return spliced(start + lines(count, step), types)


def full_interface():
    """An entry point with no room for the hidden constant."""
    count = 65535 - 5
    variables = lines(count, lambda i, _: f"%g{i} = OpVariable %local Workgroup")
    text = tools.disassemble(
        spliced(
            f"{BARRIER}\n%n = OpFNegate %float %f\n", "%local = OpTypePointer Workgroup %uint\n"
        )
    )
    text = text.replace('"k"', '"k" ' + " ".join(f"%g{i}" for i in range(count)), 1)
    pointer = "%_ptr_Workgroup_uint = OpTypePointer Workgroup %uint\n"
    return tools.assemble(
        text.replace(pointer, pointer + variables.replace("%local", "%_ptr_Workgroup_uint"))
    )


def explosive():
    types = "%n = OpConstant %uint 64\n%row = OpTypeArray %uint %n\n%pointer = OpTypePointer CrossWorkgroup %row\n"
    return spliced(
        "%p = OpBitcast %pointer %in\n" + lines(100000, lambda i, _: f"%v{i} = OpLoad %row %p"),
        types,
    )


def nested_loops(count):
    """Divergent and uniform loops alternating, each inside the last."""
    heads = lines(count, lambda i, _: f"OpBranch %head{i}\n%head{i} = OpLabel")

    def latch(i, _):
        return f"OpBranchConditional {'%c' if i % 2 else '%s'} %head{count - 1 - i} %end{i}\n%end{i} = OpLabel"

    return spliced("%s = OpIEqual %bool %y %uint_1\n" + heads + lines(count, latch))


def forks(count):
    """Divergent branches, each inside a side of the last, whose other sides loop to one phi."""

    def fork(i, j):
        return f"""OpBranchConditional %c %spin{i} %b{j}
            %spin{i} = OpLabel
            OpBranchConditional %c %spin{i} %join
            %b{j} = OpLabel"""

    entries = " ".join(f"%x %spin{i}" for i in range(count))
    join = f"OpBranch %join\n%join = OpLabel\n%v = OpPhi %uint {entries} %y %b{count}\n"
    return spliced(lines(count, fork) + join)


def kernels(count):
    """Each has a table of its own, which becomes a global variable."""

    def kernel(i, _):
        return f"""%k{i} = OpFunction %void None %fn
            %p{i} = OpFunctionParameter %pointer
            %l{i} = OpLabel
            OpStore %p{i} %table{i}
            OpReturn
            OpFunctionEnd"""

    return tools.assemble(
        "OpCapability Addresses\nOpCapability Kernel\nOpMemoryModel Physical64 OpenCL\n"
        + lines(count, lambda i, _: f'OpEntryPoint Kernel %k{i} "k{i}"')
        + """%void = OpTypeVoid
        %uint = OpTypeInt 32 0
        %length = OpConstant %uint 100
        %row = OpTypeArray %uint %length
        %pointer = OpTypePointer CrossWorkgroup %row
        %fn = OpTypeFunction %void %pointer\n"""
        + lines(count, lambda i, _: f"%table{i} = OpConstantNull %row")
        + lines(count, kernel)
    )


HANDLED = {
    "kernels": lambda count: kernels(count // 2),
    "deep type": lambda count: nested(count, 1),
    "doubling structs": lambda count: nested(count, 2),
    "huge result": huge_result,
    "call chain": lambda count: calls(count, None),
    "recursion": lambda count: calls(count, 0),
    "blocks": blocks,
    "long chains": long_chains,
    "nested loops": nested_loops,
    "forks": lambda count: forks(count // 10),
}
