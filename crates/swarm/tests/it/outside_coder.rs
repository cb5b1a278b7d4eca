//! Another crate can write a [`Coder`] with the public items alone.

use async_trait::async_trait;
use pitcrew_sandbox::Access;
use pitcrew_swarm::{Coder, CoderConfig, Ending, Environment, Error, Launch, Report, Task};
use serde_json::json;

use crate::fake::{Fake, Step};
use crate::{agent, assert_has};

/// Answers with the first line that its program prints.
struct FirstLine;

#[async_trait]
impl Coder for FirstLine {
    fn name(&self) -> &'static str {
        "first-line"
    }

    async fn find(&self, _: &CoderConfig) -> Result<String, Error> {
        Ok("answer".to_owned())
    }

    fn admit(&self, task: &Task<'_>) -> Result<(), Error> {
        task.model().map_or(Ok(()), |_| Err(Error::unhonoured(self.name(), "model", "it has none")))
    }

    async fn run(&self, task: &Task<'_>, environment: &dyn Environment) -> Result<Report, Error> {
        let mut access = Access::default();
        access.writable.push(environment.folder().to_owned());
        let (launch, mut printed) = Launch::new(self.name(), self.find(task.config).await?, access);
        environment.execute(launch).await?;
        Ok(Report::new(Ending::Answered, printed.recv().await.unwrap_or_default()))
    }
}

#[tokio::test]
async fn it_can_refuse_a_task_run_a_program_and_report() {
    let config = CoderConfig::default();
    let refusal = FirstLine.admit(&Task::new(&agent("model: large"), "Go on.", &config));
    assert_has(&refusal.unwrap_err().to_string(), &["first-line cannot honour `model`"]);

    let fake = Fake::new([Step::Print(json!(42))]);
    let report = FirstLine.run(&Task::new(&agent(""), "Go on.", &config), &fake).await.unwrap();
    assert_eq!((report.ending, &*report.answer), (Ending::Answered, "42"));
    assert_eq!(fake.seen().line, "answer");
}
