"""Modules that are extreme in one way, to any size."""

from lab import tools
from rules import control
from rules.shapes import BARRIER, declarations, module

# With a load that a later iteration overwrites.
WAIT = f"OpCopyMemory %own %in\n{BARRIER}"


def lines(count, line):
    return "".join(line(i, i + 1) + "\n" for i in range(count))


def spliced(body="", types="", functions="", uses="", variables=""):
    """shapes.module() takes too long over so much text, so this fills in one of its modules."""
    uses += " %uint_0 %private_uint %fn_void__uint %fn_void__global_uint"
    uses += " %bool %pair %private_pair %global_pair %null_pair %fn_pair__pair %uint_1 %uint_2 %uint_272 %float_m1"
    head = 'OpExtension "SPV_KHR_non_semantic_info"\n%set = OpExtInstImport "NonSemantic.Uses"'
    names = ["out", "in", "entry", "id", "x", "y", "f", "c", "own", "uniform"]
    names += [use[1:] for use in uses.split()]
    notes = "".join(f'OpName %{name} "{name}"\n' for name in names)
    text = tools.disassemble(
        module(f"%note = OpExtInst %void %set 1 {uses}", head=head, notes=notes)
    )
    before, kernel = text.rsplit("\n", 3)[0].rsplit("\n%", 1)[0].split(" = OpFunction ")
    kernel = kernel.replace("%entry = OpLabel\n", f"%entry = OpLabel\n{variables}")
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


def nested_loops(count, tests=("%uniform", "%c"), innermost=""):
    """Each is inside the last, and their tests alternate."""
    heads = lines(count, lambda i, _: f"OpBranch %head{i}\n%head{i} = OpLabel")

    def latch(i, _):
        return control.jump_if(tests[i % len(tests)], f"%head{count - 1 - i}")

    return spliced(f"{heads}{innermost}\n{lines(count, latch)}")


def repeated(count, piece, before="", after=""):
    return spliced(f"{before}\n{lines(count, lambda *_: piece())}{after}\n")


def nested_ifs(count):
    """Uniform, with a barrier in each."""
    ifs = lines(count, lambda i, _: f"{control.jump_if('%uniform', f'%end{i}')}\n{WAIT}")
    ends = lines(count, lambda _, j: f"OpBranch %end{count - j}\n%end{count - j} = OpLabel")
    return spliced(ifs + ends)


def exits(count, test):
    """A loop that can be left after each of its barriers."""
    steps = lines(count, lambda *_: f"{WAIT}\n{control.jump_if(test, '%loop_end')}")
    return spliced(control.do_while("%y", steps, name="loop") + "\n")


def tangle(count):
    """Irreducible: each block may go back to the last, or skip the next."""

    def block(i, j):
        return f"""%b{j} = OpLabel
            %v{j} = OpIAdd %uint %x %y
            {WAIT}
            OpSwitch %y %b{j + 1} 1 %b{max(i, 1)} 2 %b{j + 2}"""

    end = f"%b{count + 1} = OpLabel\nOpBranch %b{count + 2}\n%b{count + 2} = OpLabel\n"
    return spliced(f"OpBranch %b1\n{lines(count, block)}{end}")


def wide_switches(count):
    """In a loop, with as many cases as an instruction holds."""
    width = min(count, 16000)
    switches = lines(count // width, lambda *_: control.switch("%x", *[WAIT] * width))
    return spliced(control.do_while("%y", switches) + "\n")


def stores(count):
    """To one variable, each under a branch that reads it, and the last decides on a barrier."""

    def step(i, _):
        return f"""%old{i} = OpLoad %uint %v
            %new{i} = OpIAdd %uint %old{i} %y
            %t{i} = OpIEqual %bool %old{i} %y
            {control.when(f"%t{i}", f"OpStore %v %new{i}")}"""

    body = control.do_while("%y", lines(count, step), control.when(f"%t{count - 1}", WAIT))
    return spliced(body + "\n", variables="%v = OpVariable %private_uint Function %uint_0\n")


def call_graph(count, callees):
    """Each function calls `callees(i)` in a loop that waits, with an argument that it is given."""

    def function(i, _):
        made = (f"%r{i}_{n} = OpFunctionCall %void %f{j} %a{i}" for n, j in enumerate(callees(i)))
        return f"""%f{i} = OpFunction %void None %fn_void__uint
            %a{i} = OpFunctionParameter %uint
            %l{i} = OpLabel
            {control.for_loop(f"%a{i}", *made, BARRIER)}
            OpReturn
            OpFunctionEnd"""

    body = f"%r = OpFunctionCall %void %f0 %y\n{WAIT}\n"
    return spliced(body, functions=lines(count, function))


def fast_math_kernels(count):
    """Each has a negative factor of its own, which becomes a hidden constant."""

    def kernel(i, _):
        return f"""%k{i} = OpFunction %void None %fn
            %p{i} = OpFunctionParameter %pointer
            %l{i} = OpLabel
            %ids{i} = OpLoad %v3ulong %ids
            %id{i} = OpCompositeExtract %ulong %ids{i} 0
            %f{i} = OpConvertUToF %float %id{i}
            %r{i} = OpFMul %float %f{i} %factor{i}
            {BARRIER}
            OpStore %p{i} %r{i}
            OpReturn
            OpFunctionEnd"""

    return tools.assemble(
        "OpCapability Addresses\nOpCapability Kernel\nOpCapability Int64\n"
        + "OpMemoryModel Physical64 OpenCL\n"
        + lines(count, lambda i, _: f'OpEntryPoint Kernel %k{i} "k{i}" %ids')
        + "OpDecorate %ids BuiltIn GlobalInvocationId\n"
        + lines(count, lambda i, _: f"OpDecorate %r{i} FPFastMathMode Fast")
        + declarations(
            kernel(0, 1),
            """%ids = OpVariable %input_v3ulong Input
            %pointer = OpTypePointer CrossWorkgroup %float
            %fn = OpTypeFunction %void %pointer""",
        )
        + "\n"
        + lines(count, lambda i, j: f"%factor{i} = OpConstant %float -{j}")
        + lines(count, kernel)
    )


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
    "nested ifs": lambda count: nested_ifs(count // 2),
    "loops in a row": lambda count: repeated(count // 4, lambda: control.for_loop("%y", WAIT)),
    "uniform ifs": lambda count: repeated(count // 2, lambda: control.when("%uniform", WAIT)),
    "early returns": lambda count: repeated(count // 2, lambda: control.leave_if("%uniform", WAIT)),
    "uniform exits": lambda count: exits(count // 2, "%uniform"),
    "divergent exits": lambda count: exits(count // 2, "%c"),
    "tangle": lambda count: tangle(count // 2),
    "wide switches": wide_switches,
    "fast-math kernels": lambda count: fast_math_kernels(count // 5),
    "nested loops around a barrier": lambda count: nested_loops(count, ["%uniform"], WAIT),
    "stores": lambda count: stores(count // 4),
    "deep call graph": lambda count: call_graph(
        count // 5, lambda i: range(i + 1, min(i + 3, count // 5))
    ),
    "wide call graph": lambda count: call_graph(
        count // 5, lambda i: range(1, 1 if i else count // 5)
    ),
}
