project('example', 'c')

# The installed library, or a copy of it in subprojects/spv-legalize.
executable('filter', 'filter.c', dependencies: dependency('spv-legalize', fallback: 'spv-legalize'))

# Legalize a module while building.
custom_target(
  input: 'kernel.spv',
  output: 'kernel.legal.spv',
  command: [find_program('spv-legalize'), '--quiet', '@INPUT@', '-o', '@OUTPUT@'],
  build_by_default: true,
)
