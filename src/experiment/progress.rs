//! Progress on standard error: a bar on a terminal, and otherwise an occasional plain line. A line that cannot be
//! written, as after a logout, does not stop the run.

use std::{
    io::{Write, stderr},
    sync::{Arc, Mutex, MutexGuard},
    time::{Duration, Instant},
};

use indicatif::{HumanCount, HumanDuration, ProgressBar, ProgressState, ProgressStyle};

use super::forecast::Forecast;

const PLAIN_INTERVAL: Duration = Duration::from_secs(15);

pub struct Progress {
    bar: ProgressBar,
    forecast: Arc<Mutex<Forecast>>,
    last_line: Mutex<Instant>,
    may_stop_early: bool,
}

impl Progress {
    /// With `may_stop_early`, each job's trials are only the most that there can be.
    pub fn new(stage: String, trials_of_jobs: &[u64], may_stop_early: bool) -> Self {
        let forecast = Arc::new(Mutex::new(Forecast::new(trials_of_jobs)));
        let shown = forecast.clone();
        let style = ProgressStyle::with_template("{prefix} {wide_bar} {percent:>3}% {pace}")
            .expect("the template is valid")
            .with_key("pace", move |state: &ProgressState, out: &mut dyn std::fmt::Write| {
                _ = out.write_str(&pace(state.pos(), state.elapsed(), &shown, may_stop_early));
            });
        let trials = trials_of_jobs.iter().copied().fold(0, u64::saturating_add);
        let bar = ProgressBar::new(trials).with_style(style).with_prefix(stage);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(250));
        }
        Self { bar, forecast, last_line: Mutex::new(Instant::now()), may_stop_early }
    }

    /// Counts trials that took one thread this long.
    pub fn add(&self, seat: usize, trials: u64, seconds: f64) {
        lock(&self.forecast).add(seat, trials, seconds);
        self.bar.inc(trials);
        if let Ok(mut last) = self.last_line.try_lock()
            && self.bar.is_hidden()
            && last.elapsed() > PLAIN_INTERVAL
        {
            *last = Instant::now();
            let (done, all) = (self.bar.position(), self.bar.length().unwrap_or(1));
            let percent = 100.0 * done as f64 / all as f64;
            _ = writeln!(
                stderr(),
                "{} {percent:.0}% {}",
                self.bar.prefix(),
                pace(done, self.bar.elapsed(), &self.forecast, self.may_stop_early)
            );
        }
    }

    /// Takes trials that will not be needed off the total.
    pub fn skip(&self, seat: usize, trials: u64) {
        lock(&self.forecast).skip(seat, trials);
        self.bar.dec_length(trials);
    }

    pub fn finish(&self) {
        // Finishing moves the bar to its end.
        let (trials, seconds) = (HumanCount(self.bar.position()), self.bar.elapsed().as_secs_f64());
        self.bar.finish_and_clear();
        _ = writeln!(stderr(), "{}: {trials} trials in {seconds:.1} s", self.bar.prefix());
    }
}

fn lock(forecast: &Mutex<Forecast>) -> MutexGuard<'_, Forecast> {
    forecast.lock().expect("no thread panics while it holds the forecast")
}

/// Units finish in bursts, so the mean rate is steadier than indicatif's recent one.
fn pace(done: u64, elapsed: Duration, forecast: &Mutex<Forecast>, may_stop_early: bool) -> String {
    let bound = if may_stop_early { "at most " } else { "" };
    let rate = done as f64 / elapsed.as_secs_f64();
    match lock(forecast).time_left(elapsed) {
        Some(left) => {
            format!("{} trials/s, {bound}{:#} to go", HumanCount(rate.ceil() as u64), HumanDuration(left))
        }
        None => "starting".to_owned(),
    }
}
