"""Optional features that a driver lacks, so that no rewrite can be expected to help."""

from lab import drivers

from .kernels import Kernel

# By the name of the extension or function that a module holds if it needs the feature.
LACKED_BY = {
    # IGC reads the extension, but has no code for some of it, such as a 33-bit division.
    "SPV_INTEL_arbitrary_precision_integers": drivers.IGC_DRIVERS,
    "_Z33__spirv_BuiltInGlobalInvocationIdi": ["igc-12504"],
}


def missing_feature(driver: str, kernel: Kernel) -> str:
    names = (name for name, lacking in LACKED_BY.items() if driver in lacking)
    return next((name for name in names if name.encode() in kernel.module), "")
