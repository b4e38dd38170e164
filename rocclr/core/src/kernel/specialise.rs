//! Watches what a kernel's launches have in common, and gets code that is compiled for just that.
//!
//! The compile runs on another thread, and launches use the plain code until it is done.

use crate::backend::{Function, Variant};
use crate::memory::extents;
use crate::{Device, DeviceKind, Grid, Kernel, KernelInfo, ParamKind, Result, service};
use parking_lot::Mutex;
use rocclr_format::facts::{self, Facts, Pointers};
use std::collections::VecDeque;
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::{Duration, Instant};

/// The specialised forms of one plain function. The last assumes only what all have in common.
const FORMS: usize = 4;

/// A compile is worth it after launches with this many work-items in all.
const HOT_ITEMS: u64 = 1 << 18;

/// On the CPU a compile takes a core from the kernel, so that must also have been in use this long.
const HOT_TIME: Duration = Duration::from_millis(50);

/// A larger integer is probably an address or a time, and another one in the next run.
const LARGEST_VALUE: u64 = 1 << 40;

/// When kernels are specialised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Specialise {
    Never,
    Background,
    /// At the first launch, which waits for it.
    Now,
}

impl Specialise {
    pub(crate) fn from_environment() -> Self {
        static SETTING: LazyLock<Specialise> =
            LazyLock::new(
                || match &*std::env::var("CLR_SPECIALISE").unwrap_or_default() {
                    _ if crate::check::is_on() => Specialise::Never,
                    "" | "background" => Specialise::Background,
                    "never" => Specialise::Never,
                    "now" => Specialise::Now,
                    other => {
                        eprintln!(
                            "clr-rs: CLR_SPECIALISE is background, now or never, not `{other}`"
                        );
                        Specialise::Background
                    }
                },
            );
        *SETTING
    }
}

/// A kernel's code for one device and [`Variant`].
pub(crate) struct Lowered {
    pub plain: Arc<dyn Function>,
    /// None if it is not to be specialised.
    forms: Option<Arc<Forms>>,
}

struct Forms {
    variant: Variant,
    ready: [OnceLock<(Facts, Arc<dyn Function>)>; FORMS],
    watch: Mutex<Watch>,
}

enum Watch {
    /// The first launch is often a trial with other sizes.
    Unused,
    Idle,
    Gathering {
        common: Facts,
        items: u64,
        since: Instant,
    },
    Compiling,
}

/// One launch.
struct Observed<'a> {
    kernel: &'a KernelInfo,
    grid: &'a Grid,
    args: &'a [u8],
    pointers: Pointers,
}

impl<'a> Observed<'a> {
    fn new(kernel: &'a KernelInfo, grid: &'a Grid, args: &'a [u8]) -> Option<Self> {
        let fits = |d: usize| {
            let items = u64::from(grid.group_count[d]) * u64::from(grid.group_size[d]);
            grid.group_count[d] <= facts::MAX_GROUPS[d] && items < facts::MAX_ITEMS.into()
        };
        if grid.offset != [0; 3] || !(0..3).all(fits) {
            return None;
        }
        let mut this = Self {
            kernel,
            grid,
            args,
            pointers: Pointers::default(),
        };
        let params = kernel.params.iter().take(facts::PARAMS).enumerate();
        let pointers = params
            .filter(|(_, param)| matches!(param.kind, ParamKind::Global | ParamKind::Constant));
        this.pointers = extents::classify(pointers.map(|(place, _)| (place, this.value(place))));
        Some(this)
    }

    fn value(&self, place: usize) -> u64 {
        let param = &self.kernel.params[place];
        let bytes = &self.args[param.offset as usize..][..param.size as usize];
        match bytes.try_into() {
            Ok(word) => u64::from_le_bytes(word),
            Err(_) => (bytes.iter().rev()).fold(0, |value, &byte| value << 8 | u64::from(byte)),
        }
    }

    fn agrees_with(&self, facts: &Facts) -> bool {
        let grid = self.grid;
        let counts = |d: usize| facts.group_count[d].is_none_or(|n| n == grid.group_count[d]);
        facts.group_size.is_none_or(|size| size == grid.group_size)
            && (0..3).all(counts)
            && (facts.values.iter()).all(|&(place, value)| self.value(place) == value)
            && facts.pointers.meet(self.pointers) == facts.pointers
    }

    fn facts(&self) -> Facts {
        let values = facts::members(self.kernel.integers).map(|place| (place, self.value(place)));
        let is_small = |&(_, value): &(_, u64)| (value as i64).unsigned_abs() < LARGEST_VALUE;
        Facts {
            group_size: Some(self.grid.group_size),
            group_count: self.grid.group_count.map(Some),
            values: values.filter(is_small).collect(),
            pointers: self.pointers,
        }
    }

    fn items(&self) -> u64 {
        let sizes = self.grid.group_count.iter().chain(&self.grid.group_size);
        sizes.fold(1, |items, &size| items.saturating_mul(size.into()))
    }
}

