has_probe = false
# musl lacks fts.h.
if not get_option('command').require(is_linux and cc.has_header('fts.h')).allowed()
  subdir_done()
endif

# SPIRV-Tools is C++ behind a C interface. Its runtime is linked statically because a driver that
# `probe` loads may need a newer one.
spirv_tools = dependency('SPIRV-Tools', required: get_option('spirv-tools'))
if spirv_tools.found()
  spirv_tools = declare_dependency(
    dependencies: [spirv_tools, cc.find_library('stdc++', static: true), cc.find_library('m')],
    link_args: '-static-libgcc',
  )
endif

command_sources = files(
  'command/arguments.c',
  'command/demangle.c',
  'command/diff.c',
  'command/files.c',
  'command/findings.c',
  'command/groups.c',
  'command/inputs.c',
  'command/main.c',
  'command/module_file.c',
  'command/print.c',
  'command/process.c',
  'command/rule_facts.c',
  'command/run.c',
  spirv_tools.found() ? 'command/assembly.c' : 'command/assembly_absent.c',
)
command_args = ['-D_GNU_SOURCE']
if spirv_tools.found()
  command_args += '-DHAVE_DEMANGLER' # in that runtime
endif

launch_sources = files('opencl/launch.c')
launch_includes = include_directories('opencl')

has_probe = opencl.found() and spirv_tools.found()
if has_probe
  command_sources += launch_sources + opencl_context_sources + files(
    'command/probe.c',
    'command/probe_canaries.c',
    'command/probe_modules.c',
    'command/probe_report.c',
    'command/trial.c',
  )
  command_sources += custom_target(
    input: pipeline,
    output: 'canaries.inc',
    depfile: 'canaries.d',
    command: [
      python,
      files('generate/canaries.py'),
      '@OUTPUT@',
      '@DEPFILE@',
      '@INPUT@',
      meson.project_source_root() / 'test/cases',
    ],
  )
  command_args += ['-DHAVE_PROBE', '-Wno-overlength-strings']
endif

# Relative where it can be, so that an installed tree can move.
layer_rpath = get_option('prefix') / get_option('libdir')
if not get_option('bindir').contains('/') and not fs.is_absolute(get_option('libdir'))
  layer_rpath = '$ORIGIN/..' / get_option('libdir')
endif

command = executable(
  'spv-legalize',
  command_sources,
  c_args: command_args,
  include_directories: [launch_includes, include_directories('../lib')],
  dependencies: [embedded_core, front_end, spirv_tools, opencl_headers, dependency('dl')],
  build_rpath: '$ORIGIN/../lib/drivers',
  install_rpath: layer_rpath,
  install: true,
)
meson.override_find_program('spv-legalize', command)
install_man('../docs/spv-legalize.1')
