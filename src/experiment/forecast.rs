//! How much of a running phase is left. A trial of one job can cost a thousand times one of another, so each job's
//! trials count at its own pace.

use std::time::Duration;

/// The jobs of a phase, by their seat in its rotation.
pub struct Forecast(Vec<JobWork>);

#[derive(Default)]
struct JobWork {
    trials_left: u64,
    trials_done: u64,
    /// Summed over the threads.
    seconds_spent: f64,
}

impl Forecast {
    pub fn new(trials_of_jobs: &[u64]) -> Self {
        Self(
            trials_of_jobs.iter().map(|&trials_left| JobWork { trials_left, ..JobWork::default() }).collect(),
        )
    }

    /// Counts trials that took one thread this long.
    pub fn add(&mut self, seat: usize, trials: u64, seconds: f64) {
        self.skip(seat, trials);
        self.0[seat].trials_done += trials;
        self.0[seat].seconds_spent += seconds;
    }

    /// Takes trials off what is left.
    pub fn skip(&mut self, seat: usize, trials: u64) {
        self.0[seat].trials_left = self.0[seat].trials_left.saturating_sub(trials);
    }

    /// The time to go after `elapsed`, once some trials are done. A job that has not started takes the mean pace.
    pub fn time_left(&self, elapsed: Duration) -> Option<Duration> {
        let seconds_spent: f64 = self.0.iter().map(|job| job.seconds_spent).sum();
        let trials_done: f64 = self.0.iter().map(|job| job.trials_done as f64).sum();
        let seconds_per_trial = |job: &JobWork| match job.trials_done {
            0 => seconds_spent / trials_done,
            own => job.seconds_spent / own as f64,
        };
        let seconds_left: f64 =
            self.0.iter().map(|job| job.trials_left as f64 * seconds_per_trial(job)).sum();
        Duration::try_from_secs_f64(elapsed.as_secs_f64() * seconds_left / seconds_spent).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_cheap_trials_are_not_priced_like_a_few_costly_ones() {
        let mut forecast = Forecast::new(&[1024 * 101, 8]);
        let left = |forecast: &Forecast, elapsed| {
            forecast.time_left(Duration::from_secs(elapsed)).map(|left| left.as_secs())
        };
        assert_eq!(left(&forecast, 1), None);
        forecast.add(0, 1024, 1.0);
        assert_eq!(left(&forecast, 1), Some(100));
        forecast.add(1, 4, 63.0);
        assert_eq!(left(&forecast, 64), Some(163));
        // Two threads have done the same work in half the time.
        assert_eq!(left(&forecast, 32), Some(81));
        forecast.skip(1, 4);
        assert_eq!(left(&forecast, 64), Some(100));
    }
}
