// The kinds of stray access that one launch made as plain C, as bits.
#pragma once

enum { STRAY_READ = 1, STRAY_WRITE = 2 };
