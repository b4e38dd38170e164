//! hipify's lexers, and the translators on top of them. The first byte chooses the settings.

use hipify::cpp::{self, File, Settings};
use hipify::names::Libraries;
use hipify::{Translation, cmake};

const CUDA: &str = r#"#include <cuda_runtime.h>
#if __has_include("cublas_v2.h") // cudaFree
#define CALL(x) cuda##x /* a */ 1'0e+3 'a'
#endif
namespace n { struct S { cudaError_t e; enum { cudaSuccess }; }; typedef cub::A<int> B; }
template <class T> __global__ void k(T *a) { asm("bar.sync 0;"); a[threadIdx.x % 32] = __sinf(1); }
int main() { k<S<int>><<<dim3(1, 2), 32, 0, s>>>(R"x(cudaFree)x", "cudaMalloc\n");
  cudaMemcpyToSymbol(v, &a, 4); cudaLaunchKernel(k, g, b, p); cuda\
Free(0); }
"#;

const CMAKE: &str = r#"project(a CUDA) # project(b CUDA)
find_package(CUDAToolkit REQUIRED)
#[=[ ) ]=]
set(CMAKE_CUDA_FLAGS "-G -arch=sm_80 \"")
if((CUDA_FOUND))
  cuda_add_executable(a a.cu [[b.cu]] ${S})
  target_link_libraries(a CUDA::cublas)
endif()
set_property(TARGET a PROPERTY CUDA_SEPARABLE_COMPILATION ON)
add_custom_command(COMMAND ${CMAKE_CUDA_COMPILER} -fatbin -gencode=a,b a.cu)
"#;

pub fn seeds() -> Vec<Vec<u8>> {
    let seeds = [(0, CUDA), (0b0111, CUDA), (0b1_1011, CUDA), (0, CMAKE)];
    let seed = |(settings, text): (u8, &str)| [&[settings], text.as_bytes()].concat();
    seeds.map(seed).into()
}

/// Edits are in order, disjoint and inside the text, and so are the places of notes.
pub fn check(bytes: &[u8]) -> bool {
    let Some((&choice, text)) = bytes.split_first() else {
        return false;
    };
    let libraries = [Libraries::Hip, Libraries::Roc, Libraries::Miopen][choice as usize / 16 % 3];
    let [launches, strings, is_cu, is_c] = [1, 2, 4, 8].map(|bit| choice & bit != 0);
    let settings = Settings {
        libraries,
        launches,
        strings,
    };
    let file = File {
        is_cu,
        is_c,
        folder: None,
    };
    let changes = |translation: Translation| {
        assert!(translation.notes.iter().all(|note| note.at <= text.len()));
        // Applying panics on an edit that is out of place.
        translation.apply(text) != text
    };
    changes(cpp::translate(text, file, settings)) | changes(cmake::translate(text, libraries))
}
