weft_module(support compiler/abi)
