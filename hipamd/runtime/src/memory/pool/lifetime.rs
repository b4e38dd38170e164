//! Making, choosing and ending pools, and releasing what they do not use.

use super::{Pool, PoolId, Role, State, sharing, spares};
use crate::boundary::{Handle, Object, Out};
use crate::context::Context;
use crate::error::{Code, Result, check_flags};
use crate::memory::as_value;
use crate::memory::location::{Location, PINNED};
use crate::memory::untyped::DESCRIPTOR;
use parking_lot::{Mutex, RwLock};
use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::{Arc, OnceLock, Weak};

entry_points! {
    hipMemPoolCreate(pool: Out<PoolId>, properties: Option<&Properties>) =>
        pool.set_with(|| create(properties.ok_or(Code::InvalidValue)?));
    hipMemPoolDestroy(pool: PoolId) => destroy(pool);
    hipMemPoolTrimTo(pool: PoolId, keep: usize) => as_value(pool.get()).map(|pool| trim(&pool, keep));
    hipDeviceGetDefaultMemPool(pool: Out<PoolId>, device: i32) =>
        pool.set_with(|| with_choice(Context::get(device)?, |choice| choice.default.id()));
    hipDeviceGetMemPool(pool: Out<PoolId>, device: i32) => pool.set_with(|| Ok(current(as_value(Context::get(device))?)?.id()));
    hipDeviceSetMemPool(device: i32, pool: PoolId) => choose(as_value(Context::get(device))?, as_value(pool.get())?);
}

/// By the ordinal of the device.
static CHOICES: RwLock<BTreeMap<i32, Choice>> = RwLock::new(BTreeMap::new());

/// Every pool that has a handle or a block.
static POOLS: Mutex<Vec<Weak<Pool>>> = Mutex::new(Vec::new());

/// Whether any of them may be [`State::unsettled`].
static UNSETTLED: AtomicBool = AtomicBool::new(false);

struct Choice {
    default: Arc<Pool>,
    current: Arc<Pool>,
}

/// `hipMemPoolProps`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Properties {
    pub allocation_type: u32,
    pub handle_types: u32,
    pub location: Location,
    pub for_windows: usize,
    pub limit: usize,
    pub reserved: [u8; 56],
}

impl Properties {
    /// Those of a device's default pool.
    pub fn on(context: &Context) -> Self {
        let location = Location::of_device(context.ordinal);
        Self {
            allocation_type: PINNED,
            handle_types: 0,
            location,
            for_windows: 0,
            limit: 0,
            reserved: [0; 56],
        }
    }

    /// The device that is to hold the memory.
    pub fn check(&self) -> Result<&'static Context> {
        check_flags(self.handle_types, DESCRIPTOR)?;
        self.location.holder(self.allocation_type)
    }
}

impl Pool {
    /// A pool with a handle. A `limit` of zero is none.
    pub(super) fn open(context: &'static Context, role: Role, limit: usize) -> Result<Arc<Self>> {
        let limit = if limit == 0 { usize::MAX } else { limit };
        let pool = Arc::new(Self {
            context,
            id: OnceLock::new(),
            role,
            limit,
            state: Mutex::default(),
        });
        let _ = pool.id.set(Handle::new(pool.clone())?);
        let mut pools = POOLS.lock();
        pools.retain(|other| other.strong_count() > 0);
        pools.push(Arc::downgrade(&pool));
        Ok(pool)
    }

    /// Does what is due once the host has waited, and says whether some of that is left.
    fn settle(&self) -> bool {
        let mut state = self.state.lock();
        if !std::mem::take(&mut state.unsettled) {
            return false;
        }
        let mut left = state.heap.settle();
        let excess = state.heap.has_excess(state.threshold);
        drop(state);
        if excess && is_free_to_release(self.context) {
            let mut state = self.state.lock();
            let threshold = state.threshold;
            let released = state.heap.release(threshold);
            drop(state);
            if !self.is_exportable() {
                spares::add(self.context.device, released);
            }
        } else {
            left |= excess;
        }
        if left {
            self.state.lock().unsettled = true;
        }
        left
    }
}

