//! Doing the units of a plan that the store lacks.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard},
    time::Instant,
};

use anyhow::{Context, Result, anyhow};
use indexmap::IndexSet;

use super::{
    cursor::Cursor,
    plan::Plan,
    progress::Progress,
    rotation::{Built, Rotation, Task},
    shard::Shard,
};
use crate::store::{Machine, Maker, Measurement, Record, Records, Row, Store, Writer};

/// For each job, what its records are particular to, or why it cannot run here.
pub(super) fn makers(plan: &Plan) -> Vec<Result<Arc<Maker>, String>> {
    let (this, mut known) = (Machine::current(), HashMap::new());
    let makers = plan.jobs.iter().map(|job| {
        let find = || job.maker(&this).map(Arc::new).map_err(|error| format!("{error:#}"));
        known.entry((&job.device, job.timed, job.tests_build)).or_insert_with(find).clone()
    });
    makers.collect()
}

/// Why the plan cannot run here, if it needs a GPU or a uPIMulator binary that is not there.
pub fn unavailable(plan: &Plan) -> Option<String> {
    makers(plan).into_iter().find_map(Result::err)
}

/// Does `shard`'s missing units on all of rayon's threads, and adds each to the store and to `records` as it
/// finishes. The process may be killed at any moment. Returns the number of units done.
pub fn run(plan: &Plan, store: &Store, records: &mut Records, shard: Shard) -> Result<u64> {
    let makers = makers(plan).into_iter().collect::<Result<Vec<_>, _>>().map_err(anyhow::Error::msg)?;
    let (mut writer, mut done) = (None, 0);
    let phases = phases(plan);
    for (number, jobs) in phases.iter().enumerate() {
        let cursors = jobs.iter().map(|&job| Cursor::new(&plan.jobs[job], job, &makers[job]));
        let rotation = Rotation::new(cursors, records, shard);
        let trials_left = rotation.trials_left();
        if trials_left.is_empty() {
            continue;
        }
        let writer = match &mut writer {
            Some(writer) => writer,
            none => none.insert(store.start_run(plan.resolved.clone())?),
        };
        let jobs = || jobs.iter().map(|&job| &plan.jobs[job]);
        let kinds: IndexSet<_> = jobs().map(|job| job.schema.kind).collect();
        let title = format!("[{}/{}] {}", number + 1, phases.len(), Vec::from_iter(kinds).join(", "));
        let progress = Progress::new(title, &trials_left, jobs().any(|job| job.max_errors.is_some()));
        let phase = Mutex::new(Phase { rotation, records, writer, progress: &progress, done: 0 });
        let work = || work(&phase).inspect_err(|_| lock(&phase).rotation.stop());
        let is_timed = jobs().any(|job| job.timed);
        let outcome = if is_timed { work() } else { rayon::broadcast(|_| work()).into_iter().collect() };
        let synced = lock(&phase).writer.sync();
        outcome.and(synced)?;
        progress.finish();
        done += lock(&phase).done;
    }
    Ok(done)
}

/// The jobs that run together: first those of all the entries that only count, and then each timed entry's alone.
fn phases(plan: &Plan) -> Vec<Vec<usize>> {
    let (timed, counted): (Vec<_>, Vec<_>) =
        plan.stages.iter().cloned().partition(|jobs| plan.jobs[jobs.start].timed);
    let counted: Vec<usize> = counted.into_iter().flatten().collect();
    let phases = [counted].into_iter().chain(timed.into_iter().map(Vec::from_iter));
    phases.filter(|jobs| !jobs.is_empty()).collect()
}

/// What the threads of one phase share.
struct Phase<'a> {
    rotation: Rotation<'a>,
    records: &'a mut Records,
    writer: &'a mut Writer,
    progress: &'a Progress,
    done: u64,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no thread panics while it holds the phase")
}

fn work(phase: &Mutex<Phase>) -> Result<()> {
    loop {
        let Some(task) = lock(phase).take() else { return Ok(()) };
        let job = task.job;
        let place =
            || format!("{} ({}), seed {}", job.schema.kind, job.points[0].rows[0], task.chunks[0].seed);
        let built = task.preparation.get_or_init(|| {
            let start = Instant::now();
            Built { measure: (job.prepare)(), seconds: start.elapsed().as_secs_f64() }
        });
        let measure = built.measure.as_ref().map_err(|error| anyhow!("{error:#}")).with_context(place)?;
        let start = Instant::now();
        let measurements = measure(&task.chunks).with_context(place)?;
        let seconds = start.elapsed().as_secs_f64();
        lock(phase).store(&task, measurements, seconds)?;
    }
}

impl<'a> Phase<'a> {
    fn take(&mut self) -> Option<Task<'a>> {
        self.rotation.take(self.records, self.progress)
    }

    fn store(&mut self, task: &Task, measurements: Vec<Vec<Measurement>>, seconds: f64) -> Result<()> {
        let (job, seconds_per_trial) = (task.job, seconds / task.trials as f64);
        self.rotation.finish(task, seconds);
        for (chunk, measurements) in task.chunks.iter().zip(measurements) {
            let seconds = seconds_per_trial * chunk.trials as f64 / job.points.len() as f64;
            for (index, (point, measurement)) in job.points.iter().zip(measurements).enumerate() {
                let unit = chunk.unit(point.fingerprint);
                let record =
                    Record { unit, schema: job.schema, maker: task.maker.clone(), measurement, seconds };
                if !self.records.insert(record.clone())? {
                    continue;
                }
                self.rotation.add_failures(task, index, job.failures(&record));
                self.writer.append(&Row {
                    labels: &point.rows[0],
                    seed: chunk.seed,
                    chunk: chunk.number,
                    record: &record,
                })?;
                self.done += 1;
            }
        }
        self.progress.add(task.seat, task.trials, seconds);
        Ok(())
    }
}
