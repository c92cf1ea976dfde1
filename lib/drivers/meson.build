layer_rpath = ''
