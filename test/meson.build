executable(
  'run-kernel',
  'programs/run_kernel.c',
  launch_sources,
  c_args: '-D_GNU_SOURCE',
  include_directories: launch_includes,
  dependencies: [opencl_headers, dependency('dl')],
)
executable(
  'time-library',
  files('../tools/benchmark/time_library.c', '../tools/benchmark/peer.cpp', 'programs/heap.c'),
  launch_sources,
  c_args: '-D_GNU_SOURCE',
  include_directories: [launch_includes, 'programs'],
  link_args: '-Wl,--wrap=malloc,--wrap=realloc,--wrap=calloc,--wrap=free',
  dependencies: [embedded_core, spirv_tools, opencl_headers, dependency('dl')],
)
