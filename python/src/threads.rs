//! Running the library's jobs without the GIL.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tpca_host::Progress;

use crate::errors::raise;

const SIGNAL_CHECK_INTERVAL: Duration = Duration::from_millis(50);

/// This process's threads. A forked child, as `multiprocessing` makes, would wait for ever on its
/// parent's pool, so it gets its own.
fn pool(_attached: Python<'_>) -> PyResult<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);
    let (mut known, process) =
        (POOL.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    match *known {
        Some((owner, pool)) if owner == process => Ok(pool),
        _ => {
            let pool = ThreadPoolBuilder::new().build().map_err(raise)?;
            Ok(known.insert((process, Box::leak(Box::new(pool)))).1)
        }
    }
}

/// Calls on a value that Python's threads share, without the GIL.
pub fn with_lock<S: Send, T: Send>(
    py: Python<'_>,
    shared: &Mutex<S>,
    call: impl FnOnce(&mut S) -> T + Send,
) -> T {
    py.detach(|| call(&mut shared.lock().unwrap_or_else(PoisonError::into_inner)))
}

/// Runs a short job.
pub fn run<T: Send>(py: Python<'_>, job: impl FnOnce() -> anyhow::Result<T> + Send) -> PyResult<T> {
    let pool = pool(py)?;
    py.detach(|| pool.install(job)).map_err(raise)
}

/// Runs a long job. Ctrl-C raises `KeyboardInterrupt` at once, and the job unwinds in the
/// background when it next reports progress.
pub fn run_interruptibly<T: Send + 'static>(
    py: Python<'_>,
    job: impl FnOnce(Progress<'_>) -> anyhow::Result<T> + Send + 'static,
) -> PyResult<T> {
    let (sender, mut results) = mpsc::channel();
    let cancelled = Arc::new(AtomicBool::new(false));
    let is_cancelled = cancelled.clone();
    pool(py)?.spawn(move || {
        let unwind_if_cancelled = |_: &str, _| {
            if is_cancelled.load(Ordering::Relaxed) {
                panic::resume_unwind(Box::new("cancelled"));
            }
        };
        // No one listens after an interruption.
        _ = sender.send(panic::catch_unwind(AssertUnwindSafe(|| job(&unwind_if_cancelled))));
    });
    loop {
        let results = &mut results;
        match py.detach(move || results.recv_timeout(SIGNAL_CHECK_INTERVAL)) {
            Ok(Ok(result)) => return result.map_err(raise),
            Ok(Err(panic)) => panic::resume_unwind(panic),
            Err(RecvTimeoutError::Timeout) => {
                py.check_signals().inspect_err(|_| cancelled.store(true, Ordering::Relaxed))?;
            }
            Err(error) => return Err(raise(error)),
        }
    }
}
