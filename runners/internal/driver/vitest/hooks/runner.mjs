// Runs one benchmark briefly, or has each reported without running it. Vitest has no flag for the time.
import { NodeBenchmarkRunner } from 'vitest/runners'

const task = JSON.parse(process.env.VITEST_BENCHLEDGER)

function skipOthers(suite) {
  for (const child of suite.tasks) {
    if (child.tasks) skipOthers(child)
    else if (child.id !== task.only) child.mode = 'skip'
  }
}

export default class extends NodeBenchmarkRunner {
  runSuite(suite) {
    if (task.only) skipOthers(suite)
    return super.runSuite(suite)
  }

  async importTinybench() {
    const { Bench, Task } = await super.importTinybench()
    const time = task.milliseconds ?? 0
    // The compiler needs the warm-up, or the time would be that of other code.
    const brief = { time, iterations: 1, warmupTime: time / 4, warmupIterations: 1 }
    return {
      Bench: function (options) {
        return new Bench(task.list ? brief : { ...options, ...brief })
      },
      Task: function (bench, name, body) {
        return new Task(bench, name, task.list ? () => {} : body)
      },
    }
  }
}