impl Lowered {
    pub fn fixed(plain: Arc<dyn Function>) -> Self {
        Self { plain, forms: None }
    }

    pub fn new(plain: Arc<dyn Function>, kernel: &KernelInfo, variant: Variant) -> Self {
        let forms = (kernel.is_strict && !variant.partial).then(|| Forms {
            variant,
            ready: Default::default(),
            watch: Mutex::new(Watch::Unused),
        });
        Self {
            plain,
            forms: forms.map(Arc::new),
        }
    }

    /// The best code that there is for a launch.
    pub fn choose(
        &self,
        kernel: &Kernel,
        device: &'static Device,
        grid: &Grid,
        args: &[u8],
    ) -> Result<&Arc<dyn Function>> {
        let when = kernel.program.specialise();
        let forms = self.forms.as_ref().filter(|_| when != Specialise::Never);
        let Some((forms, launch)) =
            forms.and_then(|forms| Some((forms, Observed::new(kernel.info(), grid, args)?)))
        else {
            return Ok(&self.plain);
        };
        if let Some(function) = forms.find(&launch) {
            return Ok(function);
        }
        if let Some(facts) = forms.note(&launch, device, when) {
            let job = Job {
                kernel: kernel.clone(),
                device,
                plain: self.plain.clone(),
                forms: forms.clone(),
                facts,
            };
            match when {
                Specialise::Now => job.run(false)?,
                _ => job.put_off(),
            }
        }
        Ok(forms.find(&launch).unwrap_or(&self.plain))
    }
}

impl Forms {
    fn made(&self) -> impl Iterator<Item = &(Facts, Arc<dyn Function>)> {
        self.ready.iter().map_while(OnceLock::get)
    }

    fn find(&self, launch: &Observed) -> Option<&Arc<dyn Function>> {
        let (_, function) = self.made().find(|(facts, _)| launch.agrees_with(facts))?;
        Some(function)
    }

    /// Counts a launch that no form suits, and gives the facts for a new one if it is time.
    fn note(&self, launch: &Observed, device: &Device, when: Specialise) -> Option<Facts> {
        let mut watch = self.watch.lock();
        let made = self.made().count();
        let mut facts = match &mut *watch {
            Watch::Compiling => return None,
            _ if made == FORMS => return None,
            _ if when == Specialise::Now => launch.facts(),
            Watch::Unused => {
                *watch = Watch::Idle;
                return None;
            }
            Watch::Idle => {
                *watch = Watch::Gathering {
                    common: launch.facts(),
                    items: launch.items(),
                    since: Instant::now(),
                };
                return None;
            }
            Watch::Gathering {
                common,
                items,
                since,
            } => {
                if !launch.agrees_with(common) {
                    common.meet(&launch.facts());
                }
                *items = items.saturating_add(launch.items());
                let on_cpu = device.info().kind == DeviceKind::Cpu;
                if *items < HOT_ITEMS || on_cpu && since.elapsed() < HOT_TIME {
                    return None;
                }
                std::mem::take(common)
            }
        };
        if made == FORMS - 1 {
            self.made().for_each(|(earlier, _)| facts.meet(earlier));
        }
        *watch = Watch::Compiling;
        Some(facts)
    }
}

struct Job {
    kernel: Kernel,
    device: &'static Device,
    plain: Arc<dyn Function>,
    forms: Arc<Forms>,
    facts: Facts,
}

impl Job {
    /// One job runs at a time, so that they take one core and one compiler process.
    fn put_off(self) {
        /// None while no thread works on them.
        static JOBS: Mutex<Option<VecDeque<Job>>> = Mutex::new(None);
        let mut jobs = JOBS.lock();
        if jobs.is_none() {
            service::spawn(|| {
                let next = || {
                    let mut jobs = JOBS.lock();
                    let job = jobs.as_mut()?.pop_front();
                    jobs.take_if(|_| job.is_none());
                    job
                };
                // After a failure the plain code serves.
                std::iter::from_fn(next).for_each(|job| drop(job.run(true)));
            });
        }
        jobs.get_or_insert_default().push_back(self);
    }

    fn run(self, in_background: bool) -> Result<()> {
        let Kernel { program, index } = &self.kernel;
        let (variant, facts) = (self.forms.variant, Some(self.facts.clone()));
        let made = program.lower(*index, self.device, variant, facts, in_background);
        let (old, polls) = (self.plain.limits(), self.kernel.info().polls);
        // Groups that wait for each other count on as many fitting at once as the limits promised.
        let is_no_worse = |function: &&Arc<dyn Function>| {
            let new = function.limits();
            new.private_size <= old.private_size && !(polls && new.registers > old.registers)
        };
        let better = made.as_ref().ok().filter(is_no_worse);
        let form = (self.facts, better.unwrap_or(&self.plain).clone());
        let mut watch = self.forms.watch.lock();
        self.forms.ready[self.forms.made().count()].get_or_init(|| form);
        *watch = Watch::Idle;
        made.map(drop)
    }
}
