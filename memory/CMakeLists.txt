weft_module(memory support)
