#!/bin/sh
# Runs clr-rs's tests and benchmarks from this folder, on a host without cargo or LLVM.
set -eu
here=$(dirname "$(readlink -f "$0")")

system=usr/lib/x86_64-linux-gnu

if [ ! -d "$here/llvm" ]; then
    # The compiler must find LLVM even where a test has cleared the environment.
    compiler=$here/stage/libexec/clr-rs/clr-compiler
    [ -e "$compiler.real" ] || mv "$compiler" "$compiler.real"
    cat >"$compiler" <<EOF
#!/bin/sh
root="$here/llvm"
export LD_LIBRARY_PATH="\$root/$system" CLR_CLANG_RESOURCE_DIR="\$(realpath "\$root"/usr/lib/llvm-*/lib/clang/[0-9][0-9])"
exec "\$0.real" "\$@"
EOF
    chmod +x "$compiler"
    for deb in "$here"/debs/*.deb; do dpkg -x "$deb" "$here/llvm.new"; done
    mv "$here/llvm.new" "$here/llvm"
fi
# The CUDA toolkit's own OpenCL loader ignores OCL_ICD_VENDORS, so the distribution's goes first.
mkdir -p "$here/loader"
[ ! -e /$system/libOpenCL.so.1 ] || ln -sf /$system/libOpenCL.so.1 "$here/loader"

export CLR_SOURCE_DIR="$here/source" CLR_PREFIX="$here/stage" CLR_CACHE_DIR="${CLR_CACHE_DIR:-$here/cache}"
export OCL_ICD_VENDORS="$here/stage/etc/OpenCL/vendors/amdocl64.icd"
export PATH="$here/stage/bin:$here/tools:$here/llvm/usr/bin:$PATH"
export LD_LIBRARY_PATH="$here/stage/lib:$here/loader:$here/llvm/$system${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"

task=${1:-}
[ $# -eq 0 ] || shift
case $task in
test)
    status=0
    for suite in "$here"/tests/*; do "$suite" "$@" || status=1; done
    exit $status
    ;;
bench) exec clr-bench --device gpu --no-install "$@" ;;
--) exec "$@" ;;
*)
    echo "Usage: run test [FILTER] | run bench [OPTIONS] | run -- COMMAND" >&2
    exit 2
    ;;
esac
