from .kernels import Kernel


def missing_feature(driver: str, kernel: Kernel) -> str:
    return ""
