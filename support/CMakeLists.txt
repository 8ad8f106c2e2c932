weft_module(support)
