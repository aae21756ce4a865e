// Adds vitest's JSON reporter to its command line, and reads that file as the process exits.
"use strict";

const { mkdirSync, readFileSync } = require("fs");
const path = require("path");
const { Report } = require("./report.cjs");

module.exports = function install() {
  const words = process.argv.slice(2);
  const line = words.join(" ");
  const runsNoTests = /^(list|bench|init)\b|(^| )(-h|--help|-v|--version)( |$)/.test(line);
  if (runsNoTests || /--outputFile[ =]|--reporter[ =]json/.test(line)) return;

  const report = new Report("vitest");
  const file = path.join(report.folder, "vitest", `${process.pid}.json`);
  mkdirSync(path.dirname(file), { recursive: true });
  const added = [...(/--reporter\b/.test(line) ? [] : ["--reporter=default"]), "--reporter=json"];
  process.argv.splice(2 + [...words, "--"].indexOf("--"), 0, ...added, `--outputFile.json=${file}`);

  process.on("exit", () => {
    try {
      for (const { name, assertionResults, status, message } of JSON.parse(readFileSync(file)).testResults) {
        const isBroken = status === "failed" && !assertionResults.some((test) => test.status === "failed");
        report.file(name, assertionResults, isBroken && (message || "The file failed outside its tests."));
      }
      report.close(true);
    } catch (_) {
      report.discard();
    }
  });
};
