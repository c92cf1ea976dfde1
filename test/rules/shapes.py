"""Small modules from a few lines of assembly, and checks of what a rule makes of them."""

import hashlib
import json
import os
import re
import unittest
from pathlib import Path

from drivers.needs import need
from lab import tools

BARRIER = "OpControlBarrier %uint_2 %uint_2 %uint_272"

# The command, built to validate after each rule and to run assertions, with the pinned validator.
CHECKED = tools.BUILD / "test/spv-legalize-checked"
CHECKED_ENV = {"ASAN_OPTIONS": "detect_leaks=0"}  # the command leaves its memory to exit()
if tools.is_installed("spirv-tools"):
    CHECKED_ENV["SPVL_VALIDATOR"] = str(tools.LAB / "spirv-tools/lib/libSPIRV-Tools-shared.so")

# Heads for what only the pinned SPIRV-Tools accept.
UNTYPED = 'OpCapability UntypedPointersKHR\nOpExtension "SPV_KHR_untyped_pointers"'
ODD_WIDTHS = """OpCapability ArbitraryPrecisionIntegersINTEL
    OpExtension "SPV_INTEL_arbitrary_precision_integers\""""
POINTER_VECTORS = """OpCapability MaskedGatherScatterINTEL
    OpExtension "SPV_INTEL_masked_gather_scatter\""""

SCALARS = {"uchar": 8, "ushort": 16, "uint": 32, "ulong": 64}
FLOATS = {"half": 16, "float": 32, "double": 64}
STORAGES = {"global": "CrossWorkgroup", "private": "Function", "local": "Workgroup"}
STORAGES |= {"generic": "Generic", "constant": "UniformConstant", "input": "Input"}


def implied_declaration(name):
    """Names say what they are: %uint, %u48, %v4float, %uint_7, %float_m1, %a8_uint, %private_pair."""
    head, _, tail = name.partition("_")
    if name in SCALARS or name in FLOATS:
        return f"OpTypeInt {SCALARS[name]} 0" if name in SCALARS else f"OpTypeFloat {FLOATS[name]}"
    if match := re.fullmatch(r"u(\d+)", name):
        return f"OpTypeInt {match[1]} 0"
    if head == "untyped":
        return f"OpTypeUntypedPointerKHR {STORAGES[tail]}"
    if head in SCALARS or head in FLOATS:
        return f"OpConstant %{head} {tail.replace('m', '-')}"
    if head in STORAGES and tail:
        return f"OpTypePointer {STORAGES[head]} %{tail}"
    if head in ("null", "undef"):
        return f"{'OpConstantNull' if head == 'null' else 'OpUndef'} %{tail}"
    if match := re.fullmatch(r"v(\d+)(\w+)", name):
        return f"OpTypeVector %{match[2]} {match[1]}"
    if match := re.fullmatch(r"a(\d+)_(\w+)", name):
        return f"OpTypeArray %{match[2]} %uint_{match[1]}"
    if head == "fn":
        return "OpTypeFunction " + " ".join("%" + part for part in tail.split("__"))
    known = {"void": "OpTypeVoid", "bool": "OpTypeBool", "pair": "OpTypeStruct %uint %uint"}
    return known.get(name)


def declarations(text, explicit):
    """Each global that `text` uses, after those that it uses itself."""
    given = dict(re.findall(r"%(\w+) = (.*)", explicit))
    written = {}

    def declare(name):
        definition = given.get(name) or implied_declaration(name)
        if definition and name not in written:
            for used in re.findall(r"%(\w+)", definition):
                declare(used)
            written[name] = f"%{name} = {definition}"

    for name in [*given, *re.findall(r"%(\w+)", text)]:
        declare(name)
    return "\n".join(written.values())


def split_variables(body):
    """The variables, which must start their function, and the rest."""
    variable = r"(?m)^.*Op(?:Untyped)?Variable.*$"
    return "\n".join(re.findall(variable, body)), re.sub(variable, "", body)


def module(body, globals="", functions="", head="", notes="", version="1.4", bits=64, params=""):
    """Kernel k(%out, %in), with %id and the pointer %own into %in.

    The uint %x, the float %f and the bool %c are divergent. The uint %y and the bool %uniform are not.
    """
    if any(pinned in head for pinned in (UNTYPED, ODD_WIDTHS, POINTER_VECTORS)):
        need("spirv-tools")
    size = "ulong" if bits == 64 else "uint"
    variables, body = split_variables(body)
    extra = re.findall(r"OpFunctionParameter %(\w+)", params)
    code = f"""{functions}
        %k = OpFunction %void None %{"__".join(["fn_void", "global_uint", "global_uint", *extra])}
        %out = OpFunctionParameter %global_uint
        %in = OpFunctionParameter %global_uint
        {params}
        %entry = OpLabel
        {variables}
        %ids = OpLoad %v3{size} %ids_variable
        %id = OpCompositeExtract %{size} %ids 0
        %own = OpInBoundsPtrAccessChain %global_uint %in %id
        %x = OpLoad %uint %own Volatile
        %y = OpLoad %uint %in Volatile
        %f = OpConvertUToF %float %x
        %c = OpULessThan %bool %x %y
        %uniform = OpUGreaterThan %bool %y %uint_2
        {body}
        OpReturn
        OpFunctionEnd"""
    globals += f"\n%ids_variable = OpVariable %input_v3{size} Input"
    interface = " ".join(
        re.findall(r"(%\w+) = Op(?:Untyped)?Variable", globals)[0 if version >= "1.4" else -1 :]
    )
    capabilities = "Addresses Linkage Kernel Int8 Int16 Int64 Float16 Float64 GenericPointer Groups"
    return tools.assemble(
        f"""{" ".join("OpCapability " + name for name in capabilities.split())}
        {head}
        %cl = OpExtInstImport "OpenCL.std"
        OpMemoryModel Physical{bits} OpenCL
        OpEntryPoint Kernel %k "k" {interface}
        {notes}
        OpDecorate %ids_variable BuiltIn GlobalInvocationId
        {declarations(code, globals)}
        {code}""",
        version,
    )


