use clr_test_kernels::{Case, GRIDS, generate};

/// `CLR_TEST_SEEDS=FIRST..END` tries other kernels.
fn seeds() -> std::ops::Range<u64> {
    let Ok(setting) = std::env::var("CLR_TEST_SEEDS") else {
        return 0..30;
    };
    let (first, end) = setting
        .split_once("..")
        .expect("CLR_TEST_SEEDS is FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn generated_kernels_agree() {
    for seed in seeds() {
        let grids = [seed, seed / 3 + 1].map(|index| GRIDS[index as usize % GRIDS.len()]);
        generate(seed).check(&grids);
    }
}

/// The first line of a case may say `fibers` if it cannot be vectorized, and `cpu only`.
#[test]
fn awkward_kernels_agree() {
    let folder = std::fs::read_dir(clr_test_support::source("tests/kernels/cases")).unwrap();
    let mut files: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "cl"));
    assert!(!files.is_empty());
    for file in files {
        let (name, text) = (
            file.display().to_string(),
            std::fs::read_to_string(&file).unwrap(),
        );
        let remarks = text.lines().next().unwrap_or_default();
        let (vectorizes, portable) = (!remarks.contains("fibers"), !remarks.contains("cpu only"));
        for output in (Case {
            name,
            text,
            vectorizes,
            portable,
        })
        .check(&GRIDS)
        {
            assert!(
                output.iter().any(|&word| word != 0),
                "{} wrote nothing",
                file.display()
            );
        }
    }
}
