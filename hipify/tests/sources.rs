//! What the translators make of particular texts.

use hipify::cpp::{self, File, Settings};
use hipify::names::{self, Libraries};
use hipify::{Concern, cmake};

const RUNTIME: &str = "#include \"hip/hip_runtime.h\"\n";

fn translated(source: &str, file: File, settings: Settings) -> String {
    let translation = cpp::translate(source.as_bytes(), file, settings);
    String::from_utf8(translation.apply(source.as_bytes())).unwrap()
}

/// In `pattern`, `@` is a `cuda` that must become `hip`. Everything else must stay.
#[track_caller]
fn check(pattern: &str) {
    let result = translated(
        &pattern.replace('@', "cuda"),
        File::default(),
        Settings::default(),
    );
    assert_eq!(result, pattern.replace('@', "hip"));
}

#[track_caller]
fn becomes(settings: Settings, source: &str, expected: &str) {
    let result = translated(source, File::default(), settings);
    assert_eq!(result.trim_start_matches(RUNTIME), expected);
}

#[test]
fn comments_and_literals_stay() {
    check("@Free(p); // cudaFree \\\n cudaFree\n/* cudaFree */ @Free(\"cudaFree \\\" cudaFree\");");
    check("R\"x(cudaFree )\" cudaFree)x\" @Free u8R\"(\ncudaFree)\\\n\" cudaFree)\" @Free");
    check("f('\"', @Success, 1'000, @Success, '\\'', @Success); my_cudaFree(); cudaFreed();");
    check("/\\\n* cudaFree *\\\r\n/ @Free");
    check("#error cudaFree isn't here\n@Free(p);");
}

#[test]
fn every_branch_and_macro_body_is_translated() {
    check("#if 0\n#include <missing.h>\nit's\n@Free(p);\n#else\n@Malloc(&p, 1);\n#endif\n");
    check("#define FREE(p) do { \\\n  @Free(p); \\\n} while (0)\n#define STATUS ::@Success");
    becomes(
        Settings::default(),
        "cuda\\\r\nFree(p);",
        "hipFree\\\r\n(p);",
    );
}

#[test]
fn a_users_own_names_stay() {
    check("a.cudaFree(); b->cudaFree(); my::cudaFree(); T<int>::cudaFree(); return ::@Free(p);");
    check(
        "struct A { void f() { cudaFree(); ::@Free(p); } @Error_t cudaFree(); @Stream_t s; };\nvoid A::g() { cudaFree(); } void h() { @Free(p); }",
    );
    check(
        "namespace my { int cudaMalloc(int); int x = cudaMalloc(1); } namespace other { int y = @Malloc(p, 1); }",
    );
    check("enum class Status { cudaSuccess }; auto a = Status::cudaSuccess; auto b = @Success;");
    check(
        "struct Api { @Error_t (*cudaFree)(void*); decltype(&@Malloc) cudaMalloc; @Extent cudaExtent; };",
    );
    check("struct A { A() : cudaSuccess(0) {} int cudaSuccess; int x = a * @MemcpyDefault; };");
    check("void f() { @Error_t cudaError = g(); h(cudaError); } int cub = 1, texture;");
    check("namespace n { auto f() -> @Error_t; const @Stream_t s; extern int @Free(void*); }");
    check("auto kind = @MemcpyKind::@MemcpyDefault; if (a > ::@Success) {}");
    check(
        "struct A {\n#if X\nvoid f() {\n#else\nvoid f(int) {\n#endif\n} int cudaFree; }; int x = @Free(p);",
    );
}

#[test]
fn includes_and_libraries() {
    let source = "# include <cublas_v2.h>\n#include \"my/cuda.h\"\n#if __has_include(<nccl.h>)\ncublasCreate(cub::Sum, cudnnCreate)";
    let with = |libraries| Settings {
        libraries,
        ..Settings::default()
    };
    let expected = |blas, create, dnn| {
        format!(
            "# include <{blas}/{blas}.h>\n#include \"my/cuda.h\"\n#if __has_include(<rccl/rccl.h>)\n{create}(hipcub::Sum, {dnn}Create)"
        )
    };
    becomes(
        with(Libraries::Hip),
        source,
        &expected("hipblas", "hipblasCreate", "hipdnn"),
    );
    becomes(
        with(Libraries::Miopen),
        source,
        &expected("hipblas", "hipblasCreate", "miopen"),
    );
    becomes(
        with(Libraries::Roc),
        source,
        &expected("rocblas", "rocblas_create_handle", "miopen"),
    );
}

