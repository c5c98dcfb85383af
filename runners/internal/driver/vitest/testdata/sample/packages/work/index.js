import { appendFileSync } from 'node:fs'

if (process.env.SAMPLE_MARKS) appendFileSync(process.env.SAMPLE_MARKS, 'WHERE\n')

export function work() {
  return Array.from({ length: 1000 }, (_, i) => i).reduce((a, b) => a + b)
}
