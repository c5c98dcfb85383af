use std::io::Write;

pub fn mark() {
    if let Ok(path) = std::env::var("SAMPLE_MARKS") {
        let mut file = std::fs::OpenOptions::new().append(true).create(true).open(path).unwrap();
        writeln!(file, "WHERE").unwrap();
    }
}

pub fn work() -> u64 {
    (0..std::hint::black_box(100u64)).map(std::hint::black_box).sum()
}

#[test]
fn is_no_benchmark() {}