/// A GPU's driver frees only once all work has ended, and a wait for one stream must not do that.
fn is_free_to_release(context: &Context) -> bool {
    context.device.info().shares_host_memory
        || context
            .started_null_stream()
            .into_iter()
            .chain(&context.streams())
            .all(|stream| stream.is_idle())
}

fn pools() -> Vec<Arc<Pool>> {
    POOLS.lock().iter().filter_map(Weak::upgrade).collect()
}

pub(super) fn unsettle(state: &mut State) {
    if !std::mem::replace(&mut state.unsettled, true) {
        UNSETTLED.store(true, SeqCst);
    }
}

/// Has each pool release what it holds beyond its threshold, after the host has waited.
#[inline]
pub fn settle() {
    if UNSETTLED.load(Relaxed) && UNSETTLED.swap(false, SeqCst) {
        for pool in pools() {
            if pool.settle() {
                UNSETTLED.store(true, SeqCst);
            }
        }
    }
}

/// Frees all that a device's pools do not use, and says whether there was any.
pub fn reclaim(context: &Context) -> bool {
    let own = pools().into_iter().filter(|pool| pool.context == context);
    own.fold(spares::trim(context.device, 0), |any, pool| {
        pool.trim(0) | any
    })
}

fn trim(pool: &Pool, keep: usize) {
    pool.trim(keep);
    let reserved = pool.state.lock().heap.reserved();
    spares::trim(pool.context.device, keep.saturating_sub(reserved));
}

fn with_choice<T>(context: &'static Context, action: impl FnOnce(&mut Choice) -> T) -> Result<T> {
    use std::collections::btree_map::Entry::{Occupied, Vacant};
    Ok(action(match CHOICES.write().entry(context.ordinal) {
        Occupied(choice) => choice.into_mut(),
        Vacant(place) => {
            let default = Pool::open(context, Role::Default, 0)?;
            place.insert(Choice {
                current: default.clone(),
                default,
            })
        }
    }))
}

/// The pool that `hipMallocAsync` uses on a device.
pub(super) fn current(context: &'static Context) -> Result<Arc<Pool>> {
    let known = CHOICES
        .read()
        .get(&context.ordinal)
        .map(|choice| choice.current.clone());
    known.map_or_else(|| with_choice(context, |choice| choice.current.clone()), Ok)
}

fn choose(context: &'static Context, pool: Arc<Pool>) -> Result<()> {
    if pool.context != context || matches!(pool.role, Role::Imported(_)) {
        return Err(Code::InvalidValue.because("the pool is another device's or another process's"));
    }
    with_choice(context, |choice| choice.current = pool)
}

fn create(properties: &Properties) -> Result<PoolId> {
    let context = properties.check()?;
    let role = match properties.handle_types {
        DESCRIPTOR => Role::Exportable(sharing::new_key()),
        _ => Role::Private,
    };
    Ok(Pool::open(context, role, properties.limit)?.id())
}

/// Blocks that are still allocated keep the pool until they are freed.
fn destroy(id: PoolId) -> Result<()> {
    if as_value(id.get())?.role == Role::Default {
        return Err(Code::InvalidValue.because("a device's default pool cannot be destroyed"));
    }
    let pool = as_value(id.remove())?;
    if let Some(choice) = CHOICES.write().get_mut(&pool.context.ordinal)
        && Arc::ptr_eq(&choice.current, &pool)
    {
        choice.current = choice.default.clone();
    }
    pool.state.lock().threshold = 0;
    pool.trim(0);
    Ok(())
}

pub fn reset(context: &'static Context) {
    let _choice = CHOICES.write().remove(&context.ordinal);
    Pool::table().remove_where(|pool| pool.context == context);
    spares::trim(context.device, 0);
}
