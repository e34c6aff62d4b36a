// Bundles the web components, the theme and the icons into the jar's assets.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const classes = "../target/classes";
const assets = `${classes}/META-INF/resources/assets`;
rmSync(assets, { recursive: true, force: true });

await build({
  entryPoints: { app: "src/app.ts", designer: "src/designer.ts", sluice: "../themes/sluice.css" },
  outdir: assets,
  nodePaths: ["node_modules"],
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome123", "firefox120", "safari17.5"],
  loader: { ".woff2": "file", ".svg": "dataurl" },
  logLevel: "warning",
});

// Every Lucide icon, so that a node from another jar can name any of them.
type Shapes = [tag: string, attributes: Record<string, string>][];
const icons: Record<string, Shapes> = JSON.parse(readFileSync("node_modules/lucide-static/icon-nodes.json", "utf8"));
const markup = ([tag, attributes]: Shapes[number]) =>
  `<${tag}${Object.entries(attributes)
    .map(([name, value]) => ` ${name}="${value}"`)
    .join("")}/>`;
const symbols = Object.entries(icons).map(
  ([name, shapes]) => `<symbol id="${name}" viewBox="0 0 24 24">${shapes.map(markup).join("")}</symbol>`,
);
const licence = readFileSync("node_modules/lucide-static/LICENSE", "utf8").replaceAll(/-{2,}/g, "");
writeFileSync(
  `${assets}/icons.svg`,
  `<svg xmlns="http://www.w3.org/2000/svg"><!-- ${licence} -->${symbols.join("")}</svg>`,
);
writeFileSync(`${assets}/logo.svg`, readFileSync("../themes/logo.svg"));

// Browsers cache assets, so their addresses carry this.
const hash = createHash("sha256");
for (const file of readdirSync(assets).sort()) hash.update(readFileSync(`${assets}/${file}`));
writeFileSync(`${classes}/assets.version`, hash.digest("hex").slice(0, 12));
