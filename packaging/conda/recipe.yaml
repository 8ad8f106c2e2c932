# `tools/package conda` builds the portable tree, and then this recipe with rattler-build. The
# recipe compiles nothing itself, since Weft's built-ins need libclc, which conda-forge lacks.
package:
  name: weft-opencl
  version: ${{ env.get("WEFT_VERSION") }}

source:
  - path: ${{ env.get("WEFT_TREE") }}
    target_directory: tree
    use_gitignore: false
  - path: ../../tests/packaging/kernel.py

build:
  script:
    - cp -a tree/. "$PREFIX"
    # conda rewrites the prefix in this file when it installs the package.
    - '"$PREFIX/bin/weft" register "$PREFIX/etc/OpenCL/vendors"'
  dynamic_linking:
    binary_relocation: false # they load nothing from the prefix

requirements:
  run:
    - __glibc >=2.28
    - ocl-icd

tests:
  - requirements:
      run: [pyopencl]
    files:
      source: [kernel.py]
    script:
      - python kernel.py "$PREFIX/lib/weft"
      - weft run python kernel.py "$PREFIX/lib/weft"
      - weftc --version

about:
  summary: OpenCL driver for CPUs
  license: >-
    MIT AND Apache-2.0 WITH LLVM-exception AND Apache-2.0 AND BSD-2-Clause AND BSD-3-Clause AND Zlib
    AND GPL-3.0-or-later WITH GCC-exception-3.1
  license_file:
    - tree/share/doc/weft/copyright
    - tree/share/doc/weft/licences/
