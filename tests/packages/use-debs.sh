#!/bin/sh
# Runs inside a clean root, with the debs in /srv/repository. Each package is used straight after
# it is installed, so that a later one cannot make up for a missing dependency.
set -eu
export PATH=/usr/sbin:/usr/bin:/sbin:/bin DEBIAN_FRONTEND=noninteractive
ours='rocclr rocm-opencl rocm-opencl-dev hip-runtime-amd hip-dev hipify'

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

apt_get() {
    echo "== apt-get $*"
    apt-get --yes --no-install-recommends "$@" >/tmp/apt.log 2>&1 || fail "$(cat /tmp/apt.log)"
}

installed() {
    [ "$(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null)" = installed ]
}

# Runs a command as an ordinary user, under a hang guard, and keeps what it prints for `printed`.
as_user() {
    echo "== $*"
    timeout 3600 runuser --user tester -- env --chdir=/home/tester HOME=/home/tester "$@" \
        >/tmp/output 2>&1 || fail "$*: $(cat /tmp/output)"
    cat /tmp/output
}

printed() {
    grep -Eq "$1" /tmp/output
}

useradd --create-home tester
chmod -R a+rX /srv/repository
echo 'deb [trusted=yes] file:/srv/repository ./' >/etc/apt/sources.list.d/clr-rs.list
apt_get update

apt_get install hipify
! installed rocclr || fail 'hipify pulled in the runtime'
echo 'cudaFree(0);' >/tmp/example.cu
as_user hipify-perl /tmp/example.cu
printed '^hipFree' || fail 'hipify translated nothing'

! installed ocl-icd-libopencl1 || fail 'the root is not clean'
apt_get install rocm-opencl
installed ocl-icd-libopencl1 || fail 'rocm-opencl did not pull in the loader'
as_user clr doctor

apt_get install clinfo clpeak
as_user clinfo --list
printed '^Platform #0: clr-rs$' && printed 'Device #0' || fail 'clinfo lists no device of ours'
! printed 'Platform #1' || fail 'clinfo lists a second platform'
as_user clinfo
! printed ': error -?[0-9]+>|size mismatch' || fail 'a query of clinfo failed'

# clpeak exits with 0 whatever happens. Its options are split into words on purpose.
as_user clpeak $(cat /srv/repository/clpeak-options)
printed ' : [0-9]+\.[0-9]+' || fail 'clpeak measured nothing'
! printed '\(-[0-9]+\)|Build Log|Tests skipped' || fail 'a test of clpeak failed'

apt_get install hip-runtime-amd
for library in libamdhip64.so.6 libamdhip64.so.7 libhiprtc.so.6 libhiprtc.so.7; do
    ldconfig --print-cache | grep -q "$library " || fail "$library is missing"
done

apt_get install hip-dev
as_user hipcc /usr/share/doc/hip-dev/examples/saxpy.hip -o hip-saxpy
as_user ./hip-saxpy

apt_get install cmake make
mkdir /tmp/project
cat >/tmp/project/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.21)
project(example HIP)
find_package(hiprtc REQUIRED)
add_executable(saxpy /usr/share/doc/hip-dev/examples/saxpy.hip)
target_link_libraries(saxpy hiprtc::hiprtc)
END
as_user cmake -S /tmp/project -B build
as_user cmake --build build
as_user build/saxpy

apt_get install rocm-opencl-dev gcc
as_user gcc /usr/share/doc/rocm-opencl-dev/examples/saxpy.c -o opencl-saxpy -lOpenCL -lm
as_user ./opencl-saxpy

apt_get purge rocm-opencl-dev rocm-opencl hip-dev
as_user ./hip-saxpy

apt_get purge $ours
left=$(find /etc /usr -name '*clr*' -o -name '*amdocl*' -o -name '*amdhip*' -o -name '*hiprtc*' | grep -v '^/etc/apt/' || true)
[ -z "$left" ] || fail "purging left $left"
echo '== The packages work'
