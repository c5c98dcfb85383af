use criterion::{criterion_group, criterion_main, Criterion};

fn all(c: &mut Criterion) {
    alpha::mark();
    for name in ["sum", "sum (a+b)/[1] <&>#~-", &"sum long ".repeat(15), "twice", "twice"] {
        c.bench_function(name, |b| b.iter(alpha::work));
    }
}

criterion_group!(benches, all);
criterion_main!(benches);
