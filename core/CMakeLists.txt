tosaref_add_layer(PUBLIC Threads::Threads fmt::fmt)
