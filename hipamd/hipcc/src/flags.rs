//! What each of clang's and AMD's flags is for. In these lists a final `*` matches any ending.

/// Options whose value may be the next argument.
pub const TAKES_VALUE: &str = "-o -x -I -D -U -L -l -B -T -e -u -z -include -include-pch -imacros \
    -isystem -iquote -idirafter -iprefix -iwithprefix -iwithprefixbefore -isysroot --sysroot -MF \
    -MT -MQ -MJ -Xclang -Xlinker -Xassembler -Xpreprocessor -Xarch_* -Xoffload-* -mllvm -target \
    -rpath --param --config --offload-arch -resource-dir --std --stdlib --rtlib --include \
    --serialize-diagnostics";

pub const LINK_ONLY: &str = "-l* -L* -Wl,* -Xlinker -T -e -u -z -rpath -shared -rdynamic -pie \
    -no-pie -static* -fuse-ld=* --ld-path=* -s";

/// What would put paths, instrumentation or a ban on inlining into portable code, or write a file
/// once for each variant.
pub const HOST_ONLY: &str = "-g* -O* -M* -Wp,-M* -v -### -H -emit-llvm -fno-inline* -flto* \
    -fsanitize* -fstack-protector* -fstack-clash-protection -fcf-protection* -fprofile-* \
    -fcoverage-* -ftest-coverage --coverage -pg -finstrument-functions* -ftime-trace* -Xarch_host \
    -save-temps* --save-temps* --serialize-diagnostics -fsave-optimization-record*";

/// Options of AMD's toolchain that change nothing here, as portable code runs on every device.
pub const IGNORED: &str = "--rocm-path=* --hip-path=* --hip-version=* --hip-device-lib* \
    --rocm-device-lib-path=* --hipspv-pass-plugin=* --offload-arch-tool=* --amdgpu-arch-tool=* \
    --offload-compress* --no-offload-compress --offload-new-driver --no-offload-new-driver \
    --offload-jobs=* -parallel-jobs=* --gpu-bundle-output -foffload-lto* -fno-offload-lto \
    -flto-partitions=* -fgpu-sanitize -fno-gpu-sanitize -mcode-object-v* -mno-code-object-v* \
    -mprintf-kind=* -munsafe-fp-atomics -mno-unsafe-fp-atomics -mwavefrontsize* \
    -mno-wavefrontsize* -mcumode -mno-cumode -mtgsplit -mno-tgsplit -mxnack -mno-xnack -msram* \
    -mno-sram* -mamdgpu-* -mno-amdgpu-* -use-staticlib -use-sharedlib --hipcc-func-supp \
    --hipcc-no-func-supp -Xarch_gfx* -Xarch_amdgcn -Xoffload-*";

/// The values of `-mllvm` and `-Xclang` that only AMD's or older releases of clang know.
pub const IGNORED_VALUES: &str = "-amdgpu-* --amdgpu-* -fallow-half-arguments-and-returns";

/// Each is followed by the names of processors, with commas between them.
pub const ARCHITECTURES: &str =
    "--offload-arch --offload-arch=* --amdgpu-target=* --cuda-gpu-arch=* --no-offload-arch=*";

pub fn listed(list: &str, name: &str) -> bool {
    list.split(' ').any(|entry| match entry.strip_suffix('*') {
        Some(start) => name.starts_with(start),
        None => name == entry,
    })
}
