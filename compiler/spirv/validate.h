#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define SPIRV_HEADER_WORDS 5

// Checks the header, then runs SPIRV-Tools' validator. Says what is wrong in the log.
bool spirv_validate(const uint32_t *words, size_t count, FILE *log);
