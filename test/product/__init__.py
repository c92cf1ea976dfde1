"""The library, the command and the packages, with no driver."""
