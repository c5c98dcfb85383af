#include <benchmark/benchmark.h>
#include <work.h>

static void Sum(benchmark::State& state) {
  for (auto _ : state) work();
}
BENCHMARK(Sum);
BENCHMARK(Sum)->Arg(1)->Arg(10);
BENCHMARK(Sum)->Iterations(7);
BENCHMARK(Sum)->Name("Sum<a, b> (x+y)*[2] {$^|?.\\}");
BENCHMARK(Sum)->Name("Left out");
#if MORE
BENCHMARK(Sum)->Name("SumMore");
#endif

int main(int argc, char** argv) {
  std::puts("starting");
  mark();
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  benchmark::RunSpecifiedBenchmarks();
}
