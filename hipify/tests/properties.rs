//! Seeded tests over generated text.

use fastrand::Rng;
use hipify::cmake;
use hipify::cpp::{self, File, Settings};
use hipify::names::{self, Libraries};

const SEEDS: u64 = 4_000;

/// Pieces without a CUDA name, separated by `~`.
const PLAIN: &str = " ~\n~\r\n~\\\n~\t~(~)~{~}~[~]~<~>~,~;~::~.~->~*~&~=~#~##~\"~'~\\~//~/*~*/~R\"(~)\"~\
    R\"x(~)x\"~1'0~32~x~k~A~é~struct ~namespace ~enum ~class ~typedef ~return ~int ~decltype~asm~\
    operator~\n#define ~\n#if ~\n#else\n~\n#endif\n~\n#include ~\n#error ~<vector>~cudaish ";
const CUDA: &str = "cudaFree~cudaError_t~cudaMemcpyToSymbol(~cudaLaunchKernel(~cub~__global__~<<<~>>>~\
    k<<<1, 2>>>(~k<A, 1><<<g, b, 0>>>(x);~<cuda.h>~\"cublas_v2.h\"~cuda\\\nMalloc";
const CMAKE: &str = "project(a CUDA)~find_package(CUDA 9)~find_package(CUDAToolkit REQUIRED)~\
    cuda_add_executable(a a.cu)~add_library(b ${S})~target_sources(b PRIVATE \"b c.cu\")~\
    target_link_libraries(a CUDA::cublas)~set(CMAKE_CUDA_FLAGS \"-G -arch=sm_80\")~if(CUDA_FOUND)~\
    set_property(TARGET a PROPERTY CUDA_SEPARABLE_COMPILATION ON)~list(APPEND F -gencode=a,b)~\
    add_custom_command(COMMAND ${CMAKE_CUDA_COMPILER} -fatbin a.cu)~\
    # project(a CUDA)~#[=[ ) ]=]~message([[CUDA_FOUND]])";

fn pieces(lists: &[&'static str]) -> Vec<&'static str> {
    lists.iter().flat_map(|list| list.split('~')).collect()
}

fn text(rng: &mut Rng, pieces: &[&str], separator: &str) -> Vec<u8> {
    let chosen = (0..rng.usize(..60)).map(|_| pieces[rng.usize(..pieces.len())]);
    chosen.collect::<Vec<_>>().join(separator).into()
}

fn translator(rng: &mut Rng, launches: bool) -> impl Fn(&[u8]) -> Vec<u8> + use<> {
    let libraries = [Libraries::Hip, Libraries::Roc, Libraries::Miopen][rng.usize(..3)];
    let settings = Settings {
        libraries,
        launches,
        strings: rng.bool(),
    };
    let file = File {
        is_cu: rng.bool(),
        ..File::default()
    };
    move |text| cpp::translate(text, file, settings).apply(text)
}

fn port_cmake(text: &[u8]) -> Vec<u8> {
    cmake::translate(text, Libraries::Hip).apply(text)
}

#[track_caller]
fn assert_same(seed: u64, a: &[u8], b: &[u8]) {
    assert_eq!(
        String::from_utf8_lossy(a),
        String::from_utf8_lossy(b),
        "seed {seed}"
    );
}

#[test]
fn conversion_is_idempotent() {
    let known: Vec<_> = names::all().map(|name| name.cuda).collect();
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let mut pieces = pieces(&[PLAIN, CUDA]);
        pieces.extend((0..10).map(|_| known[rng.usize(..known.len())]));
        let port = translator(rng, seed % 2 == 0);
        let once = port(&text(rng, &pieces, if seed % 3 == 0 { "" } else { " " }));
        assert_same(seed, &once, &port(&once));
    }
}

#[test]
fn cmake_conversion_is_idempotent() {
    for seed in 0..SEEDS / 4 {
        let once = port_cmake(&text(&mut Rng::with_seed(seed), &pieces(&[CMAKE]), "\n"));
        assert_same(seed, &once, &port_cmake(&once));
    }
}

#[test]
fn source_without_cuda_names_is_unchanged() {
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let source = text(rng, &pieces(&[PLAIN]), "");
        let joined = String::from_utf8_lossy(&source).replace("\\\n", "");
        if !joined.contains("<<<") {
            assert_same(seed, &source, &translator(rng, true)(&source));
            assert_same(seed, &source, &port_cmake(&source));
        }
    }
}

#[test]
fn no_input_panics() {
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let mut source = text(rng, &pieces(&[PLAIN, CUDA, CMAKE]), "");
        for _ in 0..rng.usize(..8) {
            source.insert(rng.usize(..=source.len()), rng.u8(..));
        }
        source.truncate(rng.usize(source.len() / 2..=source.len()));
        // Applying checks that the edits are in order, disjoint and inside the text.
        translator(rng, true)(&source);
        port_cmake(&source);
    }
}
