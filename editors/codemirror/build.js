// Writes the bundle, and beside it the licence of each package that went into it.
import fs from "node:fs";
import { build } from "esbuild";

const vendor = "../../rulekit/web/static/authoring/vendor";
const { metafile } = await build({
  entryPoints: ["entry.js"],
  outfile: `${vendor}/codemirror.js`,
  banner: { js: "// CodeMirror, under the MIT licence: see LICENSES.txt. `make codemirror` rebuilds this file." },
  bundle: true,
  minify: true,
  format: "esm",
  metafile: true,
});

const folders = Object.keys(metafile.inputs).map((path) => path.match(/^node_modules\/(@[^/]+\/)?[^/]+/)?.[0]);
const notices = [...new Set(folders.filter(Boolean))].sort().map((folder) => {
  const { name, version } = JSON.parse(fs.readFileSync(`${folder}/package.json`));
  return `${name} ${version}\n\n${fs.readFileSync(`${folder}/LICENSE`, "utf8").trim()}\n`;
});
fs.writeFileSync(`${vendor}/LICENSES.txt`, notices.join(`\n${"-".repeat(80)}\n\n`));
