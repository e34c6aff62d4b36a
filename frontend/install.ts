// Runs `npm ci` only when the lock file has changed, as it is most of a rebuild's time.
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, readFileSync } from "node:fs";

const installed = "node_modules/.installed-lock.json";
const npm = process.env.npm_execpath;
if (npm === undefined) throw new Error("Run this through npm: npm run build");

if (!existsSync(installed) || !readFileSync(installed).equals(readFileSync("package-lock.json"))) {
  execFileSync(process.execPath, [npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund"], { stdio: "inherit" });
  copyFileSync("package-lock.json", installed);
}
