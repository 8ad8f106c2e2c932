// What the driver and `weftc --serve` say to each other, in the records of support/wire.h. Both
// come from one build, so this may change freely. Below, [...] is a count followed by that many
// items.
//
// request:  version, enum weft_request, background?, seconds allowed, bytes of memory allowed, and:
//   BUILD   working directory, where the driver keeps the source for debuggers (or ""), job
//   KERNEL  shard, kernel name, struct weft_variant, and the launch that asks for it as a struct
//   weft_launch and its argument block, or nothing twice SPIRV   a module to validate
// job:      enum binary_type to make, linking?, options,
//           [enum weft_input, bytes], [header name, text]
//
// reply:    enum weft_status, log, and when it is done:
//   BUILD   [path looked at, struct digest], binary, enum weft_bounds_mode + 1 or 0, width, debug?,
//           argument info?, flushes denormals?,
//           and for an executable: variables, [shard], [kernel]
//   KERNEL  an ELF shared object
//   SPIRV   valid?, [specialisation constant's id, Boolean?, size, offset in the module]
//           or, from a weftc that crashes, the number of the signal alone
// variables: size, bytes in the global address space, leading bytes, [offset, offset it points to],
//           and for the host [name, offset, size, enum weft_access bits]
// shard:    bitcode with some of the kernels, or nothing to mean the binary's own bitcode
// kernel:   shard index, name, attributes, argument block size, required local size (3),
//           required sub-group size and count, dimensions, local bytes, private bytes,
//           enum weft_kernel_flag bits, [name, type name, base type name, kind, offset, size,
//           access, qualifiers, integer?], and for the last of those [holder, offset in it]
#pragma once

// Raise it with each change, so that a driver that outlives an upgrade says what is wrong.
#define WEFT_PROTOCOL_VERSION 7

// In the environment of `weftc --serve`: the id of the process that it serves.
#define WEFT_HOST_VARIABLE "HOST_PROCESS"

// What diagnostics and line tables call the program's own text.
#define WEFT_SOURCE_NAME "<source>"

// The last kernel of a program that has program-scope objects to construct. No source can name it.
#define WEFT_CONSTRUCTOR_KERNEL "weft.construct"

#define WEFT_MAX_SOURCE_BYTES (256 << 20)
#define WEFT_MAX_OPTIONS_BYTES (1 << 20)
#define WEFT_MAX_WIDTH 64

enum weft_request { WEFT_REQUEST_BUILD, WEFT_REQUEST_KERNEL, WEFT_REQUEST_SPIRV };

enum weft_input {
    WEFT_INPUT_SOURCE,
    WEFT_INPUT_BINARY,
    WEFT_INPUT_SPIRV,
    WEFT_INPUT_LLVM, // LLVM's text or bitcode, for the weftc command alone
};

enum weft_status {
    WEFT_STATUS_DONE,
    WEFT_STATUS_FAILED,
    WEFT_STATUS_BAD_OPTIONS,
    WEFT_STATUS_NO_MEMORY, // in the driver; never sent
};

enum weft_kernel_flag {
    WEFT_KERNEL_USES_GROUPS = 1 << 0,
    WEFT_KERNEL_USES_SUB_GROUPS = 1 << 1,
    WEFT_KERNEL_USES_PRINTF = 1 << 2,
    WEFT_KERNEL_USES_VARIABLES = 1 << 3,
    WEFT_KERNEL_NEEDS_UNIFORM_GROUPS = 1 << 4,
    WEFT_KERNEL_USES_STORED_POINTERS = 1 << 5,
};
