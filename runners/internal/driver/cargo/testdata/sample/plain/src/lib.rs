#![cfg_attr(test, feature(test))]
#[cfg(test)]
extern crate test;

#[cfg(test)]
#[bench]
fn sum(b: &mut test::Bencher) {
    b.iter(|| ())
}

#[cfg(test)]
#[bench]
fn other(b: &mut test::Bencher) {
    b.iter(|| ())
}
