tosaref_add_layer(PUBLIC fmt::fmt)
