#!/bin/sh
# Builds the oneDNN checkout in the current folder into ./install. The argument lists, with semicolons, the
# primitives to leave out.
set -eu
# nproc obeys these, which are meant for the kernels.
unset OMP_NUM_THREADS OMP_THREAD_LIMIT

build() {
    cmake -S . -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$PWD/install" -DCMAKE_INSTALL_LIBDIR=lib \
        -DDNNL_BUILD_TESTS=OFF -DDNNL_BUILD_EXAMPLES=OFF -DONEDNN_BUILD_GRAPH=OFF -DDNNL_WERROR=OFF \
        -DCMAKE_PROJECT_INCLUDE="$(dirname "$0")/LeaveOut.cmake" -DBACKLASH_LEAVE_OUT="$1" &&
        cmake --build build --parallel "$(nproc)"
}

if command -v ninja >/dev/null; then export CMAKE_GENERATOR=Ninja; fi
if ! build "${1-}" >build.log 2>&1; then
    cat build.log
    # In this version, what was kept needs something that was left out.
    grep -q undefined.reference build.log && build '' || exit 1
fi
cmake --install build
