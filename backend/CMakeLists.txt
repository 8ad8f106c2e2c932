weft_module(backend memory support compiler/abi)