#[test]
fn the_runtime_header_is_added_where_nvcc_implied_it() {
    let cu = File {
        is_cu: true,
        ..File::default()
    };
    let ported = |source, file| translated(source, file, Settings::default());
    assert_eq!(ported("cudaFree(p);", cu), format!("{RUNTIME}hipFree(p);"));
    assert_eq!(
        ported("#include <cuda.h>\n__global__", cu),
        "#include <hip/hip_runtime.h>\n__global__"
    );
    assert_eq!(
        ported("__global__\r\n", File::default()),
        "#include \"hip/hip_runtime.h\"\r\n__global__\r\n"
    );
    check("#define __global__\n");
}

#[test]
fn strings_change_on_request() {
    let settings = Settings {
        strings: true,
        ..Settings::default()
    };
    becomes(
        settings,
        "\"\\ncudaFree failed\" // cudaFree",
        "\"\\nhipFree failed\" // cudaFree",
    );
}

#[test]
fn arguments_are_adapted() {
    becomes(
        Settings::default(),
        "cuOccupancyMaxPotentialBlockSize(&g, &b, f, NULL, 8, 0);",
        "hipModuleOccupancyMaxPotentialBlockSize(&g, &b, f,  8, 0);",
    );
    becomes(
        Settings::default(),
        "cudaEventCreate(&e); cudaEventCreate(&e, f); cudaGraphInstantiate(&x, g, 0);",
        "hipEventCreate(&e); hipEventCreateWithFlags(&e, f); hipGraphInstantiateWithFlags(&x, g, 0);",
    );
    let settings = Settings::default();
    becomes(
        settings,
        "cudaMemcpyFromSymbol(f(a, b), x, 4)",
        "hipMemcpyFromSymbol(f(a, b), HIP_SYMBOL(x), 4)",
    );
    becomes(
        settings,
        "cudaFuncSetCacheConfig(k<1, 2>, c)",
        "hipFuncSetCacheConfig(reinterpret_cast<const void*>(k<1, 2>), c)",
    );
    check("int @MemcpyToSymbol(const void* symbol, int size);");
}

#[test]
fn launches_change_on_request() {
    let settings = Settings {
        launches: true,
        ..Settings::default()
    };
    for (source, expected) in [
        ("k<<<g, b>>>();", "hipLaunchKernelGGL(k, g, b, 0, 0);"),
        (
            "if (x) ::n::k<<<f(1, 2), b >> 1, 8>>>(a);",
            "if (x) hipLaunchKernelGGL(::n::k, f(1, 2), b >> 1, 8, 0, a);",
        ),
        (
            "k<A<1>, 2><<<g, b, 0, s>>>(a);",
            "hipLaunchKernelGGL(HIP_KERNEL_NAME(k<A<1>, 2>), g, b, 0, s, a);",
        ),
        (
            "else (*p)<<<dim3{1, 2}, n<4>>>>(a);",
            "else hipLaunchKernelGGL((*p), (dim3{1, 2}), n<4>, 0, 0, a);",
        ),
        (
            "t->all[i]<<<a < b ? 1 : 2, 1>>>(a);",
            "hipLaunchKernelGGL(t->all[i], a < b ? 1 : 2, 1, 0, 0, a);",
        ),
        (
            "k<<<CONFIG>>>(a); operator<<<T>(a);",
            "k<<<CONFIG>>>(a); operator<<<T>(a);",
        ),
    ] {
        becomes(settings, source, expected);
        becomes(Settings::default(), source, source);
    }
}

#[test]
fn what_needs_a_person_is_noted() {
    let source = "cudaGetExportTable(); asm volatile(\"mov.u32 %0, %%laneid;\"); asm(\"pause\");\n\
        #define WARP_SIZE 32\nthreadIdx.x % 32; bytes / 32; __ballot_sync(0xffffffffu, 1); cuda##Free\n\
        #if CUDART_VERSION\nCUctxCreateParams p;";
    let notes = cpp::translate(source.as_bytes(), File::default(), Settings::default()).notes;
    let notes: Vec<_> = notes
        .iter()
        .map(|note| (note.concern, &*note.subject))
        .collect();
    let expected = [
        (Concern::Unsupported, "cudaGetExportTable"),
        (Concern::InlinePtx, "asm"),
        (Concern::WarpSize, "WARP_SIZE 32"),
        (Concern::WarpSize, "threadIdx.x%32"),
        (Concern::WarpSize, "__ballot_sync"),
        (Concern::PastedName, "cuda"),
        (Concern::Version, "CUDART_VERSION"),
        (Concern::Extension, "CUctxCreateParams"),
    ];
    assert_eq!(notes, expected);
}

