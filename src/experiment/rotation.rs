//! Whose turn it is. Jobs advance together, so a run that is stopped early has every point at a lower precision.
//!
//! A job gives way each time that its trials have doubled. The order decides no count, as each job's chunks are still
//! handed out in their own order.
//!
//! Models and decoders are kept between turns while they are small, which is judged by the time that they took to build.
//! A job whose own are not kept builds them anew each turn, and holds its turn until that has paid off.

use std::{
    collections::BTreeSet,
    sync::{Arc, OnceLock},
};

use anyhow::Result;

use super::{
    cursor::Cursor,
    device::Device,
    job::{Job, Measure},
    progress::Progress,
    shard::Shard,
};
use crate::{
    decoder::relay::cuda,
    problem::chunks::Chunk,
    store::{Maker, Records},
};

/// Short units are decoded together for about this many seconds, so that their last hard shots do not leave the vector
/// lanes idle each time.
const TASK_SECONDS: f64 = 0.5;
/// A hard shot can take longer than that, so tasks grow to this share of their job's time so far,
const TASK_SHARE: f64 = 0.1;
/// up to the most work that a killed thread may lose.
const LONGEST_TASK_SECONDS: f64 = 5.0;
/// A task's length for another program, which may take seconds to start.
const COMMAND_SECONDS: f64 = 20.0;
/// The most trials that are decoded together, as their shots are all in memory.
const TASK_TRIALS: u64 = 50_000;
/// What is kept between turns took at most this many seconds to build, in all.
const KEPT_SECONDS: f64 = 3.0;
/// What is not kept is used for this many times as long as it took to build.
const PAYBACK: f64 = 8.0;

/// What a job's `prepare` gave, once some thread has called it.
pub type Preparation = Arc<OnceLock<Built>>;

pub struct Built {
    pub measure: Result<Measure>,
    pub seconds: f64,
}

/// Chunks of one job for one thread.
pub struct Task<'a> {
    pub job: &'a Job,
    pub maker: &'a Arc<Maker>,
    pub preparation: Preparation,
    pub chunks: Vec<Chunk>,
    pub trials: u64,
    /// The job's place in the rotation.
    pub seat: usize,
}

pub struct Rotation<'a> {
    seats: Vec<Seat<'a>>,
    /// The rank and the place of each job that has chunks left. The first has the turn.
    order: BTreeSet<(u32, usize)>,
    shard: Shard,
    kept_seconds: f64,
}

/// One job's state.
struct Seat<'a> {
    cursor: Cursor<'a>,
    rank: u32,
    /// If it does not stop early.
    trials_left: u64,
    /// The trials that make a task of the right length, at its latest pace.
    task_trials: u64,
    seconds_spent: f64,
    preparation: Preparation,
    upkeep: Upkeep,
}

/// What becomes of a job's preparation.
#[derive(Clone, Copy, PartialEq)]
enum Upkeep {
    /// No task has come back from it yet.
    Unknown,
    Kept {
        seconds: f64,
    },
    /// It is dropped at the end of the turn, which lasts for at least so much more work.
    Passing {
        seconds_owed: f64,
    },
}

/// The rank of a job that has come this far. Rank 0 is for one that holds its turn.
fn rank(trials_passed: u64) -> u32 {
    1 + trials_passed.saturating_add(1).ilog2()
}

impl<'a> Rotation<'a> {
    pub fn new(cursors: impl Iterator<Item = Cursor<'a>>, records: &Records, shard: Shard) -> Self {
        let mut seats = Vec::new();
        for cursor in cursors {
            let mut ahead = cursor.clone();
            let Some(first) = ahead.next(records, shard, |_| {}) else { continue };
            let rank = rank(ahead.trials_passed - first.trials);
            let later = std::iter::from_fn(|| ahead.next(records, shard, |_| {}));
            let trials_left = first.trials + later.map(|chunk| chunk.trials).sum::<u64>();
            let (preparation, upkeep) = (Preparation::default(), Upkeep::Unknown);
            seats.push(Seat {
                cursor,
                rank,
                trials_left,
                task_trials: 0,
                seconds_spent: 0.0,
                preparation,
                upkeep,
            });
        }
        let order = seats.iter().map(|seat| seat.rank).zip(0..).collect();
        Self { seats, order, shard, kept_seconds: 0.0 }
    }

    /// The most trials that are left at each place. A job that has none has no place.
    pub fn trials_left(&self) -> Vec<u64> {
        self.seats.iter().map(|seat| seat.trials_left).collect()
    }

