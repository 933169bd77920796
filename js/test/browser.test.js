import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname } from "node:path";
import { after, before, test } from "node:test";
import { chromium } from "playwright-core";
import { described, example, expected, fixture } from "./project.js";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };
const PAGE_FILES = {
  "/index.html": example("In a browser"),
  "/meter.tpcm": fixture("mean/model.tpcm"),
  "/now.tpca": fixture("mean/usual.tpca"),
};

const server = createServer((request, response) => {
  const path = new URL(request.url, "http://localhost").pathname;
  const stored = path.split("/fixtures/")[1];
  try {
    const body = PAGE_FILES[path] ?? (stored ? fixture(stored) : readFileSync(`.${path}`));
    response.writeHead(200, { "content-type": TYPES[extname(path)] ?? "" }).end(body);
  } catch {
    response.writeHead(404).end();
  }
});
let browser;
let page;

before(async () => {
  await once(server.listen(0, "127.0.0.1"), "listening");
  const executablePath = execFileSync("which", ["chromium"]).toString().trim();
  browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
  page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  await page.goto(`http://127.0.0.1:${server.address().port}/index.html`);
});

after(async () => {
  await browser?.close();
  server.close();
});

test("the manual's page draws the host's pixels", async () => {
  await page.waitForSelector("canvas[width]");
  const picture = await page.$eval("canvas", (canvas) => {
    const { width, height } = canvas;
    const rgba = canvas.getContext("2d").getImageData(0, 0, width, height).data;
    return { width, height, channels: 3, data: [...rgba].filter((_, at) => at % 4 < 3) };
  });
  assert.equal(described(picture), expected["mean/usual.tpca"]);
});

test("every fixture gives the host's pixels", async () => {
  for (const [name, picture] of Object.entries(expected)) {
    const decoded = await page.evaluate(async (name) => {
      const { decode } = await import("/test/fixtures.js");
      const load = async (name) => (await fetch(`/fixtures/${name}`)).arrayBuffer();
      return decode(name, load);
    }, name);
    assert.equal(described(decoded), picture, name);
  }
});
