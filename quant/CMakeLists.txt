tosaref_add_layer(PUBLIC tosaref_core PRIVATE PkgConfig::sleef)
