weft_test(soak footprint.c graphs.c programs.c soak.c)
