//! Chooses a processor and a version of PTX that both LLVM and the driver know.

use crate::llvm::Machine;
use anyhow::{Context, Result};

/// Each processor with the first version of PTX that has it. Later GPUs run its PTX too.
const PROCESSORS: [(u32, u32); 14] = [
    (50, 40),
    (70, 60),
    (72, 61),
    (75, 63),
    (80, 70),
    (86, 71),
    (87, 74),
    (89, 78),
    (90, 78),
    (100, 86),
    (103, 88),
    (110, 90),
    (120, 87),
    (121, 88),
];

pub fn machine(sm: u32, driver: u32) -> Result<Machine> {
    let (sm, ptx) = choose(sm, driver)
        .with_context(|| format!("there is no PTX for sm_{sm} on CUDA version {driver}"))?;
    Machine::new(
        "nvptx64-nvidia-cuda",
        &format!("sm_{sm}"),
        &format!("+ptx{ptx}"),
    )
}

fn choose(sm: u32, driver: u32) -> Option<(u32, u32)> {
    let ptx = match (driver / 1000, driver % 1000 / 10) {
        (..11, _) => return None,
        (11, minor) => 70 + minor.min(8),
        (12, minor @ ..6) => 80 + minor,
        // CUDA 12.6 brought no new version.
        (12, minor) => 79 + minor.min(9),
        _ => 90,
    };
    let usable = PROCESSORS
        .into_iter()
        .rfind(|&(known, since)| known <= sm && since <= ptx);
    usable.map(|(sm, _)| (sm, ptx))
}

#[cfg(test)]
mod tests {
    use super::choose;

    #[test]
    fn neither_the_gpu_nor_the_driver_is_outrun() {
        assert_eq!(choose(90, 13000), Some((90, 90)));
        assert_eq!(choose(90, 12060), Some((90, 85)));
        assert_eq!(choose(90, 11040), Some((87, 74)));
        assert_eq!(choose(101, 12080), Some((100, 87)));
        assert_eq!(choose(140, 15020), Some((121, 90)));
        assert_eq!(choose(70, 10020), None);
    }
}
