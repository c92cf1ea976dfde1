project(
  'spv-legalize',
  'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: [
    'c_std=c11',
    'warning_level=3',
    'buildtype=release',
    'default_library=both',
  ],
)

cc = meson.get_compiler('c')
fs = import('fs')
pkgconfig = import('pkgconfig')
python = find_program('python3', native: true)

if host_machine.endian() != 'little'
  error('spv-legalize reads strings in place, which needs a little-endian host')
endif
is_linux = host_machine.system() == 'linux'

add_project_arguments(
  cc.get_supported_arguments(
    '-Wconversion',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wmissing-prototypes',
    '-Wvla',
  ),
  '-DSPVL_VERSION="@0@"'.format(meson.project_version()),
  language: 'c',
)

subdir('include')
subdir('passes')
subdir('lib')
subdir('tools')
if get_option('tests').require(has_probe, error_message: 'they need the command, OpenCL and SPIRV-Tools').allowed()
  subdir('test')
endif
