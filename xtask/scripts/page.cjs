// Opens an evidence page wide and narrow, light and dark: CHROMIUM PAGE [FOLDER FOR PICTURES].
// @ts-check
const assert = require("node:assert");
const { pathToFileURL } = require("node:url");
const { launch } = require("puppeteer-core");

const [executablePath, file, pictures] = process.argv.slice(2);

async function main() {
  const args = ["--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND"];
  const browser = await launch({ executablePath, args, pipe: true });
  const [page, url] = [await browser.newPage(), pathToFileURL(file).href];
  /** @type {string[]} */
  const faults = [];
  page.on("request", (request) => request.url() === url || faults.push(request.url()));
  page.on("console", (message) => faults.push(message.text()));
  const backgrounds = new Set();
  for (const width of [1100, 360]) {
    for (const scheme of ["light", "dark"]) {
      await page.setViewport({ width, height: 800 });
      await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: scheme }]);
      await page.goto(url);
      const seen = await page.evaluate(() => ({
        width: document.documentElement.scrollWidth,
        background: getComputedStyle(document.body).backgroundColor,
        foreign: document.querySelectorAll("script, img, iframe").length,
        lines: document.querySelectorAll(".added p, .removed p").length,
        messages: document.querySelectorAll("pre.message").length,
        milliseconds: performance.now(),
      }));
      assert.ok(seen.width <= width && seen.foreign === 0, JSON.stringify(seen));
      assert.ok(seen.lines >= 5000 && seen.messages > 0, JSON.stringify(seen));
      console.log(`${width} pixels wide and ${scheme}, it was laid out after ${Math.round(seen.milliseconds)} ms.`);
      backgrounds.add(seen.background);
      if (pictures) await page.screenshot({ path: `${pictures}/${scheme}-${width}.png` });
    }
  }
  await browser.close();
  assert.deepStrictEqual([faults, backgrounds.size], [[], 2]);
  console.log("The page fits both widths, has both schemes, and asks for nothing.");
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
