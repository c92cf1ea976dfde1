if not is_posix
  subdir_done()
endif

spirv_tools = dependency('SPIRV-Tools', required: get_option('spirv-tools'))
if spirv_tools.found()
  # For its runtime library only: SPIRV-Tools is C++ behind a C interface.
  add_languages('cpp', native: false)
endif

command_sources = files(
  'command/arguments.c',
  'command/diff.c',
  'command/files.c',
  'command/findings.c',
  'command/inputs.c',
  'command/main.c',
  'command/print.c',
  'command/process.c',
  'command/run.c',
  spirv_tools.found() ? 'command/assembly.c' : 'command/assembly_absent.c',
)
command_args = ['-D_GNU_SOURCE']

launch_sources = files('opencl/launch.c')
launch_includes = include_directories('opencl')

# Relative where it can be, so that an installed tree can move.
layer_rpath = get_option('prefix') / get_option('libdir')
if not get_option('bindir').contains('/') and not fs.is_absolute(get_option('libdir'))
  layer_rpath = '$ORIGIN/..' / get_option('libdir')
endif

command = executable(
  'spv-legalize',
  command_sources,
  c_args: command_args,
  dependencies: [embedded_core, spirv_tools, dependency('dl')],
  link_language: spirv_tools.found() ? 'cpp' : 'c',
  build_rpath: '$ORIGIN/../lib/drivers',
  install_rpath: layer_rpath,
  install: true,
)
meson.override_find_program('spv-legalize', command)