    /// Hands out no more tasks.
    pub fn stop(&mut self) {
        self.order.clear();
    }

    pub fn take(&mut self, records: &Records, progress: &Progress) -> Option<Task<'a>> {
        loop {
            let &(_, place) = self.order.first()?;
            let seat = &mut self.seats[place];
            let chunks = seat.next_chunks(records, self.shard);
            if chunks.is_empty() {
                progress.skip(place, seat.trials_left);
                if let Upkeep::Kept { seconds } = seat.upkeep {
                    self.kept_seconds -= seconds;
                }
                seat.drop_preparation();
                self.order.pop_first();
                continue;
            }
            let trials = chunks.iter().map(|chunk| chunk.trials).sum();
            seat.trials_left = seat.trials_left.saturating_sub(trials);
            let (Cursor { job, maker, .. }, preparation) = (&seat.cursor, seat.preparation.clone());
            let task = Task { job, maker, preparation, chunks, trials, seat: place };
            self.rank_again(place);
            return Some(task);
        }
    }

    /// Counts a stored unit's failures toward one of the points of a task's job.
    pub fn add_failures(&mut self, task: &Task, point: usize, failures: f64) {
        self.seats[task.seat].cursor.failures[point] += failures;
    }

    /// Learns from a task that took this long.
    pub fn finish(&mut self, task: &Task, seconds: f64) {
        let seat = &mut self.seats[task.seat];
        if task.job.timed || !Arc::ptr_eq(&seat.preparation, &task.preparation) {
            return;
        }
        seat.seconds_spent += seconds;
        let wanted_seconds = match task.job.command {
            Some(_) => COMMAND_SECONDS,
            None => (TASK_SHARE * seat.seconds_spent).clamp(TASK_SECONDS, LONGEST_TASK_SECONDS),
        };
        let at_this_pace = (wanted_seconds / seconds * task.trials as f64) as u64;
        seat.task_trials = at_this_pace.min(TASK_TRIALS).min(4 * task.trials);

        let building = task.preparation.get().map_or(0.0, |built| built.seconds);
        seat.upkeep = match seat.upkeep {
            Upkeep::Unknown if self.kept_seconds + building <= KEPT_SECONDS => {
                self.kept_seconds += building;
                Upkeep::Kept { seconds: building }
            }
            Upkeep::Unknown => Upkeep::Passing { seconds_owed: PAYBACK * building - seconds },
            Upkeep::Passing { seconds_owed } => Upkeep::Passing { seconds_owed: seconds_owed - seconds },
            kept => kept,
        };
        self.rank_again(task.seat);
        let (seat, has_turn) =
            (&mut self.seats[task.seat], self.order.first().map(|first| first.1) == Some(task.seat));
        if !has_turn && matches!(seat.upkeep, Upkeep::Passing { seconds_owed } if seconds_owed <= 0.0) {
            seat.drop_preparation();
        }
    }

    fn rank_again(&mut self, place: usize) {
        let seat = &mut self.seats[place];
        if !self.order.remove(&(seat.rank, place)) {
            return;
        }
        // A timed job never learns its upkeep, and so runs to its end.
        let holds_turn = match seat.upkeep {
            Upkeep::Unknown => true,
            Upkeep::Kept { .. } => false,
            Upkeep::Passing { seconds_owed } => seconds_owed > 0.0,
        };
        seat.rank = if holds_turn { 0 } else { rank(seat.cursor.trials_passed) };
        self.order.insert((seat.rank, place));
    }
}

impl Seat<'_> {
    fn next_chunks(&mut self, records: &Records, shard: Shard) -> Vec<Chunk> {
        // Near the end each thread takes less, so that they finish together.
        let share = self.trials_left / rayon::current_num_threads() as u64;
        let job = self.cursor.job;
        let wanted = match job.device {
            // A batch that fills the card takes little longer than its hardest shot alone.
            Device::Gpu if !job.timed => cuda::MOST_SHOTS as u64,
            _ => share.clamp(self.task_trials / 4, self.task_trials),
        };
        let (mut chunks, mut trials) = (Vec::new(), 0);
        while let Some(chunk) = self.cursor.next(records, shard, |_| {}) {
            chunks.push(chunk);
            trials += chunk.trials;
            if trials + chunk.trials > wanted {
                break;
            }
        }
        chunks
    }

    /// It is freed when the last task that uses it ends.
    fn drop_preparation(&mut self) {
        (self.preparation, self.upkeep) = (Preparation::default(), Upkeep::Unknown);
    }
}
