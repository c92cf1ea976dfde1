executable(
  'run-kernel',
  'programs/run_kernel.c',
  launch_sources,
  c_args: '-D_GNU_SOURCE',
  include_directories: launch_includes,
  dependencies: [opencl_headers, dependency('dl')],
)
