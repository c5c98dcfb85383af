#![feature(test)]
extern crate test;

#[bench]
fn sum(b: &mut test::Bencher) {
    let here = std::env::current_dir().unwrap();
    assert_eq!(std::fs::canonicalize(std::env::var("CARGO_MANIFEST_DIR").unwrap()).unwrap(), here);
    assert_eq!(std::env::var("CARGO_PKG_NAME").unwrap(), "alpha");
    alpha::mark();
    b.iter(|| ())
}

#[cfg(feature = "more")]
#[bench]
fn sum_more(b: &mut test::Bencher) {
    b.iter(|| ())
}

#[bench]
#[ignore]
fn sum_ignored(b: &mut test::Bencher) {
    b.iter(|| ())
}
