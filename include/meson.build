public_includes = include_directories('.')
install_headers('spv_legalize.h')
