"""Other projects' test suites, with and without `spv-legalize run`. Not part of CI."""