def edited(binary, old, new):
    """For what module() cannot write."""
    text = tools.disassemble(binary)
    assert old in text, text
    return tools.assemble(text.replace(old, new, 1), tools.version_of(binary))


def helper(name, control="None", body="", returns="uint", takes="uint"):
    """A function whose parameter is %NAME_x."""
    return f"""%{name} = OpFunction %{returns} {control} %fn_{returns}__{takes}
        %{name}_x = OpFunctionParameter %{takes}
        %{name}_entry = OpLabel
        {body}
        OpReturnValue %null_{returns}
        OpFunctionEnd
        """


def legalize(binary, *options):
    return tools.output([CHECKED, "--quiet", *options, "-", "-o", "-"], binary, env=CHECKED_ENV)


def findings(binary, *options):
    result = tools.run([CHECKED, "--report=json", *options, "-"], binary, env=CHECKED_ENV)
    assert result.stdout, result.stderr.decode()
    return json.loads(result.stdout)["files"][0]["findings"]


class Shapes(unittest.TestCase):
    rule = ""
    loses = False  # and so is off by default
    maxDiff = None

    def only(self):
        return ["--disable=all", f"--enable={self.rule}"]

    def admit(self, binary):
        self.assertEqual(tools.invalidity(binary), "", "the test's own module")
        if folder := os.environ.get("SPVL_SAVE_MODULES"):
            Path(folder, hashlib.sha256(binary).hexdigest()[:16]).write_bytes(binary)

    def rewrite(self, *args, **kwargs):
        """The assembly after this rule. With it alone and with all, the output is valid and final."""
        binary = module(*args, **kwargs)
        self.admit(binary)
        return self.settle(binary)

    def repair(self, complaint, *args, **kwargs):
        """The same for a module that the validator refuses with `complaint`."""
        need("spirv-tools")
        binary = module(*args, **kwargs)
        self.assertIn(complaint, tools.invalidity(binary))
        return self.settle(binary)

    def settle(self, binary):
        if self.loses:
            rewritten = [each["rule"] for each in findings(binary) if not each["left_because"]]
            self.assertNotIn(self.rule, rewritten, "it is on by default")
        for options in ([f"--enable={self.rule}"] if self.loses else [], self.only()):
            legal = legalize(binary, *options)
            self.assertNotEqual(legal, binary)
            self.assertEqual(tools.invalidity(legal), "")
            self.assertEqual(legalize(legal, *options), legal, "a second run changes it")
        return tools.disassemble(legal)

    def assert_untouched(self, *args, **kwargs):
        binary = module(*args, **kwargs)
        self.admit(binary)
        self.assertEqual(legalize(binary, *self.only()), binary)

    def subtests(self, named, check, **kwargs):
        """Runs `check` on each body, or on each dictionary of arguments for module()."""
        for name, parts in named.items():
            with self.subTest(name):
                check(**kwargs | (parts if isinstance(parts, dict) else {"body": parts}))

    def assert_left(self, reason, *args, **kwargs):
        binary = module(*args, **kwargs)
        self.admit(binary)
        self.assert_reported(reason, binary)

    def assert_reported(self, reason, binary):
        reasons = [finding["left_because"] or "" for finding in findings(binary, *self.only())]
        self.assertIn(reason, " ".join(reasons))

    def assert_shape(self, assembly, pattern):
        """The pattern's lines occur in order. $name is one id throughout, and _ is any word."""
        expression, seen = "", set()
        for line in pattern.strip().splitlines():
            words = []
            for word in line.split():
                name = word[1:]
                if word.startswith("$"):
                    words.append(f"(?P={name})" if name in seen else rf"(?P<{name}>%\w+)")
                    seen.add(name)
                else:
                    words.append(r"\S+" if word == "_" else re.escape(word))
            expression += r"(?:.*\n)*?(?:%\w+ = )?" + " ".join(words) + r"\n"
        self.assertTrue(re.match(expression, assembly), f"no\n{pattern}\nin\n{assembly}")
