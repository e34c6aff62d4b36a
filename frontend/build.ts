// Bundles the web components, the theme and the icons into the jar's assets, and URL for its JavaScript engine.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build, type Plugin } from "esbuild";

const classes = "../target/classes";
const assets = `${classes}/META-INF/resources/assets`;
rmSync(assets, { recursive: true, force: true });

const target = ["chrome123", "firefox120", "safari17.5"];

await build({
  entryPoints: {
    app: "src/app.ts",
    designer: "src/designer.ts",
    explorer: "src/explorer.ts",
    sluice: "../themes/sluice.css",
  },
  outdir: assets,
  nodePaths: ["node_modules"],
  bundle: true,
  minify: true,
  format: "esm",
  target,
  loader: { ".woff2": "file", ".svg": "dataurl" },
  logLevel: "warning",
});

await build({
  entryPoints: ["src/worker/url.ts"],
  outfile: `${classes}/dev/sluice/script/url.js`,
  bundle: true,
  minify: true,
  format: "iife",
  banner: { js: "/*! core-js (MIT). */" },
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

// A translation goes in as a list in the order of English's keys, so that the keys are in the widget only once.
const translations: Plugin = {
  name: "translations",
  setup: (bundler) =>
    bundler.onLoad({ filter: /chat\.\w+\.json$/ }, ({ path }) => {
      const english = path.replace(/\w+\.json$/, "en.json");
      const [keys, texts] = [english, path].map((file) => JSON.parse(readFileSync(file, "utf8")));
      const list = JSON.stringify(Object.keys(keys).map((key) => texts[key]));
      const contents =
        path === english
          ? `export default ${JSON.stringify(keys)}`
          : `import en from "./chat.en.json" with { type: "json" };
             const texts = ${list};
             export default Object.fromEntries(Object.keys(en).map((key, at) => [key, texts[at]]))`;
      return { contents, loader: "js" };
    }),
};

// The widget is one classic script that loads nothing else, so it has its styles and the icons that its source names.
const source = readdirSync("src/chat")
  .map((file) => readFileSync(`src/chat/${file}`, "utf8"))
  .join()
  // Many tags, classes and roles are the names of icons too.
  .replaceAll(/make\("\w+", "[\w -]*"|role: "\w+"/g, "");
const widget = `${classes}/embed/chat.js`;
await build({
  entryPoints: ["src/chat/index.ts"],
  outfile: widget,
  bundle: true,
  minify: true,
  format: "iife",
  target,
  define: {
    ICONS: JSON.stringify(Object.fromEntries(Object.entries(icons).filter(([name]) => source.includes(`"${name}"`)))),
  },
  banner: { js: "/*! Sluice, Apache-2.0. With marked (MIT), DOMPurify (Apache-2.0) and Lucide's icons (ISC). */" },
  loader: { ".css": "text" },
  plugins: [translations],
  logLevel: "warning",
});

// A form's page has its script and its styles inline. The other script is for the pages that embed one.
await build({
  entryPoints: {
    "form-page": "src/form/page.ts",
    form: "src/form/frames.ts",
    "form-styles": "../themes/form-page.css",
  },
  outdir: `${classes}/embed`,
  bundle: true,
  minify: true,
  format: "iife",
  target,
  logLevel: "warning",
});

// Browsers cache assets, so their addresses carry this.
const hash = createHash("sha256").update(readFileSync(widget));
for (const file of readdirSync(assets).sort()) hash.update(readFileSync(`${assets}/${file}`));
writeFileSync(`${classes}/assets.version`, hash.digest("hex").slice(0, 12));
