"""The slow checks of the packages, which tools/packages/check runs."""
