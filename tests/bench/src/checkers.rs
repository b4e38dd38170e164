//! Times the kernels under `clr check` and under Oclgrind. `docs/check.md` has the method.

use std::path::Path;
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use clr_test_support::{Run, scratch, staged};
use serde::{Deserialize, Serialize};

use crate::api::Prepared;
use crate::api::opencl::Session;
use crate::cases::Case;
use crate::options::Options;
use crate::statistics::{geometric_mean, median};
use crate::workload::{Expected, Random, Workload};

/// Where Debian's package has its driver.
const OCLGRIND: &str = "/usr/lib/oclgrind/liboclgrind-rt-icd.so";

/// As much of each range is run as takes `clr check` about this many seconds.
const TARGET: f64 = 0.01;

/// For the kernels that leave it open, where Oclgrind would make groups of one.
const GROUP: usize = 64;

#[derive(Serialize, Deserialize)]
struct Outcome {
    /// The groups that ran in the range's last dimension.
    part: usize,
    /// In seconds: from source text to the end of the first launch less a launch, and a launch.
    build: f64,
    launch: f64,
    /// The elements that were written, or for a histogram the sum of its counts.
    written: u64,
}

pub fn compare(options: &Options) -> Result<()> {
    let peer = options.peer_paths.get("oclgrind");
    let peer = peer.map_or(Path::new(OCLGRIND), |path| path);
    if !peer.exists() {
        println!("oclgrind skipped: there is no {}", peer.display());
    }
    println!("{:34}{:31}Build (ms)", "", "Launch (ms)");
    let heading = ["check", "oclgrind", "ratio", "check", "oclgrind"];
    println!(
        "{:18}{}",
        "",
        heading.map(|it| format!("{it:>10}")).concat()
    );
    let (mut ratios, exe) = (Vec::new(), env::current_exe()?);
    for case in options.cases() {
        let folder = scratch();
        let answer = folder.path().join("answer");
        let measure = |run: Run, platform| -> Result<Outcome> {
            let run = run.args(env::args_os().skip(1));
            let output = run
                .args(["--job", platform, case.name])
                .arg(&answer)
                .output();
            // Oclgrind's findings do not change its status.
            let is_clean = matches!(&*output.stderr, "" | "clr check: no findings\n");
            ensure!(
                output.status.success() && is_clean,
                "{}: {output}",
                case.name
            );
            Ok(postcard::from_bytes(&fs::read(&answer)?)?)
        };
        let check = Run::new(staged("bin/clr")).args(["check", "--"]);
        let ours = measure(check.arg(&exe), "clr-rs")?;
        let mut row = [ours.launch, f64::NAN, f64::NAN, ours.build, f64::NAN];
        if peer.exists() {
            let threads = std::thread::available_parallelism()?.to_string();
            let run = Run::new(&exe).env("OCL_ICD_VENDORS", peer);
            let run = run.env("OCLGRIND_NUM_THREADS", threads);
            let theirs = measure(
                run.env("OCLGRIND_GLOBAL_MEM_SIZE", "2000000000"),
                "Oclgrind",
            )?;
            ensure!(
                ours.written == theirs.written,
                "{}: the results differ",
                case.name
            );
            let ratio = *ratios.push_mut(theirs.launch / ours.launch);
            [row[1], row[2], row[4]] = [theirs.launch, ratio / 1e3, theirs.build];
        }
        let cell = |it: f64| format!("{:>10}", format!("{:.1}", it * 1e3).replace("NaN", "-"));
        println!("{:18}{}", case.name, row.map(cell).concat());
    }
    if let Some(least) = ratios.iter().copied().reduce(f64::min) {
        let (mean, median) = (geometric_mean(&ratios), median(&ratios));
        println!(
            "Oclgrind / check: geometric mean {mean:.1}, median {median:.1}, least {least:.1}"
        );
    }
    Ok(())
}

/// The child process. If there is an answer already, it runs the same part, once.
pub fn work([platform, name, answer]: &[String; 3], options: &Options) -> Result<()> {
    let case = options.cases().find(|case| case.name == name);
    let (case, session) = (
        case.context("no such job")?,
        Session::open(platform, false)?,
    );
    let mut workload = (case.workload)(1, &mut Random::default());
    if workload.local.is_empty() {
        workload.local = vec![GROUP];
    }
    let last = workload.local.len() - 1;
    let whole = workload.global[last] / workload.local[last];
    let mut run = |part: usize, runs| {
        workload.global[last] = part * workload.local[last];
        run_part(&session, case, &workload, part, runs)
    };
    let outcome = match fs::read(answer) {
        Ok(bytes) => run(postcard::from_bytes::<Outcome>(&bytes)?.part, 0)?,
        Err(_) => {
            let Outcome {
                part,
                build,
                launch,
                ..
            } = run(whole.div_ceil(512), 1)?;
            let part = ((part as f64 * TARGET / launch) as usize).clamp(part, whole);
            Outcome {
                build,
                ..run(part, options.runs)?
            }
        }
    };
    Ok(fs::write(answer, postcard::to_stdvec(&outcome)?)?)
}

/// Checks the first launch, and then times `runs` more. If that is none, the first counts.
fn run_part(
    session: &Session,
    case: &Case,
    workload: &Workload,
    part: usize,
    runs: usize,
) -> Result<Outcome> {
    let mut output = workload.expected.initial();
    let buffers = session.upload(workload, &output)?;
    let start = Instant::now();
    let kernel = session.build(case.source, case.name, workload, buffers)?;
    let time = || {
        let start = Instant::now();
        kernel.launch(1).map(|()| start.elapsed().as_secs_f64())
    };
    let (first, total) = (time()?, start.elapsed().as_secs_f64());
    kernel.read(&mut output)?;
    let written = written(&workload.expected, output).context("wrong result")?;
    let times = (0..runs).map(|_| time()).collect::<Result<Vec<_>>>()?;
    let launch = if runs == 0 { first } else { median(&times) };
    Ok(Outcome {
        part,
        build: total - launch,
        launch,
        written,
    })
}

/// Fails unless something was written, and all of that is right.
fn written(expected: &Expected, mut output: Vec<u32>) -> Result<u64> {
    let mut count = 0;
    for (index, word) in output.iter_mut().enumerate() {
        let (amount, filled) = match expected {
            Expected::Counts(counts) => (*word, counts[index].max(*word)),
            _ if *word != !0 => (1, *word),
            Expected::Exact(words) => (0, words[index]),
            Expected::Close(values, _) => (0, values[index].to_bits()),
        };
        (count, *word) = (count + u64::from(amount), filled);
    }
    ensure!(count > 0, "nothing was written");
    expected.check(&output).map(|()| count)
}
