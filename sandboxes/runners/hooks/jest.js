// Reads what jest's own entry point returns. Flags would displace the project's reporters.
"use strict";

const Module = require("module");
const { Report } = require("./report.cjs");

function recording(runCLI) {
  return async function (...parameters) {
    if (!process.env.COUNTERSIGN_REPORTS) return runCLI(...parameters);
    const report = new Report("jest");
    // Jest exits from inside when it finds no test, and when it bails out.
    const stop = (code) => report.close(code === 0 && (parameters[0].passWithNoTests || parameters[0].listTests));
    process.on("exit", stop);
    const outcome = await runCLI(...parameters);
    process.removeListener("exit", stop);
    for (const file of outcome.results.testResults) {
      report.file(file.testFilePath, file.testResults, file.testExecError && file.failureMessage);
    }
    report.close(!outcome.results.wasInterrupted);
    return outcome;
  };
}

module.exports = function install() {
  const load = Module._load;
  Module._load = function (request) {
    const loaded = load.apply(this, arguments);
    return request === "@jest/core" && loaded.runCLI
      ? Object.create(loaded, { runCLI: { value: recording(loaded.runCLI), enumerable: true } })
      : loaded;
  };
};
