//! Times the kernel and the trainer on the host: `cargo bench`, or `cargo bench -- decode/street`.

mod cameras;
mod paper;
mod pictures;
mod stages;
mod training;

use std::time::Duration;

use criterion::Criterion;

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .nresamples(10_000)
        .configure_from_args();
    stages::bench(&mut criterion);
    paper::bench(&mut criterion);
    pictures::bench(&mut criterion);
    training::bench(&mut criterion);
    criterion.final_summary();
}
