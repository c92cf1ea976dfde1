"""spv-legalize and SPIRV-Tools through ctypes, as a process for each call would take most of the
time."""

import ctypes
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_void_p
from typing import Any

from lab import tools

ENVIRONMENTS = {"1.2": 10, "1.4": 20, "1.6": 24}  # SPV_ENV_UNIVERSAL_1_2 and so on


class Binary(ctypes.Structure):
    _fields_ = (("code", c_void_p), ("word_count", c_size_t))


class Diagnostic(ctypes.Structure):
    _fields_ = (("position", c_size_t * 3), ("error", c_char_p))


def load(path: str, signatures: dict[str, list[Any]]) -> ctypes.CDLL:
    """A signature is the result's type, then the parameters'."""
    library = ctypes.CDLL(path)
    for name, (result, *parameters) in signatures.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, parameters
    return library


class SpirvTools:
    def __init__(self) -> None:
        signatures: dict[str, list[Any]] = {
            "spvContextCreate": [c_void_p, c_int],
            "spvTextToBinary": [c_int, c_void_p, c_char_p, c_size_t, c_void_p, c_void_p],
            "spvValidateBinary": [c_int, c_void_p, c_char_p, c_size_t, c_void_p],
            "spvBinaryDestroy": [None, c_void_p],
            "spvDiagnosticDestroy": [None, c_void_p],
        }
        self.c = load(str(tools.LAB / "spirv-tools/lib/libSPIRV-Tools-shared.so"), signatures)
        self.contexts = {name: self.c.spvContextCreate(n) for name, n in ENVIRONMENTS.items()}

    def assemble(self, text: str, version: str) -> bytes:
        binary, diagnostic, code = POINTER(Binary)(), POINTER(Diagnostic)(), text.encode()
        context = self.contexts[version]
        if self.c.spvTextToBinary(context, code, len(code), byref(binary), byref(diagnostic)):
            raise RuntimeError(diagnostic.contents.error.decode())
        module = ctypes.string_at(binary.contents.code, 4 * binary.contents.word_count)
        self.c.spvBinaryDestroy(binary)
        return module

    def invalidity(self, module: bytes) -> str:
        context, diagnostic = self.contexts["1.6"], POINTER(Diagnostic)()
        failed = self.c.spvValidateBinary(context, module, len(module) // 4, byref(diagnostic))
        said = diagnostic.contents.error.decode(errors="replace") if diagnostic else "invalid"
        self.c.spvDiagnosticDestroy(diagnostic)
        return said if failed else ""


class Legalizer:
    """With one target's rules, or with every rule for ""."""

    def __init__(self, target: str) -> None:
        signatures: dict[str, list[Any]] = {
            "spvl_options_create": [c_void_p],
            "spvl_options_add_target": [c_int, c_void_p, c_char_p],
            "spvl_legalize": [c_int, c_char_p, c_size_t, c_void_p, c_void_p],
            "spvl_result_bytes": [c_void_p, c_void_p],
            "spvl_result_size": [c_size_t, c_void_p],
            "spvl_result_error": [c_char_p, c_void_p],
            "spvl_result_destroy": [None, c_void_p],
        }
        self.c = load(str(tools.BUILD / "lib/libspv-legalize.so"), signatures)
        self.options = self.c.spvl_options_create()
        if target and self.c.spvl_options_add_target(self.options, target.encode()):
            raise ValueError(f"{target} is no target")

    def legalize(self, module: bytes) -> bytes:
        c, result = self.c, c_void_p()
        try:
            if c.spvl_legalize(module, len(module), self.options, byref(result)):
                raise RuntimeError(c.spvl_result_error(result).decode(errors="replace"))
            return ctypes.string_at(c.spvl_result_bytes(result), c.spvl_result_size(result))
        finally:
            c.spvl_result_destroy(result)
