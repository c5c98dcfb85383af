// Gives Vitest the runner, and fails a run that loaded the project from the user's checkout.
import path from 'node:path'
import { fileURLToPath } from 'node:url'

const task = JSON.parse(process.env.VITEST_BENCHLEDGER)

function within(folder, file) {
  const relative = path.relative(folder, file)
  return relative.split(path.sep)[0] !== '..' && !path.isAbsolute(relative)
}

function strays(file) {
  if (!path.isAbsolute(file) || !within(task.home, file) || within(task.top, file) || within(task.out, file)) return false
  return !path.relative(task.home, file).split(path.sep).includes('node_modules')
}

export default class {
  onInit(vitest) {
    this.projects = vitest.projects
    if (!task.list && !task.only) return
    for (const { config } of this.projects) {
      if (config.runner || config.browser?.enabled) {
        throw new Error('one benchmark cannot be run alone in a browser, or with a runner of the project\'s own')
      }
      config.runner = fileURLToPath(new URL('runner.mjs', import.meta.url))
    }
  }

  onTestRunEnd() {
    for (const project of this.projects) {
      const server = project.vite ?? project.server
      for (const { moduleGraph } of server.environments ? Object.values(server.environments) : [server]) {
        const file = [...moduleGraph.fileToModulesMap.keys()].find(strays)
        if (file) {
          console.error(`${file} was loaded, which is not in the tree that is measured`)
          process.exitCode = 1
          return
        }
      }
    }
  }

  // Its name before version 3.
  onFinished() {
    if (!process.exitCode) this.onTestRunEnd()
  }
}
