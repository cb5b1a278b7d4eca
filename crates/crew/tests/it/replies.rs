use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use pitcrew_crew::{CallsInFlight, bounded};
use tokio::time::{sleep, timeout};

async fn slow(seconds: u64, finished: Arc<AtomicUsize>) -> usize {
    sleep(Duration::from_secs(seconds)).await;
    finished.fetch_add(1, SeqCst) + 1
}

#[tokio::test(start_paused = true)]
async fn a_long_call_answers_running_and_is_joined() {
    let (runs, finished) = (CallsInFlight::default(), Arc::<AtomicUsize>::default());
    let call = || runs.join("test", slow(100, finished.clone()));
    assert_eq!(call().await.unwrap(), None);
    assert_eq!(call().await.unwrap(), None);
    sleep(Duration::from_secs(60)).await;
    assert_eq!(call().await.unwrap(), Some(1));
    assert_eq!(runs.join("test", slow(1, finished.clone())).await.unwrap(), Some(2));
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_call_ends_its_run() {
    let (runs, finished) = (CallsInFlight::default(), Arc::<AtomicUsize>::default());
    timeout(Duration::from_secs(1), runs.join("test", slow(10, finished.clone())))
        .await
        .unwrap_err();
    sleep(Duration::from_secs(60)).await;
    assert_eq!(finished.load(SeqCst), 0);
}

#[test]
fn a_long_reply_keeps_its_start_and_its_next_step() {
    let reply =
        bounded(&format!("Start\n{}Next: go on.", "é line\n".repeat(5000)), "Ask for less.");
    assert!(reply.starts_with("Start\n") && reply.ends_with("Ask for less.]\nNext: go on."));
    assert!((7900..=8000).contains(&reply.chars().count()));
}