#[test]
fn the_tables_are_large_and_consistent() {
    let mut seen = std::collections::HashSet::new();
    for name in names::all() {
        assert!(seen.insert(name.cuda), "{} is listed twice", name.cuda);
        for target in name.hip.into_iter().chain(name.roc) {
            let next = names::identifier(target.as_bytes());
            let is_final = next.is_none_or(|next| next.hip == Some(target) && next.roc.is_none());
            assert!(
                is_final || target == name.cuda,
                "{target} would be translated again"
            );
        }
    }
    assert!(names::all().filter(|name| name.hip.is_some()).count() >= 4_997);
}

#[track_caller]
fn cmake_becomes(source: &str, expected: &str) {
    for text in [source, expected].map(str::as_bytes) {
        let result = cmake::translate(text, Libraries::Hip).apply(text);
        assert_eq!(String::from_utf8(result).unwrap(), expected);
    }
}

#[test]
fn cmake_with_cuda_as_a_language() {
    cmake_becomes(
        r#"project(CUDA LANGUAGES CXX CUDA) # CUDA_FOUND
find_package(CUDAToolkit 12.0 REQUIRED)
set(CMAKE_CUDA_FLAGS "${CMAKE_CUDA_FLAGS} -G --extended-lambda")
  add_executable(a a.cu b.cpp)
  target_link_libraries(a CUDA::cudart CUDA::cublas)
target_compile_options(a PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-use_fast_math>)
"#,
        r#"project(CUDA LANGUAGES CXX HIP) # CUDA_FOUND
find_package(hip REQUIRED)
set(CMAKE_HIP_FLAGS "${CMAKE_HIP_FLAGS} -g ")
  add_executable(a a.cu b.cpp)
  set_source_files_properties(a.cu PROPERTIES LANGUAGE HIP)
  find_package(hipblas REQUIRED)
  target_link_libraries(a hip::host roc::hipblas)
target_compile_options(a PRIVATE $<$<COMPILE_LANGUAGE:HIP>:-ffast-math>)
"#,
    );
}

#[test]
fn cmake_with_findcuda() {
    cmake_becomes(
        "link_libraries(${CUDA_LIBRARIES})",
        "link_libraries(hip::host)",
    );
    cmake_becomes(
        "FIND_PACKAGE(CUDA REQUIRED)\nCUDA_ADD_LIBRARY(a STATIC ${FILES} a.cu)\n#[[\nproject(a CUDA)]]",
        r#"FIND_PACKAGE(hip REQUIRED)
enable_language(HIP)
ADD_LIBRARY(a STATIC ${FILES} a.cu)
set(HIPIFY_SOURCES ${FILES} a.cu)
list(FILTER HIPIFY_SOURCES INCLUDE REGEX "[.]cu$")
set_source_files_properties(${HIPIFY_SOURCES} PROPERTIES LANGUAGE HIP)
target_link_libraries(a hip::host)
#[[
project(a CUDA)]]"#,
    );
}

#[test]
fn cmake_with_modules_and_separable_code() {
    cmake_becomes(
        r#"set(CMAKE_CUDA_FLAGS "-arch=sm_80 -gencode arch=compute_${A},code=sm_${A} -O2")
add_custom_command(OUTPUT k.bin COMMAND ${CMAKE_CUDA_COMPILER} -fatbin k.cu -o k.bin)
set_target_properties(a PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
set_target_properties(b PROPERTIES CUDA_SEPARABLE_COMPILATION ${MAYBE})"#,
        r#"set(CMAKE_HIP_FLAGS "  -O2")
add_custom_command(OUTPUT k.bin COMMAND ${CMAKE_HIP_COMPILER} -x hip -c --cuda-device-only k.cu -o k.bin)
set_target_properties(a PROPERTIES HIP_SEPARABLE_COMPILATION ON)
target_compile_options(a PRIVATE $<$<COMPILE_LANGUAGE:HIP>:-fgpu-rdc>)
target_link_options(a PUBLIC $<$<LINK_LANGUAGE:HIP>:-fgpu-rdc>)
set_target_properties(b PROPERTIES CUDA_SEPARABLE_COMPILATION ${MAYBE})"#,
    );
}
