tosaref_add_layer(PUBLIC Threads::Threads tosaref_fmt)
