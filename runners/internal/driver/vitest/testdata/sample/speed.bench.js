import { work } from '@sample/work'
import { bench, describe } from 'vitest'

const brief = { time: 10, warmupTime: 0 }

bench('sum', work, brief)
bench('left out', work, brief)
bench.skip('sum skipped', work, brief)

describe('a (b+c)/[d]', () => {
  bench('sum', work, brief)
  bench('sum', work, brief)
})
