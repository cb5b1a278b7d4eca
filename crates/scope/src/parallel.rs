use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

/// `work` on each item, on all cores, with the results in order. Each core has a `State` of its own.
pub(crate) fn map<T: Sync, State: Default, R: Send>(
    items: &[T],
    work: impl Fn(&mut State, &T) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let worker = || {
        let mut state = State::default();
        let taken =
            std::iter::from_fn(|| Some(next.fetch_add(1, Relaxed)).filter(|at| *at < items.len()));
        taken.map(|at| (at, work(&mut state, &items[at]))).collect::<Vec<_>>()
    };
    let cores = thread::available_parallelism().map_or(1, NonZero::get).min(items.len());
    let mut done = thread::scope(|scope| {
        let others: Vec<_> = (1..cores).map(|_| scope.spawn(worker)).collect();
        let mut done = worker();
        done.extend(
            others
                .into_iter()
                .flat_map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
        );
        done
    });
    done.sort_unstable_by_key(|(at, _)| *at);
    done.into_iter().map(|(_, result)| result).collect()
}
